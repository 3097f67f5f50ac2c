package sim

import (
	"container/heap"
	"time"
)

type event struct {
	at  time.Time
	run func()
}

// agenda is a heap of what is due, earliest first.
type agenda []event

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].at.Before(a[j].at) }
func (a agenda) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(e any)        { *a = append(*a, e.(event)) }

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}

func (c *Cloud) schedule(at time.Time, run func()) { heap.Push(&c.agenda, event{at, run}) }

// catchUp runs what has fallen due, each event with the clock at its own time.
func (c *Cloud) catchUp() {
	now := time.Now().Add(c.skew)
	for len(c.agenda) > 0 && !c.agenda[0].at.After(now) {
		next := heap.Pop(&c.agenda).(event)
		c.now = next.at
		next.run()
	}
	c.now = now
}

// Advance moves the cloud's clock forward, so that a test need not wait.
func (c *Cloud) Advance(by time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skew += by
}

// stamp writes a time as Nova, Neutron and Glance do, in whole seconds.
func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
