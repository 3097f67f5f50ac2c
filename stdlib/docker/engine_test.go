package docker_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/stdlib/sim"
)

const elsewhere = "tcp://elsewhere.example:2375"

func countOn(api *client.Client) int {
	return len(must(api.ContainerList(context.Background(), client.ContainerListOptions{All: true})).Items)
}

// silence makes every engine fail to answer for as long as down says so.
func (b *bench) silence(down func() bool) {
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if !strings.HasPrefix(r.URL.Path, "/v2/") && down() {
			return nil, errors.New("no route to host")
		}
		return send.RoundTrip(r)
	}
}

func TestDockerHostMovesNothing(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	b.deploy(trackedImage+box(), "*")
	for _, host := range []string{"", elsewhere} {
		b.env["DOCKER_HOST"] = host
		b.deploy(trackedImage+box(), "")
	}
	b.fails(trackedImage+box(`user = "1"`), "this stack uses the Docker engine at "+b.address, "DOCKER_HOST is "+elsewhere)
	b.destroy()
	b.isEmpty()
	b.equal("the number of containers elsewhere", countOn(b.engineAt(elsewhere)), 0)
}

func TestLostCreateIsLookedForWhereItWasSent(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	b.crashAt(http.MethodPost, "/containers/create", true)
	b.fails(trackedImage+box(), "")
	b.env["DOCKER_HOST"] = elsewhere
	b.silence(func() bool { return true })
	b.fails(chaos.Destroy, b.address+" does not answer")
	b.meddle = nil
	b.destroy()
	b.isEmpty()
}

func TestAnotherEngineAtTheAddressIsRefused(t *testing.T) {
	t.Parallel()
	b, engines, _ := simulated(t)
	b.deploy(trackedImage+box(), "*")
	b.ok(engines.Reinstall(b.address))
	for _, template := range []string{trackedImage + box(), chaos.Destroy} {
		b.fails(template, "is not the one that this stack used", "state forget")
	}
	b.equal("the number of records", len(b.stack().Objects()), 2)
}

func TestEngineMustBeNamed(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	for host, words := range map[string]string{"": "no Docker engine is named", "ssh://me@host": "ssh -L", "tcp://me:secret@host": "must be tcp://HOST:PORT"} {
		b.env["DOCKER_HOST"] = host
		b.fails(box(`image = "IMAGE"`), words)
	}
	b.env["DOCKER_HOST"] = b.address
	b.silence(func() bool { return true })
	b.fails(box(`image = "IMAGE"`), "does not answer")
	b.equal("whether a state was begun", b.stack().Exists(), false)
}

func TestMoveToAnotherEngine(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	b.deploy(box(`image = "IMAGE"`), "create box")
	b.deploy(box(`image = "IMAGE"`, `engine = "`+elsewhere+`"`), "replace box")
	b.equal("the numbers of containers", []int{countOn(b.api), countOn(b.engineAt(elsewhere))}, "[0 1]")
}

func TestAnotherCopyOfTheStackIsRefused(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	b.deploy(box(`image = "IMAGE"`), "create box")
	b.store = chaos.Store{}
	b.fails(box(`image = "IMAGE"`), "whose state is somewhere else")
}

const host = `
resource host: OS::Nova::Server {
  flavor   = "m1.small"
  image    = "coreos"
  networks = [{ network = "private" }]
}
output engine { value = "tcp://${host.first_address}:2375" }
output server { value = host.id }
`

var onHost = host + box(`image = "IMAGE"`, `engine = "tcp://${host.first_address}:2375"`)

func withCloud(t *testing.T) (*bench, *sim.Docker, *sim.Cloud) {
	b, engines, server := simulated(t)
	b.cloud.CloudsYAML = server.CloudsYAML()
	return b, engines, server
}

func TestEngineOnAServerOfTheStack(t *testing.T) {
	t.Parallel()
	b, engines, server := withCloud(t)
	var tries atomic.Int32
	b.silence(func() bool { return tries.Add(1) <= 2 })
	b.deploy(onHost, "create box, create host")
	address := b.output("engine").Text()
	b.equal("the number of containers on the server", countOn(b.engineAt(address)), 1)

	// A server that is there may have its containers still.
	b.silence(func() bool { return true })
	b.fails(onHost, "does not answer")

	b.meddle = nil
	b.ok(engines.Reinstall(address)) // as a rebuild does
	b.deploy(onHost, "create box")

	server.Do(sim.Compute, http.MethodDelete, "/servers/"+b.output("server").Text(), "")
	b.ok(engines.Reinstall(address))
	b.silence(func() bool { return len(server.Inventory().Servers) == 0 })
	b.deploy(onHost, "create box, create host")

	b.silence(func() bool { return true })
	b.destroy()
	b.equal("what is left", []int{len(server.Inventory().Servers), len(b.stack().Objects())}, "[0 0]")
}

func TestEngineThatNeverStarts(t *testing.T) {
	t.Parallel()
	b, _, _ := withCloud(t)
	b.silence(func() bool { return true })
	b.fails(strings.Replace(onHost, "engine = ", "@timeout = 1\nengine = ", 1), "box")
	b.equal("the number of records, of which the container needs none", len(b.stack().Objects()), 1)
}

func TestContainersAloneBindTheStackToNoCloud(t *testing.T) {
	t.Parallel()
	b, _, server := simulated(t)
	alone := box(`image = "IMAGE"`)
	b.deploy(alone, "create box")
	b.fails(alone+"output project { value = stack.project_id }", "cloud")

	b.cloud.CloudsYAML = server.CloudsYAML()
	b.deploy(alone+host, "create host")
	b.equal("the project", b.stack().Target().ProjectID, server.Credentials().ProjectID)
	_, _, other := withCloud(t)
	b.cloud.CloudsYAML = other.CloudsYAML()
	b.fails(alone, "these credentials are for")

	b.cloud.CloudsYAML = server.CloudsYAML()
	b.deploy(alone, "delete host")
	b.cloud.CloudsYAML = ""
	b.destroy()
}

func TestServerThatKeepsItsAddressTakesItsContainersAlong(t *testing.T) {
	t.Parallel()
	b, engines, server := withCloud(t)
	const address = "tcp://10.0.0.77:2375"
	template := func(image, data string) string {
		return `resource host: OS::Nova::Server {
  flavor    = "m1.small"
  image     = "` + image + `"
  user_data = "` + data + `"
  networks  = [{ network = "private", fixed_ip = "10.0.0.77" }]
}
` + box(`image = "IMAGE"`, `engine = "`+address+`"`, `@depends_on = host`)
	}
	b.deploy(template("coreos", "a"), "create box, create host")
	// Each new disk has a new engine, which is slow to answer.
	var mu sync.Mutex
	disk := func() string {
		return fmt.Sprint(server.Inventory().Servers[0].ID, server.Inventory().Servers[0].ImageID)
	}
	last := disk()
	b.silence(func() bool {
		mu.Lock()
		defer mu.Unlock()
		if len(server.Inventory().Servers) == 0 {
			return true
		}
		isNew := disk() != last
		if last = disk(); isNew {
			b.ok(engines.Reinstall(address))
		}
		return isNew
	})
	b.deploy(template("cirros", "a"), "rebuild host, replace box")
	b.deploy(template("cirros", "b"), "replace box, replace host")
	b.equal("the number of containers", countOn(b.engineAt(address)), 1)
}

func TestNothingIsSentOnceTheLockHasLapsed(t *testing.T) {
	b, _, _ := simulated(t)
	b.deploy(`resource box: Docker::Container { image = "IMAGE" }`, "create box")
	b.store.Lapsed = errors.New("the lease has run out")
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			t.Errorf("it sent %s %s", r.Method, r.URL)
		}
		return send.RoundTrip(r)
	}
	b.fails(chaos.Destroy, "the lease has run out")
	b.equal("the number of containers", countOn(b.api), 1)
}
