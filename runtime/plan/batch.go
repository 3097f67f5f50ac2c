package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/graph"
)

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
