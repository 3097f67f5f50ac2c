package sim

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
)

type volumeRequest struct {
	Name        *string
	Description *string
	Size        *int
	Metadata    map[string]string
	ImageRef    string
	Zone        string `json:"availability_zone"`
	Type        string `json:"volume_type"`
	Snapshot    string `json:"snapshot_id"`
	Source      string `json:"source_volid"`
	Backup      string `json:"backup_id"`
}

func createVolume(c *call) (reply, *problem) {
	var given volumeRequest
	if p := c.decode("volume", &given); p != nil {
		return reply{}, p
	}
	least, p := c.sourceSize(&given)
	v, kind := c.newVolume(least), findStored(&c.volumeTypes, cmp.Or(given.Type, defaultVolumeType))
	assign(&v.Size, given.Size)
	switch {
	case p != nil:
		return reply{}, p
	case kind == nil && given.Type != "":
		return reply{}, notFound("Volume type with name %s could not be found.", given.Type)
	case v.Size < max(least, 1):
		return reply{}, badRequest("Invalid input received: Volume size '%d' must be an integer and greater than 0, and no less than its source's", v.Size)
	case !c.hasZone(given.Zone):
		return reply{}, badRequest("Availability zone '%s' is invalid.", given.Zone)
	}
	if p := cmp.Or(c.checkMetadata(given.Metadata), c.checkVolumeQuota(1, v.Size)); p != nil {
		return reply{}, p
	}
	if kind != nil {
		v.Type = kind.Name
	}
	v.Zone = given.Zone
	assign(&v.Name, given.Name)
	maps.Copy(v.Metadata, given.Metadata)
	v.Description, v.Snapshot, v.Source, v.Bootable = given.Description, given.Snapshot, given.Source, given.ImageRef != ""
	c.pass(v, volumeCreating, volumeAvailable)
	return reply{http.StatusAccepted, object{"volume": c.volumeView(v)}}, nil
}

// sourceSize returns the size of what a new volume is filled from, or 0.
func (c *call) sourceSize(given *volumeRequest) (int, *problem) {
	switch snapshot, backup, source := c.snapshots.get(given.Snapshot), c.backups.get(given.Backup), c.volumes.get(given.Source); {
	case snapshot != nil:
		return snapshot.Size, nil
	case backup != nil && c.volumeMinor() >= 47:
		return backup.Size, nil
	case source != nil:
		return source.Size, nil
	case given.Source != "":
		return 0, errNoVolume(given.Source)
	case given.Snapshot != "":
		return 0, notFound("Snapshot %s could not be found.", given.Snapshot)
	case given.Backup != "":
		return 0, notFound("Backup %s could not be found.", given.Backup)
	case given.ImageRef != "" && c.images.get(given.ImageRef) == nil:
		return 0, badRequest("Invalid image identifier or unable to access requested image.")
	}
	return 0, nil
}

func updateVolume(c *call, v *volume) (reply, *problem) {
	given := volumeRequest{Description: v.Description}
	if p := c.decode("volume", &given); p != nil {
		return reply{}, p
	}
	assign(&v.Name, given.Name)
	v.Description = given.Description
	c.volumes.put(v.ID, v)
	return showVolume(c, v)
}

func deleteVolume(c *call, v *volume) (reply, *problem) {
	if v.Status != volumeAvailable {
		return reply{}, badRequest("Invalid volume: Volume status must be available or error or error_restoring or error_extending or error_managing " +
			"and must not be migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be disassociated from snapshots after volume transfer.")
	}
	c.pass(v, volumeDeleting, volumeGone)
	return accepted()
}

func mergeVolumeMetadata(c *call, v *volume) (reply, *problem) {
	var given map[string]string
	if p := cmp.Or(c.decode("metadata", &given), c.checkMetadata(given)); p != nil {
		return reply{}, p
	}
	maps.Copy(v.Metadata, given)
	c.volumes.put(v.ID, v)
	return ok(object{"metadata": v.Metadata})
}

func deleteVolumeMetadata(c *call, v *volume) (reply, *problem) {
	key := c.request.PathValue("key")
	if _, found := v.Metadata[key]; !found {
		return reply{}, notFound("Volume %s has no metadata with key %s.", v.ID, key)
	}
	delete(v.Metadata, key)
	c.volumes.put(v.ID, v)
	return ok(nil)
}

func actOnVolume(c *call, v *volume) (reply, *problem) {
	var action struct {
		Extend *struct {
			Size int `json:"new_size"`
		} `json:"os-extend"`
		Retype *struct {
			Type string `json:"new_type"`
		} `json:"os-retype"`
		Flag *struct{ ReadOnly bool } `json:"os-update_readonly_flag"`
	}
	switch err := json.Unmarshal(c.body, &action); {
	case err != nil:
		return reply{}, badRequest("Malformed request body")
	case action.Extend != nil:
		return extendVolume(c, v, action.Extend.Size)
	case action.Retype != nil:
		return retypeVolume(c, v, action.Retype.Type)
	case action.Flag == nil:
		return reply{}, badRequest("There is no such action")
	case v.Status != volumeAvailable:
		return reply{}, badRequest("Invalid volume: Volume %s status must be available to update readonly flag, but current status is: %s.", v.ID, v.Status)
	}
	v.ReadOnly = map[bool]string{true: "True", false: "False"}[action.Flag.ReadOnly]
	c.volumes.put(v.ID, v)
	return accepted()
}

func extendVolume(c *call, v *volume, size int) (reply, *problem) {
	switch {
	case v.Status != volumeAvailable && (v.Status != volumeInUse || c.volumeMinor() < 42):
		return reply{}, badRequest("Invalid volume: Volume %s status must be 'available' to extend, currently %s.", v.ID, v.Status)
	case size <= v.Size:
		return reply{}, badRequest("Invalid input received: New size for extend must be greater than current size. (current: %d, extended: %d).", v.Size, size)
	}
	if p := c.checkVolumeQuota(0, size-v.Size); p != nil {
		return reply{}, p
	}
	v.Size = size
	c.pass(v, "extending", v.Status)
	return accepted()
}

func retypeVolume(c *call, v *volume, name string) (reply, *problem) {
	switch kind := findStored(&c.volumeTypes, name); {
	case kind == nil:
		return reply{}, badRequest("Invalid input received: Invalid volume_type passed: %s.", name)
	case kind.Name == v.Type || v.Status != volumeAvailable && v.Status != volumeInUse:
		return reply{}, badRequest("Invalid volume: Retype needs volume to be in available or in-use state, requested type has to be different that the one from the volume.")
	default:
		v.Type = kind.Name
	}
	c.pass(v, "retyping", v.Status)
	return accepted()
}
