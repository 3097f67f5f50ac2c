package sim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestFaults(t *testing.T) {
	for name, test := range map[string]struct {
		fault  sim.Fault
		status int
		broken bool
		made   int
	}{
		"status before":   {sim.Fault{Status: 503}, 503, false, 0},
		"status after":    {sim.Fault{Status: 503, After: true}, 503, false, 1},
		"drop before":     {sim.Fault{Drop: true}, 0, true, 0},
		"drop after":      {sim.Fault{Drop: true, After: true}, 0, true, 1},
		"truncate before": {sim.Fault{Truncate: true}, 500, true, 0},
		"truncate after":  {sim.Fault{Truncate: true, After: true}, 202, true, 1},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, sim.Config{})
			test.fault.Method, test.fault.Path = "POST", "/servers$"
			c.cloud.Inject(test.fault)
			c.get(c.nova + "/servers")
			c.cloud.ClearRequests()
			r, err := c.try("POST", c.nova+"/servers", c.serverBody(""))
			equal(t, "status", r.status, test.status)
			equal(t, "logged status", c.cloud.Requests()[0].Status, test.status)
			equal(t, "connection broken", err != nil, test.broken)
			equal(t, "servers", len(c.cloud.Inventory().Servers), test.made)
			c.boot("")
		})
	}
}

func TestFaultCountsAndShapes(t *testing.T) {
	c := start(t, sim.Config{})
	c.cloud.Inject(sim.Fault{Path: "/networks$", Skip: 1, Times: 2, Status: 429, RetryAfter: "7"})
	var seen []string
	for range 4 {
		r := c.do("GET", c.neutron+"/networks?name=a", "")
		seen = append(seen, fmt.Sprint(r.status, r.header["Retry-After"]))
	}
	equal(t, "replies", fmt.Sprint(seen), "[200 [] 429 [7] 429 [7] 200 []]")
	equal(t, "count", c.cloud.Count("GET", "/networks$"), 4)
	equal(t, "logged query", c.cloud.Requests()[1].Query.Get("name"), "a")

	remove := c.cloud.Inject(sim.Fault{Times: sim.Always, Status: 500, Message: "on fire"})
	c.do("GET", c.nova+"/servers", "").has("computeFault.message", "on fire")
	c.do("GET", c.neutron+"/ports", "").has("NeutronError.message", "on fire")
	status, _ := c.cloud.Do(sim.Network, "GET", "/ports", "")
	equal(t, "status behind the client's back", status, 200)
	equal(t, "count", c.cloud.Count("", "/ports$"), 1)
	remove()
	c.get(c.nova + "/servers")
}

func TestHookHoldsOneRequestAndNotTheCloud(t *testing.T) {
	c := start(t, sim.Config{})
	held, release, done := make(chan sim.Request), make(chan struct{}), make(chan int)
	c.cloud.Inject(sim.Fault{Method: "POST", After: true, Hook: func(r sim.Request) {
		held <- r
		<-release
	}})
	c.cloud.Inject(sim.Fault{Method: "POST", After: true, Status: 504})
	go func() {
		r, _ := c.try("POST", c.nova+"/servers", c.serverBody(""))
		done <- r.status
	}()
	equal(t, "status that the hook sees", (<-held).Status, 202)
	equal(t, "servers meanwhile", len(c.get(c.nova+"/servers").list("servers")), 1)
	close(release)
	equal(t, "status that the client sees", <-done, 504)
}

func TestRateLimitOnOpenStack(t *testing.T) {
	c := start(t, sim.Config{RateLimits: []sim.RateLimit{{Path: "/flavors", Requests: 1, Per: time.Hour}}})
	c.get(c.nova + "/flavors")
	c.expect(429, "rate-limited", "GET", c.nova+"/flavors", "")
	c.cloud.Advance(time.Hour)
	c.get(c.nova + "/flavors")
}
