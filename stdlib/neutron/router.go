package neutron

import (
	"context"
	"net/url"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
)

// RouterType is the name of the type of a router.
const RouterType = "OS::Neutron::Router"

const gatewayInfo = "external_gateway_info"

func router() resource {
	return resource{
		kind:    openstack.Routers,
		fields:  map[string]field{gatewayInfo: {adjusted: true, holds: hasGateway}},
		adjust:  addGateway,
		watched: []string{"admin_state_up", gatewayInfo, "name", "tags"},
		blockers: func(ctx context.Context, session *openstack.Session, id string) []value.Value {
			return portsInUse(ctx, session, url.Values{"device_id": {id}}, "device_id", id)
		},
	}
}

// addGateway sends an empty gateway to take it away.
func addGateway(ctx context.Context, r *request) error {
	wanted := r.input(gatewayInfo)
	if !r.concerns(gatewayInfo) || r.creating() && !schema.IsSet(wanted) {
		return nil
	}
	gateway, err := gatewayOf(ctx, r.objects.Names, wanted)
	r.body.Put(gatewayInfo, gateway)
	return err
}

// gatewayOf returns the property in Neutron's terms.
func gatewayOf(ctx context.Context, names *openstack.Names, wanted value.Value) (value.Value, error) {
	var gateway openstack.Body
	if network := wanted.Get("network"); schema.IsSet(network) {
		id, err := names.Resolve(ctx, openstack.ExternalNetworks, network)
		if err != nil {
			return value.Null, err
		}
		gateway.Put("network_id", id)
	}
	addresses, err := addressesOf(ctx, names, wanted.Get("external_fixed_ips"))
	gateway.PutSet("enable_snat", wanted.Get("enable_snat"))
	gateway.PutSet("external_fixed_ips", addresses)
	return gateway.Value(), err
}

func hasGateway(ctx context.Context, names *openstack.Names, router, property value.Value) (bool, error) {
	wanted, err := gatewayOf(ctx, names, property)
	actual := router.Get(gatewayInfo)
	lacks := func(address value.Value) bool {
		return !slices.ContainsFunc(actual.Get("external_fixed_ips").Items(), func(held value.Value) bool { return showsAll(held, address) })
	}
	return showsAll(actual, wanted.With("external_fixed_ips", actual.Get("external_fixed_ips"))) &&
		!slices.ContainsFunc(wanted.Get("external_fixed_ips").Items(), lacks), err
}
