package eval

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
)

// maxDirectEdges is how many edges a shared value hands to each of its readers.
// More are gathered in a join node.
const maxDirectEdges = 4

// buildGraph is the first pass.
func (e *evaluator) buildGraph() *graph.Graph {
	top := newScope(e.Top, nil, nil)
	g := &graph.Graph{Description: e.Top.Description, Params: e.topParams(top)}
	e.buildScope(top, graph.Settings{})
	if e.exhausted {
		return nil
	}
	for _, decl := range e.Top.Outputs.All {
		g.Outputs = append(g.Outputs, e.describeOutput(top, decl))
	}
	e.completeReads()
	e.addImplicitEdges()
	e.checkClaims()
	e.checkFormerAddresses()

	var cycles diag.List
	g.Nodes, cycles = graph.Order(e.nodes)
	for _, cycle := range cycles {
		e.add(cycle)
	}
	g.Requirements = e.outsideRequirements()
	g.Vacancies, g.ReadsProject, g.Uncertain = e.vacancies, e.readsProject, e.uncertain
	g.Begin = e.laterPasses(top)
	return g
}

func (e *evaluator) describeOutput(s *scope, decl *ast.Output) graph.Output {
	return graph.Output{Name: decl.Name.Text, Description: check.Text(&decl.Body, "description"), Value: e.output(s, decl, decl.Name.At)}
}

// buildScope evaluates everything that a scope declares, but for its lets,
// which may be valid only where they are used.
func (e *evaluator) buildScope(s *scope, inherited graph.Settings) {
	e.checkParams(s)
	for _, decl := range s.module.Resources.All {
		if b := e.block(s, decl, decl.Name.At); b != nil {
			e.within(b, func() { e.buildBlock(b, inherited) })
		}
	}
	for _, decl := range s.module.Outputs.All {
		e.output(s, decl, decl.Name.At)
	}
}

func (e *evaluator) buildBlock(b *block, inherited graph.Settings) {
	e.noteVacancy(b, inherited)
	if group := b.node; group != nil {
		// Even an empty group stands between what it waits for and what waits for it.
		trace := e.traced(func() {
			if attr := b.decl.Body.Setting("depends_on"); attr != nil && b.scope.module.IsInvariant(attr.Value) {
				e.dependsOn(frame{scope: b.scope}, b.decl)
			}
		})
		group.Deps = b.scope.behindGate(trace.edges)
		adopt(group)
	}
	for _, inst := range b.members {
		if e.exhausted {
			return
		}
		e.buildInstance(inst, inherited)
	}
}

func (e *evaluator) buildInstance(inst *instance, inherited graph.Settings) {
	node, decl := inst.node, inst.block.decl
	trace := e.traced(func() {
		e.dependsOn(inst.frame(), decl)
		e.applySettings(inst, inherited)
		if node.Kind == graph.Module || node.Kind == graph.Inert {
			node.Written = e.arguments(inst, decl.Name.At)
		} else {
			node.Written = e.properties(inst)
		}
		if node.Kind == graph.Module {
			e.checkArguments(inst, node.Written)
		} else {
			node.Inputs = e.conform(inst, node.Written)
		}
	})
	node.Deps = inst.block.scope.behindGate(distinct(trace.edges))
	adopt(node)
	if inst.inner != nil {
		if len(node.Deps) > 0 {
			inst.inner.gate = e.addNode(&graph.Node{Kind: graph.Join, Deps: slices.Clone(node.Deps)})
		}
		e.traced(func() { e.buildScope(inst.inner, node.Settings) })
	}
}

// adopt makes a node's group or module wait for it.
func adopt(node *graph.Node) {
	if parent := node.Parent; parent != nil {
		parent.Members = append(parent.Members, node)
		parent.Deps = append(parent.Deps, graph.Edge{To: node})
	}
}

func (s *scope) behindGate(edges []graph.Edge) []graph.Edge {
	if s.gate == nil {
		return edges
	}
	return append(edges, graph.Edge{To: s.gate})
}

// distinct keeps the first edge to each node, which is optional only if all were.
func distinct(edges []graph.Edge) []graph.Edge {
	if len(edges) < 2 {
		return edges
	}
	kept, places := edges[:0], make(map[*graph.Node]int, len(edges))
	for _, edge := range edges {
		if i, repeated := places[edge.To]; repeated {
			kept[i].Optional = kept[i].Optional && edge.Optional
		} else {
			places[edge.To], kept = len(kept), append(kept, edge)
		}
	}
	return kept
}

// gather returns a few edges that stand for any number.
func (s *stack) gather(edges []graph.Edge, at source.Range) []graph.Edge {
	if edges = distinct(edges); len(edges) > maxDirectEdges {
		edges = wholeGroups(edges)
	}
	if len(edges) <= maxDirectEdges {
		return edges
	}
	return []graph.Edge{{To: s.addNode(&graph.Node{Kind: graph.Join, Deps: edges}), Range: at}}
}

// wholeGroups turns the edges to every member of a group into one to the group.
func wholeGroups(edges []graph.Edge) []graph.Edge {
	reached := map[*graph.Node]int64{}
	for _, edge := range edges {
		reached[edge.To.Parent]++
	}
	for i, edge := range edges {
		if group := edge.To.Parent; group != nil && group.Kind == graph.Group && reached[group] == group.Written.Get("count").Int() {
			edges[i].To = group
		}
	}
	return distinct(edges)
}
