package terraform

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

const (
	// maxRepeated bounds the nodes that a port spells twice, which nesting would double at each level.
	maxRepeated = 100_000
	// maxTypeSize bounds the parts of a type, which each local could double.
	maxTypeSize = 500
	maxWaiting  = 1000
)

// anyType is the type of what only a deploy can tell.
var anyType = cty.DynamicPseudoType

// maybeSet is the type of what may be or hold a set, and may be something else.
// It converts to nothing, so that its order can never come to matter.
var maybeSet = cty.Capsule("value that may be a set", reflect.TypeFor[struct{}]())

// term is a lowered expression, with what is known of its value in Terraform.
type term struct {
	expr ast.Expr
	at   source.Range
	// ty is a set for any list whose order in KDSL is not Terraform's.
	ty cty.Type
	traits
	// literal is the value, if expr spells out a string, a number, a bool or null.
	literal *cty.Value
	// parts are the items or the values, if expr spells out a list or a map.
	parts []term
	// natural is set for a whole number that is not negative.
	natural bool
	// resource is set if the value is one, or with isGroup all the members of one.
	resource *resource
	isGroup  bool
	// spread is set for a path over a group's members, which a further step would extend.
	spread bool
}

// traits hold for a value or for any of its parts.
type traits struct {
	nullable, secret bool
	// fraction is set if a number may have one, and rounded if it may then differ
	// from Terraform's, which has 512 bits.
	fraction, rounded bool
	// computed is set for a result of arithmetic, and numbers are the variables in it.
	computed bool
	numbers  []*variable
}

func traitsOf(terms ...term) traits {
	var all traits
	for _, t := range terms {
		all.nullable, all.secret = all.nullable || t.nullable, all.secret || t.secret
		all.fraction, all.rounded = all.fraction || t.fraction, all.rounded || t.rounded
		all.computed = all.computed || t.computed
		for _, v := range t.numbers {
			if !slices.Contains(all.numbers, v) {
				all.numbers = append(all.numbers, v)
			}
		}
	}
	return all
}

// derived returns a value that may hold those that it is made from.
func derived(expr ast.Expr, ty cty.Type, from ...term) term {
	return term{expr: expr, ty: ty, traits: traitsOf(from...)}
}

// fresh returns a value that holds none of those that it is made from.
func fresh(expr ast.Expr, ty cty.Type, from ...term) term {
	return term{expr: expr, ty: ty, traits: traits{secret: traitsOf(from...).secret}}
}

// bad stands for what has been reported.
func bad(*diag.Diagnostic) term { return term{expr: &ast.Bad{}, ty: anyType} }

func (t term) isBad() bool {
	_, ok := t.expr.(*ast.Bad)
	return ok
}

func (t term) isNull() bool { return t.literal != nil && t.literal.IsNull() }

func (t term) constantText() (string, bool) { return ast.ConstantText(t.expr) }

// isDistinct reports whether t spells out a list that repeats no item.
func (t term) isDistinct() bool {
	seen := map[string]bool{}
	for _, part := range t.parts {
		if part.literal != nil {
			seen[part.literal.GoString()] = true
		}
	}
	return t.parts != nil && (len(t.parts) == 1 || len(seen) == len(t.parts))
}

// again returns t's expression for one more use.
func (m *module) again(t term) ast.Expr {
	before := m.repeated
	var count func(ast.Expr)
	count = func(e ast.Expr) {
		if m.repeated++; m.repeated <= maxRepeated {
			ast.EachChild(e, count)
		}
	}
	if count(t.expr); m.repeated <= maxRepeated {
		return t.expr
	}
	if before <= maxRepeated {
		m.problems.Errorf(diag.Limit, t.at, "the port would repeat too much of this expression").WithHint("move its parts into locals")
	}
	return &ast.Bad{}
}

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() || ty.IsSetType() }
func isMapping(ty cty.Type) bool  { return ty.IsMapType() || ty.IsObjectType() }

// partTypes returns the types that the items or the values of ty have.
func partTypes(ty cty.Type) []cty.Type {
	switch {
	case ty.IsCollectionType():
		return []cty.Type{ty.ElementType()}
	case ty.IsTupleType():
		return ty.TupleElementTypes()
	case ty.IsObjectType():
		return slices.Collect(maps.Values(ty.AttributeTypes()))
	}
	return nil
}

// common returns the type that all of types are, or else a vague one.
func common(types []cty.Type) cty.Type {
	if len(types) == 0 || slices.ContainsFunc(types, func(ty cty.Type) bool { return !ty.Equals(types[0]) }) {
		return vague(types...)
	}
	return types[0]
}

// vague returns a type that tells only whether any of types has a set.
func vague(types ...cty.Type) cty.Type {
	if slices.ContainsFunc(types, hasSet) {
		return maybeSet
	}
	return anyType
}

func itemType(ty cty.Type) cty.Type { return common(partTypes(ty)) }

func hasSet(ty cty.Type) bool {
	return ty == maybeSet || ty.IsSetType() || slices.ContainsFunc(partTypes(ty), hasSet)
}

func typeSize(ty cty.Type) int {
	size := 1
	for _, part := range partTypes(ty) {
		size += typeSize(part)
	}
	return size
}

// bounded returns ty, or a vaguer type if it is large.
func bounded(ty cty.Type) cty.Type {
	if typeSize(ty) <= maxTypeSize {
		return ty
	}
	item := itemType(ty)
	if typeSize(item) >= maxTypeSize {
		item = vague(item)
	}
	return like(ty, item)
}

// like returns a list, a set or a map, as ty is, of items.
func like(ty, item cty.Type) cty.Type {
	switch {
	case isMapping(ty):
		return cty.Map(item)
	case ty.IsSetType():
		return cty.Set(item)
	}
	return cty.List(item)
}

func noun(ty cty.Type) string {
	switch {
	case isSequence(ty):
		return "a list"
	case isMapping(ty):
		return "a map"
	case ty == anyType:
		return "a value of no fixed type"
	}
	return "a " + ty.FriendlyName()
}

func word(text string, at hcl.Range) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: at}
}

func text(s string) *ast.String    { return &ast.String{Parts: []ast.StringPart{{Text: s}}} }
func integer(n int64) *ast.Literal { return &ast.Literal{Value: value.Int(n)} }
func boolean(b bool) *ast.Literal  { return &ast.Literal{Value: value.Bool(b)} }
func null() *ast.Literal           { return &ast.Literal{Value: value.Null} }
func ident(name string) *ast.Ident { return &ast.Ident{Name: name} }
func negated(e ast.Expr) ast.Expr  { return &ast.Unary{Op: ast.Minus, Operand: e} }

func elements(values []ast.Expr) []ast.Element {
	all := make([]ast.Element, len(values))
	for i, v := range values {
		all[i].Value = v
	}
	return all
}

func exprs(terms []term) []ast.Expr {
	all := make([]ast.Expr, len(terms))
	for i, t := range terms {
		all[i] = t.expr
	}
	return all
}

func list(items ...ast.Expr) *ast.List { return &ast.List{Items: elements(items)} }

func call(name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{Name: ast.Name{Text: name}, Args: elements(args)}
}

func binary(left ast.Expr, op ast.Operator, right ast.Expr) ast.Expr {
	return &ast.Binary{Op: op, Left: left, Right: right}
}

func choice(condition, then, otherwise ast.Expr) ast.Expr {
	return &ast.Conditional{Condition: condition, Then: then, Else: otherwise}
}

func attribute(name string, v ast.Expr, at source.Range) *ast.Attribute {
	return &ast.Attribute{Pos: ast.Pos{At: at}, Name: ast.Name{Text: name}, Value: v}
}

// step returns the path to a part of t.
func step(t term, next ast.Step) ast.Expr {
	path, isPath := t.expr.(*ast.Path)
	switch {
	case t.spread:
		return &ast.Path{Root: &ast.Paren{Inner: t.expr}, Steps: []ast.Step{next}}
	case isPath:
		return &ast.Path{Root: path.Root, Steps: append(slices.Clip(path.Steps), next)}
	}
	return &ast.Path{Root: t.expr, Steps: []ast.Step{next}}
}
