package sim

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// securityRule never changes, so its group can show a copy.
type securityRule struct {
	common
	GroupID      string  `json:"security_group_id"`
	Direction    string  `json:"direction"`
	EtherType    string  `json:"ethertype"`
	Protocol     *string `json:"protocol"`
	Min          *int    `json:"port_range_min"`
	Max          *int    `json:"port_range_max"`
	RemotePrefix *string `json:"remote_ip_prefix"`
	RemoteGroup  *string `json:"remote_group_id"`
}

const (
	icmp, tcp, udp, dccp, icmpV6, sctp, udpLite = 1, 6, 17, 33, 58, 132, 136

	anyProtocol = -1
	maxPort     = 65535
)

func securityRuleCollection(r *region) collection[securityRule, *securityRule] {
	return collection[securityRule, *securityRule]{
		singular: "security_group_rule", title: "SecurityGroupRule", table: &r.securityRules, nameless: true,
		defaults: securityRule{EtherType: "IPv4"},
		fixed: []string{
			"security_group_id", "direction", "ethertype", "protocol", "port_range_min", "port_range_max", "remote_ip_prefix", "remote_group_id",
		},
		add: r.addRule,
		remove: func(rule *securityRule) *problem {
			r.removeRule(rule)
			return nil
		},
	}
}

func (r *region) addRule(rule *securityRule, _ attributes) *problem {
	if p := cmp.Or(rule.settleProtocol(), rule.settlePorts(), rule.settleRemote()); p != nil {
		return p
	}
	for _, id := range []string{rule.GroupID, cmp.Or(textOf(rule.RemoteGroup), rule.GroupID)} {
		if r.securityGroups.get(id) == nil {
			return notFound("Security group %s does not exist", id).as("SecurityGroupNotFound")
		}
	}
	if id := r.ruleIDs[rule.traffic()]; id != "" {
		return conflict("Security group rule already exists. Rule id is %s.", id).as("SecurityGroupRuleExists")
	}
	r.putRule(rule)
	return nil
}

func (r *region) putRule(rule *securityRule) {
	r.securityRules.put(rule.ID, rule)
	r.indexRule(rule)
}

func (r *region) indexRule(rule *securityRule) {
	group := r.securityGroups.get(rule.GroupID)
	group.Rules = append(group.Rules, *rule)
	r.ruleIDs[rule.traffic()] = rule.ID
}

// resumeRules fills each group's list from the table of rules, so that a change
// to one rule need not save all the others again.
func (r *region) resumeRules() {
	r.ruleIDs = map[string]string{}
	for _, group := range r.securityGroups.all() {
		group.Rules = []securityRule{}
	}
	for _, rule := range r.securityRules.all() {
		r.indexRule(rule)
	}
}

func (r *region) removeRule(rule *securityRule) {
	group := r.securityGroups.get(rule.GroupID)
	group.Rules = slices.DeleteFunc(group.Rules, func(other securityRule) bool { return other.ID == rule.ID })
	delete(r.ruleIDs, rule.traffic())
	r.securityRules.remove(rule.ID)
}

func (rule *securityRule) protocolNumber() (number int, known bool) {
	if rule.Protocol == nil {
		return anyProtocol, true
	}
	if number, err := strconv.ParseUint(*rule.Protocol, 10, 8); err == nil {
		return int(number), true
	}
	number, known = map[string]int{
		"hopopt": 0, "icmp": icmp, "igmp": 2, "ipip": 4, "tcp": tcp, "egp": 8, "udp": udp, "dccp": dccp, "ipv6-encap": 41, "ipv6-route": 43,
		"ipv6-frag": 44, "rsvp": 46, "gre": 47, "esp": 50, "ah": 51, "ipv6-icmp": icmpV6, "icmpv6": icmpV6, "ipv6-nonxt": 59, "ipv6-opts": 60,
		"ospf": 89, "vrrp": 112, "pgm": 113, "sctp": sctp, "udplite": udpLite,
	}[*rule.Protocol]
	return number, known
}

func (rule *securityRule) settleProtocol() *problem {
	if rule.Protocol != nil {
		rule.Protocol = new(strings.ToLower(*rule.Protocol))
	}
	switch number, known := rule.protocolNumber(); {
	case rule.Direction != "ingress" && rule.Direction != "egress":
		return badRequest("Invalid input for direction. Reason: %s is not in valid_values.", rule.Direction)
	case rule.EtherType != "IPv4" && rule.EtherType != "IPv6":
		return badRequest("Invalid input for ethertype. Reason: %s is not in valid_values.", rule.EtherType)
	case !known:
		return badRequest("Security group rule protocol %s not supported.", *rule.Protocol).as("SecurityGroupRuleInvalidProtocol")
	case rule.EtherType == "IPv4" && slices.Contains([]int{41, 43, 44, icmpV6, 59, 60}, number):
		return badRequest("Invalid ethertype IPv4 for protocol %s.", *rule.Protocol).as("SecurityGroupEthertypeConflictWithProtocol")
	case rule.EtherType == "IPv6" && textOf(rule.Protocol) == "1":
		rule.Protocol = new("58")
	case rule.EtherType == "IPv6" && (number == icmp || textOf(rule.Protocol) == "icmpv6"):
		rule.Protocol = new("ipv6-icmp")
	}
	return nil
}

// settlePorts checks the range, which for ICMP is a type and a code.
func (rule *securityRule) settlePorts() *problem {
	low, high := rule.Min, rule.Max
	switch number, _ := rule.protocolNumber(); {
	case low == nil && high == nil:
	case number == anyProtocol:
		return badRequest("Must also specify protocol if port range is given.").as("SecurityGroupProtocolRequiredWithPorts")
	case number == icmp || number == icmpV6:
		if low == nil {
			return badRequest("ICMP code (port-range-max) %d is provided but ICMP type (port-range-min) is missing.", *high).as("SecurityGroupMissingIcmpType")
		}
		if *low > 255 || high != nil && *high > 255 {
			return badRequest("Invalid value for ICMP type or code. It must be 0 to 255.").as("SecurityGroupInvalidIcmpValue")
		}
	case low != nil && high != nil && *low == 1 && *high == maxPort:
		rule.Min, rule.Max = nil, nil
	case !slices.Contains([]int{tcp, udp, dccp, sctp, udpLite}, number):
		return badRequest("Port cannot be specified for protocol %s.", *rule.Protocol).as("SecurityGroupInvalidProtocolForPort")
	case low != nil && *low < 1 || high != nil && (*high < 1 || *high > maxPort):
		return badRequest("Invalid value for port 0").as("SecurityGroupInvalidPortValue")
	case low == nil || high == nil || *low > *high:
		return badRequest("For TCP/UDP protocols, port_range_min must be <= port_range_max").as("SecurityGroupInvalidPortRange")
	}
	return nil
}

func (rule *securityRule) settleRemote() *problem {
	if rule.RemotePrefix == nil {
		return nil
	}
	prefix, err := netip.ParsePrefix(*rule.RemotePrefix)
	if address, addressErr := netip.ParseAddr(*rule.RemotePrefix); addressErr == nil {
		prefix, err = address.Prefix(address.BitLen())
	}
	switch {
	case err != nil:
		return badRequest("Invalid CIDR %s given as IP prefix.", *rule.RemotePrefix).as("InvalidCIDR")
	case rule.RemoteGroup != nil:
		return badRequest("Only remote_ip_prefix or remote_group_id may be provided.").as("SecurityGroupMultipleRemoteEntites")
	case rule.EtherType != fmt.Sprint("IPv", ipVersion(prefix.Addr())):
		return badRequest("Conflicting value ethertype %s for CIDR %s", rule.EtherType, prefix).as("SecurityGroupRuleParameterConflict")
	}
	rule.RemotePrefix = new(prefix.String())
	return nil
}

// traffic is the same for two rules that Neutron takes for duplicates.
func (rule *securityRule) traffic() string {
	number, _ := rule.protocolNumber()
	prefix := textOf(rule.RemotePrefix)
	if strings.HasSuffix(prefix, "/0") {
		prefix = ""
	}
	return string(mustJSON([]any{rule.GroupID, rule.Direction, rule.EtherType, number, rule.Min, rule.Max, prefix, rule.RemoteGroup}))
}

// textOf reads a string that may be null.
func textOf(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
