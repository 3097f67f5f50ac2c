package apply

import (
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
}

func newScheduler(r *run, events func(Event)) *scheduler {
	ops := r.plan.Operations
	s := &scheduler{
		r: r, events: events, waits: make([]int, len(ops)), dependants: make([][]*plan.Operation, len(ops)),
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
	return s
}

// run reports whether it saw every operation to its end, or was abandoned.
func (s *scheduler) run() bool {
	for {
		for ; len(s.ready) > 0; s.ready = s.ready[1:] {
			s.start(s.ready[0])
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
	if cause := s.cause[op.Index]; cause != nil {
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
		cause = n.op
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
