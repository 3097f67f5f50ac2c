package neutron

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
)

// SecurityRuleType is the name of the type of a rule that is declared apart from its group.
const SecurityRuleType = "OS::Neutron::SecurityGroupRule"

func securityRule() resource {
	return resource{
		kind: openstack.SecurityRules,
		fields: map[string]field{
			"direction":      {ownDefault: true},
			"protocol":       {ownDefault: true},
			"remote_group":   {key: "remote_group_id", refers: openstack.SecurityGroups},
			"security_group": {key: "security_group_id", refers: openstack.SecurityGroups},
		},
	}
}

// traffic is what a rule allows, the same however the rule is spelt. An empty field allows anything.
type traffic struct {
	direction, etherType string
	protocol, ports      string
	prefix, group        string
}

func (t traffic) isEverything() bool {
	return t == traffic{direction: t.direction, etherType: t.etherType}
}

func trafficOf(rule value.Value) traffic {
	text := func(key string) string {
		if rule.Get(key).IsNull() {
			return ""
		}
		return value.Str(rule.Get(key)).Text()
	}
	t := traffic{
		direction: text("direction"), etherType: text("ethertype"), protocol: protocolNumber(text("protocol")),
		ports: text("port_range_min") + "-" + text("port_range_max"), prefix: remoteRange(text("remote_ip_prefix")),
		// The second is another's kind of rule, which must not pass for one that allows anything.
		group: cmp.Or(text("remote_group_id"), text("remote_address_group_id")),
	}
	if t.ports == "-" || t.ports == "1-65535" {
		t.ports = ""
	}
	if t.etherType == "IPv6" && t.protocol == protocolNumber("icmp") {
		t.protocol = protocolNumber("ipv6-icmp")
	}
	return t
}

var protocolNumbers = map[string]int{
	"ah": 51, "dccp": 33, "egp": 8, "esp": 50, "gre": 47, "hopopt": 0, "icmp": 1, "icmpv6": 58, "igmp": 2, "ipip": 4,
	"ipv6-encap": 41, "ipv6-frag": 44, "ipv6-icmp": 58, "ipv6-nonxt": 59, "ipv6-opts": 60, "ipv6-route": 43,
	"ospf": 89, "pgm": 113, "rsvp": 46, "sctp": 132, "tcp": 6, "udp": 17, "udplite": 136, "vrrp": 112,
}

func protocolNumber(protocol string) string {
	number, named := protocolNumbers[strings.ToLower(protocol)]
	if !named {
		return protocol
	}
	return strconv.Itoa(number)
}

func remoteRange(text string) string {
	prefix, err := netip.ParsePrefix(text)
	if address, addressErr := netip.ParseAddr(text); addressErr == nil {
		prefix, err = address.Prefix(address.BitLen())
	}
	switch {
	case err != nil:
		return text
	case prefix.Bits() == 0:
		return ""
	}
	return prefix.Masked().String()
}
