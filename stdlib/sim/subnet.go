package sim

import (
	"cmp"
	"net/netip"
	"slices"
)

type subnet struct {
	common
	NetworkID   string       `json:"network_id"`
	IPVersion   int          `json:"ip_version"`
	CIDR        netip.Prefix `json:"cidr"`
	Gateway     *netip.Addr  `json:"gateway_ip"`
	Pools       []pool       `json:"allocation_pools"`
	DHCP        bool         `json:"enable_dhcp"`
	Nameservers []netip.Addr `json:"dns_nameservers"`
	HostRoutes  []hostRoute  `json:"host_routes"`
	RAMode      *string      `json:"ipv6_ra_mode"`
	AddressMode *string      `json:"ipv6_address_mode"`
	SubnetPool  *string      `json:"subnetpool_id"`

	taken map[netip.Addr]*port
	// cursor is the last address handed out. The next search starts after it.
	cursor netip.Addr
}

type hostRoute struct {
	Destination netip.Prefix `json:"destination"`
	NextHop     netip.Addr   `json:"nexthop"`
}

func subnetCollection(r *region) collection[subnet, *subnet] {
	return collection[subnet, *subnet]{
		singular: "subnet", title: "Subnet", table: &r.subnets, defaults: subnet{DHCP: true},
		mutable: []string{"gateway_ip", "allocation_pools", "enable_dhcp", "dns_nameservers", "host_routes"},
		fixed:   []string{"network_id", "ip_version", "cidr", "ipv6_ra_mode", "ipv6_address_mode", "subnetpool_id"},
		shown:   func(s *subnet) bool { return r.networks.get(s.NetworkID).Shared },
		add:     r.addSubnet,
		update: func(s, next *subnet, _ attributes) *problem {
			next.taken, next.cursor = s.taken, s.cursor
			return next.settle()
		},
		remove: r.removeSubnet,
	}
}

func errRequired(name string) *problem {
	return badRequest("Failed to parse request. Required attribute '%s' not specified", name)
}

// ownNetwork finds the network that a new subnet or port names.
func (r *region) ownNetwork(id, kind string) (*network, *problem) {
	switch n := r.networks.get(id); {
	case id == "":
		return nil, errRequired("network_id")
	case !isUUID(id):
		return nil, badRequest("Invalid input for network_id. Reason: '%s' is not a valid UUID.", id)
	case n == nil:
		return nil, errMissing("Network", id)
	case n.ProjectID != r.project && (!n.Shared || kind != "port"):
		return nil, forbidden("Tenant %s not allowed to create %s on this network", r.project, kind)
	default:
		return n, nil
	}
}

func (r *region) addSubnet(s *subnet, given attributes) *problem {
	n, p := r.ownNetwork(s.NetworkID, "subnet")
	if p = cmp.Or(p, s.checkCIDR()); p != nil {
		return p
	}
	for _, id := range n.Subnets {
		switch other := r.subnets.get(id); {
		case other.CIDR.Overlaps(s.CIDR):
			return errInput("Requested subnet with cidr: %s for network: %s overlaps with another subnet", s.CIDR, n.ID)
		case r.rackspace && other.IPVersion == s.IPVersion:
			return conflict("Quota exceeded for resources: ['v%d_subnets_per_network'].", s.IPVersion).as("OverQuota")
		}
	}
	s.CIDR = s.CIDR.Masked()
	// A null gateway means none, where an absent one means the first address.
	if given["gateway_ip"] == nil {
		s.Gateway = new(defaultGateway(s.CIDR))
	}
	if len(s.Pools) == 0 {
		s.Pools = defaultPools(s.CIDR, s.Gateway)
	}
	if p := s.settle(); p != nil {
		return p
	}
	r.putSubnet(n, s)
	return nil
}

func (r *region) putSubnet(n *network, s *subnet) {
	r.subnets.put(s.ID, s)
	n.Subnets = append(n.Subnets, s.ID)
	n.revise(r.now)
	r.networks.put(n.ID, n)
}

func (s *subnet) checkCIDR() *problem {
	switch {
	case s.IPVersion == 0:
		return errRequired("ip_version")
	case s.SubnetPool != nil:
		return errMissing("SubnetPool", *s.SubnetPool)
	case !s.CIDR.IsValid():
		return badRequest("Bad subnets request: a subnetpool must be specified in the absence of a cidr.").as("BadRequest")
	case ipVersion(s.CIDR.Addr()) != s.IPVersion:
		return errInput("cidr '%s' does not match the ip_version '%d'", s.CIDR, s.IPVersion)
	case s.CIDR.Bits() == 0:
		return errInput("0 is not allowed as CIDR prefix length")
	case s.IPVersion == 4 && (s.RAMode != nil || s.AddressMode != nil):
		return errInput("ipv6_ra_mode and ipv6_address_mode are not valid when ip_version is 4")
	}
	return nil
}

// settle checks the attributes that an update can change, and fills in empty lists.
func (s *subnet) settle() *problem {
	s.Pools, s.Nameservers, s.HostRoutes = orEmpty(s.Pools), orEmpty(s.Nameservers), orEmpty(s.HostRoutes)
	switch {
	case s.DHCP && s.CIDR.Addr().BitLen()-s.CIDR.Bits() < 2:
		return errInput("Subnet has a prefix length that is incompatible with DHCP service enabled")
	case s.Gateway != nil && (!s.Gateway.IsValid() || ipVersion(*s.Gateway) != s.IPVersion):
		return errInput("gateway_ip '%s' does not match the ip_version '%d'", s.Gateway, s.IPVersion)
	case len(s.Nameservers) > 5:
		return badRequest("Unable to complete operation for new subnet. The number of DNS nameservers exceeds the limit 5.").as("DNSNameServersExhausted")
	}
	for i, p := range s.Pools {
		switch {
		case !p.Start.IsValid() || p.End.Less(p.Start):
			return badRequest("The allocation pool %s is not valid.", p).as("InvalidAllocationPool")
		case !hosts(s.CIDR).contains(p.Start) || !hosts(s.CIDR).contains(p.End):
			return badRequest("The allocation pool %s spans beyond the subnet cidr %s.", p, s.CIDR).as("OutOfBoundsAllocationPool")
		case slices.ContainsFunc(s.Pools[:i], func(other pool) bool { return other.contains(p.Start) || p.contains(other.Start) }):
			return conflict("Found overlapping allocation pools for subnet %s.", s.CIDR).as("OverlappingAllocationPools")
		case s.Gateway != nil && p.contains(*s.Gateway):
			return conflict("Gateway ip %s conflicts with allocation pool %s.", s.Gateway, p).as("GatewayConflictWithAllocationPools")
		}
	}
	return nil
}

func (r *region) removeSubnet(s *subnet) *problem {
	if len(s.taken) > 0 {
		return conflict("Unable to complete operation on subnet %s: One or more ports have an IP allocation from this subnet.", s.ID).as("SubnetInUse")
	}
	n := r.networks.get(s.NetworkID)
	n.Subnets = slices.DeleteFunc(n.Subnets, func(id string) bool { return id == s.ID })
	n.revise(r.now)
	r.networks.put(n.ID, n)
	r.subnets.remove(s.ID)
	return nil
}
