package driver

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
)

// Heir is a Driver that leaves traces in the cloud when it creates an object, and
// so must be told in another way about one that something else made.
type Heir interface {
	// Inherit changes nothing, and returns the Object.Inherited of an object that is
	// being taken over. owns tells whether the stack has an object that this one uses.
	Inherit(ctx context.Context, object Object, owns func(id string) bool) (value.Value, error)
}
