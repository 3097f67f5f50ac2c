package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// The inputs of a recovered object are only what a template and some params said
// after the loss. A difference from them may be no change at all, so it is no
// ground for wiping the object until a deploy has agreed with them.

// guardRecovered refuses to wipe a recovered object unasked, and confirms the others.
func (p *planner) guardRecovered() {
	for _, op := range p.ofNode {
		if !managed(op.Node) {
			continue
		}
		for _, e := range p.at[op.Address] {
			switch o := e.Object; {
			case !o.Recovered || o.Phase != state.Current:
			case op.Action == Replace || op.Action == Rebuild:
				if o.FoundBy == schema.ByMarker && e.Seen.Status != driver.Failed && !p.forced[op.Node] {
					p.refuseWipe(op)
				}
			case op.Object.Token() == o.Token() && !op.ignoresUnrecorded():
				o.Recovered, op.Object.Recovered = false, false
				p.amended = append(p.amended, o)
			}
		}
	}
}

// ignoresUnrecorded reports whether only @ignore_changes hides that a value is lost.
func (op *Operation) ignoresUnrecorded() bool {
	return slices.ContainsFunc(op.Node.Settings.IgnoreChanges, func(name string) bool {
		return op.Object.Inputs.Masked.Get(name).IsNull() && !op.Node.Inputs.Get(name).IsNull()
	})
}

func (p *planner) refuseWipe(op *Operation) {
	if p.Withheld = append(p.Withheld, op.Address); p.options.ListWithheld {
		return
	}
	fate := "replaced"
	if op.Action == Rebuild {
		fate = "rebuilt"
	}
	p.errorf(diag.Recovered, op.Node.Range, "the state of %s was recovered, and it would be %s because %s", op.Address, fate, op.Reason).
		hint("to keep it, run stackc recover again with the params and secrets that it was made with, or put the property in "+
			"@ignore_changes; to have a new one, pass --replace %s", op.Address)
}

// IsGeneratedLike reports whether two names differ only as two that stackc or
// Heat generates for one resource do.
func IsGeneratedLike(name, generated string) bool {
	stem := len(generated) - randomSuffix
	return stem > 0 && len(name) == len(generated) && name[:stem] == generated[:stem]
}
