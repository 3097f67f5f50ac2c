package driver

import "context"

type permitKey struct{}

// WithPermit returns a context whose changes need the consent of permit.
func WithPermit(ctx context.Context, permit func() error) context.Context {
	return context.WithValue(ctx, permitKey{}, permit)
}

// Permit says why a request that changes something must not leave. A transport
// asks just before each attempt, as the process may have slept since the last.
func Permit(ctx context.Context) error {
	if permit, ok := ctx.Value(permitKey{}).(func() error); ok {
		return permit()
	}
	return nil
}
