package driver

import (
	"context"
	"time"

	"github.com/stackc/stackc/compiler/value"
)

// Pauser is a Generator whose objects take time to come or go.
type Pauser interface {
	// Pause says for how long. When deleting, the inputs are the last applied, masked.
	Pause(inputs value.Value, deleting bool) time.Duration
}

// Listener is a Driver or a Generator whose objects are done only once a guest
// says so. The runtime listens after a create, a rebuild and a resize, and after
// any change to what a Generator made. A run that gives up leaves it to the next.
type Listener interface {
	// Listen looks once, and changes nothing in the cloud. It gives Busy with what is
	// awaited, Failed with the reason, or Ready with any attributes that it learnt.
	Listen(ctx context.Context, object Object) (Observation, error)
	// Limit returns how long to listen, or 0 for as long as the operation may take.
	Limit(object Object) time.Duration
}

// Mailbox is a Driver whose objects collect what guests send, for a Generator
// that is a Listener. When all of those guests start afresh, the plan replaces or
// empties the mailbox, so that none is answered for by its predecessor.
type Mailbox interface {
	// Empty discards what has come.
	Empty(ctx context.Context, object Object) error
	// Wanted returns how many signals a listener with these inputs waits for, or 0 if that is unknown.
	Wanted(inputs value.Value) int
	// Discount makes all that has come so far count as no more than worth signals.
	Discount(ctx context.Context, object Object, worth int) error
}
