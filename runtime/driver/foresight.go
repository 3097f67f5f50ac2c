package driver

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
)

// Checker is a Driver that can tell beforehand that the cloud would refuse some inputs.
type Checker interface {
	// Check changes nothing. object.Inputs has only the properties that will be
	// sent, and may hold unknowns. It passes whatever it cannot find out.
	Check(ctx context.Context, object Object) error
}

// Namer is a Driver whose objects claim a name, which no two can share.
type Namer interface {
	// Holder returns the ID of the object that has the name, or "" if it finds none.
	Holder(ctx context.Context, name value.Value) string
}

// Identifier is a Cloud that can tell which thing a name stands for.
type Identifier interface {
	// Identify returns the id behind a name or id of a kind, as in Exists, or "" if that is not certain.
	Identify(ctx context.Context, kind string, name value.Value) string
}

// Host is a Driver whose objects can be in use by others that never named them,
// as a subnet is by a server that asked only for its network.
type Host interface {
	// Users returns what keeps the object from being deleted, as far as it can find out.
	Users(ctx context.Context, object Object) []User
}

// User is an object that uses another.
type User struct {
	ID string
	// Owner is the id of the object that it is a part of, if any.
	Owner string
	// Through has the ids of other objects, any of which may end the use by going or changing.
	Through []string
	// Advice says how to end the use, where replacing the user is not the way.
	Advice string
}

// Lagger is a Driver whose cloud is slow to show the attributes of a schema.Follow.
type Lagger interface {
	// Lags reports whether a Get would still show them as they were.
	Lags(ctx context.Context, object Object) (bool, error)
}

// Satisfier is a Driver whose objects may have a new value already, as when a
// template comes to ask for the address that the cloud once chose.
type Satisfier interface {
	// Satisfies reports whether the change, to a known value, would leave seen as it is.
	Satisfies(object Object, change Change, seen Observation) bool
}
