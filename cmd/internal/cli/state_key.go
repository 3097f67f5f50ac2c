package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/runtime/state"
)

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
