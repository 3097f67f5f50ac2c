package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// Every rule of order is in this file. The usual flow is create, repoint, delete.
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

// clearing is the deletes that come early, with all that they make way for.
type clearing struct {
	first []*Operation
	// ties joins, both ways, the operations that stand or fall together.
	ties map[*Operation][]*Operation
	// prepared has the links of each operation from before any was made to a delete.
	prepared map[*Operation][]link
}

// makeWay has a delete come before op.
func (c *clearing) makeWay(removal, op *Operation, s strength) {
	c.tie(removal, op)
	op.waitFor(removal, s)
	c.first = append(c.first, removal)
}

func (c *clearing) tie(removal, op *Operation) {
	if _, noted := c.prepared[op]; !noted {
		c.prepared[op] = slices.Clone(op.links)
	}
	c.ties[removal], c.ties[op] = append(c.ties[removal], op), append(c.ties[op], removal)
}

// orderEarly orders the deletes that must make way for something, and returns them.
func (p *planner) orderEarly(removals []*Operation, users map[*Operation][]*Operation) map[*Operation]bool {
	c := &clearing{ties: map[*Operation][]*Operation{}, prepared: map[*Operation][]link{}}
	p.orderClaims(c, removals)
	for _, op := range removals {
		for _, user := range users[op] {
			op.waitFor(user, recorded)
			// Left to choose, the cloud might put the user's successor there again.
			if successor := user.PartOf; successor != nil && !successor.leaves(op) {
				c.makeWay(op, successor, firm)
				if op.PartOf != nil {
					c.makeWay(op, op.PartOf, firm)
				}
			}
		}
	}
	early := c.withUsers(removals, users)
	p.orderChecks(c, removals)
	return early
}

// orderClaims makes whatever takes a claim wait for its holder to give it up.
func (p *planner) orderClaims(c *clearing, removals []*Operation) {
	givers, follows := p.givers(removals), map[*Operation]*Operation{}
takers:
	for _, op := range p.ofNode {
		if len(removals)+len(givers.byClaim) == 0 || !op.creates() && op.Updates == nil {
			continue
		}
		for claim, held := range p.wants(op) {
			for _, giver := range givers.of(op, claim, held) {
				switch giver.Action {
				case Delete:
					c.makeWay(giver, op, firm)
				case Forget:
					p.errorf(diag.ClaimConflict, op.Node.Range, "%s needs the %s that the old %s holds, which is to be left in the cloud", op.Address, held.What, giver.Address).
						hint("give it another %s, or let the old one be deleted", held.What)
					continue takers
				default:
					p.takeFrom(op, giver, follows)
				}
			}
		}
	}
}

// takeFrom has op wait for an update that gives up what it takes. If that would close
// a ring of such updates, op displaces the giver instead. follows has the links so far.
func (p *planner) takeFrom(op, giver *Operation, follows map[*Operation]*Operation) {
	if _, ok := driverAs[driver.Displacer](p.ctx, p.cloud, op.Type); ok && giver.Type == op.Type && op.Updates != nil {
		for next := giver; next != nil; next = follows[next] {
			if next == op {
				op.Displaces = giver
				return
			}
		}
		follows[op] = giver
	}
	op.waitFor(giver, firm)
}

// withUsers adds to the deletes that come first those of the objects that use
// them or name them by id, since a cloud refuses to delete what is in use. An
// object that only read an attribute stays until its own successor is ready.
func (c *clearing) withUsers(removals []*Operation, users map[*Operation][]*Operation) map[*Operation]bool {
	if len(c.first) == 0 {
		return nil
	}
	namers := map[string][]*Operation{}
	for _, op := range removals {
		for v := range op.Object.Inputs.Masked.Walk() {
			if text := v.Text(); text != "" {
				namers[text] = append(namers[text], op)
			}
		}
	}
	early := map[*Operation]bool{}
	for ; len(c.first) > 0; c.first = c.first[1:] {
		op := c.first[0]
		if early[op] {
			continue
		}
		if early[op] = true; op.PartOf != nil {
			c.tie(op, op.PartOf)
		}
		for _, user := range slices.Concat(namers[op.Object.ID], users[op]) {
			// An id can be one of the object's own inputs.
			if user.Action == Delete && !user.wasGone() && user.Object.ID != op.Object.ID {
				c.makeWay(user, op, recorded)
			}
		}
	}
	return early
}

// orderChecks holds back each set of early deletes until all that they make way
// for is checked, and each check until all is ready that can be without them.
func (p *planner) orderChecks(c *clearing, removals []*Operation) {
	met := map[*Operation]bool{}
	for _, first := range removals {
		if met[first] || c.ties[first] == nil {
			continue
		}
		gate := p.add(&Operation{Action: Join})
		for todo := []*Operation{first}; len(todo) > 0; todo = todo[1:] {
			op := todo[0]
			if met[op] {
				continue
			}
			met[op], todo = true, append(todo, c.ties[op]...)
			if op.Node == nil {
				op.waitFor(gate, firm)
				continue
			}
			check := p.add(&Operation{Action: Check, Address: op.Address, Type: op.Type, Subject: op})
			gate.waitFor(check, firm)
			for _, l := range c.prepared[op] {
				check.waitFor(l.to, thrifty)
			}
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
				if op.awaitsSignal {
					next.waitFor(op, tidy)
				} else {
					next.waitFor(op, thrifty)
				}
			}
		}
		gate = next
	}
}
