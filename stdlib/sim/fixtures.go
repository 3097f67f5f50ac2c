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
	provideStored(&r.volumeTypes, defaultVolumeType, 0)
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
		m.ID, m.Name = fixtureID("subnet", cidr), name+"-subnet"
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
