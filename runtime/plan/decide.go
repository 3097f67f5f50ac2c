package plan

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// decideAll gives each node its operation. What a node's operation leaves
// unknown makes the inputs of its dependants unknown, and so changed.
func (p *planner) decideAll() {
	p.force()
	p.readAhead()
	p.renewals = map[*graph.Node]renewal{}
	p.outlooks = map[*graph.Node]*outlook{}
	reported := len(p.problems)
	for p.decideEach(p.decide); p.follow() || p.renewMailboxes() || p.renewAnnexes(); p.decideEach(p.decide) {
		p.Operations, p.problems = nil, p.problems[:reported]
		clear(p.ofToken)
		clear(p.replacedBy)
		clear(p.joins)
	}
}

func (p *planner) decideEach(decide func(*Operation)) {
	nodes := p.Graph.Nodes
	p.ofNode = make([]*Operation, len(nodes))
	pass := p.Graph.Begin(p.Stack, p.foreseen)
	// refs holds what stands for each node in the Needs of its dependants.
	refs, changes := make([]string, len(nodes)), make([]bool, len(nodes))
	for i, n := range nodes {
		op := p.add(&Operation{Action: Join, Address: n.Address, Node: n})
		for _, edge := range n.Deps {
			op.waitFor(p.ofNode[edge.To.Index], firm)
			changes[i] = changes[i] || changes[edge.To.Index]
			if ref := refs[edge.To.Index]; ref != "" {
				op.Needs = append(op.Needs, ref)
			}
		}
		slices.Sort(op.Needs)
		op.Needs = slices.Compact(op.Needs)
		if n.Kind == graph.Resource || n.Kind == graph.Lookup {
			op.Type, op.Inputs = n.Type.Name, p.inputs(pass, n)
			if managed(n) {
				decide(op)
			} else {
				p.decideRead(op, changes[i])
			}
		}
		p.ofNode[i], refs[i], changes[i] = op, p.ref(op), changes[i] || op.Visible() || p.outlooks[n] != nil
	}
	p.Outputs = pass.Outputs()
	for _, output := range p.Outputs {
		if output.Err != nil {
			p.evaluationFailure(source.Range{}, output.Err)
		}
	}
}

func (p *planner) ref(op *Operation) string {
	switch {
	case managed(op.Node):
		return op.Object.Token()
	case len(op.Needs) < 2:
		return strings.Join(op.Needs, "")
	}
	id := state.JoinID(op.Needs)
	p.joins[id] = op.Needs
	return id
}

func (p *planner) inputs(pass graph.Pass, n *graph.Node) value.Value {
	inputs := n.Inputs
	if inputs.HasUnknown() {
		if known, err := pass.Inputs(n); err != nil {
			p.evaluationFailure(n.Range, err)
		} else {
			inputs = known
		}
	}
	p.Secrets.Add(inputs)
	return inputs
}

func (p *planner) evaluationFailure(at source.Range, err error) {
	if list, ok := errors.AsType[diag.List](err); ok {
		p.report(list...)
	} else {
		p.errorf(diag.BadValue, at, "%v", err)
	}
}

// force finds the resources that --replace names.
func (p *planner) force() {
	p.forced = map[*graph.Node]bool{}
	for _, address := range p.options.Replace {
		var others []string
		found := false
		for _, n := range p.Graph.Nodes {
			switch {
			case !managed(n):
			case address.Contains(n.Address):
				p.forced[n], found = true, true
			default:
				others = append(others, n.Address.String())
			}
		}
		if !found {
			p.errorf(diag.UnknownName, source.Range{}, "--replace names %s, and the stack makes no such resource", address).
				hint("%s", diag.Suggest(address.String(), others, "resources"))
		}
	}
}

// decide chooses among the objects at a resource's address: the current one if it
// will do, or else one that an earlier run began, or else a new one.
func (p *planner) decide(op *Operation) {
	op.MovedFrom = p.movedFrom[op.Address]
	var old *survey.Entry
	var why verdict
	for _, e := range p.at[op.Address] {
		if e.Object.Phase == state.Current {
			old, why = e, p.judge(op, e, p.forced[op.Node])
		}
	}
	if old != nil && why.unfit == "" {
		p.reuse(op, old, why)
		return
	}
	p.takeBack(op)
	var begun *survey.Entry
	for _, e := range slices.Backward(p.at[op.Address]) {
		if e.Object.Phase != state.Pending || begun != nil {
			continue
		}
		// With a current object, --replace is what began the pending one.
		switch v := p.judge(op, e, p.forced[op.Node] && old == nil); {
		case v.unfit == "":
			begun = e
			p.reuse(op, e, v)
		case old == nil && !e.Object.InDoubt():
			old, why = e, v
		}
	}
	if begun == nil {
		op.IsNew, op.Object = true, p.newObject(op.Node)
	}
	p.create(op, old, why)
}

// create makes op a Create, or the Replace of old.
func (p *planner) create(op *Operation, old *survey.Entry, why verdict) {
	switch {
	case op.IsNew:
		op.Reason = "it is new"
	case op.Updates != nil:
		op.Reason = "an earlier run began to create it, and since then " + op.Reason
	default:
		op.Reason = "an earlier run began to create it"
	}
	op.Action, op.disrupts = Create, false
	if old == nil {
		return
	}
	p.replacedBy[old.Object.Token()] = op
	if op.Reason = why.unfit; old.Object.Phase == state.Current {
		op.Supersedes = old.Object.Token()
	}
	if old.Seen.Status == driver.Gone {
		p.revive(op, old.Object, why)
		return
	}
	op.Action, op.Changes, op.Destructive = Replace, why.changes, true
	op.disrupts = op.IsNew && old.Object.Phase == state.Current && !old.Object.Failed
	if why.forbidden != nil {
		p.errorf(diag.ForbiddenChange, op.Node.Range, "%s of %s cannot be changed", list(why.forbidden), op.Address).
			hint("undo the change, or make a new object with --replace %s", op.Address)
	}
}

// revive has op make a lost object just as it was, if its type allows, so that nothing that reads it changes.
func (p *planner) revive(op *Operation, lost state.Object, why verdict) {
	if !op.IsNew || lost.Phase != state.Current || lost.Type != op.Type || len(why.changes) > 0 || p.forced[op.Node] {
		return
	}
	if reviver, ok := driverAs[driver.Reviver](p.ctx, p.cloud, op.Type); ok && reviver.Revives(lost.Attributes) {
		op.Object.Attributes, op.Facts = lost.Attributes, lost.Attributes
	}
}

// reuse makes op keep an object, with whatever changes it needs in place.
func (p *planner) reuse(op *Operation, e *survey.Entry, v verdict) {
	n := op.Node
	p.ofToken[e.Object.Token()] = op
	op.Object, op.Seen, op.Inputs = e.Object, e.Seen, v.inputs
	op.Action = Keep
	if !op.MovedFrom.IsRoot() {
		op.Action, op.Reason = Move, "it was "+op.MovedFrom.String()
	}
	attributes := survey.Attributes(n.Type, e.Seen, p.WithFormer(p.stack, e.Object, op.Inputs, e.Seen), e.Object.Attributes)
	if e.Object.Phase == state.Current || e.Seen.Status == driver.Ready {
		p.learn(op, e.Seen, attributes)
		op.Object.Attributes = survey.Storable(n.Type, attributes)
	}
	if r := p.renewals[n]; r.sorting != nil {
		op.Action, op.Reason, op.Sorting, op.disrupts = Update, r.reason, r.sorting, r.sorting.Unsettles != nil || r.sorting.Worth == 0
	}
	if op.Changes = v.changes; len(op.Changes) == 0 {
		return
	}
	op.Action, op.Reason = Update, describe(op.Changes, e.Object.Changing)
	for _, change := range op.Changes {
		op.Updates = append(op.Updates, driver.Change{Property: change.Property, How: change.How, Prior: e.Object.Inputs.Masked.Get(change.Property)})
		if change.How == schema.Rebuild || change.How == schema.Resize && op.Action == Update {
			op.Action, op.Destructive, op.disrupts = Action(change.How), true, true
		}
	}
	op.Facts = surviving(n.Type, op.Facts, op.Changes)
	if op.Action == Rebuild && e.Object.Protect {
		p.refuseProtected(op.Address, "rebuilt", op.Reason)
	}
}

// surviving returns facts less the attributes that changes may alter.
func surviving(t *schema.Type, facts value.Value, changes []Change) value.Value {
	return value.Map(slices.DeleteFunc(facts.Entries(), func(entry value.Entry) bool {
		attribute := t.Attribute(entry.Key)
		return attribute != nil && slices.ContainsFunc(changes, func(change Change) bool {
			return slices.Contains(attribute.ChangesWith, change.Property) || slices.Contains(attribute.ChangesWith, "*")
		})
	})...)
}

func (p *planner) newObject(n *graph.Node) state.Object {
	return state.Object{
		Marker:  NewMarker(p.Stack.Name, p.Stack.ID, n.Address),
		Address: n.Address, Type: n.Type.Name, FoundBy: n.Type.FoundBy, Phase: state.Pending,
		Name:    PhysicalName(p.Stack.Name, n.Address),
		Protect: n.Settings.Protect, Retain: n.Settings.Retain, Timeout: n.Settings.Timeout,
	}
}

func randomText(length int) string { return strings.ToLower(rand.Text()[:length]) }

// NewMarker returns the marker of an object that is yet to be made.
func NewMarker(stack, lineage string, address graph.Address) driver.Marker {
	return driver.Marker{Token: randomText(20), Lineage: lineage, Stack: stack, Address: address.String()}
}

// randomSuffix is how many letters at the end of a PhysicalName are random.
const randomSuffix = 12

// PhysicalName returns a name in Heat's form that is fit to be a host name.
func PhysicalName(stack string, address graph.Address) string {
	const limit, head = 53, 2
	words := strings.FieldsFunc(stack+"-"+address.String(), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	name := strings.Join(append(words, randomText(randomSuffix)), "-")
	if len(name) <= limit {
		return name
	}
	// As in Heat, the end is kept: it is what tells the objects of a stack apart.
	return strings.TrimRight(name[:head], "-") + "-" + strings.TrimLeft(name[len(name)-(limit-head-1):], "-")
}
