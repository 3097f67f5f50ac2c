package docker_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/state"
)

// answer makes the engines give a status to each request whose path holds part.
func (b *bench) answer(part string, status int, message string) {
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if !strings.Contains(r.URL.Path, part) {
			return send.RoundTrip(r)
		}
		return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(message)), Request: r}, nil
	}
}

// refusal has the engine itself turn a create down, because its image has just gone.
func refusal(b *bench) {
	var creates atomic.Int32
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/containers/create") && creates.Add(1) == 1 {
			must(b.api.ImageRemove(b.Context(), b.image, client.ImageRemoveOptions{}))
		}
		return send.RoundTrip(r)
	}
	b.fails(box(`image = "IMAGE"`), "cannot create the container", "No such image")
	b.equal("the number of creates", creates.Load(), 1)
	b.isEmpty()
}

func TestEngineThatRefusesIsNotTakenForSilent(t *testing.T) {
	t.Parallel()
	b, _, _ := withCloud(t)
	b.answer("/info", http.StatusForbidden, "authorization denied")
	b.fails(strings.Replace(onHost, "engine = ", "@timeout = 60\nengine = ", 1), "cannot use the Docker engine", "authorization denied")
}

func TestOldContainerStaysWhileTheRegistryIsDown(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	b.deploy(box(`image = "IMAGE"`), "create box")
	old := b.running()
	b.answer("/distribution/", http.StatusInternalServerError, "connection refused")
	b.fails(box(`image = "IMAGE-next"`), "cannot pull", "connection refused")
	b.equal("what runs", b.running(), old)
}

func TestDestroyOutlastsTheEngineOfItsServer(t *testing.T) {
	t.Parallel()
	b, _, server := withCloud(t)
	b.deploy(onHost+"resource image: Docker::Image {\nname = \"IMAGE-other\"\nengine = box.engine\n}", "*")
	// The engine answers the plan, and nothing once a delete has begun.
	b.silence(func() bool {
		return slices.ContainsFunc(b.stack().Objects(), func(o state.Object) bool { return o.Deleting })
	})
	_, err := b.run(chaos.Destroy)
	b.ok(err)
	b.equal("what is left", []int{len(server.Inventory().Servers), len(b.stack().Objects())}, "[0 0]")
}
