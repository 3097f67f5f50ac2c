package plan

import (
	"cmp"
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// demand is what one operation does to the use of quota.
type demand struct {
	// after and before are places in the list of objects asked about, or none.
	after, before int
	// turn orders the demands: each delete comes after all that need not wait for it.
	turn int
}

const none = -1

func (p *planner) checkQuotas() {
	objects, demands := p.demands()
	if len(demands) == 0 {
		return
	}
	for _, quota := range p.cloud.Quotas(p.ctx, objects) {
		if need := peak(demands, quota.Needs); need > 0 && quota.Used+need > quota.Limit {
			p.errorf(diag.OverQuota, source.Range{}, "the plan needs %d more %s, but the project uses %d of its limit of %d",
				need, quota.What, quota.Used, quota.Limit).hint("free some, ask for a higher quota, or deploy less")
		}
	}
}

// peak returns the most that is in use at once, beyond what is in use now.
func peak(demands []demand, needs []int64) (most int64) {
	var now int64
	for _, d := range demands {
		switch {
		case d.after == none:
			now -= needs[d.before]
		case d.before == none:
			now += needs[d.after]
		default:
			now += max(needs[d.after]-needs[d.before], 0)
		}
		most = max(most, now)
	}
	return most
}

// demands returns, in turn, all that is made or grows, and the deletes that any of that waits for.
func (p *planner) demands() (objects []driver.Object, demands []demand) {
	ask := func(op *Operation, inputs value.Value) int {
		object := op.Object.Ref()
		object.Inputs = inputs
		objects = append(objects, object)
		return len(objects) - 1
	}
	awaited := make([]bool, len(p.Operations))
	for i, op := range slices.Backward(p.Operations) {
		for _, before := range op.After {
			awaited[before.Index] = awaited[before.Index] || awaited[i] || op.sendsCreate()
		}
	}
	// ends holds the turn of what follows each operation: even, while a delete's own is odd.
	ends := make([]int, len(p.Operations))
	for i, op := range p.Operations {
		for _, before := range op.After {
			ends[i] = max(ends[i], ends[before.Index])
		}
		switch {
		case !op.Object.InCloud():
		case op.sendsCreate():
			demands = append(demands, demand{after: ask(op, op.Inputs), before: none, turn: ends[i]})
		case slices.ContainsFunc(op.Updates, func(c driver.Change) bool { return c.How == schema.Resize }):
			demands = append(demands, demand{after: ask(op, op.Inputs), before: ask(op, op.Object.Inputs.Masked), turn: ends[i]})
		case op.Action == Delete && awaited[i] && op.Seen.Status != driver.Gone:
			demands = append(demands, demand{after: none, before: ask(op, op.Object.Inputs.Masked), turn: ends[i] + 1})
			ends[i] += 2
		}
	}
	slices.SortStableFunc(demands, func(a, b demand) int { return cmp.Compare(a.turn, b.turn) })
	return objects, demands
}
