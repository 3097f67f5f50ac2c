package cli

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler/value"
)

var deployCommand = command{
	name:     "deploy",
	operands: "FILE",
	summary:  "Make the cloud match a template, and print its outputs.",
	example:  "stackc deploy stack.kdsl -P workers=5 --os-cloud prod",
	define: func(flags *pflag.FlagSet) action {
		var f planFlags
		var run runFlags
		f.define(flags)
		run.define(flags)
		rollback := flags.Bool("rollback", false, "if the deploy fails, remove what it created and undo what can be undone")
		showSecrets := defineShowSecrets(flags)
		return func(a *app, operands []string) error {
			return a.planDeploy(f, operands[0], true, func(s session) error {
				if err := a.deploy(s, run, *rollback); err != nil {
					return err
				}
				if !run.json {
					a.out.Outputs(s.stack.Outputs(), *showSecrets)
					return nil
				}
				a.out.JSONLine(struct {
					Time    time.Time   `json:"time"`
					Event   string      `json:"event"`
					Outputs value.Value `json:"outputs"`
				}{time.Now(), "outputs", show.OutputMap(s.stack.Outputs(), *showSecrets)})
				return nil
			})
		}
	},
}
