package value

import (
	"strings"

	"github.com/stackc/stackc/compiler/source"
)

// Span is a stretch of a string.
type Span struct {
	// Text is the content, or the label of an unknown span.
	Text    string
	Unknown bool
	Secret  bool
	Origin  Origin
}

// Origin is where the text of a span was written.
type Origin struct {
	// Range is the literal or the call that gave the text.
	Range source.Range
	// Line is the line of Range's file on which the span starts, if the text
	// stands there line for line, as a block or a get_file does. Otherwise 0.
	Line int32
	// Encoded is set if the text is the base64 of a file that is not UTF-8.
	Encoded bool
}

// Cut splits a known span at a byte offset, keeping both origins right.
func (s Span) Cut(offset int) (before, after Span) {
	before, after = s, s
	before.Text, after.Text = s.Text[:offset], s.Text[offset:]
	if s.Origin.Line > 0 {
		after.Origin.Line += int32(strings.Count(before.Text, "\n"))
	}
	return before, after
}

// String returns a known string with no origin.
func String(text string) Value { return Spans(Span{Text: text}) }

// Spans returns the string made of spans, and takes the slice over.
func Spans(spans ...Span) Value {
	v := Value{kind: StringKind}
	kept := spans[:0]
	for _, span := range spans {
		// An empty secret stays: that it is empty is part of the secret.
		if span.Text == "" && !span.Unknown && !span.Secret {
			continue
		}
		if span.Unknown {
			v.flags |= hasUnknown
		}
		if span.Secret {
			v.flags |= hasSecret
		}
		v.bits += uint64(len(span.Text)) + 1
		kept = append(kept, span)
	}
	if len(kept) == 1 && kept[0].Unknown {
		v.flags |= unknown
	}
	if len(kept) == 1 && kept[0].Secret {
		v.flags |= secret
	}
	v.body = &body{spans: kept}
	return v
}

// Spans returns the parts of a string, or nil for any other kind.
func (v Value) Spans() []Span {
	if v.kind != StringKind {
		return nil
	}
	return v.body.spans
}

// Text returns the content of a string, secrets included, with <label> for
// each unknown span. Any other kind gives "". For a message, use Describe.
func (v Value) Text() string {
	spans := v.Spans()
	if len(spans) == 1 && !spans[0].Unknown {
		return spans[0].Text
	}
	var text strings.Builder
	for _, span := range spans {
		if span.Unknown {
			text.WriteString(placeholder(span.Text))
		} else {
			text.WriteString(span.Text)
		}
	}
	return text.String()
}

func placeholder(label string) string {
	if label == "" {
		return "<unknown>"
	}
	return "<" + label + ">"
}

// Str converts v to a string as Python's str does, since Heat's results show
// it: True, None, 1.0, ['a']. What is unknown or secret stays so.
func Str(v Value) Value {
	switch {
	case v.kind == StringKind:
		return v
	case v.HasUnknown():
		return Unknown(StringKind, v.Label()).SecretIf(v.HasSecret())
	}
	return String(repr(v)).SecretIf(v.HasSecret())
}
