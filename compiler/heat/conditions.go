package heat

import (
	"math"
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

func (l *lowerer) namedCondition(s *symbol) {
	let := &ast.Let{Pos: pos(s.At()), Name: s.declared(), Value: bad(s.Value.At)}
	if s.Value.Kind() == stringKind {
		l.errorf(s.Value.At, "the condition %q must be true, false or a function, not a string", s.Key).
			WithHint("to repeat another condition, write {and: [NAME, true]}")
	} else {
		let.Value = l.condition(s.Value)
	}
	l.add(let)
}

// condition lowers true, false, the name of a condition or a condition function.
func (l *lowerer) condition(n *yamldoc.Node) ast.Expr {
	defer func(was bool) { l.inCondition = was }(l.inCondition)
	l.inCondition = true
	switch kind := l.kindOf(n); {
	case n.Kind() == stringKind:
		if s := l.find(l.conditions, n); s != nil {
			return l.use(s, n.At)
		}
	case l.isCall(n) && slices.Contains([]string{"not", "and", "or", "Fn::Not", "Fn::And", "Fn::Or"}, n.Fields[0].Key):
		return l.expr(n)
	case kind == boolKind, l.isCall(n) && l.wholeParam(n) == nil, kind == anyKind:
		return revealed(l.expr(n))
	case l.isCall(n):
		l.errorf(n.At, "a condition must be true or false, and this parameter is %s", kind).
			WithHint("make it a boolean, or compare it with equals")
	default:
		l.errorf(n.At, "a condition must be true, false, the name of a condition or a condition function, not %s", kind).
			WithHint("compare values with equals")
	}
	return bad(n.At)
}

// revealed lets the outcome of a test, or a count, be shown. In Heat a hidden
// parameter may decide what exists, as when a password is compared with "".
func revealed(e ast.Expr) ast.Expr {
	switch e.(type) {
	case *ast.Literal, *ast.String:
		return e
	}
	return call("public", e.Range(), e)
}

// logic lowers the functions that take or make a condition.
func (l *lowerer) logic(c invocation) ast.Expr {
	switch c.name {
	case "equals", "Fn::Equals":
		return l.positional(c, "equals", 2, 2)
	case "not":
		return &ast.Unary{Pos: pos(c.at), Op: ast.Not, Operand: l.condition(c.arg)}
	case "Fn::Not":
		if !c.hasItems(1, 1) {
			return nil
		}
		return &ast.Unary{Pos: pos(c.at), Op: ast.Not, Operand: l.condition(c.arg.Items[0])}
	case "and", "Fn::And":
		return l.chain(c, ast.And, "and")
	case "or", "Fn::Or":
		return l.chain(c, ast.Or, "or")
	}
	return l.choice(c)
}

// maxChain is how many arguments may each become a level of the tree.
const maxChain = 8

func (l *lowerer) chain(c invocation, op ast.Operator, function string) ast.Expr {
	if !c.hasItems(2, math.MaxInt) {
		return nil
	}
	operands := make([]ast.Expr, len(c.arg.Items))
	for i, n := range c.arg.Items {
		operands[i] = l.condition(n)
	}
	if len(operands) > maxChain {
		return c.call(function, operands...)
	}
	chained := operands[0]
	for _, next := range operands[1:] {
		chained = binary(chained, op, next, c.at)
	}
	return chained
}

func (l *lowerer) choice(c invocation) ast.Expr {
	if c.hasItems(2, 2) && l.version < wallaby {
		l.errorf(c.nameAt, "%s needs a value for when the condition is false", c.name).
			WithHint("add one; from %s %s on it may be left out", hotKey, wallaby)
		return bad(c.at)
	}
	if !c.hasItems(2, 3) {
		return nil
	}
	branch, otherwise := l.expr, literal(value.Null, c.at)
	if c.mayOmit {
		branch, otherwise = l.item, &ast.Omit{Pos: pos(c.at)}
	}
	condition, then := l.condition(c.arg.Items[0]), branch(c.arg.Items[1])
	if len(c.arg.Items) == 3 {
		otherwise = branch(c.arg.Items[2])
	}
	return conditional(condition, then, otherwise, c.at)
}
