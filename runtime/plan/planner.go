package plan

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// Deploy plans to make a stack match a graph, which was expanded with
// stack.Prior. It returns every problem that it finds, and no plan if any is an error.
func Deploy(ctx context.Context, cloud driver.Cloud, stack *state.Stack, g *graph.Graph, options Options) (*Plan, diag.List) {
	return runPlanner(ctx, cloud, stack, g, options, (*planner).plan)
}

// Destroy plans to remove all of a stack, from its state alone.
func Destroy(ctx context.Context, cloud driver.Cloud, stack *state.Stack) (*Plan, diag.List) {
	return runPlanner(ctx, cloud, stack, nil, Options{}, (*planner).plan)
}

type planner struct {
	*Plan
	ctx     context.Context
	cloud   driver.Cloud
	stack   *state.Stack
	options Options
	survey  *survey.Survey
	// background is the requests that are made ahead of need.
	background sync.WaitGroup

	// inUse has the types to list, and is false for those that only remnants have.
	inUse   map[string]bool
	entries []survey.Entry
	// at holds the entries of each address, after moves.
	at        map[graph.Address][]*survey.Entry
	movedFrom map[graph.Address]graph.Address
	declared  map[graph.Address]*graph.Node
	forced    map[*graph.Node]bool
	renewals  map[*graph.Node]renewal
	outlooks  map[*graph.Node]*outlook
	// ofNode and reads are indexed like Graph.Nodes.
	ofNode []*Operation
	reads  []reading
	// ofToken holds the operation that keeps, changes or removes each recorded object.
	ofToken map[string]*Operation
	// replacedBy holds the operation that makes the successor of a recorded object.
	replacedBy map[string]*Operation

	mu       sync.Mutex
	problems diag.List
	exists   map[requirementKey]func() error
}

func runPlanner(ctx context.Context, cloud driver.Cloud, stack *state.Stack, g *graph.Graph, options Options, work func(*planner)) (*Plan, diag.List) {
	ctx, cancel := context.WithCancel(ctx)
	p := &planner{
		Plan: &Plan{
			Graph: g, Stack: graph.Stack{Name: stack.Name(), ID: stack.Lineage()}, Target: stack.Target(),
			Secrets: stack.Secrets(), joins: map[string][]string{},
		},
		ctx: ctx, cloud: cloud, stack: stack, options: options, survey: survey.New(ctx, cloud, stack),
		inUse: map[string]bool{}, ofToken: map[string]*Operation{}, replacedBy: map[string]*Operation{},
		exists: map[requirementKey]func() error{},
	}
	work(p)
	cancel()
	p.background.Wait()
	if p.problems.HasErrors() {
		return nil, p.problems.Sorted()
	}
	return p.Plan, p.problems.Sorted()
}

func (p *planner) plan() {
	objects := p.stack.Objects()
	for _, o := range objects {
		p.Secrets.Add(o.Attributes)
	}
	if p.Graph != nil {
		p.checkParams(len(objects) > 0)
	}
	if !p.logIn(objects) {
		return
	}
	for typeName := range p.inUse {
		p.background.Go(func() { _, _ = p.survey.List(typeName) }) // whoever needs it reports a failure
	}
	if p.Graph != nil {
		p.requireAhead(objects)
	}
	if !p.refresh(objects) {
		return
	}
	if p.Graph != nil {
		p.decideAll()
	}
	p.removeLeftovers()
	p.suggestRenames()
	if p.order() {
		p.preflight()
	}
}

func (p *planner) nodes() []*graph.Node {
	if p.Graph == nil {
		return nil
	}
	return p.Graph.Nodes
}

func inCloud(n *graph.Node) bool {
	return n.Kind == graph.Lookup || n.Kind == graph.Resource && n.Type.FoundBy != schema.InState
}

func managed(n *graph.Node) bool { return n.Kind == graph.Resource && n.Settings.ExternalID == "" }

// logIn finds the target, if the stack needs one, and the types to list.
func (p *planner) logIn(objects []state.Object) bool {
	for _, remnant := range p.stack.Remnants() {
		if remnant.Doubt {
			p.inUse[remnant.Type] = false
		}
	}
	for _, o := range objects {
		if o.InCloud() {
			p.inUse[o.Type] = true
		}
	}
	needed := p.stack.InCloud() || slices.ContainsFunc(p.nodes(), inCloud) || p.readsProject()
	if !needed && len(p.inUse) == 0 {
		return true
	}
	target, err := p.cloud.Target(p.ctx)
	if !needed && (err != nil || target != p.Target) {
		p.warnf(diag.Unrecorded, source.Range{}, "an earlier create was never answered, and without its cloud "+
			"there is no telling whether it took effect since").hint("run this again with the stack's credentials")
		clear(p.inUse)
		return true
	}
	if err != nil {
		p.cloudFailure(source.Range{}, "", err)
		return false
	}
	if err := p.stack.CheckTarget(target); err != nil {
		p.errorf(diag.WrongTarget, source.Range{}, "%v", err)
		return false
	}
	p.Target, p.Stack.ProjectID = target, target.ProjectID
	p.checkDrivers()
	return true
}

// readsProject reports whether stack.project_id makes a difference to the template.
func (p *planner) readsProject() bool {
	if p.Graph == nil {
		return false
	}
	results := func(project string) (all []value.Value) {
		stack := p.Stack
		stack.ProjectID = project
		pass := p.Graph.Begin(stack, func(*graph.Node) value.Value { return value.Null })
		for _, n := range p.Graph.Nodes {
			if n.Kind == graph.Resource {
				inputs, _ := pass.Inputs(n) // the real pass reports what is wrong
				all = append(all, inputs)
			}
		}
		for _, output := range pass.Outputs() {
			all = append(all, output.Value)
		}
		return all
	}
	// Text shows the known parts of a string that JSON gives up on.
	return !slices.EqualFunc(results(""), results("0"), func(a, b value.Value) bool {
		return slices.EqualFunc(slices.Collect(a.Walk()), slices.Collect(b.Walk()), func(a, b value.Value) bool {
			return a.IsUnknown() == b.IsUnknown() && a.Text() == b.Text()
		})
	})
}

// checkDrivers notes the types that the graph makes, and reports those that this cloud cannot have.
func (p *planner) checkDrivers() {
	first, made := map[string]*graph.Node{}, map[string]bool{}
	for _, n := range slices.Backward(p.nodes()) {
		if inCloud(n) {
			first[n.Type.Name], made[n.Type.Name] = n, made[n.Type.Name] || managed(n)
		}
	}
	names := slices.Collect(maps.Keys(first))
	failures := make([]error, len(names))
	survey.Each(len(names), func(i int) { _, failures[i] = p.cloud.Driver(p.ctx, names[i]) })
	for i, name := range names {
		if failures[i] != nil {
			p.cloudFailure(first[name].Range, first[name].Address.String(), failures[i])
		} else if made[name] {
			p.inUse[name] = true
		}
	}
}

// driverAs returns the driver of a type if it has the methods of T. That the
// cloud has no such driver has been reported already.
func driverAs[T any](ctx context.Context, cloud driver.Cloud, typeName string) (T, bool) {
	d, _ := cloud.Driver(ctx, typeName)
	able, ok := d.(T)
	return able, ok
}

// refresh reads the recorded objects, and expands the graph again if that has news for a group.
func (p *planner) refresh(recorded []state.Object) bool {
	var err error
	if p.entries, err = p.survey.Refresh(); err != nil {
		p.cloudFailure(source.Range{}, "", err)
		return false
	}
	news := false
	for i, e := range p.entries {
		if e.Object.Failed != recorded[i].Failed || e.Object.ID != recorded[i].ID {
			for range e.Object.Address.Memberships() {
				news = true
			}
		}
	}
	if news && p.Graph != nil && p.options.Expand != nil {
		var problems diag.List
		if p.Graph, problems = p.options.Expand(p.stack.PriorOf(p.objects())); p.Graph == nil {
			p.report(problems...)
			return false
		}
	}
	p.place()
	for i, e := range p.entries {
		was, is := recorded[i], e.Object
		if is.ID != was.ID || is.Failed != was.Failed || is.Address != was.Address ||
			is.Protect != was.Protect || is.Retain != was.Retain || is.Timeout != was.Timeout {
			p.amended = append(p.amended, is)
		}
		if is.Protect != was.Protect || is.Retain != was.Retain {
			p.Safeguards = append(p.Safeguards, is.Address)
		}
	}
	return true
}

func (p *planner) objects() []state.Object {
	objects := make([]state.Object, len(p.entries))
	for i, e := range p.entries {
		objects[i] = e.Object
	}
	return objects
}

func (p *planner) add(op *Operation) *Operation {
	op.Index = len(p.Operations)
	p.Operations = append(p.Operations, op)
	return op
}
