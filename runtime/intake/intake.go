// Package intake records objects that exist already as if the stack had made them
// from its template, so that the next plan changes nothing but their drift. Only
// Mark writes to the cloud.
package intake

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// Existing names the object of a resource.
type Existing struct {
	// ID is the driver's. For a type that is found by schema.ByNewID it may be empty
	// or in another form: the object is then the one with the natural key.
	ID string
	// Marker is the one that the object carries. If it is zero, the record gets a new one.
	Marker driver.Marker
	// Recorded has the attributes that the cloud does not show, with secrets marked.
	Recorded value.Value
	// InState keeps it in the state alone, whatever its type, with the Recorded attributes.
	InState bool
	// Foreign is set if stackc did not make it.
	Foreign bool
}

// Source names the object of a resource, or reports that it has none. It is called
// in dependency order. The inputs hold unknowns where they read one that had none.
type Source func(n *graph.Node, inputs value.Value) (_ Existing, ok bool, _ error)

// Result is a stack that is ready to be recorded.
type Result struct {
	// Missing lists the resources that have no object, in dependency order.
	Missing []*graph.Node
	// Unsettled has the properties of each object that read something missing. They
	// are not recorded, so the next plan takes them as changed.
	Unsettled map[graph.Address][]string
	// Plan has a Keep for each object, with its inputs, and the outputs.
	Plan *plan.Plan
}

type taker struct {
	ctx    context.Context
	cloud  driver.Cloud
	stack  *state.Stack
	look   *survey.Survey
	source Source
	result Result
	// taken has the type and id of each object so far, and owned the ids alone.
	taken map[[2]string]bool
	owned map[string]bool
}

// Take reads the object of each resource in g, through look. The stack must have
// no objects, and the lineage that it is to keep. It is not changed.
func Take(ctx context.Context, cloud driver.Cloud, stack *state.Stack, look *survey.Survey, g *graph.Graph, source Source) (*Result, diag.List) {
	t := &taker{
		ctx: ctx, cloud: cloud, stack: stack, look: look, source: source,
		result: Result{Unsettled: map[graph.Address][]string{}}, taken: map[[2]string]bool{}, owned: map[string]bool{},
	}
	t.listAhead(g)
	var problems diag.List
	if t.result.Plan, problems = plan.Assume(ctx, cloud, stack, g, t.take); t.result.Plan == nil {
		return nil, problems
	}
	return &t.result, problems
}

// Record puts the result in the stack that it was taken for.
func (r *Result) Record(e *state.Edit) {
	r.Plan.Begin(e)
	for _, op := range r.Plan.Operations {
		if op.Action == plan.Keep {
			e.Put(op.Object)
		}
	}
	e.PruneJoins()
	outputs := make([]state.Output, len(r.Plan.Outputs))
	for i, output := range r.Plan.Outputs {
		outputs[i] = state.Output{Name: output.Name, Description: output.Description, Value: output.Value}
	}
	e.SetOutputs(outputs)
}

// listAhead lists side by side the types that the walk would list one by one.
func (t *taker) listAhead(g *graph.Graph) {
	types := map[string]bool{}
	for _, n := range g.Nodes {
		if n.Kind == graph.Resource && n.Settings.ExternalID == "" && n.Type.FoundBy != schema.InState {
			types[n.Type.Name] = true
		}
	}
	names := slices.Collect(maps.Keys(types))
	survey.Each(len(names), func(i int) { _, _ = t.look.List(names[i]) }) // whoever needs it reports a failure
}

func (t *taker) take(op *plan.Operation) error {
	n, o := op.Node, op.Object
	existing, ok, err := t.source(n, op.Inputs)
	if existing.InState {
		o.FoundBy = schema.InState
	}
	if existing.Foreign {
		o.Marker = o.Marker.Late()
	}
	o.Marker = cmp.Or(existing.Marker, o.Marker)
	request := o.Ref()
	request.ID, request.Inputs, request.Reads, request.Recorded = existing.ID, op.Inputs, n.Reads, existing.Recorded
	seen := driver.Observation{Status: driver.Ready}
	if err == nil && ok && o.InCloud() {
		seen, err = t.observe(n.Type, request)
	}
	switch {
	case err != nil:
		return err
	case !ok || seen.Status == driver.Gone:
		t.result.Missing = append(t.result.Missing, n)
		return nil
	case seen.Status == driver.Busy:
		return fmt.Errorf("it is busy (%s); try again when it has settled", seen.Detail)
	}
	if request.ID = seen.ID; existing.Foreign && o.InCloud() {
		if o.Inherited, err = t.inherit(request); err != nil {
			return err
		}
	}
	t.taken[[2]string{o.Type, seen.ID}], t.owned[seen.ID] = true, true
	t.settle(op, o, seen, existing.Recorded)
	return nil
}

// settle makes op keep o, as an apply would have left it.
func (t *taker) settle(op *plan.Operation, o state.Object, seen driver.Observation, recorded value.Value) {
	n := op.Node
	known := value.Map(slices.DeleteFunc(op.Inputs.Entries(), func(e value.Entry) bool {
		if e.Value.HasUnknown() {
			t.result.Unsettled[n.Address] = append(t.result.Unsettled[n.Address], e.Key)
		}
		return e.Value.HasUnknown()
	})...)
	attributes := survey.Attributes(n.Type, seen, op.Inputs, recorded)
	if _, ok := attributes.Lookup(schema.ID); !ok {
		attributes = attributes.With(schema.ID, value.String(cmp.Or(seen.ID, o.Name)))
	}
	// Where the template gives no name, the object keeps the one that it has.
	if name := attributes.Get("name"); schema.IsSet(name) && !name.HasSecret() && !schema.IsSet(op.Inputs.Get("name")) {
		o.Name = name.Text()
	}
	o.ID, o.Phase, o.Failed = seen.ID, state.Current, seen.Status == driver.Failed
	o.Inputs, o.Attributes = t.stack.RecordInputs(known, state.Inputs{}, nil), survey.Storable(n.Type, attributes)
	o.Claims, o.Needs = plan.Claims(t.stack, n.Type, known), op.Needs
	op.Action, op.IsNew, op.Object, op.Seen, op.Facts = plan.Keep, false, o, seen, survey.Facts(attributes, n.Reads)
}

func (t *taker) inherit(object driver.Object) (value.Value, error) {
	d, err := t.cloud.Driver(t.ctx, object.Type)
	if heir, ok := d.(driver.Heir); ok && !object.Inputs.HasUnknown() {
		return heir.Inherit(t.ctx, object, func(id string) bool { return t.owned[id] })
	}
	return value.Null, err
}
