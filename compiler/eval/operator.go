package eval

import (
	"errors"
	"math"
	"math/big"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
)

func (e *evaluator) unary(f frame, op ast.Operator, operand ast.Expr) value.Value {
	if op == ast.Minus {
		return e.arithmetic(operand, op, value.Int(0), e.number(op, operand, e.eval(f, operand)))
	}
	v := e.condition(f, operand)
	if v.IsUnknown() {
		return value.Unknown(value.BoolKind, "").SecretIf(v.IsSecret())
	}
	return value.Bool(!v.Bool()).SecretIf(v.IsSecret())
}

func (e *evaluator) binary(f frame, b *ast.Binary) value.Value {
	if b.Op == ast.And || b.Op == ast.Or {
		return e.logical(f, b.Op == ast.Or, b.Left, b.Right)
	}
	left, right := e.eval(f, b.Left), e.eval(f, b.Right)
	var result value.Value
	switch b.Op {
	case ast.Equal, ast.NotEqual:
		result = e.equality(b.Op, left, right)
	case ast.Less, ast.LessEqual, ast.Greater, ast.GreaterEqual:
		result = e.comparison(b, left, right)
	default:
		if left.Kind() == right.Kind() && left.Kind() != value.NumberKind && left.Kind() != value.AnyKind {
			// That is one mistake, not two.
			return e.number(b.Op, b, left).SecretIf(left.HasSecret() || right.HasSecret())
		}
		result = e.arithmetic(b, b.Op, e.number(b.Op, b.Left, left), e.number(b.Op, b.Right, right))
	}
	return result.SecretIf(left.HasSecret() || right.HasSecret())
}

// logical evaluates operands until one is decisive: true for ||, false for &&.
func (e *evaluator) logical(f frame, decisive bool, operands ...ast.Expr) value.Value {
	var decided, unknown, secret bool
	for _, operand := range operands {
		consider := func() {
			v := e.condition(f, operand)
			unknown, secret = unknown || v.IsUnknown(), secret || v.IsSecret()
			decided = !v.IsUnknown() && v.Bool() == decisive
		}
		switch {
		case decided:
			e.skip(func() { e.condition(f, operand) })
		case unknown:
			e.perhaps(consider)
		default:
			consider()
		}
	}
	if unknown && !decided {
		return value.Unknown(value.BoolKind, "").SecretIf(secret)
	}
	return value.Bool(decided == decisive).SecretIf(secret)
}

func (e *evaluator) equality(op ast.Operator, left, right value.Value) value.Value {
	if e.certainlyDiffer(left, right) {
		return value.Bool(op == ast.NotEqual)
	}
	// A resource whose condition is unknown may yet turn out to be null.
	if left.HasUnknown() || right.HasUnknown() || e.trace.open && (left.HasHandle() || right.HasHandle()) {
		return value.Unknown(value.BoolKind, "")
	}
	e.steps += min(left.Size(), right.Size()) / bytesPerStep
	return value.Bool(value.Equal(left, right) == (op == ast.Equal))
}

func (e *evaluator) comparison(b *ast.Binary, left, right value.Value) value.Value {
	isText := func(v value.Value) bool { return v.Kind() == value.StringKind || v.Kind() == value.AnyKind }
	if !isText(left) || !isText(right) {
		left, right = e.number(b.Op, b.Left, left), e.number(b.Op, b.Right, right)
	}
	if left.HasUnknown() || right.HasUnknown() {
		return value.Unknown(value.BoolKind, "")
	}
	switch order := value.Compare(left, right); {
	case order < 0:
		return value.Bool(b.Op == ast.Less || b.Op == ast.LessEqual)
	case order > 0:
		return value.Bool(b.Op == ast.Greater || b.Op == ast.GreaterEqual)
	}
	return value.Bool(b.Op == ast.LessEqual || b.Op == ast.GreaterEqual)
}

// number checks an operand of op.
func (e *evaluator) number(op ast.Operator, operand ast.Expr, v value.Value) value.Value {
	hint := "give it a number"
	switch kind := v.Kind(); {
	case kind == value.NumberKind || kind == value.AnyKind:
		return v
	case kind == value.StringKind && op == ast.Plus:
		hint = `join text with "${a}${b}", or read a number from it with to_number`
	case kind == value.StringKind:
		hint = "read a number from it with to_number"
	case kind == value.ListKind && op == ast.Plus:
		hint = "join lists with list_concat"
	}
	return e.fail(diag.Errorf(diag.WrongType, operand.Range(), "%s needs a number, not %s", op, v.Kind()).WithHint("%s", hint))
}

func (e *evaluator) arithmetic(at ast.Node, op ast.Operator, a, b value.Value) value.Value {
	secret := a.IsSecret() || b.IsSecret()
	if a.IsUnknown() || b.IsUnknown() {
		return value.Unknown(value.NumberKind, "").SecretIf(secret)
	}
	result, err := calculate(op, a, b)
	if err != nil {
		return e.fail(diag.Errorf(diag.BadValue, at.Range(), "%v", err).WithHint("guard it with a condition or a constraint"))
	}
	return result.SecretIf(secret)
}

// calculate divides as Python does, rounding down, except that a / b is an
// integer where that is exact.
func calculate(op ast.Operator, a, b value.Value) (value.Value, error) {
	if b.Float() == 0 && (op == ast.Divide || op == ast.FloorDivide || op == ast.Modulo) {
		return value.Null, errors.New("this divides by zero")
	}
	if a.IsInt() && b.IsInt() && (op != ast.Divide || a.Int()%b.Int() == 0) {
		n := calculateExactly(op, big.NewInt(a.Int()), big.NewInt(b.Int()))
		if !n.IsInt64() {
			return value.Null, value.ErrNumberRange
		}
		return value.Int(n.Int64()), nil
	}
	var result float64
	switch x, y := a.Float(), b.Float(); op {
	case ast.Plus:
		result = x + y
	case ast.Minus:
		result = x - y
	case ast.Times:
		result = x * y
	case ast.Divide:
		result = x / y
	default:
		if result = math.Mod(x, y); result != 0 && result < 0 != (y < 0) {
			result += y
		}
		if op == ast.FloorDivide {
			// x / y may round up to a whole number, as 1 / 0.1 does.
			result = math.Round((x - result) / y)
		}
	}
	if math.IsInf(result, 0) {
		return value.Null, errors.New("the number is too large")
	}
	return value.Float(result), nil
}

func calculateExactly(op ast.Operator, x, y *big.Int) *big.Int {
	switch op {
	case ast.Plus:
		return x.Add(x, y)
	case ast.Minus:
		return x.Sub(x, y)
	case ast.Times:
		return x.Mul(x, y)
	}
	quotient, remainder := x.QuoRem(x, y, new(big.Int))
	if remainder.Sign() == -y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, y)
	}
	if op == ast.Modulo {
		return remainder
	}
	return quotient
}
