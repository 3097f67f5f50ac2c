//go:build docker

package docker_test

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/spec/shared"
)

func TestContractOnRealDocker(t *testing.T) {
	named := shared.DockerLab(t)
	engine := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", strings.TrimPrefix(named.Host, "unix://"))
	}}
	l := lab{
		address: named.Host, registry: named.Registry,
		push: func(name string) error { return named.Push(name[strings.LastIndex(name, ":")+1:]) },
		transport: func(address string) http.RoundTripper {
			if address == "" {
				return http.DefaultTransport
			}
			return engine
		},
	}
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, l)
			before := b.images()
			defer b.sweep(before)
			test(b)
		})
	}
}

func (b *bench) images() []image.Summary {
	return must(b.api.ImageList(b.Context(), client.ImageListOptions{})).Items
}

// sweep removes what a test has left, on purpose or by failing.
func (b *bench) sweep(before []image.Summary) {
	for _, id := range b.containers() {
		must(b.api.ContainerRemove(b.Context(), id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true}))
	}
	for _, now := range b.images() {
		if !slices.ContainsFunc(before, func(old image.Summary) bool { return old.ID == now.ID }) {
			must(b.api.ImageRemove(b.Context(), now.ID, client.ImageRemoveOptions{}))
		}
	}
}
