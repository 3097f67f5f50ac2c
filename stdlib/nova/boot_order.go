package nova

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
)

// checkBootOrder finds the disks that Nova would not boot from. A server gives up
// its volumes before its successor is made, so learning it then would leave none.
func (s *Server) checkBootOrder(inputs value.Value) error {
	const advice = "; as in Heat, a volume's boot_index is 0 unless it is set, so give each data volume boot_index -1"
	var order []int64
	for _, mapping := range inputs.Get("block_device_mapping_v2").Items() {
		index := mapping.Get("boot_index")
		if mapping.IsUnknown() || index.IsUnknown() {
			return nil
		}
		hasSource := slices.ContainsFunc([]string{"volume_id", "snapshot_id", "image"}, func(key string) bool { return schema.IsSet(mapping.Get(key)) })
		if index.Int() < 0 || index.IsNull() && !hasSource {
			continue
		}
		if slices.Contains(order, index.Int()) {
			return fmt.Errorf("two disks in block_device_mapping_v2 have boot_index %d%s", index.Int(), advice)
		}
		order = append(order, index.Int())
		volume, _ := s.objects.Names.Seen(openstack.Volumes, mapping.Get("volume_id").Text())
		settled := slices.Contains([]string{"available", "in-use"}, volume.Body.Get("status").Text())
		if index.Int() == 0 && settled && volume.Body.Get("bootable").Text() == "false" {
			return fmt.Errorf("the server would boot from volume %s, which is not bootable%s", mapping.Get("volume_id"), advice)
		}
	}
	return nil
}

// checkGroupHint is for the one reference of a server that Nova takes only by id.
func checkGroupHint(inputs value.Value) error {
	if group := inputs.Get("scheduler_hints").Get("group"); openstack.Judgeable(group) && !openstack.IsUUID(group.Text()) {
		return errors.New("the group in scheduler_hints is not a server group's id; Nova does not take its name")
	}
	return nil
}
