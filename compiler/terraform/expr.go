package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
)

// as lowers an expression where Terraform needs a value of a type.
func (s scope) as(e hclsyntax.Expression, ty cty.Type) term { return s.convert(s.value(e, ty), ty) }

// value lowers an expression that is not a whole resource. A variable that has
// no type yet takes the one that is expected.
func (s scope) value(e hclsyntax.Expression, expected cty.Type) term {
	t := s.lower(e, expected)
	if t.resource != nil {
		return bad(s.refuse(t.at, "a whole resource cannot be ported as a value").WithHint("name one of its attributes, such as .name"))
	}
	return t
}

// whole lowers a value of which every part is shown, in its order.
func (s scope) whole(e hclsyntax.Expression) term {
	t := s.value(e, anyType)
	if hasSet(t.ty) {
		return s.unordered(t)
	}
	return t
}

// unwrap returns e without the parentheses and the "${...}" around it.
func unwrap(e hclsyntax.Expression) hclsyntax.Expression {
	for {
		switch outer := e.(type) {
		case *hclsyntax.ParenthesesExpr:
			e = outer.Expression
		case *hclsyntax.TemplateWrapExpr:
			e = outer.Wrapped
		default:
			return e
		}
	}
}

func (s scope) lower(e hclsyntax.Expression, expected cty.Type) term {
	var t term
	at := s.span(e.Range())
	switch e := unwrap(e).(type) {
	case *hclsyntax.LiteralValueExpr:
		t = s.constant(e.Val, at)
	case *hclsyntax.TemplateExpr:
		t = s.template(e)
	case *hclsyntax.TemplateJoinExpr:
		pieces := s.as(e.Tuple, cty.List(cty.String))
		t = fresh(call("list_join", text(""), pieces.expr), cty.String, pieces)
	case *hclsyntax.TupleConsExpr:
		t = s.tuple(e, itemType(expected))
	case *hclsyntax.ObjectConsExpr:
		t = s.object(e)
	case *hclsyntax.ScopeTraversalExpr:
		t = s.reference(e.Traversal, expected)
	case *hclsyntax.RelativeTraversalExpr:
		t = s.traverse(s.lower(e.Source, anyType), e.Traversal)
	case *hclsyntax.IndexExpr:
		key := s.value(e.Key, anyType)
		t = s.part(s.lower(e.Collection, holder(key.ty, expected)), key)
	case *hclsyntax.SplatExpr:
		t = s.splat(e)
	case *hclsyntax.AnonSymbolExpr:
		t, _ = s.find(splatItem)
	case *hclsyntax.ForExpr:
		t = s.loop(e)
	case *hclsyntax.ConditionalExpr:
		t = s.conditional(e, expected)
	case *hclsyntax.UnaryOpExpr:
		t = s.unary(e)
	case *hclsyntax.BinaryOpExpr:
		t = s.operation(e)
	case *hclsyntax.FunctionCallExpr:
		t = s.function(e)
	default:
		t = bad(s.refuse(at, "this kind of expression cannot be ported"))
	}
	t.at, t.ty = at, bounded(t.ty)
	return t
}

func (s scope) template(e *hclsyntax.TemplateExpr) term {
	parts := make([]term, len(e.Parts))
	for i, part := range e.Parts {
		parts[i] = s.value(part, cty.String)
	}
	if len(parts) == 1 && parts[0].ty == cty.String {
		return parts[0]
	}
	return s.interpolate(parts)
}

// isSpread reports whether the first item stands below its opening bracket.
func isSpread(brackets, first hcl.Range) bool { return first.Start.Line > brackets.Start.Line }

func (s scope) tuple(e *hclsyntax.TupleConsExpr, expected cty.Type) term {
	c, written := s.between(e.SrcRange), &ast.List{Pos: ast.Pos{At: s.span(e.SrcRange)}}
	parts, types := []term{}, []cty.Type{}
	for _, item := range e.Exprs {
		t := s.value(item, expected)
		written.Items = append(written.Items, ast.Element{Trivia: c.around(item.Range()), Value: t.expr})
		parts, types = append(parts, t), append(types, t.ty)
	}
	written.Inside = c.finish()
	written.Broken = len(parts) > 0 && isSpread(e.SrcRange, e.Exprs[0].Range())
	t := derived(written, cty.Tuple(types), parts...)
	t.parts = parts
	return t
}

// key lowers the key of a map's entry, where a bare word stands for itself.
func (s scope) key(e hclsyntax.Expression) term {
	if key, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		if e = key.Wrapped; !key.ForceNonLiteral && hcl.ExprAsKeyword(e) != "" {
			e = word(hcl.ExprAsKeyword(e), e.Range())
		}
	}
	return s.as(e, cty.String)
}

// distinctItems returns the entries of a map less those that repeat a key, and their keys.
func (s scope) distinctItems(e *hclsyntax.ObjectConsExpr) (items []hclsyntax.ObjectConsItem, keys []term) {
	seen := map[string]hclsyntax.ObjectConsItem{}
	for _, item := range e.Items {
		key := s.key(item.KeyExpr)
		if name, ok := key.constantText(); ok {
			if first, repeated := seen[name]; repeated {
				same := s.sameWords(s.tokensIn(first.ValueExpr.Range()), s.tokensIn(item.ValueExpr.Range()))
				reportRepeat(&s.problems, name, s.span(first.KeyExpr.Range()), key.at, same)
				continue
			}
			seen[name] = item
		}
		items, keys = append(items, item), append(keys, key)
	}
	return items, keys
}

func (s scope) object(e *hclsyntax.ObjectConsExpr) term {
	c, written := s.between(e.SrcRange), &ast.Map{Pos: ast.Pos{At: s.span(e.SrcRange)}}
	items, keys := s.distinctItems(e)
	parts, types, fields := []term{}, []cty.Type{}, map[string]cty.Type{}
	for i, item := range items {
		t := s.value(item.ValueExpr, anyType)
		trivia := c.around(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
		written.Entries = append(written.Entries, ast.MapEntry{Trivia: trivia, Key: keys[i].expr, Value: t.expr})
		parts, types = append(parts, t), append(types, t.ty)
		if name, ok := keys[i].constantText(); ok {
			fields[name] = t.ty
		}
	}
	written.Inside = c.finish()
	written.Broken = len(items) > 0 && isSpread(e.SrcRange, items[0].KeyExpr.Range())
	t := derived(written, cty.Object(fields), parts...)
	if t.parts = parts; len(fields) < len(parts) {
		t.ty = cty.Map(common(types))
	}
	return t
}

func (s scope) conditional(e *hclsyntax.ConditionalExpr, expected cty.Type) term {
	condition := s.as(e.Condition, cty.Bool)
	branches := []term{s.value(e.TrueResult, expected), s.value(e.FalseResult, expected)}
	var types []cty.Type
	for _, branch := range branches {
		if branch.isBad() {
			return branch
		}
		if !branch.isNull() {
			types = append(types, branch.ty)
		}
	}
	var ty cty.Type
	ok := true
	switch at := s.span(e.SrcRange); {
	case len(types) < 2 || !slices.ContainsFunc(types, isOpen):
		ty, ok = s.unify(at, types)
	case slices.Contains(types, cty.String):
		ty = cty.String
	case expected.IsPrimitiveType():
		ty = expected
	case isEmpty(types[0]) || isEmpty(types[1]):
		ty = like(types[0], anyType)
		if slices.ContainsFunc(types, cty.Type.IsSetType) {
			ty = cty.Set(anyType)
		} else if types[0] == anyType {
			ty = like(types[1], anyType)
		}
	default:
		return s.unsettled(at)
	}
	if !ok {
		return bad(nil)
	}
	then, otherwise := s.convert(branches[0], ty), s.convert(branches[1], ty)
	for i, branch := range []term{then, otherwise} {
		// Terraform drops repeats beside a true set, and keeps them beside a map's keys or values.
		if written := branches[i].ty; ty.IsSetType() && written.IsTupleType() && written.Length() > 1 && !branch.isDistinct() && !expected.IsSetType() {
			return s.unsettled(s.span(e.SrcRange))
		}
		if itemType(ty) == anyType && hasSet(itemType(branch.ty)) {
			ty = like(ty, maybeSet)
		}
	}
	t := derived(choice(condition.expr, then.expr, otherwise.expr), ty, then, otherwise)
	t.natural = then.natural && otherwise.natural
	return t
}

func isEmpty(ty cty.Type) bool { return ty.Equals(cty.EmptyTuple) || ty.Equals(cty.EmptyObject) }

// isFreeHere reports whether a loop's variable of that name would hide nothing.
func (s scope) isFreeHere(name string) bool {
	for b := s.bound; b != nil; b = b.outer {
		if variable, ok := b.term.expr.(*ast.Ident); ok && variable.Name == name {
			return false
		}
	}
	return s.isFree(name)
}

// loopName returns what the port calls a loop's variable.
func (s scope) loopName(wanted string) ast.Name {
	if !s.isFreeHere(wanted) {
		wanted = "each_" + wanted
	}
	return ast.Name{Text: freeName(wanted, s.isFreeHere)}
}

// itemOf returns one item of a list, a map or a group, as expr names it.
func itemOf(whole term, expr ast.Expr) term {
	t := derived(expr, itemType(whole.ty), whole)
	t.resource = whole.resource
	return t
}

// iterable checks what a loop runs over, and returns the type of its keys.
func (s scope) iterable(over term) (key cty.Type, ok bool) {
	switch {
	case over.isBad():
		return anyType, false
	case isMapping(over.ty):
		return cty.String, true
	case isSequence(over.ty):
		return cty.Number, true
	case over.ty == anyType && over.resource == nil:
		return anyType, true
	}
	s.problems.Errorf(diag.WrongType, over.at, "this is not a list or a map, so it has no items").WithHint("give it a list or a map")
	return anyType, false
}

// enter starts a loop, and returns the scope in which its key and its item have
// those names. There is no key if its name is "".
func (s scope) enter(over term, keyName, itemName string, port [2]string) (*ast.For, scope) {
	keyType, ok := s.iterable(over)
	loop := &ast.For{Source: over.expr}
	if keyName != "" {
		if over.ty.IsSetType() {
			s.unordered(over)
		}
		loop.Key = s.loopName(port[0])
		key := fresh(ident(loop.Key.Text), keyType, over)
		key.natural = keyType == cty.Number
		s = s.bind(keyName, key)
	}
	loop.Item = s.loopName(port[1])
	if !ok {
		return loop, s.bind(itemName, bad(nil))
	}
	return loop, s.bind(itemName, itemOf(over, ident(loop.Item.Text)))
}

// likelySource returns the type for a variable without one that a loop runs over.
func likelySource(usesKey bool) cty.Type {
	if usesKey {
		return cty.Map(anyType)
	}
	return cty.List(anyType)
}

func (s scope) loop(e *hclsyntax.ForExpr) term {
	over := s.lower(e.CollExpr, likelySource(e.KeyVar != ""))
	loop, inner := s.enter(over, e.KeyVar, e.ValVar, [2]string{e.KeyVar, e.ValVar})
	if e.CondExpr != nil {
		loop.Filter = inner.as(e.CondExpr, cty.Bool).expr
	}
	item := inner.value(e.ValExpr, anyType)
	loop.Value = item.expr
	ty := cty.Set(item.ty)
	switch {
	case e.KeyExpr != nil:
		loop.ResultKey, ty = asKey(inner.as(e.KeyExpr, cty.String).expr), cty.Map(item.ty)
	case over.ty.IsListType() || over.ty.IsTupleType():
		ty = cty.List(item.ty)
	}
	if e.Group {
		return bad(s.refuse(s.span(e.SrcRange), "grouping with ... cannot be ported"))
	}
	if slices.ContainsFunc([]term{over, item}, term.isBad) {
		return bad(nil)
	}
	return derived(loop, ty, item)
}

// asKey returns e as the key of a map's entry, where a bare name would stand for itself.
func asKey(e ast.Expr) ast.Expr {
	if _, ok := e.(*ast.String); ok {
		return e
	}
	return &ast.Paren{Inner: e}
}

// splatItem is the name under which a splat's item is bound.
const splatItem = "*"

func (s scope) splat(e *hclsyntax.SplatExpr) term {
	over := s.lower(e.Source, cty.List(anyType))
	switch {
	case over.isBad():
		return over
	case over.isGroup && isSequence(over.ty):
		if _, isWhole := e.Each.(*hclsyntax.AnonSymbolExpr); isWhole {
			return over
		}
		each := s.bind(splatItem, itemOf(over, over.expr)).value(e.Each, anyType)
		if each.isBad() {
			return each
		}
		t := derived(each.expr, cty.List(each.ty), each)
		t.spread = true
		return t
	case over.isGroup, over.resource == nil && (over.ty == anyType || over.ty == maybeSet):
		return bad(s.refuse(over.at, "this is not known to be a list, so [*] cannot be ported").WithHint("write it as [for item in ...]"))
	case !isSequence(over.ty):
		only := s.bind(splatItem, over).value(e.Each, anyType)
		t := derived(list(only.expr), cty.List(only.ty), only)
		if over.nullable {
			t.expr = choice(binary(s.again(over), ast.Equal, null()), list(), t.expr)
		}
		return t
	}
	loop, inner := s.enter(over, "", splatItem, [2]string{"", "item"})
	each := inner.value(e.Each, anyType)
	loop.Value = each.expr
	return derived(loop, like(over.ty, each.ty), each)
}
