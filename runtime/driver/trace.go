package driver

import "context"

// Tracer is a Keyer whose objects stand on their own. With no marker and no state,
// only the servers that use one tell whose it is.
type Tracer interface {
	Keyer
	// Traces returns an entry for each object that List gives, by its id.
	Traces(ctx context.Context) (map[string]Trace, error)
}

// Trace is what ties an object without a marker to a stack.
type Trace struct {
	Name string
	// Users has the ids of the servers that use it.
	Users []string
}
