package port

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/source"
)

// rewriter gives the expression that is to stand in the place of another.
type rewriter func(ast.Expr) ast.Expr

// rewriteFile rewrites every expression of a file.
func rewriteFile(file *ast.File, change rewriter) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.Let:
			decl.Value = rewrite(decl.Value, change)
		case *ast.Resource:
			if decl.ComputedType != nil {
				decl.ComputedType.Inner = rewrite(decl.ComputedType.Inner, change)
			}
		}
		if body := bodyOf(decl); body != nil {
			rewriteBody(body, change)
		}
	}
}

func rewriteBody(body *ast.Body, change rewriter) {
	for _, item := range body.Items {
		switch item := item.(type) {
		case *ast.Attribute:
			item.Value = rewrite(item.Value, change)
		case *ast.Constraint:
			item.Rule.Args = mapElements(item.Rule.Args, func(e ast.Expr) ast.Expr { return rewrite(e, change) })
		}
	}
}

func bodyOf(decl ast.Decl) *ast.Body {
	switch decl := decl.(type) {
	case *ast.Param:
		return &decl.Body
	case *ast.Resource:
		return &decl.Body
	case *ast.Output:
		return &decl.Body
	}
	return nil
}

// rewrite applies change to all inside e, innermost first, and then to e.
func rewrite(e ast.Expr, change rewriter) ast.Expr {
	if e == nil {
		return nil
	}
	return change(mapChildren(e, func(child ast.Expr) ast.Expr { return rewrite(child, change) }))
}

// mapChildren returns a copy of e with change applied to what is directly in it.
// Lowering may put one node in two places, so none is changed where it stands.
func mapChildren(e ast.Expr, change rewriter) ast.Expr {
	each := func(children ...*ast.Expr) {
		for _, child := range children {
			if *child != nil {
				*child = change(*child)
			}
		}
	}
	switch e := e.(type) {
	case *ast.String:
		c := *e
		c.Parts = slices.Clone(c.Parts)
		for i := range c.Parts {
			each(&c.Parts[i].Expr)
		}
		return &c
	case *ast.List:
		c := *e
		c.Items = mapElements(c.Items, change)
		return &c
	case *ast.Map:
		c := *e
		c.Entries = slices.Clone(c.Entries)
		for i := range c.Entries {
			each(&c.Entries[i].Value)
		}
		return &c
	case *ast.For:
		c := *e
		each(&c.Source, &c.Filter, &c.ResultKey, &c.Value)
		return &c
	case *ast.Path:
		c := *e
		c.Steps = slices.Clone(c.Steps)
		each(&c.Root)
		for i := range c.Steps {
			each(&c.Steps[i].Index)
		}
		return &c
	case *ast.Call:
		c := *e
		c.Args = mapElements(c.Args, change)
		return &c
	case *ast.Unary:
		c := *e
		each(&c.Operand)
		return &c
	case *ast.Binary:
		c := *e
		each(&c.Left, &c.Right)
		return &c
	case *ast.Conditional:
		c := *e
		each(&c.Condition, &c.Then, &c.Else)
		return &c
	case *ast.Paren:
		c := *e
		each(&c.Inner)
		return &c
	}
	return e
}

func mapElements(elements []ast.Element, change rewriter) []ast.Element {
	elements = slices.Clone(elements)
	for i := range elements {
		elements[i].Value = change(elements[i].Value)
	}
	return elements
}

// contains reports whether e, or anything in it, passes a test.
func contains(e ast.Expr, test func(ast.Expr) bool) bool {
	found := test(e)
	ast.EachChild(e, func(child ast.Expr) { found = found || contains(child, test) })
	return found
}

func text(s string, at source.Range) *ast.String {
	return &ast.String{Pos: ast.Pos{At: at}, Parts: []ast.StringPart{{Text: s}}}
}

func call(function string, at source.Range, args ...ast.Expr) *ast.Call {
	c := &ast.Call{Pos: ast.Pos{At: at}, Name: ast.Name{Pos: ast.Pos{At: at}, Text: function}}
	for _, arg := range args {
		c.Args = append(c.Args, ast.Element{Value: arg})
	}
	return c
}

// pathFrom returns the name that follows root in a path such as param.x, and
// whether e is such a path of just that one step.
func pathFrom(root string, e ast.Expr) (name string, ok bool) {
	p, ok := e.(*ast.Path)
	if !ok || len(p.Steps) != 1 {
		return "", false
	}
	first, ok := p.Root.(*ast.Ident)
	return p.Steps[0].Name, ok && first.Name == root && !first.Quoted
}
