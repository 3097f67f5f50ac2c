package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/state/postgres"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/simulation"
)

const stateVariable = "STACKC_STATE"

// targetFlags say which stack is meant, and where it lives.
type targetFlags struct {
	stack, state  string
	cloud, region string
	sim           string
	debug         bool
	lockTimeout   waitFlag
}

func (f *targetFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.stack, "stack", "", "the stack's `NAME` (default: FILE's, less its extension)")
	flags.StringVar(&f.state, "state", "", "keep state at `PLACE`, a folder or a postgres:// URL; or set "+stateVariable+" (default: "+state.DefaultFolder+" beside FILE)")
	flags.Var(&f.lockTimeout, "lock-timeout", "before a change, wait up to `TIME`, such as 10m, for another run on the stack to end")
	flags.StringVar(&f.cloud, "os-cloud", "", "use the cloud `NAME` of clouds.yaml; or set OS_CLOUD, or source an openrc")
	flags.StringVar(&f.region, "os-region-name", "", "use the region `NAME`; or set OS_REGION_NAME")
	flags.StringVar(&f.sim, "sim", "", "use the built-in simulator; for another `KIND`, write --sim=rackspace")
	flags.Lookup("sim").NoOptDefVal = string(sim.OpenStack)
	completeWith(flags, "sim", simulation.Dialects...)
	flags.BoolVar(&f.debug, "debug", false, "log each request, without its secrets")
}

// target is one stack.
type target struct {
	*app
	flags targetFlags
	// name is empty until chooseStack if only a folder was given.
	name string
	// unnamed is set if chooseStack took it for being the only one.
	unnamed bool
	// template is the file that was given, if any, and namedAfterFile is set if nothing else named the stack.
	template       string
	namedAfterFile bool
	// home is the folder of simulated stacks and, unless there is a database, of real ones.
	home     string
	database *postgres.Store
	// store is where this stack is.
	store state.Store
}

// locate finds the stack of the template or folder at path.
func (a *app) locate(f targetFlags, path string, settings *environment.Environment) (*target, error) {
	switch {
	case f.sim != "" && !slices.Contains(simulation.Dialects, sim.Dialect(f.sim)):
		return nil, usagef("there is no simulator %q; use --sim=%s or --sim=%s", f.sim, sim.OpenStack, sim.Rackspace)
	case f.sim != "" && f.cloud != "":
		return nil, usagef("--sim and --os-cloud name two clouds; keep one")
	}
	f.cloud = cmp.Or(f.cloud, settings.Stack.Cloud)
	t := &target{app: a, flags: f, name: cmp.Or(f.stack, settings.Stack.Name)}
	dir := path
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir, t.template = filepath.Dir(path), path
		if t.name == "" {
			t.name, t.namedAfterFile = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), true
		}
	}
	t.home = filepath.Join(dir, state.DefaultFolder)
	if err := t.keepStateAt(cmp.Or(f.state, settings.Stack.State, a.getenv(stateVariable), t.home)); err != nil {
		return nil, err
	}
	if t.name == "" {
		return t, nil
	}
	if err := state.CheckName(t.name); err != nil {
		return nil, usagef("%v; choose another with --stack", err)
	}
	return t, nil
}

// chooseStack makes sure that the stack has been deployed. If it was not named,
// it is the only one in the store.
func (t *target) chooseStack(ctx context.Context) error {
	names, err := t.store.Stacks(ctx)
	switch {
	case err != nil:
		return err
	case t.name == "" && len(names) == 1:
		t.name, t.unnamed = names[0], true
	case t.name == "" && len(names) > 1:
		return usagef("%s has several stacks (%s); name one with --stack or by its template", t.store, strings.Join(names, ", "))
	case !slices.Contains(names, t.name):
		return fmt.Errorf("there is no stack %sin %s; %s", strings.TrimLeft(t.name+" ", " "), t.store, t.whereElse(ctx, names))
	}
	return nil
}

// whereElse says what to do about a stack that is not among names.
func (t *target) whereElse(ctx context.Context, names []string) string {
	for _, dialect := range append([]sim.Dialect{""}, simulation.Dialects...) {
		others, _ := t.folderFor(dialect).Stacks(ctx) // only for a hint
		switch {
		case len(others) == 0 || t.name != "" && !slices.Contains(others, t.name):
		case dialect == "" && t.database != nil:
			return "there is one in " + t.home + ", which stackc state export and import can move to the database"
		case dialect == "":
			return "for the one on a real cloud, leave out --sim"
		default:
			return fmt.Sprintf("for the one in the simulator, pass --sim=%s", dialect)
		}
	}
	if len(names) > 0 {
		return diag.Suggest(t.name, names, "stacks")
	}
	return "deploy it first, or say where its state is with --state"
}

// read returns the stack's state without locking it.
func (t *target) read(ctx context.Context) (*state.Stack, error) {
	return state.Read(ctx, t.store, t.name, t.getenv(state.KeyVariable))
}

// open locks the stack's state until it is closed.
func (t *target) open(ctx context.Context) (*state.Stack, error) {
	if t.unnamed && t.shared() {
		// Unlike a folder's only stack, it need have nothing to do with where the user is.
		return nil, usagef("a stack in a database is changed only by name; pass --stack %s if that is the one", t.name)
	}
	stack, err := state.Open(ctx, t.store, t.name, t.getenv(state.KeyVariable))
	if err != nil {
		return nil, err
	}
	if err := t.checkMadeHere(stack); err != nil {
		return nil, errors.Join(err, stack.Close())
	}
	if stack.Len() == 0 {
		stack.NoteMadeFrom(t.templatePlace())
	}
	return stack, nil
}

// commit stores the drafts that make a stack out of objects that exist.
func (t *target) commit(ctx context.Context, stack *state.Stack) error {
	stack.NoteMadeFrom(t.templatePlace())
	return stack.Commit(ctx)
}
