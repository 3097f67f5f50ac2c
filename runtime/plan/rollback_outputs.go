package plan

import (
	"maps"
	"slices"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
)

// restoredOutputs is the graph.Pass of a rollback.
type restoredOutputs struct{ *rollback }

// Inputs is never called, since a rollback's inputs hold no unknown.
func (restoredOutputs) Inputs(n *graph.Node) (value.Value, error) { return n.Inputs, nil }

// Outputs returns the old outputs if the old objects are as they were. If not, it
// works out again each one for which the failed template can stand in for the old:
// the one that it gives the old value from the old objects. The rest are unknown.
func (r restoredOutputs) Outputs() []graph.Output {
	then, now := currentAttributes(slices.Collect(maps.Values(r.before.Objects))), currentAttributes(r.stack.Objects())
	intact := true
	for address, attributes := range then {
		intact = intact && value.Equal(attributes, now[address])
	}
	fromThen, fromNow := r.evaluate(then), r.evaluate(now)
	outputs := make([]graph.Output, len(r.before.Outputs))
	for i, old := range r.before.Outputs {
		outputs[i] = graph.Output{Name: old.Name, Description: old.Description, Value: value.Unknown(value.AnyKind, "")}
		switch again, ok := fromNow[old.Name]; {
		case old.Stale:
		case intact:
			outputs[i].Value = old.Value
		case ok && value.Equal(fromThen[old.Name], old.Value):
			outputs[i].Value = again.SecretIf(old.Value.HasSecret() && !again.HasSecret())
		}
	}
	return outputs
}

func currentAttributes(objects []state.Object) map[graph.Address]value.Value {
	attributes := map[graph.Address]value.Value{}
	for _, o := range objects {
		if o.Phase == state.Current {
			attributes[o.Address] = o.Attributes
		}
	}
	return attributes
}

// evaluate returns the outputs of the failed template for objects at their old addresses.
func (r restoredOutputs) evaluate(attributes map[graph.Address]value.Value) map[string]value.Value {
	facts := map[*graph.Node]value.Value{}
	for _, op := range r.failed.Operations {
		switch {
		case op.Node == nil:
		case !managed(op.Node):
			facts[op.Node] = op.Facts
		case op.MovedFrom.IsRoot():
			facts[op.Node] = attributes[op.Address]
		default:
			facts[op.Node] = attributes[op.MovedFrom]
		}
	}
	values := map[string]value.Value{}
	for _, output := range r.failed.Graph.Begin(r.failed.Stack, func(n *graph.Node) value.Value { return facts[n] }).Outputs() {
		if output.Err == nil {
			values[output.Name] = output.Value
		}
	}
	return values
}
