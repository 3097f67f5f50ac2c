package intake

import (
	"context"
	"fmt"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// Mark puts its record's marker on each object that lacks one and can take one, so that
// the stack is found without its state. entries are a fresh look at the stack. It returns
// how many it marked and why some could not be, and is safe to run again.
func Mark(ctx context.Context, cloud driver.Cloud, stack *state.Stack, entries []survey.Entry) (marked int, failures []error) {
	ctx = driver.WithPermit(ctx, stack.ConfirmLock)
	done, errs := make([]bool, len(entries)), make([]error, len(entries))
	survey.Each(len(entries), func(i int) {
		// An entry's own record may be masked.
		o, _ := stack.Object(entries[i].Object.Token())
		if seen := entries[i].Seen; o.FoundBy == schema.ByMarker && o.Marker.IsLate() && seen.Status != driver.Gone {
			done[i], errs[i] = mark(ctx, cloud, stack, o, seen.Marker)
		}
	})
	for i, err := range errs {
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", entries[i].Object.Address, err))
		} else if done[i] {
			marked++
		}
	}
	return marked, failures
}

func mark(ctx context.Context, cloud driver.Cloud, stack *state.Stack, o state.Object, carried driver.Marker) (bool, error) {
	d, err := cloud.Driver(ctx, o.Type)
	brander, ok := d.(driver.Brander)
	if !ok || carried.Token != "" && carried.Token != o.Token() {
		return false, err
	}
	id, err := brander.Brand(ctx, o.Ref())
	if err == nil && id != "" && id != o.ID {
		o.ID = id
		err = stack.Save(func(e *state.Edit) { e.Put(o) })
	}
	return id != "" && carried.Token == "", err
}
