package sim

import (
	"net/netip"
	"slices"
)

type floatingIP struct {
	common
	NetworkID string     `json:"floating_network_id"`
	SubnetID  string     `json:"subnet_id"`
	Address   netip.Addr `json:"floating_ip_address"`
	Status    string     `json:"status"`
	// These three are null while it points at nothing.
	PortID       *string     `json:"port_id"`
	FixedAddress *netip.Addr `json:"fixed_ip_address"`
	RouterID     *string     `json:"router_id"`
}

func floatingIPCollection(r *region) collection[floatingIP, *floatingIP] {
	return collection[floatingIP, *floatingIP]{
		singular: "floatingip", title: "FloatingIP", table: &r.floatingIPs, nameless: true,
		mutable:  []string{"port_id", "fixed_ip_address"},
		fixed:    []string{"floating_network_id", "subnet_id"},
		reserved: []string{"floating_ip_address"},
		add:      r.addFloatingIP,
		update: func(f, next *floatingIP, given attributes) *problem {
			if given["port_id"] == nil && given["fixed_ip_address"] == nil {
				return nil
			}
			if given["fixed_ip_address"] == nil {
				next.FixedAddress = nil
			}
			if given["port_id"] == nil {
				next.PortID = nil
			}
			p := r.route(next)
			if p == nil {
				r.point(f, next.PortID)
			}
			return p
		},
		remove: func(f *floatingIP) *problem {
			r.point(f, nil)
			r.disclaim(f.hiddenPort())
			r.floatingIPs.remove(f.ID)
			return nil
		},
	}
}

func (f *floatingIP) hiddenPort() *port {
	return hiddenPort(f.ID, f.NetworkID, fixedIP{f.SubnetID, f.Address})
}

func (r *region) addFloatingIP(f *floatingIP, _ attributes) *problem {
	n, p := r.externalNetwork(f.NetworkID, "floatingip")
	if p != nil {
		return p
	}
	var addresses []fixedIP
	if f.SubnetID == "" {
		addresses, p = r.anyAddresses(n)
	} else {
		addresses, p = r.askedAddresses(n, []fixedIP{{SubnetID: f.SubnetID}}, nil)
	}
	if p != nil {
		return p
	}
	if len(addresses) == 0 || !addresses[0].Address.Is4() {
		return errBad("floatingip", "Network "+n.ID+" does not contain any IPv4 subnet")
	}
	if p := r.route(f); p != nil {
		return p
	}
	f.SubnetID, f.Status = addresses[0].SubnetID, portDown
	if !f.Address.IsValid() {
		f.Address = addresses[0].Address
	}
	r.resumeFloatingIP(f)
	r.floatingIPs.put(f.ID, f)
	return nil
}

func (r *region) resumeFloatingIP(f *floatingIP) {
	r.claim(f.hiddenPort())
	r.point(f, f.PortID)
}

// point keeps the index of floating IPs by port.
func (r *region) point(f *floatingIP, to *string) {
	if old := textOf(f.PortID); old != "" {
		r.floating[old] = slices.DeleteFunc(r.floating[old], func(other *floatingIP) bool { return other == f })
	}
	if f.PortID = to; to != nil {
		r.floating[*to] = append(r.floating[*to], f)
	}
}

// unfloat frees the floating IPs of a port that is deleted.
func (r *region) unfloat(p *port) {
	for _, f := range r.floating[p.ID] {
		f.PortID, f.FixedAddress, f.RouterID = nil, nil, nil
		r.floatingIPs.put(f.ID, f)
	}
	delete(r.floating, p.ID)
}

// route checks the port that a floating IP is to point at, and finds the fixed address and the router.
func (r *region) route(f *floatingIP) *problem {
	p := r.ports.get(textOf(f.PortID))
	switch f.RouterID = nil; {
	case f.PortID == nil && f.FixedAddress != nil:
		return errBad("floatingip", "fixed_ip_address cannot be specified without a port_id")
	case f.PortID == nil:
		return nil
	case !isUUID(*f.PortID):
		return badRequest("Invalid input for port_id. Reason: '%s' is not a valid UUID.", *f.PortID)
	case p == nil:
		return errMissing("Port", *f.PortID)
	}
	targets := slices.DeleteFunc(slices.Clone(p.FixedIPs), func(ip fixedIP) bool {
		return !ip.Address.Is4() || f.FixedAddress != nil && ip.Address != *f.FixedAddress
	})
	switch {
	case len(targets) == 0:
		return errBad("floatingip", "Port "+p.ID+" does not have that fixed IPv4 address")
	case len(targets) > 1:
		return errBad("floatingip", "Port "+p.ID+" has multiple fixed IPv4 addresses.  Must provide a specific IPv4 address when assigning a floating IP")
	}
	ip, id := targets[0], r.routerFor(f, r.subnets.get(targets[0].SubnetID))
	if id == "" {
		return notFound("External network %s is not reachable from subnet %s.  Therefore, cannot associate Port %s with a Floating IP.",
			f.NetworkID, ip.SubnetID, p.ID).as("ExternalGatewayForFloatingIPNotFound")
	}
	for _, other := range r.floating[p.ID] {
		if other.ID != f.ID && other.NetworkID == f.NetworkID && *other.FixedAddress == ip.Address {
			return conflict("Cannot associate floating IP with port %s using fixed IP %s, as that fixed IP already has a floating IP on external network %s.",
				p.ID, ip.Address, f.NetworkID).as("FloatingIPPortAlreadyAssociated")
		}
	}
	f.FixedAddress, f.RouterID = &ip.Address, &id
	return nil
}

// routerFor returns the id of the router that joins a subnet to the network of a
// floating IP. What was provided is taken to be wired as the template expects.
func (r *region) routerFor(f *floatingIP, s *subnet) string {
	for _, p := range s.taken {
		x := r.routers.get(p.DeviceID)
		switch {
		case x == nil || p.DeviceOwner != routerInterface:
		case x.isProvided("router"), x.Gateway != nil && (x.Gateway.NetworkID == f.NetworkID || f.isProvided("floating IP")):
			return x.ID
		}
	}
	if s.isProvided("subnet") || s.ProjectID == operator {
		return fixtureID("router", "the operator's")
	}
	return ""
}

func (m *common) isProvided(kind string) bool { return m.ID == fixtureID(kind, m.Name) }
