package eval

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// frame is where an expression stands.
type frame struct {
	scope *scope
	// member is set in the body of a group.
	member *instance
	loop   *variable
}

// variable is a loop variable, in a chain with those outside it.
type variable struct {
	name  string
	value value.Value
	outer *variable
}

// These two stand for omit on its way to the list, map or body that drops it.
var (
	omitted      = value.Handle(-1)
	maybeOmitted = value.Handle(-2)
)

func isOmit(v value.Value) bool { return v.Kind() == value.HandleKind && v.HandleID() < 0 }

func (e *evaluator) eval(f frame, expr ast.Expr) value.Value {
	if !e.spend(1, expr) {
		return e.undecided(value.AnyKind)
	}
	if (f.member != nil || f.loop != nil) && f.scope.module.IsInvariant(expr) {
		return e.once(cellKey{scope: f.scope, node: expr}, "", expr.Range(), func() value.Value {
			return e.eval(frame{scope: f.scope}, expr)
		})
	}
	e.depth++
	v := e.dispatch(f, expr)
	e.depth--
	return v
}

func (e *evaluator) dispatch(f frame, expr ast.Expr) value.Value {
	switch expr := expr.(type) {
	case *ast.Literal:
		return expr.Value
	case *ast.Paren:
		return e.eval(f, expr.Inner)
	case *ast.Ident:
		return e.ident(f, expr)
	case *ast.Path:
		return e.path(f, expr, false)
	case *ast.String:
		return e.bounded(e.text(f, expr), expr)
	case *ast.List:
		return e.bounded(e.list(f, expr), expr)
	case *ast.Map:
		return e.bounded(e.mapLiteral(f, expr), expr)
	case *ast.For:
		return e.bounded(e.loop(f, expr), expr)
	case *ast.Call:
		return e.bounded(e.call(f, expr), expr)
	case *ast.Unary:
		return e.unary(f, expr.Op, expr.Operand)
	case *ast.Binary:
		return e.binary(f, expr)
	case *ast.Conditional:
		return e.conditional(f, expr.Condition, expr.Then, expr.Else)
	case *ast.Omit:
		if !f.scope.module.IsMalformed(expr) {
			return omitted
		}
	}
	return e.undecided(value.AnyKind)
}

func (e *evaluator) ident(f frame, ident *ast.Ident) value.Value {
	switch binding := f.scope.module.Binding(ident); binding {
	case check.LoopVariable:
		v := f.loop
		for v.name != ident.Name {
			v = v.outer
		}
		return v.value
	case check.Index, check.Key, check.Value:
		return e.memberVariable(f.member, binding, ident.At)
	case check.Declared:
		if decl := f.scope.module.Lets.Get(ident.Name); decl != nil {
			return e.let(f.scope, decl, ident.At)
		}
		return e.reference(f.scope, f.scope.module.Resources.Get(ident.Name), ident.At)
	}
	return e.undecided(value.AnyKind)
}

func (e *evaluator) let(s *scope, decl *ast.Let, use source.Range) value.Value {
	return e.once(cellKey{scope: s, node: decl}, decl.Name.Text, use, func() value.Value {
		return e.eval(frame{scope: s}, decl.Value)
	})
}

const handleHint = "read one of its attributes, such as .id"

// data evaluates expr for a place that takes values, and not resources.
func (e *evaluator) data(f frame, expr ast.Expr) value.Value {
	return e.rejectHandles(e.eval(f, expr), expr)
}

func (e *evaluator) rejectHandles(v value.Value, expr ast.Expr) value.Value {
	if !v.HasHandle() || isOmit(v) {
		return v
	}
	at := expr.Range()
	for v.Kind() != value.HandleKind {
		i := slices.IndexFunc(v.Items(), value.Value.HasHandle)
		if inner := literalItem(expr, v, i); inner != nil {
			expr, at = inner, inner.Range()
		}
		v = v.Items()[i]
	}
	return e.fail(diag.Errorf(diag.WrongType, at, "%s is a resource, not a value", e.nameOf(v)).WithHint(handleHint))
}

// literalItem returns the expression of the item at position i of v, if expr
// spells v out item by item.
func literalItem(expr ast.Expr, v value.Value, i int) ast.Expr {
	switch expr := expr.(type) {
	case *ast.List:
		if len(expr.Items) == v.Len() {
			return expr.Items[i].Value
		}
	case *ast.Map:
		if len(expr.Entries) == v.Len() {
			return expr.Entries[i].Value
		}
	}
	return nil
}

func (e *evaluator) text(f frame, s *ast.String) value.Value {
	spans := make([]value.Span, 0, len(s.Parts))
	for _, part := range s.Parts {
		if part.Expr == nil {
			spans = append(spans, value.Span{Text: part.Text, Origin: value.Origin{Range: s.At, Line: part.Line}})
			continue
		}
		inserted := e.interpolated(f, part.Expr).Spans()
		if !e.spend(len(inserted), s) {
			break
		}
		for _, span := range inserted {
			if !span.Origin.Range.IsValid() {
				span.Origin.Range = part.Expr.Range()
			}
			spans = append(spans, span)
		}
	}
	return value.Spans(spans...)
}

func (e *evaluator) interpolated(f frame, expr ast.Expr) value.Value {
	v := e.data(f, expr)
	hint := "turn it into text with list_join or to_json"
	switch v.Kind() {
	case value.StringKind, value.NumberKind, value.AnyKind:
		return value.Str(v)
	case value.BoolKind:
		hint = `choose the words yourself: ${flag ? "true" : "false"}`
	case value.NullKind:
		hint = `say what stands in its place: ${x == null ? "" : x}`
	}
	return value.Str(e.fail(diag.Errorf(diag.WrongType, expr.Range(),
		"only a string or a number can stand in ${...}, not %s", v.Kind()).WithHint("%s", hint)))
}

// condition evaluates expr to a bool, which may be unknown.
func (e *evaluator) condition(f frame, expr ast.Expr) value.Value {
	v := e.eval(f, expr)
	if v.Kind() == value.BoolKind || v.Kind() == value.AnyKind {
		return v
	}
	return e.fail(diag.Errorf(diag.WrongType, expr.Range(), "a condition must be true or false, not %s", v.Kind()).
		WithHint("compare it with something, using == or !="))
}

func (e *evaluator) conditional(f frame, condition, then, otherwise ast.Expr) value.Value {
	choice := e.condition(f, condition)
	if !choice.IsUnknown() {
		if !choice.Bool() {
			then, otherwise = otherwise, then
		}
		e.skip(func() { e.eval(f, otherwise) })
		return e.secretIf(e.eval(f, then), choice.IsSecret())
	}
	var a, b value.Value
	e.perhaps(func() { a, b = e.eval(f, then), e.eval(f, otherwise) })
	e.mayRead(value.List(a, b), condition.Range())
	kind := a.Kind()
	switch {
	case isOmit(a) || isOmit(b):
		return maybeOmitted
	case kind != b.Kind() || kind == value.NullKind || kind == value.HandleKind:
		kind = value.AnyKind
	}
	// Which parts of the result are secret is as unknown as the rest.
	return value.Unknown(kind, "").SecretIf(choice.IsSecret() || a.IsSecret() && b.IsSecret())
}
