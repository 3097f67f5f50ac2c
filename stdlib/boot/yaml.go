package boot

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// binaryTag is read by cloud-init, though not in templates. It is parsed as
// stringTag, which has the same length.
const binaryTag, stringTag = "!!binary", "!!str   "

func extentOf(r source.Range) extent { return extent{int(r.Start), int(r.End)} }

func parseYAML(s string) (*yamldoc.Document, diag.List) {
	return yamldoc.Parse(source.NewFile("", strings.ReplaceAll(s, binaryTag, stringTag)))
}

// readYAML returns the top of a document, or nil if it cannot be read.
func (t text) readYAML() *yamldoc.Node {
	doc, problems := parseYAML(t.s)
	if doc == nil && hasHole(t.s) {
		// The fault may lie with a stand-in.
		if blanked, remaining := parseYAML(withoutLeadingHoles(t.s)); blanked != nil {
			doc, problems = blanked, remaining
		} else if emptied, _ := parseYAML(strings.ReplaceAll(t.s, hole, "")); emptied != nil {
			return nil
		}
	}
	for _, problem := range problems {
		switch at := extentOf(problem.Range); {
		case problem.Code == diag.Duplicate && !hasHole(t.at(at)):
			d := t.warn(diag.CloudConfigKey, at, "the key %s is given twice, and only this one counts", t.quote(at, t.at(at))).
				WithHint("join the two, or remove one")
			t.relate(d, extentOf(problem.Related[0].Range), "this one is ignored")
		case problem.Code == diag.Syntax && !strings.Contains(problem.Message, "tag !!"):
			t.reportYAML(problem)
			return nil
		}
	}
	if doc == nil {
		return nil
	}
	return doc.Root
}

func (t text) reportYAML(problem *diag.Diagnostic) {
	at := t.line(int(problem.Range.Start))
	stop := at
	if len(problem.Related) > 0 {
		stop = t.line(int(problem.Related[0].Range.Start))
	}
	if t.reportBrokenIndent(extent{at.start, stop.end}) {
		return
	}
	message, hint := problem.Message, problem.Hint
	if strings.Contains(message, "YAML tag") {
		message, hint = "a value without quotes cannot start with !", "put the value in quotes"
	}
	if in, ok := t.doc.insertionAt(t.outer(at.start)); ok {
		message += ", once " + t.doc.nameOf(in) + " is replaced"
	}
	before := t.s[:stop.end]
	t.doubtful = t.doubtful || withoutLeadingHoles(before) != before
	t.fail(diag.CloudConfigSyntax, at, "the server cannot read this cloud-config: %s", message).WithHint("%s", hint)
}

func isUnknown(n *yamldoc.Node) bool {
	s, _ := n.Text()
	return hasHole(s)
}

// scalar returns the content of a string.
func (t text) scalar(n *yamldoc.Node) text {
	at := extentOf(n.At)
	if n.Line > 0 {
		// The line of the | may hold a comment.
		_, end := lineAround(t.s, at.start)
		at.start = min(end, at.end)
	} else {
		t.hidden = t.hasSecret(at)
	}
	content, _ := n.Text()
	return t.unwrapped(at, content)
}

// spelling returns a scalar as it is written, less any quotes, which is how
// coreos-cloudinit takes it.
func (t text) spelling(n *yamldoc.Node) string {
	if s, ok := n.Text(); ok || n == nil {
		return s
	}
	return t.at(extentOf(n.At))
}

// is reports whether n is of that kind, and warns if it is known to be of another.
func (t text) is(n *yamldoc.Node, kind value.Kind, what string) bool {
	if n.Kind() != kind && !n.IsNull() && !isUnknown(n) {
		t.warn(diag.CloudConfigValue, extentOf(n.At), "%s must be %s, not %s", what, kind, n.Kind()).
			WithHint("make it %s; check its indentation, its dashes and its quotes", kind)
	}
	return n.Kind() == kind
}

// entries returns the maps in a list.
func (t text) entries(list *yamldoc.Node, what string) []*yamldoc.Node {
	if !t.is(list, value.ListKind, what) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(list.Items), func(n *yamldoc.Node) bool { return !t.is(n, value.MapKind, "an item of "+what) })
}

func underscored(key string) string { return strings.ReplaceAll(key, "-", "_") }

// get returns the value of a key in which - and _ are the same.
func get(n *yamldoc.Node, key string) *yamldoc.Node {
	if n != nil {
		for _, field := range n.Fields {
			if underscored(field.Key) == key {
				return field.Value
			}
		}
	}
	return nil
}

// onlyKeys warns of each key of a map that is not in keys, taking - for _.
func (t text) onlyKeys(n *yamldoc.Node, what, keys string) {
	known := strings.Fields(keys)
	for _, field := range n.Fields {
		if at := extentOf(field.KeyAt); !slices.Contains(known, underscored(field.Key)) && !hasHole(field.Key) {
			t.warn(diag.CloudConfigKey, at, "%s has no key %s, so it is ignored", what, t.quote(at, field.Key)).
				WithHint("%s", t.suggest(at, field.Key, known, diag.Choices(known, "keys")))
		}
	}
}

// oneOf warns if a scalar is set to anything but the choices.
func (t text) oneOf(code diag.Code, n *yamldoc.Node, what, choices string) {
	known := strings.Fields(choices)
	if s := t.spelling(n); s != "" && !n.IsNull() && !hasHole(s) && !slices.Contains(known, s) {
		at := extentOf(n.At)
		t.warn(code, at, "%s cannot be %s", what, t.quote(at, s)).WithHint("%s", t.suggest(at, s, known, diag.Choices(known, "choices")))
	}
}
