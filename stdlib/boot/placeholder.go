package boot

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

const (
	// A name has three characters or more, which leaves out %Y%m%d and %C3%A9.
	percentPattern    = `%[A-Za-z][\w-]+[A-Za-z0-9]%\B`
	underscorePattern = `\b__[A-Za-z]\w+__\b`
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	percentForm    = lazily(percentPattern)
	underscoreForm = lazily(underscorePattern)
	// openForm matches what some template might yet replace in a file.
	openForm = lazily(percentPattern + `|` + underscorePattern + `|(?m:\B\$(\w+|\{\w+\})$)|\{\{ [^{}\n]* \}\}`)
	// ownUse matches a line on which the script itself deals with such a word,
	// or cuts a suffix off a variable.
	ownUse = lazily(`\b(sed|perl|awk|grep|replace|(?i:like)|date)\b|\$\{\w+%`)
)

// notPlaceholders belong to Python, or are reported by the compiler.
const notPlaceholders = `%index% __init__ __main__ __name__ __file__ __future__ __pycache__ __class__ __dict__ __doc__
	__all__ __slots__ __version__ __author__ __import__ __builtin__ __builtins__ __new__ __del__ __str__ __repr__ __call__ __enter__
	__exit__ __len__ __iter__ __next__ __contains__ __getitem__ __setitem__ __getattr__ __setattr__ __eq__ __lt__ __hash__`

func matches(form func() *regexp.Regexp, sign, s string) []extent {
	if !strings.Contains(s, sign) {
		return nil
	}
	var found []extent
	for _, match := range form().FindAllStringIndex(s, -1) {
		found = append(found, extent{match[0], match[1]})
	}
	return found
}

// checkPlaceholders looks for %name%, and for __name__ where others like it were
// replaced. $name cannot be told from the shell's own.
func (d *document) checkPlaceholders() {
	t := d.whole()
	if isForWindows(firstLine(t.s)) || strings.HasPrefix(firstLine(t.s), "## template:") {
		return
	}
	found := matches(percentForm, "%", t.s)
	if others := matches(underscoreForm, "__", t.s); others != nil &&
		slices.ContainsFunc(d.insertions(), func(in insertion) bool { return strings.HasPrefix(in.placeholder.Text(), "__") }) {
		found = append(found, others...)
	}
	found = slices.DeleteFunc(found[:min(len(found), maxFindings)], func(at extent) bool {
		start, _ := lineAround(t.s, at.start)
		return t.s[t.line(start).start] == '#'
	})
	settled := map[string]bool{}
	for _, at := range found {
		if start, end := lineAround(t.s, at.start); ownUse().MatchString(t.s[start:end]) {
			settled[t.at(at)] = true
		}
	}
	for _, at := range found {
		if name := t.at(at); !settled[name] && !hasHole(name) && !slices.Contains(strings.Fields(notPlaceholders), name) && !t.hasSecret(at) {
			settled[name] = true
			t.warn(diag.LeftoverPlaceholder, at, "nothing replaces %s, so the server gets it as it is", name).
				WithHint("add it to the params of str_replace, or spell it as the key there does")
		}
	}
}

// insertion is a value that was put into a block or a file.
type insertion struct {
	// extent is the value in the document, and placeholder the source that it took the place of.
	extent
	placeholder source.Range
}

// findInsertions finds values by the gaps that they leave between the spans of one source.
func (d *document) findInsertions() []insertion {
	var found []insertion
	next := map[source.Range]int{}
	for i, span := range slices.Backward(d.spans) {
		if span.Origin.Line == 0 || span.Unknown {
			continue
		}
		in := insertion{extent: extent{d.starts[i] + len(span.Text), len(d.flat)}}
		in.placeholder = locate(span, len(span.Text), len(span.Text))
		file := in.placeholder.File
		in.placeholder.End = file.LineRange(file.Line(int(in.placeholder.Start))).End
		if j, ok := next[span.Origin.Range]; ok {
			in.end = d.starts[j]
			following, _, _ := strings.Cut(d.spans[j].Text, "\n")
			if length := strings.Index(in.placeholder.Text(), following); following != "" && length >= 0 {
				in.placeholder.End = in.placeholder.Start + int32(length)
			}
		}
		if next[span.Origin.Range] = i; in.end > in.start && strings.TrimSpace(in.placeholder.Text()) != "" {
			found = append(found, in)
		}
	}
	slices.Reverse(found)
	return found
}

// spills reports whether a later line of the value is indented less than its first.
func (d *document) spills(in insertion) bool {
	first, rest, isMultiLine := strings.Cut(d.flat[in.start:in.end], "\n")
	if !isMultiLine {
		return false
	}
	start, _ := lineAround(d.flat, in.start)
	_, end := lineAround(d.flat, in.end)
	margin := indentOf(d.flat[start : in.start+len(first)])
	if strings.HasPrefix(d.flat[start+margin:], "- ") && in.start == start+margin {
		// The value brings its own list items.
		margin = indentOf(d.flat[start:in.start])
	}
	for line := range strings.Lines(rest + d.flat[in.end:end]) {
		if strings.TrimSpace(line) != "" && indentOf(line) < margin {
			return true
		}
	}
	return false
}

// reportBrokenIndent blames a value that spills, if there is one at the lines
// where YAML could not be read.
func (t text) reportBrokenIndent(at extent) bool {
	d := t.doc
	start, end := t.outer(at.start), t.outer(at.end)
	for _, in := range d.insertions() {
		// Reading may go on to the first line after the value.
		_, last := lineAround(d.flat, in.end)
		_, reach := lineAround(d.flat, len(d.flat)-len(strings.TrimLeft(d.flat[last:], " \n")))
		if in.start <= end && start <= reach && d.spills(in) {
			t.blameInsertion(in, t.fail, "so the server cannot read this cloud-config")
			return true
		}
	}
	return false
}

// checkBlocks finds a value that cuts a block short, yet leaves YAML that can be read.
func (t text) checkBlocks(root *yamldoc.Node) {
	if !slices.ContainsFunc(t.doc.spans[1:], func(s value.Span) bool { return strings.Contains(s.Text, "\n") }) {
		return
	}
	spilling := slices.DeleteFunc(slices.Clone(t.doc.insertions()), func(in insertion) bool { return !t.doc.spills(in) })
	var visit func(*yamldoc.Node)
	visit = func(n *yamldoc.Node) {
		for _, item := range n.Items {
			visit(item)
		}
		for _, field := range n.Fields {
			visit(field.Value)
		}
		if n.Line == 0 {
			return
		}
		start, end := t.outer(int(n.At.Start)), t.outer(int(n.At.End))
		for _, in := range spilling {
			if start < in.start && in.start < end && end < in.end && strings.TrimSpace(t.doc.flat[end:in.end]) != "" {
				t.blameInsertion(in, t.warn, "which cuts the block short")
			}
		}
	}
	if len(spilling) > 0 {
		visit(root)
	}
}

func (t text) blameInsertion(in insertion, report func(diag.Code, extent, string, ...any) *diag.Diagnostic, outcome string) {
	start, _ := lineAround(t.doc.flat, in.start)
	d := report(diag.BrokenIndent, extent{}, "the value of %s has several lines, and only the first is indented, %s", t.doc.nameOf(in), outcome).
		WithHint("pass the value through indent(%d, ...), or build the document with cloud_config", indentOf(t.doc.flat[start:in.start]))
	if d.Range = in.placeholder; diag.InHeat(t.doc.fallback) {
		d.Hint = "pass the value as base64, or port the template to KDSL and " + d.Hint
	}
	hideSecrets(d, t.doc.value)
}

func (d *document) nameOf(in insertion) string {
	if d.value.HasSecretOn(in.placeholder) {
		return "this placeholder"
	}
	return strings.TrimSpace(in.placeholder.Text())
}

// insertionAt returns the innermost value that holds offset.
func (d *document) insertionAt(offset int) (insertion, bool) {
	for _, in := range slices.Backward(d.insertions()) {
		if in.start <= offset && offset < in.end {
			return in, true
		}
	}
	return insertion{}, false
}
