package port

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

func findComments(document *yamldoc.Document) []comment {
	var comments []comment
	for _, at := range document.Comments() {
		before := at.File.Text[at.File.LineRange(lineOf(at)).Start:at.Start]
		comments = append(comments, comment{at, strings.TrimRight(at.Text(), " \t"), strings.Trim(before, " \t-") != ""})
	}
	addProse := func(at source.Range, prose string) {
		for _, line := range wrap("# ", prose) {
			comments = append(comments, comment{at: at, text: line})
		}
	}
	root := document.Root
	if resources := cmp.Or(root.Get("resources"), root.Get("Resources")); resources != nil {
		for _, r := range resources.Fields {
			addProse(r.KeyAt, prose(r.Value.Get("description"))+prose(r.Value.Get("Description")))
		}
	}
	if groups := root.Get("parameter_groups"); groups != nil {
		for _, group := range groups.Items {
			addProse(group.At, describeGroup(group))
		}
	}
	slices.SortStableFunc(comments, func(a, b comment) int { return cmp.Compare(a.at.Start, b.at.Start) })
	return comments
}

func prose(n *yamldoc.Node) string {
	if n.IsNull() {
		return ""
	}
	return strings.TrimSpace(value.Str(n.Value()).Text())
}

func describeGroup(group *yamldoc.Node) string {
	heading := "Parameter group"
	if label := prose(group.Get("label")); label != "" {
		heading += ` "` + label + `"`
	}
	if description := prose(group.Get("description")); description != "" {
		heading += " (" + description + ")"
	}
	var names []string
	for _, name := range group.Get("parameters").Items {
		names = append(names, prose(name))
	}
	return heading + ": " + strings.Join(names, ", ")
}

// wrap turns prose into lines that each start with lead.
func wrap(lead, prose string) []string {
	var lines []string
	for _, word := range strings.Fields(prose) {
		if len(lines) == 0 || len(lines[len(lines)-1])+len(word) >= proseWidth {
			lines = append(lines, lead+word)
		} else {
			lines[len(lines)-1] += " " + word
		}
	}
	return lines
}
