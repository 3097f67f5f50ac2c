package apply

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/plan"
)

// news is a task's progress, or its end.
type news struct {
	op         *plan.Operation
	id, detail string
	ended      bool
	err        error
}

// scheduler counts what each operation still waits for. Only an operation that is
// talking to the cloud has a goroutine. Its slices are indexed like the operations.
type scheduler struct {
	r      *run
	events func(Event)

	waits      []int
	dependants [][]*plan.Operation
	// cause is the failed operation that another cannot do without.
	cause     []*plan.Operation
	started   []time.Time
	succeeded []bool

	ready    []*plan.Operation
	running  int
	failures []error
	// stopped is set if something was left undone though nothing before it failed.
	stopped bool

	// cautious is Options.Cautious. With it, halt is the first operation to fail,
	// and held has the deletes that are ready but wait for the end.
	cautious bool
	halt     *plan.Operation
	canWait  []bool
	held     []*plan.Operation
}

func newScheduler(r *run, options Options) *scheduler {
	ops := r.plan.Operations
	s := &scheduler{
		r: r, events: options.Events, cautious: options.Cautious, waits: make([]int, len(ops)), dependants: make([][]*plan.Operation, len(ops)),
		cause: make([]*plan.Operation, len(ops)), started: make([]time.Time, len(ops)), succeeded: make([]bool, len(ops)),
	}
	for i, on := range blockers(ops) {
		op := ops[i]
		for _, before := range op.After {
			s.dependants[before.Index] = append(s.dependants[before.Index], op)
		}
		if s.waits[i] = len(op.After); s.waits[i] == 0 {
			s.ready = append(s.ready, op)
		}
		if on != nil {
			s.emit(op, Event{Kind: Waiting, On: on})
		}
	}
	if s.cautious {
		s.canWait = s.cleanup()
	}
	return s
}

// cleanup says which operations only remove or read, as do all that wait for them.
func (s *scheduler) cleanup() []bool {
	ops := s.r.plan.Operations
	is := make([]bool, len(ops))
	for i, op := range slices.Backward(ops) {
		is[i] = slices.Contains([]plan.Action{plan.Delete, plan.Forget, plan.Join, plan.Reread}, op.Action) &&
			!slices.ContainsFunc(s.dependants[i], func(next *plan.Operation) bool { return !is[next.Index] })
	}
	return is
}

// run reports whether it saw every operation to its end, or was abandoned.
func (s *scheduler) run() bool {
	for {
		for ; len(s.ready) > 0; s.ready = s.ready[1:] {
			if op := s.ready[0]; s.canWait != nil && s.canWait[op.Index] && op.Action == plan.Delete {
				s.held = append(s.held, op)
			} else {
				s.start(op)
			}
		}
		if s.running == 0 && s.held != nil {
			s.ready, s.held, s.canWait = s.held, nil, nil
			continue
		}
		if s.running == 0 {
			slices.SortStableFunc(s.failures, func(a, b error) int { return addressOf(a).Compare(addressOf(b)) })
			return true
		}
		select {
		case n := <-s.r.news:
			if !n.ended {
				s.emit(n.op, Event{Kind: Progress, ID: n.id, Detail: n.detail})
				continue
			}
			s.running--
			s.end(n)
		case <-s.r.ctx.Done():
			return false
		}
	}
}

func addressOf(err error) graph.Address {
	failure, _ := errors.AsType[*Failure](err)
	return failure.Address
}

func (s *scheduler) start(op *plan.Operation) {
	if s.r.stack.Err() != nil {
		s.r.stop(ErrStopped)
	}
	if cause := cmp.Or(s.cause[op.Index], s.halt); cause != nil {
		s.emit(op, Event{Kind: Skipped, On: []graph.Address{cause.Address}, Detail: cause.Address.String() + " failed"})
		s.release(op, cause)
		return
	}
	t := &task{run: s.r, op: op, object: op.Object}
	if s.r.patience.Err() != nil {
		s.end(news{op: op, err: ErrStopped})
		return
	}
	s.started[op.Index] = time.Now()
	s.emit(op, Event{Kind: Started, ID: t.id()})
	if op.Action == plan.Join || op.Action == plan.Keep || op.Action == plan.Move {
		s.end(t.perform())
		return
	}
	s.running++
	go func() { t.tell(t.perform()) }()
}

func (s *scheduler) end(n news) {
	var cause *plan.Operation
	switch {
	case n.err == nil:
		s.succeeded[n.op.Index] = true
		s.emit(n.op, Event{Kind: Done, ID: n.id})
	case errors.Is(n.err, ErrStopped):
		s.stopped = true
		s.emit(n.op, Event{Kind: Skipped, ID: n.id, Detail: "the run was stopped"})
	default:
		if cause = n.op; s.cautious {
			s.halt = cmp.Or(s.halt, cause)
		}
		failure := &Failure{Address: n.op.Address, Action: n.op.Action, Message: n.err.Error()}
		if n.op.Action == plan.Check {
			failure.Action = n.op.Subject.Action
		}
		s.failures = append(s.failures, failure)
		s.emit(n.op, Event{Kind: Failed, ID: n.id, Detail: failure.Message})
	}
	s.release(n.op, cause)
}

// release lets go of what waits for op. cause is the failure that holds it back, if any.
func (s *scheduler) release(op, cause *plan.Operation) {
	for _, next := range s.dependants[op.Index] {
		if s.cause[next.Index] == nil {
			s.cause[next.Index] = cause
		}
		if s.waits[next.Index]--; s.waits[next.Index] == 0 {
			s.ready = append(s.ready, next)
		}
	}
}

func (s *scheduler) emit(op *plan.Operation, e Event) {
	if s.events == nil || !op.Visible() && e.Kind != Failed {
		return
	}
	e.Time, e.Elapsed = time.Now(), since(s.started[op.Index])
	e.Operation, e.Address, e.Action, e.Type = op.Index, op.Address, op.Action, op.Type
	s.events(e)
}
