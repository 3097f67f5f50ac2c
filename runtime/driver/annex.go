package driver

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
)

// Annex is a Driver whose objects are a setting of another object, their owner,
// that the owner's own properties can make too. The cloud has it only once, so
// when one of the two stops asking for it, the plan must keep it for the other.
type Annex interface {
	// Owner returns the id of the owner, or "". It makes no request.
	Owner(object Object) string
	// Repeats reports whether these inputs of the owner certainly ask for what the object is.
	Repeats(ctx context.Context, object Object, owner value.Value) bool
}

// Reviver is a Driver and a Generator whose lost objects can be made again with
// the attributes that they had. Generate then finds those in Object.Recorded.
type Reviver interface {
	// Revives reports whether the recorded attributes are enough for that.
	Revives(recorded value.Value) bool
}
