package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/simulation"
)

var exportCommand = command{
	name:     "state export",
	operands: "[FILE]",
	summary:  "Write a stack's state as one document, with its secrets sealed.",
	example:  "stackc state export stack.kdsl > backup.json",
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		f.define(flags)
		return func(a *app, operands []string) error {
			ctx := context.Background()
			t, err := a.findDeployed(ctx, f, operands)
			if err != nil {
				return err
			}
			document, err := state.Export(ctx, t.store, t.name)
			if err == nil {
				a.out.Printf("%s\n", document)
			}
			return err
		}
	},
}

var importCommand = command{
	name:     "state import",
	operands: "[FILE]",
	summary:  "Read what export wrote from standard input, and keep it as a stack's state.",
	example:  "stackc state export old | stackc state import new --key-file old/.stackc/key",
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		var options state.ImportOptions
		f.define(flags)
		keyFile := flags.String("key-file", "", "open the export's secrets with the key in `PATH`")
		flags.BoolVar(&options.Force, "force", false, "overwrite state that is newer, damaged or another stack's")
		return func(a *app, operands []string) error {
			t, err := a.findStore(f, operands)
			if err != nil {
				return err
			}
			if *keyFile != "" {
				if options.SourceKey, err = readText(*keyFile); err != nil {
					return fmt.Errorf("--key-file: %w", err)
				}
			}
			options.Key = a.getenv(state.KeyVariable)
			return t.importStack(options)
		}
	},
}

// maxExport is room for a stack of some hundred thousand objects.
const maxExport = 512 << 20

func (t *target) importStack(options state.ImportOptions) error {
	if _, ok := t.terminal(); ok {
		return usagef("the export is read from standard input, as in: stackc state import < backup.json")
	}
	data, err := io.ReadAll(io.LimitReader(t.Stdin, maxExport))
	if err != nil {
		return fmt.Errorf("cannot read the export: %w", err)
	}
	file, err := source.Decode("", data)
	if err != nil {
		return fmt.Errorf("cannot read the export: %w", err)
	}
	exported, err := state.ParseExport([]byte(file.Text))
	if err != nil {
		return err
	}
	if t.name != "" && t.name != exported.Name() {
		return fmt.Errorf("the export is of stack %q, not %q, and a stack keeps its name; pass --stack %[1]q here and from now on", exported.Name(), t.name)
	}
	if t.shared() && slices.ContainsFunc(simulation.Dialects, func(d sim.Dialect) bool { return exported.Cloud() == simulation.CloudName(d) }) {
		return fmt.Errorf("stack %q lives in %s, and a database holds only real stacks; pass --sim to keep it in a folder", exported.Name(), exported.Cloud())
	}
	if err := exported.Import(context.Background(), t.store, options); err != nil {
		return err
	}
	t.err.Printf("Stack %s is now in %s. Use no other copy of its state from here on.\n", exported.Name(), t.store)
	return nil
}
