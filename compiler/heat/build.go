package heat

import (
	"strconv"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// Shorthands for building the tree.

func pos(at source.Range) ast.Pos { return ast.Pos{At: at} }

func quote(s string) string { return strconv.Quote(s) }

func name(s string, at source.Range) ast.Name { return ast.Name{Pos: pos(at), Text: s} }

func bad(at source.Range) ast.Expr { return &ast.Bad{Pos: pos(at)} }

func literal(v value.Value, at source.Range) ast.Expr { return &ast.Literal{Pos: pos(at), Value: v} }

func text(s string, at source.Range) *ast.String {
	return &ast.String{Pos: pos(at), Parts: []ast.StringPart{{Text: s}}}
}

func ident(s string, at source.Range) ast.Expr { return &ast.Ident{Pos: pos(at), Name: s} }

func elements(exprs []ast.Expr) []ast.Element {
	items := make([]ast.Element, len(exprs))
	for i, e := range exprs {
		items[i].Value = e
	}
	return items
}

func list(at source.Range, items ...ast.Expr) ast.Expr {
	return &ast.List{Pos: pos(at), Items: elements(items)}
}

func call(function string, at source.Range, args ...ast.Expr) *ast.Call {
	return &ast.Call{Pos: pos(at), Name: name(function, at), Args: elements(args)}
}

func binary(left ast.Expr, op ast.Operator, right ast.Expr, at source.Range) ast.Expr {
	return &ast.Binary{Pos: pos(at), Op: op, Left: left, Right: right}
}

func conditional(condition, then, otherwise ast.Expr, at source.Range) ast.Expr {
	return &ast.Conditional{Pos: pos(at), Condition: condition, Then: then, Else: otherwise}
}

// path returns root followed by keys, as .name wherever a key is constant text.
func path(at source.Range, root ast.Expr, keys ...ast.Expr) ast.Expr {
	if len(keys) == 0 {
		return root
	}
	p := &ast.Path{Pos: pos(at), Root: root}
	if inner, ok := root.(*ast.Path); ok {
		p.Root, p.Steps = inner.Root, append(p.Steps, inner.Steps...)
	}
	for _, key := range keys {
		step := ast.Step{Pos: pos(key.Range()), Index: key}
		if s, ok := ast.ConstantText(key); ok && s != "" {
			step.Name, step.Index = s, nil
		}
		p.Steps = append(p.Steps, step)
	}
	return p
}

func attribute(attributeName string, from yamldoc.Field, v ast.Expr) *ast.Attribute {
	return &ast.Attribute{Pos: pos(from.At()), Name: name(attributeName, from.KeyAt), Value: v}
}

func setting(settingName string, from yamldoc.Field, v ast.Expr) *ast.Attribute {
	a := attribute(settingName, from, v)
	a.IsSetting = true
	return a
}
