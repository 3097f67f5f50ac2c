package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/watch"
)

// pause lets a driver.Pauser take its time.
func (t *task) pause(inputs value.Value, deleting bool) error {
	pauser, ok := t.cloud.Generator(t.op.Type).(driver.Pauser)
	if !ok {
		return nil
	}
	length := pauser.Pause(inputs, deleting)
	if length == 0 {
		return nil
	}
	t.progress("pausing for " + length.Round(time.Second).String())
	select {
	case <-time.After(length):
		return nil
	case <-t.patience.Done():
		return ErrStopped
	}
}

// restarts reports whether the operation's changes make a guest boot again.
func (t *task) restarts() bool {
	return slices.ContainsFunc(t.op.Updates, func(c driver.Change) bool { return c.How == schema.Rebuild || c.How == schema.Resize })
}

// listen waits for the guest of a driver.Listener, and returns attributes with
// what that adds to them.
func (t *task) listen(attributes value.Value) (value.Value, error) {
	listener, ok := t.driver.(driver.Listener)
	ctx := t.waits
	if !t.object.InCloud() {
		listener, ok = t.cloud.Generator(t.op.Type).(driver.Listener)
		ctx = t.patience
	}
	if !ok {
		return attributes, nil
	}
	limit := listener.Limit(t.request())
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errSilence)
		defer cancel()
	}
	seen, err := watch.Poll(ctx, func() (driver.Observation, error) { return listener.Listen(ctx, t.request()) }, func(seen driver.Observation) {
		t.progress(t.plan.Secrets.Scrub(seen.Detail))
	})
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errSilence):
		if t.detail == "" || !errors.Is(err, errSilence) && !errors.Is(err, context.DeadlineExceeded) {
			t.detail = err.Error()
		}
		return attributes, fmt.Errorf("timed out after %v: %s; run this again to go on waiting, or start the server afresh with --replace", limit, t.detail)
	case err != nil:
		return attributes, err
	case seen.Status != driver.Ready:
		return attributes, errors.New(seen.Detail)
	}
	for name, v := range seen.Attributes.All() {
		// A guest may repeat any secret that it was given.
		attributes = attributes.With(name, t.plan.Secrets.Mark(v))
	}
	return attributes, nil
}

var errSilence = errors.New("no answer came")

// sortMailbox first deposes the waits that its signals ended, so that even after
// a crash they are made again.
func (t *task) sortMailbox() error {
	mailbox, ok := t.driver.(driver.Mailbox)
	sorting := t.op.Sorting
	if !ok || sorting == nil {
		return nil
	}
	err := t.save(func(e *state.Edit) {
		for _, token := range sorting.Unsettles {
			e.Depose(token)
		}
	})
	if err != nil {
		return err
	}
	return t.retry(true, func() error {
		if sorting.Worth > 0 {
			return mailbox.Discount(t.requests, t.ref(), sorting.Worth)
		}
		return mailbox.Empty(t.requests, t.ref())
	})
}
