// Stackc checks, ports and deploys OpenStack templates. Run it with --help.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/stackc/stackc/cmd/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	os.Exit(cli.Run(cli.Process{
		Args:   os.Args[1:],
		Stdin:  os.Stdin,
		Stdout: os.Stdout,
		Stderr: os.Stderr,
		Getenv: lookupEnv,
		CatchInterrupts: func() <-chan os.Signal {
			// A closed pipe or terminal must not end a deploy halfway through a request.
			signal.Ignore(syscall.SIGPIPE)
			interrupts := make(chan os.Signal, 2)
			signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
			return interrupts
		},
	}))
}

// lookupEnv also gives HOME on Windows, which has another name for it.
func lookupEnv(name string) (string, bool) {
	if name == "HOME" {
		home, err := os.UserHomeDir()
		return home, err == nil
	}
	return os.LookupEnv(name)
}
