package sim

import (
	"net/netip"
	"slices"
)

// pool is a range of addresses, both ends included.
type pool struct {
	Start netip.Addr `json:"start"`
	End   netip.Addr `json:"end"`
}

func (p pool) String() string { return p.Start.String() + "-" + p.End.String() }

func (p pool) contains(a netip.Addr) bool { return a.IsValid() && !a.Less(p.Start) && !p.End.Less(a) }

func ipVersion(a netip.Addr) int {
	if a.Is4() {
		return 4
	}
	return 6
}

// hosts returns the addresses of a prefix that a port can have.
func hosts(prefix netip.Prefix) pool {
	bytes := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < len(bytes)*8; bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(bytes)
	if last.Is4() {
		last = last.Prev()
	}
	return pool{prefix.Addr().Next(), last}
}

// defaultGateway is the first host, but in IPv6 the prefix's own address.
func defaultGateway(prefix netip.Prefix) netip.Addr {
	if prefix.Addr().Is4() {
		return prefix.Addr().Next()
	}
	return prefix.Addr()
}

// defaultPools covers every host but the gateway.
func defaultPools(prefix netip.Prefix, gateway *netip.Addr) []pool {
	all := hosts(prefix)
	pools := []pool{all}
	if gateway != nil && all.contains(*gateway) {
		pools = []pool{{all.Start, gateway.Prev()}, {gateway.Next(), all.End}}
	}
	return slices.DeleteFunc(pools, func(p pool) bool { return !p.contains(p.Start) })
}

// free returns an unused address of the pools that is not among the chosen. It
// goes on from the last one, so filling a subnet is linear and reuse is late.
func (s *subnet) free(chosen []fixedIP) (netip.Addr, bool) {
	for _, from := range []netip.Addr{s.cursor.Next(), {}} {
		for _, p := range s.Pools {
			a := p.Start
			if a.Less(from) {
				a = from
			}
			for ; p.contains(a); a = a.Next() {
				if s.taken[a] == nil && !slices.Contains(chosen, fixedIP{s.ID, a}) {
					s.cursor = a
					return a, true
				}
			}
		}
	}
	return netip.Addr{}, false
}

func (r *region) subnetHolding(n *network, a netip.Addr) *subnet {
	for _, id := range n.Subnets {
		if s := r.subnets.get(id); s.CIDR.Contains(a) {
			return s
		}
	}
	return nil
}

func errNoAddresses(n *network) *problem {
	return conflict("No more IP addresses available on network %s.", n.ID).as("IpAddressGenerationFailure")
}

// anyAddresses picks one address of each IP version that the network has.
func (r *region) anyAddresses(n *network) ([]fixedIP, *problem) {
	chosen := []fixedIP{}
	for _, version := range []int{4, 6} {
		exhausted := false
		for _, id := range n.Subnets {
			s := r.subnets.get(id)
			if s.IPVersion != version {
				continue
			}
			a, found := s.free(nil)
			if exhausted = !found; found {
				chosen = append(chosen, fixedIP{id, a})
				break
			}
		}
		if exhausted {
			return nil, errNoAddresses(n)
		}
	}
	return chosen, nil
}

// askedAddresses completes a port's fixed_ips. On an update, held is what the
// port has so far: it may ask for those again, and keeps one where it names only a subnet.
func (r *region) askedAddresses(n *network, asked, held []fixedIP) ([]fixedIP, *problem) {
	chosen := []fixedIP{}
	for _, ip := range asked {
		s, p := r.subnetFor(n, ip)
		if p != nil {
			return nil, p
		}
		ip.SubnetID = s.ID
		spoken := slices.Concat(chosen, asked)
		kept := slices.IndexFunc(held, func(old fixedIP) bool { return old.SubnetID == s.ID && !slices.Contains(spoken, old) })
		switch found := false; {
		case !ip.Address.IsValid() && kept >= 0:
			ip = held[kept]
		case !ip.Address.IsValid():
			if ip.Address, found = s.free(spoken); !found {
				return nil, errNoAddresses(n)
			}
		case !hosts(s.CIDR).contains(ip.Address):
			return nil, badRequest("IP address %s is not a valid IP for the specified subnet.", ip.Address).as("InvalidIpForSubnet")
		case s.taken[ip.Address] != nil && !slices.Contains(held, ip), slices.Contains(chosen, ip):
			return nil, conflict("IP address %s already allocated in subnet %s", ip.Address, s.ID).as("IpAddressAlreadyAllocated")
		}
		chosen = append(chosen, ip)
	}
	return chosen, nil
}

func (r *region) subnetFor(n *network, ip fixedIP) (*subnet, *problem) {
	if ip.SubnetID == "" {
		if s := r.subnetHolding(n, ip.Address); s != nil {
			return s, nil
		}
		return nil, badRequest("IP address %s is not a valid IP for any of the subnets on the specified network.", ip.Address).as("InvalidIpForNetwork")
	}
	switch s := r.subnets.get(ip.SubnetID); {
	case s == nil:
		return nil, errMissing("Subnet", ip.SubnetID)
	case s.NetworkID != n.ID:
		return nil, errInput("Failed to create port on network %s, because fixed_ips included invalid subnet %s", n.ID, s.ID)
	default:
		return s, nil
	}
}
