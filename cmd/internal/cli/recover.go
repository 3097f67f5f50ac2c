package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/recovery"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/types"
)

var recoverCommand = command{
	name:     "recover",
	operands: "FILE",
	summary:  "Rebuild a stack's lost state from the markers in the cloud.",
	example:  "stackc recover stack.kdsl -P workers=5 --os-cloud prod",
	define: func(flags *pflag.FlagSet) action {
		var f recoverFlags
		f.input.define(flags)
		flags.StringVar(&f.lineage, "lineage", "", "of several stacks of this name, take the one with this `ID`")
		flags.StringArrayVar(&f.use, "use", nil, "give a resource its object, as `ADDRESS=ID`; with no ID, it has none")
		flags.StringArrayVar(&f.secrets, "secret-file", nil, "give back what a resource generated, as `ADDRESS=PATH`")
		flags.StringVar(&f.leftovers, "leftovers", "", "the `FATE` of objects that no resource stands for: keep or delete")
		completeWith(flags, "leftovers", recovery.Keep, recovery.Delete)
		flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask")
		f.target.define(flags)
		return func(a *app, operands []string) error { return a.recoverStack(f, operands[0]) }
	},
}

type recoverFlags struct {
	input              inputFlags
	target             targetFlags
	lineage, leftovers string
	use, secrets       []string
	yes                bool
}

func (f recoverFlags) options() (options recovery.Options, err error) {
	options = recovery.Options{Types: types.Registry().Names(), Lineage: f.lineage, Leftovers: recovery.Fate(f.leftovers)}
	if fate := options.Leftovers; fate != "" && fate != recovery.Keep && fate != recovery.Delete {
		return options, usagef("--leftovers is %s or %s", recovery.Keep, recovery.Delete)
	}
	if options.Use, err = byAddress("--use", "ID", f.use); err != nil {
		return options, err
	}
	if options.Secrets, err = byAddress("--secret-file", "PATH", f.secrets); err != nil {
		return options, err
	}
	for address, path := range options.Secrets {
		text, err := readText(path)
		if err != nil {
			return options, fmt.Errorf("--secret-file for %s: %w", address, err)
		}
		// An editor ends a lone line, and the lines of a key end by themselves.
		text = strings.ReplaceAll(text, "\r\n", "\n")
		if line := strings.TrimRight(text, "\n"); !strings.Contains(line, "\n") {
			text = line
		}
		if options.Secrets[address] = text; text == "" {
			return options, fmt.Errorf("--secret-file for %s: the file is empty", address)
		}
	}
	return options, nil
}

// byAddress reads flags of the form ADDRESS=WHAT. Either side may hold an = of its own.
func byAddress(flag, what string, pairs []string) (map[graph.Address]string, error) {
	values := map[graph.Address]string{}
next:
	for _, pair := range pairs {
		for i, c := range pair {
			if c != '=' {
				continue
			}
			if address, err := (graph.Address{}).Parse(pair[:i]); err == nil && !address.IsRoot() {
				if _, twice := values[address]; twice {
					return nil, usagef("%s names %s twice", flag, address)
				}
				values[address] = pair[i+1:]
				continue next
			}
		}
		return nil, usagef("%s takes ADDRESS=%s", flag, what)
	}
	return values, nil
}

func (a *app) recoverStack(f recoverFlags, path string) (err error) {
	ctx := context.Background()
	options, err := f.options()
	if err != nil {
		return err
	}
	l, err := a.loadTemplate(f.input, f.target, path)
	if err != nil {
		return err
	}
	stack, err := l.target.read(ctx)
	if err != nil {
		return err
	}
	defer closeInto(&err, stack)

	note, _, err := noteBeside(path, stack.Name())
	if err != nil {
		return err
	}
	compile := compiler.Options{Mode: compiler.Deploy, StackName: stack.Name(), Params: a.paramsFor(l.program, l.inputs)}
	expand := func(prior func(graph.Address) graph.Membership) (*graph.Graph, diag.List) {
		// The lineage is known once the markers have been read.
		if note.HeatStack != "" && note.HeatStack == stack.Lineage() {
			stack.Draft(func(e *state.Edit) { e.SetOrigin(note.Origin()) })
		}
		compile.Prior, compile.Identities = prior, stack.Origin().Identities()
		return l.program.Expand(compile)
	}
	options.Expand = func(prior func(graph.Address) graph.Membership) (*graph.Graph, error) {
		g, diags := expand(prior)
		if diags = append(diags, l.diags...); diags.HasErrors() {
			return nil, diags // the warnings are for validate and deploy to give
		}
		return g, nil
	}
	g, err := options.Expand(stack.PriorOf(nil)) // for the engines that it names
	if err != nil {
		return err
	}
	cloud, err := l.target.connect(false, docker.Scope{Stack: stack, Graph: g, Recovering: true})
	if err != nil {
		return err
	}
	defer closeInto(&err, cloud)
	report, err := recovery.Draft(ctx, cloud, stack, options)
	if err != nil {
		return err
	}
	a.err.Diagnostics(report.Warnings)
	a.err.Printf("Found %s of stack %s, lineage %q.\n", show.Count(report.Recovered, "resource"), stack.Name(), stack.Lineage())
	a.err.Recovery(report, options.Leftovers)
	next, diags := plan.Deploy(ctx, cloud, stack, report.Graph, plan.Options{Expand: expand, ListWithheld: true})
	a.foretell(next, diags)
	a.err.Printf("What the cloud does not show, such as user data, is taken to be as this template says. " +
		"If it has edits that were never deployed, recover with the version before them.\n")
	return l.target.storeRecovered(ctx, stack, f.yes)
}

// foretell shows the plan that follows a recovery. Its problems do not stop one.
func (a *app) foretell(next *plan.Plan, diags diag.List) {
	a.err.Printf("\nThe next deploy of this template:\n")
	if a.err.Diagnostics(diags); next == nil {
		return
	}
	a.err.Plan(next)
	a.err.Printf("%s\n", show.PlanSummary(next, nil))
	for _, address := range next.Withheld {
		a.err.Printf("It will refuse to replace or rebuild %s unless --replace names it.\n", address)
	}
}

func (t *target) storeRecovered(ctx context.Context, stack *state.Stack, yes bool) error {
	if !yes {
		t.err.Printf("\nIf this stack's state still exists somewhere, use that instead: two copies would undo each other's work.\n")
		if err := t.confirm("this takes charge of those objects"); err != nil {
			return err
		}
	}
	if err := t.commit(ctx, stack); err != nil {
		return err
	}
	t.err.Printf("\nThe state of %s is in %s. Nothing in the cloud was changed.\n", stack.Name(), t.store)
	return nil
}
