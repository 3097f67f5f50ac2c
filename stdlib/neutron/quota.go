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
	demand := func(key string, need func(driver.Object) int64) openstack.Demand {
		return openstack.Demand{What: key + "s", UsedKey: []string{key, "used"}, LimitKey: []string{key, "limit"}, Need: need}
	}
	demands := []openstack.Demand{
		demand("network", openstack.One(NetType)),
		demand("subnet", openstack.One(SubnetType)),
		demand("port", func(object driver.Object) int64 { return openstack.One(PortType)(object) + ports(object) }),
	}
	return openstack.Quotas(objects, demands, func() (value.Value, error) {
		return session.Do(ctx, openstack.Network, rest.Call{
			What: "read the quotas", Path: []string{"quotas", session.Target.ProjectID, "details.json"}, Reply: "quota",
		})
	})
}
