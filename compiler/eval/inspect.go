package eval

import (
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
)

// inspect runs the inspections on the resources of this pass. inspected holds
// the declarations that the first pass has covered.
func (e *evaluator) inspect(inspected map[*ast.Resource]bool) {
	var certain []*graph.Node
	run := func(resources ...*graph.Node) {
		for _, inspection := range e.Inspections {
			for _, d := range inspection(resources) {
				if e.Mode == Render || e.Mode == Deploy && e.kind == genericPass {
					// Rendering is how to look at the fault, and what will not exist cannot stop a deploy.
					d.Severity = diag.Warning
				}
				e.add(d)
			}
		}
	}
	for _, r := range e.referents {
		switch inst := r.instance; {
		case inst == nil || !isInspected(inst.node) || e.exhausted:
		case e.kind == genericPass && inspected[r.block.decl]:
		case e.kind == genericPass || inst.isUncertain():
			// It may never exist beside the others.
			inspected[r.block.decl] = true
			run(inst.node)
		default:
			inspected[r.block.decl] = true
			certain = append(certain, inst.node)
		}
	}
	if certain != nil {
		run(certain...)
	}
}

func isInspected(node *graph.Node) bool {
	return node.Kind == graph.Resource || node.Kind == graph.Inert && node.Type.Role == schema.Config
}
