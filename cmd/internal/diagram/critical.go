package diagram

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
)

// slowTypes gives rough seconds, by the last word of a type. No cloud is asked,
// so only their order of size matters. Any other resource takes one.
var slowTypes = map[string]int{"WaitCondition": 60, "SwiftSignal": 60, "Server": 30, "Volume": 10, "Image": 10, "VolumeAttachment": 5}

func roughSeconds(n *graph.Node) int {
	if n.Kind != graph.Resource && n.Kind != graph.Lookup {
		return 0
	}
	seconds, slow := slowTypes[n.TypeName[strings.LastIndex(n.TypeName, ":")+1:]]
	if !slow || n.Kind == graph.Lookup || n.Settings.ExternalID != "" {
		return 1
	}
	return seconds
}

// criticalPath returns the chain of nodes that takes longest, from its start.
func criticalPath(g *graph.Graph) (path []*graph.Node) {
	doneAt, after := make([]int, len(g.Nodes)), make([]*graph.Node, len(g.Nodes))
	var last *graph.Node
	for _, n := range g.Nodes {
		for _, edge := range n.Deps {
			if doneAt[edge.To.Index] > doneAt[n.Index] {
				doneAt[n.Index], after[n.Index] = doneAt[edge.To.Index], edge.To
			}
		}
		if doneAt[n.Index] += roughSeconds(n); last == nil || doneAt[n.Index] > doneAt[last.Index] {
			last = n
		}
	}
	for n := last; n != nil; n = after[n.Index] {
		path = append(path, n)
	}
	slices.Reverse(path)
	return path
}
