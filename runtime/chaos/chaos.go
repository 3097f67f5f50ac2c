// Package chaos is for tests that edit a stack at random and spoil its runs,
// whatever cloud they use: it has the sequence of edits, the moment of the
// crash, and a store that crashes with the run.
package chaos

import (
	"errors"
	"math/rand/v2"
	"sync"
)

// Destroy stands for a template, to destroy the stack.
const Destroy = "destroy"

// Knobs are the choices that make a template, each 0, 1 or 2. An edit turns some.
type Knobs [14]int

// Subject is a stack with its cloud.
type Subject interface {
	Template(Knobs) string
	// RunBadly applies a template with faults and a crash. It may fail in any way.
	RunBadly(template string)
	// Converge applies a template with no faults, and checks what the cloud then has.
	Converge(template string)
	// Meddle may change the cloud behind the stack's back.
	Meddle()
}

// Sequence takes a stack through random edits, and then destroys it.
func Sequence(random *rand.Rand, s Subject) {
	var k Knobs
	for range 4 {
		// The template may be edited again, or the stack destroyed, before a bad run is made good.
		for range 1 + random.IntN(3) {
			for range random.IntN(4) {
				k[random.IntN(len(k))] = random.IntN(3)
			}
			if random.IntN(10) == 0 {
				s.RunBadly(Destroy)
			}
			s.RunBadly(s.Template(k))
		}
		s.Converge(s.Template(k))
		s.Meddle()
	}
	s.RunBadly(Destroy)
	s.Converge(Destroy)
}

// Fuse kills a run at a random one of its steps, which are its writes to the
// state and its requests for a change.
type Fuse struct {
	mu    sync.Mutex
	steps int
	lands bool
	kill  func()
}

// NewFuse returns a fuse that calls kill within that many steps.
func NewFuse(random *rand.Rand, steps int, kill func()) *Fuse {
	return &Fuse{steps: 1 + random.IntN(steps), lands: random.IntN(2) == 0, kill: kill}
}

// Step reports whether the run is dead, and if so whether this step took effect first.
func (f *Fuse) Step() (dead, lands bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.steps--; f.steps == 0 {
		f.kill()
		return true, f.lands
	}
	return f.steps < 0, false
}

// Blown reports whether the run is dead.
func (f *Fuse) Blown() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.steps <= 0
}

// Write is a Store.Fault.
func (f *Fuse) Write() (lands bool, err error) {
	if dead, lands := f.Step(); dead {
		return lands, errors.New("killed")
	}
	return true, nil
}
