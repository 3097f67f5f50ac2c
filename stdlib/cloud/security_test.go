package cloud_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/sim"
)

const (
	groupType = "OS::Neutron::SecurityGroup"
	ruleType  = "OS::Neutron::SecurityGroupRule"
)

// hasRules compares a group's rules, each given as those of its fields that are set.
func (r *run) hasRules(group driver.Object, want ...string) {
	r.Helper()
	var got []string
	for _, rule := range r.get(group, "show").Attributes.Get("show").Get("security_group_rules").Items() {
		var words []string
		for _, v := range pick(rule, "direction", "ethertype", "protocol", "port_range_min", "port_range_max", "remote_ip_prefix", "remote_group_id").Items() {
			if !v.IsNull() {
				words = append(words, strings.ReplaceAll(value.Str(v).Text(), group.ID, "itself"))
			}
		}
		got = append(got, strings.Join(words, " "))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.Errorf("the rules are %q, want %q", got, want)
	}
}

func securityGroupContract(r *run) {
	const ssh = `{'protocol': 'tcp', 'port_range_min': 22, 'port_range_max': 22}`
	other := r.create(groupType, `{'description': '`+strings.Repeat("é", 255)+`', 'rules': [{'direction': 'egress', 'ethertype': 'IPv6'}]}`)
	r.check(other)
	r.hasRules(other, "egress IPv6")
	group := r.create(groupType, `{'description': 'ours', 'rules': [`+ssh+`,
		{'protocol': '6', 'port_range_min': 22, 'port_range_max': 22, 'remote_ip_prefix': '0.0.0.0/0', 'remote_group_id': 'default'},
		{'protocol': 'UDP', 'port_range_min': 1, 'port_range_max': 65535, 'remote_ip_prefix': '10.1.2.3/16'},
		{'protocol': 'icmp', 'ethertype': 'IPv6', 'port_range_min': 0, 'remote_ip_prefix': 'FD00:0::/8'},
		{'remote_mode': 'remote_group_id', 'remote_ip_prefix': '10.0.0.0/8'},
		{'remote_mode': 'remote_group_id', 'remote_group_id': '`+other.Name+`', 'protocol': 'vrrp'}]}`)
	r.check(group)
	r.hasRules(group, "egress IPv4", "egress IPv6", "ingress IPv4 tcp 22 22", "ingress IPv4 udp 10.1.2.3/16",
		"ingress IPv6 ipv6-icmp 0 fd00::/8", "ingress IPv4 itself", "ingress IPv4 vrrp "+other.ID)
	r.equal("description", r.get(group, "show").Attributes.Get("show").Get("description"), `'`+group.Marker.String()+` ours'`)

	r.create(ruleType, `{'security_group': '`+group.ID+`', 'direction': 'egress', 'protocol': 'gre'}`)
	old := group
	shown := r.update(&group, `{'name': 'stackc-test-renamed', 'rules': [`+ssh+`, {'direction': 'egress', 'protocol': 'udp'}]}`)
	r.equal("changed", pick(shown, "name", "description"), `['stackc-test-renamed', '`+group.Marker.String()+`']`)
	r.hasRules(group, "ingress IPv4 tcp 22 22", "egress IPv4 udp", "egress IPv4 gre")
	if got := r.drift(old); !slices.Equal(got, []string{"rules"}) {
		r.Errorf("drift from the old properties is %v", got)
	}
	r.update(&group, `{}`)
	r.hasRules(group, "egress IPv4", "egress IPv6", "egress IPv4 gre")

	port := r.create(portType, `{'network': 'private', 'security_groups': ['`+group.Name+`']}`)
	r.inUse(group, port.ID+" (not attached)")
}

func securityRuleContract(r *run) {
	group := r.create(groupType, `{}`)
	with := func(more string) string { return `{'security_group': '` + group.Name + `'` + more + `}` }
	rule := r.create(ruleType, with(`, 'port_range_min': 80, 'port_range_max': 81, 'description': 'web'`))
	r.check(rule)
	mentions(r, r.refused(ruleType, with(`, 'port_range_min': 80, 'port_range_max': 81, 'remote_ip_prefix': '0.0.0.0/0'`)), "already exists")
	mentions(r, r.refused(ruleType, with(`, 'port_range_min': 81, 'port_range_max': 80`)), "must be <=")
	mentions(r, r.refused(ruleType, with(`, 'port_range_min': 0, 'port_range_max': 65535`)), "port 0")
	mentions(r, r.refused(ruleType, with(`, 'remote_ip_prefix': '::/0'`)), "Conflicting value ethertype")
	r.create(ruleType, with(`, 'protocol': 'udp', 'remote_group': '`+group.Name+`'`))
	r.remove(rule)
	r.hasRules(group, "egress IPv4", "egress IPv6", "ingress IPv4 udp itself")
}

func TestRulesSurviveLostReplies(t *testing.T) {
	const properties = `{'rules': [{'protocol': 'tcp'}, {'direction': 'egress', 'protocol': 'udp'}]}`
	for _, path := range []string{"security-groups", "security-group-rules"} {
		r, simulated := simRun(t, sim.Config{})
		simulated.Inject(sim.Fault{Method: http.MethodPost, Path: path, Times: 1, Status: http.StatusBadGateway, After: true})
		group, d := r.object(groupType, properties), r.driver(groupType)
		if _, err := d.Create(r.Context(), group); outcome(err) != driver.InDoubt {
			r.ok(err)
		}
		group.ID = simulated.Inventory().SecurityGroups[1]
		r.ok(d.(driver.Finisher).Finish(r.Context(), group))
		r.hasRules(group, "ingress IPv4 tcp", "egress IPv4 udp")
	}
}

func TestAnUpdateCutShortLeavesNoRuleBehind(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	recorded := r.create(groupType, `{'rules': [{'protocol': 'tcp'}]}`)
	unrecorded := recorded
	r.update(&unrecorded, `{'rules': [{'protocol': 'udp'}, {'direction': 'egress', 'protocol': 'udp'}]}`)
	r.update(&recorded, `{'rules': [{'protocol': 'gre'}]}`)
	r.hasRules(recorded, "ingress IPv4 gre", "egress IPv4", "egress IPv6")
}
