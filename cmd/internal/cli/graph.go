package cli

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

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
		formats := strings.Join(slices.Sorted(maps.Keys(diagram.Formats)), ", ")
		format := flags.String("format", "dot", "write the diagram in `FORMAT`: "+formats)
		return func(a *app, operands []string) error {
			write, ok := diagram.Formats[*format]
			if !ok {
				return usagef("there is no format %q; the formats are: %s", *format, formats)
			}
			in, err := input.read()
			if err != nil {
				return err
			}
			g, diags := a.compile(operands[0], in, compiler.Options{Mode: compiler.Render})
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
