package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// maxCycleShown is how many steps of a cycle a message spells out.
const maxCycleShown = 12

// Order returns nodes with each after all that it depends on, and otherwise as
// given, and sets their Index. It drops the Optional edges that would close a
// cycle, and reports each cycle that remains.
func Order(nodes []*Node) ([]*Node, diag.List) {
	components := findComponents(nodes)
	if len(components) < len(nodes) {
		nodes = slices.Concat(nodes, dropOptionalEdges(components))
		components = findComponents(nodes)
	}
	var diags diag.List
	for _, component := range components {
		if path := shortestCycle(component); path != nil {
			diags.Add(describeCycle(path))
		}
	}
	ordered := slices.Concat(components...)
	for i, node := range ordered {
		node.Index = i
	}
	return ordered, diags
}

// findComponents is Tarjan's algorithm, with its own stack because a chain of
// dependencies can be as long as the template. Each component comes after those
// that it depends on.
func findComponents(nodes []*Node) [][]*Node {
	const finished = 1 << 62
	for i, node := range nodes {
		node.Index = i
	}
	type visit struct {
		node                  *Node
		number, next, openLen int
	}
	var (
		components [][]*Node
		open       []*Node
		visits     []visit
		low        = make([]int, len(nodes))
		count      int
	)
	enter := func(node *Node) {
		count++
		low[node.Index] = count
		visits = append(visits, visit{node: node, number: count, openLen: len(open)})
		open = append(open, node)
	}
	for _, root := range nodes {
		if low[root.Index] == 0 {
			enter(root)
		}
		for len(visits) > 0 {
			v := &visits[len(visits)-1]
			if v.next < len(v.node.Deps) {
				if to := v.node.Deps[v.next].To; low[to.Index] == 0 {
					enter(to)
				} else {
					low[v.node.Index] = min(low[v.node.Index], low[to.Index])
					v.next++
				}
				continue
			}
			if low[v.node.Index] == v.number {
				components = append(components, slices.Clone(open[v.openLen:]))
				for _, node := range open[v.openLen:] {
					low[node.Index] = finished
				}
				open = open[:v.openLen]
			}
			visits = visits[:len(visits)-1]
		}
	}
	return components
}

func setOf(nodes []*Node) map[*Node]bool {
	set := make(map[*Node]bool, len(nodes))
	for _, node := range nodes {
		set[node] = true
	}
	return set
}

// dropOptionalEdges drops those within each component. A join that they lead to
// stays whole for its other dependants, and those inside get a new one, which is
// returned, for the part of it that closes no cycle.
func dropOptionalEdges(components [][]*Node) (added []*Node) {
	for _, component := range components {
		inside, rests := setOf(component), map[*Node]*Node{}
		closesCycle := func(e Edge) bool { return e.Optional && inside[e.To] }
		for _, node := range component {
			if node.Kind == Join {
				continue
			}
			for i, edge := range node.Deps {
				if join := edge.To; join.Kind == Join && closesCycle(edge) {
					if rests[join] == nil {
						rests[join] = &Node{Kind: Join, Deps: slices.DeleteFunc(slices.Clone(join.Deps), closesCycle)}
						added = append(added, rests[join])
					}
					node.Deps[i].To = rests[join]
				}
			}
			node.Deps = slices.DeleteFunc(node.Deps, closesCycle)
		}
	}
	return added
}

// shortestCycle returns the edges of a shortest way from a component's first
// resource, or else group or module, back to it. It is nil if there is none.
func shortestCycle(component []*Node) []Edge {
	start := slices.MinFunc(component, func(a, b *Node) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.Index-b.Index) })
	if len(component) == 1 && !slices.ContainsFunc(start.Deps, func(e Edge) bool { return e.To == start }) {
		return nil
	}
	type arrival struct {
		from *Node
		by   Edge
	}
	inside, arrivals := setOf(component), map[*Node]arrival{}
	for queue := []*Node{start}; arrivals[start].from == nil; queue = queue[1:] {
		for _, edge := range queue[0].Deps {
			if inside[edge.To] && arrivals[edge.To].from == nil {
				arrivals[edge.To] = arrival{queue[0], edge}
				queue = append(queue, edge.To)
			}
		}
	}
	path := []Edge{arrivals[start].by}
	for node := arrivals[start].from; node != start; node = arrivals[node].from {
		path = append(path, arrivals[node].by)
	}
	slices.Reverse(path)
	return path
}

func describeCycle(path []Edge) *diag.Diagnostic {
	from := path[len(path)-1].To
	var steps []CycleStep
	for _, edge := range path {
		if edge.To.Kind == Join {
			continue
		}
		step := CycleStep{Name: from.Address.String(), At: edge.Range, How: "waits for"}
		switch {
		case edge.Implicit:
			step.At, step.How = from.Range, "must by its type wait for"
		case !edge.Range.IsValid():
			step.At, step.How = edge.To.Range, "holds"
		}
		steps, from = append(steps, step), edge.To
	}
	return Cycle(steps)
}

// CycleStep is one thing in a cycle, and the way in which it needs the next.
type CycleStep struct {
	Name string
	How  string
	At   source.Range
}

// Cycle reports steps, of which the last needs the first, as their path.
func Cycle(steps []CycleStep) *diag.Diagnostic {
	d := diag.Errorf(diag.Cycle, steps[0].At, "dependency cycle: ").WithHint("remove one of these references")
	var names []string
	for i, step := range steps[:min(len(steps), maxCycleShown)] {
		if names = append(names, step.Name); i > 0 {
			d.WithRelated(step.At, "%s %s %s", step.Name, step.How, steps[(i+1)%len(steps)].Name)
		}
	}
	if len(steps) > maxCycleShown {
		names = append(names, "...")
	}
	d.Message += strings.Join(append(names, steps[0].Name), " -> ")
	return d
}
