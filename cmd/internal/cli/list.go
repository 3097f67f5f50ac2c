package cli

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/runtime/state"
)

var listCommand = command{
	name:     "list",
	operands: "[FILE]",
	summary:  "List the stacks in a state folder or a database.",
	example:  "stackc list --state postgres://ci@db.example.com/stacks",
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		f.define(flags)
		asJSON := flags.Bool("json", false, "write the list as JSON")
		return func(a *app, operands []string) error {
			t, err := a.findStore(f, operands)
			if err != nil {
				return err
			}
			return t.list(*asJSON)
		}
	},
}

// list shows the stacks that can be read, and then fails for any that cannot.
func (t *target) list(asJSON bool) error {
	ctx := context.Background()
	names, err := t.store.Stacks(ctx)
	if err != nil {
		return err
	}
	stacks := []state.Summary{}
	var problems []error
	for _, name := range names {
		if summary, err := state.Summarize(ctx, t.store, name); err != nil {
			problems = append(problems, err)
		} else {
			stacks = append(stacks, summary)
		}
	}
	switch {
	case asJSON:
		show.JSON(t.out, struct {
			Stacks []state.Summary `json:"stacks"`
		}{stacks})
	case len(names) == 0:
		t.err.Printf("There are no stacks in %s; %s.\n", t.store, t.whereElse(ctx, nil))
	default:
		t.out.Stacks(stacks)
	}
	return errors.Join(problems...)
}
