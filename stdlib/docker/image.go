package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// images is the driver of Docker::Image. An image can carry no marker, so the
// record notes what the engine had before the pull. Several records may hold one
// image, so the id that the runtime goes by is the image's, a slash and the token.
type images struct {
	*Docker
	patience context.Context
}

var _ interface {
	driver.Generator
	driver.Updater
	driver.Checker
	driver.Satisfier
} = images{}

// The attributes that a record has only until its pull is done.
const (
	// formerAttribute is the id of the image that had the name, if any.
	formerAttribute = "former"
	// foreignAttribute lists the images that are not the stack's to remove.
	foreignAttribute = "foreign"
)

// imageIn returns the image's id, or else the name that a user gave for one.
func imageIn(id string) string {
	if imageID, _, _ := strings.Cut(id, "/"); strings.HasPrefix(imageID, "sha256:") {
		return imageID
	}
	return id
}

// Generate waits for the engine, and notes what it has.
func (m images) Generate(object driver.Object) (value.Value, error) {
	e, attributes, err := m.settle(m.patience, object)
	if err != nil {
		return value.Null, err
	}
	name := object.Inputs.Get("name")
	if _, ok := pullable(name.Text()); !ok {
		return value.Null, fmt.Errorf(badImageName, name)
	}
	ctx, cancel := context.WithTimeout(m.patience, readTime)
	defer cancel()
	all, err := e.ImageList(ctx, client.ImageListOptions{All: true})
	if err != nil {
		return value.Null, e.failure("list the images", err)
	}
	former, err := e.image(ctx, name.Text())
	if err != nil {
		return value.Null, err
	}
	if former != nil {
		attributes = attributes.With(formerAttribute, value.String(former.ID))
	}
	own := map[string]bool{}
	for _, o := range slices.Concat(m.initial, m.Stack.Objects()) {
		if o.Type == ImageType && placeIn(o.Attributes).engineID == e.id && wasPulled(o.Attributes, imageIn(o.ID)) {
			own[imageIn(o.ID)] = true
		}
	}
	var foreign []string
	for _, summary := range all.Items {
		if !own[summary.ID] {
			foreign = append(foreign, summary.ID)
		}
	}
	return attributes.With("name", name).With(foreignAttribute, value.Strings(foreign)), nil
}

// wasPulled reports whether the stack brought an image, and took no one's name for it.
func wasPulled(recorded value.Value, imageID string) bool {
	foreign, pending := recorded.Lookup(foreignAttribute)
	if !pending {
		return recorded.Get("pulled").Bool()
	}
	ids := texts(foreign)
	return !slices.Contains(ids, imageID) && !slices.Contains(ids, recorded.Get(formerAttribute).Text())
}

// Check finds an engine that does not answer and a name that cannot be pulled.
func (m images) Check(ctx context.Context, object driver.Object) error {
	name := object.Inputs.Get("name")
	if name.IsNull() { // an update
		return nil
	}
	e, err := m.foresee(ctx, object)
	if e == nil {
		return err
	}
	return m.checkImage(ctx, e, name, false)
}

// Create pulls, unless the engine has the name and there is no trigger that it could be behind.
func (m images) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	e, at, err := m.recordedEngine(ctx, object)
	if err != nil {
		return driver.Observation{}, err
	}
	get := m.provideImage
	if object.Inputs.Get("pull_triggers").Len() > 0 {
		get = m.pull
	}
	imageID, err := get(driver.Patience(ctx), e, object.Inputs.Get("name").Text())
	if err != nil {
		return driver.Observation{}, err
	}
	found, err := e.image(ctx, imageID)
	if found == nil {
		return driver.Observation{}, e.failed(driver.InDoubt, "pull the image", errors.Join(errors.New("it is not to be seen afterwards"), err))
	}
	return observeImage(found, at, object.Marker, object.Recorded), nil
}

func observeImage(found *image.InspectResponse, at place, marker driver.Marker, recorded value.Value) driver.Observation {
	name, digest := recorded.Get("name").Text(), ""
	if named, ok := pullable(name); ok {
		prefix := reference.FamiliarName(named) + "@"
		if i := slices.IndexFunc(found.RepoDigests, func(d string) bool { return strings.HasPrefix(d, prefix) }); i >= 0 {
			digest = found.RepoDigests[i]
		}
	}
	return driver.Observation{
		ID: found.ID + "/" + marker.Token, Status: driver.Ready, Detail: "present", Marker: marker,
		Attributes: at.attributes(entry("id", found.ID), entry("image_id", found.ID), entry("name", name), entry("repo_digest", digest),
			value.Entry{Key: "pulled", Value: value.Bool(wasPulled(recorded, found.ID))}),
	}
}

// Get goes by the image's id, whatever has become of its name.
func (m images) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	gone := driver.Observation{ID: object.ID, Status: driver.Gone}
	e, at, err := m.locate(ctx, object)
	if e == nil {
		return gone, err
	}
	// Without a record, it is being taken over or has an @external_id.
	recorded := value.Map(entry("name", cmp.Or(object.Inputs.Get("name").Text(), object.ID)))
	if o, ok := m.Stack.Object(object.Marker.Token); ok {
		recorded = o.Attributes
	}
	found, err := e.image(ctx, imageIn(object.ID))
	if found == nil {
		return gone, err
	}
	return observeImage(found, at, object.Marker, recorded), nil
}

// List returns what the pulls in doubt have brought. Get has all other images.
func (m images) List(ctx context.Context) (all []driver.Observation, _ error) {
	for _, o := range m.Stack.Objects() {
		if o.Type != ImageType || !o.InDoubt() {
			continue
		}
		e, at, err := m.reach(ctx, placeIn(o.Attributes))
		var found *image.InspectResponse
		if e != nil {
			found, err = e.image(ctx, o.Attributes.Get("name").Text())
		}
		if err != nil {
			return nil, err
		}
		if found != nil && found.ID != o.Attributes.Get(formerAttribute).Text() {
			all = append(all, observeImage(found, at, o.Marker, o.Attributes))
		}
	}
	return all, nil
}

// Update has nothing to send: keep_locally is read from the record.
func (images) Update(context.Context, driver.Object, []driver.Change, driver.Wait) error { return nil }

// Delete takes back what the stack brought, as far as nothing else has come to
// use it. It never forces the engine, which knows of the other users.
func (m images) Delete(ctx context.Context, object driver.Object) (bool, error) {
	record, _ := m.Stack.Object(object.Marker.Token)
	imageID := imageIn(object.ID)
	if keeps(record) || !wasPulled(record.Attributes, imageID) {
		return true, nil
	}
	e, at, err := m.locate(ctx, object)
	if e == nil {
		return err == nil, err
	}
	found, err := e.image(ctx, imageID)
	if found == nil {
		if err != nil {
			return m.afterFailedDelete(ctx, at, err)
		}
		return true, nil
	}
	target := m.removable(record, found)
	if target == "" {
		return true, nil
	}
	_, err = e.ImageRemove(ctx, target, client.ImageRemoveOptions{})
	switch {
	case errdefs.IsConflict(err) && m.isBeingLeft(record, imageID):
		return false, e.failed(driver.InUse, "remove the image", err)
	case err == nil || errdefs.IsNotFound(err) || errdefs.IsConflict(err):
		return true, nil
	}
	return m.afterFailedDelete(ctx, at, e.failure("remove the image", err))
}

func keeps(o state.Object) bool { return o.Retain || o.Inputs.Masked.Get(keepProperty).Bool() }

func familiar(o state.Object) string {
	named, ok := pullable(o.Attributes.Get("name").Text())
	if !ok {
		return ""
	}
	return reference.FamiliarString(named)
}

// removable returns the name or id by which the record's share of an image is removed, or "".
func (m images) removable(record state.Object, found *image.InspectResponse) string {
	name, shared := familiar(record), false
	// One that was to be kept may have been let go of earlier in this run.
	kept := slices.DeleteFunc(slices.Clone(m.initial), func(o state.Object) bool { return !keeps(o) })
	for _, o := range append(kept, m.Stack.Objects()...) {
		if o.Type != ImageType || o.Token() == record.Token() || o.Deleting && !keeps(o) || !onSameEngine(o, record) {
			continue
		}
		// A pull that is still out may be about to find this image.
		if imageIn(o.ID) == found.ID || o.InDoubt() && familiar(o) == name {
			if shared = true; familiar(o) == name {
				return ""
			}
		}
	}
	switch hasName := slices.Contains(found.RepoTags, name); {
	case shared && (!hasName || len(found.RepoTags) == 1):
		return ""
	case hasName || slices.Contains(found.RepoDigests, name):
		return name
	case len(found.RepoTags) == 0: // a later pull has taken its name
		return found.ID
	}
	return ""
}

func onSameEngine(a, b state.Object) bool {
	first, second := placeIn(a.Attributes), placeIn(b.Attributes)
	return first.address == second.address || first.engineID == second.engineID
}

// isBeingLeft reports whether a container that is on its way out may be what uses
// an image. One that gave only the image's name is not deleted ahead of it.
func (m images) isBeingLeft(record state.Object, imageID string) bool {
	return m.Stack.Has(func(o state.Object) bool {
		last, _ := m.sighting(o.ID)
		return last.inspection != nil && last.Image == imageID && !o.Retain &&
			(o.Deleting || m.Destroying) && !slices.Contains(record.Needs, o.Token())
	})
}
