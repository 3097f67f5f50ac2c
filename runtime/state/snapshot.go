package state

import (
	"maps"
	"slices"

	"github.com/stackc/stackc/compiler/graph"
)

// Snapshot is a stack as it was before a run.
type Snapshot struct {
	// Objects are by token.
	Objects map[string]Object
	Joins   map[string][]string
	Outputs []Output

	params  map[string]Param
	removed map[graph.Address][]string
}

// Snapshot returns the stack as it is now.
func (s *Stack) Snapshot() Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Snapshot{Objects: maps.Clone(s.objects), Joins: maps.Clone(s.joins), Outputs: s.outputs, params: s.params, removed: s.removed}
}

// Restore puts back all of a snapshot but its objects. The outputs are stale
// until those are back too.
func (e *Edit) Restore(earlier Snapshot) {
	e.putParams(earlier.params)
	e.SetRemoved(earlier.removed)
	e.PutJoins(earlier.Joins)
	outputs := slices.Clone(earlier.Outputs)
	for i, o := range outputs {
		outputs[i].Stale = !o.Value.HasUnknown()
	}
	e.SetOutputs(outputs)
}
