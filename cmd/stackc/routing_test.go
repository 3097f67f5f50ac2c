//go:build unix

package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/stdlib/sim"
)

// routedChain makes one change at a time, so that each can be cut short in turn.
const routedChain = `
resource firewall: OS::Neutron::SecurityGroup { rules = [{ protocol = "icmp" }, { direction = "egress", protocol = "udp" }] }
resource rule: OS::Neutron::SecurityGroupRule { security_group = firewall.id }
resource router: OS::Neutron::Router { @depends_on = [rule], name = "edge", tags = ["t"] }
resource link: OS::Neutron::RouterInterface { router = router.name, subnet = "private-subnet" }
resource gateway: OS::Neutron::RouterGateway { router_id = router.id, network = "public" }
resource port: OS::Neutron::Port { @depends_on = [gateway], network = "private" }
resource floating: OS::Neutron::FloatingIP { @depends_on = [port], floating_network = "public" }
resource association: OS::Neutron::FloatingIPAssociation { floatingip_id = floating.id, port_id = port.id }
`

// The changes that a deploy of routedChain sends, and those that its destroy does.
const chainCreates, chainDeletes = 12, 8

// atChange runs hook when the nth change to Neutron from now has taken effect, before it is answered.
func atChange(cloud *sim.Cloud, n int, hook func()) {
	var changes atomic.Int64
	cloud.Inject(sim.Fault{Path: "^/network/", Times: sim.Always, After: true, Hook: func(request sim.Request) {
		if request.Method != http.MethodGet && changes.Add(1) == int64(n) {
			hook()
		}
	}})
}

func killAtChange(p *project, cloud *sim.Cloud, n int, args ...string) {
	p.Helper()
	started := make(chan *run, 1)
	atChange(cloud, n, func() {
		r := <-started
		_ = r.Process.Kill()
	})
	r := p.start(args...)
	started <- r
	p.wait(r, -1)
}

func chainProject(t *testing.T) (p *project, cloud *sim.Cloud, destroy func()) {
	t.Parallel()
	p, cloud = simulated(t, sim.Config{})
	p.write("stack.kdsl", routedChain)
	before := cloud.Inventory()
	return p, cloud, func() {
		p.stackc("destroy", "--yes")
		if diff := cmp.Diff(before, cloud.Inventory()); diff != "" {
			t.Errorf("left behind:\n%s", diff)
		}
	}
}

func TestRoutingSurvivesAKillAtAnyStep(t *testing.T) {
	for n := 1; n <= chainCreates; n++ {
		t.Run(fmt.Sprint("deploy again after ", n), func(t *testing.T) {
			p, cloud, destroy := chainProject(t)
			killAtChange(p, cloud, n, "deploy", "stack.kdsl")
			p.stackc("deploy", "stack.kdsl")
			p.stackc("plan", "stack.kdsl", "--exit-code")
			killAtChange(p, cloud, min(n, chainDeletes), "destroy", "--yes")
			destroy()
		})
		t.Run(fmt.Sprint("destroy after ", n), func(t *testing.T) {
			p, cloud, destroy := chainProject(t)
			killAtChange(p, cloud, n, "deploy", "stack.kdsl")
			destroy()
		})
	}
}

func TestRoutingSurvivesALostReplyAtEveryStep(t *testing.T) {
	p, cloud, destroy := chainProject(t)
	for _, lost := range [][2]string{
		{"POST", "security-groups$"}, {"POST", "rules$"}, {"DELETE", "rules/"}, {"POST", "routers$"}, {"PUT", "tags$"},
		{"PUT", "add_router_interface"}, {"PUT", "routers/[^/]*$"}, {"POST", "floatingips$"}, {"PUT", "floatingips/"},
		{"PUT", "remove_router_interface"},
	} {
		cloud.Inject(sim.Fault{Method: lost[0], Path: lost[1], After: true, Drop: true})
	}
	p.stackc("deploy", "stack.kdsl")
	p.stackc("plan", "stack.kdsl", "--exit-code")
	destroy()
}
