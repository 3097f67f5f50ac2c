package boot

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
)

// maxFindings bounds the findings in one document, and so the time spent placing them.
const maxFindings = 100

// text is a document, or something inside one, such as a script in a cloud-config.
type text struct {
	doc *document
	s   string
	// outer turns an offset in s into one in the document.
	outer func(int) int
	// hidden is set if s holds a secret whose place in it cannot be told.
	hidden bool
	// doubtful is set if s may never be read at boot, so that no finding is an error.
	doubtful bool
}

// extent is a stretch of a text.
type extent struct{ start, end int }

func (t text) at(e extent) string { return t.s[e.start:e.end] }

// line returns the rest of the line from offset on, less any indentation.
func (t text) line(offset int) extent {
	_, end := lineAround(t.s, offset)
	return extent{offset + indentOf(t.s[offset:end]), end}
}

// opening returns the first line that is not blank.
func (t text) opening() extent { return t.line(len(t.s) - len(strings.TrimLeft(t.s, " \t\n"))) }

func (t text) slice(e extent) text {
	outer := t.outer
	t.s, t.outer = t.at(e), func(offset int) int { return outer(e.start + offset) }
	return t
}

// unwrapped returns content that stands at e with other white space, or with
// quotes and escapes.
func (t text) unwrapped(e extent, content string) text {
	written, outer := t.at(e), t.outer
	t.s, t.outer = content, func(offset int) int {
		at, next := 0, 0
		for i, r := range content {
			if i > offset {
				break
			}
			at = next
			if skip := strings.IndexRune(written[next:], r); r > ' ' && skip >= 0 {
				at = next + skip
				next = min(at+utf8.RuneLen(r), len(written))
			}
		}
		if offset >= len(content) {
			at = next
		}
		return outer(e.start + at)
	}
	return t
}

// decoded returns content that is encoded at e, which takes all the blame.
func (t text) decoded(e extent, content string) text {
	start := t.outer(e.start)
	t.hidden = t.hasSecret(e)
	t.s, t.outer = content, func(int) int { return start }
	return t
}

func (t text) hasSecret(e extent) bool {
	return t.hidden || t.doc.value.HasSecret() && t.doc.hasSecret(t.outer(e.start), t.outer(e.end))
}

// quote returns s, which was read at e, as a message may show it.
func (t text) quote(e extent, s string) string {
	if t.hasSecret(e) {
		return value.Mask
	}
	return value.Describe(value.String(strings.ReplaceAll(s, hole, "<unknown>")))
}

// suggest returns a hint with the choice nearest to s, which was read at e.
func (t text) suggest(e extent, s string, choices []string, otherwise string) string {
	if near := diag.Nearest(s, choices); near != "" && !t.hasSecret(e) {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return otherwise
}

// warn records a warning and returns it, for a hint to be attached.
func (t text) warn(code diag.Code, e extent, format string, args ...any) *diag.Diagnostic {
	if len(t.doc.found) >= maxFindings {
		return &diag.Diagnostic{}
	}
	d := t.doc.found.Warnf(code, t.doc.source(t.outer(e.start), t.outer(e.end)), format, args...)
	hideSecrets(d, t.doc.value)
	return d
}

// fail is warn for what is certain to fail, if t is read at all.
func (t text) fail(code diag.Code, e extent, format string, args ...any) *diag.Diagnostic {
	d := t.warn(code, e, format, args...)
	if !t.doubtful {
		d.Severity = diag.Error
	}
	return d
}

// relate points d at another place.
func (t text) relate(d *diag.Diagnostic, e extent, message string) {
	if d.Code == "" {
		return
	}
	if at := t.doc.source(t.outer(e.start), t.outer(e.end)); at != d.Range {
		hideSecrets(d.WithRelated(at, "%s", message), t.doc.value)
	}
}

func hasHole(s string) bool { return strings.Contains(s, hole) }

// withoutLeadingHoles blanks each hole that starts a line, and so may stand for
// whole lines or for none. Offsets stay as they are.
func withoutLeadingHoles(s string) string {
	var out strings.Builder
	for line := range strings.Lines(s) {
		if strings.HasPrefix(line[indentOf(line):], hole) {
			line = strings.Replace(line, hole, strings.Repeat(" ", len(hole)), 1)
		}
		out.WriteString(line)
	}
	return out.String()
}
