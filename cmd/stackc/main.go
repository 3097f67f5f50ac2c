// Stackc checks, ports and deploys OpenStack templates. Run it with --help.
package main

import (
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/stackc/stackc/cmd/internal/cli"
)

// gcPercent trades memory for time. A run is short and most of what it allocates
// stays in use, so collecting at the default rate finds little.
const gcPercent = 300

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(cli.Run(cli.Process{
		Args:   os.Args[1:],
		Stdin:  os.Stdin,
		Stdout: os.Stdout,
		Stderr: os.Stderr,
		Getenv: os.LookupEnv,
		CatchInterrupts: func() <-chan os.Signal {
			// A closed pipe or terminal must not end a deploy halfway through a request.
			signal.Ignore(syscall.SIGPIPE)
			interrupts := make(chan os.Signal, 2)
			signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
			return interrupts
		},
	}))
}
