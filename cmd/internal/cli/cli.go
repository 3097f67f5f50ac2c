// Package cli is the stackc command line: it reads flags, wires the compiler to
// the runtime and the drivers, and hands results to package show.
//
// Results go to standard output, and progress and problems to standard error.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/runtime/state/postgres"
	"github.com/stackc/stackc/stdlib/sim"
)

// Process is what a run takes from the operating system.
type Process struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(name string) (value string, set bool)
	// CatchInterrupts keeps Ctrl-C from ending the process, and delivers it instead.
	CatchInterrupts func() <-chan os.Signal
}

// exitStatus is an error that has been reported already, or needs no words.
type exitStatus int

const (
	failed     exitStatus = 1
	wrongUsage exitStatus = 2
	wouldAlter exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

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

// app is one run.
type app struct {
	Process
	out, err show.Console
	// databases are closed when the run ends.
	databases []*postgres.Store
}

func (a *app) getenv(name string) string {
	value, _ := a.Getenv(name)
	return value
}

func commands() []command {
	return []command{
		validateCommand, fmtCommand, explainCommand, renderCommand, graphCommand, portCommand,
		planCommand, deployCommand, statusCommand, outputCommand, destroyCommand, listCommand, recoverCommand, stateCommand,
		adoptCommand, simCommand, completionCommand(), versionCommand,
	}
}

// Run carries out a command line and returns the exit status.
func Run(p Process) int {
	a := &app{Process: p}
	// A Ctrl-C between a deploy and its rollback must reach the rollback.
	a.CatchInterrupts = sync.OnceValue(p.CatchInterrupts)
	a.out, a.err = show.NewConsole(p.Stdout, a.getenv), show.NewConsole(p.Stderr, a.getenv)
	results := &checkedWriter{Writer: p.Stdout}
	a.out.Writer = results
	topic, err := a.dispatch(p.Args)
	for _, database := range a.databases {
		database.Close()
	}
	if err == nil && results.err != nil {
		err = fmt.Errorf("cannot write the result: %w", results.err)
	}
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		a.err.Error(withoutDatabaseURLs(err, p.Args))
		a.err.Printf("Run '%s --help' for its usage.\n", strings.TrimSpace("stackc "+topic))
		return int(wrongUsage)
	}
	a.err.Error(err)
	return int(failed)
}

// checkedWriter remembers a failed write, so that a result that was cut short
// never passes for a whole one. A reader that has had enough is no failure.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		w.err = err
	}
	return n, err
}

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
	return "", usagef("there is no command %q; %s", name, diag.Suggest(name, names, "commands"))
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
		if unknown.GetSpecifiedName() == "dry-run" {
			return usagef("%v; stackc plan shows what a deploy would do, and destroy shows its plan before it asks", err)
		}
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		return usagef("%v; %s", err, diag.Suggest("--"+unknown.GetSpecifiedName(), names, "flags"))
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
		slices.Contains(dialects, sim.Dialect(args[i+1])) {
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
