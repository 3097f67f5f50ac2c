// Package watch waits for objects in a cloud, with one request for all the
// objects of a type.
//
// Each waiter joins the next round, and says when it would like that to be. A
// round is one List, shared by all who joined, or leave for each to make its own
// Get if they are few.
package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/stackc/stackc/runtime/driver"
)

// few is the most waiters for which a Get each is no dearer than a List.
const few = 2

// Watcher watches the objects of one type. It is safe for concurrent use, and
// runs a goroutine only while something waits.
type Watcher struct {
	ctx    context.Context
	driver driver.Driver
	wake   chan struct{}

	mu      sync.Mutex
	waiters int
	tickets []ticket
	due     time.Time
	running bool
	// restUntil is the earliest time for the next round.
	restUntil time.Time
	// quickest is, for each goal, the least age at which a wait that has since
	// ended was last seen still going.
	quickest [goals]time.Duration
}

type ticket struct {
	ctx       context.Context
	needsList bool
	round     chan round
}

// round has neither a listing nor an error if waiters are to ask for themselves.
type round struct {
	listing *Listing
	err     error
}

// New returns a watcher that polls until ctx ends.
func New(ctx context.Context, d driver.Driver) *Watcher {
	return &Watcher{ctx: ctx, driver: d, wake: make(chan struct{}, 1)}
}

// Fresh returns a listing that was asked for after the call. Those who want one at once share it.
func (w *Watcher) Fresh(ctx context.Context) (*Listing, error) {
	r, err := w.join(ctx, 0, true)
	return r.listing, cmp.Or(err, r.err)
}

// Search shows found a new listing now and then, until it accepts one or has
// seen one that was asked for after patience had passed.
func (w *Watcher) Search(ctx context.Context, patience time.Duration, found func(*Listing) bool) error {
	start := time.Now()
	var outage outage
	for wait := time.Duration(0); ; {
		last := time.Since(start) >= patience
		r, err := w.join(ctx, wait, true)
		if err == nil {
			err = outage.note(r.err)
		}
		if err != nil || r.err == nil && (found(r.listing) || last) {
			return err
		}
		// Something that is there at all is usually there at once.
		age := time.Since(start)
		wait = min(max(age, minStep), maxStep)
		if r.err == nil {
			wait = min(wait, max(patience-age, 0))
		}
	}
}

// join waits for a round that starts from now on, and within wait if the cloud has rested.
func (w *Watcher) join(ctx context.Context, wait time.Duration, needsList bool) (round, error) {
	t := ticket{ctx: ctx, needsList: needsList, round: make(chan round, 1)}
	due := time.Now().Add(wait)
	w.mu.Lock()
	if len(w.tickets) == 0 || due.Before(w.due) {
		w.due = due
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	w.tickets = append(w.tickets, t)
	if !w.running {
		w.running = true
		go w.run()
	}
	w.mu.Unlock()
	select {
	case r := <-t.round:
		return r, context.Cause(ctx)
	case <-ctx.Done():
		return round{}, context.Cause(ctx)
	case <-w.ctx.Done():
		return round{}, context.Cause(w.ctx)
	}
}

func (w *Watcher) run() {
	for {
		w.mu.Lock()
		w.running = len(w.tickets) > 0
		running, wait := w.running, max(time.Until(w.due), time.Until(w.restUntil))
		w.mu.Unlock()
		if !running {
			return
		}
		select {
		case <-time.After(wait):
			w.serve()
		case <-w.wake:
		case <-w.ctx.Done():
			return
		}
	}
}

func (w *Watcher) serve() {
	w.mu.Lock()
	if time.Now().Before(w.restUntil) { // a slow Get has ended meanwhile
		w.mu.Unlock()
		return
	}
	tickets := slices.DeleteFunc(w.tickets, func(t ticket) bool { return t.ctx.Err() != nil })
	w.tickets = nil
	many := w.waiters > few && len(tickets) > 0
	w.mu.Unlock()

	var r round
	if many || slices.ContainsFunc(tickets, func(t ticket) bool { return t.needsList }) {
		start := time.Now()
		r.listing, r.err = List(w.ctx, w.driver)
		w.rest(start, r.err)
	}
	for _, t := range tickets {
		t.round <- r
	}
}

// rest puts off the next round, after a request that was made at start.
func (w *Watcher) rest(start time.Time, err error) {
	pause := rest(time.Since(start))
	if refusal, ok := errors.AsType[*driver.Error](err); ok {
		pause = max(pause, min(refusal.RetryAfter, maxOutage)) // a longer one must not hold up the failure
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if until := time.Now().Add(pause); until.After(w.restUntil) {
		w.restUntil = until
	}
}

// outage is a run of failed polls. The objects go on building through one, so it
// is sat out for as long as a service takes to restart.
type outage struct {
	since    time.Time
	failures int
}

const (
	maxOutage   = 2 * time.Minute
	minFailures = 3
)

// note takes the result of a poll, and returns it once it is time to give up.
func (o *outage) note(err error) error {
	if err == nil {
		*o = outage{}
		return nil
	}
	if o.failures++; o.failures == 1 {
		o.since = time.Now()
	}
	if o.failures >= minFailures && time.Since(o.since) >= maxOutage {
		return err
	}
	return nil
}
