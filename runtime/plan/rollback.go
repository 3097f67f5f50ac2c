package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// Lasting is an effect of a failed deploy that a rollback cannot undo.
type Lasting struct {
	Address graph.Address `json:"address"`
	// Detail is a phrase that starts in lower case.
	Detail string `json:"detail"`
}

// rollback works from the records alone, since the earlier template is not at hand.
type rollback struct {
	ctx    context.Context
	cloud  driver.Cloud
	failed *Plan
	stack  *state.Stack
	before state.Snapshot
	// now holds each recorded object by token, with the record that it is to have.
	now map[string]*survey.Entry
	// inverse is indexed like failed.Operations.
	inverse []*Operation
	// broken remembers for each need whether it leads to an object that is lost.
	broken  map[string]bool
	lasting []Lasting
}

// Rollback plans to undo what a deploy did to a stack since a snapshot. Its
// operations are those of the failed plan, inverted and in reverse, so it passes
// back through the states that the deploy came through, in the same batches.
func Rollback(ctx context.Context, cloud driver.Cloud, stack *state.Stack, failed *Plan, before state.Snapshot) (*Plan, []Lasting, error) {
	entries, err := survey.New(ctx, cloud, stack).Refresh()
	if err != nil {
		return nil, nil, failed.Secrets.ScrubError(err)
	}
	r := &rollback{ctx: ctx, cloud: cloud, failed: failed, stack: stack, before: before, now: map[string]*survey.Entry{}, broken: map[string]bool{}}
	for i, e := range entries {
		r.now[e.Object.Token()] = &entries[i]
	}
	r.reverse()
	r.recall()
	stays := map[string]bool{}
	for _, op := range failed.Operations {
		if e := r.now[op.Object.Token()]; e != nil && op.Node != nil {
			stays[e.Object.Token()] = r.undo(op, e)
		}
	}
	// A ring that is turned back starts at its other end.
	for _, op := range failed.Operations {
		if op.Displaces != nil && r.inverse[op.Index].Updates != nil {
			r.inverse[op.Displaces.Index].Displaces = r.inverse[op.Index]
		}
	}
	r.spareParts(stays)
	r.removeCreated(stays)
	r.noteDeleted()
	slices.SortStableFunc(r.lasting, func(a, b Lasting) int { return a.Address.Compare(b.Address) })
	return r.plan(), r.lasting, nil
}

func (r *rollback) plan() *Plan {
	outputs := restoredOutputs{r}
	p := &Plan{
		Operations: slices.Clone(r.inverse), Stack: r.failed.Stack, Target: r.failed.Target, Secrets: r.failed.Secrets, restores: &r.before,
		Graph: &graph.Graph{Nodes: r.failed.Graph.Nodes, Begin: func(graph.Stack, graph.Facts) graph.Pass { return outputs }},
	}
	slices.Reverse(p.Operations)
	for _, e := range r.now {
		p.amended = append(p.amended, e.Object)
	}
	return p
}

// reverse gives each operation an inverse that so far only waits.
func (r *rollback) reverse() {
	ops := r.failed.Operations
	r.inverse = make([]*Operation, len(ops))
	for i, op := range ops {
		r.inverse[i] = &Operation{Index: len(ops) - 1 - i, Action: Join, Address: op.Address, Type: op.Type}
		for _, earlier := range op.After {
			r.inverse[earlier.Index].After = append(r.inverse[earlier.Index].After, r.inverse[i])
		}
	}
}

func (r *rollback) note(address graph.Address, format string, args ...any) {
	r.lasting = append(r.lasting, Lasting{address, fmt.Sprintf(format, args...)})
}

// recall undoes what was done to records alone: it brings back those of objects
// that were let go of or that live in the state, and the old addresses and settings.
func (r *rollback) recall() {
	movedFrom := map[graph.Address]graph.Address{}
	for _, op := range r.failed.Operations {
		old, existed := r.before.Objects[op.Object.Token()]
		if existed && r.now[old.Token()] == nil && old.Phase == state.Current && (op.Action == Forget || !old.InCloud()) {
			r.now[old.Token()] = &survey.Entry{Object: old, Seen: op.Seen}
		}
		if !op.MovedFrom.IsRoot() {
			movedFrom[op.Address] = op.MovedFrom
		}
	}
	for token, e := range r.now {
		o := &e.Object
		if old, existed := r.before.Objects[token]; existed {
			o.Address, o.Protect, o.Retain, o.Timeout = old.Address, old.Protect, old.Retain, old.Timeout
		} else if from, moved := movedFrom[o.Address]; moved {
			o.Address = from
		}
	}
}

// lost reports whether the run deleted an object that was there before it, or may have.
func (r *rollback) lost(token string) bool {
	_, existed := r.before.Objects[token]
	return existed && (r.now[token] == nil || r.now[token].Object.Deleting)
}

// needsLost reports whether any of an old record's needs leads to a lost object.
func (r *rollback) needsLost(needs []string) bool {
	return slices.ContainsFunc(needs, func(need string) bool {
		if _, known := r.broken[need]; !known {
			r.broken[need] = r.lost(need) || r.needsLost(r.before.Joins[need])
		}
		return r.broken[need]
	})
}

// undo takes back what op did to an object, and reports whether the object stays.
func (r *rollback) undo(op *Operation, e *survey.Entry) (stays bool) {
	o := &e.Object
	old, existed := r.before.Objects[o.Token()]
	switch {
	case old.Phase == state.Current:
		r.revert(op, e, old)
	case o.Phase != state.Current:
	case op.Supersedes != "" && !r.revive(op, o):
		return true
	case !existed && (o.Protect || o.Retain) && !o.Failed:
		r.note(o.Address, "the new one stays, since it has @protect or a @deletion_policy of retain")
		return true
	}
	return existed
}

// revive gives a replaced object its place back, if it can still fill it.
func (r *rollback) revive(op *Operation, successor *state.Object) bool {
	switch old := r.now[op.Supersedes]; {
	case r.lost(op.Supersedes):
		r.note(successor.Address, "the old one is deleted, so the new one stays")
	case old.Object.Failed:
		r.note(successor.Address, "the old one had failed or gone, so the new one stays")
	case r.needsLost(r.before.Objects[op.Supersedes].Needs):
		r.note(successor.Address, "something that the old one used is deleted, so the new one stays")
	default:
		// Should the successor have to stay, a later deploy can take it up again or delete it.
		old.Object.Phase, successor.Phase = state.Current, state.Pending
		return true
	}
	return false
}

// revert plans to give an object the values that it had.
func (r *rollback) revert(op *Operation, e *survey.Entry, old state.Object) {
	o, undo := &e.Object, r.inverse[op.Index]
	inputs, keep := r.knownInputs(op, *o)
	whole := !r.needsLost(old.Needs)
	for _, update := range op.Updates {
		name := update.Property
		if sameRecord(old, *o, name) {
			continue
		}
		if why := r.whyLasting(update, old, *o); why != "" {
			r.note(o.Address, "%s is not set back: %s", name, why)
			whole = false
			continue
		}
		applied, was := o.Inputs.Masked.Get(name), old.Inputs.Masked.Get(name)
		if planned := op.Inputs.Get(name); slices.Contains(o.Changing, name) && !planned.HasUnknown() {
			applied = planned.Masked()
		}
		inputs, keep = inputs.With(name, was), slices.DeleteFunc(keep, func(kept string) bool { return kept == name })
		undo.Updates = append(undo.Updates, driver.Change{Property: name, How: update.How, Prior: applied})
		undo.Changes = append(undo.Changes, Change{Property: name, How: update.How, Old: applied, New: was})
	}
	if undo.Needs = old.Needs; !whole {
		undo.Needs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Needs, o.Needs))))
	}
	if undo.Updates == nil {
		o.Needs = undo.Needs
		return
	}
	node := *op.Node
	node.Reads, node.Settings.IgnoreChanges = nil, keep
	undo.Action, undo.Reason, undo.Address = Update, "the failed deploy changed it", o.Address
	undo.Node, undo.Object, undo.Seen, undo.Inputs = &node, *o, e.Seen, inputs
	undo.StillChanging = slices.DeleteFunc(slices.Clone(o.Changing), func(name string) bool {
		return slices.ContainsFunc(undo.Changes, func(c Change) bool { return c.Property == name })
	})
	if slices.ContainsFunc(undo.Updates, func(c driver.Change) bool { return c.How == schema.Resize }) {
		undo.Action, undo.Destructive = Resize, true
	}
}

// knownInputs returns an object's recorded inputs with their secrets, and the
// names of those whose secrets are not at hand.
func (r *rollback) knownInputs(op *Operation, o state.Object) (inputs value.Value, missing []string) {
	inputs = o.Inputs.Masked
	for name := range o.Inputs.Fingerprints {
		v := op.Inputs.Get(name)
		if !r.stack.SameInput(o.Inputs, name, v) {
			v, missing = value.Null, append(missing, name)
		}
		inputs = inputs.With(name, v)
	}
	return inputs, missing
}

// sameRecord reports whether the run has left a property alone.
func sameRecord(old, now state.Object, name string) bool {
	return slices.Contains(old.Changing, name) == slices.Contains(now.Changing, name) &&
		old.Inputs.Fingerprints[name] == now.Inputs.Fingerprints[name] &&
		value.Equal(old.Inputs.Masked.Get(name), now.Inputs.Masked.Get(name))
}

// whyLasting says why a change cannot be undone, and is empty if it can.
func (r *rollback) whyLasting(update driver.Change, old, now state.Object) string {
	switch {
	case update.How == schema.Rebuild:
		return "a rebuild has wiped the disk, and another would not bring it back"
	case old.Inputs.Fingerprints[update.Property] != "":
		return "its old value held a secret, which was stored only as a digest"
	case now.Failed:
		return "the object has failed"
	case r.needsLost(old.Needs):
		return "something that the object used before is deleted"
	}
	alone := Operation{Action: Update, Type: now.Type, Object: now, Updates: []driver.Change{update}}
	if err := alone.CheckInputs(r.ctx, r.cloud, old.Inputs.Masked); err != nil {
		return r.failed.Secrets.Scrub(err.Error())
	}
	return ""
}

// removeCreated plans to delete what the run made, but for whatever an object that stays uses.
func (r *rollback) removeCreated(stays map[string]bool) {
	needs := r.stack.Joins()
	for token, e := range r.now {
		needs[token] = e.Object.Needs
	}
	for _, undo := range r.inverse {
		if undo.Updates != nil {
			needs[undo.Object.Token()] = undo.Needs
		}
	}
	var roots []string
	for token := range r.now {
		if _, existed := r.before.Objects[token]; existed || stays[token] {
			roots = append(roots, needs[token]...)
		}
	}
	used := map[string]bool{}
	for ; len(roots) > 0; roots = roots[1:] {
		if !used[roots[0]] {
			used[roots[0]], roots = true, append(roots, needs[roots[0]]...)
		}
	}
	for _, op := range r.failed.Operations {
		switch e := r.now[op.Object.Token()]; {
		case e == nil || !op.IsNew || stays[e.Object.Token()]:
		case used[e.Object.Token()]:
			r.note(e.Object.Address, "the new one stays, since something that stays uses it")
		default:
			undo := r.inverse[op.Index]
			undo.Action, undo.Reason, undo.Destructive = Delete, "the failed deploy created it", true
			undo.Address, undo.Object, undo.Seen = e.Object.Address, e.Object, e.Seen
		}
	}
}

// noteDeleted notes the lost objects that nothing has taken the place of.
func (r *rollback) noteDeleted() {
	for _, op := range r.failed.Operations {
		old := r.before.Objects[op.Object.Token()]
		if op.Action != Delete || op.wasGone() || old.Phase != state.Current || !r.lost(old.Token()) {
			continue
		}
		if op.PartOf != nil {
			if successor := r.now[op.PartOf.Object.Token()]; successor != nil && successor.Object.Phase == state.Current {
				continue
			}
		}
		r.note(old.Address, "it is deleted, with whatever it held")
	}
}
