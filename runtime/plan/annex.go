package plan

import (
	"slices"

	"github.com/stackc/stackc/runtime/driver"
)

// A driver.Annex and the properties of its owner can ask for the same thing, such
// as a router's gateway. Whichever stops asking must not take it from the other.

// keepers returns, by id, the operations that keep a resource's object.
func (p *planner) keepers() map[string]*Operation {
	keepers := map[string]*Operation{}
	for _, op := range p.ofNode {
		if op.Object.ID != "" {
			keepers[op.Object.ID] = op
		}
	}
	return keepers
}

// ownerOf returns the driver of op's object and the operation on its owner, if it is an annex of one that stays.
func (p *planner) ownerOf(op *Operation, keepers map[string]*Operation) (driver.Annex, *Operation) {
	if !op.Object.InCloud() || op.Object.ID == "" || op.Seen.Status != driver.Ready {
		return nil, nil
	}
	annex, ok := driverAs[driver.Annex](p.ctx, p.cloud, op.Type)
	if !ok {
		return nil, nil
	}
	return annex, keepers[annex.Owner(op.Object.Ref())]
}

// handOver leaves in the cloud each annex whose resource is gone, but which its owner asks for.
func (p *planner) handOver(removals []*Operation) {
	keepers := p.keepers()
	for _, op := range removals {
		if op.Action != Delete || p.declared[op.Address] != nil {
			continue
		}
		if annex, owner := p.ownerOf(op, keepers); owner != nil && annex.Repeats(p.ctx, op.Object.Ref(), owner.Inputs) {
			op.Action, op.Destructive, op.Reason = Forget, false, "the properties of "+owner.Address.String()+" take it over"
		}
	}
}

// renewAnnexes has each annex made again that its owner's update takes away, and
// reports whether that calls for deciding again.
func (p *planner) renewAnnexes() bool {
	if !slices.ContainsFunc(p.ofNode, func(op *Operation) bool { return op.Updates != nil }) {
		return false
	}
	keepers, before := p.keepers(), len(p.renewals)
	for _, op := range p.ofNode {
		annex, owner := p.ownerOf(op, keepers)
		if owner == nil || owner.Updates == nil || owner.Sent(owner.Inputs).HasUnknown() {
			continue
		}
		if object := op.Object.Ref(); annex.Repeats(p.ctx, object, owner.Object.Inputs.Masked) && !annex.Repeats(p.ctx, object, owner.Inputs) {
			p.renewals[op.Node] = renewal{reason: "the change to " + owner.Address.String() + " takes it away"}
		}
	}
	return len(p.renewals) > before
}
