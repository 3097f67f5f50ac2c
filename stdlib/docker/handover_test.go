package docker_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

// failedVersion has a replacement that needs the old container's name, and cannot run.
func failedVersion(b *bench) {
	good := trackedImage + box(`upload = [{ file = "/v", content = "1" }]`)
	b.deploy(good, "*")
	old := b.inspect(b.name).ID
	isOldAtWork := func() {
		b.Helper()
		b.equal("what has the name, and what runs", []any{b.inspect(b.name).ID, b.running()}, []any{old, []string{old}})
	}
	b.settle = time.Minute // an exit ends it
	b.fails(trackedImage+box(`command = ["sh", "-c", "exit 3"]`), "exited at once")
	isOldAtWork()
	b.fails(trackedImage+box(`command = ["sh", "-c", "exit 4"]`), "exited at once")
	isOldAtWork()
	b.settle = time.Nanosecond
	b.deploy(good, "delete box")
	isOldAtWork()

	b.equal("whether two ran under one name", b.overlaps(strings.Replace(good, `"1"`, `"2"`, 1)), false)
	b.equal("the result", []any{len(b.containers()), b.file(b.name, "/v")}, `[1 644 "2"]`)
	b.destroy()
	b.isEmpty()
}

func TestFailedVersionLeavesThePortServed(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	version := func(command string) string {
		return box(`name = null`, `image = "IMAGE"`, `network_mode = "bridge"`, `ports = [{ internal = 80, external = 8080 }]`, `command = ["`+command+`"]`)
	}
	b.deploy(version("serve"), "create box")
	old := b.running()
	b.fails(version("false"), "exited at once")
	b.equal("what runs", b.running(), old)
}

func TestCrashInAHandoverIsMadeGood(t *testing.T) {
	t.Parallel()
	version := func(n string) string {
		return box(`image = "IMAGE"`, `network_mode = "bridge"`, `ports = [{ internal = 80, external = 8080 }]`, `upload = [{ file = "/v", content = "`+n+`" }]`)
	}
	for _, at := range []struct{ method, path string }{
		{http.MethodPost, "/rename"}, {http.MethodPost, "/containers/create"}, {http.MethodPut, "/archive"},
		{http.MethodPost, "/stop"}, {http.MethodPost, "/start"}, {http.MethodDelete, ""},
	} {
		for _, next := range []string{"1", "2", "3"} {
			for _, lands := range []bool{true, false} {
				server := must(sim.Start(sim.Config{})) // its listener would keep the fake clock from moving
				engines := must(server.OpenDocker())
				synctest.Test(t, func(t *testing.T) {
					b := newBench(t, lab{address: "unix:///simulated.sock", registry: "registry.example", transport: engines.Transport, push: engines.Push})
					defer time.Sleep(2 * time.Hour) // lets what was abandoned end
					b.deploy(version("1"), "create box")
					b.crashAt(at.method, at.path, lands)
					b.fails(version("2"), "")
					b.meddle = nil
					b.deploy(version(next), "*")
					b.equal("after a crash at "+at.method+" "+at.path+", version "+next,
						[]any{len(b.containers()), b.inspect(b.name).State.Running, b.file(b.name, "/v")}, `[1 true 644 "`+next+`"]`)
				})
				_ = server.Close()
			}
		}
	}
}

func TestNameGoesToAnotherAddress(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	b.deploy(box(`image = "IMAGE"`), "create box")
	b.deploy(strings.Replace(box(`image = "IMAGE"`), "box:", "crate:", 1), "create crate, delete box")
	b.deploy(box(`@was = "crate"`, `image = "IMAGE"`, `user = "1"`), "*")
	b.equal("the result", []any{len(b.containers()), b.inspect(b.name).Config.User}, "[1 1]")
}

func TestDeployCarriesOnAfterAUserFailedToFollow(t *testing.T) {
	t.Parallel()
	version := func(n, command string) string {
		return box(`image = "IMAGE"`, `user = "`+n+`"`) +
			strings.Replace(box(`image = "IMAGE"`, `name = "NAME-user"`, `env = ["BOX=${box.id}"]`, `command = ["`+command+`"]`), "box:", "user:", 1)
	}
	for _, next := range []string{"1", "2", "3"} {
		b, _, _ := simulated(t)
		b.deploy(version("1", "serve"), "create box, create user")
		b.fails(version("2", "false"), "exited at once")
		b.deploy(version(next, "serve"), "*")
		c := b.inspect(b.name)
		b.equal("the result of version "+next, []any{len(b.containers()), len(b.running()), c.Config.User, b.inspect(b.name + "-user").Config.Env[0]},
			[]any{2, 2, next, "BOX=" + c.ID})
	}
}
