package simulation

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/sim"
)

// ProvideTo is Site.Provide for a simulator that the caller has started.
func ProvideTo(server *sim.Cloud, g *graph.Graph) error {
	external := map[string]bool{}
	for _, r := range g.Requirements {
		if r.Kind == "neutron.external_network" {
			external[r.Name.Text()] = true
		}
	}
	for _, r := range InProvidingOrder(g.Requirements) {
		// A param's constraint says only that the network exists, not that it takes servers.
		if r.Node == nil && r.Kind == "neutron.network" && external[r.Name.Text()] {
			continue
		}
		if err := server.Provide(r.Kind, r.Name.Text()); err != nil {
			return err
		}
	}
	for _, n := range g.Nodes {
		if n.Type != nil && n.Settings.ExternalID != "" {
			if err := server.Provide(n.Type.Makes, n.Settings.ExternalID); err != nil {
				return err
			}
		}
	}
	for on, addresses := range FixedAddresses(g) {
		if err := server.Fit(on.network, on.subnet, addresses); err != nil {
			return err
		}
	}
	return nil
}

// Segment names a subnet or, failing that, a network.
type Segment struct{ network, subnet string }

// FixedAddresses gathers what ports and servers ask for on networks that the stack does not make.
func FixedAddresses(g *graph.Graph) map[Segment][]netip.Addr {
	asked := map[Segment][]netip.Addr{}
	add := func(network, subnet, address value.Value) {
		on := Segment{subnet: KnownText(subnet)}
		if subnet.IsNull() {
			on.network = KnownText(network)
		}
		if parsed, err := netip.ParseAddr(KnownText(address)); err == nil && on != (Segment{}) {
			asked[on] = append(asked[on], parsed)
		}
	}
	for _, n := range g.Nodes {
		for _, ip := range n.Inputs.Get("fixed_ips").Items() {
			add(n.Inputs.Get("network"), ip.Get("subnet"), ip.Get("ip_address"))
		}
		for _, nic := range n.Inputs.Get("networks").Items() {
			add(nic.Get("network"), nic.Get("subnet"), nic.Get("fixed_ip"))
		}
	}
	return asked
}

// KnownText returns the text of a string that is wholly known, or else "".
func KnownText(v value.Value) string {
	if v.Kind() != value.StringKind || v.HasUnknown() {
		return ""
	}
	return v.Text()
}

// InProvidingOrder allows for a subnet or a port going on the network that was
// provided last. Each resource names its network first, and those that say where
// a thing belongs come before those that do not. No others follow an external one.
func InProvidingOrder(requirements []graph.Requirement) []graph.Requirement {
	stages := map[*graph.Node]int{}
	networks := map[string]int{"neutron.network": -1, "neutron.external_network": 1}
	for _, r := range requirements {
		stages[r.Node] = cmp.Or(stages[r.Node], networks[r.Kind])
	}
	rank := func(r graph.Requirement) []int {
		afterNetwork := 1
		if networks[r.Kind] != 0 {
			afterNetwork = 0
		}
		if r.Node == nil { // a param
			return []int{2, afterNetwork}
		}
		return []int{stages[r.Node], r.Node.Index, afterNetwork}
	}
	return slices.SortedStableFunc(slices.Values(requirements), func(a, b graph.Requirement) int { return slices.Compare(rank(a), rank(b)) })
}
