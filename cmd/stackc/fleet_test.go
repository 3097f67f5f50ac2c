package main

import (
	"net/http"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

const (
	fleetSize      = 200
	fleetBuildTime = 5 * time.Second
)

// deployFleet builds independent servers, and returns how long the process ran
// and how often it asked after them.
func deployFleet(t testing.TB, latency time.Duration) (elapsed time.Duration, polls int) {
	p, cloud := simulated(t, sim.Config{BuildTime: fleetBuildTime, Latency: latency})
	p.write("fleet.kdsl", `
		group fleet: OS::Nova::Server {
		  @count   = 200
		  flavor   = "m1.tiny"
		  image    = "cirros"
		  networks = [{ network = "private" }]
		}`)
	start := time.Now()
	p.stackc("deploy", "fleet.kdsl")
	elapsed = time.Since(start)
	servers := cloud.Inventory().Servers
	for _, server := range servers {
		if server.Status != "ACTIVE" {
			t.Errorf("%s is %s", server.Name, server.Status)
		}
	}
	if len(servers) != fleetSize {
		t.Errorf("got %d servers", len(servers))
	}
	return elapsed, cloud.Count(http.MethodGet, "/servers")
}

func TestFleetSharesItsPolls(t *testing.T) {
	t.Parallel()
	if _, polls := deployFleet(t, 0); polls >= 60 {
		t.Errorf("%d servers took %d polling requests", fleetSize, polls)
	}
}

func TestRequestsBeyondOneAServerAreFew(t *testing.T) {
	t.Parallel()
	const servers = 30
	p, cloud := simulated(t, sim.Config{})
	p.write("fleet.kdsl", `
		resource net: OS::Neutron::Net {}
		resource subnet: OS::Neutron::Subnet { network = net.id, cidr = "192.168.0.0/22" }
		group fleet: OS::Nova::Server {
		  @count   = 30
		  flavor   = "m1.tiny"
		  image    = "cirros"
		  networks = [{ network = "private" }, { network = net.id }]
		}`)
	// How many polls there are hangs on the clock, and has a test of its own.
	others := func() int { return cloud.Count("", "") - cloud.Count(http.MethodGet, "/servers") }
	p.stackc("deploy", "fleet.kdsl")
	if n := others() - servers; n > 14 {
		t.Errorf("the deploy took %d requests beside its creates of servers and its polls", n)
	}
	before := cloud.Count("", "")
	p.stackc("plan", "fleet.kdsl", "--exit-code")
	if n := cloud.Count("", "") - before; n > 6 {
		t.Errorf("a plan with nothing to do took %d requests", n)
	}
}

// BenchmarkFleet reports the time of the whole process over that of one build.
func BenchmarkFleet(b *testing.B) {
	for _, latency := range []time.Duration{0, 50 * time.Millisecond} {
		b.Run("latency="+latency.String(), func(b *testing.B) {
			var total time.Duration
			var polls int
			for b.Loop() {
				elapsed, n := deployFleet(b, latency)
				total, polls = total+elapsed, polls+n
			}
			b.ReportMetric(total.Seconds()/float64(b.N)/fleetBuildTime.Seconds(), "x-build-time")
			b.ReportMetric(float64(polls)/float64(b.N), "polls/op")
		})
	}
}
