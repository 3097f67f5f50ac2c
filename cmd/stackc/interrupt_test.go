//go:build unix

package main

import (
	"context"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/stdlib/sim"
)

const twoInARow = `
resource first: OS::Nova::Server { name = "first", flavor = "m1.tiny", image = "cirros" }
resource second: OS::Nova::Server { name = "second", flavor = "m1.tiny", image = "cirros", user_data = first.id }
`

// heldDeploy starts a deploy, and returns once its first server exists but the
// answer has not been sent. release sends it.
func heldDeploy(t *testing.T) (p *project, cloud *sim.Cloud, deploy *run, release func()) {
	p, cloud = simulated(t, sim.Config{})
	p.write("stack.kdsl", twoInARow)
	arrived := make(chan struct{})
	held, cancel := context.WithCancel(t.Context())
	cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers$", After: true, Hook: func(sim.Request) {
		close(arrived)
		<-held.Done()
	}})
	deploy = p.start("deploy", "stack.kdsl")
	<-arrived
	return p, cloud, deploy, cancel
}

func requireServers(t *testing.T, cloud *sim.Cloud, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, serverNames(cloud)); diff != "" {
		t.Fatalf("servers (-want +got):\n%s", diff)
	}
}

func TestKillLeavesNoTwin(t *testing.T) {
	t.Parallel()
	p, cloud, deploy, release := heldDeploy(t)
	_ = deploy.Process.Kill()
	p.wait(deploy, -1)
	release()
	p.stackc("deploy", "stack.kdsl")
	requireServers(t, cloud, "first", "second")
}

func TestKillLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	p, cloud, deploy, release := heldDeploy(t)
	_ = deploy.Process.Kill()
	p.wait(deploy, -1)
	release()
	p.stackc("destroy", "--yes")
	requireServers(t, cloud)
}

func TestInterruptRecordsWhatIsInFlight(t *testing.T) {
	t.Parallel()
	p, cloud, deploy, release := heldDeploy(t)
	if err := deploy.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	deploy.stderr.await("Stopping")
	release()
	p.wait(deploy, 1)
	requireServers(t, cloud, "first")
	if status := p.stackc("status", "--json").stdout.String(); !strings.Contains(status, cloud.Inventory().Servers[0].ID) {
		t.Errorf("the server is not recorded:\n%s", status)
	}
	p.stackc("deploy", "stack.kdsl")
	requireServers(t, cloud, "first", "second")
}

func TestSecondInterruptStopsAtOnce(t *testing.T) {
	t.Parallel()
	p, cloud, deploy, release := heldDeploy(t)
	_ = deploy.Process.Signal(os.Interrupt)
	deploy.stderr.await("Stopping")
	_ = deploy.Process.Signal(os.Interrupt)
	p.wait(deploy, 1)
	release()
	p.stackc("deploy", "stack.kdsl")
	requireServers(t, cloud, "first", "second")
}

func TestSecondDeployIsToldWhoHoldsTheLock(t *testing.T) {
	t.Parallel()
	p, cloud, deploy, release := heldDeploy(t)
	if refusal := p.wait(p.start("deploy", "stack.kdsl"), 1).stderr.String(); !strings.Contains(refusal, strconv.Itoa(deploy.Process.Pid)) {
		t.Errorf("the holder is not named: %s", refusal)
	}
	p.stackc("status")
	release()
	p.wait(deploy, 0)
	requireServers(t, cloud, "first", "second")
}
