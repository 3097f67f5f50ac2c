package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/adopt"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/orchestration"
)

var adoptCommand = command{
	name:     "adopt",
	operands: "HEAT_STACK",
	summary:  "Take over a stack that Heat runs, changing nothing in the cloud.",
	example:  "stackc adopt web -o web --os-cloud prod",
	define: func(flags *pflag.FlagSet) action {
		var f adoptFlags
		f.define(flags)
		return func(a *app, operands []string) error {
			err := a.adopt(context.Background(), f, operands[0])
			if problems, ok := errors.AsType[diag.List](err); ok {
				return a.report(problems)
			}
			return err
		}
	},
}

type adoptFlags struct {
	dir, template string
	trustHidden   bool
	release, yes  bool
	input         inputFlags
	target        targetFlags
}

func (f *adoptFlags) define(flags *pflag.FlagSet) {
	flags.StringVarP(&f.dir, "output", "o", "", "write into the folder `DIR`")
	flags.StringVar(&f.template, "template", "", "port your own `FILE`, with its comments, if it is what Heat runs")
	f.input.define(flags)
	flags.BoolVar(&f.trustHidden, "trust-hidden", false, "take hidden values that Heat's records do not bear out")
	flags.BoolVar(&f.release, "release", false, "make Heat let go of the stack that was adopted into DIR, leaving every resource")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before a release")
	f.target.define(flags)
	flags.Lookup("stack").Usage = "the stack's `NAME` in stackc (default: its name in Heat)"
	flags.Lookup("sim").Hidden = true
}

func (a *app) adopt(ctx context.Context, f adoptFlags, nameOrID string) (err error) {
	switch {
	case f.dir == "":
		return usagef("adopt needs -o DIR, the folder of the adopted stack")
	case f.target.sim != "":
		return usagef("the simulator has no Heat to adopt from; leave out --sim")
	}
	in, err := f.input.read()
	if err != nil {
		return err
	}
	if err := a.report(in.diags); err != nil {
		return err
	}
	// The folder need not exist yet, and the stack's name may have to come from Heat.
	t, err := a.locate(f.target, filepath.Join(f.dir, "stack"+compiler.Extension), in.settings)
	if err != nil {
		return err
	}
	if t.name, t.namedAfterFile = cmp.Or(f.target.stack, in.settings.Stack.Name), false; f.release {
		return t.release(ctx, nameOrID, f.yes)
	}
	connected, err := t.connect(false, docker.Scope{})
	if err != nil {
		return err
	}
	defer closeInto(&err, connected)
	session, err := connected.(realCloud).Session(ctx)
	if err != nil {
		return err
	}
	live, err := adopt.Read(ctx, orchestration.Client{Session: session}, nameOrID)
	if err != nil {
		return err
	}
	if t.name = cmp.Or(t.name, live.Name); !adopt.IsFileName(t.name) {
		return fmt.Errorf("%q will not do as the name of a file; choose another with --stack", t.name)
	}
	stack, err := t.read(ctx)
	if err != nil {
		return err
	}
	defer closeInto(&err, stack)
	// Until its release, a stack has nothing that Heat could not tell again.
	if origin := stack.Origin(); stack.Len() > 0 && (origin.ID != live.ID || origin.Released) {
		return fmt.Errorf("%s already has a stack %s; choose another name with --stack", t.store, t.name)
	}

	ported, warnings, err := live.Port(stdlib.Env(), t.name, adopt.Own{Template: f.template, Settings: in.settings})
	if err != nil {
		return err
	}
	t.template = filepath.Join(f.dir, ported.Files[0].Path)
	ported.Files = append(ported.Files, live.Note(t.name, session.Target))
	if err := ported.CheckVacant(f.dir); err != nil {
		return err
	}
	request := adopt.Request{Ported: ported, TrustHidden: f.trustHidden}
	if request.Params, err = a.hiddenParams(ported, in); err != nil {
		return err
	}
	next, more, err := live.Take(ctx, connected, stack, request)
	if err != nil {
		return err
	}
	if err := live.CheckUnchanged(ctx); err != nil {
		return err
	}
	if err := ported.Write(f.dir, func() error { return t.commit(ctx, stack) }); err != nil {
		return err
	}
	a.err.Diagnostics(append(warnings, more...).Shown())
	return a.showAdopted(f.dir, ported, stack, next)
}

// hiddenParams returns the values that Heat masks, and asks for those that were not given.
func (a *app) hiddenParams(ported *adopt.Ported, in inputs) (map[string]compiler.Given, error) {
	for _, name := range slices.Sorted(maps.Keys(in.given)) {
		if !slices.Contains(ported.Hidden.Params, name) {
			return nil, usagef("adopt takes only the hidden params that Heat was given, and %s is not one; the rest come from Heat", name)
		}
	}
	given, params := a.paramsFor(ported.Program, in), map[string]compiler.Given{}
	terminal, canAsk := a.terminal()
	var missing []string
	for _, name := range ported.Hidden.Params {
		sources := []compiler.Given{given[name], in.settings.Parameters[name], in.settings.Defaults[name]}
		switch i := slices.IndexFunc(sources, func(g compiler.Given) bool { return !g.Value.IsNull() }); {
		case i >= 0:
			params[name] = sources[i]
		case !canAsk:
			missing = append(missing, name)
		default:
			a.err.Printf("Value of the hidden param %s: ", name)
			typed, err := term.ReadPassword(terminal)
			if a.err.Printf("\n"); err != nil {
				return nil, fmt.Errorf("cannot read the value of %s: %w", name, err)
			}
			params[name] = compiler.Given{Value: value.String(string(typed))}
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("there is no terminal to ask on for what Heat hides: %s; give each with %sNAME, --parameter-file, -P or -e",
			strings.Join(missing, ", "), paramVariable)
	}
	return params, nil
}

func (a *app) showAdopted(dir string, ported *adopt.Ported, stack *state.Stack, next *plan.Plan) error {
	for _, file := range ported.Files {
		a.out.Printf("%s\n", filepath.Join(dir, file.Path))
	}
	a.err.Printf("Adopted %s of the Heat stack %s.\n", show.Count(stack.Len(), "resource"), stack.Origin().Name)
	drifted := len(next.Changes()) > 0
	if drifted {
		a.err.Printf("The cloud differs from what Heat's template says, so a deploy would do this:\n")
		a.err.Plan(next)
	}
	a.err.Printf("%s\n", show.PlanSummary(next, nil))
	for _, file := range ported.Environments {
		a.err.Printf("Give each plan and deploy -e %s.\n", filepath.Join(dir, file))
	}
	if hidden := slices.Concat(ported.Hidden.Params, ported.Hidden.Defaults); len(hidden) > 0 {
		a.err.Printf("Hidden values are not stored, so give these again each time: %s.\n", strings.Join(hidden, ", "))
	}
	a.err.Printf("Heat still owns the stack, and stackc will change nothing until stackc adopt --release.\n")
	if drifted {
		return wouldAlter
	}
	return nil
}

// checkReleased keeps two owners from undoing each other's work: Heat would
// delete by old ids, and make again what stackc had removed.
func (s session) checkReleased() error {
	if origin := s.stack.Origin(); origin.ID != "" && !origin.Released && len(s.plan.Changes()) > 0 {
		return fmt.Errorf("the Heat stack %s still owns these resources, so nothing was changed; make Heat let go first, with stackc adopt --release", origin.Name)
	}
	return nil
}
