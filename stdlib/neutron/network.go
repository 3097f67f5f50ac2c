package neutron

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// NetType is the name of the type of a network.
const NetType = "OS::Neutron::Net"

func network() resource {
	return resource{
		kind: openstack.Networks,
		fields: map[string]field{
			"external":   {key: "router:external"},
			"qos_policy": {key: "qos_policy_id", refers: openstack.QoSPolicies},
		},
		adjust: func(_ context.Context, r *request) error {
			// Taking the property away must never leave ports open.
			if !r.creating() && r.concerns(portSecurity) && r.input(portSecurity).IsNull() {
				r.body.Put(portSecurity, value.Bool(true))
			}
			return nil
		},
		onDemand: map[string]reader{"segments": segments},
		watched:  []string{"admin_state_up", "name", portSecurity, "tags"},
		blockers: func(ctx context.Context, session *openstack.Session, id string) []value.Value {
			return portsInUse(ctx, session, url.Values{"network_id": {id}}, "network_id", id)
		},
	}
}

// segments is empty on a cloud without that extension.
func segments(ctx context.Context, session *openstack.Session, network value.Value) (value.Value, error) {
	id := network.Get("id").Text()
	found, err := list(ctx, session, openstack.Segments, url.Values{"network_id": {id}}, value.Null)
	if _, missing := rest.Answered(err, http.StatusNotFound); missing {
		err = nil
	}
	return value.List(slices.DeleteFunc(found, func(segment value.Value) bool { return segment.Get("network_id").Text() != id })...), err
}
