package docker

import (
	"context"
	"fmt"
	"slices"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// Check finds what would fail a create, before an old container is deleted to make way for it.
func (c containers) Check(ctx context.Context, object driver.Object) error {
	image := object.Inputs.Get("image")
	if image.IsNull() { // an update
		if e, _, _ := c.locate(ctx, object); e != nil { // a Checker passes what it cannot find out
			return c.checkName(ctx, e, object.Inputs.Get("name"))
		}
		return nil
	}
	if err := specOf(c.typeName, object.Inputs).err(); err != nil {
		return err
	}
	e, err := c.foresee(ctx, object)
	if e == nil {
		return err
	}
	if err := c.checkName(ctx, e, object.Inputs.Get("name")); err != nil {
		return err
	}
	// One that has claims may be deleted before the pull.
	atStake := slices.ContainsFunc(c.initial, func(o state.Object) bool {
		return o.Address.String() == object.Marker.Address && o.Phase == state.Current && len(o.Claims) > 0
	})
	return c.checkImage(ctx, e, image, atStake)
}

// checkName refuses the name of a stranger. A container that stackc made is the plan's to judge.
func (d *Docker) checkName(ctx context.Context, e *engine, name value.Value) error {
	if name.Text() == "" || name.HasUnknown() {
		return nil
	}
	holder, _ := e.inspect(ctx, name.Text())
	if holder != nil && holder.name() == name.Text() && holder.marker().Stack != d.Stack.Name() && !d.isRecorded(holder.ID) {
		return nameTaken(e, holder)
	}
	return nil
}

func (d *Docker) isRecorded(id string) bool {
	return slices.ContainsFunc(d.initial, func(o state.Object) bool { return o.ID == id })
}

// foresee returns the engine of a new object, or nil if it is too early to tell.
func (d *Docker) foresee(ctx context.Context, object driver.Object) (*engine, error) {
	if object.Inputs.Get(engineProperty(object.Type)).HasUnknown() {
		return nil, nil
	}
	address, err := d.addressFor(object.Type, object.Inputs)
	if err != nil {
		return nil, err
	}
	e, err := d.engine(ctx, address)
	if isSilence(err) && d.mayBeBooting(address) {
		return nil, nil
	}
	return e, err
}

// checkImage refuses a name that the engine neither has nor can pull. With
// mustConfirm, it also refuses one whose registry gives no answer.
func (d *Docker) checkImage(ctx context.Context, e *engine, name value.Value, mustConfirm bool) error {
	if name.HasUnknown() {
		return nil
	}
	if found, err := e.image(ctx, name.Text()); found != nil || err != nil {
		return nil // a Checker passes what it cannot find out
	}
	named, ok := pullable(name.Text())
	if !ok {
		return noSuchImage(e, name.Text())
	}
	ctx, cancel := context.WithTimeout(ctx, greetingTime)
	defer cancel()
	login, err := d.registry.login(ctx, named)
	if err != nil {
		return err
	}
	_, err = e.DistributionInspect(ctx, named.String(), client.DistributionInspectOptions{EncodedRegistryAuth: login})
	if mustConfirm || errdefs.IsNotFound(err) || errdefs.IsUnauthorized(err) || errdefs.IsPermissionDenied(err) {
		return e.failure("pull "+name.Text(), err)
	}
	return nil
}

// pullable returns the full form of a name, with its tag. An id has none.
func pullable(name string) (reference.Named, bool) {
	ref, _ := reference.ParseAnyReference(name)
	if _, ok := ref.(reference.Named); !ok {
		return nil, false
	}
	named, err := reference.ParseDockerRef(name)
	return named, err == nil
}

func noSuchImage(e *engine, name string) error {
	return fmt.Errorf("the Docker engine at %s has no image %s, and only a name can be pulled; give its Docker::Image the same engine", e.address, name)
}
