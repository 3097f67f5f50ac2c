package neutron

import (
	"context"
	"errors"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
)

// PortType is the name of the type of a port.
const PortType = "OS::Neutron::Port"

const portSecurity = "port_security_enabled"

func port() resource {
	return resource{
		kind: openstack.Ports,
		fields: map[string]field{
			"allowed_address_pairs": {adjusted: true},
			"fixed_ips":             {adjusted: true},
			"network":               {key: "network_id", refers: openstack.Networks},
			"no_fixed_ips":          {adjusted: true},
			"qos_policy":            {key: "qos_policy_id", refers: openstack.QoSPolicies},
			"security_groups":       {adjusted: true, refers: openstack.SecurityGroups},
		},
		adjust: func(ctx context.Context, r *request) error {
			addAddressPairs(r)
			if err := addFixedIPs(ctx, r); err != nil {
				return err
			}
			return addSecurity(ctx, r)
		},
		onDemand: map[string]reader{"network": networkOf, "subnets": subnetsOf},
		watched:  []string{"admin_state_up", "name", portSecurity, "security_groups", "tags"},
	}
}

func addAddressPairs(r *request) {
	pairs := r.input("allowed_address_pairs")
	if !r.concerns("allowed_address_pairs") || r.creating() && !schema.IsSet(pairs) {
		return
	}
	// Neutron refuses an empty MAC address, which templates write for none.
	r.body.Put("allowed_address_pairs", value.List(pairs.Items()...).MapItems(func(pair value.Value) value.Value {
		var body openstack.Body
		body.PutSet("ip_address", pair.Get("ip_address"))
		body.PutSet("mac_address", pair.Get("mac_address"))
		return body.Value()
	}))
}

// addFixedIPs lets a port keep its addresses when fixed_ips is taken away.
func addFixedIPs(ctx context.Context, r *request) error {
	wanted := r.input("fixed_ips")
	switch {
	case !r.concerns("fixed_ips", "no_fixed_ips"):
		return nil
	case r.input("no_fixed_ips").Bool():
		r.body.Put("fixed_ips", value.List())
		return nil
	case !schema.IsSet(wanted) && !r.creating() && r.current.Get("fixed_ips").Len() == 0:
		return addAnyAddress(ctx, r)
	}
	addresses, err := addressesOf(ctx, r.objects.Names, wanted)
	r.body.PutSet("fixed_ips", addresses)
	return err
}

// addressesOf returns a list of fixed addresses in Neutron's terms.
func addressesOf(ctx context.Context, names *openstack.Names, wanted value.Value) (value.Value, error) {
	var addresses []value.Value
	for _, entry := range wanted.Items() {
		var address openstack.Body
		address.PutSet("ip_address", entry.Get("ip_address"))
		if subnet := entry.Get("subnet"); schema.IsSet(subnet) {
			id, err := names.Resolve(ctx, openstack.Subnets, subnet)
			if err != nil {
				return value.Null, err
			}
			address.Put("subnet_id", id)
		}
		if address.Value().Len() > 0 {
			addresses = append(addresses, address.Value())
		}
	}
	return value.List(addresses...), nil
}

// addAnyAddress names a subnet, since Neutron chooses one only in a create.
func addAnyAddress(ctx context.Context, r *request) error {
	network, err := networkOf(ctx, r.objects.Session, r.current)
	if err != nil {
		return err
	}
	subnets := network.Get("subnets").Items()
	if len(subnets) == 0 {
		return errors.New("cannot give the port an address: its network has no subnet")
	}
	r.body.Put("fixed_ips", value.List(openstack.Wrap("subnet_id", subnets[0])))
	return nil
}

// addSecurity makes an update give what a create would have: the network's port
// security, and with it the default group.
func addSecurity(ctx context.Context, r *request) error {
	groups, secured := r.input("security_groups"), r.input(portSecurity)
	if !r.concerns("security_groups", portSecurity) || r.creating() && groups.IsNull() {
		return nil
	}
	if !r.creating() && !r.concerns(portSecurity) {
		secured = r.current.Get(portSecurity)
	} else if !r.creating() && secured.IsNull() {
		network, err := networkOf(ctx, r.objects.Session, r.current)
		if err != nil {
			return err
		}
		secured = value.Bool(!value.Equal(network.Get(portSecurity), value.Bool(false)))
		r.body.Put(portSecurity, secured)
	}
	if groups.IsNull() && !value.Equal(secured, value.Bool(false)) {
		if !r.concerns("security_groups") && r.current.Get("security_groups").Len() > 0 {
			return nil
		}
		groups = value.Strings([]string{"default"})
	}
	ids, err := r.objects.Names.ResolveAll(ctx, openstack.SecurityGroups, groups)
	r.body.Put("security_groups", ids)
	return err
}

func networkOf(ctx context.Context, session *openstack.Session, port value.Value) (value.Value, error) {
	return openstack.Collection{Session: session, Kind: openstack.Networks}.Fetch(ctx, port.Get("network_id").Text(), 0)
}

// subnetsOf returns the subnet of each of a port's addresses.
func subnetsOf(ctx context.Context, session *openstack.Session, port value.Value) (value.Value, error) {
	return openstack.Each(port.Get("fixed_ips"), func(address value.Value) (value.Value, error) {
		return session.Names.Whole(ctx, openstack.Subnets, address.Get("subnet_id").Text())
	})
}
