package apply

import (
	"context"
	"errors"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/watch"
)

// update makes the operation's changes to an object that was last seen as given.
func (t *task) update(seen driver.Observation) (err error) {
	if err := t.sortMailbox(); err != nil {
		return err
	}
	if updates := t.updates(); len(updates) > 0 && t.object.InCloud() {
		// An update that was cut short may have left it in a state that only Update gets it out of.
		if seen.Status == driver.Busy && t.object.Changing == nil {
			if _, err := t.await(t.waits, watch.Changed, isReady); err != nil {
				return err
			}
		}
		if err := t.sendUpdate(updates); err != nil {
			return err
		}
		if seen, err = t.await(t.waits, watch.Changed, isReady); err != nil {
			return err
		}
	}
	if t.restarts() || !t.object.InCloud() {
		if seen.Attributes, err = t.listen(seen.Attributes); err != nil {
			return err
		}
	}
	t.settle(t.op.Node.Settings.IgnoreChanges)
	t.learn(seen)
	return t.record()
}

// updates leaves out each change whose value was unknown, and has turned out to be as it was.
func (t *task) updates() []driver.Change {
	return slices.DeleteFunc(slices.Clone(t.op.Updates), func(c driver.Change) bool {
		return t.op.Inputs.Get(c.Property).HasUnknown() && !slices.Contains(t.object.Changing, c.Property) &&
			t.stack.SameInput(t.object.Inputs, c.Property, t.inputs.Get(c.Property))
	})
}

func (t *task) sendUpdate(updates []driver.Change) error {
	// Until the update is seen to end, the object may have either set of values.
	before, o := t.object, &t.object
	for i, update := range updates {
		name := update.Property
		o.Changing, updates[i].Tried = union(o.Changing, []string{name}), o.Tried.Get(name)
		updates[i].Scrub = t.plan.Secrets.Scrub
		if v := t.inputs.Get(name).Masked(); v.Kind() == value.MapKind || v.Kind() == value.ListKind {
			o.Tried = o.Tried.With(name, driver.Change{Prior: v, Tried: updates[i].Tried}.Sent())
		}
	}
	o.Needs, o.Claims = union(o.Needs, t.op.Needs), union(o.Claims, plan.Claims(t.stack, t.op.Node.Type, t.inputs))
	if err := t.record(); err != nil {
		return err
	}
	if err := t.displace(); err != nil {
		return err
	}
	// begun is set once anything may have reached the object.
	begun := false
	wait := func(ctx context.Context, done func(driver.Observation) bool) (driver.Observation, error) {
		begun = true
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(t.waits, func() { cancel(context.Cause(t.waits)) })()
		return t.await(ctx, watch.Changed, done)
	}
	updater, _ := t.driver.(driver.Updater) // the plan has updates for no other driver
	err := t.retry(true, func() error {
		err := updater.Update(t.requests, t.request(), updates, wait)
		begun = begun || outcome(err) == driver.InDoubt
		return err
	})
	// A rebuild or a resize is one request. If that was refused, undoing the edit
	// to the template must not bring on another.
	if err != nil && !begun && len(updates) == 1 && updates[0].How != schema.Update {
		t.object = before
		return errors.Join(err, t.record())
	}
	return err
}

// displace first records that the holder's own update has begun, so that a rollback
// or the next run sees to it.
func (t *task) displace() error {
	displacer, ok := t.driver.(driver.Displacer)
	if !ok || t.op.Displaces == nil {
		return nil
	}
	holder, _ := t.stack.Object(t.op.Displaces.Object.Token())
	for _, update := range t.op.Displaces.Updates {
		holder.Changing = union(holder.Changing, []string{update.Property})
	}
	if err := t.save(func(e *state.Edit) { e.Put(holder) }); err != nil {
		return err
	}
	return t.retry(true, func() error { return displacer.Displace(t.requests, t.request(), holder.ID) })
}

func union(a, b []string) []string {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}
