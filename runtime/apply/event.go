package apply

import (
	"slices"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/plan"
)

// EventKind is what happened to an operation.
type EventKind string

// The kinds of event. Each operation that a user would notice has at most one
// Waiting, then Started, any Progress and Done or Failed, or else Skipped.
const (
	Waiting  EventKind = "waiting"
	Started  EventKind = "started"
	Progress EventKind = "progress"
	Done     EventKind = "done"
	Failed   EventKind = "failed"
	// Skipped is also how an operation ends that was stopped part way.
	Skipped EventKind = "skipped"
)

// Event is news of one operation. It holds no secret, and encodes as a line of JSON.
type Event struct {
	Time time.Time `json:"time"`
	Kind EventKind `json:"event"`
	// Operation is its plan.Operation.Index. An address has two while it is replaced.
	Operation int           `json:"operation"`
	Address   graph.Address `json:"address"`
	Action    plan.Action   `json:"action"`
	Type      string        `json:"type"`
	// ID is the object's id, once there is one.
	ID string `json:"id,omitempty"`
	// On has the first few things that a Waiting operation waits for, or the
	// failure that caused it to be Skipped.
	On []graph.Address `json:"on,omitempty"`
	// Detail is the cloud's status for Progress, the error for Failed, and the cause for Skipped.
	Detail string `json:"detail,omitempty"`
	// Elapsed is the time since Started.
	Elapsed time.Duration `json:"-"`
}

// blockers returns, for each operation, the first few addresses that it waits for.
func blockers(ops []*plan.Operation) [][]graph.Address {
	const most = 3
	on := make([][]graph.Address, len(ops))
	for i, op := range ops {
		for _, before := range op.After {
			addresses := on[before.Index]
			if whole := before.Action == plan.Join && before.Node != nil && !before.Address.IsRoot(); before.Visible() || whole && addresses != nil {
				addresses = []graph.Address{before.Address}
			}
			for _, address := range addresses {
				if len(on[i]) < most && !slices.Contains(on[i], address) {
					on[i] = append(on[i], address)
				}
			}
		}
	}
	return on
}
