package plan

import (
	"cmp"
	"slices"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// A signal speaks only for the guest that sent it. When every object that knows
// the address of a driver.Mailbox is replaced, so is the mailbox, and its new
// address is one that no old guest has. An object that is rebuilt must keep its
// inputs, so then the mailbox is emptied. Where some guests stay, there is no
// telling whose signal is whose, so what has come is discounted to their share.
// In each case the listeners wait again.

// renewal is why a resource whose inputs are as they were starts again.
type renewal struct {
	reason string
	// sorting is set for a mailbox that stays.
	sorting *Sorting
}

// Sorting is what is done to the signals in a driver.Mailbox before guests start afresh.
type Sorting struct {
	// Worth is the most that they count for afterwards. With 0 they are discarded.
	Worth int
	// Unsettles has the tokens of the listeners that they satisfied.
	Unsettles []string
}

// renewMailboxes reports whether it found more to renew, which calls for deciding again.
func (p *planner) renewMailboxes() bool {
	kept := func(op *Operation) bool { return op.Action == Keep || op.Action == Move }
	if !slices.ContainsFunc(p.ofNode, (*Operation).arrives) || !slices.ContainsFunc(p.ofNode, kept) {
		return false
	}
	dependants := p.dependants()
	before := len(p.renewals)
	for _, op := range p.ofNode {
		if _, renewed := p.renewals[op.Node]; renewed || !kept(op) || !inCloud(op.Node) {
			continue
		}
		mailbox, ok := driverAs[driver.Mailbox](p.ctx, p.cloud, op.Type)
		if !ok {
			continue
		}
		if near := p.nearestResources(op.Node, dependants); slices.ContainsFunc(near, (*Operation).arrives) {
			p.renew(op.Node, mailbox, near)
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

// awaitedSignals returns, by the address of each guest, joins that end once it has been
// heard from. Each waits for all the guests of its mailbox, as the listeners do in
// effect, so that a delete which any of them needs shows as a cycle.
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
		if listeners == nil {
			continue
		}
		heard := p.add(&Operation{Action: Join})
		for _, op := range slices.Concat(listeners, guests) {
			heard.waitFor(op, firm)
		}
		for _, guest := range guests {
			awaited[guest.Address] = append(awaited[guest.Address], heard)
		}
	}
	return awaited
}

// arrives reports whether op sets out to create, replace or rebuild an object in the cloud.
func (op *Operation) arrives() bool { return op.bootsAfresh() || op.IsNew && op.Object.InCloud() }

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

func (p *planner) renew(mailbox *graph.Node, d driver.Mailbox, near []*Operation) {
	// Hiding the mailbox shows what reads it, through any function or module.
	hidden := p.Graph.Begin(p.Stack, func(n *graph.Node) value.Value {
		if n == mailbox {
			return value.Null
		}
		return p.ofNode[n.Index].Facts
	})
	var listeners []*Operation
	var cause *Operation
	staying, arriving, wanted := 0, 0, 0
	for _, op := range near {
		inputs, _ := hidden.Inputs(op.Node) // the real pass reports what is wrong
		_, listens := p.cloud.Generator(op.Type).(driver.Listener)
		switch reads := hidesMore(inputs, op.Inputs); {
		case listens && reads:
			listeners, wanted = append(listeners, op), max(wanted, d.Wanted(op.Inputs))
		case listens || !inputs.HasUnknown():
		case op.arrives():
			if arriving++; cause == nil || !cause.bootsAfresh() || op.Action == Rebuild {
				cause = op
			}
		case reads && !op.IsNew:
			staying++
		}
	}
	if cause == nil {
		return
	}
	wanted = cmp.Or(wanted, staying+arriving)
	allAfresh, worth := staying == 0 && cause.bootsAfresh(), share(wanted, staying, arriving)
	// A first deploy that is only being resumed has no signal of a guest that has gone.
	mayBeStale := slices.ContainsFunc(listeners, func(op *Operation) bool { return cause.disrupts || op.Action != Create })
	reason := cause.Address.String() + " is being " + cmp.Or(afresh[cause.Action], "created") + ", and must signal anew"
	switch {
	case allAfresh && cause.Action != Rebuild:
		p.renewals[mailbox] = renewal{reason: reason}
	case !p.ofNode[mailbox.Index].Object.InCloud():
		// It was adopted, and only its address is left, which the guests must keep.
	case allAfresh || mayBeStale && worth < wanted:
		sorting := &Sorting{Worth: worth}
		for _, op := range listeners {
			// One that a larger group has changed waits again as it is.
			if cmp.Or(d.Wanted(op.Inputs), wanted) > worth && (cause.bootsAfresh() || !op.Visible()) {
				p.renewals[op.Node] = renewal{reason: reason}
				sorting.Unsettles = append(sorting.Unsettles, op.Object.Token())
			}
		}
		p.renewals[mailbox] = renewal{reason, sorting}
	}
}

var afresh = map[Action]string{Replace: "replaced", Rebuild: "rebuilt"}

// share returns how many of the wanted signals the guests that stay may answer for:
// all but an equal part for each that arrives, and at least one each.
func share(wanted, staying, arriving int) int {
	if staying == 0 {
		return 0
	}
	return max(staying, wanted-arriving*max(wanted/(staying+arriving), 1))
}

// hidesMore reports whether a property that is known in planned is not in hidden.
func hidesMore(hidden, planned value.Value) bool {
	return slices.ContainsFunc(hidden.Entries(), func(e value.Entry) bool { return e.Value.HasUnknown() && !planned.Get(e.Key).HasUnknown() })
}
