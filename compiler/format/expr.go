package format

import (
	"math"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/syntax"
)

// How tightly the expressions that are not binary operations bind.
const (
	conditionalLevel = 0
	unaryLevel       = 10
	operandLevel     = 11
)

func level(e ast.Expr) int {
	switch e := e.(type) {
	case *ast.Conditional:
		return conditionalLevel
	case *ast.Binary:
		return e.Op.Precedence()
	case *ast.Unary:
		return unaryLevel
	}
	return operandLevel
}

// operand prints e, in parentheses if it binds less tightly than least.
func (p *printer) operand(e ast.Expr, least int) {
	if level(e) < least {
		p.paren(e)
	} else {
		p.expr(e)
	}
}

func (p *printer) paren(e ast.Expr) {
	p.write("(")
	p.expr(e)
	p.write(")")
}

func (p *printer) expr(e ast.Expr) {
	if p.abandoned {
		return
	}
	switch e := e.(type) {
	case *ast.Bad:
		p.write("???")
	case *ast.Omit:
		p.write("omit")
	case *ast.Literal:
		p.write(literal(e))
	case *ast.String:
		p.string(e, true)
	case *ast.Ident:
		if e.Quoted && IsReserved(e.Name) {
			p.write(backticked(e.Name))
		} else {
			p.write(variable(e.Name))
		}
	case *ast.List, *ast.Map, *ast.For:
		p.brackets(collection(e))
	case *ast.Call:
		p.call(e)
	case *ast.Path:
		p.path(e)
	case *ast.Paren:
		p.paren(e.Inner)
	case *ast.Unary:
		p.write(string(e.Op))
		p.operand(e.Operand, unaryLevel)
	case *ast.Binary:
		p.binary(e)
	case *ast.Conditional:
		p.operand(e.Condition, conditionalLevel+1)
		p.write(" ? ")
		p.expr(e.Then)
		p.write(" : ")
		p.expr(e.Else)
	}
}

func literal(e *ast.Literal) string {
	if e.Spelling != "" {
		return e.Spelling
	}
	if f := e.Value.Float(); math.IsInf(f, 0) || math.IsNaN(f) {
		return "???" // KDSL has no such numbers.
	}
	return string(e.Value.JSON())
}

func (p *printer) binary(e *ast.Binary) {
	left := e.Op.Precedence()
	if left == ast.Equal.Precedence() {
		left++ // Comparisons do not chain.
	}
	p.operand(e.Left, left)
	p.write(" ", string(e.Op), " ")
	p.operand(e.Right, e.Op.Precedence()+1)
}

func (p *printer) path(e *ast.Path) {
	p.operand(e.Root, operandLevel)
	for _, step := range e.Steps {
		switch {
		case p.abandoned:
			return
		case step.Index != nil:
			p.write("[")
			p.expr(step.Index)
			p.write("]")
		case step.Name == "":
			p.write(`[""]`)
		default:
			p.write(".", Name(step.Name))
		}
	}
}

func (p *printer) loopClause(loop *ast.For) {
	p.write("for ")
	if loop.Key.Text != "" {
		p.write(variable(loop.Key.Text), ", ")
	}
	p.write(variable(loop.Item.Text), " in ")
	p.expr(loop.Source)
	if loop.Filter != nil {
		p.write(" if ")
		p.expr(loop.Filter)
	}
	p.write(": ")
	if loop.ResultKey != nil {
		p.label(loop.ResultKey)
		p.write(" = ")
	}
	p.expr(loop.Value)
}

// key prints the key of a map's entry.
func (p *printer) key(e ast.Expr) {
	switch e := e.(type) {
	case *ast.String:
		if text, ok := e.Constant(); ok && e.Quote == ast.AnyQuote && syntax.IsIdentifier(text) {
			p.write(text)
		} else {
			p.label(e)
		}
	case *ast.Paren:
		p.expr(e)
	default:
		p.paren(e)
	}
}

// label prints a key or a message, where a block is not the printer's choice.
func (p *printer) label(e ast.Expr) {
	if s, ok := e.(*ast.String); ok {
		p.string(s, false)
	} else {
		p.expr(e)
	}
}
