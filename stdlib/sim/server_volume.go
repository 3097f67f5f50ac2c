package sim

import (
	"net/http"
	"slices"
	"strings"
)

// disk is a block device mapping.
type disk struct {
	UUID             string
	SourceType       string `json:"source_type"`
	DestinationType  string `json:"destination_type"`
	Size             int    `json:"volume_size"`
	Device           string `json:"device_name"`
	BootIndex        *int   `json:"boot_index"`
	DeleteWithServer bool   `json:"delete_on_termination"`
}

func (d disk) boots() bool { return d.BootIndex != nil && *d.BootIndex == 0 }

func (d disk) isRootVolume() bool {
	return d.DestinationType == "volume" && strings.TrimPrefix(d.Device, "/dev/") == "vda"
}

// olderDisk is the older form of a mapping, which has no boot order.
type olderDisk struct {
	disk
	VolumeID   string `json:"volume_id"`
	SnapshotID string `json:"snapshot_id"`
}

func (o olderDisk) newer() disk {
	d := o.disk
	d.DestinationType, d.SourceType, d.UUID = "volume", "volume", o.VolumeID
	if o.SnapshotID != "" {
		d.SourceType, d.UUID = "snapshot", o.SnapshotID
	}
	if d.isRootVolume() {
		d.BootIndex = new(int)
	}
	return d
}

func (r *region) checkDisk(d disk) *problem {
	switch v := r.volumes.get(d.UUID); {
	case d.SourceType == "volume" && v != nil && v.Status != volumeAvailable:
		return badRequest("Invalid volume: volume '%s' status must be 'available'. Currently in '%s'", v.ID, v.Status)
	case d.SourceType == "image" && d.DestinationType == "volume" && d.Size == 0:
		return badRequest("Images with destination_type 'volume' need to have a non-zero size specified")
	case d.SourceType == "blank",
		d.SourceType == "volume" && v != nil,
		d.SourceType == "image" && r.images.get(d.UUID) != nil,
		d.SourceType == "snapshot" && r.snapshots.get(d.UUID) != nil:
		return nil
	}
	return badRequest("Block Device Mapping is Invalid: failed to get %s %s.", d.SourceType, d.UUID)
}

// mapDisks attaches the volumes that checkDisk has passed, and makes those that are new.
func (r *region) mapDisks(s *server, disks []disk) {
	for _, d := range disks {
		if d.DestinationType != "volume" {
			continue
		}
		v := r.volumes.get(d.UUID)
		if d.SourceType != "volume" {
			v = r.newVolume(max(d.Size, 1))
			v.Bootable = d.SourceType != "blank"
		}
		if v.Device = "/dev/vda"; !d.boots() {
			v.Device = r.freeDevice(s)
		}
		v.Server, v.Status, v.DeleteWithServer = s.ID, volumeInUse, d.DeleteWithServer
		r.volumes.put(v.ID, v)
	}
}

func (r *region) volumesOf(s *server) (attached []*volume) {
	for _, v := range r.volumes.all() {
		if v.Server == s.ID {
			attached = append(attached, v)
		}
	}
	return attached
}

// freeDevice disregards the device that was asked for, as libvirt does.
func (r *region) freeDevice(s *server) string {
	taken := r.volumesOf(s)
	for letter := 'b'; ; letter++ {
		if device := "/dev/vd" + string(letter); !slices.ContainsFunc(taken, func(v *volume) bool { return v.Device == device }) {
			return device
		}
	}
}

func (r *region) releaseVolumes(s *server) {
	for _, v := range r.volumesOf(s) {
		v.Server, v.Device, v.Status, v.Next = "", "", volumeAvailable, ""
		if r.volumes.put(v.ID, v); v.DeleteWithServer {
			r.pass(v, volumeDeleting, volumeGone)
		}
	}
}

func attachmentRoutes() routes {
	return routes{
		"POST /servers/{id}/os-volume_attachments":            withServer(attachVolume),
		"GET /servers/{id}/os-volume_attachments/{volume}":    withServer(showAttachment),
		"DELETE /servers/{id}/os-volume_attachments/{volume}": withServer(detachVolume),
	}
}

func attachmentView(v *volume) object {
	return object{"volumeAttachment": object{"id": v.ID, "volumeId": v.ID, "serverId": v.Server, "device": v.Device}}
}

func attachVolume(c *call, s *server) (reply, *problem) {
	var given struct{ VolumeID string }
	if p := c.decodeFields("volumeAttachment", map[string]span{"volumeId": {}, "device": {}}, &given); p != nil {
		return reply{}, p
	}
	v := c.volumes.get(given.VolumeID)
	switch p := c.ready(s, "attach_volume", statusActive, statusShutoff, statusVerify); {
	case !isUUID(given.VolumeID):
		return reply{}, invalid("volumeId", given.VolumeID, "'"+given.VolumeID+"' is not a 'uuid'")
	case p != nil:
		return reply{}, p
	case v == nil:
		return reply{}, errNoVolume(given.VolumeID)
	case v.Server != "":
		return reply{}, badRequest("Invalid volume: volume %s is already attached to instances: %s", v.ID, v.Server)
	case v.Status != volumeAvailable:
		return reply{}, badRequest("Invalid input received: Invalid volume: Volume %s status must be available or downloading to reserve, but the current status is %s.", v.ID, v.Status)
	}
	v.Device, v.Server, v.DeleteWithServer = c.freeDevice(s), s.ID, false
	c.pass(v, volumeReserved, volumeInUse)
	return reply{byDialect(c.Cloud, http.StatusOK, http.StatusAccepted), attachmentView(v)}, nil
}

func (c *call) attachedVolume(s *server) (*volume, *problem) {
	id := c.request.PathValue("volume")
	if v := c.volumes.get(id); v != nil && v.Server == s.ID {
		return v, nil
	}
	return nil, notFound("Instance %s is not attached to volume %s", s.ID, id)
}

func showAttachment(c *call, s *server) (reply, *problem) {
	v, p := c.attachedVolume(s)
	if p != nil {
		return reply{}, p
	}
	return ok(attachmentView(v))
}

func detachVolume(c *call, s *server) (reply, *problem) {
	v, p := c.attachedVolume(s)
	switch busy := c.ready(s, "detach_volume", statusActive, statusShutoff, statusVerify); {
	case p != nil:
		return reply{}, p
	case v.Device == "/dev/vda":
		return reply{}, badRequest("Cannot detach a root device volume")
	case busy != nil:
		return reply{}, busy
	case v.Status != volumeInUse:
		return reply{}, badRequest("Invalid volume: Unable to detach volume. Volume status must be 'in-use' and attach_status must be 'attached' to detach.")
	}
	c.pass(v, volumeDetaching, volumeAvailable)
	return accepted()
}
