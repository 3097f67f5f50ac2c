package eval

import (
	"sync"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
)

// pass is a graph.Pass.
type pass struct {
	top       *scope
	instances map[*graph.Node]*instance

	mu sync.Mutex
	*evaluator
}

// laterPasses returns graph.Graph.Begin, which holds on to the structure but to
// none of the first pass's cells.
func (s *stack) laterPasses(top *scope) func(graph.Stack, graph.Facts) graph.Pass {
	instances := sync.OnceValue(func() map[*graph.Node]*instance {
		byNode := make(map[*graph.Node]*instance, len(s.referents))
		for _, r := range s.referents {
			if r.instance != nil {
				byNode[r.instance.node] = r.instance
			}
		}
		return byNode
	})
	return func(identity graph.Stack, facts graph.Facts) graph.Pass {
		e := newEvaluator(s, laterPass)
		e.identity, e.facts = identity, facts
		return &pass{top: top, instances: instances(), evaluator: e}
	}
}

func (p *pass) Inputs(node *graph.Node) (inputs value.Value, err error) {
	inst := p.instances[node]
	err = p.run(func() {
		p.checkParams(inst.block.scope)
		inputs = p.inputs(inst)
	})
	return inputs, err
}

func (p *pass) Outputs() []graph.Output {
	outputs := make([]graph.Output, len(p.top.module.Outputs.All))
	for i, decl := range p.top.module.Outputs.All {
		err := p.run(func() { outputs[i] = p.describeOutput(p.top, decl) })
		outputs[i].Err = err
	}
	return outputs
}

// run gives compute a budget and a report of its own.
func (p *pass) run(compute func()) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reporter, p.trace, p.steps = newReporter(), trace{}, 0
	if p.exhausted {
		// The cells of a pass that ran out hold unknowns in place of values.
		p.cells, p.exhausted = map[cellKey]*cell{}, false
	}
	compute()
	return p.diags.Sorted().Err()
}
