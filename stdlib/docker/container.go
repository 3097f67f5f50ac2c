package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

const (
	markerLabel = "stackc.marker"
	typeLabel   = "stackc.type"
	// imageLabel has the id of the container's image. An image that is committed
	// from the container passes all its labels on, and this one then gives that away.
	imageLabel = "stackc.image"
)

var ownLabels = []string{markerLabel, typeLabel, imageLabel}

// containers is the driver of both types of container.
type containers struct {
	*Docker
	patience context.Context
	typeName string
}

var _ interface {
	driver.Generator
	driver.Updater
	driver.Drifter
	driver.Checker
	driver.Satisfier
} = containers{}

// Generate waits for the engine, and returns what leads back to it.
func (c containers) Generate(object driver.Object) (value.Value, error) {
	_, attributes, err := c.settle(c.patience, object)
	return attributes, err
}

func nameOf(object driver.Object) string {
	return cmp.Or(object.Inputs.Get("name").Text(), object.Name)
}

// recordedEngine returns the engine on which an object is to be made or changed.
func (d *Docker) recordedEngine(ctx context.Context, object driver.Object) (*engine, place, error) {
	e, at, err := d.locate(ctx, object)
	if e == nil && err == nil {
		err = fmt.Errorf("the Docker engine at %s has gone with its server; deploy again with --replace %s", at.address, object.Marker.Address)
	}
	return e, at, err
}

// Create also uploads and starts. A container that a crash leaves short of its
// start has never run, so it is seen as Failed, and the next run replaces it.
func (c containers) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	s := specOf(c.typeName, object.Inputs)
	if err := s.err(); err != nil {
		return driver.Observation{}, err
	}
	e, at, err := c.recordedEngine(ctx, object)
	if err != nil {
		return driver.Observation{}, err
	}
	imageID, err := c.provideImage(driver.Patience(ctx), e, s.config.Image)
	if err != nil {
		return driver.Observation{}, asRefused(err) // whatever became of the pull, there is no container
	}
	s.config.Labels[markerLabel], s.config.Labels[typeLabel], s.config.Labels[imageLabel] = object.Marker.String(), c.typeName, imageID
	succession, err := c.succession(ctx, e, object)
	if err == nil {
		err = succession.freeName(ctx, nameOf(object))
	}
	if err = asRefused(err); err == nil {
		object.ID, err = e.create(ctx, object, s)
	}
	if err == nil {
		err = e.upload(ctx, object.ID, s)
	}
	if err == nil {
		err = c.start(ctx, succession, object.ID, s)
	}
	if err != nil {
		return driver.Observation{ID: object.ID}, errors.Join(err, succession.undo(ctx, object))
	}
	c.mu.Lock()
	c.successions[object.ID] = succession
	c.mu.Unlock()
	if seen, err := c.look(ctx, e, at, object); err == nil && seen.Status != driver.Gone {
		return seen, nil
	}
	return driver.Observation{ID: object.ID}, nil // the runtime asks again
}

// create returns the id of the object's container, be it from this request or from one whose answer was lost.
func (e *engine) create(ctx context.Context, object driver.Object, s *spec) (string, error) {
	name := nameOf(object)
	made, err := e.ContainerCreate(ctx, client.ContainerCreateOptions{Name: name, Config: &s.config, HostConfig: &s.host})
	if err == nil {
		return made.ID, nil
	}
	holder, _ := e.inspect(ctx, name) // if this fails too, the first failure stands
	switch {
	case holder != nil && holder.marker().Token == object.Marker.Token:
		return holder.ID, nil
	case holder != nil && holder.name() == name && errdefs.IsConflict(err):
		return "", nameTaken(e, holder)
	}
	return "", e.failure("create the container", err)
}

func nameTaken(e *engine, holder *inspection) error {
	return fmt.Errorf("the Docker engine at %s has another container named %s (%.12s), which was left alone; remove it, or choose another name",
		e.address, holder.name(), holder.ID)
}

// Update renames, sets the restart policy, and starts what must run.
func (c containers) Update(ctx context.Context, object driver.Object, changes []driver.Change, _ driver.Wait) error {
	e, _, err := c.recordedEngine(ctx, object)
	if err != nil {
		return err
	}
	now, err := e.inspect(ctx, object.ID)
	if err != nil || now == nil { // the runtime's next look reports that it has gone
		return err
	}
	s, start := readSpec(c.typeName, object.Inputs), false
	for _, change := range changes {
		switch change.Property {
		case "name":
			if now.name() != nameOf(object) {
				err = e.rename(ctx, object.ID, nameOf(object))
			}
		case "restart", "max_retry_count", "restart_policy":
			_, err = e.ContainerUpdate(ctx, object.ID, client.ContainerUpdateOptions{RestartPolicy: &s.host.RestartPolicy})
			err = e.failure("set the restart policy", err)
		case "must_run":
			start = s.mustRun && !now.State.Running
		}
		if err != nil {
			return err
		}
	}
	if !start {
		return nil
	}
	// A replacement that was given up may be running in its place.
	succession, err := c.succession(ctx, e, object)
	if err != nil {
		return err
	}
	return c.start(ctx, succession, object.ID, s)
}

func (e *engine) rename(ctx context.Context, id, name string) error {
	_, err := e.ContainerRename(ctx, id, client.ContainerRenameOptions{NewName: name})
	if errdefs.IsNotFound(err) {
		return nil // as in stop; if it was to stay, the runtime's next look reports that it has gone
	}
	return e.failure("rename the container", err)
}

// Drifted judges what an engine lets anyone change: all else takes a new container.
func (c containers) Drifted(_ context.Context, object driver.Object, seen driver.Observation) (drifted []string, _ error) {
	now, ok := c.sighting(seen.ID)
	if !ok {
		return nil, nil
	}
	s := readSpec(c.typeName, object.Inputs)
	judge := func(property string, differs bool) {
		if v := object.Inputs.Get(property); differs && !v.IsNull() && !v.HasUnknown() {
			drifted = append(drifted, property)
		}
	}
	policy, wanted := now.HostConfig.RestartPolicy, s.host.RestartPolicy
	policy.Name = cmp.Or(policy.Name, "no")
	judge("cpu_set", now.HostConfig.CpusetCpus != s.host.CpusetCpus && s.host.CpusetCpus != "")
	judge("cpu_shares", now.HostConfig.CPUShares != s.host.CPUShares && now.HostConfig.CPUShares != 0)
	judge("max_retry_count", policy.Name == wanted.Name && policy != wanted)
	// An engine whose kernel lacks a limit drops it.
	judge("memory", now.HostConfig.Memory != s.host.Memory && now.HostConfig.Memory != 0)
	judge("must_run", s.mustRun && !now.State.Running)
	judge("name", now.name() != nameOf(object) && object.Inputs.Get("name").Text() != "")
	judge("restart", policy.Name != wanted.Name)
	judge("restart_policy", policy != wanted)
	return drifted, nil
}

// Delete also removes the volumes that have no name.
func (c containers) Delete(ctx context.Context, object driver.Object) (bool, error) {
	e, at, err := c.locate(ctx, object)
	if e == nil {
		return err == nil, err
	}
	record, _ := c.Stack.Object(object.Marker.Token)
	if grace := graceOf(record); grace > 0 {
		err = e.stop(ctx, object.ID, grace)
	}
	if err == nil {
		_, err = e.ContainerRemove(ctx, object.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	}
	switch {
	case err == nil || errdefs.IsNotFound(err):
		err = c.reinstate(ctx, object.ID)
		return err == nil, err
	case errdefs.IsConflict(err): // an earlier request is still at it
		return false, e.failed(driver.InUse, "remove the container", err)
	}
	return c.afterFailedDelete(ctx, at, e.failure("remove the container", err))
}

// afterFailedDelete allows for the run having cut the way to an engine whose server it deletes.
func (d *Docker) afterFailedDelete(ctx context.Context, at place, failure error) (bool, error) {
	if request, ok := errors.AsType[*driver.Error](failure); ok && request.Outcome == driver.InDoubt {
		if gone, _ := d.wentWithServer(ctx, at, false); gone {
			return true, nil
		}
	}
	return false, failure
}
