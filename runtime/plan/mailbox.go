package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// A signal speaks only for the guest that sent it. When every object that knows
// the address of a driver.Mailbox is replaced, so is the mailbox, and its new
// address is one that no old guest has. An object that is rebuilt must keep its
// inputs, so then the mailbox is emptied. Either way its listeners wait again.

// renewal is why a resource whose inputs are as they were starts again.
type renewal struct {
	reason string
	// empties keeps the mailbox, and unsettles has the tokens of its listeners.
	empties   bool
	unsettles []string
}

// renewMailboxes reports whether it found more to renew, which calls for deciding again.
func (p *planner) renewMailboxes() bool {
	if !slices.ContainsFunc(p.ofNode, (*Operation).bootsAfresh) {
		return false
	}
	dependants := p.dependants()
	before := len(p.renewals)
	for _, op := range p.ofNode {
		if _, renewed := p.renewals[op.Node]; renewed || op.Action != Keep && op.Action != Move || !inCloud(op.Node) {
			continue
		}
		if _, ok := driverAs[driver.Mailbox](p.ctx, p.cloud, op.Type); !ok {
			continue
		}
		if near := p.nearestResources(op.Node, dependants); slices.ContainsFunc(near, (*Operation).bootsAfresh) {
			p.renew(op.Node, near)
		}
	}
	return len(p.renewals) > before
}

func (p *planner) dependants() [][]*graph.Node {
	dependants := make([][]*graph.Node, len(p.ofNode))
	for _, n := range p.nodes() {
		for _, edge := range n.Deps {
			dependants[edge.To.Index] = append(dependants[edge.To.Index], n)
		}
	}
	return dependants
}

// awaitedSignals returns, by the address of each guest, the listeners that are to hear
// from it. It leaves out the members of a group that share a mailbox: their listener
// needs all of them, so a batch that waited for it would hold up the rest for good.
func (p *planner) awaitedSignals() map[graph.Address][]*Operation {
	listens := func(op *Operation) bool {
		_, ok := p.cloud.Generator(op.Type).(driver.Listener)
		return ok
	}
	if !slices.ContainsFunc(p.ofNode, func(op *Operation) bool { return op.Visible() && listens(op) }) {
		return nil
	}
	awaited, dependants := map[graph.Address][]*Operation{}, p.dependants()
	for _, mailbox := range p.ofNode {
		if !managed(mailbox.Node) || !mailbox.Object.InCloud() {
			continue
		}
		if _, ok := driverAs[driver.Mailbox](p.ctx, p.cloud, mailbox.Type); !ok {
			continue
		}
		var listeners, guests []*Operation
		for _, op := range p.nearestResources(mailbox.Node, dependants) {
			if !listens(op) {
				guests = append(guests, op)
			} else if op.Visible() {
				listeners = append(listeners, op)
			}
		}
		for _, guest := range guests {
			if len(guests) == 1 || !rollsApart(guest.Node, mailbox.Address) {
				awaited[guest.Address] = append(awaited[guest.Address], listeners...)
			}
		}
	}
	return awaited
}

// rollsApart reports whether n is in a group that the resource at other is outside of.
func rollsApart(n *graph.Node, other graph.Address) bool {
	for n = n.Parent; n != nil; n = n.Parent {
		if n.Kind == graph.Group {
			return !n.Address.Contains(other)
		}
	}
	return false
}

// bootsAfresh reports whether op sets out to replace or rebuild an object in the cloud.
func (op *Operation) bootsAfresh() bool {
	replaces := op.IsNew && (op.Action == Replace || op.Supersedes != "")
	// A rebuild that an earlier run began may have signalled already.
	return op.Object.InCloud() && (replaces || op.Action == Rebuild && op.Object.Changing == nil)
}

// nearestResources returns the resources that depend on n with no other between.
func (p *planner) nearestResources(n *graph.Node, dependants [][]*graph.Node) (found []*Operation) {
	seen := map[*graph.Node]bool{}
	for queue := slices.Clone(dependants[n.Index]); len(queue) > 0; queue = queue[1:] {
		switch next := queue[0]; {
		case seen[next]:
		case managed(next):
			found = append(found, p.ofNode[next.Index])
		case next.Kind == graph.Group:
			// Each member's mailbox would cost a look at all that waits for the group.
		default:
			queue = append(queue, dependants[next.Index]...)
		}
		seen[queue[0]] = true
	}
	return found
}

func (p *planner) renew(mailbox *graph.Node, near []*Operation) {
	// Hiding the mailbox shows what reads it, through any function or module.
	hidden := p.Graph.Begin(p.Stack, func(n *graph.Node) value.Value {
		if n == mailbox {
			return value.Null
		}
		return p.ofNode[n.Index].Facts
	})
	var listeners []*Operation
	var cause *Operation
	for _, op := range near {
		inputs, _ := hidden.Inputs(op.Node) // the real pass reports what is wrong
		_, listens := p.cloud.Generator(op.Type).(driver.Listener)
		switch reads := hidesMore(inputs, op.Inputs); {
		case listens && reads:
			listeners = append(listeners, op)
		case listens || !inputs.HasUnknown():
		case op.bootsAfresh():
			if cause == nil || op.Action == Rebuild {
				cause = op
			}
		case reads && !op.IsNew:
			return // its signal still counts, and there is no telling which that is
		}
	}
	switch {
	case cause == nil:
	case cause.Action != Rebuild:
		p.renewals[mailbox] = renewal{reason: cause.Address.String() + " is being replaced, and must signal anew"}
	case !p.ofNode[mailbox.Index].Object.InCloud():
		// It was adopted, and only its address is left, which a rebuilt guest must keep.
	default:
		r := renewal{reason: cause.Address.String() + " is being rebuilt, and must signal anew", empties: true}
		for _, op := range listeners {
			p.renewals[op.Node] = renewal{reason: r.reason}
			r.unsettles = append(r.unsettles, op.Object.Token())
		}
		p.renewals[mailbox] = r
	}
}

// hidesMore reports whether a property that is known in planned is not in hidden.
func hidesMore(hidden, planned value.Value) bool {
	return slices.ContainsFunc(hidden.Entries(), func(e value.Entry) bool { return e.Value.HasUnknown() && !planned.Get(e.Key).HasUnknown() })
}
