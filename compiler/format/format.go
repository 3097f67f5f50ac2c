// Package format prints a tree as KDSL, in the one layout that spec/syntax.md
// describes.
//
// It serves both fmt and port, so it needs no source positions, and adds the
// parentheses, backticks and escapes that a tree built by hand leaves out. An
// *ast.Bad prints as ???, which does not parse.
package format

import (
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/syntax"
)

// File returns the text of a template.
func File(file *ast.File) string {
	var p printer
	for i, decl := range file.Decls {
		trivia := declTrivia(decl)
		p.above(trivia, i == 0)
		p.decl(decl)
		p.endLine(trivia.After)
	}
	p.closingLines(file.Closing, len(file.Decls) == 0)
	return p.text()
}

// Expr returns the text of an expression, on several lines if its layout calls
// for them, and without a final newline.
func Expr(e ast.Expr) string {
	var p printer
	p.expr(e)
	return p.text()
}

// Name returns name as it is written after a dot: in backticks unless it is a word.
func Name(name string) string {
	if syntax.IsIdentifier(name) {
		return name
	}
	return backticked(name)
}

// IsReserved reports whether name, without backticks, can mean something built
// in. An Ident that refers to a declaration of that name must be Quoted.
func IsReserved(name string) bool {
	switch name {
	case "param", "stack", "index", "key", "value":
		return true
	}
	return false
}

// variable returns a name as it is written where an expression can refer to it.
func variable(name string) string {
	if syntax.IsKeyword(name) {
		return backticked(name)
	}
	return Name(name)
}

func declTrivia(decl ast.Decl) ast.Trivia {
	switch d := decl.(type) {
	case *ast.Attribute:
		return d.Trivia
	case *ast.Param:
		return d.Trivia
	case *ast.Let:
		return d.Trivia
	case *ast.Resource:
		return d.Trivia
	}
	return decl.(*ast.Output).Trivia
}

func (p *printer) decl(decl ast.Decl) {
	switch d := decl.(type) {
	case *ast.Attribute:
		p.write(d.Name.Text, " = ")
		p.expr(d.Value)
	case *ast.Param:
		p.write("param ", Name(d.Name.Text), ": ", d.Type.Text)
		p.body(&d.Body)
	case *ast.Let:
		p.write("let ", variable(d.Name.Text), " = ")
		p.expr(d.Value)
	case *ast.Resource:
		p.write(d.Kind.String(), " ", variable(d.Name.Text), ": ")
		p.resourceType(d)
		p.body(&d.Body)
	case *ast.Output:
		p.write("output ", Name(d.Name.Text))
		p.body(&d.Body)
	}
}

func (p *printer) resourceType(r *ast.Resource) {
	switch {
	case r.ComputedType != nil:
		p.expr(r.ComputedType)
	case r.IsModule:
		p.write(doubleQuoted(r.Type.Text))
	case syntax.IsTypeName(r.Type.Text):
		p.write(r.Type.Text)
	default:
		p.write(backticked(r.Type.Text))
	}
}

func (p *printer) body(body *ast.Body) {
	p.write(" ")
	p.brackets(&brackets{open: "{", close: "}", Inside: body.Inside, count: len(body.Items), item: func(i int) item {
		if c, ok := body.Items[i].(*ast.Constraint); ok {
			return item{Trivia: c.Trivia, constraint: c}
		}
		attr := body.Items[i].(*ast.Attribute)
		return item{Trivia: attr.Trivia, name: attributeName(attr), value: attr.Value}
	}})
}

func attributeName(attr *ast.Attribute) string {
	switch {
	case attr.IsSetting:
		return "@" + attr.Name.Text
	case syntax.IsIdentifier(attr.Name.Text):
		return attr.Name.Text
	}
	return doubleQuoted(attr.Name.Text)
}

func (p *printer) constraint(c *ast.Constraint) {
	p.write("constraint ")
	p.expr(c.Rule)
	if c.Message != nil {
		p.write(" ")
		p.label(c.Message)
	}
}
