package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/simulation"
)

var simCommand = command{
	name:     "sim",
	operands: "serve",
	summary:  "Run the simulator on loopback, for benchmarks and other clients.",
	example:  "stackc sim serve --clouds-file clouds.yaml --build-time 5s",
	define: func(flags *pflag.FlagSet) action {
		var config sim.Config
		cloudsFile := flags.String("clouds-file", "", "write a clouds.yaml, whose cloud is sim, to `FILE` (default: standard output)")
		flags.StringVar((*string)(&config.Dialect), "sim", string(sim.OpenStack), "imitate `KIND`: openstack or rackspace")
		completeWith(flags, "sim", simulation.Dialects...)
		var builds sim.Spread
		flags.DurationVar(&builds.Least, "build-time", simulation.BuildTime, "how long a server takes to build")
		flags.DurationVar(&builds.Most, "longest-build", 0, "spread the builds from --build-time up to this, by the server's name")
		flags.Uint64Var(&builds.Seed, "seed", 0, "choose another such spread")
		flags.DurationVar(&config.Latency, "latency", 0, "how long each request takes")
		provide := flags.StringArray("provide", nil, "also have `KIND=NAME`, such as glance.image=debian")
		return func(a *app, operands []string) error {
			if operands[0] != "serve" || !slices.Contains(simulation.Dialects, config.Dialect) {
				return usagef("the usage is stackc sim serve [--sim=openstack|rackspace]")
			}
			if builds.Most != 0 && builds.Most < builds.Least {
				return usagef("--longest-build is shorter than --build-time")
			}
			config.TaskTime = builds.BuildTimes
			server, err := sim.Start(config)
			if err != nil {
				return err
			}
			return errors.Join(a.serve(server, *provide, *cloudsFile), server.Close())
		}
	},
}

func (a *app) serve(server *sim.Cloud, provide []string, cloudsFile string) error {
	interrupts := a.CatchInterrupts()
	for _, pair := range provide {
		kind, name, ok := strings.Cut(pair, "=")
		if !ok {
			return usagef("--provide takes KIND=NAME, such as glance.image=debian")
		}
		if err := server.Provide(kind, name); err != nil {
			return err
		}
	}
	if cloudsFile == "" {
		a.out.Printf("%s", server.CloudsYAML())
	} else if err := writeCloudsFile(cloudsFile, server.CloudsYAML()); err != nil {
		return err
	}
	a.err.Printf("The simulator is at %s until Ctrl-C.\n", server.Credentials().AuthURL)
	<-interrupts
	return nil
}

// writeCloudsFile overwrites only a file of its own, and never one that holds
// someone's real credentials.
func writeCloudsFile(path, cloudsYAML string) error {
	const header = "# Written by stackc sim serve.\n"
	if present, _ := os.ReadFile(path); len(present) > 0 && !strings.HasPrefix(string(present), header) {
		return usagef("%s is not the simulator's, and would be overwritten; name another file", path)
	}
	return os.WriteFile(path, []byte(header+cloudsYAML), 0o600)
}
