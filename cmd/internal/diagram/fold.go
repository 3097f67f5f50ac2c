package diagram

import (
	"math/big"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
)

const (
	anyKey = "[*]"
	// none is the box of a node that only gathers others.
	none = -1
)

// folding puts each resource in a box.
type folding struct {
	boxes []Box
	// boxOf is by the index of a node.
	boxOf []int
	// hidesMore is set if some box is a module.
	hidesMore bool
}

// fold opens modules to a depth.
func fold(g *graph.Graph, depth int) folding {
	f := folding{boxOf: make([]int, len(g.Nodes))}
	byName := map[string]int{}
	for _, n := range g.Nodes {
		f.boxOf[n.Index] = none
		shown := shownAs(n, depth)
		if shown == nil {
			continue
		}
		name := foldedName(shown)
		box, known := byName[name]
		if !known {
			box, byName[name] = len(f.boxes), len(f.boxes)
			f.boxes = append(f.boxes, Box{Name: name, Type: shown.TypeName})
		}
		if f.boxOf[n.Index] = box; shown == n {
			f.boxes[box].Count++
		}
		f.hidesMore = f.hidesMore || shown.Kind == graph.Module
	}
	f.order(g)
	return f
}

// shownAs returns n, or the closed module that it is in, or nil if it has no box.
func shownAs(n *graph.Node, depth int) *graph.Node {
	var modules []*graph.Node
	for around := n; around != nil; around = around.Parent {
		if around.Kind == graph.Module {
			modules = append(modules, around)
		}
	}
	switch {
	case n.Kind == graph.Join || n.Kind == graph.Group:
		return nil
	case len(modules) > depth:
		return modules[len(modules)-1-depth]
	case n.Kind == graph.Module:
		return nil
	}
	return n
}

func foldedName(n *graph.Node) string {
	switch {
	case n.Parent == nil:
		return n.Address.String()
	case n.Parent.Kind == graph.Group:
		return foldedName(n.Parent) + anyKey
	}
	return foldedName(n.Parent) + strings.TrimPrefix(n.Address.String(), n.Parent.Address.String())
}

// order sorts the boxes by their last node, which comes after all that any of them waits for.
func (f *folding) order(g *graph.Graph) {
	place, next := slices.Repeat([]int{none}, len(f.boxes)), len(f.boxes)
	sorted := make([]Box, len(f.boxes))
	for _, n := range slices.Backward(g.Nodes) {
		box := f.boxOf[n.Index]
		if box == none {
			continue
		}
		if place[box] == none {
			next--
			place[box], sorted[next] = next, f.boxes[box]
		}
		f.boxOf[n.Index] = place[box]
	}
	f.boxes = sorted
}

// awaited returns, for each box, a bit for each box that it waits for directly.
func (f *folding) awaited(g *graph.Graph) []big.Int {
	byBox, gathered := make([]big.Int, len(f.boxes)), make([]big.Int, len(g.Nodes))
	for _, n := range g.Nodes {
		set := &gathered[n.Index]
		if box := f.boxOf[n.Index]; box != none {
			set = &byBox[box]
		}
		for _, edge := range n.Deps {
			if box := f.boxOf[edge.To.Index]; box != none {
				set.SetBit(set, box, 1)
			} else {
				set.Or(set, &gathered[edge.To.Index])
			}
		}
	}
	return byBox
}
