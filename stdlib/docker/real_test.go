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
	removeNewImages(t, (&bench{lab: l}).engineAt(l.address))
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, l)
			defer func() {
				for _, id := range b.containers() {
					must(b.api.ContainerRemove(b.Context(), id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true}))
				}
			}()
			test(b)
		})
	}
}

// removeNewImages removes in the end what the tests leave, on purpose or by failing.
func removeNewImages(t *testing.T, api *client.Client) {
	list := func() []image.Summary {
		return must(api.ImageList(context.Background(), client.ImageListOptions{})).Items
	}
	before := list()
	t.Cleanup(func() {
		for _, now := range list() {
			if !slices.ContainsFunc(before, func(old image.Summary) bool { return old.ID == now.ID }) {
				must(api.ImageRemove(context.Background(), now.ID, client.ImageRemoveOptions{}))
			}
		}
	})
}
