package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/simulation"
)

var stateCommand = command{
	name:        "state",
	summary:     "Move a stack's state, forget resources, or make or change the key.",
	subcommands: []command{exportCommand, importCommand, forgetCommand, keygenCommand, rekeyCommand},
}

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
	if file, ok := t.Stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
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

var keygenCommand = command{
	name:    "state keygen",
	summary: "Print a new key, for " + state.KeyVariable + ".",
	example: "(umask 077; stackc state keygen > prod.key)",
	define: func(*pflag.FlagSet) action {
		return func(a *app, _ []string) error {
			key, err := state.GenerateKey()
			if err == nil {
				a.out.Printf("%s\n", key)
			}
			return err
		}
	},
}

var rekeyCommand = command{
	name:     "state rekey",
	operands: "[FILE]",
	summary:  "Seal the secrets of every stack in a folder or a database under another key.",
	example:  state.NewKeyVariable + `="$(cat new.key)" stackc state rekey`,
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		f.define(flags)
		toFile := flags.Bool("to-key-file", false, "generate a key file in the state folder, instead of taking "+state.NewKeyVariable)
		return func(a *app, operands []string) error {
			newKey := strings.TrimSpace(a.getenv(state.NewKeyVariable))
			if *toFile == (newKey != "") {
				return usagef("either put the new key in %s, or pass --to-key-file", state.NewKeyVariable)
			}
			t, err := a.findStore(f, operands)
			if err != nil {
				return err
			}
			if *toFile && t.shared() {
				return usagef("%v; make one with stackc state keygen, and put it in %s", state.ErrKeyless, state.NewKeyVariable)
			}
			return t.rekey(newKey)
		}
	},
}

// oneStack is a store that lists no stack but one.
type oneStack struct {
	state.Store
	name string
}

func (s oneStack) Stacks(context.Context) ([]string, error) { return []string{s.name}, nil }

func (t *target) rekey(newKey string) error {
	ctx, store := context.Background(), t.store
	// The stacks in a folder share its key file. Those in a database may each have a key of their own.
	alone := t.shared() && t.name != ""
	if alone {
		store = oneStack{store, t.name}
	}
	if names, err := t.store.Stacks(ctx); err != nil || len(names) == 0 || alone && !slices.Contains(names, t.name) {
		return cmp.Or(err, t.chooseStack(ctx)) // for its words
	}
	if alone {
		if stack, err := t.read(ctx); err == nil { // Rekey reports one that it cannot open
			if err := t.checkMadeHere(stack); err != nil {
				return err
			}
		}
	}
	old, _ := t.store.Key(nil) // Rekey reports a key file that it cannot read
	sealed, err := state.Rekey(ctx, store, t.getenv(state.KeyVariable), newKey)
	if err != nil {
		return err
	}
	next := "Set " + state.KeyVariable + " to the new key from now on."
	if newKey == "" {
		next = "The key file there opens them: leave " + state.KeyVariable + " unset from now on."
	}
	t.err.Printf("Sealed the secrets of %s in %s again. %s\n", show.Count(len(sealed), "stack"), t.store, next)
	if old != "" {
		t.err.Printf("The old key file is now %s. Earlier exports need it, as --key-file; delete it once you keep none.\n", t.folder().RetiredKeyPath(old))
	}
	return nil
}
