package watch

import (
	"context"
	"time"

	"github.com/stackc/stackc/runtime/driver"
)

// Goal is what a wait is for.
type Goal uint8

// The goals.
const (
	// Built is the end of a create. Only for this is a list believed.
	Built Goal = iota
	// Changed is the end of an update or of a step in one. A list may still show
	// the object as it was before, so a Get has the last word.
	Changed
	// Deleted is the end of a delete. Absence from a list proves nothing.
	Deleted
	goals
)

// Wait is one thing to wait for.
type Wait struct {
	Goal Goal
	// Object is what a Get asks for.
	Object driver.Object
	// Ends reports whether an observation ends the wait, well or badly. The
	// status Gone always does.
	Ends func(driver.Observation) bool
	// Seen is told of each observation that does not end it.
	Seen func(driver.Observation)
}

const (
	// listLag is how long a new object may be missing from lists before it is asked for.
	listLag = time.Second
	// getSpacing spreads out the Gets of objects that lists do not settle.
	getSpacing = 25 * time.Millisecond
)

type waiter struct {
	Wait
	w     *Watcher
	start time.Time
	// nextGet is the earliest time to ask for what a list did not settle.
	nextGet time.Time
	outage  outage
	// going is the age at which it was last seen not to have ended.
	going time.Duration
}

// Until returns the observation that ends a wait.
func (w *Watcher) Until(ctx context.Context, wait Wait) (driver.Observation, error) {
	me := &waiter{Wait: wait, w: w, start: time.Now()}
	if wait.Goal == Built {
		me.nextGet = me.start.Add(listLag)
	}
	w.count(1)
	defer w.count(-1)
	// Most updates are over by the time that the request returns.
	for ask := wait.Goal == Changed; ; ask = false {
		var r round
		if !ask {
			var err error
			if r, err = w.join(ctx, me.step(), false); err != nil {
				return driver.Observation{}, err
			}
		}
		seen, ended, err := me.look(ctx, r)
		if ended {
			me.learn(seen)
		}
		if ended || err != nil {
			return seen, err
		}
	}
}

func (w *Watcher) count(change int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiters += change
	return w.waiters
}

func (me *waiter) step() time.Duration {
	me.w.mu.Lock()
	defer me.w.mu.Unlock()
	return step(time.Since(me.start), me.w.quickest[me.Goal])
}

func (me *waiter) learn(seen driver.Observation) {
	me.w.mu.Lock()
	defer me.w.mu.Unlock()
	if quickest := &me.w.quickest[me.Goal]; seen.Status != driver.Failed && me.going > 0 && (*quickest == 0 || me.going < *quickest) {
		*quickest = me.going
	}
}

// look makes what it can of a round, with a Get if that is needed and due.
func (me *waiter) look(ctx context.Context, r round) (_ driver.Observation, ended bool, _ error) {
	if r.listing != nil {
		switch seen, listed := r.listing.ByID(me.Object.ID); {
		case listed && !me.Ends(seen):
			me.outage = outage{}
			me.stillGoing(seen)
			return seen, false, nil
		case listed && me.Goal == Built && seen.Status == driver.Ready:
			return seen, true, nil
		}
	}
	// A list that fails once must not set off a Get for every object.
	if r.err != nil && me.outage.failures < minFailures {
		return driver.Observation{}, false, me.outage.note(r.err)
	}
	alone := r.listing == nil && r.err == nil
	if !alone && time.Now().Before(me.nextGet) {
		return driver.Observation{}, false, nil
	}
	start := time.Now()
	seen, err := me.w.driver.Get(ctx, me.Object)
	if err == nil && (seen.Status == driver.Gone || me.Ends(seen)) {
		return seen, true, nil
	}
	if err == nil {
		me.stillGoing(seen)
	}
	if alone {
		me.w.rest(start, err)
	} else {
		me.nextGet = time.Now().Add(getSpacing * time.Duration(me.w.count(0)))
	}
	return seen, false, me.outage.note(err)
}

func (me *waiter) stillGoing(seen driver.Observation) {
	me.going = time.Since(me.start)
	me.Seen(seen)
}
