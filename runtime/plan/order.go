package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// Every rule of order is here, in clearing.go or in batch.go. The usual flow is create, repoint, delete.
// A claim turns it round for some objects, which makes the other rules contradict
// each other, so each link has a strength and the weakest in a cycle give way.

type strength uint8

const (
	// tidy links hold a batch for a delete that awaits a signal, and so perhaps that batch.
	tidy strength = iota
	// wary links keep an old object until the successors of its users are ready.
	wary
	// thrifty links keep an outage short or the use of quota low.
	thrifty
	// courteous links let the dependants of an object that goes first leave it before then.
	courteous
	// informed links let an attribute settle before it is read.
	informed
	// batched links make a change roll through a group.
	batched
	// recorded links remove objects in the reverse of the order that made them.
	recorded
	// firm links never give way.
	firm
)

type link struct {
	to       *Operation
	strength strength
}

func (op *Operation) waitFor(other *Operation, s strength) {
	op.links = append(op.links, link{other, s})
}

func (p *planner) order() bool {
	removals := slices.Clone(p.Operations[len(p.ofNode):])
	p.handOver(removals)
	p.checkParts(removals)
	p.orderRereads()
	users := p.findUsers(removals)
	early := p.orderEarly(removals, users)
	p.refuseInUse(removals, users, early)
	p.orderRemovals(removals, early)
	p.orderBatches(removals, early)
	sorted, cycle := untangle(p.Operations, p.gaveWay)
	if cycle != nil {
		var names []string
		for _, op := range cycle {
			if op.Visible() {
				names = append(names, op.Address.String())
			}
		}
		p.errorf(diag.Cycle, source.Range{}, "the changes to %s cannot be put in order: each needs something that another must give up first", list(names)).
			hint("make the change in two deploys, the first of which lets go of it")
		return false
	}
	p.Operations = sorted
	return true
}

func (p *planner) gaveWay(l link) {
	if l.strength == batched {
		group := l.to.Address
		p.warnf(diag.Unbatched, p.declared[group].Range, "the members of %s cannot change in batches, "+
			"because something that several of them use must be deleted before it is replaced", group)
	}
}

// orderRereads makes whatever may read a followed attribute wait for it. There is
// no telling which unknown is which, so that is every dependant that has any.
func (p *planner) orderRereads() {
	if len(p.outlooks) == 0 {
		return
	}
	// settled holds what a reader of each node waits for, if anything.
	settled := make([]*Operation, len(p.ofNode))
	for i, op := range p.ofNode {
		passesOn := op.Node.Kind != graph.Resource && op.Node.Kind != graph.Lookup
		for _, edge := range op.Node.Deps {
			switch before := settled[edge.To.Index]; {
			case before == nil:
			case passesOn:
				if settled[i] == nil {
					settled[i] = p.add(&Operation{Action: Join})
				}
				settled[i].waitFor(before, firm)
			case op.Inputs.HasUnknown():
				op.waitFor(before, informed)
			}
		}
		if !passesOn {
			settled[i] = p.reread(op)
		}
	}
}

// orderRemovals makes each removal wait until nothing needs its object.
func (p *planner) orderRemovals(removals []*Operation, early map[*Operation]bool) {
	if len(removals) == 0 {
		return
	}
	// leavers holds, for each object and join, what ends the recorded needs of it.
	leavers := map[string][]*Operation{}
	for _, e := range p.entries {
		for _, need := range e.Object.Needs {
			leavers[need] = append(leavers[need], p.ofToken[e.Object.Token()])
		}
	}
	joins := map[string]*Operation{}
	for id, needs := range p.stack.Joins() {
		joins[id] = p.add(&Operation{Action: Join})
		for _, need := range needs {
			leavers[need] = append(leavers[need], joins[id])
		}
	}
	for id, join := range joins {
		for _, leaver := range leavers[id] {
			join.waitFor(leaver, recorded)
			join.waitForSuccessor(leaver)
		}
	}
	awaited := p.awaitedSignals()
	for _, op := range removals {
		s := recorded
		if early[op] {
			s = courteous
		} else if op.Seen.Status == driver.Ready {
			// A successor that is to signal does not work until it has.
			for _, heard := range awaited[op.Address] {
				op.waitFor(heard, wary)
				op.awaitsSignal = true
			}
		}
		for _, leaver := range leavers[op.Object.Token()] {
			if op.waitFor(leaver, s); !early[op] {
				op.waitForSuccessor(leaver)
			}
		}
		orderReplacement(op, early[op])
	}
}

// waitForSuccessor covers a user that goes before its successor comes, and so
// whose own removal does not show that the successor works.
func (op *Operation) waitForSuccessor(leaver *Operation) {
	if leaver.PartOf != nil {
		op.waitFor(leaver.PartOf, wary)
	}
}

// orderReplacement relates the removal of an object to the creation of its successor.
func orderReplacement(removal *Operation, early bool) {
	switch successor := removal.PartOf; {
	case successor == nil || removal.wasGone():
	case early:
		successor.DeletesFirst = true
	case removal.Object.Phase == state.Pending && removal.Seen.Status == driver.Failed:
		successor.DeletesFirst = true
		successor.waitFor(removal, thrifty)
	default:
		removal.waitFor(successor, firm)
	}
}
