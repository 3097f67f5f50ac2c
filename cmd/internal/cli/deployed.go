package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/runtime/state"
)

// stateFlags are those of the commands that work from state alone.
type stateFlags struct {
	input  inputFlags
	target targetFlags
}

func (f *stateFlags) define(flags *pflag.FlagSet) {
	f.target.define(flags)
	f.input.defineEnvironments(flags)
	// Params mean nothing here, but the line that deployed a stack should find it again.
	flags.StringArrayP("parameter", "P", nil, "")
	flags.StringArray("parameter-file", nil, "")
	flags.Lookup("parameter").Hidden, flags.Lookup("parameter-file").Hidden = true, true
}

// findDeployed returns the stack of the template or folder in operands, which
// by default is the current folder.
func (a *app) findDeployed(ctx context.Context, f stateFlags, operands []string) (*target, error) {
	t, err := a.findStore(f, operands)
	if err != nil {
		return nil, err
	}
	return t, t.chooseStack(ctx)
}

// findStore is findDeployed for a stack that need not be there.
func (a *app) findStore(f stateFlags, operands []string) (*target, error) {
	in, err := f.input.read()
	if err != nil {
		return nil, err
	}
	if in.diags.HasErrors() {
		return nil, in.diags
	}
	return a.locate(f.target, append(operands, ".")[0], in.settings)
}

// readDeployed is findDeployed with the stack's state.
func (a *app) readDeployed(ctx context.Context, f stateFlags, operands []string) (*target, *state.Stack, error) {
	t, err := a.findDeployed(ctx, f, operands)
	if err != nil {
		return nil, nil, err
	}
	stack, err := t.read(ctx)
	return t, stack, err
}
