package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/runtime/watch"
)

func (t *task) delete() error {
	if t.op.IsStray {
		// Its marker is all the record that it needs. What else has that marker is the original's, if there is one.
		_, hasOriginal := t.stack.Object(t.object.Token())
		if err := t.destroy(t.op.Seen, func() {}); err != nil || hasOriginal {
			return err
		}
		return t.tidy()
	}
	if err := t.pause(t.object.Inputs.Masked, true); err != nil {
		return err
	}
	seen := t.op.Seen
	if t.object.InDoubt() {
		var err error
		if seen, err = t.search(); err != nil {
			return err
		}
	}
	if t.object.InDoubt() || t.object.Resent {
		t.doubt()
	}
	// A delete that an earlier run began is seen through for as long as the cloud has a word for the object.
	if t.object.ID != "" && (seen.Status != driver.Gone || t.object.Deleting && seen.Detail != "") {
		if err := t.deleteRecorded(seen); err != nil {
			return err
		}
	}
	if err := t.tidy(); err != nil {
		return err
	}
	return t.save(func(e *state.Edit) { e.Release(t.object, false) })
}

// deleteRecorded deposes the object first, so that no later run takes for current
// what may be on its way out. If the cloud refuses outright, it is as it was.
func (t *task) deleteRecorded(seen driver.Observation) error {
	before, _ := t.stack.Object(t.object.Token()) // its successor may have deposed it since the plan
	t.object.Phase, t.object.Deleting = state.Deposed, true
	if err := t.record(); err != nil {
		return err
	}
	begun := false
	err := t.destroy(seen, func() { begun = true })
	if err != nil && !begun {
		t.stack.Stage(func(e *state.Edit) { e.Put(before) })
	}
	return err
}

// destroy deletes the object and sees it go. begun is called once the cloud may have taken the request.
func (t *task) destroy(seen driver.Observation, begun func()) error {
	gone, refusals := false, 0
	err := t.retry(true, func() (err error) {
		gone, err = t.driver.Delete(t.requests, t.object.Ref())
		switch how := outcome(err); {
		case err == nil || how == driver.InDoubt:
			begun()
		case how == driver.InUse && !t.op.IsStray:
			// It may be a late twin that is in the way.
			if refusals++; refusals%sweepEvery == 0 {
				t.sweep()
			}
		}
		return err
	})
	if err != nil || gone {
		return err
	}
	// One that had failed already goes on saying so until it is gone.
	hadFailed := seen.Status == driver.Failed
	seen, err = t.watcher.Until(t.waits, watch.Wait{
		Goal: watch.Deleted, Object: t.object.Ref(), Seen: t.observe,
		Ends: func(seen driver.Observation) bool {
			hadFailed = hadFailed && seen.Status == driver.Failed
			return seen.Status == driver.Failed && !hadFailed
		},
	})
	if err == nil && seen.Status != driver.Gone {
		return t.reported(seen)
	}
	return err
}

// sweepEvery is how many refusals of a delete it takes to look for twins.
const sweepEvery = 4

// doubt notes that a create of the object may take effect at any time.
func (t *task) doubt() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.doubted[t.op.Type] = true
}

// sweep deletes the twins that have appeared during the run. It costs nothing
// unless a create was in doubt. A twin that comes later still is left to the next plan.
func (r *run) sweep() (problems []error) {
	r.mu.Lock()
	types := slices.Sorted(maps.Keys(r.doubted))
	r.mu.Unlock()
	look := survey.New(r.patience, r.cloud, r.stack)
	for _, typeName := range types {
		// The list comes first: whatever is in it was in the state before it was asked for.
		_, _ = look.List(typeName) // Strays returns its error
		strays, err := look.Strays(typeName, r.stack.Objects())
		if err != nil && !errors.Is(err, context.Canceled) {
			problems = append(problems, fmt.Errorf("cannot check for duplicates: %w", r.plan.Secrets.ScrubError(err)))
		}
		strays = slices.DeleteFunc(strays, func(s survey.Stray) bool { return s.Kinship != survey.Twin })
		failures := make([]error, len(strays))
		survey.Each(len(strays), func(i int) { failures[i] = r.deleteTwin(strays[i]) })
		problems = append(problems, failures...)
	}
	return problems
}

func (r *run) deleteTwin(twin survey.Stray) error {
	op := &plan.Operation{Action: plan.Delete, Address: twin.Object.Address, Type: twin.Object.Type, Object: twin.Object, Seen: twin.Seen, IsStray: true}
	end := (&task{run: r, op: op, object: op.Object, quiet: true}).perform()
	if end.err == nil || errors.Is(end.err, ErrStopped) {
		return end.err
	}
	return &Failure{Address: op.Address, Action: op.Action, Message: "its duplicate " + end.id + ": " + end.err.Error()}
}
