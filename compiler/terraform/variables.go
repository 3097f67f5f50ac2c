package terraform

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/param"
	"github.com/stackc/stackc/compiler/source"
)

// variable is an input, which becomes a param.
type variable struct {
	scope
	// block is nil if the variable is only used.
	block *hclsyntax.Block
	decl  *ast.Param
	// ty is cty.NilType until a declaration, a default or a first use gives it.
	ty          cty.Type
	fallback    term
	sensitive   bool
	mustBeWhole bool
}

func (s scope) declareVariable(b *hclsyntax.Block) bool {
	name, at := b.Labels[0], s.span(b.DefRange())
	if !s.isNew("var."+name, at) {
		return false
	}
	v := &variable{scope: s, block: b, decl: &ast.Param{Pos: ast.Pos{At: at}, Name: ast.Name{Text: name}}}
	if a := b.Body.Attributes["type"]; a != nil {
		v.ty = s.declaredType(a.Expr)
	}
	for _, e := range entries(b.Body) {
		switch e.name {
		case "sensitive":
			v.sensitive = s.flag(e)
		case "default":
			v.setDefault(s.expression(e))
		}
	}
	s.variables[name] = v
	return true
}

// flag reads an attribute that must be true or false as it stands.
func (s scope) flag(e entry) bool {
	t := s.as(s.expression(e), cty.Bool)
	if !t.isBad() && (t.literal == nil || t.isNull()) {
		s.problems.Errorf(diag.BadValue, t.at, "%s cannot be computed", e.name).WithHint("write true or false")
	}
	return t.literal != nil && t.literal.RawEquals(cty.True)
}

func (s scope) declaredType(e hclsyntax.Expression) cty.Type {
	// Terraform 0.11 has quotes around a type, and no type for the items.
	name, isQuoted := modulePath(e)
	if !isQuoted {
		name = hcl.ExprAsKeyword(e)
	}
	switch name {
	case "string":
		return cty.String
	case "list":
		return cty.List(anyType)
	case "map":
		return cty.Map(anyType)
	case "any":
		return cty.NilType
	}
	ty, problems := typeexpr.TypeConstraint(e)
	if problems.HasErrors() {
		s.refuse(s.span(e.Range()), "this type cannot be ported").
			WithHint("use string, number, bool, any, or a list, set, map, tuple or object of them, without optional(...)")
		return anyType
	}
	return bounded(ty)
}

func (v *variable) setDefault(e hclsyntax.Expression) {
	if uses := e.Variables(); len(uses) > 0 {
		v.fallback = bad(v.problems.Errorf(diag.BadValue, v.span(uses[0].SourceRange()), "a default cannot refer to anything").WithHint("compute the value in locals"))
		return
	}
	t := v.value(e, anyType)
	switch {
	case t.isNull():
	case v.ty == cty.NilType && len(t.parts) > 0 && itemType(t.ty) == anyType:
		v.ty = t.ty
	case v.ty == cty.NilType && (isSequence(t.ty) || isMapping(t.ty)):
		v.ty = like(t.ty, itemType(t.ty))
	case v.ty == cty.NilType:
		v.ty = t.ty
	case v.ty.IsCollectionType() && v.ty.ElementType() == anyType && len(t.parts) > 0:
		t = v.convert(v.uniform(t), v.ty)
		v.ty = like(v.ty, itemType(t.ty))
	default:
		t = v.convert(t, v.ty)
	}
	v.fallback = t
}

// variable lowers var.name, declared or not.
func (s scope) variable(name string, expected cty.Type, at source.Range) term {
	v := s.variables[name]
	if v == nil {
		s.warnOfSlip(name, at)
		v = &variable{decl: &ast.Param{Pos: ast.Pos{At: at}, Name: ast.Name{Text: name}}}
		s.variables[name], s.undeclared = v, append(s.undeclared, v)
	}
	switch isCollection := isSequence(expected) || isMapping(expected); {
	case v.ty == cty.NilType && isCollection:
		v.ty = cty.List(itemType(expected))
		if isMapping(expected) {
			v.ty = cty.Map(itemType(expected))
		}
	case v.ty == cty.NilType && expected == anyType:
		v.ty = cty.String
	case v.ty == cty.NilType:
		v.ty = expected
	case v.ty.IsCollectionType() && v.ty.ElementType() == anyType && len(v.fallback.parts) == 0 && itemType(expected).IsPrimitiveType():
		v.ty = like(v.ty, itemType(expected))
	}
	t := derived(&ast.Path{Root: ident("param"), Steps: []ast.Step{{Name: name}}}, v.ty, v.fallback)
	if t.secret = v.sensitive; v.ty == cty.Number {
		t.numbers = []*variable{v}
	}
	if v.ty.IsSetType() {
		t.expr = s.unique(t).expr
	}
	return t
}

// warnOfSlip points out an undeclared variable whose name is nearly that of a declared one.
func (s scope) warnOfSlip(name string, at source.Range) {
	declared := func(yield func(string) bool) {
		for name, v := range s.variables {
			if v.block != nil && !yield(name) {
				return
			}
		}
	}
	if near := s.nearest(name, declared); near != "" {
		s.problems.Warnf(diag.UnknownParam, at, "var.%s is not declared, so it becomes a new param", name).WithHint("did you mean %q?", near)
	}
}

func (v *variable) lower(file *cursor) ast.Decl {
	c, body := v.between(braces(v.block)), &v.decl.Body
	for _, e := range entries(v.block.Body) {
		var a *ast.Attribute
		switch at := v.span(e.at); {
		case e.name == "default" && v.fallback.isNull():
			a = attribute("optional", boolean(true), at)
		case e.name == "default":
			a = attribute(e.name, v.fallback.expr, at)
		case e.name == "description":
			a = attribute(e.name, v.as(v.expression(e), cty.String).expr, at)
		case e.name == "sensitive":
			a = attribute("hidden", boolean(v.sensitive), at)
		case e.name == "type" && e.block == nil:
			if c.opening == "" {
				c.opening = v.trailing(e.at.End.Byte)
			}
		case e.name == "nullable" && v.flag(e) == v.fallback.isNull():
		case e.name == "validation" && e.block != nil:
			constraint := v.validation(e.block)
			constraint.Trivia = c.around(e.at)
			body.Items = append(body.Items, constraint)
		default:
			v.refuseItem(v.span(e.nameAt), "%s of a variable cannot be ported", e.name)
		}
		if a != nil {
			a.Trivia = c.around(e.at)
			body.Items = append(body.Items, a)
		}
	}
	body.Inside = c.finish()
	body.Broken = len(body.Items) > 1 || body.Attribute("description") != nil
	v.decl.Trivia = apart(file, v.block)
	return v.decl
}

func (s scope) validation(b *hclsyntax.Block) *ast.Constraint {
	constraint := &ast.Constraint{Pos: ast.Pos{At: s.span(b.Range())}}
	for _, e := range entries(b.Body) {
		switch e.name {
		case "condition":
			constraint.Rule = call("assert", s.as(s.expression(e), cty.Bool).expr)
		case "error_message":
			t := s.as(s.expression(e), cty.String)
			if message, ok := t.constantText(); ok {
				constraint.Message = text(message)
			} else if !t.isBad() {
				s.refuse(t.at, "a computed error_message cannot be ported").WithHint("write it as plain text")
			}
		default:
			s.refuseItem(s.span(e.nameAt), "%s of a validation cannot be ported", e.name)
		}
	}
	if constraint.Rule == nil {
		s.problems.Errorf(diag.MissingProperty, s.span(b.TypeRange), "this validation has no condition").WithHint("add one")
	}
	return constraint
}

func paramType(ty cty.Type) param.Type {
	switch {
	case ty == cty.NilType:
		return param.String
	case ty.IsPrimitiveType():
		return param.Type(ty.FriendlyName())
	case isSequence(ty) && itemType(ty) == cty.String:
		return param.List
	}
	return param.JSON
}

// finishVariables writes what only the uses of the variables could tell.
func (m *module) finishVariables(tree *ast.File) {
	for _, v := range m.variables {
		v.decl.Type.Text = string(paramType(v.ty))
		if v.mustBeWhole {
			whole := &ast.Constraint{Pos: v.decl.Pos, Rule: call("modulo", integer(1), integer(0)), Message: text("Use a whole number.")}
			v.decl.Body.Items, v.decl.Body.Broken = append(v.decl.Body.Items, whole), true
		}
	}
	var first []ast.Decl
	for _, v := range m.undeclared {
		first = append(first, v.decl)
	}
	if len(first) > 0 {
		m.undeclared[0].decl.Before = takeHeading(tree)
	}
	if tree.Decls = append(first, tree.Decls...); m.truths != "" {
		tree.Decls = append(tree.Decls, m.truthTable())
	}
}

// takeHeading removes the comments at the top of the file that stand apart from its first declaration.
func takeHeading(tree *ast.File) []string {
	var trivia *ast.Trivia
	switch first := tree.Decls[0].(type) {
	case *ast.Param:
		trivia = &first.Trivia
	case *ast.Let:
		trivia = &first.Trivia
	case *ast.Resource:
		trivia = &first.Trivia
	case *ast.Output:
		trivia = &first.Trivia
	}
	trivia.BlankBefore = true
	return takeApart(trivia)
}
