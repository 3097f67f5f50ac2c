package funcs

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/stackc/stackc/compiler/value"
)

// jsonStyle is how some program writes JSON.
type jsonStyle struct {
	keys         func(value.Value) []string
	comma, colon string
	escape       func(string) string
	// plainNumbers leaves out exponents, and a fraction of zero.
	plainNumbers bool
}

// pythonStyle is ASCII, with a space after each comma and colon.
func pythonStyle(keys func(value.Value) []string) jsonStyle {
	return jsonStyle{keys: keys, comma: ", ", colon: ": ", escape: escapeJSON}
}

func sortedKeys(m value.Value) []string { return slices.Sorted(slices.Values(m.Keys())) }

// addJSON adds v as Heat writes JSON.
func (b *builder) addJSON(v value.Value) { b.addStyledJSON(v, pythonStyle(sortedKeys)) }

// addCompactJSON adds v as Terraform writes JSON.
func (b *builder) addCompactJSON(v value.Value) {
	escape := func(text string) string {
		return escapeQuoted(text, func(r rune) bool { return r >= ' ' && !strings.ContainsRune("<>&\u2028\u2029", r) }, writeUTF16)
	}
	b.addStyledJSON(v, jsonStyle{keys: sortedKeys, comma: ",", colon: ":", escape: escape, plainNumbers: true})
}

func (b *builder) addStyledJSON(v value.Value, style jsonStyle) {
	defer b.hideIf(v.IsSecret() && v.Kind() != stringKind)()
	switch {
	case b.isFull():
	case v.Kind() == stringKind:
		b.addQuoted(v, style.escape)
	case v.IsUnknown():
		b.addScalar(v)
	case v.Kind() == listKind:
		b.write("[")
		for i, item := range v.Items() {
			b.separate(i, style.comma)
			b.addStyledJSON(item, style)
		}
		b.write("]")
	case v.Kind() == mapKind:
		b.write("{")
		for i, key := range style.keys(v) {
			b.separate(i, style.comma)
			b.write(`"` + style.escape(key) + `"` + style.colon)
			b.addStyledJSON(v.Get(key), style)
		}
		b.write("}")
	case style.plainNumbers && v.Kind() == numberKind && !v.IsInt():
		b.write(strconv.FormatFloat(v.Float(), 'f', -1, 64))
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
	return escapeQuoted(text, func(r rune) bool { return r >= ' ' && r <= '~' }, writeUTF16)
}

func writeUTF16(out *strings.Builder, r rune) {
	for _, unit := range utf16.AppendRune(nil, r) {
		fmt.Fprintf(out, `\u%04x`, unit)
	}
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
