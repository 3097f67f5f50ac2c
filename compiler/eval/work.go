package eval

import (
	"github.com/stackc/stackc/compiler/value"
)

// A large value may be shared by thousands of members. Work on it is done once,
// where it can be, and otherwise counts against the pass's budget.

const (
	// bytesPerStep is how much of a value that is made or compared costs one step.
	bytesPerStep = 256
	// largeSize is the size from which work on a value is worth remembering.
	largeSize = 1 << 10
)

func cost(v value.Value) int { return v.Size()/bytesPerStep + v.Len() }

// readingCost is the work of going through a function's arguments.
func readingCost(args []value.Value, looksUp bool) (steps int) {
	for _, arg := range args {
		if !looksUp || arg.Len() == 0 {
			steps += cost(arg)
		}
	}
	return steps
}

// work names something that is done to a value, which stands for its identity
// and not its content.
type work struct {
	what string
	on   value.Value
}

// shared returns what compute makes of a value, and computes it once if that is a
// large list or map.
func (e *evaluator) shared(w work, compute func() value.Value) value.Value {
	if w.on.Size() < largeSize || w.on.Len() == 0 {
		return compute()
	}
	result, done := e.worked[w]
	if !done {
		e.steps += w.on.Len()
		result = compute()
		e.worked[w] = result
	}
	return result
}

// secretIf is value.SecretIf, which copies.
func (e *evaluator) secretIf(v value.Value, tainted bool) value.Value {
	if !tainted || v.IsSecret() {
		return v
	}
	return e.shared(work{"secret", v}, func() value.Value {
		for range v.Walk() {
			e.steps++
		}
		return v.Secret()
	})
}
