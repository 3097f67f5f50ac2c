package terraform

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// local is a named value, which becomes a let.
type local struct {
	scope scope
	name  *name
	value hclsyntax.Expression
	// started is set once its lowering has begun, and lowered once that is done.
	started bool
	lowered *term
}

func (l *local) lower(at source.Range) term {
	switch {
	case l.lowered != nil:
	case l.started:
		return bad(l.scope.problems.Errorf(diag.Cycle, at, "%s depends on itself", at.Text()).WithHint("break the loop"))
	case l.scope.waiting == maxWaiting:
		return bad(l.scope.problems.Errorf(diag.Limit, at, "more than %d locals in a row each use a later one", maxWaiting).WithHint("declare each before it is used"))
	default:
		l.started = true
		l.scope.waiting++
		t := l.scope.lower(l.value, anyType)
		l.scope.waiting--
		l.lowered = &t
	}
	return *l.lowered
}

func (l *local) reference(at source.Range) term {
	t := l.lower(at)
	if !t.isBad() {
		t.expr, t.literal, t.parts, t.spread = ident(l.name.text), nil, nil, false
	}
	return t
}

func (l *local) let(c *cursor, item hcl.Range) ast.Decl {
	at := c.span(item)
	t := l.lower(at)
	return &ast.Let{Pos: ast.Pos{At: at}, Trivia: c.around(item), Name: ast.Name{Text: l.name.text}, Value: t.expr}
}
