package cli

import (
	"runtime"
	"runtime/debug"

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
	out.Printf("%s\n\nUsage: stackc %s %s\n", c.summary, c.name, c.operands)
	if flags.HasFlags() {
		out.Printf("\nFlags:\n%s", flags.FlagUsagesWrapped(helpWidth))
	}
	out.Printf("\nExample:\n  %s\n", c.example)
}

var versionCommand = command{
	name:    "version",
	summary: "Print the version.",
	example: "stackc version",
	define: func(*pflag.FlagSet) action {
		return func(a *app, _ []string) error {
			a.out.Printf("stackc %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return nil
		}
	},
}

// version is the tag, or else the commit, that Go recorded when it built from a clone.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
