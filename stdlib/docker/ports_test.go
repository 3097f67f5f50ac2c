package docker_test

import (
	"testing"
)

// The lab's engine has no bridge, so ports are published only in the simulator.
func TestReplacementTakesOverHostPorts(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	template := func(more ...string) string {
		return box(append(more, `name = null`, `image = "IMAGE"`, `network_mode = "bridge"`)...) +
			"output ports { value = box.ports }\noutput ip { value = box.ip_address }"
	}
	b.deploy(template(`ports = [{ internal = 80, external = 8080 }]`), "create box")
	b.equal("the address", b.output("ip").Text(), "172.17.0.3")
	b.deploy(template(`ports = [{ internal = 81, external = 8080 }]`), "replace box")
	b.deploy(template(`ports = [{ internal = 81, external = 8080, ip = "127.0.0.1" }, { internal = 53, external = 53, protocol = "udp" }]`), "replace box")
	b.equal("the ports", string(b.output("ports").JSON()), `{"53/udp":53,"81/tcp":8080}`)
	b.equal("the number of containers", len(b.containers()), 1)
}

func TestHeatPortsAndLinks(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	template := func(bindings string) string {
		return `heat_template_version: 2018-08-31
resources:
  web:
    type: DockerInc::Docker::Container
    properties: {image: "IMAGE", port_specs: [80, 53/udp], links: {db: mysql}, port_bindings: ` + bindings + `}
outputs:
  ports: {value: [{get_attr: [web, network_tcp_ports]}, {get_attr: [web, network_udp_ports]}]}
`
	}
	b.deploy(template("{80: 8080}"), "create web")
	b.deploy(template("{80: 8080, 443: {HostIp: 127.0.0.1, HostPort: 8443}}"), "replace web")
	host := b.inspect(b.containers()[0]).HostConfig
	b.equal("the links", host.Links, "[db:mysql]")
	b.equal("the bindings", host.PortBindings, "map[80/tcp:[{invalid IP 8080}] 443/tcp:[{127.0.0.1 8443}]]")
	b.equal("the ports", string(b.output("ports").JSON()), `["80,443","53"]`)
}
