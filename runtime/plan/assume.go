package plan

import (
	"context"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// Assume walks a graph as Deploy does, for objects that the state does not know.
// settle is called for each resource in turn, with the Create of a new record. It
// makes that a Keep, with Facts, if the object exists. The plan is for recording,
// not for applying.
func Assume(ctx context.Context, cloud driver.Cloud, stack *state.Stack, g *graph.Graph, settle func(*Operation) error) (*Plan, diag.List) {
	return runPlanner(ctx, cloud, stack, g, Options{}, func(p *planner) {
		for _, param := range g.Params {
			p.Secrets.Add(param.Value)
		}
		if !p.logIn(nil) || p.problems.HasErrors() {
			return
		}
		p.readAhead()
		p.decideEach(func(op *Operation) {
			op.Action, op.IsNew, op.Object = Create, true, p.newObject(op.Node)
			if err := settle(op); err != nil {
				p.cloudFailure(op.Node.Range, op.Address.String(), err)
			}
			p.Secrets.Add(op.Facts)
		})
	})
}
