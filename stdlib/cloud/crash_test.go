package cloud_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/sim"
)

var sequences = flag.Int("sequences", 12, "how many random sequences of edits to try")

// TestAnyCrashConverges drives the real drivers over HTTP, on a fake clock.
func TestAnyCrashConverges(t *testing.T) {
	eachSequence(t, func(s *subject) { chaos.Sequence(s.random, s) })
}

func eachSequence(t *testing.T, test func(*subject)) {
	for seed := range *sequences {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			onFakeClock(t, seed, test)
		})
	}
}

func onFakeClock(t *testing.T, seed int, test func(*subject)) {
	synctest.Test(t, func(t *testing.T) {
		s := newSubject(t, seed)
		defer time.Sleep(time.Hour) // lets what was abandoned end
		test(s)
	})
}

// subject is a chaos.Subject on a simulator.
type subject struct {
	*testing.T
	random    *rand.Rand
	rackspace bool
	wire      *wire
	sim       *sim.Cloud
	store     chaos.Store
	// others is what the cloud had before the stack.
	others sim.Inventory
}

func newSubject(t *testing.T, seed int) *subject {
	s := &subject{T: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), rackspace: seed%3 == 2, wire: newWire()}
	config := sim.Config{
		Listener: s.wire, BuildTime: 2 * time.Second, DeleteTime: time.Second, ResizeTime: time.Second,
		PortLinger: time.Duration(seed%2) * time.Second,
	}
	if s.rackspace {
		// Its own limit of networks a day would end a long sequence.
		config.Dialect, config.RateLimits = sim.Rackspace, []sim.RateLimit{}
		config.Quotas = map[sim.Quota]int{sim.Networks: -1, sim.RAM: -1}
	}
	s.sim = startSim(t, config)
	if s.rackspace {
		s.behindItsBack(http.MethodPost, "/os-networksv2", `{"network": {"label": "lan0", "cidr": "10.9.0.0/24"}}`)
	}
	s.behindItsBack(http.MethodPost, "/servers", `{"server": {"name": "worker-0", "flavorRef": "2", "imageRef": "`+coreOS+`"}}`)
	time.Sleep(time.Minute)
	s.others = s.sim.Inventory()
	return s
}

func (s *subject) behindItsBack(method, path, body string) {
	if status, reply := s.sim.Do(sim.Compute, method, path, body); status >= http.StatusBadRequest {
		s.Fatalf("%s %s: %d %s", method, path, status, reply)
	}
}

func (s *subject) plan(ctx context.Context, c *cloud.Cloud, stack *state.Stack, template string) (*plan.Plan, diag.List) {
	if template == chaos.Destroy {
		return plan.Destroy(ctx, c, stack)
	}
	env := stdlib.Env()
	env.ReadFile = func(string) ([]byte, error) { return []byte(template), nil }
	expand := func(prior func(graph.Address) graph.Membership) (*graph.Graph, diag.List) {
		return compiler.Compile(env, "demo.kdsl", nil, compiler.Options{Mode: compiler.Deploy, StackName: "demo", Prior: prior})
	}
	g, problems := expand(stack.Prior())
	if g == nil {
		s.Fatalf("%v\nin:\n%s", problems, template)
	}
	return plan.Deploy(ctx, c, stack, g, plan.Options{Expand: expand})
}

// process is one run of stackc. Without a fuse it comes to its end.
func (s *subject) process(alive context.Context, fuse *chaos.Fuse, template string, rollback bool) (*plan.Plan, error) {
	c := cloud.New(cloud.Options{CloudsYAML: s.sim.CloudsYAML(), Dial: s.wire.dialer(alive, fuse)})
	stack := must(state.Open(alive, &s.store, "demo", ""))
	defer stack.Close() //nolint:errcheck // a store in memory has nothing to close
	p, problems := s.plan(alive, c, stack, template)
	if p == nil {
		return nil, problems
	}
	before := stack.Snapshot()
	err := apply.Run(alive, c, stack, p, apply.Options{})
	if err != nil && rollback && !errors.Is(err, apply.ErrStopped) {
		if undo, _, err := plan.Rollback(alive, c, stack, p, before); err == nil {
			s.Logf("its rollback: %v", apply.Run(alive, c, stack, undo, apply.Options{}))
		}
	}
	return p, err
}

// doom readies a process that dies at a random step. bury ends it if it has not, and waits until it is still.
func (s *subject) doom() (alive context.Context, fuse *chaos.Fuse, bury func()) {
	alive, kill := context.WithCancel(context.Background())
	fuse = chaos.NewFuse(s.random, []int{8, 25, 100}[s.random.IntN(3)], kill)
	s.store.Fault = fuse.Write
	return alive, fuse, func() {
		kill()
		synctest.Wait()
		s.store.Fault = nil
	}
}

func (s *subject) RunBadly(template string) {
	alive, fuse, bury := s.doom()
	for range s.random.IntN(5) {
		defer s.sim.Inject(s.fault())()
	}
	if s.random.IntN(3) == 0 {
		tasks := s.random.IntN(4)
		s.sim.Configure(func(c *sim.Config) {
			c.Fail = func(task sim.Task, _ sim.Server) string {
				if tasks--; tasks == -1 && task != sim.Delete {
					return "No valid host was found."
				}
				return ""
			}
		})
	}
	_, err := s.process(alive, fuse, template, s.random.IntN(3) == 0 && template != chaos.Destroy)
	s.Logf("a bad run (killed: %v): %v", fuse.Blown(), err)
	bury()
	s.sim.Configure(func(c *sim.Config) { c.Fail = nil })
	s.sim.ClearRequests()
}

func (s *subject) fault() sim.Fault {
	after := s.random.IntN(2) == 0
	throttled := http.StatusTooManyRequests
	if s.rackspace {
		throttled = http.StatusRequestEntityTooLarge
	}
	faults := []sim.Fault{
		{Status: throttled, RetryAfter: "2"},
		{Status: http.StatusInternalServerError, After: after},
		{Status: http.StatusServiceUnavailable, After: after},
		{Status: http.StatusGatewayTimeout, After: after},
		{Drop: true, After: after},
		{Truncate: true, After: after},
		{Hook: func(sim.Request) { s.sim.ExpireTokens() }},
	}
	f := faults[s.random.IntN(len(faults))]
	f.Method = []string{"", http.MethodGet, http.MethodPost, http.MethodPost, http.MethodPut, http.MethodDelete}[s.random.IntN(6)]
	f.Skip, f.Times = s.random.IntN(6), []int{1, 1, 2, 12}[s.random.IntN(4)]
	return f
}

func (s *subject) run(template string) (*plan.Plan, error) {
	alive, exit := context.WithCancel(context.Background())
	defer exit()
	return s.process(alive, nil, template, false)
}

func (s *subject) Converge(template string) {
	if _, err := s.run(template); err != nil {
		// A task that a bad run set going can still end in ERROR.
		s.Logf("the first good run: %v", err)
		if _, err := s.run(template); err != nil {
			s.Fatalf("the second good run: %v\n%s", err, template)
		}
	}
	time.Sleep(time.Minute)
	p, err := s.run(template)
	if err != nil {
		s.Fatalf("the run after a good one: %v", err)
	}
	for _, op := range p.Changes() {
		s.Errorf("after a good run there is still this to do: %s %s: %s", op.Action, op.Address, op.Reason)
	}
	s.holdsExactly(p)
}

func (s *subject) Meddle() {
	ours := slices.Clip(s.sim.Inventory().Servers[len(s.others.Servers):])
	switch server := ours[s.random.IntN(len(ours))]; s.random.IntN(4) {
	case 0:
		s.behindItsBack(http.MethodDelete, "/servers/"+server.ID, "")
	case 1:
		s.behindItsBack(http.MethodPut, "/servers/"+server.ID, `{"server": {"name": "meddled"}}`)
	}
	time.Sleep(time.Minute)
}
