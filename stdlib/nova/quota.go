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
			if !isServer(object) || !openstack.Judgeable(name) {
				return 0
			}
			if _, asked := flavors[name.Text()]; !asked {
				flavor, _ := session.Names.Find(ctx, openstack.Flavors, name)
				flavors[name.Text()] = flavor.Body
			}
			return flavors[name.Text()].Get(key).Int()
		}
	}
	servers := func(object driver.Object) int64 {
		return openstack.One(ServerType)(object) + openstack.One(CloudServerType)(object)
	}
	demands := slices.Concat([]openstack.Demand{
		{What: "servers", UsedKey: []string{"totalInstancesUsed"}, LimitKey: []string{"maxTotalInstances"}, Need: servers},
		{What: "server groups", UsedKey: []string{"totalServerGroupsUsed"}, LimitKey: []string{"maxServerGroups"}, Need: openstack.One(ServerGroupType)},
		{What: "key pairs", UsedKey: []string{"keyPairsUsed"}, LimitKey: []string{"maxTotalKeypairs"}, Need: openstack.One(KeyPairType)},
		{What: "cores", UsedKey: []string{"totalCoresUsed"}, LimitKey: []string{"maxTotalCores"}, Need: size("vcpus")},
		{What: "megabytes of RAM", UsedKey: []string{"totalRAMUsed"}, LimitKey: []string{"maxTotalRAMSize"}, Need: size("ram")},
	}, others)
	return openstack.Quotas(objects, demands, func() (value.Value, error) {
		limits, err := session.Do(ctx, openstack.Compute, rest.Call{What: "read the limits", Path: []string{"limits"}, Reply: "limits"})
		figures := limits.Get("absolute")
		// The report does not count key pairs.
		if err == nil && slices.ContainsFunc(objects, func(object driver.Object) bool { return object.Type == KeyPairType }) {
			if pairs, err := NewKeyPair(session).All(ctx, 0); err == nil {
				figures = figures.With("keyPairsUsed", value.Int(int64(len(pairs))))
			}
		}
		return figures, err
	})
}

// Ports returns how many ports are certain to be made for a server.
func Ports(object driver.Object) int64 {
	var ports int64
	for _, entry := range object.Inputs.Get("networks").Items() {
		if isServer(object) && (schema.IsSet(entry.Get("network")) || schema.IsSet(entry.Get("subnet"))) && !schema.IsSet(entry.Get("port")) {
			ports++
		}
	}
	return ports
}

// Volumes returns the size of each volume that Nova makes for a server, or 0 where that is not known.
func Volumes(object driver.Object) (sizes []int64) {
	for _, disk := range slices.Concat(object.Inputs.Get("block_device_mapping").Items(), object.Inputs.Get("block_device_mapping_v2").Items()) {
		if isServer(object) && (schema.IsSet(disk.Get("image")) || schema.IsSet(disk.Get("snapshot_id"))) {
			sizes = append(sizes, disk.Get("volume_size").Int())
		}
	}
	return sizes
}
