package sim

import (
	"net/netip"
	"slices"

	"github.com/google/uuid"
)

// Provide makes a thing exist in every region, unless one has that name or id.
// A UUID becomes the id, and a network gets a subnet. The kinds are named as
// Heat's custom constraints: nova.flavor, glance.image, nova.keypair, nova.server,
// cinder.volume, cinder.snapshot, cinder.backup, cinder.vtype, availability_zone,
// neutron.network, neutron.external_network, neutron.subnet, neutron.port,
// neutron.router, neutron.floatingip and neutron.security_group.
// Any other is ignored. A new subnet or port goes on the network that was named
// last, so provide a network just before what is on it. The error is that of
// saving the cloud.
func (c *Cloud) Provide(kind, nameOrID string) error {
	if nameOrID == "" {
		return nil
	}
	return c.change(func() {
		for _, r := range c.regions {
			r.provide(kind, nameOrID)
		}
	})
}

// Fit moves a provided subnet that is still unused to the range of addresses.
// Without a subnet's name, it is the first of the network. The error is that of
// saving the cloud.
func (c *Cloud) Fit(network, subnet string, addresses []netip.Addr) error {
	provided := netip.MustParsePrefix("100.64.0.0/10")
	return c.change(func() {
		for _, r := range c.regions {
			s := r.subnetMeant(network, subnet)
			if s != nil && len(s.taken) == 0 && s.ID == fixtureID("subnet", s.Name) && provided.Contains(s.CIDR.Addr()) {
				s.cover(addresses)
				r.subnets.put(s.ID, s)
			}
		}
	})
}

func (r *region) subnetMeant(network, subnet string) *subnet {
	if subnet != "" {
		return lookUp(&r.subnets, "subnet", subnet)
	}
	if n := lookUp(&r.networks, "network", network); n != nil && len(n.Subnets) > 0 {
		return r.subnets.get(n.Subnets[0])
	}
	return nil
}

// cover takes the narrowest range, from a /24 to a /8, in which each of the IPv4
// addresses is free for a port.
func (s *subnet) cover(addresses []netip.Addr) {
	for bits := 24; bits >= 8 && len(addresses) > 0; bits-- {
		cidr := netip.PrefixFrom(addresses[0], bits).Masked()
		gateway := defaultGateway(cidr)
		if !slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !a.Is4() || a == gateway || !hosts(cidr).contains(a) }) {
			s.CIDR, s.Gateway, s.Pools = cidr, &gateway, defaultPools(cidr, &gateway)
			return
		}
	}
}

func (r *region) provide(kind, name string) {
	switch kind {
	case "nova.flavor":
		if r.flavors.find(func(f *flavor) bool { return f.ID == name || f.Name == name }) == nil {
			id := fixtureID("flavor", name)
			r.flavors.put(id, &flavor{id, name, 1024, 1, 20})
		}
	case "glance.image":
		r.provideImage(name)
	case "nova.keypair":
		if r.keyPairs.get(name) == nil {
			r.keyPairs.put(name, newKeyPair(name))
		}
	case "nova.server":
		r.provideServer(name)
	case "availability_zone":
		provideStored(&r.zones, name, 0)
	case "cinder.volume":
		r.provideVolume(name)
	case "cinder.snapshot":
		provideStored(&r.snapshots, name, 1)
	case "cinder.backup":
		provideStored(&r.backups, name, 1)
	case "cinder.vtype":
		provideStored(&r.volumeTypes, name, 0)
	case "neutron.network":
		r.provideNetwork(name)
	case "neutron.external_network":
		r.provideExternalNetwork(name)
	case "neutron.router":
		if lookUp(&r.routers, "router", name) == nil {
			x := newRouter(r.named("router", name))
			r.routers.put(x.ID, x)
		}
	case "neutron.floatingip":
		r.provideFloatingIP(name)
	case "neutron.subnet":
		if lookUp(&r.subnets, "subnet", name) == nil {
			r.provideSubnet(r.hostNetwork(), name)
		}
	case "neutron.port":
		if lookUp(&r.ports, "port", name) == nil {
			// Only a full network refuses, and the deploy then reports the port as missing.
			_ = r.addPort(&port{common: r.named("port", name), NetworkID: r.hostNetwork().ID, AdminStateUp: true}, nil)
		}
	case "neutron.security_group":
		if lookUp(&r.securityGroups, "security group", name) == nil {
			r.addSecurityGroup(r.named("security group", name))
		}
	}
}

// lookUp also finds what was provided and has since been renamed.
func lookUp[T any, P resource[T]](t *table[T], kind, nameOrID string) *T {
	if row := t.get(fixtureID(kind, nameOrID)); row != nil {
		return row
	}
	return t.find(func(row *T) bool { return P(row).meta().Name == nameOrID })
}

func (r *region) provideImage(name string) {
	if r.images.find(func(i *image) bool { return i.ID == name || i.Name == name }) == nil {
		id := fixtureID("image", name)
		r.images.put(id, &image{id, name, r.now})
	}
}

func (r *region) provideNetwork(name string) *network {
	n := lookUp(&r.networks, "network", name)
	switch {
	case n == nil:
		n = r.addNetwork(r.named("network", name))
		r.provideSubnet(n, name+"-subnet")
	case n.External && !n.Shared:
		// The template may be for a cloud whose public network takes servers.
		n.Shared = true
		r.networks.put(n.ID, n)
	}
	r.provided = n.ID
	return n
}

func (r *region) provideExternalNetwork(name string) {
	n := lookUp(&r.networks, "network", name)
	if n == nil || !n.External {
		isNew := n == nil
		n = r.provideNetwork(name)
		if n.External = true; isNew { // as the project's own, Nova would take it for a server that names no network
			n.ProjectID, n.TenantID = operator, operator
		}
		r.networks.put(n.ID, n)
	}
	r.provided = n.ID
}

// provideFloatingIP takes an id or an address.
func (r *region) provideFloatingIP(name string) {
	address, _ := netip.ParseAddr(name)
	if r.floatingIPs.find(func(f *floatingIP) bool { return f.ID == fixtureID("floating IP", name) || f.Address == address }) == nil {
		// Only a full network refuses, or Rackspace, and the deploy then reports the address as missing.
		_ = r.addFloatingIP(&floatingIP{common: r.named("floating IP", name), NetworkID: fixtureID("network", "public"), Address: address}, nil)
	}
}

// provideSubnet takes a /20 of 100.64.0.0/10, which templates seldom use: the next for this network.
func (r *region) provideSubnet(n *network, name string) {
	i := (int(uuid.MustParse(n.ID)[0])*4 + len(n.Subnets)) % 1024
	cidr := netip.AddrFrom4([4]byte{100, byte(64 + i/16), byte(i % 16 * 16), 0})
	r.addPlainSubnet(n, r.named("subnet", name), netip.PrefixFrom(cidr, 20))
}

// hostNetwork is where a provided subnet or port goes.
func (r *region) hostNetwork() *network {
	if n := r.networks.get(r.provided); n != nil && (n.ProjectID == r.project || n.External) {
		return n
	}
	return r.provideNetwork(byDialect(r.Cloud, "private", "isolated"))
}
