package neutron

import (
	"context"
	"net/netip"
	"net/url"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
)

// SubnetType is the name of the type of a subnet.
const SubnetType = "OS::Neutron::Subnet"

func subnet() resource {
	return resource{
		kind: openstack.Subnets,
		fields: map[string]field{
			"gateway_ip": {adjusted: true},
			"network":    {key: "network_id", refers: openstack.Networks},
			"segment":    {key: "segment_id", refers: openstack.Segments},
			"subnetpool": {key: "subnetpool_id", refers: openstack.SubnetPools},
		},
		adjust:  adjustSubnet,
		watched: []string{"dns_nameservers", "enable_dhcp", "gateway_ip", "name", "tags"},
		blockers: func(ctx context.Context, session *openstack.Session, id string) []value.Value {
			return portsInUse(ctx, session, url.Values{"fixed_ips": {"subnet_id=" + id}}, "fixed_ips.subnet_id", id)
		},
	}
}

// adjustSubnet makes an update give what a create would have. Neutron chooses a
// gateway, and pools that go round it, only in a create.
func adjustSubnet(_ context.Context, r *request) error {
	gateway := r.input("gateway_ip")
	switch {
	case schema.IsSet(gateway) && r.concerns("gateway_ip"):
		r.body.Put("gateway_ip", gateway)
	case !gateway.IsNull() && r.concerns("gateway_ip"):
		r.body.Put("gateway_ip", value.Null)
	}
	if r.creating() {
		r.body.Put("ip_version", r.input("ip_version"))
		return nil
	}
	cidr, _ := netip.ParsePrefix(r.current.Get("cidr").Text())
	if !r.concerns("gateway_ip") {
		gateway = r.current.Get("gateway_ip")
	} else if gateway.IsNull() {
		// In IPv6 it is the address of the range itself.
		if gateway = value.String(cidr.Addr().String()); cidr.Addr().Is4() {
			gateway = value.String(cidr.Addr().Next().String())
		}
		r.body.Put("gateway_ip", gateway)
	}
	if r.concerns("gateway_ip", "allocation_pools") && !schema.IsSet(r.input("allocation_pools")) {
		address, _ := netip.ParseAddr(gateway.Text())
		r.body.Put("allocation_pools", poolsAround(cidr, address))
	}
	return nil
}

// poolsAround returns every host address of a range but the gateway, if any.
func poolsAround(cidr netip.Prefix, gateway netip.Addr) value.Value {
	octets := cidr.Addr().AsSlice()
	for bit := max(cidr.Bits(), 0); bit < 8*len(octets); bit++ {
		octets[bit/8] |= 0x80 >> (bit % 8)
	}
	first := cidr.Addr().Next()
	last, _ := netip.AddrFromSlice(octets)
	if last.Is4() {
		last = last.Prev()
	}
	ranges := [][2]netip.Addr{{first, last}}
	if !gateway.Less(first) && !last.Less(gateway) {
		ranges = [][2]netip.Addr{{first, gateway.Prev()}, {gateway.Next(), last}}
	}
	var pools []value.Value
	for _, r := range ranges {
		if !r[1].Less(r[0]) {
			pools = append(pools, openstack.Wrap("start", value.String(r[0].String())).With("end", value.String(r[1].String())))
		}
	}
	return value.List(pools...)
}
