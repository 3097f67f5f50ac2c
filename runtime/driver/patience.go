package driver

import "context"

type patienceKey struct{}

// WithPatience returns a context for a call that changes something. Ending
// patience, which must end when ctx does, stops the call's waiting but lets a
// request that is already out return, so that its answer can be recorded.
func WithPatience(ctx, patience context.Context) context.Context {
	return context.WithValue(ctx, patienceKey{}, patience)
}

// Patience returns the context that bounds any wait before a request leaves,
// such as for a free slot or for a Retry-After.
func Patience(ctx context.Context) context.Context {
	if patience, ok := ctx.Value(patienceKey{}).(context.Context); ok {
		return patience
	}
	return ctx
}
