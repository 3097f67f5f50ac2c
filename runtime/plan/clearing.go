package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/runtime/driver"
)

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
