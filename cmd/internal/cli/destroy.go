package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/docker"
)

var destroyCommand = command{
	name:     "destroy",
	operands: "[FILE]",
	summary:  "Delete all that a stack has made.",
	example:  "stackc destroy stack.kdsl --os-cloud prod",
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		var run runFlags
		f.define(flags)
		run.define(flags)
		return func(a *app, operands []string) (err error) {
			ctx := context.Background()
			t, err := a.findDeployed(ctx, f, operands)
			if err != nil {
				return err
			}
			var s session
			if s.stack, err = t.open(ctx); err != nil {
				return err
			}
			defer closeInto(&err, s.stack)
			if s.cloud, err = t.connect(true, docker.Scope{Stack: s.stack, Destroying: true}); err != nil {
				return err
			}
			defer closeInto(&err, s.cloud)
			p, diags := plan.Destroy(ctx, s.cloud, s.stack)
			if err := a.report(diags); err != nil {
				return err
			}
			s.plan = p
			return a.carryOut(s, run)
		}
	},
}
