package eval

import (
	"strings"

	"github.com/stackc/stackc/compiler/diag"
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

// notYetCreated stands for the id of any resource. Heat draws implicit edges
// before anything exists, when it cannot tell such ids apart, and a template may
// rely on the order that results.
const notYetCreated = "?"

// waitKey selects the resources that a schema.Wait waits for.
type waitKey struct {
	typeName, path, value string
	// siblings limits them to the direct members of parent.
	siblings bool
	parent   *graph.Node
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
			node.Deps = distinct(node.Deps)
		}
	}
}

func (x *implicitEdges) add(node *graph.Node, wait schema.Wait) {
	for _, mine := range x.values(node, wait.Mine) {
		key := waitKey{typeName: wait.Type, path: wait.Theirs}
		if wait.Theirs != "" {
			if key.value = sameness(mine); key.value == "" {
				continue
			}
		}
		siblings := key
		siblings.siblings, siblings.parent = true, node.Parent
		node.Deps = append(node.Deps, x.edges(siblings)...)
		if wait.Theirs != "" {
			node.Deps = append(node.Deps, x.edges(key)...)
		}
		if siblings.value = notYetCreated; wait.Theirs != "" && mine.Label() != "" {
			node.Deps = append(node.Deps, x.edges(siblings)...)
		}
	}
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
		if next := x.byID[id.Label()]; next != nil {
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
		x.targets[key] = []graph.Edge{{To: join, Implicit: true, Optional: !key.siblings || key.value == notYetCreated}}
	}
	return x.targets[key]
}

func (x *implicitEdges) index(kind waitKey) {
	for _, target := range x.byType[kind.typeName] {
		values := []string{""}
		if kind.path != "" {
			values = nil
			for _, theirs := range schema.Select(target.Inputs, kind.path) {
				values = append(values, sameness(theirs))
			}
		}
		for _, key := range values {
			anywhere := waitKey{typeName: kind.typeName, path: kind.path, value: key}
			x.targets[anywhere] = append(x.targets[anywhere], graph.Edge{To: target, Implicit: true, Optional: true})
			siblings := anywhere
			siblings.siblings, siblings.parent = true, target.Parent
			x.targets[siblings] = append(x.targets[siblings], graph.Edge{To: target, Implicit: true})
			if siblings.value = notYetCreated; strings.HasPrefix(key, "<") {
				x.targets[siblings] = append(x.targets[siblings], graph.Edge{To: target, Implicit: true, Optional: true})
			}
		}
	}
}

// checkClaims reports two resources that need the same port, address or the
// like, of which the cloud would refuse the second.
func (e *evaluator) checkClaims() {
	holders := map[string]*graph.Node{}
	for _, r := range e.referents {
		inst := r.instance
		if inst == nil || inst.node.Kind != graph.Resource || inst.node.Settings.ExternalID != "" || inst.isUncertain() {
			continue
		}
		for _, held := range inst.node.Type.Holds(inst.node.Inputs) {
			key, certain := claimKey(held)
			if first := holders[key]; !certain || first == nil || first == inst.node {
				holders[key] = inst.node
				continue
			}
			first := holders[key]
			e.refuseDeploy(diag.Errorf(diag.ClaimConflict, inst.node.Range, "%s and %s both need the %s %s, which only one can have",
				first.Address, inst.node.Address, held.What, held.Values[len(held.Values)-1]).
				WithRelated(first.Range, "%s is declared here", first.Address).WithHint("give each its own"))
		}
	}
}

func claimKey(held schema.Held) (key string, certain bool) {
	parts := []string{held.What}
	for _, v := range held.Values {
		if parts = append(parts, sameness(v)); parts[len(parts)-1] == "" {
			return "", false
		}
	}
	return strings.Join(parts, "\x00"), true
}
