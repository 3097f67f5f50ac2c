// Package subnets finds addresses that do not fit together: subnets that
// overlap, and gateways, pools and fixed addresses outside their subnet.
package subnets

import (
	"net/netip"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// subnet is a resource with a known range.
type subnet struct {
	node   *graph.Node
	prefix netip.Prefix
	at     source.Range
}

// network is the subnets that the stack puts on one network.
type network struct {
	subnets  []*subnet
	byPrefix map[netip.Prefix]*subnet
	// incomplete is set if it may have other ranges than these.
	incomplete bool
}

type inspection struct {
	// The keys of these are what identity gives.
	networks map[string]*network
	subnets  map[string]*subnet
	found    diag.List
}

// Inspect is an eval.Inspection. It passes over what is unknown or secret.
func Inspect(resources []*graph.Node) diag.List {
	in := &inspection{networks: map[string]*network{}, subnets: map[string]*subnet{}}
	created := map[string]bool{}
	for _, node := range resources {
		switch node.Type.Name {
		case "OS::Neutron::Net":
			created[idOf(node)] = node.Settings.ExternalID == ""
		case "OS::Neutron::Subnet":
			in.addSubnet(node, identity(node.Inputs.Get("network")))
		case "Rackspace::Cloud::Network":
			created[idOf(node)] = true
			in.addSubnet(node, idOf(node))
		}
	}
	for id, net := range in.networks {
		net.incomplete = net.incomplete || !created[id] || in.networks[""] != nil
		if id != "" {
			in.checkOverlaps(net)
		}
	}
	for _, node := range resources {
		switch node.Type.Name {
		case "OS::Neutron::Port":
			for _, fixed := range node.Inputs.Get("fixed_ips").Items() {
				in.checkFixed(node, fixed.Get("ip_address"), fixed.Get("subnet"), node.Inputs.Get("network"))
			}
		case "OS::Nova::Server", "Rackspace::Cloud::Server":
			for _, nic := range node.Inputs.Get("networks").Items() {
				in.checkFixed(node, nic.Get("fixed_ip"), nic.Get("subnet"), nic.Get("network"))
			}
		}
	}
	return in.found.Sorted()
}

// identity returns text that is the same for two references to one object, or "".
func identity(reference value.Value) string {
	if reference.HasUnknown() && reference.Label() == "" {
		return ""
	}
	return reference.Text()
}

func idOf(node *graph.Node) string {
	return identity(value.Unknown(value.StringKind, node.Address.String()+"."+schema.ID))
}

// plain returns the text of v if it is known and may be shown.
func plain(v value.Value) string {
	if v.HasUnknown() || v.HasSecret() {
		return ""
	}
	return v.Text()
}

func (in *inspection) addSubnet(node *graph.Node, networkID string) {
	net := in.networks[networkID]
	if net == nil {
		net = &network{byPrefix: map[netip.Prefix]*subnet{}}
		in.networks[networkID] = net
	}
	cidr := node.Inputs.Get("cidr")
	prefix, err := netip.ParsePrefix(plain(cidr))
	if err != nil || node.Settings.ExternalID != "" {
		net.incomplete = true
		return
	}
	s := &subnet{node, prefix.Masked(), node.Origin(cidr)}
	net.subnets, in.subnets[idOf(node)] = append(net.subnets, s), s
	if net.byPrefix[s.prefix] == nil {
		net.byPrefix[s.prefix] = s
	}
	in.checkWithin(s, node, "gateway", node.Inputs.Get("gateway_ip"))
	for _, pool := range node.Inputs.Get("allocation_pools").Items() {
		in.checkWithin(s, node, "pool start", pool.Get("start"))
		in.checkWithin(s, node, "pool end", pool.Get("end"))
	}
}

// widest returns the largest subnet that holds address and whose prefix has at
// most bits, or nil. Ranges nest, so a look-up for each length finds them all.
func (n *network) widest(address netip.Addr, bits int) *subnet {
	for length := range bits + 1 {
		if s := n.byPrefix[netip.PrefixFrom(address, length).Masked()]; s != nil {
			return s
		}
	}
	return nil
}

func (in *inspection) checkOverlaps(net *network) {
	for _, s := range net.subnets {
		other := net.widest(s.prefix.Addr(), s.prefix.Bits())
		// The very same text is a conflict of claims, which the evaluator reports.
		if other.node.Inputs.Get("cidr").Text() != s.node.Inputs.Get("cidr").Text() {
			in.found.Warnf(diag.SubnetOverlap, s.at, "%s (%s) overlaps %s (%s) on the same network",
				s.node.Address, s.prefix, other.node.Address, other.prefix).
				WithRelated(other.at, "the range of %s", other.node.Address).WithHint("give each a range of its own")
		}
	}
}

func (in *inspection) checkWithin(s *subnet, owner *graph.Node, what string, v value.Value) {
	address, err := netip.ParseAddr(plain(v))
	// The gateway of an IPv6 subnet is often a link-local address.
	if err != nil || s.prefix.Contains(address) || what == "gateway" && address.Is6() && address.IsLinkLocalUnicast() {
		return
	}
	in.found.Warnf(diag.OutsideSubnet, owner.Origin(v), "the %s %s of %s is outside %s", what, address, owner.Address, s.prefix).
		WithRelated(s.at, "the range of %s", s.node.Address).WithHint("choose an address within that range, or change the range")
}

func (in *inspection) checkFixed(owner *graph.Node, v, subnetID, networkID value.Value) {
	if s := in.subnets[identity(subnetID)]; s != nil {
		in.checkWithin(s, owner, "address", v)
		return
	}
	address, err := netip.ParseAddr(plain(v))
	net := in.networks[identity(networkID)]
	switch {
	case err != nil || schema.IsSet(subnetID) || net == nil || net.incomplete || net.widest(address, address.BitLen()) != nil:
	case len(net.subnets) == 1:
		in.checkWithin(net.subnets[0], owner, "address", v)
	default:
		first := net.subnets[0]
		in.found.Warnf(diag.OutsideSubnet, owner.Origin(v), "the address %s of %s is in no subnet of its network", address, owner.Address).
			WithRelated(first.at, "the range of %s", first.node.Address).WithHint("choose an address within one of the subnets")
	}
}
