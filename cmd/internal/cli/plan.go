package cli

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/simulation"
)

var planCommand = command{
	name:     "plan",
	operands: "FILE",
	summary:  "Show what deploy would do, and why.",
	example:  "stackc plan stack.kdsl -P workers=5 --os-cloud prod",
	define: func(flags *pflag.FlagSet) action {
		var f planFlags
		f.define(flags)
		asJSON := flags.Bool("json", false, "write the plan as JSON")
		exitCode := flags.Bool("exit-code", false, "exit with status 3 if anything would change")
		return func(a *app, operands []string) error {
			return a.planDeploy(f, operands[0], false, func(s session) error {
				outputs := s.changedOutputs()
				if *asJSON {
					a.out.PlanJSON(s.plan, outputs)
				} else {
					a.out.Plan(s.plan)
					a.out.Printf("%s\n", show.PlanSummary(s.plan, outputs))
				}
				if *exitCode && len(s.plan.Changes())+len(outputs)+len(s.plan.Safeguards) > 0 {
					return wouldAlter
				}
				return nil
			})
		}
	},
}

// planFlags are those that plan and deploy share.
type planFlags struct {
	input    inputFlags
	target   targetFlags
	existing bool
	replace  []string
	options  plan.Options
}

func (f *planFlags) define(flags *pflag.FlagSet) {
	f.input.define(flags)
	flags.BoolVar(&f.existing, "existing", false, "keep the values that the last deploy was given")
	flags.StringArrayVar(&f.options.ClearParams, "clear-parameter", nil, "let the param `NAME` return to its default")
	flags.StringArrayVar(&f.replace, "replace", nil, "replace what is at `ADDRESS`, changed or not")
	flags.BoolVar(&f.options.AllowDuplicate, "allow-duplicate", false, "deploy beside another stack of the same name")
	f.target.define(flags)
}

// session is a plan with the state and the cloud that it was made from.
type session struct {
	stack *state.Stack
	cloud connection
	plan  *plan.Plan
}

// loaded is a template with its inputs and its stack.
type loaded struct {
	target  *target
	inputs  inputs
	program *compiler.Program
	// diags have yet to be reported.
	diags diag.List
}

func (a *app) loadTemplate(input inputFlags, flags targetFlags, path string) (l loaded, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return l, usagef("%s is a folder; name the template in it", path)
	}
	if l.inputs, err = input.read(); err != nil {
		return l, err
	}
	if l.target, err = a.locate(flags, path, l.inputs.settings); err != nil {
		return l, err
	}
	l.program, l.diags = compiler.Load(stdlib.Env(), path, l.inputs.settings)
	if l.diags = append(l.diags, l.inputs.diags...); l.program == nil || l.inputs.diags.HasErrors() {
		return l, a.report(l.diags)
	}
	return l, checkNotJoined(input.params, l.program)
}

// planDeploy plans for the template at path, and calls use. With changes, the
// stack is locked from before the plan until use returns.
func (a *app) planDeploy(f planFlags, path string, changes bool, use func(session) error) (err error) {
	ctx := context.Background()
	for _, text := range f.replace {
		address, err := graph.Address{}.Parse(text)
		if err != nil {
			return usagef("--replace: %v", err)
		}
		f.options.Replace = append(f.options.Replace, address)
	}
	l, err := a.loadTemplate(f.input, f.target, path)
	if err != nil {
		return err
	}
	t, program := l.target, l.program

	var s session
	open := t.read
	if changes {
		open = t.open
	}
	if s.stack, err = open(ctx); err != nil {
		return err
	}
	defer closeInto(&err, s.stack)

	options := compiler.Options{Mode: compiler.Deploy, StackName: t.name, Params: f.paramsFor(a, program, l.inputs, s.stack)}
	options.Identities = s.stack.Origin().Identities()
	f.options.Expand = func(prior func(graph.Address) graph.Membership) (*graph.Graph, diag.List) {
		options.Prior = prior
		return program.Expand(options)
	}
	g, more := f.options.Expand(s.stack.Prior())
	if err := a.report(append(l.diags, more...)); err != nil {
		return err
	}

	if err := errors.Join(t.checkNotRenamed(ctx, g), t.checkNotNamesake(s.stack, g)); err != nil {
		return err
	}

	if s.cloud, err = t.connect(changes, docker.Scope{Stack: s.stack, Graph: g}); err != nil {
		return err
	}
	defer closeInto(&err, s.cloud)
	if simulated, ok := s.cloud.(*simulation.Site); ok {
		if err := simulated.Provide(g); err != nil {
			return err
		}
	}
	var diags diag.List
	s.plan, diags = s.cloud.Plan(ctx, s.cloud, f.options)
	if err := a.report(diags); err != nil {
		return err
	}
	if !f.options.AllowDuplicate {
		if err := s.checkNotHeats(ctx, path); err != nil {
			return err
		}
	}
	return use(s)
}

// paramsFor adds to app.paramsFor what --existing keeps.
func (f *planFlags) paramsFor(a *app, program *compiler.Program, in inputs, stack *state.Stack) map[string]compiler.Given {
	given := a.paramsFor(program, in)
	if !f.existing {
		return given
	}
	for name, v := range stack.GivenParams() {
		_, byFlag := given[name]
		byFile := !in.settings.Parameters[name].Value.IsNull() || !in.settings.Defaults[name].Value.IsNull()
		if !byFlag && !byFile && program.Top().Params.Get(name) != nil && !slices.Contains(f.options.ClearParams, name) {
			given[name] = compiler.Given{Value: v}
		}
	}
	return given
}

// changedOutputs names the outputs that would change though no resource does.
func (s session) changedOutputs() []string {
	if len(s.plan.Changes()) > 0 {
		return nil
	}
	differing := map[string]value.Value{}
	for _, output := range s.stack.Outputs() {
		differing[output.Name] = output.Value
	}
	for _, output := range s.plan.Outputs {
		if recorded, ok := differing[output.Name]; ok && value.Equal(recorded, output.Value) {
			delete(differing, output.Name)
		} else {
			differing[output.Name] = output.Value
		}
	}
	return slices.Sorted(maps.Keys(differing))
}
