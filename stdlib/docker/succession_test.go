package docker_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
)

// running takes one request, since a deploy may be removing containers meanwhile.
func (b *bench) running() []string { return b.containers(container.StateRunning) }

// overlaps reports whether a deploy starts a container while another runs.
func (b *bench) overlaps(template string) bool {
	b.Helper()
	var overlapped atomic.Bool
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/start") && len(b.running()) > 0 {
			overlapped.Store(true)
		}
		return send.RoundTrip(r)
	}
	b.deploy(template, "*")
	b.meddle = nil
	return overlapped.Load()
}

func sharedData(b *bench) {
	volume := `volumes = [{ host_path = "` + b.TempDir() + `", container_path = "/data" }]`
	version := func(n string) string { return trackedImage + box(`name = null`, volume, `env = ["V=`+n+`"]`) }
	b.deploy(version("1"), "*")
	b.equal("whether two versions ran on one volume", b.overlaps(version("2")), false)

	old := b.running()
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/start") && !strings.Contains(r.URL.Path, old[0]) {
			land(r, send)
			return nil, errors.New("connection reset")
		}
		return send.RoundTrip(r)
	}
	b.fails(version("3"), "cannot start the container")
	b.equal("what runs after a start whose answer was lost", b.running(), old)
	b.meddle = nil
	b.destroy()
	b.isEmpty()
}

func TestOnlyWritersOfOnePlaceTakeTurns(t *testing.T) {
	t.Parallel()
	mount := func(source string) string { return `volumes = [{ container_path = "/data", ` + source + ` }]` }
	for _, c := range []struct {
		before, after string
		overlap       bool
	}{
		{mount(`volume_name = "db"`), mount(`volume_name = "db"`), false},
		{mount(`host_path = "/srv/"`), mount(`host_path = "/srv/db"`), false},
		{`volumes = [{ from_container = "data" }]`, `volumes = [{ from_container = "data" }]`, false},
		{`devices = [{ host_path = "/dev/vdb" }]`, `devices = [{ host_path = "/dev/vdb" }]`, false},
		{mount(`volume_name = "db"`), mount(`volume_name = "db2"`), true},
		{mount(`host_path = "/srv"`), mount(`host_path = "/srv", read_only = true`), true},
		{mount(""), mount(""), true},
	} {
		b, _, _ := simulated(t)
		b.deploy(box(`name = null`, `image = "IMAGE"`, c.before), "create box")
		b.equal("the overlap of "+c.before+" and "+c.after, b.overlaps(box(`name = null`, `image = "IMAGE"`, c.after, `user = "1"`)), c.overlap)
	}
}

func TestWhatACrashLeftRunningMakesWay(t *testing.T) {
	t.Parallel()
	version := func(n string) string {
		return box(`name = null`, `image = "IMAGE"`, `volumes = [{ container_path = "/data", volume_name = "db" }]`, `user = "`+n+`"`)
	}
	for _, next := range []string{"1", "3"} {
		b, _, _ := simulated(t)
		b.deploy(version("1"), "create box")
		b.crashAt(http.MethodPost, "/start", true)
		b.fails(version("2"), "")
		b.equal("whether version "+next+" ran beside another", b.overlaps(version(next)), false)
		b.equal("the numbers of containers", []int{len(b.containers()), len(b.running())}, "[1 1]")
	}
}

func TestAPredecessorMayGoBeforeItHasMadeWay(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"/rename", "/stop"} {
		b, _, _ := simulated(t)
		b.deploy(box(`image = "IMAGE"`), "create box")
		old := b.inspect(b.name).ID
		var removed atomic.Bool
		b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, old+step) {
				_, err := b.api.ContainerRemove(r.Context(), old, client.ContainerRemoveOptions{Force: true})
				removed.Store(err == nil)
			}
			return send.RoundTrip(r)
		}
		b.deploy(box(`image = "IMAGE"`, `user = "1"`), "replace box")
		b.equal("after a removal at "+step, []any{removed.Load(), b.running()}, "[true ["+b.inspect(b.name).ID+"]]")
	}
}

func TestFailedSuccessorGivesTheNameBack(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	// The plan cannot see that the name stays the same.
	template := func(more ...string) string {
		return trackedImage + box(append(more, `name = starts_with(image.id, "sha256:") ? "NAME" : "other"`)...)
	}
	b.deploy(template(), "*")
	old := b.inspect(b.name).ID
	b.ok(b.push(b.image))
	b.fails(template(`command = ["false"]`), "exited at once")
	b.equal("the container with the name", b.inspect(b.name).ID, old)
}
