package funcs

import (
	"strings"

	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

const (
	// spanCost is about the memory that a span takes besides its text.
	spanCost = 48
	// maxOrigins is the number of spans past which a string stops keeping
	// origins apart, so that its spans never outweigh its text.
	maxOrigins = 1 << 16
)

// builder makes a string from spans. It stops growing at the size limit.
type builder struct {
	// at is the origin of the text that the function itself writes.
	at source.Range
	// hidden makes all that is added secret.
	hidden bool

	spans []value.Span
	// merged is the text of the last span, once others have joined it.
	merged strings.Builder
	size   int
}

func (b *builder) isFull() bool { return b.size > value.MaxSize }

func (b *builder) add(spans ...value.Span) {
	for _, span := range spans {
		span.Secret = span.Secret || b.hidden
		switch b.size += len(span.Text); {
		case b.isFull():
			return
		case span.Text == "" && !span.Unknown && !span.Secret:
		case b.continuesLast(span):
			if b.merged.Len() == 0 {
				b.merged.WriteString(b.spans[len(b.spans)-1].Text)
			}
			b.merged.WriteString(span.Text)
		default:
			b.closeLast()
			b.spans = append(b.spans, span)
			b.size += spanCost
		}
	}
}

func (b *builder) continuesLast(span value.Span) bool {
	if len(b.spans) == 0 {
		return false
	}
	last := &b.spans[len(b.spans)-1]
	return !span.Unknown && !last.Unknown && span.Secret == last.Secret &&
		(span.Origin == last.Origin && span.Origin.Line == 0 || len(b.spans) >= maxOrigins)
}

func (b *builder) closeLast() {
	if b.merged.Len() > 0 {
		b.spans[len(b.spans)-1].Text = b.merged.String()
		b.merged.Reset()
	}
}

// own returns a span of the function's own text.
func (b *builder) own(text string) value.Span {
	return value.Span{Text: text, Origin: value.Origin{Range: b.at}}
}

func (b *builder) write(text string) { b.add(b.own(text)) }

// addEscaped adds a string with escape applied to its known text.
func (b *builder) addEscaped(text value.Value, escape func(string) string) {
	for _, span := range text.Spans() {
		if !span.Unknown {
			span.Text = escape(span.Text)
		}
		b.add(span)
	}
}

// addScalar adds v as Python's str writes it.
func (b *builder) addScalar(v value.Value) {
	for _, span := range value.Str(v).Spans() {
		if v.Kind() != stringKind {
			span.Origin.Range = b.at
		}
		b.add(span)
	}
}

// hideIf makes what is added secret, until the function that it returns is called.
func (b *builder) hideIf(secret bool) (restore func()) {
	was := b.hidden
	b.hidden = was || secret
	return func() { b.hidden = was }
}

func (b *builder) result() (value.Value, error) {
	if b.isFull() {
		return value.Null, tooLarge()
	}
	b.closeLast()
	return value.Spans(b.spans...), nil
}

// hole stands for an unknown span in flat text. It is not UTF-8, so no search
// for real text can match it, or across it.
const hole = "\xff"

// flat returns a string's known text, with a hole for each unknown span.
func flat(text value.Value) string {
	spans := text.Spans()
	if len(spans) == 1 && !spans[0].Unknown {
		return spans[0].Text
	}
	var out strings.Builder
	out.Grow(text.Size())
	for _, span := range spans {
		if span.Unknown {
			out.WriteString(hole)
		} else {
			out.WriteString(span.Text)
		}
	}
	return out.String()
}

// editor copies a string to a builder with changes, which are given from left
// to right by their offsets in its flat text.
type editor struct {
	out *builder
	// head is what is left of the span at offset, and rest follows it.
	head   value.Span
	rest   []value.Span
	offset int
	// afterSecret says whether the text just before offset is secret.
	afterSecret bool
}

func edit(out *builder, text value.Value) editor { return editor{out: out, rest: text.Spans()} }

// next takes the span at offset, or as much of it as lies before end.
func (e *editor) next(end int) value.Span {
	if e.head.Text == "" {
		e.head, e.rest = e.rest[0], e.rest[1:]
	}
	span := e.head
	switch {
	case span.Unknown:
		e.head = value.Span{}
		e.offset += len(hole)
	case len(span.Text) <= end-e.offset:
		e.head = value.Span{}
		e.offset += len(span.Text)
	default:
		span, e.head = span.Cut(end - e.offset)
		e.offset = end
	}
	e.afterSecret = span.Secret
	return span
}

// replace puts spans in the place of the text from start to end. They are
// secret if that text was, since their place would give it away.
func (e *editor) replace(start, end int, spans ...value.Span) {
	for e.offset < start {
		e.out.add(e.next(start))
	}
	secret := start == end && e.afterSecret
	for e.offset < end {
		secret = e.next(end).Secret || secret
	}
	restore := e.out.hideIf(secret)
	e.out.add(value.Span{})
	e.out.add(spans...)
	restore()
}

func (e *editor) finish() {
	if e.head.Text != "" {
		e.out.add(e.head)
	}
	e.out.add(e.rest...)
}
