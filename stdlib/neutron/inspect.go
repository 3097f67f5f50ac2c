package neutron

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// InspectRules is an eval.Inspection. It finds the security group rules that Neutron
// would refuse, and those that allow more than they seem to.
func InspectRules(resources []*graph.Node) (found diag.List) {
	for _, node := range resources {
		if node.Settings.ExternalID != "" {
			continue
		}
		switch node.Type.Name {
		case SecurityRuleType:
			inspectRule(&found, node, node.Address.String(), node.Inputs)
		case SecurityGroupType:
			for i, rule := range node.Inputs.Get("rules").Items() {
				inspectRule(&found, node, fmt.Sprintf("%s.rules[%d]", node.Address, i), rule)
			}
		}
	}
	return found.Sorted()
}

func inspectRule(found *diag.List, node *graph.Node, name string, rule value.Value) {
	protocol, low, high := rule.Get("protocol"), rule.Get("port_range_min"), rule.Get("port_range_max")
	hasPorts := slices.ContainsFunc([]string{"tcp", "udp", "sctp", "dccp", "udplite"}, func(name string) bool {
		return protocolNumber(name) == protocolNumber(protocol.Text())
	})
	switch {
	case protocol.HasUnknown() || low.HasUnknown() || high.HasUnknown() || low.IsNull() && high.IsNull():
	case !schema.IsSet(protocol):
		found.Errorf(diag.BadValue, node.Range, "%s has ports but no protocol", name).WithHint("set protocol to tcp or udp")
	case hasPorts && (low.IsNull() || high.IsNull()):
		found.Errorf(diag.BadValue, node.Origin(protocol), "%s has only one end of its range of ports", name).
			WithHint("for a single port, set both port_range_min and port_range_max to it")
	case hasPorts && low.Int() > high.Int():
		found.Errorf(diag.BadValue, node.Origin(protocol), "%s has a port_range_min above its port_range_max", name).WithHint("swap the two")
	}

	mode, prefix, etherType := rule.Get("remote_mode"), rule.Get("remote_ip_prefix"), rule.Get("ethertype")
	if mode.HasUnknown() || mode.Text() == "remote_group_id" || prefix.HasUnknown() {
		return
	}
	if group := rule.Get("remote_group_id"); schema.IsSet(group) && remoteRange(prefix.Text()) == "" {
		found.Warnf(diag.OpenRule, node.Origin(group), "%s allows every address: as in Heat, its remote_group_id counts only with remote_mode", name).
			WithHint("set remote_mode to remote_group_id")
	}
	if parsed, err := netip.ParsePrefix(prefix.Text()); err == nil && !etherType.HasUnknown() && parsed.Addr().Is6() != (etherType.Text() == "IPv6") {
		version := map[bool]string{false: "IPv4", true: "IPv6"}[parsed.Addr().Is6()]
		found.Errorf(diag.BadValue, node.Origin(prefix), "%s has an %s remote_ip_prefix, and another ethertype", name, version).WithHint("set ethertype to %s", version)
	}
}
