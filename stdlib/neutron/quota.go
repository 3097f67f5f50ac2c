package neutron

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Quotas returns what objects need of Neutron's limits. ports says how many
// ports an object of another service makes.
func Quotas(ctx context.Context, session *openstack.Session, objects []driver.Object, ports func(driver.Object) int64) []driver.Quota {
	demand := func(kind *openstack.Kind, need func(driver.Object) int64) openstack.Demand {
		key := kind.Singular
		return openstack.Demand{What: kind.Noun + "s", UsedKey: []string{key, "used"}, LimitKey: []string{key, "limit"}, Need: need}
	}
	demands := []openstack.Demand{
		demand(openstack.Networks, openstack.One(NetType)),
		demand(openstack.Subnets, openstack.One(SubnetType)),
		demand(openstack.Ports, func(object driver.Object) int64 { return openstack.One(PortType)(object) + ports(object) }),
		demand(openstack.Routers, openstack.One(RouterType)),
		demand(openstack.FloatingIPs, func(object driver.Object) int64 {
			return openstack.One(FloatingIPType)(object) + openstack.One(NovaFloatingIPType)(object)
		}),
		demand(openstack.SecurityGroups, openstack.One(SecurityGroupType)),
		demand(openstack.SecurityRules, func(object driver.Object) int64 {
			if object.Type == SecurityGroupType {
				return ruleCount(object.Inputs.Get("rules"))
			}
			return openstack.One(SecurityRuleType)(object)
		}),
	}
	return openstack.Quotas(objects, demands, func() (value.Value, error) {
		return session.Do(ctx, openstack.Network, rest.Call{
			What: "read the quotas", Path: []string{"quotas", session.Target.ProjectID, "details.json"}, Reply: "quota",
		})
	})
}
