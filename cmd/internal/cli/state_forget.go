package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/state"
)

var forgetCommand = command{
	name:     "state forget",
	operands: "ADDRESS [FILE]",
	summary:  "Drop the records of a resource, group or module, and leave it in the cloud.",
	example:  "stackc state forget 'nodes[2]' stack.kdsl",
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		f.define(flags)
		yes := flags.BoolP("yes", "y", false, "do not ask")
		return func(a *app, operands []string) (err error) {
			if paths, name := splitOutputOperands(operands); len(operands) == 2 {
				operands = append([]string{name}, paths...)
			}
			address, err := graph.Address{}.Parse(operands[0])
			if err != nil {
				return usageError{err}
			}
			if address.IsRoot() {
				return usagef("the address is empty")
			}
			ctx := context.Background()
			t, err := a.findDeployed(ctx, f, operands[1:])
			if err != nil {
				return err
			}
			stack, err := t.open(ctx)
			if err != nil {
				return err
			}
			defer closeInto(&err, stack)
			return a.forget(stack, address, *yes)
		}
	},
}

func (a *app) forget(stack *state.Stack, address graph.Address, yes bool) error {
	var objects []state.Object
	var others []string
	for _, o := range stack.Objects() {
		if address.Contains(o.Address) {
			objects = append(objects, o)
		} else {
			others = append(others, o.Address.String())
		}
	}
	if objects == nil {
		return fmt.Errorf("stack %s has nothing at %s; %s", stack.Name(), address, diag.Suggest(address.String(), others, "resources"))
	}
	a.err.Forgetting(objects)
	if !yes {
		if err := a.confirm("stackc would stop managing this"); err != nil {
			return err
		}
	}
	err := stack.Save(func(e *state.Edit) {
		for _, o := range objects {
			e.Forget(o)
		}
		e.PruneJoins()
	})
	if err == nil {
		a.err.Printf("Forgot %s. Whatever the template still declares, the next deploy makes anew.\n", show.Count(len(objects), "object"))
	}
	return err
}
