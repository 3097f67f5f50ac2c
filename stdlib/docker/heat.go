package docker

import (
	"cmp"
	"strings"

	"github.com/moby/moby/api/types/network"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// heatSpec reads the properties of Heat's plug-in, whose maps are in the forms of Docker's Python client.
func heatSpec(in value.Value) *spec {
	s := sharedSpec(in)
	s.mayFinish = true
	s.config.Cmd, s.config.OpenStdin, s.config.StdinOnce = texts(in.Get("cmd")), in.Get("open_stdin").Bool(), in.Get("stdin_once").Bool()
	s.host.CapAdd, s.host.CapDrop = texts(in.Get("cap_add")), texts(in.Get("cap_drop"))
	s.host.Memory, s.host.VolumesFrom = in.Get("memory").Int(), texts(in.Get("volumes_from"))
	s.restart(in.Get("restart_policy").Get("Name"), in.Get("restart_policy").Get("MaximumRetryCount"))
	for _, device := range in.Get("devices").Items() {
		s.device(device.Get("path_on_host").Text(), device.Get("path_in_container").Text(), device.Get("permissions").Text())
	}
	for name, alias := range in.Get("links").All() {
		s.host.Links = append(s.host.Links, name+":"+cmp.Or(alias.Text(), name))
	}
	for _, port := range in.Get("port_specs").Items() {
		s.config.ExposedPorts[s.port(port)] = struct{}{}
	}
	bindings := in.Get("port_bindings")
	for port, outer := range bindings.All() {
		s.heatPublish(s.port(value.String(port).SecretIf(bindings.IsSecret())), outer)
	}
	volumes := in.Get("volumes")
	for source, target := range volumes.All() {
		s.heatMount(value.String(source).SecretIf(volumes.IsSecret()), target)
	}
	return s
}

func (s *spec) port(v value.Value) network.Port {
	port, err := network.ParsePort(v.Text())
	if err != nil {
		s.refuse(v, "%s is not a port; write it as 80 or 53/udp")
	}
	return port
}

func (s *spec) heatPublish(inner network.Port, outer value.Value) {
	switch outer.Kind() {
	case value.ListKind:
		for _, one := range outer.Items() {
			s.heatPublish(inner, one)
		}
	case value.MapKind:
		if outer.Len() > 0 && outer.Get("HostPort").IsNull() {
			s.refuse(outer, "port_bindings has %s; give the host's port, or a map with HostIp and HostPort")
		}
		s.publish(inner, outer.Get("HostIp"), outer.Get("HostPort"))
	default:
		s.publish(inner, value.Null, outer)
	}
}

func (s *spec) heatMount(source, target value.Value) {
	if !schema.IsSet(target) {
		s.mount("", source, "")
		return
	}
	at, mode := target, "rw"
	if target.Kind() == value.MapKind {
		if at, mode = target.Get("bind"), cmp.Or(target.Get("mode").Text(), mode); target.Get("ro").Bool() {
			mode = "ro"
		}
	}
	if !strings.HasPrefix(at.Text(), "/") || strings.Contains(source.Text()+at.Text(), ":") {
		s.refuse(target, "volumes has %s; give a path in the container, or a map with bind and mode, and no colon in either path")
	}
	if !target.HasUnknown() {
		s.mount(source.Text(), at, mode)
	}
}
