package nova

import (
	"context"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Quotas returns what objects need of Nova's limits, and of others that the
// same report has.
func Quotas(ctx context.Context, session *openstack.Session, objects []driver.Object, others ...openstack.Demand) []driver.Quota {
	// A flavor that cannot be found is asked about only once, and needs nothing.
	flavors := map[string]value.Value{}
	size := func(key string) func(driver.Object) int64 {
		return func(object driver.Object) int64 {
			name := object.Inputs.Get("flavor")
			if object.Type != ServerType || !openstack.Judgeable(name) {
				return 0
			}
			if _, asked := flavors[name.Text()]; !asked {
				flavor, _ := session.Names.Find(ctx, openstack.Flavors, name)
				flavors[name.Text()] = flavor.Body
			}
			return flavors[name.Text()].Get(key).Int()
		}
	}
	demands := slices.Concat([]openstack.Demand{
		{What: "servers", UsedKey: []string{"totalInstancesUsed"}, LimitKey: []string{"maxTotalInstances"}, Need: openstack.One(ServerType)},
		{What: "cores", UsedKey: []string{"totalCoresUsed"}, LimitKey: []string{"maxTotalCores"}, Need: size("vcpus")},
		{What: "megabytes of RAM", UsedKey: []string{"totalRAMUsed"}, LimitKey: []string{"maxTotalRAMSize"}, Need: size("ram")},
	}, others)
	return openstack.Quotas(objects, demands, func() (value.Value, error) {
		limits, err := session.Do(ctx, openstack.Compute, rest.Call{What: "read the limits", Path: []string{"limits"}, Reply: "limits"})
		return limits.Get("absolute"), err
	})
}

// Ports returns how many ports Nova is certain to make for an object.
func Ports(object driver.Object) int64 {
	var ports int64
	for _, entry := range object.Inputs.Get("networks").Items() {
		if object.Type == ServerType && schema.IsSet(entry.Get("network")) && !schema.IsSet(entry.Get("port")) {
			ports++
		}
	}
	return ports
}
