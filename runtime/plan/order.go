package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// Every rule of order is in this file. The usual flow is create, repoint, delete.
// A claim turns it round for some objects, which makes the other rules contradict
// each other, so each link has a strength and the weakest in a cycle give way.

type strength uint8

const (
	// thrifty links keep an outage short or the use of quota low.
	thrifty strength = iota
	// courteous links let the dependants of an object that goes first leave it before then.
	courteous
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
	early := p.orderClaims(removals)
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

// Claims returns the fingerprints of what an object with these known inputs holds.
func Claims(stack *state.Stack, t *schema.Type, inputs value.Value) []string {
	var claims []string
	for _, held := range t.Holds(inputs) {
		claims = append(claims, stack.Fingerprint(claimValue(held)))
	}
	return claims
}

func claimValue(held schema.Held) value.Value {
	return value.List(append([]value.Value{value.String(held.What)}, held.Values...)...)
}

// wants returns what each thing that op's object will hold is called, by every
// fingerprint that it may have. What is still unknown is new, so nobody has it.
func (p *planner) wants(op *Operation) map[string]string {
	wanted := map[string]string{}
	for _, held := range op.Node.Type.Holds(op.Inputs) {
		if v := claimValue(held); !v.HasUnknown() {
			for _, fingerprint := range p.stack.Fingerprints(v) {
				wanted[fingerprint] = held.What
			}
		}
	}
	return wanted
}

// orderClaims makes whatever takes a claim wait for its holder to give it up,
// and returns the deletes that must therefore come early.
func (p *planner) orderClaims(removals []*Operation) map[*Operation]bool {
	givers := p.givers(removals)
	var first []*Operation
	for _, op := range p.ofNode {
		if len(givers) == 0 || !op.creates() && op.Updates == nil {
			continue
		}
		for claim, what := range p.wants(op) {
			for _, giver := range givers[claim] {
				if giver.Action == Forget {
					p.errorf(diag.ClaimConflict, op.Node.Range, "%s needs the %s that the old %s holds, which is to be left in the cloud", op.Address, what, giver.Address).
						hint("give it another %s, or let the old one be deleted", what)
				}
				op.waitFor(giver, firm)
				if giver.Action == Delete {
					first = append(first, giver)
				}
			}
		}
	}
	return withUsers(first, removals)
}

// givers returns the operations that give up each claim.
func (p *planner) givers(removals []*Operation) map[string][]*Operation {
	givers := map[string][]*Operation{}
	give := func(op *Operation, kept map[string]string) {
		for _, claim := range op.Object.Claims {
			if kept[claim] == "" {
				givers[claim] = append(givers[claim], op)
			}
		}
	}
	for _, op := range removals {
		if !op.wasGone() {
			give(op, nil)
		}
	}
	for _, op := range p.ofNode {
		if op.Updates != nil {
			give(op, p.wants(op))
		}
	}
	return givers
}

// withUsers adds to the deletes that come first those of the objects that name
// them by id, since a cloud refuses to delete what is in use. An object that only
// read an attribute stays until its own successor is ready.
func withUsers(first, removals []*Operation) map[*Operation]bool {
	if len(first) == 0 {
		return nil
	}
	users := map[string][]*Operation{}
	for _, op := range removals {
		for v := range op.Object.Inputs.Masked.Walk() {
			if text := v.Text(); text != "" && op.Action == Delete && !op.wasGone() {
				users[text] = append(users[text], op)
			}
		}
	}
	early := map[*Operation]bool{}
	for ; len(first) > 0; first = first[1:] {
		op := first[0]
		if early[op] {
			continue
		}
		early[op] = true
		for _, user := range users[op.Object.ID] {
			if user.Object.ID != op.Object.ID { // an id can be one of the object's own inputs
				op.waitFor(user, recorded)
				first = append(first, user)
			}
		}
	}
	return early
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
		}
	}
	for _, op := range removals {
		s := recorded
		if early[op] {
			s = courteous
		}
		for _, leaver := range leavers[op.Object.Token()] {
			op.waitFor(leaver, s)
		}
		orderReplacement(op, early[op])
	}
}

// orderReplacement relates the removal of an object to the creation of its successor.
func orderReplacement(removal *Operation, early bool) {
	switch successor := removal.PartOf; {
	case successor == nil || removal.wasGone():
	case early:
		// It need not go until all else is ready for its successor.
		successor.DeletesFirst = true
		for _, l := range successor.links[:len(successor.Node.Deps)] {
			removal.waitFor(l.to, thrifty)
		}
	case removal.Object.Phase == state.Pending && removal.Seen.Status == driver.Failed:
		successor.DeletesFirst = true
		successor.waitFor(removal, thrifty)
	default:
		removal.waitFor(successor, firm)
	}
}

// rollout is what happens inside one member of a group.
type rollout struct {
	// disruptive operations wait for the member's turn.
	disruptive []*Operation
	// cleanup deletes what they replaced.
	cleanup []*Operation
	creates bool
}

func (p *planner) orderBatches(removals []*Operation, early map[*Operation]bool) {
	members := map[*graph.Node]*rollout{}
	note := func(n *graph.Node, add func(*rollout)) {
		for ; n.Parent != nil; n = n.Parent {
			if n.Parent.Kind == graph.Group {
				if members[n] == nil {
					members[n] = &rollout{}
				}
				add(members[n])
			}
		}
	}
	for _, op := range p.ofNode {
		if op.disrupts {
			note(op.Node, func(r *rollout) { r.disruptive = append(r.disruptive, op) })
		} else if op.creates() {
			note(op.Node, func(r *rollout) { r.creates = true })
		}
	}
	for _, op := range removals {
		switch {
		case op.PartOf == nil || !op.PartOf.disrupts:
		case early[op]:
			note(op.PartOf.Node, func(r *rollout) { r.disruptive = append(r.disruptive, op) })
		default:
			note(op.PartOf.Node, func(r *rollout) { r.cleanup = append(r.cleanup, op) })
		}
	}
	for _, n := range p.nodes() {
		if n.Kind == graph.Group && len(members) > 0 {
			p.roll(n, members)
		}
	}
}

// roll sends a disruptive change through a group a batch at a time. Members that
// are missing or broken come before any batch: a rollout that stopped at one
// must not take down another until that one works.
func (p *planner) roll(group *graph.Node, members map[*graph.Node]*rollout) {
	var disrupted []*graph.Node
	gate := p.add(&Operation{Action: Join, Address: group.Address})
	for _, member := range group.Members {
		switch r := members[member]; {
		case r == nil:
		case r.disruptive != nil:
			disrupted = append(disrupted, member)
		case r.creates:
			gate.waitFor(p.ofNode[member.Index], firm)
		}
	}
	for batch := range slices.Chunk(disrupted, max(group.Settings.Batch, 1)) {
		next := p.add(&Operation{Action: Join, Address: group.Address})
		for _, member := range batch {
			for _, op := range members[member].disruptive {
				op.waitFor(gate, batched)
			}
			next.waitFor(p.ofNode[member.Index], firm)
			for _, op := range members[member].cleanup {
				next.waitFor(op, thrifty)
			}
		}
		gate = next
	}
}
