package nova

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

var _, _ driver.Tracer = KeyPair{}, ServerGroup{}

// Traces gives each pair the servers that were booted with its name.
func (k KeyPair) Traces(ctx context.Context) (map[string]driver.Trace, error) {
	users, err := k.ServersBy(ctx, func(server value.Value) []string { return []string{server.Get("key_name").Text()} })
	if err != nil {
		return nil, err
	}
	pairs, err := k.List(ctx)
	traces := map[string]driver.Trace{}
	for _, pair := range pairs {
		name := pair.Attributes.Get("id").Text()
		traces[pair.ID] = driver.Trace{Name: name, Users: users[name]}
	}
	return traces, err
}

// Traces gives each group its members.
func (g ServerGroup) Traces(ctx context.Context) (map[string]driver.Trace, error) {
	groups, err := g.All(ctx, 0)
	traces := map[string]driver.Trace{}
	for _, group := range groups {
		trace := driver.Trace{Name: group.Get("name").Text()}
		for _, member := range group.Get("members").Items() {
			trace.Users = append(trace.Users, member.Text())
		}
		traces[group.Get("id").Text()] = trace
	}
	return traces, err
}
