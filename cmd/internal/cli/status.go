package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/stdlib/docker"
)

var statusCommand = command{
	name:     "status",
	operands: "[FILE]",
	summary:  "List a stack's resources, as the cloud has them now.",
	example:  "stackc status stack.kdsl --os-cloud prod",
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		f.define(flags)
		asJSON := flags.Bool("json", false, "write the list as JSON")
		return func(a *app, operands []string) (err error) {
			ctx := context.Background()
			t, stack, err := a.readDeployed(ctx, f, operands)
			if err != nil {
				return err
			}
			cloud, err := t.connect(false, docker.Scope{Stack: stack})
			if err != nil {
				return err
			}
			defer closeInto(&err, cloud)
			entries, err := survey.Status(ctx, cloud, stack)
			switch resources := show.Resources(entries); {
			case err != nil:
				return err
			case *asJSON:
				show.JSON(a.out, struct {
					Stack     string          `json:"stack"`
					Resources []show.Resource `json:"resources"`
				}{stack.Name(), resources})
			case len(resources) == 0:
				a.out.Printf("Stack %s has no resources.\n", stack.Name())
			default:
				a.out.Status(resources)
			}
			return nil
		}
	},
}
