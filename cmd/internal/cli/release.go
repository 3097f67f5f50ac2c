package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/intake"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/orchestration"
)

// release makes Heat let go of heatStack, a name or an id, which t was adopted from.
func (t *target) release(ctx context.Context, heatStack string, yes bool) (err error) {
	if t.name == "" {
		t.name = t.adoptedFrom(ctx, heatStack)
	}
	stack, err := t.open(ctx)
	if err != nil {
		return err
	}
	defer closeInto(&err, stack)
	origin := stack.Origin()
	switch {
	case origin.ID == "":
		return fmt.Errorf("%s has no stack %s that was adopted from Heat; adopt it first, without --release, or name the folder that it was adopted into", t.store, t.name)
	case heatStack != origin.Name && heatStack != origin.ID:
		return fmt.Errorf("stack %s was adopted from the Heat stack %s (%s), not %s", t.name, origin.Name, origin.ID, heatStack)
	}
	cloud, err := t.connect(true, docker.Scope{Stack: stack})
	if err != nil {
		return err
	}
	defer closeInto(&err, cloud)
	entries, err := t.releaseIn(ctx, cloud.(realCloud), stack, yes)
	if err == nil {
		err = t.takeCharge(ctx, cloud, stack, entries)
	}
	if err != nil {
		return stack.Secrets().ScrubError(errors.Join(err, stack.Err()))
	}
	return nil
}

// takeCharge marks the objects before it records the release, so that a run that is cut short must be run again.
func (t *target) takeCharge(ctx context.Context, cloud driver.Cloud, stack *state.Stack, entries []survey.Entry) error {
	marked, failures := intake.Mark(ctx, cloud, stack, entries)
	origin := stack.Origin()
	origin.Released = true
	if err := stack.Save(func(e *state.Edit) { e.SetOrigin(origin) }); err != nil {
		return err
	}
	if marked > 0 {
		t.err.Printf("Marked %s, so that stackc recover can find the stack.\n", show.Count(marked, "object"))
	}
	if failures != nil {
		return fmt.Errorf("the stack is released and can be deployed, but stackc recover would miss these; run this again to mark them:\n%w", errors.Join(failures...))
	}
	return nil
}

// adoptedFrom returns the name of the stack in the store that came from a Heat stack, or else heatStack.
func (t *target) adoptedFrom(ctx context.Context, heatStack string) string {
	names, _ := t.store.Stacks(ctx) // opening the stack reports any problem
	if slices.Contains(names, heatStack) {
		return heatStack
	}
	for _, name := range names {
		stack, err := state.Read(ctx, t.store, name, t.getenv(state.KeyVariable))
		if err == nil && (stack.Origin().Name == heatStack || stack.Origin().ID == heatStack) {
			return name
		}
	}
	return heatStack
}

// releaseIn returns a look at the stack's objects, from after Heat has let go.
func (t *target) releaseIn(ctx context.Context, cloud realCloud, stack *state.Stack, yes bool) ([]survey.Entry, error) {
	name := stack.Origin().Name
	if stack.Origin().Released {
		t.err.Printf("Heat has let go of %s already.\n", name)
		return survey.Status(ctx, cloud, stack)
	}
	// This also refuses another project, where the Heat stack would seem to be gone.
	if _, err := checkIntact(ctx, cloud, stack); err != nil {
		return nil, fmt.Errorf("%w\nNothing was released", err)
	}
	if err := t.dismissHeat(ctx, cloud, stack, yes); err != nil {
		return nil, err
	}
	entries, err := checkIntact(ctx, cloud, stack)
	if err != nil {
		return nil, fmt.Errorf("the Heat stack is gone, but the check afterwards failed: %w", err)
	}
	t.err.Printf("Heat has let go of %s, and left its %s intact.\n", name, show.Count(len(entries), "resource"))
	return entries, nil
}

func (t *target) dismissHeat(ctx context.Context, cloud realCloud, stack *state.Stack, yes bool) error {
	session, err := cloud.Session(ctx)
	if err != nil {
		return err
	}
	var turn sync.Mutex
	release := orchestration.Release{Client: orchestration.Client{Session: session}, State: stack, Progress: func(step string) {
		turn.Lock()
		defer turn.Unlock()
		t.err.Printf("  %s\n", step)
	}}
	stacks, err := release.Check(ctx)
	if err != nil {
		return err
	}
	name, objects := stack.Origin().Name, show.Count(stack.Len(), "resource")
	what := "this deletes Heat's record of the stack"
	if stacks > 0 {
		t.err.Printf("Heat will forget %s (%s in all) and leave its %s to stackc. This cannot be undone.\n", name, show.Count(stacks, "stack"), objects)
	} else {
		what = "this takes charge of its objects"
		t.err.Printf("Heat has no stack %s any more. If it was released from another adoption, use that one's state instead: "+
			"two copies would undo each other's work.\n", name)
	}
	if !yes {
		if err := t.confirm(what); err != nil {
			return err
		}
	}
	return release.Run(ctx)
}

// checkIntact makes sure that the cloud has every object of a stack, and that no other adoption has taken them.
func checkIntact(ctx context.Context, cloud driver.Cloud, stack *state.Stack) ([]survey.Entry, error) {
	entries, err := survey.Status(ctx, cloud, stack)
	var gone []string
	for _, e := range entries {
		if carried := e.Seen.Marker; carried.Lineage == stack.Lineage() && carried.Token != e.Object.Token() {
			return nil, fmt.Errorf("another adoption of this Heat stack has released it, as the stack %s; use that one's state, "+
				"or if it is lost, run stackc recover with a new --state", carried.Stack)
		}
		if e.Seen.Status == driver.Gone {
			gone = append(gone, e.Object.Address.String())
		}
	}
	if gone == nil {
		return entries, err
	}
	return nil, errors.New("the cloud no longer has " + strings.Join(gone, ", ") + "; repair the stack in Heat and adopt it again, or drop the record with `stackc state forget`")
}
