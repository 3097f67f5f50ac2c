package apply

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/runtime/watch"
)

// task is an operation that is under way.
type task struct {
	*run
	op *plan.Operation
	// object is the record as it stands.
	object state.Object
	// inputs are the operation's, with nothing unknown.
	inputs  value.Value
	driver  driver.Driver
	watcher *watch.Watcher
	// requests and waits are the run's mandate and patience, with the operation's time-out.
	requests, waits context.Context
	// detail is what was last said of its progress.
	detail string
	// requestID is that of the create, if this run sent it and the driver tells.
	requestID string
	// quiet is set for work that is not in the plan, and so has no events.
	quiet bool
}

var errTimeout = errors.New("it took too long")

func (t *task) perform() news {
	err := t.act()
	switch {
	case err == nil || errors.Is(err, ErrStopped):
	case t.patience.Err() != nil && (errors.Is(err, context.Canceled) || unanswered(err)):
		err = ErrStopped
	case t.waits != nil && errors.Is(context.Cause(t.waits), errTimeout):
		err = t.timedOut(err)
	case outcome(err) == driver.InUse:
		err = t.plan.Secrets.ScrubError(t.blame(err))
	default:
		err = t.plan.Secrets.ScrubError(err)
	}
	return news{op: t.op, id: t.id(), ended: true, err: err}
}

// unanswered reports a request that the cloud has had no say in.
func unanswered(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.RequestID == ""
}

const minOpaqueID = 8

// blame says which of the things that a cloud names as being in the way are the stack's own.
func (t *task) blame(err error) error {
	var own []string
	for _, o := range t.stack.Objects() {
		// An id that is only a name could be any word of the message.
		if o.InCloud() && len(o.ID) >= minOpaqueID && o.ID != t.object.ID && strings.Contains(err.Error(), o.ID) {
			own = append(own, o.ID+" is this stack's "+o.Address.String())
		}
	}
	switch {
	case own != nil:
		return fmt.Errorf("%w; %s", err, strings.Join(own, ", "))
	case t.op.Action == plan.Delete:
		return fmt.Errorf("%w; whatever uses it was left alone: remove that, and run this again", err)
	}
	return err
}

func (t *task) timedOut(err error) error {
	last := t.detail
	if _, fromCloud := errors.AsType[*driver.Error](err); fromCloud {
		last = t.plan.Secrets.Scrub(err.Error())
	}
	if last != "" {
		last = " (" + last + ")"
	}
	return fmt.Errorf("it was not done within %v%s; run this again to go on waiting, or give it a longer @timeout", t.op.Timeout(), last)
}

func (t *task) act() error {
	if t.op.Node != nil && t.op.Action != plan.Join {
		if err := t.fillIn(); err != nil {
			return err
		}
	}
	switch t.op.Action {
	case plan.Join:
		if !t.op.Facts.IsNull() {
			t.setFacts(t.op.Node, t.op.Facts)
		}
		return nil
	case plan.Keep, plan.Move:
		t.keep()
		return nil
	case plan.Read:
		return t.read()
	case plan.Reread:
		return t.reread()
	case plan.Check:
		return t.check()
	case plan.Forget:
		return t.save(func(e *state.Edit) { e.Release(t.object, true) })
	}
	if t.object.InCloud() {
		disconnect, err := t.connect()
		if err != nil {
			return err
		}
		defer disconnect()
	}
	switch t.op.Action {
	case plan.Create, plan.Replace:
		return t.create()
	case plan.Delete:
		return t.delete()
	default:
		return t.update(t.op.Seen)
	}
}

func (t *task) connect() (disconnect func(), err error) {
	if t.driver, err = t.cloud.Driver(t.patience, t.op.Type); err != nil {
		return nil, err
	}
	t.watcher = t.run.watcher(t.op.Type, t.driver)
	requests, endRequests := context.WithTimeoutCause(t.mandate, t.op.Timeout(), errTimeout)
	waits, endWaits := context.WithTimeoutCause(t.patience, t.op.Timeout(), errTimeout)
	t.requests, t.waits = driver.WithPatience(requests, waits), waits
	return func() { endRequests(); endWaits() }, nil
}

// fillIn evaluates the properties that the plan could not. The others stay as
// planned, so that nothing is sent or recorded that the plan did not show.
func (t *task) fillIn() error {
	if t.inputs = t.op.Inputs; !t.inputs.HasUnknown() {
		return nil
	}
	known, err := t.inputsOf(t.op.Node)
	if err != nil {
		return err
	}
	t.plan.Secrets.Add(known)
	var entries []value.Entry
	for name, v := range t.inputs.All() {
		present := true
		if v.HasUnknown() {
			v, present = known.Lookup(name)
		}
		if v.HasUnknown() {
			return fmt.Errorf("the value of %s is still not known", name)
		}
		if present {
			entries = append(entries, value.Entry{Key: name, Value: v})
		}
	}
	t.inputs = value.Map(entries...)
	return nil
}

// keep does not wait for the disk: nothing is sent, and any later intent is written after it.
func (t *task) keep() {
	t.settle(t.op.Node.Settings.IgnoreChanges)
	t.setFacts(t.op.Node, t.op.Facts)
	t.stack.Stage(func(e *state.Edit) { e.Put(t.object) })
}

func (t *task) read() error {
	seen, err := plan.Lookup(t.patience, t.cloud, t.op.Node, t.inputs)
	if err == nil {
		t.learn(seen)
	}
	return err
}

// settle makes the record say that the inputs are applied, but for those in keep.
func (t *task) settle(keep []string) {
	o := &t.object
	o.Inputs, o.Changing = t.stack.RecordInputs(t.inputs, o.Inputs, keep), t.op.StillChanging
	if len(o.Changing) == 0 {
		o.Tried, o.Note = value.Null, ""
	}
	o.Claims, o.Needs = plan.Claims(t.stack, t.op.Node.Type, t.inputs), t.op.Needs
}

// learn takes in the attributes of a ready object.
func (t *task) learn(seen driver.Observation) {
	n := t.op.Node
	attributes := survey.Attributes(n.Type, seen, t.plan.WithFormer(t.stack, t.op.Object, t.inputs, seen), t.object.Attributes)
	t.object.Attributes = survey.Storable(n.Type, attributes)
	t.setFacts(n, survey.Facts(attributes, n.Reads))
}

// save makes an edit durable. If it cannot, the whole run stops, and Run gives the reason once.
func (t *task) save(edit func(*state.Edit)) error {
	if t.stack.Save(edit) != nil {
		t.stop(ErrStopped)
		return ErrStopped
	}
	return nil
}

func (t *task) record() error { return t.save(func(e *state.Edit) { e.Put(t.object) }) }

// ref returns the object as Get takes it.
func (t *task) ref() driver.Object {
	object := t.object.Ref()
	if t.op.Node != nil {
		object.Reads = t.op.Node.Reads
	}
	return object
}

// request returns the object as Create and Update take it.
func (t *task) request() driver.Object {
	object := t.ref()
	object.Inputs, object.Recorded = t.inputs, t.object.Attributes
	object.Note, object.SetNote = t.object.Note, func(note string) error {
		if note == t.object.Note {
			return nil
		}
		t.object.Note = note
		return t.record()
	}
	return object
}

func (t *task) id() string { return t.object.MarkedID().Masked().Text() }

func (t *task) tell(n news) {
	select {
	case t.news <- n:
	case <-t.ctx.Done():
	}
}

func (t *task) progress(detail string) {
	if detail != t.detail && detail != "" && !t.quiet {
		t.detail = detail
		t.tell(news{op: t.op, id: t.id(), detail: detail})
	}
}

func (t *task) observe(seen driver.Observation) {
	if seen.Status == driver.Failed { // only then does it have more than a status in it
		seen.Detail = t.plan.Secrets.Scrub(seen.Detail)
	}
	t.progress(seen.Detail)
}

// await waits until done accepts the object, and fails if it fails or goes first.
func (t *task) await(ctx context.Context, goal watch.Goal, done func(driver.Observation) bool) (driver.Observation, error) {
	seen, err := t.watcher.Until(ctx, watch.Wait{
		Goal: goal, Object: t.ref(), Seen: t.observe,
		Ends: func(seen driver.Observation) bool { return seen.Status == driver.Failed || done(seen) },
	})
	if err != nil {
		return seen, err
	}
	return seen, t.checkHealth(seen)
}

func isReady(seen driver.Observation) bool { return seen.Status == driver.Ready }

// checkHealth records and returns the failure of an object that has failed or gone.
func (t *task) checkHealth(seen driver.Observation) error {
	if seen.Status != driver.Failed && seen.Status != driver.Gone {
		return nil
	}
	t.object.Failed = true
	t.stack.Stage(func(e *state.Edit) { e.Put(t.object) })
	if seen.Status == driver.Gone {
		return fmt.Errorf("%s has disappeared from the cloud", t.id())
	}
	return t.reported(seen)
}

// reported returns the error of a failed object, with what the cloud's operator will ask for.
func (t *task) reported(seen driver.Observation) error {
	ids := "id " + t.id()
	if t.requestID != "" {
		ids += ", created by request " + t.requestID
	}
	return fmt.Errorf("the cloud reports %s (%s)", seen.Detail, ids)
}

func outcome(err error) driver.Outcome {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure.Outcome
	}
	return driver.Refused
}

const (
	// maxBlocked is how long something may stay in use before it is taken to be someone else's doing.
	maxBlocked = time.Minute
	// maxSends is how often a request is sent whose outcome stays in doubt.
	maxSends = 4
)

// retry makes a call until it is answered for good. It is made again for as long
// as something is in use, and after an answer in doubt if it is repeatable.
func (t *task) retry(repeatable bool, call func() error) error {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 200*time.Millisecond, 5*time.Second
	var blockedAt time.Time
	for sends := 1; ; {
		if err := context.Cause(t.waits); err != nil {
			return err
		}
		err := call()
		switch how := outcome(err); {
		case how == driver.InUse && since(blockedAt) < maxBlocked:
			if blockedAt.IsZero() {
				blockedAt = time.Now()
			}
			t.progress("in use; trying again")
		case how == driver.InDoubt && repeatable && sends < maxSends:
			sends++
		default:
			return err
		}
		select {
		case <-time.After(pace.NextBackOff()):
		case <-t.waits.Done():
			return fmt.Errorf("%w: %w", context.Cause(t.waits), err)
		}
	}
}
