package openstack

import (
	"context"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// ServersBy returns the ids of the project's servers, each under all of its keys.
func (s *Session) ServersBy(ctx context.Context, keys func(server value.Value) []string) (map[string][]string, error) {
	servers, err := s.List(ctx, Compute, rest.Call{What: "list each server", Path: []string{"servers", "detail"}, Reply: "servers"})
	ids := map[string][]string{}
	for _, server := range servers {
		for _, key := range keys(server) {
			ids[key] = append(ids[key], server.Get("id").Text())
		}
	}
	return ids, err
}

// ServerOf returns the id of the server that a port is on, or "".
func ServerOf(port value.Value) string {
	if !strings.HasPrefix(port.Get("device_owner").Text(), "compute:") {
		return ""
	}
	return port.Get("device_id").Text()
}

// ServerIsGone reports whether Nova says so. The ports of such a server can outlive it for a moment.
func (s *Session) ServerIsGone(ctx context.Context, id string) bool {
	server, err := Collection{Session: s, Kind: Servers}.Fetch(ctx, id, 0)
	return err == nil && (server.IsNull() || server.Get("status").Text() == "DELETED")
}
