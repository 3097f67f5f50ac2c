package docker_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/stdlib/sim"
)

var sequences = flag.Int("sequences", 10, "how many random sequences of edits to try")

func TestAnyCrashConverges(t *testing.T) {
	for seed := range *sequences {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			// Its listener would keep the fake clock from moving.
			server := must(sim.Start(sim.Config{}))
			defer server.Close() //nolint:errcheck // It keeps nothing.
			engines := must(server.OpenDocker())
			synctest.Test(t, func(t *testing.T) {
				b := newBench(t, lab{address: "unix:///simulated.sock", registry: "registry.example", transport: engines.Transport, push: engines.Push})
				defer time.Sleep(2 * time.Hour) // lets what was abandoned end
				s := subject{b, rand.New(rand.NewPCG(uint64(seed), 0))}
				chaos.Sequence(s.random, s)
			})
		})
	}
}

// subject is a chaos.Subject.
type subject struct {
	*bench
	random *rand.Rand
}

func (subject) Template(k chaos.Knobs) string {
	names := []string{`name = "NAME"`, `name = "NAME-2"`, `name = null`}
	ports := []string{"", `ports = [{ internal = 80, external = 80 }]`, `ports = [{ internal = 80, external = 80, ip = "127.0.0.1" }]`}
	restarts := []string{"", `restart = "always"`, `restart = "on-failure"`}
	return trackedImage + box(uploads, `network_mode = "bridge"`, names[k[0]], ports[k[1]], restarts[k[2]], fmt.Sprintf(`user = "%d"`, k[3]+k[4])) +
		fmt.Sprintf("group more: Docker::Container {\n@count = %d\nimage = image.id\nenv = [\"BOX=${box.ip_address}\"]\n%s\n}", k[5]+k[6], uploads)
}

func (s subject) RunBadly(template string) {
	fuse, lose := chaos.NewFuse(s.random, 25, func() {}), chaos.NewFuse(s.random, 25, func() {})
	s.meddle = func(r *http.Request, send http.RoundTripper, kill func()) (*http.Response, error) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			return send.RoundTrip(r)
		}
		dead, lands := fuse.Step()
		lost := false
		if !dead && !lose.Blown() {
			lost, lands = lose.Step()
		}
		if !dead && !lost {
			return send.RoundTrip(r)
		}
		if lands {
			land(r, send)
		}
		if dead {
			kill()
		}
		return nil, errors.New("connection reset")
	}
	changes, err := s.run(template)
	s.Logf("a bad run (killed: %v): %s: %v", fuse.Blown(), changes, err)
	synctest.Wait()
	s.meddle = nil
}

func (s subject) Converge(template string) {
	s.deploy(template, "*")
	recorded := map[string]bool{}
	for _, o := range s.stack().Objects() {
		recorded[o.Attributes.Get("id").Text()] = true
	}
	containers, images := s.containers(), must(s.api.ImageList(s.Context(), client.ImageListOptions{})).Items
	for _, id := range containers {
		s.equal("a container", []any{recorded[id], s.inspect(id).State.Running, s.file(id, "/key")}, `[true true 600 "k"]`)
	}
	for _, image := range images {
		s.equal("whether an image is recorded", recorded[image.ID], true)
	}
	s.equal("the number of objects", len(containers)+len(images), len(recorded))
}

func (s subject) Meddle() {
	all := s.containers()
	switch id := all[s.random.IntN(len(all))]; s.random.IntN(4) {
	case 0:
		must(s.api.ContainerRemove(s.Context(), id, client.ContainerRemoveOptions{Force: true}))
	case 1:
		must(s.api.ContainerStop(s.Context(), id, client.ContainerStopOptions{}))
	default:
		s.ok(s.push(s.image))
	}
}
