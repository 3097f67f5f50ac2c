package terraform

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
)

func (s scope) unary(e *hclsyntax.UnaryOpExpr) term {
	if e.Op == hclsyntax.OpLogicalNot {
		t := s.as(e.Val, cty.Bool)
		return fresh(&ast.Unary{Op: ast.Not, Operand: t.expr}, cty.Bool, t)
	}
	t := s.as(e.Val, cty.Number)
	if t.literal != nil && !t.isNull() {
		return s.constant(t.literal.Negate(), t.at)
	}
	return derived(negated(t.expr), cty.Number, t)
}

func operator(op *hclsyntax.Operation) ast.Operator {
	return map[*hclsyntax.Operation]ast.Operator{
		hclsyntax.OpLogicalOr: ast.Or, hclsyntax.OpLogicalAnd: ast.And, hclsyntax.OpEqual: ast.Equal, hclsyntax.OpNotEqual: ast.NotEqual,
		hclsyntax.OpLessThan: ast.Less, hclsyntax.OpLessThanOrEqual: ast.LessEqual,
		hclsyntax.OpGreaterThan: ast.Greater, hclsyntax.OpGreaterThanOrEqual: ast.GreaterEqual,
		hclsyntax.OpAdd: ast.Plus, hclsyntax.OpSubtract: ast.Minus, hclsyntax.OpMultiply: ast.Times,
		hclsyntax.OpDivide: ast.Divide, hclsyntax.OpModulo: ast.Modulo,
	}[op]
}

func (s scope) operation(e *hclsyntax.BinaryOpExpr) term {
	op := operator(e.Op)
	if t, ok := s.emptinessTest(e, op); ok {
		return t
	}
	switch op {
	case ast.Or, ast.And:
		a, b := s.as(e.LHS, cty.Bool), s.as(e.RHS, cty.Bool)
		return fresh(binary(a.expr, op, b.expr), cty.Bool, a, b)
	case ast.Equal, ast.NotEqual:
		return s.equality(e, op)
	}
	a, b := s.number(e.LHS), s.number(e.RHS)
	if e.Op.Type == cty.Bool {
		return s.compare(a, op, b)
	}
	return s.arithmetic(a, op, b)
}

// number lowers an operand, which Terraform does not allow to be null.
func (s scope) number(e hclsyntax.Expression) term {
	t := s.value(e, cty.Number)
	t.nullable = false
	return s.convert(t, cty.Number)
}

// emptinessTest lowers a comparison of a length with 0, which holds for a string too.
func (s scope) emptinessTest(e *hclsyntax.BinaryOpExpr, op ast.Operator) (term, bool) {
	length, isCall := unwrap(e.LHS).(*hclsyntax.FunctionCallExpr)
	zero, isLiteral := unwrap(e.RHS).(*hclsyntax.LiteralValueExpr)
	if !isCall || !isLiteral || length.Name != "length" || len(length.Args) != 1 || length.ExpandFinal ||
		!zero.Val.RawEquals(cty.Zero) || e.Op.Type != cty.Bool || op == ast.And || op == ast.Or {
		return term{}, false
	}
	of := s.lower(length.Args[0], anyType)
	return fresh(binary(call("length", of.expr), op, integer(0)), cty.Bool, of), true
}

func (s scope) compare(a term, op ast.Operator, b term) term {
	for _, t := range []term{a, b} {
		if t.rounded {
			return s.inexact(t)
		}
	}
	return fresh(binary(a.expr, op, b.expr), cty.Bool, a, b)
}

func (s scope) equality(e *hclsyntax.BinaryOpExpr, op ast.Operator) term {
	b := s.value(e.RHS, anyType)
	expected := anyType
	if _, isReference := unwrap(e.LHS).(*hclsyntax.ScopeTraversalExpr); isReference {
		expected = b.ty
	}
	a := s.value(e.LHS, expected)
	at := s.span(e.SrcRange)
	switch {
	case a.isBad() || b.isBad() || a.isNull() || b.isNull():
	case isSequence(a.ty) || isMapping(a.ty) || isSequence(b.ty) || isMapping(b.ty):
		return bad(s.refuse(at, "a comparison of lists or maps cannot be ported: Terraform also compares their types").
			WithHint("compare their lengths or their items"))
	case a.ty != b.ty && a.ty != anyType && b.ty != anyType:
		return bad(s.refuse(at, "this compares %s with %s, which Terraform 0.11 converts and later versions never find equal", noun(a.ty), noun(b.ty)).
			WithHint("write both sides in one type"))
	}
	return s.compare(a, op, b)
}

func (s scope) arithmetic(a term, op ast.Operator, b term) term {
	if a.isBad() || b.isBad() {
		return bad(nil)
	}
	t := derived(binary(a.expr, op, b.expr), cty.Number, a, b)
	t.fraction = t.fraction || op == ast.Divide && !divides(b, a)
	t.computed, t.rounded = true, t.fraction
	t.natural = a.natural && b.natural && op != ast.Minus && !t.fraction
	if op == ast.Modulo {
		// Terraform's remainder has the sign of a, and KDSL's that of b.
		size := s.magnitude(b)
		t.expr = binary(a.expr, op, size.expr)
		if !a.natural {
			t.expr = choice(binary(s.again(a), ast.Less, integer(0)), negated(binary(negated(s.again(a)), op, s.again(size))), t.expr)
		}
	}
	return t
}

// divides reports whether both are written out, and the one goes evenly into the other.
func divides(divisor, of term) bool {
	if divisor.literal == nil || of.literal == nil || divisor.isNull() || of.isNull() || divisor.literal.RawEquals(cty.Zero) {
		return false
	}
	return of.literal.Divide(*divisor.literal).AsBigFloat().IsInt()
}

func (s scope) magnitude(t term) term {
	if t.natural {
		return t
	}
	size := derived(choice(binary(t.expr, ast.Less, integer(0)), negated(s.again(t)), s.again(t)), cty.Number, t)
	size.at = t.at
	return size
}
