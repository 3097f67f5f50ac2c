package terraform

import (
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// constant lowers a string, a number, a bool or null.
func (s scope) constant(v cty.Value, at source.Range) term {
	t := term{at: at, ty: v.Type(), literal: &v}
	switch {
	case v.IsNull():
		t.expr, t.nullable = null(), true
	case t.ty == cty.String:
		t.expr = text(v.AsString())
	case t.ty == cty.Bool:
		t.expr = boolean(v.True())
	case v.AsBigFloat().IsInt() || v.AsBigFloat().IsInf():
		n, accuracy := v.AsBigFloat().Int64()
		if accuracy != big.Exact {
			return bad(s.refuse(at, "this number does not fit in 64 bits").WithHint("put it in quotes"))
		}
		t.expr, t.natural = integer(n), n >= 0
	default:
		f, _ := v.AsBigFloat().Float64()
		t.expr, t.fraction = &ast.Literal{Value: value.Float(f)}, true
		t.rounded = value.Str(value.Float(f)).Text() != v.AsBigFloat().Text('f', -1)
	}
	return t
}

// convert writes out the conversion that Terraform makes where it needs a value of a type.
func (s scope) convert(t term, to cty.Type) term {
	var result term
	switch {
	case t.isBad() || to == anyType || t.ty.Equals(to):
		return t
	case t.isNull():
		t.ty = to
		return t
	case to.IsPrimitiveType() && (t.ty.IsPrimitiveType() || t.ty == anyType):
		result = s.unlessNull(t, func(t term) term { return s.convertPrimitive(t, to) })
	case t.ty.IsSetType() && isSequence(to) && !to.IsSetType():
		result = s.unordered(t)
	case isSequence(to) && isSequence(t.ty), isMapping(to) && isMapping(t.ty), t.ty == anyType:
		result = s.convertParts(t, to)
	default:
		result = s.mismatch(t, to)
	}
	result.at = t.at
	return result
}

func (s scope) mismatch(t term, to cty.Type) term {
	if t.ty == maybeSet {
		return s.unordered(t)
	}
	return bad(s.problems.Errorf(diag.WrongType, t.at, "this is %s, where %s is needed", noun(t.ty), noun(to)).
		WithHint("give it %s; if it comes from a variable, declare that variable's type", noun(to)))
}

func (s scope) unordered(t term) term {
	return bad(s.refuse(t.at, "the order of this list would differ: Terraform sorts sets and the keys of maps, and KDSL does not").
		WithHint("make it from a list, which keeps its order in both"))
}

// unique returns a list without the items that it repeats.
func (s scope) unique(items term) term {
	if items.isDistinct() {
		return derived(items.expr, items.ty, items)
	}
	return s.unlessNull(items, func(t term) term { return derived(call("list_concat_unique", t.expr), t.ty, items) })
}

// unlessNull converts what is not null, as Terraform does.
func (s scope) unlessNull(t term, change func(term) term) term {
	if !t.nullable || t.parts != nil {
		return change(t)
	}
	t.nullable = false
	result := change(t)
	if result.isBad() {
		return result
	}
	guarded := derived(choice(binary(s.again(t), ast.Equal, null()), null(), result.expr), result.ty, result)
	guarded.nullable = true
	return guarded
}

func (s scope) convertPrimitive(t term, to cty.Type) term {
	switch {
	case t.literal != nil:
		if t.ty == cty.String && to == cty.Number && !isModest(t.literal.AsString()) {
			return s.mismatch(t, to)
		}
		converted, err := convert.Convert(*t.literal, to)
		if err != nil {
			return s.mismatch(t, to)
		}
		return s.constant(converted, t.at)
	case to == cty.String && t.ty == cty.Bool:
		return fresh(call("to_json", t.expr), to, t)
	case to == cty.String:
		return s.interpolate([]term{t})
	case to == cty.Number && t.ty != cty.Bool:
		return derived(call("to_number", t.expr), to, t)
	case to == cty.Bool && t.ty == cty.String:
		if s.truths == "" {
			s.truths = freeName("as_bool", s.isFreeHere)
			s.taken[s.truths] = true
		}
		return fresh(step(term{expr: ident(s.truths)}, ast.Step{Index: t.expr}), to, t)
	case t.ty == anyType:
		return fresh(t.expr, to, t)
	}
	return s.mismatch(t, to)
}

// truthTable declares the texts that Terraform takes for a bool.
func (m *module) truthTable() *ast.Let {
	table := &ast.Map{}
	for i, spelling := range []string{"true", "1", "false", "0"} {
		key := text(spelling)
		key.Quote = ast.DoubleQuote
		table.Entries = append(table.Entries, ast.MapEntry{Key: key, Value: boolean(i < 2)})
	}
	return &ast.Let{Trivia: ast.Trivia{BlankBefore: true}, Name: ast.Name{Text: m.truths}, Value: table}
}

// interpolate joins terms as a string template does.
func (s scope) interpolate(terms []term) term {
	joined := &ast.String{}
	for _, t := range terms {
		if t.isNull() {
			return bad(s.problems.Errorf(diag.WrongType, t.at, "null cannot be part of a string").WithHint(`write "" for no text`))
		}
		if t.nullable = false; t.literal != nil || t.ty != cty.Number && t.ty != anyType {
			t = s.convert(t, cty.String)
		} else {
			t = s.printable(t)
		}
		if t.isBad() {
			return t
		}
		if inner, ok := t.expr.(*ast.String); ok {
			joined.Parts = append(joined.Parts, inner.Parts...)
		} else {
			s.release(t.at)
			joined.Parts = append(joined.Parts, ast.StringPart{Expr: t.expr})
		}
	}
	if whole, ok := joined.Constant(); ok {
		return s.constant(cty.StringVal(whole), source.Range{})
	}
	return fresh(joined, cty.String, terms...)
}

// printable sees to it that a number gives the digits that it gives in Terraform,
// where 1.5 * 2 is 3 and not 3.0.
func (s scope) printable(t term) term {
	if t.rounded {
		return s.inexact(t)
	}
	if t.computed {
		for _, v := range t.numbers {
			v.mustBeWhole = true
		}
	}
	return t
}

func (s scope) inexact(t term) term {
	return bad(s.refuse(t.at, "this may be a fraction, whose digits would differ: Terraform computes with 512 bits, and KDSL with 64").
		WithHint("compute with whole numbers, and write a division as floor(a / b) or ceil(a / b)"))
}

// partType returns the type of one item or value of ty.
func partType(ty cty.Type, position int, key string) (part cty.Type, ok bool) {
	switch {
	case ty.IsTupleType() && position >= 0 && position < ty.Length():
		return ty.TupleElementType(position), true
	case ty.IsObjectType() && ty.HasAttribute(key):
		return ty.AttributeType(key), true
	case ty.IsCollectionType():
		return ty.ElementType(), true
	}
	return anyType, ty == anyType
}

func (s scope) convertParts(t term, to cty.Type) term {
	if t.parts != nil {
		return s.convertWritten(t, to)
	}
	from, item := partTypes(t.ty), itemType(to)
	fits := func(ty cty.Type) bool { return item == anyType || ty.Equals(item) }
	switch {
	case to.IsCollectionType() && t.ty != anyType && !slices.ContainsFunc(from, func(ty cty.Type) bool { return !fits(ty) }):
		t.ty = like(to, itemType(t.ty))
		if len(from) == 0 {
			t.ty = to
		}
		return t
	case t.ty == anyType && item == anyType && isMapping(to):
		t.ty = to
		return t
	case item == anyType && !to.IsCollectionType(), itemType(t.ty) == anyType && slices.Contains(from, cty.Bool):
		return bad(s.refuse(t.at, "the parts of this value differ in type, and each would need its own conversion").
			WithHint("write each part in the type that is needed here"))
	}
	return s.unlessNull(t, func(whole term) term {
		loop := &ast.For{Item: ast.Name{Text: freeName("item", s.isFreeHere)}, Source: whole.expr}
		each := derived(ident(loop.Item.Text), itemType(t.ty), t)
		each.at = t.at
		if each = s.bind("", each).convert(each, item); each.isBad() {
			return each
		}
		if loop.Value = each.expr; isMapping(to) {
			loop.Key.Text = freeName("name", s.isFreeHere)
			loop.ResultKey = &ast.Paren{Inner: ident(loop.Key.Text)}
		}
		return derived(loop, like(to, item), each)
	})
}

// convertWritten converts a list or a map that is spelt out, part by part.
func (s scope) convertWritten(t term, to cty.Type) term {
	parts, types := slices.Clone(t.parts), make([]cty.Type, len(t.parts))
	change := func(i int, key string) ast.Expr {
		ty, ok := partType(to, i, key)
		if !ok {
			parts[i] = bad(s.problems.Errorf(diag.WrongType, parts[i].at, "the declared type has no place for this").WithHint("remove it, or add it to the type"))
		}
		if parts[i] = s.convert(parts[i], ty); ty.IsSetType() && parts[i].parts != nil && !parts[i].isDistinct() {
			parts[i] = s.unique(parts[i])
		}
		types[i] = parts[i].ty
		return parts[i].expr
	}
	var converted ast.Expr
	switch written := t.expr.(type) {
	case *ast.List:
		copied := *written
		copied.Items, converted = slices.Clone(written.Items), &copied
		for i := range copied.Items {
			copied.Items[i].Value = change(i, "")
		}
	case *ast.Map:
		copied := *written
		copied.Entries, converted = slices.Clone(written.Entries), &copied
		for i := range copied.Entries {
			key, _ := ast.ConstantText(copied.Entries[i].Key)
			copied.Entries[i].Value = change(i, key)
		}
	}
	if to.IsCollectionType() && to.ElementType() == anyType {
		to = like(to, common(types))
	}
	result := derived(converted, to, parts...)
	result.parts = parts
	return result
}

// unify returns the type to which Terraform converts values that must have the same.
func (s scope) unify(at source.Range, types []cty.Type) (cty.Type, bool) {
	var distinct []cty.Type
	for _, ty := range types {
		if len(distinct) < maxTypeSize && !slices.ContainsFunc(distinct, ty.Equals) {
			distinct = append(distinct, ty)
		}
	}
	switch {
	case len(distinct) == 0:
		return anyType, true
	case len(distinct) == 1:
		return distinct[0], true
	case slices.ContainsFunc(distinct, cty.Type.IsSetType) && !slices.ContainsFunc(distinct, func(ty cty.Type) bool { return !isSequence(ty) }):
		var items []cty.Type
		for _, ty := range distinct {
			items = append(items, partTypes(ty)...)
		}
		item, ok := s.unify(at, items)
		return cty.Set(item), ok
	}
	unified, _ := convert.UnifyUnsafe(distinct)
	if unified == cty.NilType {
		s.problems.Errorf(diag.WrongType, at, "these values have no type in common").WithHint("give them the same type")
		return anyType, false
	}
	return unified, true
}

func isOpen(ty cty.Type) bool { return ty.HasDynamicTypes() }

func (s scope) unsettled(at source.Range) term {
	return bad(s.refuse(at, "Terraform converts these values to one type, and the port cannot tell which").
		WithHint("declare the full types of their variables, or convert each with tostring or tonumber"))
}

// uniform converts the parts of a list or a map to one type.
func (s scope) uniform(t term) term {
	types := partTypes(t.ty)
	if t.parts != nil {
		types = nil
		for _, part := range t.parts {
			if !part.isNull() {
				types = append(types, part.ty)
			}
		}
	}
	if slices.ContainsFunc(types, isOpen) && (t.parts == nil || len(types) > 1) {
		return s.unsettled(t.at)
	}
	item, ok := s.unify(t.at, types)
	if !ok {
		return bad(nil)
	}
	return s.convert(t, like(t.ty, item))
}
