package syntax

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
)

// declaration is one entry of a file.
type declaration struct {
	Resource    *resourceDecl `parser:"  @@"`
	Param       *paramDecl    `parser:"| @@"`
	Let         *letDecl      `parser:"| @@"`
	Output      *outputDecl   `parser:"| @@"`
	Description ast.Expr      `parser:"| 'description' '=' @@"`
}

// resourceDecl is: resource web: OS::Nova::Server { ... }.
type resourceDecl struct {
	Name     lexer.Token `parser:"('resource' | 'group' | 'lookup') @(Word | Backticked) ':'"`
	Type     lexer.Token `parser:"( @(TypeName | String | Word | Backticked)"`
	Computed ast.Expr    `parser:"| (?= '(') @@ )"`
	Body     body        `parser:"@@"`
}

// paramDecl is: param size: number { ... }.
type paramDecl struct {
	Name lexer.Token `parser:"'param' @(Word | Backticked) ':'"`
	Type lexer.Token `parser:"@Word"`
	Body body        `parser:"@@"`
}

// letDecl is: let name = value.
type letDecl struct {
	Name  lexer.Token `parser:"'let' @(Word | Backticked) '='"`
	Value ast.Expr    `parser:"@@"`
}

// outputDecl is: output name { ... }.
type outputDecl struct {
	Name lexer.Token `parser:"'output' @(Word | Backticked)"`
	Body body        `parser:"@@"`
}

// body is attributes and constraints between braces, as an ast.Body. Each is
// parsed by itself, so that an error in one spares the others.
type body any

// attribute is: name = value, or @name = value.
type attribute struct {
	Name  lexer.Token `parser:"@(Word | Setting | String | Backticked) '='"`
	Value ast.Expr    `parser:"@@"`
}

// constraint is: constraint range(1, 12) "message".
type constraint struct {
	Rule    ast.Expr `parser:"'constraint' @@"`
	Message ast.Expr `parser:"( (?= String | StringHead) @@ )?"`
}

// grammar is the productions above, bound to the parser that reads their
// expressions and bodies.
type grammar struct {
	declaration *participle.Parser[declaration]
	attribute   *participle.Parser[attribute]
	constraint  *participle.Parser[constraint]
}

func newGrammar(p *parser) grammar {
	options := []participle.Option{
		participle.Lexer(definition{}),
		// The first token settles every choice, so nothing is parsed twice.
		participle.UseLookahead(0),
		participle.ParseTypeWith(func(lex *lexer.PeekingLexer) (ast.Expr, error) {
			p.at = lex.Cursor()
			defer p.catchUp(lex)
			return p.expression(), nil
		}),
		participle.ParseTypeWith(func(lex *lexer.PeekingLexer) (body, error) {
			if p.at = lex.Cursor(); p.failed || !p.is("{") {
				return nil, participle.NextMatch
			}
			defer p.catchUp(lex)
			return p.body(), nil
		}),
	}
	return grammar{
		declaration: participle.MustBuild[declaration](options...),
		attribute:   participle.MustBuild[attribute](options...),
		constraint:  participle.MustBuild[constraint](options...),
	}
}

// catchUp moves lex past the tokens that plain Go has read.
func (p *parser) catchUp(lex *lexer.PeekingLexer) {
	for lex.Cursor() < p.at {
		lex.Next()
	}
}

// run parses one production from the next token on. If that fails, it returns
// the fields that it got to, and the parser stands at the token in the way.
func run[G any](p *parser, production *participle.Parser[G]) (result *G, ok bool) {
	p.skipNewline()
	p.catchUp(p.lex)
	lex := *p.lex
	result, err := production.ParseFromLexer(&lex, allowTrailing)
	p.at = lex.Cursor()
	return result, err == nil
}

var allowTrailing = participle.AllowTrailing(true)
