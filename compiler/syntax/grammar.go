package syntax

import (
	"io"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/source"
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

// body is an ast.Body: between braces, any number of
//
//	name = value
//	@setting = value
//	constraint rule(arguments) "message"
//
// Plain Go reads them, as it does the entries of a map, so that an error in one
// spares the others.
type body any

// headLength is the most tokens that a declaration has before it hands over to
// an expression or a body.
const headLength = 4

// newGrammar binds the productions above to the parser that reads their
// expressions and bodies.
func newGrammar(p *parser) *participle.Parser[declaration] {
	return participle.MustBuild[declaration](
		participle.Lexer(definition{}),
		// The first token settles every choice, so nothing is parsed twice.
		participle.UseLookahead(0),
		participle.ParseTypeWith(func(head *lexer.PeekingLexer) (ast.Expr, error) {
			p.align(head)
			defer p.align(head)
			return p.expression(), nil
		}),
		participle.ParseTypeWith(func(head *lexer.PeekingLexer) (body, error) {
			if p.align(head); p.failed || !p.is("{") {
				return nil, participle.NextMatch
			}
			return p.body(), nil
		}),
	)
}

// align moves whichever of the grammar and the parser is behind up to the other.
func (p *parser) align(head *lexer.PeekingLexer) {
	for p.headStart+head.Cursor() < p.at && !head.Peek().EOF() {
		head.Next()
	}
	p.at = max(p.at, p.headStart+head.Cursor())
}

// applyGrammar parses the next declaration. If that fails, it returns the
// fields that it got to, and the parser stands at the token in the way.
func (p *parser) applyGrammar() (parsed *declaration, ok bool) {
	p.skipNewline()
	p.headStart = p.at
	// The grammar copies the tokens that it is given, so it gets only the head.
	tokens := tokenList(p.tokens[p.at:min(p.at+headLength, len(p.tokens))])
	head, _ := lexer.Upgrade(&tokens) // A tokenList never fails.
	parsed, err := p.grammar.ParseFromLexer(head, participle.AllowTrailing(true))
	p.align(head)
	return parsed, err == nil
}

// definition gives the grammar its tokens and their names.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Word": tokWord, "Backticked": tokBackticked, "TypeName": tokTypeName, "String": tokString,
	}
}

// Lex gives the tokens of the first declaration in r.
func (definition) Lex(path string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	tokens := tokenList(newScanner(source.NewFile(path, string(text))).scanStretch())
	return &tokens, err
}

// tokenList is a lexer.Lexer over tokens that are already scanned.
type tokenList []lexer.Token

func (l *tokenList) Next() (lexer.Token, error) {
	if len(*l) == 0 {
		return lexer.Token{Type: lexer.EOF}, nil
	}
	t := (*l)[0]
	*l = (*l)[1:]
	return t, nil
}
