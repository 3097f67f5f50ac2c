package rest

import (
	"cmp"
	"container/list"
	"context"
	"sync"
	"time"
)

// maxInFlight is where a gate's limit starts, and the most that it grows to.
const maxInFlight = 256

// gate limits the requests in flight, and lets them in in the order they came.
// The limit halves when the cloud pushes back and grows by one with each round
// of requests that it takes, so that all callers slow down together.
type gate struct {
	mu       sync.Mutex
	limit    float64
	inFlight int
	// waiting holds a channel for each caller, which is closed to let it in.
	waiting list.List
	// closedUntil is when the cloud said to come back.
	closedUntil time.Time
	// cutAt is when the limit was last cut. Requests sent before it were part
	// of the same burst, and do not cut it again.
	cutAt time.Time
	// servedAt is when the cloud last took a request.
	servedAt time.Time
}

func newGate() *gate { return &gate{limit: maxInFlight} }

// enter returns once a request may be sent. Unless it fails, leave must follow.
// The end of patience stops only a request that would have to wait.
func (g *gate) enter(ctx, patience context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	turn := make(chan struct{})
	g.mu.Lock()
	place := g.waiting.PushBack(turn)
	g.admit()
	g.mu.Unlock()
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
	case <-patience.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	select {
	case <-turn:
		return nil
	default:
		g.waiting.Remove(place)
		return cmp.Or(ctx.Err(), patience.Err())
	}
}

func (g *gate) admit() {
	for g.waiting.Len() > 0 && g.inFlight < int(g.limit) && !time.Now().Before(g.closedUntil) {
		g.inFlight++
		close(g.waiting.Remove(g.waiting.Front()).(chan struct{}))
	}
}

// leave ends an attempt, and lets nothing more in for the length of pause.
func (g *gate) leave(a *attempt, pause time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	switch {
	case !a.pushedBack():
		g.limit, g.servedAt = min(maxInFlight, g.limit+1/g.limit), now
	case a.sent.Before(g.cutAt):
	case a.throttled:
		g.limit, g.cutAt = max(1, min(g.limit, float64(g.inFlight))/2), now
	default:
		// An error may have nothing to do with load, so a lone one costs little.
		g.limit, g.cutAt = max(1, g.limit/2), now
	}
	if until := now.Add(pause); pause > 0 && until.After(g.closedUntil) {
		g.closedUntil = until
		time.AfterFunc(pause, g.reopen)
	}
	g.inFlight--
	g.admit()
}

func (g *gate) reopen() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.admit()
}

// servedSince reports whether the cloud has taken any request since then.
func (g *gate) servedSince(then time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.servedAt.After(then)
}
