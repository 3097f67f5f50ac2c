package show

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/plan"
)

// wording is how an action is shown before, during and after.
type wording struct {
	action            plan.Action
	sign, doing, done string
	colour            style
}

var wordings = []wording{
	{plan.Create, "+", "creating", "created", green},
	{plan.Update, "~", "updating", "updated", yellow},
	{plan.Resize, "~", "resizing", "resized", yellow},
	{plan.Rebuild, "!", "rebuilding", "rebuilt", red},
	{plan.Replace, "!", "replacing", "replaced", red},
	{plan.Move, ">", "moving", "moved", cyan},
	{plan.Forget, "-", "letting go", "let go", cyan},
	{plan.Delete, "-", "deleting", "deleted", red},
}

func wordsFor(action plan.Action) wording {
	for _, w := range wordings {
		if w.action == action {
			return w
		}
	}
	return wording{action, " ", "reading", "read", faint}
}

// Plan writes each change with its reason and the properties that differ.
func (c Console) Plan(p *plan.Plan) {
	changes := p.Changes()
	for _, op := range changes {
		w := wordsFor(op.Action)
		what := op.Type
		// An address can have a healthy object beside the one that goes.
		if id := op.Object.MarkedID(); op.Node == nil && id.Text() != "" && !id.HasSecret() {
			what += " " + printable(id.Text())
		}
		reason := ": " + printable(op.Reason)
		if op.Reason == plan.Destroying { // which goes without saying, and would wrap every line
			reason = ""
		}
		c.Printf("%s %s %s%s\n", c.paint(w.colour, w.sign+" "+string(op.Action)),
			c.paint(bold, printable(op.Address.String())), c.paint(faint, "("+what+")"), reason)
		for _, change := range op.Changes {
			c.change(change)
		}
		if consequence := consequenceOf(op); consequence != "" {
			c.Printf("    %s\n", c.paint(red, consequence))
		}
	}
	if len(changes) > 0 {
		c.Printf("\n")
	}
}

func consequenceOf(op *plan.Operation) string {
	switch {
	case op.Action == plan.Delete || !op.Destructive:
		return ""
	case op.DeletesFirst:
		return "The old one is deleted first, with whatever it holds."
	case op.Action == plan.Replace && op.LosesData():
		return "The old one is deleted afterwards, with whatever it holds."
	case op.Action == plan.Replace:
		return "The old one is retained: it stays in the cloud as it is, running or not, outside the stack."
	case op.Action == plan.Rebuild:
		return "Its disk is wiped."
	case op.Action == plan.Resize:
		return "It restarts."
	}
	return ""
}

// PlanSummary returns the number of changes of each kind, as a sentence.
func PlanSummary(p *plan.Plan, changedOutputs []string) string {
	counts := map[plan.Action]int{}
	for _, op := range p.Changes() {
		counts[op.Action]++
	}
	var parts []string
	for _, w := range wordings {
		if n := counts[w.action]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", n, w.action))
		}
	}
	outputs := "only outputs change: "
	if n := len(p.Safeguards); n > 0 {
		parts, outputs = append(parts, fmt.Sprintf("%d to record a new @protect or @deletion_policy", n)), "outputs change: "
	}
	if len(changedOutputs) > 0 {
		parts = append(parts, outputs+printable(strings.Join(changedOutputs, ", ")))
	}
	if parts == nil {
		return fmt.Sprintf("Stack %s: no changes.", p.Stack.Name)
	}
	return fmt.Sprintf("Stack %s: %s.", p.Stack.Name, strings.Join(parts, ", "))
}

// maxInline is the length from which a changed value is shown as a diff.
const maxInline = 60

func (c Console) change(change plan.Change) {
	before, after := diffText(change.Old), diffText(change.New)
	name := "    " + printable(change.Property)
	switch {
	case change.Drifted:
		c.Printf("%s: changed in the cloud, and will be set back\n", name)
	case change.New.IsUnknown() && change.New.Label() == "":
		c.Printf("%s: known during the deploy\n", name)
	case before == after && strings.Contains(after, value.Mask):
		c.Printf("%s: a secret in it changed\n", name)
	case fitsInline(change.Old) && fitsInline(change.New):
		c.Printf("%s: %s -> %s\n", name, printable(string(change.Old.JSON())), printable(string(change.New.JSON())))
	default:
		c.Printf("%s:\n", name)
		c.lineDiff(before, after)
	}
}

// fitsInline is true of an unknown however long its label, which has no lines to compare.
func fitsInline(v value.Value) bool {
	return (v.Size() < maxInline || v.IsUnknown()) && !strings.Contains(v.Text(), "\n")
}

// diffText returns a string as it is, and any other value as indented JSON.
func diffText(v value.Value) string {
	if v.Kind() == value.StringKind || !schema.IsSet(v) {
		return v.Text()
	}
	var text strings.Builder
	JSON(&text, v)
	return text.String()
}

func (c Console) lineDiff(before, after string) {
	const context, headerLines = 2, 2
	unified, _ := udiff.ToUnified("", "", before, udiff.Lines(before, after), context) // its own edits always apply
	lines := strings.Split(strings.TrimSuffix(printable(unified), "\n"), "\n")
	for _, line := range lines[min(headerLines, len(lines)):] {
		switch line[0] {
		case '+':
			line = c.paint(green, line)
		case '-':
			line = c.paint(red, line)
		case '@', '\\':
			line = c.paint(faint, line)
		}
		c.Printf("      %s\n", line)
	}
}

// PlanJSON writes a plan for programs.
func (c Console) PlanJSON(p *plan.Plan, changedOutputs []string) {
	type property struct {
		Name    string      `json:"name"`
		Old     value.Value `json:"old"`
		New     value.Value `json:"new"`
		Drifted bool        `json:"drifted,omitempty"`
	}
	type change struct {
		Address     graph.Address `json:"address"`
		Action      plan.Action   `json:"action"`
		Reason      string        `json:"reason"`
		Destructive bool          `json:"destructive"`
		Type        string        `json:"type"`
		MovedFrom   graph.Address `json:"moved_from,omitzero"`
		Properties  []property    `json:"properties,omitempty"`
	}
	changes := []change{}
	for _, op := range p.Changes() {
		each := change{op.Address, op.Action, op.Reason, op.Destructive, op.Type, op.MovedFrom, nil}
		for _, d := range op.Changes {
			each.Properties = append(each.Properties, property{d.Property, d.Old, d.New, d.Drifted})
		}
		changes = append(changes, each)
	}
	JSON(c, struct {
		Stack          string          `json:"stack"`
		Changes        []change        `json:"changes"`
		ChangedOutputs []string        `json:"changed_outputs,omitempty"`
		Safeguards     []graph.Address `json:"changed_safeguards,omitempty"`
	}{p.Stack.Name, changes, changedOutputs, p.Safeguards})
}
