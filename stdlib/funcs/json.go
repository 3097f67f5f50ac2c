package funcs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/stackc/stackc/compiler/value"
)

// addJSON adds v as Heat writes JSON: in ASCII, with sorted keys and a space
// after each comma and colon.
func (b *builder) addJSON(v value.Value) {
	b.addOrderedJSON(v, func(m value.Value) []string { return slices.Sorted(slices.Values(m.Keys())) })
}

func (b *builder) addOrderedJSON(v value.Value, keys func(value.Value) []string) {
	defer b.hideIf(v.IsSecret() && v.Kind() != stringKind)()
	switch {
	case b.isFull():
	case v.Kind() == stringKind:
		b.addQuoted(v, escapeJSON)
	case v.IsUnknown():
		b.addScalar(v)
	case v.Kind() == listKind:
		b.write("[")
		for i, item := range v.Items() {
			b.separate(i, ", ")
			b.addOrderedJSON(item, keys)
		}
		b.write("]")
	case v.Kind() == mapKind:
		b.write("{")
		for i, key := range keys(v) {
			b.separate(i, ", ")
			b.write(`"` + escapeJSON(key) + `": `)
			b.addOrderedJSON(v.Get(key), keys)
		}
		b.write("}")
	default:
		b.write(string(v.JSON()))
	}
}

// separate writes the separator before each item but the first.
func (b *builder) separate(position int, separator string) {
	if position > 0 {
		b.write(separator)
	}
}

func (b *builder) addQuoted(text value.Value, escape func(string) string) {
	b.write(`"`)
	b.addEscaped(text, escape)
	b.write(`"`)
}

func escapeJSON(text string) string {
	return escapeQuoted(text, func(r rune) bool { return r >= ' ' && r <= '~' }, func(out *strings.Builder, r rune) {
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	})
}

// escapeQuoted escapes text for double quotes. JSON and YAML share the short
// escapes, and differ in what they keep and in how they write the rest.
func escapeQuoted(text string, keep func(rune) bool, escape func(*strings.Builder, rune)) string {
	const special, codes = "\"\\\n\r\t\b\f", `"\nrtbf`
	changes := func(r rune) bool { return r == '"' || r == '\\' || !keep(r) }
	if !strings.ContainsFunc(text, changes) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if out.Len() > value.MaxSize {
			break // the builder refuses it
		}
		if !changes(r) {
			out.WriteRune(r)
		} else if short := strings.IndexRune(special, r); short >= 0 {
			out.WriteByte('\\')
			out.WriteByte(codes[short])
		} else {
			escape(&out, r)
		}
	}
	return out.String()
}

// RespellJSON writes valid JSON again as Python would, with its keys in their own
// order. A number that is too large for a value stays as it is.
func RespellJSON(text string) (value.Value, error) {
	var out builder
	for _, token := range jsonToken().FindAllString(text, -1) {
		if token == "," || token == ":" {
			out.write(token + " ")
		} else if scalar, err := value.ParseJSON([]byte(token)); err == nil {
			out.addJSON(scalar)
		} else {
			out.write(token)
		}
	}
	return out.result()
}

var jsonToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\w.+-]+|\S`) })
