package plan

import (
	"context"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/survey"
)

// checkInputs has the drivers look at all that is known of what will be sent.
func (p *planner) checkInputs() {
	failures := make([]error, len(p.ofNode))
	survey.Each(len(p.ofNode), func(i int) { failures[i] = p.ofNode[i].CheckInputs(p.ctx, p.cloud, p.ofNode[i].Inputs) })
	// The members of a group mostly share their mistakes.
	type mistake struct {
		at      source.Range
		message string
	}
	reported := map[mistake]bool{}
	for i, err := range failures {
		if op := p.ofNode[i]; err != nil && !reported[mistake{op.Node.Range, err.Error()}] {
			reported[mistake{op.Node.Range, err.Error()}] = true
			p.cloudFailure(op.Node.Range, op.Address.String(), err).d.Code = diag.BadValue
		}
	}
}

// checkNames refuses a name that an object outside the stack has.
func (p *planner) checkNames() {
	own := map[string]bool{}
	for _, e := range p.entries {
		own[e.Object.ID] = true
	}
	survey.Each(len(p.ofNode), func(i int) {
		op := p.ofNode[i]
		if !op.IsNew || !op.Object.InCloud() {
			return
		}
		namer, ok := driverAs[driver.Namer](p.ctx, p.cloud, op.Type)
		if !ok {
			return
		}
		for _, held := range op.Node.Type.Holds(op.Inputs) {
			if name := held.Values[0]; !name.HasUnknown() {
				if id := namer.Holder(p.ctx, name); id != "" && !own[id] {
					p.errorf(diag.ClaimConflict, op.Node.Range, "%s needs the %s %s, which is taken by one that is not this stack's", op.Address, held.What, name).
						hint("that one is left alone: choose another name, or use it through @external_id")
				}
			}
		}
	})
}

// CheckInputs asks a driver.Checker about those of inputs that the operation sends.
func (op *Operation) CheckInputs(ctx context.Context, cloud driver.Cloud, inputs value.Value) error {
	object := op.Object.Ref()
	if object.Inputs = op.Sent(inputs); object.Inputs.Len() == 0 || !op.Object.InCloud() {
		return nil
	}
	if checker, ok := driverAs[driver.Checker](ctx, cloud, op.Type); ok {
		return checker.Check(ctx, object)
	}
	return nil
}

// Sent returns those of inputs that the operation sends to the cloud.
func (op *Operation) Sent(inputs value.Value) value.Value {
	if op.sendsCreate() {
		return inputs
	}
	var entries []value.Entry
	for _, update := range op.Updates {
		entries = append(entries, value.Entry{Key: update.Property, Value: inputs.Get(update.Property)})
	}
	return value.Map(entries...)
}
