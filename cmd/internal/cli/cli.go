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
	"strings"
	"sync"
	"syscall"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/runtime/state/postgres"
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

// report prints diags, and fails if there are errors among them.
func (a *app) report(diags diag.List) error {
	a.err.Diagnostics(diags.Shown())
	if diags.HasErrors() {
		return failed
	}
	return nil
}
