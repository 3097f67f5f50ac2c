package driver

import "context"

// Finisher is a Driver whose objects take a step more once they are built.
type Finisher interface {
	// Finish is called before the object counts as made, and again after a crash.
	Finish(ctx context.Context, object Object) error
}

// Tidier is a Driver that makes further things for the sake of one object, and
// marks them with its token.
type Tidier interface {
	// Tidy removes them, once the object is gone or was never made. The record
	// stays until it succeeds. object.Inputs are the last applied, masked, if any.
	Tidy(ctx context.Context, object Object) error
}

// Displacer is an Updater whose objects can trade what they hold, if one first does without.
type Displacer interface {
	// Displace makes the object with that id let go of what object.Inputs ask for, if it has that.
	Displace(ctx context.Context, object Object, holder string) error
}
