package cinder

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// AttachmentType is the name of the type of the link from a volume to a server.
const AttachmentType = "OS::Cinder::VolumeAttachment"

// multiattachVersion is the microversion from which Nova attaches a volume that can be shared.
const multiattachVersion = 60

// Attachment is the driver of OS::Cinder::VolumeAttachment. Nova does the work,
// and Cinder shows when it is done. The driver's id for one is SERVER/VOLUME;
// templates see the volume's, as in Heat.
type Attachment struct{ volumes, servers openstack.Collection }

var _ interface {
	driver.Driver
	driver.Keyer
} = Attachment{}

// NewAttachment returns the driver.
func NewAttachment(session *openstack.Session) Attachment {
	return Attachment{openstack.Collection{Session: session, Kind: openstack.Volumes}, openstack.Collection{Session: session, Kind: openstack.Servers}}
}

func observeLink(server, volume string, status driver.Status, detail string) driver.Observation {
	id := server + "/" + volume
	return driver.Observation{ID: id, Key: id, Status: status, Detail: detail, Attributes: openstack.Wrap("id", value.String(volume))}
}

// observeAttached is for a link that Cinder shows.
func observeAttached(server string, volume value.Value) driver.Observation {
	status, word := driver.Ready, volume.Get("status").Text()
	if word == detaching || isAttaching(word) {
		status = driver.Busy
	}
	return observeLink(server, volume.Get("id").Text(), status, word)
}

func isAttaching(status string) bool { return status == "reserved" || status == "attaching" }

// resolve turns the names of the server and the volume into ids.
func (a Attachment) resolve(ctx context.Context, object driver.Object) (driver.Object, error) {
	server, serverErr := a.servers.Names.Resolve(ctx, openstack.Servers, object.Inputs.Get("instance_uuid"))
	volume, volumeErr := a.volumes.Names.Resolve(ctx, openstack.Volumes, object.Inputs.Get("volume_id"))
	object.Inputs = object.Inputs.With("instance_uuid", server).With("volume_id", volume)
	return object, cmp.Or(serverErr, volumeErr)
}

// Key returns the id that the attachment will have.
func (a Attachment) Key(ctx context.Context, object driver.Object) (string, error) {
	object, err := a.resolve(ctx, object)
	return attachmentID(object), err
}

func attachmentID(resolved driver.Object) string {
	return strings.ToLower(resolved.Inputs.Get("instance_uuid").Text() + "/" + resolved.Inputs.Get("volume_id").Text())
}

// Create only starts the attachment.
func (a Attachment) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	object, err := a.resolve(ctx, object)
	if err != nil {
		return driver.Observation{}, err
	}
	server, volume, _ := strings.Cut(attachmentID(object), "/")
	var wanted openstack.Body
	wanted.Put("volumeId", object.Inputs.Get("volume_id"))
	wanted.PutSet("device", object.Inputs.Get("mountpoint"))
	call := rest.Call{
		What: "attach the volume to", Method: http.MethodPost, Path: []string{"os-volume_attachments"},
		Body: openstack.Wrap("volumeAttachment", wanted.Value()), Quotes: object.Inputs,
	}
	// The runtime has just listed the volumes.
	if last, _ := a.volumes.Names.Seen(openstack.Volumes, volume); last.Body.Get("multiattach").Bool() {
		call.Microversion = multiattachVersion
	}
	if _, err := a.servers.Call(ctx, server, call); err != nil {
		return driver.Observation{}, serverBusy(openstack.VolumeInUse(err))
	}
	return observeLink(server, volume, driver.Busy, "attaching"), nil
}

func serverBusy(err error) error {
	return openstack.InUseIf(err, http.StatusConflict, "while it is in")
}

// Get gives Gone only when neither service knows of the link, so that the volume
// is free for its next use. An attachment that fails is Gone too.
func (a Attachment) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	server, id, _ := strings.Cut(object.ID, "/")
	volume, err := a.volumes.Fetch(ctx, id, 0)
	if err != nil || volume.IsNull() {
		return observeLink(server, id, driver.Gone, ""), err
	}
	for _, attachment := range volume.Get("attachments").Items() {
		if attachment.Get("server_id").Text() == server {
			seen := observeAttached(server, volume)
			if slices.Contains(object.Reads, "show") {
				seen.Attributes = seen.Attributes.With("show", attachment)
			}
			return seen, nil
		}
	}
	word := volume.Get("status").Text()
	_, err = a.servers.Call(ctx, server, rest.Call{What: "read a volume of", Path: []string{"os-volume_attachments", id}})
	switch {
	case err != nil && !rest.IsGone(err):
		return driver.Observation{}, err
	case err == nil || word == detaching && volume.Get("attachments").Len() == 0:
		return observeLink(server, id, driver.Busy, word), nil
	}
	return observeLink(server, id, driver.Gone, word), nil
}

// List asks Nova too while a volume is being attached, since Cinder does not yet say to what.
func (a Attachment) List(ctx context.Context) ([]driver.Observation, error) {
	volumes, err := a.volumes.All(ctx, 0)
	var observations []driver.Observation
	attaching := map[string]bool{}
	for _, volume := range volumes {
		for _, attachment := range volume.Get("attachments").Items() {
			observations = append(observations, observeAttached(attachment.Get("server_id").Text(), volume))
		}
		if isAttaching(volume.Get("status").Text()) {
			attaching[volume.Get("id").Text()] = true
		}
	}
	if len(attaching) == 0 {
		return observations, err
	}
	servers, err := a.servers.List(ctx, openstack.Compute, rest.Call{What: "list each server", Path: openstack.Servers.At("detail"), Reply: "servers"})
	for _, server := range servers {
		for _, volume := range server.Get("os-extended-volumes:volumes_attached").Items() {
			if id := volume.Get("id").Text(); attaching[id] {
				observations = append(observations, observeLink(server.Get("id").Text(), id, driver.Busy, "attaching"))
			}
		}
	}
	return observations, err
}

// Delete only starts the detachment.
func (a Attachment) Delete(ctx context.Context, object driver.Object) (bool, error) {
	server, volume, _ := strings.Cut(object.ID, "/")
	_, err := a.servers.Call(ctx, server, rest.Call{What: "detach the volume from", Method: http.MethodDelete, Path: []string{"os-volume_attachments", volume}})
	if !rest.IsDeclined(err) {
		return false, err
	}
	// Nova also refuses what is under way or done.
	switch seen, readErr := a.Get(ctx, object); {
	case readErr != nil:
		return false, readErr
	case seen.Status == driver.Gone || seen.Detail == detaching || seen.Detail == available || rest.IsGone(err):
		return seen.Status == driver.Gone, nil
	case isAttaching(seen.Detail):
		return false, openstack.InUseIf(err, http.StatusBadRequest, "")
	}
	// Cinder is at other work on the volume, such as growing it, or was until the read.
	return false, serverBusy(openstack.VolumeInUse(err))
}
