package eval

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// sameness returns text that two values share only if they are certainly the
// same, or "" if there is none.
func sameness(v value.Value) string {
	switch {
	case v.Label() != "":
		return "<" + v.Label()
	case v.HasUnknown():
		return ""
	}
	return "=" + value.Str(v).Text()
}

// notYetCreated stands for any attribute of what a template itself creates. Heat
// draws a template's implicit edges before any of that exists, when it cannot
// tell such values apart, and a template may rely on the order that results.
const notYetCreated = "?"

// waitKey selects the resources that a schema.Wait waits for.
type waitKey struct {
	typeName, path, value string
	// siblings limits them to the direct members of parent.
	siblings bool
	parent   *graph.Node
}

func (k waitKey) with(value string) waitKey {
	k.value = value
	return k
}

func (k waitKey) beside(node *graph.Node) waitKey {
	k.siblings, k.parent = true, node.Parent
	return k
}

// edge is firm only among siblings that certainly share the value.
func (k waitKey) edge(to *graph.Node) graph.Edge {
	return graph.Edge{To: to, Implicit: true, Optional: !k.siblings || k.value == notYetCreated}
}

// implicitEdges indexes resources by what others wait for them by.
type implicitEdges struct {
	*stack
	byType  map[string][]*graph.Node
	byID    map[string]*graph.Node
	indexed map[waitKey]bool
	targets map[waitKey][]graph.Edge
}

// addImplicitEdges adds the edges that types call for.
func (e *evaluator) addImplicitEdges() {
	index := implicitEdges{
		stack: e.stack, byType: map[string][]*graph.Node{}, byID: map[string]*graph.Node{},
		indexed: map[waitKey]bool{}, targets: map[waitKey][]graph.Edge{},
	}
	var resources []*graph.Node
	for _, node := range e.nodes {
		if node.Kind == graph.Resource {
			resources = append(resources, node)
			index.byType[node.Type.Name] = append(index.byType[node.Type.Name], node)
		}
		if node.Kind == graph.Resource || node.Kind == graph.Lookup {
			index.byID[node.Address.String()+"."+schema.ID] = node
		}
	}
	for _, node := range resources {
		written := len(node.Deps)
		for _, wait := range node.Type.WaitsFor {
			if len(index.byType[wait.Type]) > 0 {
				index.add(node, wait)
			}
		}
		if len(node.Deps) > written {
			// A security group may name itself.
			node.Deps = distinct(slices.DeleteFunc(node.Deps, func(e graph.Edge) bool { return e.Implicit && e.To == node }))
		}
	}
}

func (x *implicitEdges) add(node *graph.Node, wait schema.Wait) {
	kind := waitKey{typeName: wait.Type, path: wait.Theirs}
	waitFor := func(key waitKey) { node.Deps = append(node.Deps, x.edges(key)...) }
	for _, mine := range x.values(node, wait.Mine) {
		switch same := sameness(mine); {
		case wait.Anywhere:
			waitFor(kind)
		case wait.Theirs == "":
			waitFor(kind.beside(node))
		case same != "":
			waitFor(kind.with(same).beside(node))
			waitFor(kind.with(same))
			if x.isNotYetCreated(mine, node.Parent) {
				waitFor(kind.with(notYetCreated).beside(node))
			}
		}
	}
}

// isNotYetCreated reports whether v is an attribute of something that is created
// inside parent. What comes in from outside exists by the time that parent starts.
func (x *implicitEdges) isNotYetCreated(v value.Value, parent *graph.Node) bool {
	if of := x.byID[v.Label()]; of != nil && of.Kind == graph.Lookup {
		return false
	}
	return v.Label() != "" && (parent == nil || strings.HasPrefix(v.Label(), parent.Address.String()+"."))
}

// values follows the paths of a Wait from node, through the resources whose ids
// they lead to.
func (x *implicitEdges) values(node *graph.Node, paths []string) []value.Value {
	found := schema.Select(node.Inputs, paths[0])
	if len(paths) == 1 {
		return found
	}
	var beyond []value.Value
	for _, id := range found {
		if next := x.byID[id.Label()]; next != nil && next.Kind == graph.Resource {
			beyond = append(beyond, x.values(next, paths[1:])...)
		}
	}
	return beyond
}

// edges returns the few edges that stand for all that key selects.
func (x *implicitEdges) edges(key waitKey) []graph.Edge {
	if kind := (waitKey{typeName: key.typeName, path: key.path}); !x.indexed[kind] {
		x.indexed[kind] = true
		x.index(kind)
	}
	if edges := x.targets[key]; len(edges) > maxDirectEdges {
		join := x.addNode(&graph.Node{Kind: graph.Join, Deps: edges})
		x.targets[key] = []graph.Edge{key.edge(join)}
	}
	return x.targets[key]
}

func (x *implicitEdges) index(kind waitKey) {
	for _, target := range x.byType[kind.typeName] {
		list := func(key waitKey) { x.targets[key] = append(x.targets[key], key.edge(target)) }
		if kind.path == "" {
			list(kind.beside(target))
			list(kind)
			continue
		}
		for _, theirs := range schema.Select(target.Inputs, kind.path) {
			list(kind.with(sameness(theirs)))
			list(kind.with(sameness(theirs)).beside(target))
			if x.isNotYetCreated(theirs, target.Parent) {
				list(kind.with(notYetCreated).beside(target))
			}
		}
	}
}

// outsideRequirements leaves out the names that the stack itself will make.
func (e *evaluator) outsideRequirements() []graph.Requirement {
	made := map[[2]string]bool{}
	for _, node := range e.nodes {
		if node.Kind == graph.Resource && node.Type.Makes != "" {
			made[[2]string{node.Type.Makes, sameness(node.Inputs.Get("name"))}] = true
		}
	}
	return slices.DeleteFunc(e.requirements, func(r graph.Requirement) bool { return made[[2]string{r.Kind, sameness(r.Name)}] })
}
