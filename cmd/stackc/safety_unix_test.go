//go:build unix

package main

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stackc/stackc/stdlib/sim"
)

// A limit on the size of files fails a write as a full disk does, and needs no root.
func TestFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	template := `group nodes: OS::Nova::Server { @count = 6, name = "n", flavor = "m1.tiny", image = "cirros", user_data = "` +
		strings.Repeat("x", 9000) + `" }
resource last: OS::Nova::Server { @depends_on = [nodes], name = "z", flavor = "m1.tiny", image = "cirros", user_data = "` +
		strings.Repeat("x", 45000) + `" }`
	midway := false
	for _, blocks := range []string{"0", "40", "130", "260", "520"} {
		p, cloud := simulated(t, sim.Config{})
		p.write("stack.kdsl", template)
		r := p.command("deploy", "stack.kdsl", "--rollback")
		r.Path, r.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f $0 && exec "$@"`, blocks}, r.Args...)
		if p.launch(r).Wait() != nil {
			if got := r.stderr.String(); r.ProcessState.ExitCode() != 1 || !strings.Contains(got, "cannot save the state") || !strings.Contains(got, "too large") {
				t.Errorf("with %s blocks:\n%s", blocks, got)
			}
			midway = midway || len(cloud.Inventory().Servers) > 0
		}
		p.stackc("deploy", "stack.kdsl")
		requireServers(t, cloud, "n", "n", "n", "n", "n", "n", "z")
	}
	if !midway {
		t.Error("the disk never filled in the middle of a deploy")
	}
}

func TestInterruptStartsNoRollback(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("stack.kdsl", twoInARow)
	started := make(chan *run, 1)
	cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers$", Skip: 1, Status: http.StatusBadRequest, Hook: func(sim.Request) {
		deploy := <-started
		_ = deploy.Process.Signal(os.Interrupt)
		deploy.stderr.await("Stopping")
	}})
	deploy := p.start("deploy", "stack.kdsl", "--rollback")
	started <- deploy
	p.wait(deploy, 1)
	requireServers(t, cloud, "first")
}
