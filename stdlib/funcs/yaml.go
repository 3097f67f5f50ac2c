package funcs

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/stackc/stackc/compiler/value"
)

// YAML is written here, not by a library, because spans must survive. A string
// is always quoted or a block, so no version of YAML can take it for anything
// else, and its quotes do not depend on what an unknown or a secret holds.

const (
	yamlIndent = 2
	// maxSimpleKey is safely below the 1024 characters that YAML allows a key without "?".
	maxSimpleKey = 1000
)

// addYAML adds v as a document.
func (b *builder) addYAML(v value.Value) {
	if v.Len() == 0 {
		b.addYAMLScalar(v)
	} else {
		b.addYAMLItems(v, 0)
	}
	b.write("\n")
}

// addYAMLItems adds the items of a list or a map at a column. The first one
// continues the current line, and the last leaves its line open.
func (b *builder) addYAMLItems(v value.Value, column int) {
	defer b.hideIf(v.IsSecret())()
	newLine := "\n" + strings.Repeat(" ", column)
	for i, item := range v.Items() {
		if b.isFull() {
			return
		}
		b.separate(i, newLine)
		if v.Kind() == listKind {
			b.write("- ")
			b.addYAMLValue(item, column+yamlIndent)
			continue
		}
		key := yamlKey(v.Keys()[i])
		if len(key) > maxSimpleKey {
			key = "? " + key + newLine
		}
		if b.write(key + ":"); item.Len() > 0 {
			b.write(newLine + strings.Repeat(" ", yamlIndent))
		} else {
			b.write(" ")
		}
		b.addYAMLValue(item, column+yamlIndent)
	}
}

func (b *builder) addYAMLValue(v value.Value, column int) {
	switch known := flat(v); {
	case v.Len() > 0:
		b.addYAMLItems(v, column)
	case fitsBlock(known):
		b.addYAMLBlock(v, known, column)
	default:
		b.addYAMLScalar(v)
	}
}

func (b *builder) addYAMLScalar(v value.Value) {
	defer b.hideIf(v.IsSecret())()
	switch {
	case v.Kind() == stringKind && !isOpaque(v):
		b.addQuoted(v, escapeYAML)
	case v.IsUnknown():
		b.addScalar(v)
	case v.Kind() == numberKind && !v.IsInt() && !slices.Contains(v.JSON(), '.'):
		// To YAML 1.1, 1e+20 is a string.
		b.write(strings.Replace(string(v.JSON()), "e", ".0e", 1))
	default:
		b.write(string(v.JSON()))
	}
}

func fitsBlock(text string) bool {
	return strings.Contains(text, "\n") && strings.TrimSpace(text) != "" &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !isPrintable(r) })
}

func (b *builder) addYAMLBlock(text value.Value, known string, column int) {
	defer b.hideIf(text.IsSecret())()
	b.write("|")
	if strings.ContainsAny(known[:1], " \t\n") {
		b.write(fmt.Sprint(yamlIndent))
	}
	body, endsLine := strings.CutSuffix(known, "\n")
	switch {
	case !endsLine:
		b.write("-")
	case strings.HasSuffix(body, "\n"):
		b.write("+")
	}
	margin := strings.Repeat(" ", column)
	if b.write("\n"); known[0] != '\n' {
		b.write(margin)
	}
	e := edit(b, text)
	e.indent(known, margin)
	// The document ends the last line, so that a mask never swallows its newline.
	e.replace(len(body), len(known))
	e.finish()
}

func yamlKey(key string) string {
	switch strings.ToLower(key) {
	case "", "y", "n", "yes", "no", "on", "off", "true", "false", "null":
	default:
		if consistsOf(key[:1], letters+"_/") && consistsOf(key, letters+digits+"_-./") {
			return key
		}
	}
	return `"` + escapeYAML(key) + `"`
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

func consistsOf(text, allowed string) bool { return strings.Trim(text, allowed) == "" }

// isPrintable follows YAML's own rule, less the line breaks of 1.1. Unicode's
// tables would make the output change with the version of Go.
func isPrintable(r rune) bool {
	return !unicode.IsControl(r) && r != '\u2028' && r != '\u2029' && r != '\ufeff' && r != '\ufffe' && r != '\uffff'
}

func escapeYAML(text string) string {
	return escapeQuoted(text, isPrintable, func(out *strings.Builder, r rune) { fmt.Fprintf(out, `\u%04x`, r) })
}
