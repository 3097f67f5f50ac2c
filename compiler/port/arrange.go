package port

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
)

// arrange settles what the formatter leaves to the author: the order in a body,
// the empty lines between declarations, and which brackets are spread out.
func arrange(file *ast.File) {
	var previous ast.Decl
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.Let:
			_, followsLet := previous.(*ast.Let)
			decl.BlankBefore = decl.BlankBefore || !followsLet
			spreadOut(decl.Value)
		case *ast.Attribute:
			decl.BlankBefore = true
		case *ast.Param:
			decl.BlankBefore = true
		case *ast.Resource:
			decl.BlankBefore = true
			// Settings say whether and how often, which a reader wants first.
			slices.SortStableFunc(decl.Body.Items, func(a, b ast.Item) int { return rank(a) - rank(b) })
			decl.Body.Broken = true
		case *ast.Output:
			decl.BlankBefore = true
		}
		if body := bodyOf(decl); body != nil {
			body.Broken = body.Broken || len(body.Items) > 1 || body.Attribute("description") != nil || body.Attribute("label") != nil
			for _, attribute := range properties(body) {
				spreadOut(attribute.Value)
			}
		}
		previous = decl
	}
}

func rank(item ast.Item) int {
	switch attribute := item.(*ast.Attribute); {
	case !attribute.IsSetting:
		return 2
	case attribute.Name.Text == "condition", attribute.Name.Text == "count":
		return 0
	}
	return 1
}

// spreadOut keeps a map on several lines if the template had it so. The maps in a
// list are rows of a table, and the list is spread out in their place.
func spreadOut(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Map:
		e.Broken = e.Broken || len(e.Entries) > 1 && strings.Contains(e.At.Text(), "\n")
	case *ast.List:
		for _, item := range e.Items {
			if row, ok := item.Value.(*ast.Map); ok {
				e.Broken = e.Broken || len(e.Items) > 1
				ast.EachChild(row, spreadOut)
			} else {
				spreadOut(item.Value)
			}
		}
		return
	}
	ast.EachChild(e, spreadOut)
}

func isBlock(s *ast.String) bool {
	return slices.ContainsFunc(s.Parts, func(part ast.StringPart) bool { return strings.Contains(part.Text, "\n") })
}
