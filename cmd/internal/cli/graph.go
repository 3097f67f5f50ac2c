package cli

import (
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/diagram"
	"github.com/stackc/stackc/compiler"
)

var graphCommand = command{
	name:     "graph",
	operands: "FILE",
	summary:  "Draw what waits for what, without a cloud.",
	example:  "stackc graph stack.kdsl --format html > stack.html",
	define: func(flags *pflag.FlagSet) action {
		var input inputFlags
		input.define(flags)
		format := defineFormat(flags, "the diagram", "dot", diagram.Formats)
		return func(a *app, operands []string) error {
			write, err := format()
			if err != nil {
				return err
			}
			in, err := input.read()
			if err != nil {
				return err
			}
			// A param needs a value only if the picture depends on it.
			g, diags := a.compile(operands[0], in, compiler.Options{Mode: compiler.Validate})
			if g == nil || g.Uncertain {
				g, diags = a.compile(operands[0], in, compiler.Options{Mode: compiler.Render})
			}
			if err := a.report(append(in.diags, diags...)); err != nil {
				return err
			}
			d, err := diagram.New(filepath.Base(operands[0]), g)
			if err == nil {
				a.out.Printf("%s", write(d))
			}
			return err
		}
	},
}
