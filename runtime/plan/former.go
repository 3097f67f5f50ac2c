package plan

import (
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// WithFormer returns what survey.Attributes must look for in seen: the inputs,
// and any secret that the object was sent before and still shows. The search is
// slow, so it is made only where a property that held a secret has changed.
func (p *Plan) WithFormer(stack *state.Stack, o state.Object, inputs value.Value, seen driver.Observation) value.Value {
	for name := range o.Inputs.Fingerprints {
		if !stack.SameInput(o.Inputs, name, inputs.Get(name)) {
			return value.List(inputs, p.Secrets.Found(seen.Attributes))
		}
	}
	return inputs
}
