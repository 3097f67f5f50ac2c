package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
)

const helpWidth = 80

func printOverview(c show.Console) {
	c.Printf("stackc checks, ports and deploys OpenStack templates, in KDSL or Heat's format.\n\n")
	c.Printf("Usage: stackc COMMAND [arguments] [flags]\n\n")
	for _, each := range commands() {
		c.Printf("  %-10s %s\n", each.name, each.summary)
	}
	c.Printf("\nRun 'stackc COMMAND --help' for a command's flags and an example.\n")
}

func (c command) printSubcommands(out show.Console) {
	out.Printf("%s\n\nUsage: stackc %s COMMAND [arguments] [flags]\n\n", c.summary, c.name)
	for _, each := range c.subcommands {
		out.Printf("  %-13s %s\n", each.name, each.summary)
	}
}

func (c command) printHelp(out show.Console, flags *pflag.FlagSet) {
	out.Printf("%s\n\nUsage: stackc %s\n", c.summary, strings.TrimSpace(c.name+" "+c.operands))
	if flags.HasAvailableFlags() {
		flags.VisitAll(showAsSwitch)
		out.Printf("\nFlags:\n%s", flags.FlagUsagesWrapped(helpWidth))
	}
	out.Printf("\nExample:\n  %s\n", c.example)
}

// showAsSwitch has a flag that needs no value listed by its name alone, and not
// as --yes[=true|false]. The flag is of no use for parsing afterwards.
func showAsSwitch(f *pflag.Flag) {
	if f.NoOptDefVal != "" {
		f.Value, f.NoOptDefVal, f.Usage = untyped{f.Value}, "", strings.ReplaceAll(f.Usage, "`", "")
	}
}

type untyped struct{ pflag.Value }

func (untyped) Type() string { return "" }
