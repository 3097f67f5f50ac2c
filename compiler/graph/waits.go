package graph

// WaitsFor returns the nodes that n refers to or that its type makes it wait
// for, looking through join nodes. It leaves out what n waits for only because
// of the group or module that it is in, or that it is.
func (n *Node) WaitsFor() []*Node {
	var found []*Node
	seen := map[*Node]bool{}
	for pending := []*Node{n}; len(pending) > 0; pending = pending[1:] {
		for _, edge := range pending[0].Deps {
			if seen[edge.To] || !edge.Implicit && !edge.Range.IsValid() {
				continue
			}
			if seen[edge.To] = true; edge.To.Kind == Join {
				pending = append(pending, edge.To)
			} else {
				found = append(found, edge.To)
			}
		}
	}
	return found
}
