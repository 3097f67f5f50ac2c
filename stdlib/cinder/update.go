package cinder

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// update is the steps that change one volume. Each starts from what the volume
// is now, so that a second try after a crash does only what is left.
type update struct {
	Volume
	object  driver.Object
	changes []driver.Change
	wait    driver.Wait
	current value.Value
}

// Update changes a volume in place. It never detaches one: that would pull a
// disk from under a running server.
func (v Volume) Update(ctx context.Context, object driver.Object, changes []driver.Change, wait driver.Wait) error {
	u := &update{Volume: v, object: object, changes: changes, wait: wait}
	for _, step := range []func(context.Context) error{u.settle, u.extend, u.retype, u.describe} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if u.changed("read_only") && isReadOnly(u.current) != object.Inputs.Get("read_only").Bool() {
		return v.setReadOnly(ctx, object)
	}
	return nil
}

func (u *update) changed(property string) bool {
	_, changed := openstack.Changed(u.changes, property)
	return changed
}

// settle waits until nothing is being done to the volume.
func (u *update) settle(ctx context.Context) error {
	_, err := u.wait(ctx, func(seen driver.Observation) bool {
		return seen.Status == driver.Ready && seen.Detail != detaching && !isAttaching(seen.Detail)
	})
	if err == nil {
		u.current, err = u.Fetch(ctx, u.object.ID, 0)
	}
	return err
}

func isReadOnly(volume value.Value) bool {
	return volume.Get("metadata").Get("readonly").Text() == "True"
}

// Check refuses in the plan what cannot be done to the volume as the refresh has just shown it.
func (v Volume) Check(_ context.Context, object driver.Object) error {
	last, _ := v.Names.Seen(v.Kind, object.ID)
	flag, sent := object.Inputs.Lookup("read_only")
	if sent && !flag.IsUnknown() && flag.Bool() != isReadOnly(last.Body) && last.Body.Get("status").Text() == inUse {
		return errors.New("read_only cannot change while the volume is attached; deploy once without its attachment first")
	}
	return checkSize(last.Body, object.Inputs.Get("size"))
}

func checkSize(volume, wanted value.Value) error {
	if size := volume.Get("size").Int(); wanted.IsInt() && wanted.Int() < size {
		return fmt.Errorf("the volume has %d GB and cannot shrink to %s; set size to %[1]d, or make an empty one with --replace", size, wanted)
	}
	return nil
}

func (u *update) extend(ctx context.Context) error {
	wanted := u.object.Inputs.Get("size")
	if !u.changed("size") || !schema.IsSet(wanted) {
		return nil
	}
	if err := checkSize(u.current, wanted); err != nil || wanted.Int() == u.current.Get("size").Int() {
		return err
	}
	call := rest.Call{What: "grow", Body: openstack.Wrap("os-extend", openstack.Wrap("new_size", wanted))}
	attached := u.current.Get("status").Text() == inUse
	if attached {
		call.Microversion = extendInUseVersion
	}
	if err := u.act(ctx, u.object.ID, call); attached && rest.IsDeclined(err) {
		return fmt.Errorf("%w; if this cloud cannot grow a volume that is attached, deploy once without its attachment", err)
	} else if err != nil {
		return err
	}
	if err := u.settle(ctx); err != nil || u.current.Get("size").Int() >= wanted.Int() {
		return err
	}
	return fmt.Errorf("cannot grow the volume to %s GB: Cinder gave up, and it is now %s; its data is kept", wanted, u.current.Get("status").Text())
}

// retype moves no data between back ends, as in Heat. A volume keeps its type when volume_type is taken away.
func (u *update) retype(ctx context.Context) error {
	wanted := u.object.Inputs.Get("volume_type")
	if !u.changed("volume_type") || !schema.IsSet(wanted) {
		return nil
	}
	kind, err := u.Names.Find(ctx, openstack.VolumeTypes, wanted)
	hasIt := func() bool {
		shown := u.current.Get("volume_type").Text()
		return shown == kind.Name || shown == kind.ID
	}
	if err != nil || hasIt() {
		return err
	}
	body := openstack.Wrap("os-retype", openstack.Wrap("new_type", wanted).With("migration_policy", value.String("never")))
	if err := u.act(ctx, u.object.ID, rest.Call{What: "change the type of", Body: body}); err != nil {
		return err
	}
	if err := u.settle(ctx); err != nil || hasIt() {
		return err
	}
	return fmt.Errorf("cannot change the volume's type to %s: Cinder kept the old one, most likely because the data would have to move; "+
		"move it with `openstack volume set --retype-policy on-demand`, and deploy again", wanted)
}

func (u *update) describe(ctx context.Context) error {
	var labels openstack.Body
	if u.changed("name") {
		labels.Put("name", openstack.NameOf(u.object))
	}
	if u.changed("description") {
		labels.Put("description", u.object.Inputs.Get("description"))
	}
	if labels.Value().Len() > 0 {
		if _, err := u.Call(ctx, u.object.ID, rest.Call{What: "update", Method: http.MethodPut, Body: openstack.Wrap("volume", labels.Value())}); err != nil {
			return err
		}
	}
	return u.SetMetadata(ctx, u.object, u.changes, u.current)
}
