// Package simulation is what --sim deploys to: the ordinary client, talking to a
// simulator inside this process. It also does what no cloud would: it provides
// whatever a template expects to exist, and plays the guests.
package simulation

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/sim"
)

// BuildTime is long enough to see what waits for what.
const BuildTime = 300 * time.Millisecond

// Dialects are the clouds that can be simulated.
var Dialects = []sim.Dialect{sim.OpenStack, sim.Rackspace}

// Site is a cloud.Site whose cloud and engines are simulated.
type Site struct {
	*cloud.Site
	server *sim.Cloud
}

// Start starts the simulator that is kept in store. With changes, the caller means to alter it.
func Start(dialect sim.Dialect, store state.Folder, changes bool, scope docker.Scope, options cloud.Options) (*Site, error) {
	config := sim.Config{Dialect: dialect, Dir: filepath.Join(string(store), "cloud"), BuildTime: BuildTime, PortDNS: true}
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
		target.Cloud = CloudName(dialect)
		return target
	}
	return &Site{Site: site, server: server}, nil
}

// simulatedEnvironment keeps the user's engine, certificates and logins out of a simulation.
func simulatedEnvironment(name string) string {
	if name == "DOCKER_HOST" {
		return "unix:///simulated/docker.sock"
	}
	return ""
}

// CloudName is what a stack knows a simulator by.
func CloudName(dialect sim.Dialect) string { return "the " + string(dialect) + " simulator" }

// Provide gives the simulator whatever a template expects its cloud to have.
func (s *Site) Provide(g *graph.Graph) error { return ProvideTo(s.server, g) }

// Close stops the simulator.
func (s *Site) Close() error { return s.server.Close() }
