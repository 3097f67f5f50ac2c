package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/review"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
)

var outputCommand = command{
	name:     "output",
	operands: "[FILE] [NAME]",
	summary:  "Print a stack's outputs, or one of them bare.",
	example:  `ssh "core@$(stackc output stack.kdsl master_ip)"`,
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		f.define(flags)
		asJSON := flags.Bool("json", false, "write JSON")
		showSecrets := defineShowSecrets(flags)
		return func(a *app, operands []string) error {
			paths, name := splitOutputOperands(operands)
			_, stack, err := a.readDeployed(context.Background(), f, paths)
			if err != nil {
				return err
			}
			outputs := stack.Outputs()
			if name != "" {
				if outputs, err = pickOutput(outputs, name); err != nil {
					return err
				}
			}
			switch shown := show.OutputMap(outputs, *showSecrets); {
			case name == "" && *asJSON:
				show.JSON(a.out, shown)
			case name == "":
				a.out.Outputs(outputs, *showSecrets)
			case shown.Get(name).Kind() == value.StringKind && !*asJSON:
				a.out.Printf("%s\n", shown.Get(name).Text())
			default:
				show.JSON(a.out, shown.Get(name))
			}
			for _, o := range outputs {
				if o.Stale && (name != "" || *asJSON) {
					a.err.Printf("Output %q is from an earlier deploy: the last did not get that far.\n", o.Name)
				}
			}
			if !*showSecrets && slices.ContainsFunc(outputs, func(o state.Output) bool { return o.Value.HasSecret() }) {
				a.err.Printf("Secrets are masked; --show-secrets prints them.\n")
			}
			return nil
		}
	},
}

// splitOutputOperands tells the template or its folder from an output's name,
// in whichever order they come.
func splitOutputOperands(operands []string) (paths []string, name string) {
	isPath := func(operand string) bool {
		_, stateErr := os.Stat(filepath.Join(operand, state.DefaultFolder))
		info, err := os.Stat(operand)
		return stateErr == nil || filepath.Base(operand) != operand || err == nil && (!info.IsDir() || operand[0] == '.') ||
			slices.Contains(review.Extensions, filepath.Ext(operand))
	}
	switch {
	case len(operands) == 0:
		return nil, ""
	case len(operands) == 1 && isPath(operands[0]):
		return operands, ""
	case len(operands) == 1:
		return nil, operands[0]
	case !isPath(operands[0]) && isPath(operands[1]):
		return operands[1:], operands[0]
	}
	return operands[:1], operands[1]
}

func pickOutput(outputs []state.Output, name string) ([]state.Output, error) {
	var names []string
	for _, output := range outputs {
		switch {
		case output.Name != name:
			names = append(names, output.Name)
		case output.Value.HasUnknown():
			return nil, fmt.Errorf("output %s is not known, because the last deploy did not get that far; deploy again", name)
		default:
			return []state.Output{output}, nil
		}
	}
	return nil, fmt.Errorf("there is no output %q; %s", name, diag.Suggest(name, names, "outputs"))
}
