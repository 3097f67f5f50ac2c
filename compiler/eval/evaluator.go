package eval

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

type passKind uint8

const (
	firstPass passKind = iota
	genericPass
	laterPass
)

// evaluator is one pass over a stack.
type evaluator struct {
	*stack
	*reporter
	kind     passKind
	identity graph.Stack
	facts    graph.Facts
	// readsProject is set once stack.project_id has been read.
	readsProject bool
	// uncertain is set once something that the structure depends on has been unknown.
	uncertain bool

	cells map[cellKey]*cell
	// hidden holds the edges for each list or map of handles that an unknown has
	// hidden. As a key, a value stands for its identity and not its content.
	hidden map[value.Value][]graph.Edge
	// configs holds, by its sameness, each id of a config that has been read.
	configs map[string]*instance
	// worked holds what has been made of large values, and searched the indexes of lists.
	worked   map[work]value.Value
	searched map[value.Value]map[string]bool
	// promised holds the labels of the unknowns that will be neither "" nor null.
	promised map[string]bool
	// active are the cells being computed, outermost first.
	active []*cell
	// trace is of the expression being evaluated.
	trace trace
	// doubts counts the enclosing branches that may never be taken.
	doubts int

	steps, depth int
	exhausted    bool
}

func newEvaluator(s *stack, kind passKind) *evaluator {
	return &evaluator{
		stack: s, reporter: newReporter(), kind: kind,
		identity: graph.Stack{Name: s.StackName},
		cells:    map[cellKey]*cell{},
		worked:   map[work]value.Value{},
		searched: map[value.Value]map[string]bool{},
		promised: map[string]bool{},
		hidden:   map[value.Value][]graph.Edge{},
		configs:  map[string]*instance{},
	}
}

// trace is what evaluating something touched.
type trace struct {
	edges []graph.Edge
	// open is set if an unknown came from a missing param or from what the checker
	// has refused, and so might be known under other circumstances.
	open bool
	// argument is the property of a module call through which an unknown came in.
	argument source.Range
	// failure is the first error outside the branches that are in doubt.
	failure *diag.Diagnostic
}

// traced runs compute and returns its trace, which the caller's does not gain.
func (e *evaluator) traced(compute func()) trace {
	outer := e.trace
	e.trace = trace{}
	compute()
	inner := e.trace
	e.trace = outer
	return inner
}

// withoutEdges runs compute and keeps all of its trace but the edges.
func (e *evaluator) withoutEdges(compute func()) {
	before := len(e.trace.edges)
	compute()
	e.trace.edges = e.trace.edges[:before]
}

func (e *evaluator) waitFor(node *graph.Node, at source.Range) {
	if e.kind == firstPass {
		e.trace.edges = append(e.trace.edges, graph.Edge{To: node, Range: at})
	}
}

// undecided returns an unknown that the cloud is not to blame for.
func (e *evaluator) undecided(kind value.Kind) value.Value {
	e.trace.open = true
	return value.Unknown(kind, "")
}

// cellKey identifies a value that is computed once a pass: a declaration or an
// expression in a scope, or in one instance there.
type cellKey struct {
	scope    *scope
	instance *instance
	node     ast.Node
}

type cell struct {
	value value.Value
	trace trace
	done  bool
	// name and use describe the cell in a cycle. One without a name is not shown.
	name string
	use  source.Range
}

// once returns what compute gives, which it calls only the first time.
func (e *evaluator) once(key cellKey, name string, use source.Range, compute func() value.Value) value.Value {
	c := e.cells[key]
	switch {
	case c == nil:
		c = &cell{name: name, use: use}
		e.cells[key], e.active = c, append(e.active, c)
		c.trace = e.traced(func() { c.value = compute() })
		c.trace.edges = e.gather(c.trace.edges, use)
		c.done, e.active = true, e.active[:len(e.active)-1]
	case !c.done:
		return e.fail(e.describeCycle(c, use))
	}
	e.trace.edges = append(e.trace.edges, c.trace.edges...)
	e.trace.open = e.trace.open || c.trace.open
	if c.trace.argument.IsValid() && c.value.HasUnknown() {
		e.trace.argument = c.trace.argument
	}
	if c.trace.failure != nil {
		e.report(c.trace.failure)
	}
	return c.value
}

func (e *evaluator) describeCycle(start *cell, closing source.Range) *diag.Diagnostic {
	var steps []graph.CycleStep
	for _, c := range e.active[slices.Index(e.active, start):] {
		if c.name == "" {
			continue
		}
		if len(steps) > 0 {
			steps[len(steps)-1].At = c.use
		}
		steps = append(steps, graph.CycleStep{Name: c.name, How: "needs", At: closing})
	}
	return graph.Cycle(steps)
}

// spend counts work against the pass's budget, and reports whether any is left.
func (e *evaluator) spend(steps int, at ast.Node) bool {
	if e.steps += steps; !e.exhausted && (e.steps > maxSteps || e.depth > maxDepth) {
		e.exhaust(diag.Errorf(diag.Limit, at.Range(), "the template takes more work to evaluate than stackc allows").
			WithHint("look for loops inside loops, or a very long chain of lets"))
	}
	return !e.exhausted
}

// exhaust ends the pass: from now on every expression is unknown.
func (e *evaluator) exhaust(d *diag.Diagnostic) {
	e.add(d)
	e.exhausted = true
}

// bounded returns v unless it is past the limits on a value.
func (e *evaluator) bounded(v value.Value, at ast.Node) value.Value {
	switch {
	case v.Size() > value.MaxSize:
		return e.fail(diag.Errorf(diag.Limit, at.Range(), "this value is larger than the limit of %d MiB", value.MaxSize>>20).
			WithHint("look for a value that is repeated inside itself"))
	case v.Depth() > value.MaxDepth:
		return e.fail(diag.Errorf(diag.Limit, at.Range(), "this value nests deeper than the limit of %d levels", value.MaxDepth).
			WithHint("flatten it"))
	}
	return v
}
