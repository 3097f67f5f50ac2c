package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/sim"
)

// demoBuildTime is long enough to see what waits for what.
const demoBuildTime = 300 * time.Millisecond

var dialects = []sim.Dialect{sim.OpenStack, sim.Rackspace}

// simulator is the ordinary client, talking to a cloud inside this process.
type simulator struct {
	*cloud.Site
	server *sim.Cloud
}

func startSimulator(dialect sim.Dialect, store state.Folder, changes bool, scope docker.Scope, options cloud.Options) (connection, error) {
	config := sim.Config{Dialect: dialect, Dir: filepath.Join(string(store), "cloud"), BuildTime: demoBuildTime, PortDNS: true}
	if changes {
		if err := store.Create(); err != nil {
			return nil, err
		}
	} else if _, err := os.Stat(config.Dir); err != nil {
		config.Dir = "" // a look at a cloud that was never used leaves nothing behind
	}
	server, err := sim.Start(config)
	if err != nil {
		return nil, err
	}
	engines, err := server.OpenDocker()
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	options.CloudsYAML = server.CloudsYAML()
	site := cloud.New(options).Site(scope, docker.Options{Getenv: simulatedEnvironment, Transport: engines.Transport, Settle: time.Nanosecond}, changes)
	// The simulator goes by its kind, since its port differs in each run.
	site.Rename = func(target driver.Target) driver.Target {
		target.Cloud = simulatorName(dialect)
		return target
	}
	return &simulator{Site: site, server: server}, nil
}

// simulatedEnvironment keeps the user's engine, certificates and logins out of a simulation.
func simulatedEnvironment(name string) string {
	if name == "DOCKER_HOST" {
		return "unix:///simulated/docker.sock"
	}
	return ""
}

func simulatorName(dialect sim.Dialect) string { return "the " + string(dialect) + " simulator" }

func (s *simulator) Close() error { return s.server.Close() }

var simCommand = command{
	name:     "sim",
	operands: "serve",
	summary:  "Run the simulator on loopback, for benchmarks and other clients.",
	example:  "stackc sim serve --clouds-file clouds.yaml --build-time 5s",
	define: func(flags *pflag.FlagSet) action {
		var config sim.Config
		cloudsFile := flags.String("clouds-file", "", "write a clouds.yaml, whose cloud is sim, to `FILE` (default: standard output)")
		flags.StringVar((*string)(&config.Dialect), "sim", string(sim.OpenStack), "imitate `KIND`: openstack or rackspace")
		var builds sim.Spread
		flags.DurationVar(&builds.Least, "build-time", demoBuildTime, "how long a server takes to build")
		flags.DurationVar(&builds.Most, "longest-build", 0, "spread the builds from --build-time up to this, by the server's name")
		flags.Uint64Var(&builds.Seed, "seed", 0, "choose another such spread")
		flags.DurationVar(&config.Latency, "latency", 0, "how long each request takes")
		provide := flags.StringArray("provide", nil, "also have `KIND=NAME`, such as glance.image=debian")
		return func(a *app, operands []string) error {
			if operands[0] != "serve" || !slices.Contains(dialects, config.Dialect) {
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
