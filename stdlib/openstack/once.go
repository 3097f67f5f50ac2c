package openstack

import (
	"context"
	"sync"
)

// Once does a job until it has succeeded once. Callers that come while it runs
// share its outcome, but a failure is not kept for those that come later.
type Once struct {
	mu      sync.Mutex
	current *run
}

type run struct {
	done chan struct{}
	err  error
	// abandoned is set if the job failed only because its caller gave up.
	abandoned bool
}

// Do runs job unless that has been or is being done. It reports whether the
// outcome is fresh, and not one from before the call.
func (o *Once) Do(ctx context.Context, job func(context.Context) error) (fresh bool, err error) {
	for {
		r, mine := o.join()
		if mine {
			if r.err = job(ctx); r.err != nil {
				r.abandoned = ctx.Err() != nil
				o.set(nil)
			}
			close(r.done)
			return true, r.err
		}
		select {
		case <-r.done:
			// Below, a context that has ended would have an even chance against the outcome.
			if !r.abandoned {
				return fresh, r.err
			}
		default:
			fresh = true
		}
		select {
		case <-r.done:
			if !r.abandoned {
				return fresh, r.err
			}
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

func (o *Once) join() (r *run, mine bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.current == nil {
		o.current, mine = &run{done: make(chan struct{})}, true
	}
	return o.current, mine
}

func (o *Once) set(r *run) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.current = r
}

// reset makes the next Do run its job again, unless it is running now.
func (o *Once) reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.current == nil {
		return
	}
	select {
	case <-o.current.done:
		o.current = nil
	default:
	}
}

// skip counts the job as done, unless it is running now.
func (o *Once) skip() {
	if r, mine := o.join(); mine {
		close(r.done)
	}
}
