package ast

import (
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// Expr is an expression.
type Expr interface {
	Node
	expr()
}

// Bad stands for an expression that has already been reported. It evaluates to
// an unknown, so it causes no further errors.
type Bad struct{ Pos }

// Literal is null, a bool or a number.
type Literal struct {
	Pos
	Value value.Value
	// Spelling is a number as it was written, such as 0o644, or "".
	Spelling string
}

// Omit is the branch of a conditional that leaves out the enclosing attribute,
// map entry or list item.
type Omit struct{ Pos }

// Quote is the kind of quotes around a String.
type Quote uint8

// The kinds of quotes.
const (
	// AnyQuote leaves the choice to the printer.
	AnyQuote Quote = iota
	DoubleQuote
	SingleQuote
	DoubleBlock
	SingleBlock
)

// String is a string literal: text, with expressions in it if it interpolates.
type String struct {
	Pos
	Quote Quote
	Parts []StringPart
}

// StringPart is text, with escapes and indentation already removed, or else an
// interpolated expression.
type StringPart struct {
	Text string
	// Line is the line on which Text starts if it stands in the file line for
	// line. Otherwise it is 0.
	Line int32
	Expr Expr
}

// Constant returns the text of a string that has no interpolation.
func (s *String) Constant() (text string, ok bool) {
	if len(s.Parts) == 1 {
		return s.Parts[0].Text, s.Parts[0].Expr == nil
	}
	var joined strings.Builder
	for _, part := range s.Parts {
		if part.Expr != nil {
			return "", false
		}
		joined.WriteString(part.Text)
	}
	return joined.String(), true
}

// Ident is a name in an expression.
type Ident struct {
	Pos
	Name string
	// Quoted is set for a name in backticks. It is never one of the reserved
	// param, stack, index, key and value, but what was declared under that name.
	Quoted bool
}

// Element is an item of a list or an argument of a call.
type Element struct {
	Trivia
	Value Expr
}

// List is [a, b].
type List struct {
	Pos
	Inside
	Items []Element
}

// Map is { key = value }.
type Map struct {
	Pos
	Inside
	Entries []MapEntry
}

// MapEntry is key = value. A key written as a bare name is a *String with
// AnyQuote; one that is neither that nor a string stands in a *Paren.
type MapEntry struct {
	Trivia
	Key, Value Expr
}

// For is [for key, item in source if filter: value] or, with ResultKey,
// {for key, item in source if filter: result_key = value}.
type For struct {
	Pos
	Inside
	// Key has no Text if the loop names only the item.
	Key, Item Name
	Source    Expr
	// Filter and ResultKey may be nil.
	Filter    Expr
	ResultKey Expr
	Value     Expr
}

// Path is root.name[index] with one or more steps. Root is never a *Path.
type Path struct {
	Pos
	Root  Expr
	Steps []Step
}

// Step is [Index] or, if Index is nil, .Name.
type Step struct {
	Pos
	Name  string
	Index Expr
}

// Call is name(arguments).
type Call struct {
	Pos
	Inside
	Name Name
	Args []Element
}

// Operator is an operator as it is written.
type Operator string

// The operators. Minus is also negation.
const (
	Or           Operator = "||"
	And          Operator = "&&"
	Equal        Operator = "=="
	NotEqual     Operator = "!="
	Less         Operator = "<"
	LessEqual    Operator = "<="
	Greater      Operator = ">"
	GreaterEqual Operator = ">="
	Plus         Operator = "+"
	Minus        Operator = "-"
	Times        Operator = "*"
	Divide       Operator = "/"
	FloorDivide  Operator = "//"
	Modulo       Operator = "%"
	Not          Operator = "!"
)

// Precedence returns how tightly a binary operator binds, from 1 for ||. What
// is not a binary operator gives 0.
func (op Operator) Precedence() int {
	switch op {
	case Or:
		return 1
	case And:
		return 2
	case Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual:
		return 3
	case Plus, Minus:
		return 4
	case Times, Divide, FloorDivide, Modulo:
		return 5
	}
	return 0
}

// Unary is !x or -x.
type Unary struct {
	Pos
	Op      Operator
	Operand Expr
}

// Binary is left op right.
type Binary struct {
	Pos
	Op          Operator
	Left, Right Expr
}

// Conditional is condition ? then : else.
type Conditional struct {
	Pos
	Condition, Then, Else Expr
}

// Paren is (inner). It ends a path: g.ips[0] indexes each member's ips, while
// (g.ips)[0] is the first member's.
type Paren struct {
	Pos
	Inner Expr
}

func (*Bad) expr()         {}
func (*Literal) expr()     {}
func (*Omit) expr()        {}
func (*String) expr()      {}
func (*Ident) expr()       {}
func (*List) expr()        {}
func (*Map) expr()         {}
func (*For) expr()         {}
func (*Path) expr()        {}
func (*Call) expr()        {}
func (*Unary) expr()       {}
func (*Binary) expr()      {}
func (*Conditional) expr() {}
func (*Paren) expr()       {}
