package boot

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// hole stands for an unknown span. It is a plain word to YAML, a shell and systemd.
const hole = "stackcUnknown0"

// document is one piece of boot data, with the way back to its source.
type document struct {
	value value.Value
	// flat has \n for each \r\n, and a hole for each unknown.
	flat string
	// spans make up flat, and starts holds their offsets in it.
	spans  []value.Span
	starts []int
	// crlfs holds the offset of each \n that has lost its \r.
	crlfs []int
	// insertions gives the values that were put into blocks and files.
	insertions func() []insertion
	// fallback takes the blame for text with no origin.
	fallback source.Range
	found    diag.List
}

func newDocument(v value.Value, fallback source.Range) *document {
	d := &document{value: v, spans: slices.Clone(v.Spans()), fallback: fallback}
	var flat strings.Builder
	for i := range d.spans {
		span, start := &d.spans[i], flat.Len()
		if span.Unknown {
			span.Text = hole
		}
		for rest, more := span.Text, true; more; {
			var line string
			line, rest, more = strings.Cut(rest, "\r\n")
			if flat.WriteString(line); more {
				d.crlfs = append(d.crlfs, flat.Len())
				flat.WriteByte('\n')
			}
		}
		span.Text, d.starts = flat.String()[start:], append(d.starts, start)
	}
	d.flat, d.insertions = flat.String(), sync.OnceValue(d.findInsertions)
	return d
}

func (d *document) whole() text {
	return text{doc: d, s: d.flat, outer: func(offset int) int { return offset }}
}

// spanAt returns the index of the span that holds offset.
func (d *document) spanAt(offset int) int { return sort.SearchInts(d.starts, offset+1) - 1 }

func (d *document) hasSecret(start, end int) bool {
	if !d.value.HasSecret() {
		return false
	}
	return slices.ContainsFunc(d.spans[d.spanAt(start):d.spanAt(max(start, end-1))+1], func(s value.Span) bool { return s.Secret && !s.Unknown })
}

// source returns where a stretch of flat was written. What has no source of its
// own, or only a secret one, is blamed on the place where it was put in.
func (d *document) source(start, end int) source.Range {
	at := d.spanAt(start)
	// Text that the replacing function made itself has the whole call for its origin.
	if in, ok := d.insertionAt(start); ok {
		if from, to := d.spans[at].Origin.Range, in.placeholder; from.File == to.File && from.Start <= to.Start && to.End <= from.End {
			return to
		}
	}
	isWritten := func(s value.Span) bool { return !s.Unknown && s.Origin.Range.IsValid() }
	for _, allowSecret := range []bool{false, true} {
		for i := at; i >= 0; i-- {
			if span := d.spans[i]; isWritten(span) && (allowSecret || !span.Secret) {
				return locate(span, min(start-d.starts[i], len(span.Text)), min(end-d.starts[i], len(span.Text)))
			}
		}
	}
	return d.fallback
}

// locate returns the source of a stretch of a span, within one line. Escapes and
// margins make the two differ, so it looks for the text in what gave it.
func locate(span value.Span, start, end int) source.Range {
	lineStart, lineEnd := lineAround(span.Text, start)
	end = max(start, min(end, lineEnd))
	within := span.Origin.Range
	if span.Origin.Line > 0 {
		within = within.File.LineRange(int(span.Origin.Line) + strings.Count(span.Text[:start], "\n"))
	}
	file, written, base := within.File, within.Text(), int(within.Start)
	find := strings.Index
	if span.Origin.Line > 0 && lineEnd < len(span.Text) {
		find = strings.LastIndex
	}
	if line := span.Text[lineStart:lineEnd]; line != "" && (span.Origin.Line > 0 || strings.TrimSpace(line) != "") {
		if i := find(written, line); i >= 0 {
			if lineEnd == len(span.Text) && start > lineStart && strings.TrimSpace(line) == "" {
				// Only a margin comes before what was put in.
				i = indentOf(written) - len(line)
			}
			i = max(i, 0)
			return file.Range(base+i+start-lineStart, base+i+end-lineStart)
		}
	}
	if i := strings.Index(written, span.Text[start:end]); i >= 0 && end > start {
		return file.Range(base+i, base+i+end-start)
	}
	_, stop := lineAround(written, 0)
	return file.Range(base+indentOf(written[:stop]), base+stop)
}

// hideSecrets keeps the source of a finding from being quoted if a secret of v is on it.
func hideSecrets(d *diag.Diagnostic, v value.Value) {
	d.Private = v.HasSecretOn(d.Range) || slices.ContainsFunc(d.Related, func(r diag.Related) bool { return v.HasSecretOn(r.Range) })
}

// lineAround returns the bounds of the line that holds offset, less its newline.
func lineAround(s string, offset int) (start, end int) {
	start, end = strings.LastIndexByte(s[:offset], '\n')+1, len(s)
	if length := strings.IndexByte(s[offset:], '\n'); length >= 0 {
		end = offset + length
	}
	return start, end
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// firstLine returns the first line that is not blank, trimmed.
func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return strings.TrimSpace(line)
}
