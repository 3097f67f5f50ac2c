package show

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// OutputMap returns outputs by name, with null for those that are not known.
func OutputMap(outputs []state.Output, showSecrets bool) value.Value {
	entries := make([]value.Entry, len(outputs))
	for i, output := range outputs {
		switch entries[i].Key = output.Name; {
		case output.Value.HasUnknown():
		case showSecrets:
			entries[i].Value = output.Value
		default:
			entries[i].Value = output.Value.Masked()
		}
	}
	return value.Map(entries...)
}

// Outputs writes name = value for each output, on one line unless a terminal is too narrow for it.
func (c Console) Outputs(outputs []state.Output, showSecrets bool) {
	longest := 0
	for _, output := range outputs {
		longest = max(longest, utf8.RuneCountInString(output.Name))
	}
	for i, v := range OutputMap(outputs, showSecrets).Items() {
		head, text := fmt.Sprintf("%-*s = ", longest, outputs[i].Name), string(v.JSON())
		if c.Size != nil {
			width, _ := c.Size()
			text = foldJSON(text, utf8.RuneCountInString(head), width)
		}
		if outputs[i].Value.HasUnknown() {
			text = "(not known: the last deploy did not get that far)"
		} else if outputs[i].Stale {
			text += " (from an earlier deploy: the last did not get that far)"
		}
		c.Printf("%s\n", printable(head+text))
	}
}

// jsonPiece ends at the first comma that is outside a string.
var jsonPiece = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|[^",])+,?`) })

// foldJSON breaks text that starts in the column indent between its items, where
// a terminal would break it inside one.
func foldJSON(text string, indent, width int) string {
	var folded strings.Builder
	column := indent
	for i, piece := range jsonPiece().FindAllString(text, -1) {
		length := utf8.RuneCountInString(piece)
		if i > 0 && column+length > width {
			column = indent + 1
			folded.WriteString("\n" + strings.Repeat(" ", column))
		}
		folded.WriteString(piece)
		column += length
	}
	return folded.String()
}

// Resource is one object of a stack, as status shows it.
type Resource struct {
	Address graph.Address `json:"address"`
	Type    string        `json:"type"`
	// Status is ready, busy, failed, gone, unconfirmed or obsolete.
	Status string `json:"status"`
	// Detail is the cloud's own word.
	Detail string `json:"detail,omitempty"`
	ID     string `json:"id,omitempty"`
}

// Resources describes what a survey found.
func Resources(entries []survey.Entry) []Resource {
	words := map[driver.Status]string{driver.Ready: "ready", driver.Busy: "busy", driver.Failed: "failed", driver.Gone: "gone"}
	resources := make([]Resource, len(entries))
	for i, e := range entries {
		status := words[e.Seen.Status]
		switch o := e.Object; {
		case o.InDoubt():
			status = "unconfirmed"
		case o.Phase == state.Deposed && e.Seen.Status != driver.Gone:
			status = "obsolete"
		case o.Incomplete && e.Seen.Status == driver.Ready:
			status = "failed"
		}
		resources[i] = Resource{e.Object.Address, e.Object.Type, status, e.Seen.Detail, e.Object.ID}
	}
	return resources
}

// plainlyReady are the cloud's words that add nothing to ready, as SHUTOFF does.
var plainlyReady = []string{"ACTIVE", "available", "in-use"}

// Status writes resources as a table.
func (c Console) Status(resources []Resource) {
	table := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ADDRESS\tTYPE\tID\tSTATUS")
	for _, r := range resources {
		if r.Detail != "" && !slices.Contains(plainlyReady, r.Detail) {
			r.Status += " (" + r.Detail + ")"
		}
		fmt.Fprintln(table, printable(fmt.Sprintf("%s\t%s\t%s\t%s", r.Address, r.Type, cmp.Or(r.ID, "-"), r.Status)))
	}
	_ = table.Flush() // a failed write has nowhere to be reported
}
