package state

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// lockPoll is how often a lock that is held is asked for again.
const lockPoll = 200 * time.Millisecond

// Patient is a Store that waits for a lock.
type Patient struct {
	Store
	Timeout time.Duration
	// Waiting is told of each holder in turn.
	Waiting func(*LockedError)
}

// Lock implements Store.
func (p Patient) Lock(ctx context.Context, stack string) (Writer, error) {
	deadline, holder := time.Now().Add(p.Timeout), ""
	for {
		writer, err := p.Store.Lock(ctx, stack)
		if lazy, ok := writer.(*folderWriter); ok {
			// By the first write it would be too late to wait: the plan has been made.
			err = lazy.lockNow()
		}
		locked, held := errors.AsType[*LockedError](err)
		switch {
		case err == nil:
			return writer, nil
		case !held:
			return nil, err
		case time.Now().After(deadline):
			return nil, fmt.Errorf("gave up after %v: %w", p.Timeout, err)
		case locked.By() != holder:
			holder = locked.By()
			p.Waiting(locked)
		}
		select {
		case <-time.After(min(lockPoll, time.Until(deadline))):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
