package cli

import (
	"context"
	"io"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/simulation"
)

// connection is a cloud that must be closed.
type connection interface {
	driver.Cloud
	io.Closer
	Plan(ctx context.Context, outer driver.Cloud, options plan.Options) (*plan.Plan, diag.List)
}

type realCloud struct{ *cloud.Site }

func (realCloud) Close() error { return nil }

// connect returns the cloud, which logs in when it is first needed, and the Docker
// engines of the stack in scope. With changes, the caller means to alter them.
func (t *target) connect(changes bool, scope docker.Scope) (connection, error) {
	options := cloud.Options{UserAgent: "stackc/" + version(), Region: t.flags.region}
	if t.flags.debug {
		options.Debug = t.Stderr
	}
	if t.flags.sim != "" {
		return simulation.Start(sim.Dialect(t.flags.sim), t.folder(), changes, scope, options)
	}
	options.Name, options.Getenv = t.flags.cloud, t.getenv
	return realCloud{cloud.New(options).Site(scope, docker.Options{Getenv: t.getenv}, changes)}, nil
}

// closeInto closes c, and keeps the first of the errors.
func closeInto(err *error, c io.Closer) {
	if closeErr := c.Close(); *err == nil {
		*err = closeErr
	}
}
