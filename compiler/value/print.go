package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// maxDescribed is how many characters of a value a message quotes.
const maxDescribed = 60

// Describe returns a short form of v for a message, with secrets masked.
func Describe(v Value) string {
	v = v.Masked()
	switch {
	case v.IsUnknown() && v.Label() != "":
		return placeholder(v.Label())
	case v.IsUnknown() || v.HasHandle() || v.Size() > 100*maxDescribed && v.kind != StringKind:
		return v.kind.String()
	}
	text := []rune(string(v.JSON()))
	if len(text) > maxDescribed {
		return string(text[:maxDescribed]) + "…"
	}
	return string(text)
}

// String is Describe, so that formatting a value never leaks a secret.
func (v Value) String() string { return Describe(v) }

// formatNumber writes a number as Python does.
func formatNumber(v Value) string {
	if v.IsInt() {
		return strconv.FormatInt(v.Int(), 10)
	}
	f := v.Float()
	if size := math.Abs(f); size >= 1e16 || size < 1e-4 && size != 0 {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// repr writes a known value as Python's repr does.
func repr(v Value) string {
	parts := make([]string, v.Len())
	for i, item := range v.Items() {
		parts[i] = repr(item)
	}
	switch v.kind {
	case BoolKind:
		if v.Bool() {
			return "True"
		}
		return "False"
	case NumberKind:
		return formatNumber(v)
	case StringKind:
		return reprString(v.Text())
	case ListKind:
		return "[" + strings.Join(parts, ", ") + "]"
	case MapKind:
		for i, key := range v.Keys() {
			parts[i] = reprString(key) + ": " + parts[i]
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "None"
}

func reprString(text string) string {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	var out strings.Builder
	out.WriteRune(quote)
	for _, r := range text {
		switch short := strings.IndexRune("\n\r\t", r); {
		case r == quote || r == '\\':
			out.WriteString(`\` + string(r))
		case short >= 0:
			out.WriteString(`\` + "nrt"[short:short+1])
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	out.WriteRune(quote)
	return out.String()
}
