// Package apply carries out a plan. It chooses no action: it starts each
// operation the moment that those before it have ended, fills in what was
// unknown, and records what it means to do before it asks the cloud.
package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-multierror"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/watch"
)

// Options connect a run to its user.
type Options struct {
	// Stop, once closed, starts no more work and ends the waits. Requests that
	// are already out return and are recorded. To abandon those too, end the context.
	Stop <-chan struct{}
	// Events is called for each event in turn, on the goroutine that called Run.
	Events func(Event)
	// Cautious keeps a run fit to be undone. Nothing starts after a failure, and a
	// delete that nothing else waits for starts only once all else has succeeded.
	Cautious bool
}

// ErrStopped is among the errors of a run that was stopped or abandoned before its end.
var ErrStopped = errors.New("stopped before the end; the next run carries on from here")

// Failure is the error of one operation.
type Failure struct {
	Address graph.Address
	Action  plan.Action
	// Message has the cloud's own words and its request id, and no secret.
	Message string
}

func (f *Failure) Error() string {
	if strings.HasPrefix(f.Message, "cannot ") { // a driver's own words say more exactly what
		return fmt.Sprintf("%s: %s", f.Address, f.Message)
	}
	return fmt.Sprintf("%s: cannot %s: %s", f.Address, f.Action, f.Message)
}

type run struct {
	plan  *plan.Plan
	cloud driver.Cloud
	stack *state.Stack
	// ctx bounds the run, mandate its requests that change something, and patience all else.
	ctx, mandate, patience context.Context
	stop                   context.CancelCauseFunc
	// news carries what tasks have to say to the one goroutine that schedules them.
	news chan news

	mu   sync.Mutex
	pass graph.Pass
	// facts is indexed like Graph.Nodes.
	facts    []value.Value
	watchers map[string]*watch.Watcher
	keys     map[naturalKey]chan struct{}
	// doubted has the types of which a create that was in doubt may have made a twin.
	doubted map[string]bool
}

// Run applies a plan to the open stack that it was made from. Its error is a
// *multierror.Error with a *Failure for each operation that failed.
func Run(ctx context.Context, cloud driver.Cloud, stack *state.Stack, p *plan.Plan, options Options) error {
	patience, stop := context.WithCancelCause(ctx)
	defer stop(ErrStopped)
	mandate, revoke := context.WithCancel(driver.WithPermit(ctx, stack.ConfirmLock))
	defer revoke()
	r := &run{
		plan: p, cloud: cloud, stack: stack, ctx: ctx, mandate: mandate, patience: patience, stop: stop, news: make(chan news),
		watchers: map[string]*watch.Watcher{}, keys: map[naturalKey]chan struct{}{}, doubted: map[string]bool{},
	}
	select {
	case <-options.Stop:
		return combine(ErrStopped)
	default:
	}
	go func() {
		select {
		case <-options.Stop:
			stop(ErrStopped)
		case <-patience.Done():
		}
	}()
	go func() {
		// Without the lock, not even a create that has begun may send its next request.
		select {
		case <-stack.Lost():
			stop(ErrStopped)
			revoke()
		case <-mandate.Done():
		}
	}()
	if p.Graph != nil {
		r.facts = make([]value.Value, len(p.Graph.Nodes))
		r.beginPass()
	}
	// What an object was sent may be a secret of one that is now replaced.
	for _, o := range stack.Objects() {
		p.Secrets.Add(o.Attributes)
	}
	if err := stack.Save(p.Begin); err != nil {
		return combine(err)
	}
	s := newScheduler(r, options)
	if abandoned := !s.run(); abandoned {
		return combine(append(s.failures, ErrStopped)...)
	}
	problems := s.failures
	if r.patience.Err() == nil {
		problems = append(problems, r.sweep()...)
	}
	problems = append(problems, r.finish(s.succeeded)...)
	if err := stack.Flush(); err != nil {
		problems = append(problems, err)
	} else if s.stopped {
		problems = append(problems, ErrStopped)
	}
	return combine(problems...)
}

func combine(problems ...error) error {
	all := multierror.Append(nil, problems...)
	all.ErrorFormat = func(problems []error) string {
		lines := make([]string, len(problems))
		for i, err := range problems {
			lines[i] = err.Error()
		}
		return strings.Join(lines, "\n")
	}
	return all.ErrorOrNil()
}

// beginPass forgets all that has been evaluated, as is needed when a fact changes.
func (r *run) beginPass() {
	pass := r.plan.Graph.Begin(r.plan.Stack, r.factsOf)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pass = pass
}

func (r *run) inputsOf(n *graph.Node) (value.Value, error) {
	r.mu.Lock()
	pass := r.pass
	r.mu.Unlock()
	return pass.Inputs(n)
}

func (r *run) factsOf(n *graph.Node) value.Value {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.facts[n.Index]
}

func (r *run) setFacts(n *graph.Node, facts value.Value) {
	r.plan.Secrets.Add(facts)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.facts[n.Index] = facts
}

func (r *run) watcher(typeName string, d driver.Driver) *watch.Watcher {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watchers[typeName] == nil {
		r.watchers[typeName] = watch.New(r.patience, d)
	}
	return r.watchers[typeName]
}

// finish records the outputs, as far as they are known, and tidies the state.
func (r *run) finish(succeeded []bool) (problems []error) {
	complete := !slices.Contains(succeeded, false)
	var outputs []state.Output
	if r.plan.Graph != nil {
		r.assumeUnchanged(succeeded)
		outputs, problems = r.outputs(complete)
	}
	r.stack.Stage(func(e *state.Edit) {
		e.PruneJoins()
		if r.plan.Graph != nil {
			e.SetOutputs(outputs)
		} else if complete {
			e.Reset()
		}
	})
	return problems
}

// outputs evaluates the outputs. One that cannot be had keeps its last value, marked as stale.
func (r *run) outputs(complete bool) (outputs []state.Output, problems []error) {
	last := map[string]value.Value{}
	for _, output := range r.stack.Outputs() {
		last[output.Name] = output.Value
	}
	// The run's own pass may remember facts that have changed since.
	for _, output := range r.plan.Graph.Begin(r.plan.Stack, r.factsOf).Outputs() {
		o := state.Output{Name: output.Name, Description: output.Description, Value: output.Value}
		if output.Err != nil {
			if o.Value = value.Unknown(value.AnyKind, ""); complete {
				problems = append(problems, fmt.Errorf("output %s: %w", output.Name, output.Err))
			}
		}
		if old, ok := last[o.Name]; ok && o.Value.HasUnknown() && !old.HasUnknown() {
			o.Value, o.Stale = old.SecretIf(output.Value.HasSecret() && !old.HasSecret()), true
		}
		outputs = append(outputs, o)
	}
	return outputs, problems
}

// assumeUnchanged gives each node whose operation did not succeed the facts of
// the object that still stands at its address, if one does.
func (r *run) assumeUnchanged(succeeded []bool) {
	for i, op := range r.plan.Operations {
		switch {
		case succeeded[i]:
		case op.Action == plan.Reread:
			r.setFacts(op.Subject.Node, plan.Without(r.factsOf(op.Subject.Node), op.Followed))
		case op.Node != nil:
			r.setFacts(op.Node, r.standing(op))
		}
	}
}

func (r *run) standing(op *plan.Operation) value.Value {
	if op.Object.Phase == state.Pending {
		if old, ok := r.stack.Object(op.Supersedes); ok && old.Phase == state.Current && !old.Failed {
			return old.Attributes
		}
		return value.Null
	}
	facts := op.Facts
	// An update that never began has altered nothing.
	if o, ok := r.stack.Object(op.Object.Token()); ok && op.Updates != nil && o.Changing == nil && !o.Failed {
		for name, v := range op.Object.Attributes.All() {
			facts = facts.With(name, v)
		}
	}
	return facts
}

// since is time.Since, but zero for what has not started.
func since(start time.Time) time.Duration {
	if start.IsZero() {
		return 0
	}
	return time.Since(start)
}
