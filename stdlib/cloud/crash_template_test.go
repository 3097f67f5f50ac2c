package cloud_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/sim"
)

const coreOS = "3eba4fbb-51da-4233-b699-8a4030561add"

const neutronPart = `
resource net: OS::Neutron::Net { name = "lan%[1]d" }
resource subnet: OS::Neutron::Subnet { name = "lan", network = net.id, cidr = "10.%[2]d.0.0/24" }
group ports: OS::Neutron::Port {
  @count    = %[3]d
  name      = "port-${index}"
  network   = net.id
  fixed_ips = [{ subnet = subnet.id, ip_address = "10.%[2]d.0.1%[4]d${index}" }]
}
let lan = { network = net.id, subnet = subnet.id }
group nodes: OS::Nova::Server {
  @each    = ports
  name     = "node-${key}"
  networks = [{ port = ports[key].id }]
`

const rackspacePart = `
group nets: Rackspace::Cloud::Network { @count = %[4]d + 1, label = "lan%[1]d", cidr = "10.%[2]d.${index}.0/24" }
let lan = { network = nets[0].id }
group nodes: OS::Nova::Server {
  @count   = %[3]d
  name     = "node-${index}"
  networks = [lan]
`

const serversPart = `
  @batch    = %d
  flavor    = "general1-4"
  image     = %q
  user_data = "%d ${token.value}"
}
resource token: OS::Heat::RandomString { salt = "%d" }
group workers: OS::Nova::Server {
  @count   = %d
  name     = "worker-${index}"
  image    = "coreos"
  flavor   = %q
  flavor_update_policy = %q
  networks = [%s]
  metadata = { %s }
}
resource %s: OS::Nova::Server {
  @was        = %q
  @condition  = %v
  @depends_on = [workers]
  name        = "for-${nodes["0"].id}"
  image       = "coreos"
  flavor      = "2"
  networks    = [lan]
}
output ids { value = nodes.id }
`

func (s *subject) Template(k chaos.Knobs) string {
	network, shared, policy := neutronPart, `{ network = "private" }`, "RESIZE"
	if s.rackspace {
		// Rackspace resizes these flavors only upwards.
		network, shared, policy = rackspacePart, "lan", "REPLACE"
	}
	names := []string{"lb", "front", "lb", "front"}
	return fmt.Sprintf(network, k[0], k[1]+1, k[2]+1, k[3]) + fmt.Sprintf(serversPart,
		k[4]+1, []string{"coreos", "cirros"}[k[5]%2], k[6], k[7],
		k[8]+k[12]%2, []string{"2", "general1-4", "general1-8"}[k[9]], policy, []string{"lan", shared}[k[10]%2],
		[]string{`a = "1"`, `a = "2", b = "1"`, `c = "1"`}[k[11]],
		names[k[13]], names[k[13]+1], k[13] < 2)
}

// holdsExactly compares the simulator's own inventory with a plan that has
// nothing to do. Both are put as a line of text for each id.
func (s *subject) holdsExactly(p *plan.Plan) {
	want, now := describeAll(s.others), s.sim.Inventory()
	for _, op := range p.Operations {
		if op.Action == plan.Keep && op.Object.InCloud() {
			want[op.Object.ID] = s.describePlanned(op.Type, op.Inputs, now)
		}
	}
	if diff := cmp.Diff(want, describeAll(now)); diff != "" {
		s.Fatalf("the cloud is not as planned (-plan +cloud):\n%s", diff)
	}
}

func describeAll(all sim.Inventory) map[string]string {
	found := map[string]string{}
	for _, server := range all.Servers {
		metadata := maps.Clone(server.Metadata)
		maps.DeleteFunc(metadata, func(key, _ string) bool { return key == openstack.MarkerKey || strings.HasPrefix(key, "rax_") })
		found[server.ID] = fmt.Sprintln(server.Name, server.Status, server.FlavorID, server.ImageID == coreOS, string(server.UserData), metadata, server.NetworkIDs)
	}
	for _, network := range all.Networks {
		found[network.ID] = network.Name
	}
	for _, subnet := range all.Subnets {
		if subnet.Name == "lan" || !slices.ContainsFunc(all.Networks, func(n sim.Net) bool { return n.ID == subnet.NetworkID }) {
			found[subnet.ID] = fmt.Sprintln(subnet.NetworkID, subnet.CIDR)
		}
	}
	for _, port := range all.Ports {
		// A port that was made for a server is part of that server.
		if strings.HasPrefix(port.Name, "port-") || found[port.DeviceID] == "" {
			found[port.ID] = fmt.Sprintln(port.Name, port.NetworkID, port.Addresses)
		}
	}
	return found
}

func (s *subject) describePlanned(typeName string, inputs value.Value, all sim.Inventory) string {
	text := func(name string) string { return inputs.Get(name).Text() }
	switch typeName {
	case netType:
		return text("name")
	case cloudNetworkType:
		return text("label")
	case subnetType:
		return fmt.Sprintln(text("network"), text("cidr"))
	case portType:
		return fmt.Sprintln(text("name"), text("network"), []string{inputs.Get("fixed_ips").Items()[0].Get("ip_address").Text()})
	}
	metadata := map[string]string{}
	for key, item := range inputs.Get("metadata").All() {
		metadata[key] = item.Text()
	}
	nic := inputs.Get("networks").Items()[0]
	network := nic.Get("network").Text()
	if network == "private" {
		network = s.others.Networks[0].ID
	}
	for _, port := range all.Ports {
		if port.ID == nic.Get("port").Text() {
			network = port.NetworkID
		}
	}
	return fmt.Sprintln(text("name"), "ACTIVE", text("flavor"), text("image") == "coreos", text("user_data"), metadata, []string{network})
}
