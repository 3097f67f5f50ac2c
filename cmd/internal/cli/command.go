package cli

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/simulation"
)

// command is one verb.
type command struct {
	name string
	// operands is the usage after the name. Those in brackets are optional.
	operands string
	summary  string
	example  string
	// define declares the flags, and returns what runs once they are parsed.
	define func(*pflag.FlagSet) action
	// subcommands stand in for define. The name of each is two words.
	subcommands []command
}

type action func(app *app, operands []string) error

// dispatch runs the command that args name, and returns its name.
func (a *app) dispatch(args []string) (string, error) {
	if len(args) == 0 {
		printOverview(a.err)
		return "", wrongUsage
	}
	name, args := args[0], args[1:]
	switch name {
	case "help", "--help", "-h":
		if len(args) == 0 {
			printOverview(a.out)
			return "", nil
		}
		name, args = args[0], append(args[1:], "--help")
	case "--version":
		name = versionCommand.name
	}
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		if all[i].subcommands != nil {
			return all[i].dispatch(a, args)
		}
		return name, all[i].run(a, args)
	}
	if strings.HasPrefix(name, "-") {
		return "", usagef("the command comes first, before %s", name)
	}
	names := make([]string, len(all))
	for i, c := range all {
		names[i] = c.name
	}
	return "", usagef("there is no command %q; %s", name, cmp.Or(habits[name], diag.Suggest(name, names, "commands")))
}

// dispatch runs the subcommand that args name, and returns its name.
func (c command) dispatch(a *app, args []string) (string, error) {
	if len(args) == 0 {
		c.printSubcommands(a.err)
		return c.name, wrongUsage
	}
	var names []string
	for _, sub := range c.subcommands {
		if sub.name == c.name+" "+args[0] {
			return sub.name, sub.run(a, args[1:])
		}
		names = append(names, strings.TrimPrefix(sub.name, c.name+" "))
	}
	if args[0] == "--help" || args[0] == "-h" {
		c.printSubcommands(a.out)
		return c.name, nil
	}
	return c.name, usagef("%s has no command %q; %s", c.name, args[0], diag.Suggest(args[0], names, "commands"))
}

func (c command) run(a *app, args []string) error {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	act := c.define(flags)
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := "--" + unknown.GetSpecifiedName()
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		return usagef("%v; %s", err, cmp.Or(habits[name], diag.Suggest(name, names, "flags")))
	}
	switch {
	case errors.Is(err, pflag.ErrHelp):
		c.printHelp(a.out, flags)
		return nil
	case err != nil:
		return usageError{err}
	}
	// A flag whose value is optional takes it only after an =.
	if i := slices.Index(args, "--sim"); i >= 0 && i+1 < len(args) && slices.Contains(flags.Args(), args[i+1]) &&
		slices.Contains(simulation.Dialects, sim.Dialect(args[i+1])) {
		return usagef("write --sim=%s, with the =", args[i+1])
	}
	if err := checkURLsInPlace(flags); err != nil {
		return err
	}
	if err := c.checkOperands(flags.Args()); err != nil {
		return err
	}
	return act(a, flags.Args())
}

func (c command) checkOperands(given []string) error {
	wanted := strings.Fields(c.operands)
	switch {
	case len(given) < len(wanted) && !strings.HasPrefix(wanted[len(given)], "["):
		return usagef("%s needs %s", c.name, wanted[len(given)])
	case len(given) > len(wanted) && !strings.Contains(c.operands, "..."):
		// The operand itself may be a secret that has lost its -P.
		return usagef("too many arguments: the usage is stackc %s %s [flags]", c.name, c.operands)
	}
	return nil
}
