package syntax

import (
	"strings"
	"unicode"

	"github.com/stackc/stackc/compiler/ast"
)

// The scanner queues comments in source order, and the functions here hand
// each to the item or the pair of brackets that it stands by.

func (p *parser) hasCommentBefore(offset int) bool {
	return len(p.comments) > 0 && int(p.comments[0].Start) < offset
}

func (p *parser) takeComment() string {
	text := p.comments[0].Text()
	p.comments = p.comments[1:]
	return strings.TrimRightFunc(text, unicode.IsSpace)
}

// blankAbove reports whether an empty line is the last thing before offset.
func (p *parser) blankAbove(offset int) bool {
	newlines := 0
	for offset--; offset >= 0 && newlines < 2; offset-- {
		if c := p.text[offset]; c == '\n' {
			newlines++
		} else if c != ' ' && c != '\t' {
			return false
		}
	}
	return newlines == 2
}

// closingComments takes the comments before offset, with "" for an empty line above one.
func (p *parser) closingComments(offset int) []string {
	var lines []string
	for p.hasCommentBefore(offset) {
		if p.blankAbove(int(p.comments[0].Start)) {
			lines = append(lines, "")
		}
		lines = append(lines, p.takeComment())
	}
	return lines
}

// leadingTrivia takes what stands above the next item. The mark is for trailingTrivia.
func (p *parser) leadingTrivia() (trivia ast.Trivia, mark int) {
	start := p.peek().Pos.Offset
	lines := p.closingComments(start)
	if len(lines) == 0 {
		return ast.Trivia{BlankBefore: p.blankAbove(start)}, len(p.strays)
	}
	if p.blankAbove(start) {
		lines = append(lines, "")
	}
	if lines[0] == "" {
		return ast.Trivia{BlankBefore: true, Before: lines[1:]}, len(p.strays)
	}
	return ast.Trivia{Before: lines}, len(p.strays)
}

// trailingTrivia adds the comments inside and after the item just read.
func (p *parser) trailingTrivia(trivia ast.Trivia, mark int) ast.Trivia {
	p.setAside(endOf(p.previous()))
	trivia.Before = append(trivia.Before, p.strays[mark:]...)
	p.strays = p.strays[:mark]
	trivia.After = p.lineComment()
	return trivia
}

// setAside keeps the comments before offset for the item that is being parsed.
func (p *parser) setAside(offset int) {
	for p.hasCommentBefore(offset) {
		p.strays = append(p.strays, p.takeComment())
	}
}

// lineComment takes the comment that directly follows the last token read, if any.
func (p *parser) lineComment() string {
	if p.atLineEnd() && p.hasCommentBefore(p.tokens[p.at].Pos.Offset) {
		return p.takeComment()
	}
	return ""
}
