// Package cinder drives volumes and their attachments to servers.
package cinder

import (
	"context"
	"net/http"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// VolumeType is the name of the type of a volume.
const VolumeType = "OS::Cinder::Volume"

// The microversions that first had what is asked of them.
const (
	extendInUseVersion = 42
	fromBackupVersion  = 47
)

// The statuses that decide what can be done to a volume.
const (
	available = "available"
	inUse     = "in-use"
	detaching = "detaching"
)

// Volume is the driver of OS::Cinder::Volume.
type Volume struct{ openstack.Observed }

var _ interface {
	driver.Driver
	driver.Checker
	driver.Drifter
	driver.Finisher
	driver.Host
	driver.Updater
} = Volume{}

// NewVolume returns the driver.
func NewVolume(session *openstack.Session) Volume {
	return Volume{openstack.Observed{Collection: openstack.Collection{Session: session, Kind: openstack.Volumes}, Observe: observe}}
}

// Create asks for the volume, with the marker in its metadata.
func (v Volume) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	inputs := object.Inputs
	metadata, err := openstack.MarkedMetadata(object)
	if err != nil {
		return driver.Observation{}, err
	}
	var volume, body openstack.Body
	volume.Put("name", openstack.NameOf(object))
	volume.Put("metadata", metadata)
	for _, key := range []string{"size", "description", "availability_zone", "volume_type"} {
		volume.PutSet(key, inputs.Get(key))
	}
	for _, source := range []struct {
		property, key string
		kind          *openstack.Kind
	}{
		{"image", "imageRef", openstack.Images}, {"snapshot_id", "snapshot_id", openstack.Snapshots},
		{"source_volid", "source_volid", openstack.Volumes}, {"backup_id", "backup_id", openstack.Backups},
	} {
		if reference := inputs.Get(source.property); schema.IsSet(reference) {
			id, err := v.Names.Resolve(ctx, source.kind, reference)
			if err != nil {
				return driver.Observation{}, err
			}
			volume.Put(source.key, id)
		}
	}
	body.Put("volume", volume.Value())
	body.PutSet("OS-SCH-HNT:scheduler_hints", inputs.Get("scheduler_hints"))
	call := rest.Call{Body: body.Value()}
	if schema.IsSet(inputs.Get("backup_id")) {
		call.Microversion = fromBackupVersion
	}
	created, err := v.Post(ctx, call)
	if err != nil {
		return driver.Observation{}, err
	}
	return driver.Observation{ID: created.Get("id").Text(), Status: driver.Busy, Detail: "creating", Marker: object.Marker}, nil
}

// Finish sets the flag that Cinder takes only once a volume is available.
func (v Volume) Finish(ctx context.Context, object driver.Object) error {
	if !object.Inputs.Get("read_only").Bool() {
		return nil
	}
	return v.setReadOnly(ctx, object)
}

func (v Volume) setReadOnly(ctx context.Context, object driver.Object) error {
	flag := openstack.Wrap("readonly", value.Bool(object.Inputs.Get("read_only").Bool()))
	return v.act(ctx, object.ID, rest.Call{What: "set read_only on", Repeatable: true, Body: openstack.Wrap("os-update_readonly_flag", flag)})
}

func (v Volume) act(ctx context.Context, id string, call rest.Call) error {
	call.Method, call.Path = http.MethodPost, []string{"action"}
	_, err := v.Call(ctx, id, call)
	return err
}

// Drifted judges the description, the metadata and the name. A volume that
// someone has grown is left as it is: it cannot shrink again.
func (v Volume) Drifted(ctx context.Context, object driver.Object, _ driver.Observation) ([]string, error) {
	return v.Collection.Drifted(ctx, object,
		openstack.Check{Property: "description", Agrees: value.Equal},
		openstack.Check{Property: "metadata", Agrees: openstack.HasMetadata},
		openstack.Check{Property: "name", Agrees: value.Equal},
	)
}

// Delete only starts the deletion. It never takes snapshots along.
func (v Volume) Delete(ctx context.Context, object driver.Object) (bool, error) {
	gone, err := v.Remove(ctx, object.ID)
	if err != nil && rest.IsDeclined(err) {
		// Cinder also refuses what it is deleting already.
		if seen, readErr := v.Get(ctx, object); readErr == nil && (seen.Status == driver.Gone || seen.Detail == "deleting") {
			return seen.Status == driver.Gone, nil
		}
	}
	return gone, openstack.VolumeInUse(err)
}

// observe takes a volume whose last change failed as Ready. Its data is sound,
// and calling it Failed would have it replaced.
func observe(volume value.Value) driver.Observation {
	seen := driver.Observation{ID: volume.Get("id").Text(), Status: driver.Ready, Detail: volume.Get("status").Text(), Marker: openstack.MarkerIn(volume)}
	switch seen.Detail {
	case "creating", "downloading", "restoring-backup", "extending", "retyping", "deleting":
		seen.Status = driver.Busy
	case "error", "error_deleting", "error_restoring":
		seen.Status, seen.Detail = driver.Failed, seen.Detail+": `openstack volume message list` may give the reason"
	}
	metadata := value.Map(slices.DeleteFunc(volume.Get("metadata").Entries(), func(e value.Entry) bool { return e.Key == openstack.MarkerKey })...)
	var attributes openstack.Body
	// Heat gives these as strings.
	for _, key := range []string{"id", "availability_zone", "bootable", "created_at", "encrypted", "size", "snapshot_id", "source_volid", "status", "volume_type"} {
		if shown := volume.Get(key); shown.IsNull() {
			attributes.Put(key, shown)
		} else {
			attributes.Put(key, value.Str(shown))
		}
	}
	attributes.Put("attachments", value.String(string(volume.Get("attachments").JSON())))
	attributes.Put("attachments_list", volume.Get("attachments"))
	attributes.Put("display_description", volume.Get("description"))
	attributes.Put("display_name", volume.Get("name"))
	attributes.Put("metadata", value.String(string(metadata.JSON())))
	attributes.Put("metadata_values", metadata)
	attributes.Put("multiattach", volume.Get("multiattach"))
	seen.Attributes = attributes.Value()
	return seen
}
