package terraform

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
)

func (s scope) output(b *hclsyntax.Block, file *cursor) ast.Decl {
	decl := &ast.Output{Pos: ast.Pos{At: s.span(b.DefRange())}, Name: ast.Name{Text: b.Labels[0]}}
	c, sensitive := s.between(braces(b)), false
	for _, e := range entries(b.Body) {
		var t term
		switch e.name {
		case "value":
			t = s.whole(s.expression(e))
			s.checkNesting(e.value, t)
		case "description":
			t = s.as(s.expression(e), cty.String)
		case "sensitive":
			sensitive = s.flag(e)
			continue
		case "depends_on":
			s.passOver(c, e, "outputs are read once the whole stack is deployed")
			continue
		default:
			s.refuseItem(s.span(e.nameAt), "%s of an output cannot be ported", e.name)
			continue
		}
		a := attribute(e.name, t.expr, s.span(e.at))
		a.Trivia = c.around(e.at)
		decl.Body.Items = append(decl.Body.Items, a)
	}
	if a := decl.Body.Attribute("value"); a != nil && sensitive {
		a.Value = call("secret", a.Value)
	}
	decl.Body.Inside, decl.Trivia = c.finish(), apart(file, b)
	decl.Body.Broken = len(decl.Body.Items) > 1
	return decl
}

// checkNesting refuses an output of ["${list}"], which is that list in Terraform 0.11 and a list of lists later.
func (s scope) checkNesting(e hclsyntax.Expression, t term) {
	written, ok := e.(*hclsyntax.TupleConsExpr)
	if !ok || len(written.Exprs) != len(t.parts) {
		return
	}
	for i, item := range written.Exprs {
		if _, isQuoted := item.(*hclsyntax.TemplateWrapExpr); isQuoted && isSequence(t.parts[i].ty) {
			s.refuse(s.span(item.Range()), "Terraform 0.11 puts the items of this list into the outer one, and later versions nest it").
				WithHint(`for one flat list, remove the brackets or use concat; to nest it, remove the "${ and }"`)
		}
	}
}
