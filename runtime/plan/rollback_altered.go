package plan

import (
	"fmt"
	"slices"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
)

// Altered lists, once undo has run, the attributes that did not come back with the
// properties that they depend on. A cloud that chose an address may choose another.
func Altered(stack *state.Stack, failed, undo *Plan) (lasting []Lasting) {
	for _, op := range failed.Operations {
		inverse := undo.Operations[len(undo.Operations)-1-op.Index]
		now, stands := stack.Object(op.Object.Token())
		if inverse.Updates == nil || !stands {
			continue
		}
		for name, was := range op.Object.Attributes.All() {
			attribute, is := op.Node.Type.Attribute(name), now.Attributes.Get(name)
			if attribute == nil || sameInAnyOrder(was, is) {
				continue
			}
			if slices.ContainsFunc(inverse.Changes, func(c Change) bool { return slices.Contains(attribute.ChangesWith, c.Property) }) {
				detail := fmt.Sprintf("%s was %s, and is now %s", name, was.Masked().JSON(), is.Masked().JSON())
				lasting = append(lasting, Lasting{now.Address, failed.Secrets.Scrub(detail)})
			}
		}
	}
	slices.SortStableFunc(lasting, func(a, b Lasting) int { return a.Address.Compare(b.Address) })
	return lasting
}

// sameInAnyOrder allows for a cloud that lists a set as it likes.
func sameInAnyOrder(a, b value.Value) bool {
	if a.Kind() != value.ListKind || a.Len() != b.Len() {
		return value.Equal(a, b)
	}
	return !slices.ContainsFunc(a.Items(), func(item value.Value) bool {
		return !slices.ContainsFunc(b.Items(), func(other value.Value) bool { return value.Equal(item, other) })
	})
}
