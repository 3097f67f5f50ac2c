package nova

import (
	"context"
	"errors"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
)

// addDisks sends a block device mapping in the form that the template has. Only
// in the older one does Nova take a volume as vda beside an image, and boot from it.
func (c *creation) addDisks(ctx context.Context) error {
	older, err := openstack.Each(c.inputs.Get("block_device_mapping"), func(mapping value.Value) (value.Value, error) {
		var disk openstack.Body
		putDiskOptions(&disk, mapping)
		err := errors.Join(
			c.putID(ctx, &disk, "volume_id", openstack.Volumes, mapping.Get("volume_id")),
			c.putID(ctx, &disk, "snapshot_id", openstack.Snapshots, mapping.Get("snapshot_id")),
		)
		return disk.Value(), err
	})
	if err != nil {
		return err
	}
	c.server.PutSet("block_device_mapping", older)
	disks, err := openstack.Each(c.inputs.Get("block_device_mapping_v2"), func(mapping value.Value) (value.Value, error) { return c.disk(ctx, mapping) })
	if err != nil || disks.Len() == 0 {
		return err
	}
	boots := func(disk value.Value) bool { return disk.Get("boot_index").Int() == 0 }
	if image := c.server.Value().Get("imageRef"); schema.IsSet(image) && !slices.ContainsFunc(disks.Items(), boots) {
		// Once there is a mapping, Nova wants the image to be in it too.
		root := newDisk("image", "local", 0)
		root.Put("uuid", image)
		disks = value.List(append([]value.Value{root.Value()}, disks.Items()...)...)
	}
	c.server.Put("block_device_mapping_v2", disks)
	return nil
}

// newDisk starts a disk. A volume outlives the server, and a local disk does not.
func newDisk(source, destination string, bootIndex int64) *openstack.Body {
	var disk openstack.Body
	disk.Put("source_type", value.String(source))
	disk.Put("destination_type", value.String(destination))
	disk.Put("boot_index", value.Int(bootIndex))
	disk.Put("delete_on_termination", value.Bool(destination == "local"))
	return &disk
}

func (c *creation) disk(ctx context.Context, mapping value.Value) (value.Value, error) {
	disk := newDisk("blank", "local", -1)
	var err error
	switch has := func(key string) bool { return schema.IsSet(mapping.Get(key)) }; {
	case has("volume_id"):
		disk = newDisk("volume", "volume", 0)
		err = c.putID(ctx, disk, "uuid", openstack.Volumes, mapping.Get("volume_id"))
	case has("snapshot_id"):
		disk = newDisk("snapshot", "volume", 0)
		err = c.putID(ctx, disk, "uuid", openstack.Snapshots, mapping.Get("snapshot_id"))
	case has("image"):
		disk = newDisk("image", "volume", 0)
		err = c.putID(ctx, disk, "uuid", openstack.Images, mapping.Get("image"))
	case has("swap_size"):
		disk.Put("guest_format", value.String("swap"))
		disk.Put("volume_size", mapping.Get("swap_size"))
	default:
		disk.PutSet("guest_format", mapping.Get("ephemeral_format"))
		disk.PutSet("volume_size", mapping.Get("ephemeral_size"))
	}
	putDiskOptions(disk, mapping)
	return disk.Value(), err
}

func putDiskOptions(disk *openstack.Body, mapping value.Value) {
	for _, key := range []string{"device_name", "device_type", "disk_bus", "boot_index", "delete_on_termination"} {
		disk.PutSet(key, mapping.Get(key))
	}
	if size := mapping.Get("volume_size"); size.Int() > 0 {
		disk.Put("volume_size", size)
	}
}
