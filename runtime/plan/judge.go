package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/secret"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// verdict is how an existing object compares with what its resource asks for.
type verdict struct {
	// unfit says why the object will not do, and is empty if it will.
	unfit   string
	changes []Change
	// forbidden lists the properties that make it unfit, though they may not be changed.
	forbidden []string
	// inputs are the resource's, but for the changes that it ignores.
	inputs value.Value
}

func (p *planner) judge(op *Operation, e *survey.Entry, forced bool) verdict {
	o, t := e.Object, op.Node.Type
	if o.Type != t.Name {
		return verdict{unfit: "its type was " + o.Type}
	}
	v := verdict{inputs: op.Inputs}
	if o.InDoubt() {
		// Whichever of its creates takes effect, the result must be the same.
		if len(p.differences(t, o.Inputs, op.Inputs)) > 0 {
			v.unfit = "it has changed"
		}
		return v
	}
	changed := slices.Concat(p.unsatisfied(op, e, p.differences(t, o.Inputs, op.Inputs)), o.Changing)
	ignored := op.Node.Settings.IgnoreChanges
	for _, name := range ignored {
		if _, masked := o.Inputs.Fingerprints[name]; !masked && slices.Contains(changed, name) {
			v.inputs = v.inputs.With(name, o.Inputs.Masked.Get(name))
		}
	}
	v.changes = p.changes(op, o, changed, p.drifted(op, e, v.inputs))
	var replacing []Change
	for _, change := range v.changes {
		switch change.How {
		case schema.Replace:
			replacing = append(replacing, change)
		case schema.Forbid:
			v.forbidden = append(v.forbidden, change.Property)
		}
	}
	switch {
	case e.Seen.Status == driver.Gone:
		v.unfit = "it is no longer in the cloud"
	case e.Seen.Status == driver.Failed:
		v.unfit = "it has failed: " + p.Secrets.Scrub(e.Seen.Detail)
	case o.Incomplete:
		v.unfit = "its create failed part way"
	case forced:
		v.unfit = "--replace asks for it"
	case p.renewals[op.Node].reason != "" && p.renewals[op.Node].sorting == nil:
		v.unfit = p.renewals[op.Node].reason
	case replacing != nil:
		v.unfit = describe(replacing, o.Changing)
		return v
	case v.forbidden != nil:
		v.unfit = list(v.forbidden) + " changed"
		return v
	}
	v.forbidden = nil
	return v
}

// unsatisfied leaves out the changed properties whose new values the object has already.
func (p *planner) unsatisfied(op *Operation, e *survey.Entry, changed []string) []string {
	if len(changed) == 0 || !e.Object.InCloud() || e.Seen.Status != driver.Ready {
		return changed
	}
	satisfier, ok := driverAs[driver.Satisfier](p.ctx, p.cloud, e.Object.Type)
	object := e.Object.Ref()
	object.Inputs = op.Inputs
	return slices.DeleteFunc(changed, func(name string) bool {
		change := driver.Change{Property: name, Prior: e.Object.Inputs.Masked.Get(name)}
		return ok && !op.Inputs.Get(name).HasUnknown() && satisfier.Satisfies(object, change, e.Seen)
	})
}

// drifted lists the properties that were edited behind the stack's back.
func (p *planner) drifted(op *Operation, e *survey.Entry, inputs value.Value) []string {
	if !e.Object.InCloud() || e.Seen.Status != driver.Ready {
		return nil
	}
	drifter, ok := driverAs[driver.Drifter](p.ctx, p.cloud, e.Object.Type)
	if !ok {
		return nil
	}
	object := e.Object.Ref()
	object.Inputs, object.Recorded = inputs, e.Object.Attributes
	drifted, err := drifter.Drifted(p.ctx, object, e.Seen)
	if err != nil {
		p.cloudFailure(op.Node.Range, "cannot tell whether "+op.Address.String()+" was edited", err).d.Severity = diag.Warning
	}
	return drifted
}

// changes returns those of the changed and the drifted properties that need something done.
func (p *planner) changes(op *Operation, o state.Object, changed, drifted []string) []Change {
	names := slices.Concat(changed, drifted)
	if len(names) == 0 {
		return nil
	}
	old := secret.Beside(o.Inputs.Masked, op.Inputs)
	slices.Sort(names)
	var changes []Change
	for _, name := range slices.Compact(names) {
		change := Change{Property: name, How: p.how(op, o, name), Drifted: !slices.Contains(changed, name)}
		if change.How == schema.Ignore || change.How == schema.Forbid && change.Drifted ||
			slices.Contains(op.Node.Settings.IgnoreChanges, name) {
			continue
		}
		change.Old, change.New = old.Get(name), op.Inputs.Get(name).Masked()
		changes = append(changes, change)
	}
	return changes
}

func (p *planner) how(op *Operation, o state.Object, name string) schema.Change {
	property := op.Node.Type.Properties[name]
	if property == nil {
		return schema.Replace
	}
	how := property.ChangeFor(op.Inputs)
	if how == schema.Ignore || how == schema.Forbid || !o.InCloud() {
		return how
	}
	if _, ok := driverAs[driver.Updater](p.ctx, p.cloud, o.Type); !ok {
		return schema.Replace
	}
	return how
}

// describe gives changes as a reason. unfinished lists those that an earlier run began.
func describe(changes []Change, unfinished []string) string {
	var edited, pending, drifted, begun []string
	for _, change := range changes {
		switch {
		case change.Drifted:
			drifted = append(drifted, change.Property)
		case change.New.HasUnknown():
			pending = append(pending, change.Property)
		case slices.Contains(unfinished, change.Property):
			begun = append(begun, change.Property)
		default:
			edited = append(edited, change.Property)
		}
	}
	var reasons []string
	say := func(before string, names []string, after string) {
		if names != nil {
			reasons = append(reasons, before+list(names)+after)
		}
	}
	say("", edited, " changed")
	say("", pending, " will take a value from something that changes")
	say("", drifted, " changed outside stackc")
	say("an earlier run began to change ", begun, "")
	return strings.Join(reasons, "; ")
}

// listSome is list for names of which there may be hundreds.
func listSome(names []string) string {
	const shown = 5
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return list(names)
}

// list joins words as a sentence does.
func list(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
