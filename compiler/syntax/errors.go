package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// maxQuoted is how many bytes of the source a message repeats.
const maxQuoted = 40

// report records an error after which the parser can simply read on.
func (p *parser) report(at source.Range, format string, args ...any) *diag.Diagnostic {
	d := diag.Errorf(diag.Syntax, at, format, args...)
	p.record(d)
	return d
}

func (p *parser) record(d *diag.Diagnostic) {
	if !p.failed && len(p.diags) <= MaxErrors {
		p.diags.Add(d)
	}
}

// fail records an error that costs the current item.
func (p *parser) fail(at source.Range, format string, args ...any) *diag.Diagnostic {
	d := diag.Errorf(diag.Syntax, at, format, args...)
	p.failWith(d)
	return d
}

func (p *parser) failWith(d *diag.Diagnostic) {
	if p.failed {
		return
	}
	if slashes := p.slashesOnLine(); slashes != nil && d.Code == diag.Syntax {
		d = foreignComment(p.rangeOf(slashes))
	}
	p.record(d)
	p.failed = true
}

// slashesOnLine returns a // that was read as a division on the line of an
// error. It was far more likely meant as a comment.
func (p *parser) slashesOnLine() *lexer.Token {
	for at := p.at; at >= 0 && (at == p.at || p.tokens[at].Type != tokNewline); at-- {
		if t := &p.tokens[at]; t.Value == "//" && (at == p.at || p.tokens[at+1].Type != tokNumber) {
			return t
		}
	}
	return nil
}

func tooDeep(at source.Range) *diag.Diagnostic {
	return diag.Errorf(diag.Limit, at, "brackets and operators are nested more than %d deep here", value.MaxDepth).
		WithHint("give the inner parts names with let")
}

// describe names a token in a message. It never repeats a string, which may be a secret.
func describe(t *lexer.Token) string {
	switch t.Type {
	case tokString, tokStringHead, tokBroken:
		return "a string"
	case tokStringMiddle, tokStringTail:
		return `"}"`
	case tokNumber:
		return "a number"
	}
	if r, _ := utf8.DecodeRuneInString(t.Value); !unicode.IsPrint(r) {
		return fmt.Sprintf("the character %U", r)
	}
	return `"` + shorten(t.Value) + `"`
}

func shorten(text string) string {
	if len(text) > maxQuoted {
		return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
	}
	return text
}

// failExpected reports that the next token is not what the grammar needs. What
// is known about that token outranks the hint.
func (p *parser) failExpected(what, hint string) {
	t := p.peek()
	switch {
	case p.failed:
	case t.EOF():
		p.failMissing(what, hint)
	case t.Type == tokBroken:
		p.failWith(p.faults[t.Pos.Offset])
	default:
		if foreign := foreignHint(t); foreign != "" {
			hint = foreign
		}
		p.fail(p.rangeOf(t), "expected %s, found %s", what, describe(t)).WithHint("%s", hint)
	}
}

// failMissing reports that something should have followed the last token read.
func (p *parser) failMissing(what, hint string) {
	last := p.previous()
	p.fail(p.rangeOf(last), "expected %s after %s", what, describe(last)).WithHint("%s", hint)
}

// failOnLine is failExpected for what must stand on the current line.
func (p *parser) failOnLine(what, hint string) {
	if p.atLineEnd() {
		p.failMissing(what, hint)
	} else {
		p.failExpected(what, hint)
	}
}

func (p *parser) failOperand() {
	const hint = `write a value such as "text", 42, true, [a, b], { key = value } or a name`
	switch t := p.peek(); {
	case p.failed:
	case p.atAttribute() || p.onNewLine() && isCloser(t):
		p.failMissing("a value", hint)
	case t.Type == tokTypeName:
		p.fail(p.rangeOf(t), "a type's name is not a value").WithHint(`put quotes around it: "%s"`, shorten(t.Value))
	case t.Value == "|" || t.Value == ">":
		p.fail(p.rangeOf(t), "%s does not start a block of text", t.Value).WithHint("%s", blockHint)
	case t.Value == "/" || t.Value == "." && p.peekSecond().Type != tokNumber:
		p.failExpected("a value", "put quotes around a path")
	case t.Value == ".":
		p.failExpected("a value", "start a fraction with a digit, as in 0.5")
	case t.Value == "*":
		p.failExpected("a value", "a group's attribute is already a list over its members: write group.name")
	default:
		p.failExpected("a value", hint)
	}
}

func (p *parser) failStep(dot *lexer.Token) {
	switch t := p.peek(); {
	case t.Type == tokNumber && !p.onNewLine():
		p.fail(p.rangeOf(dot).To(p.rangeOf(t)), "a number cannot follow a dot").
			WithHint("write [0] to take an item of a list, and put quotes around text")
	case t.Value == "*":
		p.failOnLine("a name", "a group's attribute is already a list over its members: write group.name")
	default:
		p.failOnLine("a name", "write .name, .`odd-name` or [\"key\"]")
	}
}

func (p *parser) failConditional() {
	hint := "write condition ? a : b; to leave something out, write condition ? a : omit"
	if p.onNewLine() && p.is(":") {
		hint = continuationHint
	}
	p.failOnLine(`":"`, hint)
}

const continuationHint = "to carry a value over to the next line, end the line with the operator, or put the value in parentheses"

// failName reports a token that cannot start an attribute or an entry of a map.
func (p *parser) failName(what string) {
	t, hint := p.peek(), "write name = value"
	switch {
	case t.Type == tokNumber || t.Type == tokTypeName:
		hint = "put quotes around it"
	case t.Type == tokSetting:
		hint = "a setting belongs directly in a declaration; check that the map above it is closed"
	case t.Type == tokStringHead:
		hint = "an attribute's name cannot hold ${...}"
	case t.Value == "-":
		hint = "a list is written name = [a, b]; " + continuationHint
	case t.Value == "," || isCloser(t):
		hint = "delete it"
	case t.Type == tokSymbol && !isOpener(t):
		hint = continuationHint
	}
	p.failExpected(what, hint)
}

// failAssignment reports what follows the name of an attribute or key in place of =.
func (p *parser) failAssignment(name *lexer.Token) {
	example := "name"
	if name.Type == tokWord || name.Type == tokSetting {
		example = shorten(name.Value)
	}
	switch odd := p.oddName(name); {
	case odd.IsValid():
		p.fail(odd, "this name needs quotes").WithHint(`write "%s" = value; a bare name has only letters, digits and _`, shorten(odd.Text()))
	case p.is("{") && name.Value != "properties":
		p.failOnLine(`"="`, fmt.Sprintf("write %[1]s = { ... } for a map, or %[1]s = [{ ... }] for a list of them", example))
	case name.Value == "properties":
		p.failOnLine(`"="`, "properties stand directly in the body, as name = value")
	case name.Value == "constraints":
		p.failOnLine(`"="`, `write each on its own line, as in: constraint range(1, 12) "message"`)
	default:
		p.failOnLine(`"="`, fmt.Sprintf("write %s = value", example))
	}
}

// oddName returns the whole of a name that starts at first and goes on past
// what a word may hold, as web-1 does.
func (p *parser) oddName(first *lexer.Token) source.Range {
	if first.Type != tokWord && first.Type != tokNumber {
		return source.Range{}
	}
	end := endOf(first)
	for end < len(p.text) && strings.IndexByte("-./", p.text[end]) >= 0 && alnumLength(p.text[end+1:]) > 0 {
		end += 1 + alnumLength(p.text[end+1:])
	}
	if end == endOf(first) && first.Type == tokWord {
		return source.Range{}
	}
	return p.file.Range(first.Pos.Offset, end)
}

// failAfterValue reports a token that follows a complete item on its line.
func (p *parser) failAfterValue(closer string) {
	t, last := p.peek(), p.previous()
	what, hint := fmt.Sprintf(`",", "%s" or a new line`, closer), "put a comma between items, and quotes around text"
	if closer == "" {
		what, hint = "a new line", "start each declaration on its own line, and put quotes around text"
	}
	switch {
	case isCloser(t):
		hint = "delete it, or add the bracket that it is meant to close"
	case (t.Value == "=" || t.Value == ":") && closer == "]":
		hint = "put braces around the entries of a map: [{ key = value }]"
	case (t.Value == "=" || t.Value == ":") && closer == ")":
		hint = "arguments have no names, and == compares"
	case t.Value == "=":
		hint = "write == to compare, and put a comma or a new line between attributes"
	case t.Value == "(" && last.Type == tokWord:
		hint = "a function is called by its name alone, as in length(x)"
	case last.Value == "not":
		hint = "write ! for not"
	case last.Value == "if":
		hint = conditionalHint
	case last.Type == tokString && endOf(last) == t.Pos.Offset:
		hint = `the string before it has ended; inside "..." write \" for a quote, and '...' cannot hold a '`
	}
	p.failExpected(what, hint)
}

// failUnclosed reports that the next token does not close opener.
func (p *parser) failUnclosed(opener *lexer.Token) {
	t, closer := p.peek(), closerOf(opener.Value)
	isAbandoned := t.EOF() || p.onNewLine() && (p.indentOf(t) < p.indentOf(opener) || p.atAttribute() ||
		isCloser(t) && p.indentOf(t) != p.indentOf(opener))
	switch {
	case !isAbandoned:
		reported := len(p.diags)
		p.failExpected(`"`+closer+`"`, fmt.Sprintf("close the %s with %s", opener.Value, closer))
		for _, d := range p.diags[reported:] {
			d.WithRelated(p.rangeOf(opener), "the %s is here", opener.Value)
		}
	case t.EOF() && p.skipped:
		p.failed = true
	default:
		if t.EOF() && p.suspect != nil {
			opener = p.suspect
		}
		p.fail(p.rangeOf(opener), "this %s is never closed", opener.Value).WithHint("add the missing %s", closerOf(opener.Value))
	}
}
