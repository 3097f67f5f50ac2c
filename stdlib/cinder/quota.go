package cinder

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Quotas returns what objects need of Cinder's limits. others gives the size of
// each volume that an object of another service makes.
func Quotas(ctx context.Context, session *openstack.Session, objects []driver.Object, others func(driver.Object) []int64) []driver.Quota {
	sizes := func(object driver.Object) []int64 {
		if object.Type == VolumeType {
			return []int64{object.Inputs.Get("size").Int()}
		}
		return others(object)
	}
	count := func(object driver.Object) int64 { return int64(len(sizes(object))) }
	gigabytes := func(object driver.Object) (sum int64) {
		for _, size := range sizes(object) {
			sum += size
		}
		return sum
	}
	return openstack.Quotas(objects, []openstack.Demand{
		{What: "volumes", UsedKey: []string{"totalVolumesUsed"}, LimitKey: []string{"maxTotalVolumes"}, Need: count},
		{What: "gigabytes of volumes", UsedKey: []string{"totalGigabytesUsed"}, LimitKey: []string{"maxTotalVolumeGigabytes"}, Need: gigabytes},
	}, func() (value.Value, error) {
		limits, err := session.Do(ctx, openstack.BlockStorage, rest.Call{What: "read the limits", Path: []string{"limits"}, Reply: "limits"})
		return limits.Get("absolute"), err
	})
}
