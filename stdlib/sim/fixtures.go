package sim

import (
	"net/netip"

	"github.com/google/uuid"
)

// addFixtures stocks a new region.
func (r *region) addFixtures() {
	flavors := byDialect(r.Cloud, []flavor{
		{"1", "m1.tiny", 512, 1, 1},
		{"2", "m1.small", 2048, 1, 20},
	}, []flavor{
		{"2", "512MB Standard Instance", 512, 1, 20},
		{"compute1-4", "3.75 GB Compute v1", 3840, 2, 0},
		{"memory1-15", "15 GB Memory v1", 15360, 2, 0},
		{"general1-1", "1 GB General Purpose v1", 1024, 1, 20},
		{"general1-2", "2 GB General Purpose v1", 2048, 2, 40},
	})
	for _, f := range append(flavors,
		flavor{"general1-4", "4 GB General Purpose v1", 4096, 4, 80},
		flavor{"general1-8", "8 GB General Purpose v1", 8192, 8, 160},
	) {
		r.flavors.put(f.ID, &f)
	}
	r.provideImage("cirros")
	const coreos = "3eba4fbb-51da-4233-b699-8a4030561add"
	r.images.put(coreos, &image{coreos, "coreos", r.now})
	r.keyPairs.put("lab", newKeyPair("lab"))
	r.addSecurityGroup(r.named("security group", "default"))

	if r.rackspace {
		r.addOperatorNetwork(PublicNet, "public", "198.18.0.0/15", "2001:db8::/64").Shared = true
		r.addOperatorNetwork(ServiceNet, "private", "10.176.0.0/12").Shared = true
		return
	}
	private := r.addNetwork(r.named("network", "private"))
	r.addPlainSubnet(private, r.named("subnet", "private-subnet"), netip.MustParsePrefix("10.0.0.0/16"))
	r.addOperatorNetwork(fixtureID("network", "public"), "public", "198.18.0.0/20").External = true
}

func (r *region) addOperatorNetwork(id, name string, cidrs ...string) *network {
	m := r.newCommon()
	m.ID, m.Name, m.ProjectID, m.TenantID = id, name, operator, operator
	n := r.addNetwork(m)
	for _, cidr := range cidrs {
		m.ID = fixtureID("subnet", cidr)
		r.addPlainSubnet(n, m, netip.MustParsePrefix(cidr))
	}
	return n
}

func (r *region) addNetwork(m common) *network {
	n := defaultNetwork()
	n.common = m
	r.networks.put(n.ID, &n)
	return &n
}

// addPlainSubnet adds a subnet with all of Neutron's defaults.
func (r *region) addPlainSubnet(n *network, m common, cidr netip.Prefix) {
	gateway := defaultGateway(cidr)
	r.putSubnet(n, &subnet{
		common: m, NetworkID: n.ID, IPVersion: ipVersion(cidr.Addr()), CIDR: cidr, DHCP: true,
		Gateway: &gateway, Pools: defaultPools(cidr, &gateway), Nameservers: []netip.Addr{}, HostRoutes: []hostRoute{},
	})
}

// fixtureID is nameOrID if that is a UUID, and otherwise the same for the name in every cloud.
func fixtureID(kind, nameOrID string) string {
	if isUUID(nameOrID) {
		return nameOrID
	}
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(kind+"/"+nameOrID)).String()
}

func (r *region) named(kind, nameOrID string) common {
	m := r.newCommon()
	m.ID, m.Name = fixtureID(kind, nameOrID), nameOrID
	return m
}

// Provide makes a thing exist in every region, unless one has that name or id.
// A UUID becomes the id, and a network gets a subnet. The kinds are named as
// Heat's custom constraints: nova.flavor, glance.image, nova.keypair,
// neutron.network, neutron.subnet, neutron.port and neutron.security_group.
// Any other is ignored. A new subnet or port goes on the network provided last,
// so provide networks first. The error is that of saving the cloud.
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
	case "neutron.network":
		if !exists(&r.networks, "network", name) {
			r.provideNetwork(name)
		}
	case "neutron.subnet":
		if !exists(&r.subnets, "subnet", name) {
			r.provideSubnet(r.hostNetwork(), name)
		}
	case "neutron.port":
		if !exists(&r.ports, "port", name) {
			// Only a full network refuses, and the deploy then reports the port as missing.
			_ = r.addPort(&port{common: r.named("port", name), NetworkID: r.hostNetwork().ID, AdminStateUp: true}, nil)
		}
	case "neutron.security_group":
		if !exists(&r.securityGroups, "security group", name) {
			r.addSecurityGroup(r.named("security group", name))
		}
	}
}

// exists also finds what was provided and has since been renamed.
func exists[T any, P resource[T]](t *table[T], kind, nameOrID string) bool {
	return t.get(fixtureID(kind, nameOrID)) != nil || t.find(func(row *T) bool { return P(row).meta().Name == nameOrID }) != nil
}

func (r *region) provideImage(name string) {
	if r.images.find(func(i *image) bool { return i.ID == name || i.Name == name }) == nil {
		id := fixtureID("image", name)
		r.images.put(id, &image{id, name, r.now})
	}
}

func (r *region) provideNetwork(name string) *network {
	n := r.addNetwork(r.named("network", name))
	r.provideSubnet(n, name+"-subnet")
	return n
}

// provideSubnet takes a /20 of 100.64.0.0/10, which templates seldom use: the next for this network.
func (r *region) provideSubnet(n *network, name string) {
	i := (int(uuid.MustParse(n.ID)[0])*4 + len(n.Subnets)) % 1024
	cidr := netip.AddrFrom4([4]byte{100, byte(64 + i/16), byte(i % 16 * 16), 0})
	r.addPlainSubnet(n, r.named("subnet", name), netip.PrefixFrom(cidr, 20))
}

// hostNetwork returns the newest network that a stack did not make.
func (r *region) hostNetwork() *network {
	for id, n := range r.networks.after("", true) {
		if n.ProjectID == r.project && id == fixtureID("network", n.Name) {
			return n
		}
	}
	return r.provideNetwork(uuid.NewString())
}
