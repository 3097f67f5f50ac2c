package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// Destroying is the reason for the ordinary operations of a destroy.
const Destroying = "the stack is being destroyed"

// removeLeftovers plans to let go of each recorded object that no resource kept.
func (p *planner) removeLeftovers() {
	external, vacancies := p.externalIDs(), p.vacancies()
	for i := range p.entries {
		if e := &p.entries[i]; p.ofToken[e.Object.Token()] == nil {
			// The id that templates see is not always the one that the driver goes by.
			o := e.Object
			named := external[externalID{o.Type, o.ID}] || external[externalID{o.Type, o.Attributes.Get("id").Text()}]
			p.ofToken[o.Token()] = p.remove(e, named, p.vacancyOf(o, vacancies))
		}
	}
}

type externalID struct{ typeName, id string }

func (p *planner) externalIDs() map[externalID]bool {
	ids := map[externalID]bool{}
	for _, n := range p.nodes() {
		if n.Kind == graph.Resource && !managed(n) {
			ids[externalID{n.Type.Name, n.Settings.ExternalID}] = true
		}
	}
	return ids
}

func (p *planner) remove(e *survey.Entry, external bool, vacancy graph.Vacancy) *Operation {
	o := e.Object
	op := p.add(&Operation{
		Action: Delete, Address: o.Address, Type: o.Type, Object: o, Seen: e.Seen, PartOf: p.replacedBy[o.Token()],
	})
	op.Reason = p.whyRemove(op, vacancy)
	// What never came to work holds nothing to keep or to protect.
	stillborn := o.Phase == state.Pending && (o.Failed || o.Incomplete || o.InDoubt())
	switch {
	case e.Seen.Status == driver.Gone:
		return op
	case external:
		op.Action, op.Reason = Forget, "an @external_id now names it"
		return op
	case !stillborn && o.InCloud() && (o.Retain || vacancy.Retain):
		op.Action, op.Reason = Forget, op.Reason+", and its @deletion_policy is retain"
	default:
		op.Destructive = true
	}
	if (o.Protect || vacancy.Protect) && o.Phase != state.Deposed && !stillborn {
		if op.PartOf != nil {
			p.refuseProtected(o.Address, "replaced", op.PartOf.Reason)
		} else {
			p.refuseProtected(o.Address, "removed", op.Reason)
		}
	}
	return op
}

func (p *planner) whyRemove(op *Operation, vacancy graph.Vacancy) string {
	n := p.declared[op.Address]
	switch {
	case op.Object.InDoubt():
		return "an earlier run may have created it"
	case op.Seen.Status == driver.Gone:
		return "it is gone already, and only its record is left"
	case op.PartOf != nil:
		return "it is being replaced"
	case p.Graph == nil:
		return Destroying
	case op.Object.Phase == state.Deposed:
		return "an earlier run replaced it or began to delete it"
	case n != nil && managed(n):
		return "an earlier run began to create it, and it is not wanted now"
	case vacancy.Off:
		return "the @condition of " + vacancy.Address.String() + " is false"
	}
	for group := range op.Address.Memberships() {
		if p.declared[group] != nil && p.declared[op.Address] == nil {
			return "the group " + group.String() + " no longer has it"
		}
	}
	return "it is no longer in the template"
}

func (p *planner) vacancies() map[graph.Address]graph.Vacancy {
	if p.Graph == nil {
		return nil
	}
	byAddress := make(map[graph.Address]graph.Vacancy, len(p.Graph.Vacancies))
	for _, v := range p.Graph.Vacancies {
		byAddress[v.Address] = v
	}
	return byAddress
}

// vacancyOf returns the innermost place that an object is being taken from, so that
// a safeguard counts even if it comes in the deploy that takes the object away.
func (p *planner) vacancyOf(o state.Object, vacancies map[graph.Address]graph.Vacancy) (innermost graph.Vacancy) {
	if p.declared[o.Address] != nil || o.Phase == state.Deposed {
		return innermost
	}
	for address := range o.Address.Enclosing() {
		if v, ok := vacancies[address]; ok {
			innermost = v
		}
	}
	return innermost
}

func (p *planner) refuseProtected(address graph.Address, fate, reason string) {
	at, hint := source.Range{}, "deploy it once with @protect = false first"
	if n := p.declared[address]; n != nil {
		at, hint = n.Range, "undo the change, or take @protect off it"
		if slices.ContainsFunc(p.at[address], func(e *survey.Entry) bool { return e.Seen.Status == driver.Failed }) {
			hint = "repair it in the cloud, or take @protect off it to have it replaced"
		}
	}
	p.errorf(diag.Protected, at, "%s is protected, but would be %s because %s", address, fate, reason).hint("%s", hint)
}
