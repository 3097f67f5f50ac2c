package cli

import (
	"github.com/spf13/pflag"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/render"
	"github.com/stackc/stackc/stdlib"
)

var renderCommand = command{
	name:     "render",
	operands: "FILE",
	summary:  "Print as JSON what a deploy would send, without a cloud.",
	example:  "stackc render stack.kdsl -P workers=2",
	define: func(flags *pflag.FlagSet) action {
		var input inputFlags
		input.define(flags)
		stackName := flags.String("stack", "", "take the stack's name to be `NAME` instead of unknown")
		showSecrets := defineShowSecrets(flags)
		return func(a *app, operands []string) error {
			in, err := input.read()
			if err != nil {
				return err
			}
			g, diags := a.compile(operands[0], in, compiler.Options{Mode: compiler.Render, StackName: *stackName})
			if err := a.report(append(in.diags, diags...)); err != nil {
				return err
			}
			_, err = a.out.Write(render.JSON(g, *showSecrets))
			return err
		}
	},
}

func defineShowSecrets(flags *pflag.FlagSet) *bool {
	return flags.Bool("show-secrets", false, "print secrets instead of masking them")
}

// compile compiles the template at path without regard to any state.
func (a *app) compile(path string, in inputs, options compiler.Options) (*graph.Graph, diag.List) {
	program, diags := compiler.Load(stdlib.Env(), path, in.settings)
	if program == nil {
		return nil, diags
	}
	options.Params = a.paramsFor(program, in)
	g, more := program.Expand(options)
	return g, append(diags, more...)
}
