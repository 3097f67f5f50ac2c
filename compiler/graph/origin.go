package graph

import (
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// Origin returns where one of the node's strings is written, or else where the node is.
func (n *Node) Origin(v value.Value) source.Range {
	if spans := v.Spans(); len(spans) > 0 && spans[0].Origin.Range.IsValid() {
		return spans[0].Origin.Range
	}
	return n.Range
}
