package syntax

import (
	"cmp"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/value"
)

// itemKind is what a pair of brackets holds.
type itemKind uint8

const (
	bodyItems itemKind = iota
	mapItems
	listItems // or the arguments of a call
)

// items parses a pair of brackets and what stands between them. It calls item
// for each, which returns the trivia to fill in, or nil if the item is lost.
// whole is false if there was an error in the structure.
func (p *parser) items(kind itemKind, item func() *ast.Trivia) (inside ast.Inside, whole bool) {
	rule := endsValue
	if kind == listItems {
		rule = mayPartItems
	}
	opener, outer := p.open(rule, &inside)
	closer, brackets := closerOf(opener.Value), p.brackets
	whole = true
	var sound *lexer.Token // The last item without an error that starts a line.
	for !p.failed && !p.endsItems(kind, opener) {
		first, ownLine := p.peek(), p.onNewLine()
		trivia, mark := p.leadingTrivia()
		target := item()
		// On the opener's line, a bracket of another kind is a slip for the closer.
		if ownLine || kind == bodyItems || !isCloser(p.peek()) {
			p.endItem(closer)
		}
		if target != nil {
			*target = p.trailingTrivia(trivia, mark)
		}
		whole = whole && target != nil && !p.failed
		switch {
		case !p.failed && ownLine:
			sound = first
		case p.failed && (ownLine || kind == bodyItems):
			p.skipItem(first, cmp.Or(sound, first), closer, brackets)
		}
	}
	p.close(opener, outer, &inside)
	return inside, whole && !p.failed
}

// endsItems reports whether no further item follows, closing bracket or not.
func (p *parser) endsItems(kind itemKind, opener *lexer.Token) bool {
	t := p.peek()
	switch {
	case t.EOF() || t.Value == closerOf(opener.Value) || len(p.diags) > MaxErrors:
		return true
	case kind == bodyItems:
		return false
	}
	return isCloser(t) || kind == listItems && p.atAttribute() && p.indentOf(t) <= p.indentOf(opener)
}

// atAttribute reports whether the next line starts an item of a body.
func (p *parser) atAttribute() bool {
	t, second := p.peek(), p.peekSecond()
	return p.onNewLine() && (t.Type == tokSetting || second.Value == "=" && !isCloser(t) ||
		t.Value == "constraint" && second.Type == tokWord)
}

func (p *parser) indentOf(t *lexer.Token) int { return len(indentation(p.text, t.Pos.Offset)) }

// atItemEnd reports whether an item may end here.
func (p *parser) atItemEnd() bool {
	return p.atLineEnd() || p.is(",") || p.is(";") || isCloser(p.peek())
}

// endItem reads what parts an item from the next. A file's closer is "".
func (p *parser) endItem(closer string) {
	switch {
	case p.failed:
	case p.is(";"):
		p.report(p.rangeOf(p.next()), "a semicolon does not end anything here").
			WithHint("delete it; a new line or a comma parts one item from the next")
	case p.accept(","):
		if closer == "" && !p.atLineEnd() {
			p.failAfterValue(closer)
		}
	case !p.atLineEnd() && !p.is(closer):
		p.failAfterValue(closer)
	}
}

// descend counts a level of the tree, and gives up on a declaration with too many.
func (p *parser) descend(at *lexer.Token) {
	if p.depth++; p.depth > value.MaxDepth && !p.failed {
		p.failWith(tooDeep(p.rangeOf(at)))
		p.at, p.skipped = len(p.tokens)-1, true
	}
}

// enclosing is the state to go back to at a closing bracket.
type enclosing struct {
	newlines newlineRule
	depth    int
}

// open reads an opening bracket. inside is nil where the tree keeps no layout.
func (p *parser) open(rule newlineRule, inside *ast.Inside) (opener *lexer.Token, outer enclosing) {
	opener, outer = p.next(), enclosing{p.newlines, p.depth}
	p.newlines = rule
	if inside != nil {
		p.setAside(opener.Pos.Offset)
		inside.Broken, inside.Opening = p.onNewLine(), p.lineComment()
	}
	p.descend(opener)
	return opener, outer
}

// close reads the bracket that matches opener.
func (p *parser) close(opener *lexer.Token, outer enclosing, inside *ast.Inside) {
	p.newlines, p.depth = outer.newlines, outer.depth
	if p.failed {
		return
	}
	t := p.peek()
	if t.Value != closerOf(opener.Value) {
		p.failUnclosed(opener)
		return
	}
	if inside != nil {
		inside.Closing = p.closingComments(t.Pos.Offset)
	}
	if p.suspect == nil && p.onNewLine() && p.indentOf(t) < p.indentOf(opener) {
		p.suspect = opener
	}
	p.next()
}

// skipItem recovers from an error in the item that starts at first, inside so
// many brackets. Brackets may be what is broken, so it trusts indentation more:
// the item's own, or that of a sibling which stands further left.
func (p *parser) skipItem(first, sibling *lexer.Token, closer string, brackets int) {
	indent := min(p.indentOf(first), p.indentOf(sibling))
	if p.peek() == first {
		p.next()
	}
	for t := p.peek(); !t.EOF(); t = p.peek() {
		isInside := p.brackets > brackets
		if !isInside && t.Value == closer && (p.onNewLine() || isLastOnLine(p.peekSecond())) {
			break
		}
		if p.onNewLine() {
			if own := p.indentOf(t); own < indent || own == indent && !isCloser(t) {
				break
			}
		}
		p.next()
		p.brackets = max(p.brackets, brackets)
	}
	p.failed, p.skipped, p.brackets = false, true, brackets
}

func isLastOnLine(following *lexer.Token) bool {
	return following.Type == tokNewline || following.EOF() || following.Value == "," || isCloser(following)
}

// skipDeclaration recovers from an error at the top level, at the next word
// that starts a line. Sound declarations need no search: each starts a stretch.
func (p *parser) skipDeclaration(first *lexer.Token) {
	if p.peek() == first {
		p.next()
	}
	for t := p.peek(); !t.EOF(); t = p.peek() {
		startsLine := t.Type == tokWord && strings.HasSuffix(p.text[:t.Pos.Offset], "\n")
		if startsLine && (t.Value == "description" || p.peekSecond().Value != "=" && p.peekSecond().Value != ":") {
			break
		}
		p.tree.Incomplete = p.tree.Incomplete || startsDeclaration(p.text[t.Pos.Offset:])
		p.next()
	}
	p.failed = false
}
