package syntax

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
)

// repairHead reports why the declaration that starts at first does not fit the
// grammar, and fills in what it can of h, so that the name is still declared
// and the errors in the body are still found.
func (p *parser) repairHead(first *lexer.Token, h *head) {
	if p.peek() == first {
		p.failDeclaration()
		return
	}
	if !p.failed {
		p.explainHead(h)
	}
	if p.keyword == "let" || p.keyword == "description" {
		return
	}
	for !p.atLineEnd() && !p.is("{") {
		p.next()
	}
	if p.is("{") {
		p.failed, p.untyped = false, h.typeName.Text == ""
		h.body = p.body()
	}
	h.body.Incomplete = true
}

func (p *parser) explainHead(h *head) {
	hint := "write " + declarationForm(p.keyword)
	last, t := p.previous(), p.peek()
	afterName := h.name.Text != "" && last.Pos.Offset == int(h.name.At.Start)
	switch {
	case p.keyword == "description":
		p.failOnLine(`"="`, hint)
	case h.name.Text == "":
		p.explainName(h, hint)
	case afterName && p.oddName(last).IsValid():
		p.failOddName(last, h)
	case afterName && p.keyword == "let":
		p.failOnLine(`"="`, hint)
	case afterName && p.keyword == "output":
		p.failOnLine(`"{"`, hint)
	case afterName && t.Value == "{":
		p.fail(h.name.At, "this %s has no type", p.keyword).WithHint("the type follows the name: %s", declarationForm(p.keyword))
	case afterName:
		p.failOnLine(`":" and a type`, hint)
	case last.Value == ":" && p.keyword == "param":
		p.failOnLine("a type", "write string, number, bool, list or json, without quotes")
	case last.Value == ":" && t.Type == tokStringHead:
		p.fail(p.rangeOf(t), "a module's path cannot hold ${...}").WithHint("put a type that is computed in parentheses")
	case last.Value == ":":
		p.failOnLine("a type", hint)
	case p.keyword == "param" && t.Value == "=":
		p.failOnLine(`"{"`, "write { default = value }")
	case p.keyword == "param" || p.atLineEnd() || endOf(last) < t.Pos.Offset:
		p.failOnLine(`"{"`, "the body follows the type, in braces; write {} if it is empty")
	default:
		h.typeName = ast.Name{}
		p.failOnLine(`"{"`, "put a module's path in quotes, and a type with other characters than letters, digits, _ and :: in backticks")
	}
}

// explainName reports what follows a keyword in place of a name.
func (p *parser) explainName(h *head, hint string) {
	switch t := p.peek(); {
	case p.atLineEnd():
		p.failMissing("a name", hint)
	case t.Type == tokNumber:
		p.failOddName(t, h)
	case t.Type == tokString:
		last := t
		if second := p.peekSecond(); second.Type == tokString { // Terraform's type, then name
			last = second
		}
		p.fail(p.rangeOf(t).To(p.rangeOf(last)), "the name of a declaration has no quotes, and comes first").WithHint("%s", hint)
		h.name = p.name(last)
	default:
		p.failExpected("a name", hint)
	}
}

func (p *parser) failOddName(first *lexer.Token, h *head) {
	at := p.oddName(first)
	h.name = ast.Name{Pos: ast.Pos{At: at}, Text: at.Text()}
	p.fail(at, "this name needs backticks").
		WithHint("write `%s` here and where it is used, or keep to letters, digits and _, with no digit first", shorten(at.Text()))
	p.tree.Incomplete = true // Its uses read as other names.
}

// failDeclaration reports a token that starts no declaration.
func (p *parser) failDeclaration() {
	switch t := p.peek(); {
	case isCloser(t):
		p.fail(p.rangeOf(t), "this %s closes nothing", t.Value).WithHint("delete it, or add the bracket that it is meant to close")
	case t.Type == tokSetting || t.Type == tokWord && p.peekSecond().Value == "=":
		p.fail(p.rangeOf(t), "%s stands outside any declaration", describe(t)).
			WithHint("move it between the braces of one, or name a value with: %s", declarationForm("let"))
	case t.Type == tokWord:
		p.fail(p.rangeOf(t), "%s does not start a declaration", describe(t)).WithHint("%s", keywordHint(t.Value))
	case t.Type == tokSymbol && len(p.tree.Decls) > 0 && !isOpener(t):
		p.failExpected("a declaration", continuationHint)
	default:
		p.failExpected("a declaration", keywordHint(""))
	}
}
