package eval

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// A placeholder such as %index% may lie across the spans of a string, if a
// function has put it together.

// unknownText stands for an unknown span where a string is searched.
const unknownText = "\xff"

func knownText(v value.Value) string {
	if !v.HasUnknown() {
		return v.Text()
	}
	var text strings.Builder
	for _, span := range v.Spans() {
		if span.Unknown {
			span.Text = unknownText
		}
		text.WriteString(span.Text)
	}
	return text.String()
}

// holderOf returns the first string in v that has the placeholder in it, or null.
func (e *evaluator) holderOf(v value.Value, placeholder string) value.Value {
	if v.Kind() == value.StringKind && strings.Contains(knownText(v), placeholder) {
		return v
	}
	if v.Len() == 0 {
		return value.Null
	}
	return e.shared(work{"find " + placeholder, v}, func() value.Value {
		for _, item := range v.Items() {
			if holder := e.holderOf(item, placeholder); !holder.IsNull() {
				return holder
			}
		}
		return value.Null
	})
}

func (e *evaluator) replaceText(v value.Value, placeholder string, replacement value.Span) value.Value {
	if e.holderOf(v, placeholder).IsNull() {
		return v
	}
	if e.steps += cost(v); v.Kind() != value.StringKind {
		return v.MapItems(func(item value.Value) value.Value { return e.replaceText(item, placeholder, replacement) })
	}
	var spans []value.Span
	reader, pieces := spanReader(slices.Clone(v.Spans())), strings.Split(knownText(v), placeholder)
	for _, before := range pieces[:len(pieces)-1] {
		spans = append(spans, reader.take(len(before))...)
		replaced := reader.take(len(placeholder))
		replacement.Secret = slices.ContainsFunc(replaced, func(s value.Span) bool { return s.Secret })
		replacement.Origin = replaced[0].Origin
		spans = append(spans, replacement)
	}
	return value.Spans(append(spans, reader...)...).SecretIf(v.IsSecret())
}

// spanReader is what is left of a string.
type spanReader []value.Span

// take removes and returns so many bytes of the string's knownText.
func (r *spanReader) take(length int) (taken []value.Span) {
	for length > 0 {
		span, size := (*r)[0], len((*r)[0].Text)
		if span.Unknown {
			size = len(unknownText)
		}
		if size > length {
			span, (*r)[0] = span.Cut(length)
		} else {
			*r = (*r)[1:]
		}
		taken, length = append(taken, span), length-size
	}
	return taken
}
