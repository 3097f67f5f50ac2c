package cloud_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/stdlib/cinder"
	"github.com/stackc/stackc/stdlib/heat"
	"github.com/stackc/stackc/stdlib/nova"
	"github.com/stackc/stackc/stdlib/swift"
	"github.com/stackc/stackc/stdlib/types"
)

// life is a resource of a stack that is created, then updated in place, then replaced.
type life struct {
	name, typeName string
	// body may read the bools created and replaced, for the first and last step, and the strings unique, word and prefix.
	body string
	// forced is set where no property that any user may set would replace it.
	forced bool
	// shown is a path into its attributes, and want what is there at each step. $name is that resource's id.
	shown string
	want  [3]string
}

const lifeHead = `
param step: number {}
let created  = param.step == 0
let replaced = param.step == 2
let unique   = stack.name
let word     = created ? "one" : "two"
let prefix   = replaced ? "10.81.0" : "10.80.0"
`

func always(want string) [3]string { return [3]string{want, want, want} }

var oneThenTwo = [3]string{"one", "two", "two"}

var openStackLives = []life{
	{"net", netType, `tags = [word]`, true, "show.tags", oneThenTwo},
	{
		"subnet", subnetType, `network = net.id, cidr = "${prefix}.0/24", dns_nameservers = [created ? "10.0.0.1" : "10.0.0.2"]`,
		false, "dns_nameservers", [3]string{"10.0.0.1", "10.0.0.2", "10.0.0.2"},
	},
	{"router", routerType, `tags = [word]`, true, "show.tags", oneThenTwo},
	{"gateway", gatewayType, `router_id = router.id, network = "public"`, false, "show.id", always("$router")},
	{"link", interfaceType, `router = router.id, subnet = subnet.id`, false, "show.fixed_ips.subnet_id", always("$subnet")},
	{"firewall", groupType, `description = word, rules = [{ protocol = "udp", port_range_min = created ? 53 : 54, port_range_max = 54 }]`, true, "show.security_group_rules.port_range_min", [3]string{"53", "54", "54"}},
	{"rule", ruleType, `security_group = firewall.id, protocol = replaced ? "gre" : "icmp"`, false, "show.protocol", [3]string{"icmp", "icmp", "gre"}},
	{"port", portType, `network = net.id, fixed_ips = [{ ip_address = "${prefix}.11" }], security_groups = created ? [] : [firewall.id]`, false, "security_groups", [3]string{"", "$firewall", "$firewall"}},
	{"floating", floatingType, `floating_network = "public", port_id = created ? null : port.id`, true, "port_id", [3]string{"", "$port", "$port"}},
	{"double", portType, `network = net.id, fixed_ips = [{ ip_address = "${prefix}.21" }, { ip_address = "${prefix}.22" }], tags = [word]`, false, "show.tags", oneThenTwo},
	{"spare", novaFloatingType, `pool = "public"`, true, "show.port_id", always("$double")},
	{
		"association", associationType, `floatingip_id = spare.id, port_id = double.id, fixed_ip_address = created ? "${prefix}.21" : "${prefix}.22"`,
		false, "show.fixed_ip_address", [3]string{"10.80.0.21", "10.80.0.22", "10.81.0.22"},
	},
	{"pair", nova.KeyPairType, `name = unique, type = replaced ? "ssh" : null`, false, "show.name", always("$pair")},
	{"together", nova.ServerGroupType, `policies = [replaced ? "affinity" : "soft-affinity"]`, false, "show.policies", [3]string{"soft-affinity", "soft-affinity", "affinity"}},
	{
		"server", serverType, `flavor = "m1.tiny", image = "cirros", key_name = pair.id, scheduler_hints = { "group" = together.id }
		networks = [{ network = net.id, fixed_ip = "${prefix}.31" }], metadata = { role = word }`,
		false, "show.metadata.role", oneThenTwo,
	},
	{"address", novaFloatingType, ``, true, "show.fixed_ip_address", [3]string{"10.80.0.31", "10.80.0.31", "10.81.0.31"}},
	{"reach", novaAssociationType, `floating_ip = address.id, server_id = server.id`, false, "show.id", always("$address")},
	{"disk", cinder.VolumeType, `size = created ? 1 : 2, image = replaced ? "cirros" : null`, false, "size", [3]string{"1", "2", "2"}},
	{"mount", cinder.AttachmentType, `instance_uuid = server.id, volume_id = disk.id`, false, "show.server_id", always("$server")},
	{
		"bucket", swift.ContainerType, "name = replaced ? \"${unique}-new\" : unique, `X-Container-Meta` = { role = word }",
		false, "HeadContainer.x-container-meta-role", oneThenTwo,
	},
	{"handle", swift.WaitHandleType, ``, true, "id", always("$handle")},
	{
		"wait", swift.WaitConditionType, `handle = handle.id, timeout = 600, count = created ? 1 : 2`,
		false, "data", [3]string{`{"1": null}`, `{"1": null, "2": null}`, `{"1": null, "2": null}`},
	},
	{"mailbox", swift.SignalHandleType, ``, true, "id", always("$mailbox")},
	{"signal", swift.SignalType, `handle = mailbox.id, timeout = 600`, false, "data", always(`{"1": null}`)},
	{"text", heat.RandomStringType, `length = replaced ? 3 : 2, character_classes = [], character_sequences = [{ sequence = "a" }]`, false, "value", [3]string{"aa", "aa", "aaa"}},
	{"pause", heat.DelayType, `min_wait = created ? 0 : 0.01`, true, "show", always("")},
}

var rackspaceLives = []life{
	{"net", cloudNetworkType, `label = "backend", cidr = "${prefix}.0/24"`, false, "cidr", [3]string{"10.80.0.0/24", "10.80.0.0/24", "10.81.0.0/24"}},
	{
		"server", nova.CloudServerType, `flavor = "` + smallFlavor + `", image = "cirros", networks = [{ uuid = net.id }], metadata = { role = word }, save_admin_pass = replaced`,
		false, "show.metadata.role", oneThenTwo,
	},
}

// neverUpdated says why a type has no update in place.
var neverUpdated = map[string]string{
	gatewayType:            "it is nothing but its two ends",
	interfaceType:          "it is nothing but its two ends",
	novaAssociationType:    "it is nothing but its two ends",
	cinder.AttachmentType:  "Nova can change neither its ends nor its device",
	ruleType:               "Neutron cannot change a rule",
	novaFloatingType:       "an address cannot move to another pool",
	nova.KeyPairType:       "Nova cannot change a key pair",
	nova.ServerGroupType:   "Nova cannot change a server group",
	cloudNetworkType:       "Rackspace cannot change a network",
	swift.WaitHandleType:   "it has no property that makes a difference",
	swift.SignalHandleType: "it has no property",
	swift.SignalType:       "as in Heat, another count is another wait",
	heat.RandomStringType:  "other rules need another string",
}

// TestEveryTypeHasALife keeps the contract whole, which requires of each
// life an update, unless its type is listed, and a replacement.
func TestEveryTypeHasALife(t *testing.T) {
	lives := slices.Concat(openStackLives, rackspaceLives)
	for _, name := range types.Registry().Names() {
		typ := types.Registry().Type(name)
		if typ.Role != schema.Deployed || typ.Standalone {
			continue
		}
		if !slices.ContainsFunc(lives, func(l life) bool { return l.typeName == name }) {
			t.Errorf("%s deploys, so add it to openStackLives", name)
		}
		updates := slices.ContainsFunc(slices.Collect(maps.Values(typ.Properties)), func(p *schema.Property) bool {
			return !p.Unsent && p.Change == schema.Update
		})
		if reason := neverUpdated[name]; updates != (reason == "") {
			t.Errorf("%s has a property that changes in place: %v, but neverUpdated has %q", name, updates, reason)
		}
	}
}
