package orchestration

import (
	"context"
	"fmt"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
)

// Stamps returns the state.Origin.Stamps of a Heat stack that is about to be adopted.
// hides is set if it has hidden values, which may stand unmasked in what is digested.
func (c Client) Stamps(ctx context.Context, stack Ref, into *state.Stack, hides bool) (map[string]state.Stamp, error) {
	top, err := (&Release{Client: c, Progress: func(string) {}}).read(ctx, stack)
	if err != nil {
		return nil, err
	}
	if top == nil {
		return nil, fmt.Errorf("the Heat stack %s has been deleted", stack.Name)
	}
	stamps := map[string]state.Stamp{}
	for _, l := range top.all() {
		stamps[l.ID] = state.Stamp{Updated: l.updatedAt, Content: into.Fingerprint(l.content().SecretIf(hides))}
	}
	return stamps, nil
}

// changed reports whether l is not as it was adopted. tried is set if a release has
// updated it, after which its time tells nothing.
func (r *Release) changed(l *level, tried bool) bool {
	stamp := r.State.Origin().Stamps[l.ID]
	return !r.State.Matches(stamp.Content, l.content()) || !tried && stamp.Updated != l.updatedAt
}

// content returns what no step of a release alters. Of a nested stack that is the ids
// alone: Heat derives the rest from its parent, with the hidden values filled in.
// It is part of the stored format: any change would make every stack look changed.
func (l *level) content() value.Value {
	ids := make([]value.Entry, len(l.resources))
	for i, resource := range l.resources {
		ids[i] = value.Entry{Key: resource.Name, Value: value.String(resource.PhysicalID)}
	}
	if l.path != "" {
		return value.Map(ids...)
	}
	return value.List(value.Map(ids...), retaining(l.template, l.kept()), l.files,
		l.environment.Get("parameters"), l.environment.Get("parameter_defaults"))
}
