// Package syntax parses KDSL into the tree of package ast. spec/syntax.md
// defines what it accepts.
//
// The scanner hands over one declaration at a time. The structs in grammar.go
// describe declarations, and hand bodies and expressions to plain Go. After an
// error the parser unwinds to the nearest item, skips what is left of it and
// carries on, so one run reports every independent error.
package syntax

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// MaxErrors is how many errors Parse lists before it gives up on a file.
const MaxErrors = 100

// Parse returns the tree of a KDSL file and its syntax errors, in source order.
// There is always a tree: what is broken in it is an *ast.Bad, or is missing
// from a body or file that is marked Incomplete. A resource whose type is
// broken has a Bad ComputedType, and such a param has a Type with no Text.
func Parse(file *source.File) (*ast.File, diag.List) {
	p := parsers.Get().(*parser)
	defer func() {
		*p = parser{grammar: p.grammar}
		parsers.Put(p)
	}()
	p.scanner, p.tree = newScanner(file), &ast.File{Source: file}
	for !p.exhausted() {
		p.stretch = stretch{tokens: p.scanStretch()}
		p.declarations()
	}
	p.tree.Closing = p.closingComments(len(p.text))
	p.reportForeignConstants()
	return p.tree, p.verdict()
}

// parsers keeps parsers for reuse, since building a grammar costs more than
// parsing a small file.
var parsers = sync.Pool{New: func() any {
	p := &parser{}
	p.grammar = newGrammar(p)
	return p
}}

type parser struct {
	*scanner
	stretch
	grammar *participle.Parser[declaration]
	tree    *ast.File
	// strays are comments from places where the tree has no room for one. They
	// go above the item that holds them.
	strays []string
	// foreignConstants are uses of names such as True, and bound says which of
	// those names the file does declare.
	foreignConstants []*ast.Ident
	bound            map[string]bool
}

// stretch is the parser's state within one run of tokens from the scanner.
type stretch struct {
	tokens []lexer.Token
	at     int
	// headStart is where the declaration being parsed starts.
	headStart int
	// keyword is that of the declaration being parsed.
	keyword string
	// untyped is set in a declaration that was reported for lacking its type.
	untyped bool

	newlines newlineRule
	// depth counts the levels of the tree above what is being parsed.
	depth int
	// brackets counts those read and not yet closed.
	brackets int

	// failed is set from an error until the parser has found its feet again.
	// Meanwhile it reports nothing.
	failed bool
	// skipped is set once tokens were skipped, which may have held a bracket.
	skipped bool
	// suspect is a bracket that seems to have taken the closer of one around it.
	suspect *lexer.Token
}

// newlineRule says what a newline after a complete value means.
type newlineRule uint8

const (
	endsValue    newlineRule = iota // in a file, a body or a map
	mayPartItems                    // in a list or a call
	meansNothing                    // in parentheses, an index or a loop
)

// peek returns the next token other than a newline.
func (p *parser) peek() *lexer.Token { return &p.tokens[p.nextIndex()] }

// peekSecond returns the token, or the newline, that follows peek.
func (p *parser) peekSecond() *lexer.Token {
	return &p.tokens[min(p.nextIndex()+1, len(p.tokens)-1)]
}

func (p *parser) nextIndex() int {
	if p.onNewLine() {
		return p.at + 1
	}
	return p.at
}

func (p *parser) onNewLine() bool { return p.tokens[p.at].Type == tokNewline }
func (p *parser) atLineEnd() bool { return p.onNewLine() || p.tokens[p.at].EOF() }
func (p *parser) skipNewline()    { p.at = p.nextIndex() }

func (p *parser) is(text string) bool { return p.peek().Value == text }

func (p *parser) next() *lexer.Token {
	p.skipNewline()
	t := &p.tokens[p.at]
	switch {
	case t.EOF():
		return t
	case isOpener(t):
		p.brackets++
	case isCloser(t):
		p.brackets--
	}
	p.at++
	return t
}

func (p *parser) accept(text string) bool {
	if p.failed || !p.is(text) {
		return false
	}
	p.next()
	return true
}

// previous returns the token most recently read.
func (p *parser) previous() *lexer.Token {
	at := max(p.at-1, 0)
	if p.tokens[at].Type == tokNewline {
		at--
	}
	return &p.tokens[at]
}

func (p *parser) rangeOf(t *lexer.Token) source.Range {
	if t.Type == tokStringMiddle || t.Type == tokStringTail {
		return p.file.Range(t.Pos.Offset, t.Pos.Offset+len("}"))
	}
	return p.file.Range(t.Pos.Offset, endOf(t))
}

// since returns the place from first to the token most recently read.
func (p *parser) since(first *lexer.Token) ast.Pos {
	return ast.Pos{At: p.file.Range(first.Pos.Offset, max(first.Pos.Offset, endOf(p.previous())))}
}

func (p *parser) bad(first *lexer.Token) ast.Expr { return &ast.Bad{Pos: p.since(first)} }

// name returns the name that a word, setting, backticked name or string spells.
func (p *parser) name(t *lexer.Token) ast.Name {
	name := ast.Name{Pos: ast.Pos{At: p.rangeOf(t)}, Text: t.Value}
	switch t.Type {
	case tokSetting:
		name.Text = t.Value[1:]
	case tokBackticked, tokString:
		name.Text, _ = p.decode([]*lexer.Token{t}, nil).Constant()
	}
	return name
}
