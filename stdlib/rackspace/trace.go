package rackspace

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

var _ driver.Tracer = (*Network)(nil)

// Traces gives each network the servers that have an address under its label.
func (n *Network) Traces(ctx context.Context) (map[string]driver.Trace, error) {
	users, err := n.ServersBy(ctx, func(server value.Value) []string { return server.Get("addresses").Keys() })
	if err != nil {
		return nil, err
	}
	networks, err := n.List(ctx)
	traces := map[string]driver.Trace{}
	for _, network := range networks {
		label := network.Attributes.Get("label").Text()
		traces[network.ID] = driver.Trace{Name: label, Users: users[label]}
	}
	return traces, err
}
