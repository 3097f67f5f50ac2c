package apply_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/internal/rig"
	"github.com/stackc/stackc/runtime/state"
)

var sequences = flag.Int("sequences", 100, "how many random sequences of edits to try")

// subject is a chaos.Subject whose cloud also has one stranger's object.
type subject struct {
	*rig.Rig
	random *rand.Rand
}

func (subject) Template(k chaos.Knobs) string {
	lb := []string{"lb", "front", "lb"}[k[13]]
	return fmt.Sprintf(`
resource token: T::Random { salt = "%d" }
resource net: T::Net {
  cidr = "%d"
  name = "%d"
}
group old: T::Legacy {
  @count = %d
  label  = "label%d"
}
group ports: T::Port {
  @count  = %d
  network = net.id
  address = "${index}-%d"
}
group nodes: T::Server {
  @each     = ports
  @batch    = %d
  port      = ports[key].id
  image     = "%d"
  user_data = "%d ${token.value}"
}
group workers: "./worker.kdsl" {
  @count  = %d
  network = %s
  flavor  = "%d"
}
resource %s: T::Server {
  @was        = %q
  @condition  = %v
  @depends_on = [nodes, workers]
  name        = nodes["0"].ip
}
output ips { value = nodes.ip }
`, k[0], k[1], k[2], k[3]+1, k[4], k[5]+1, k[6], k[7]+1, k[8], k[9], k[10], []string{"net.id", "old[0].id", `""`}[k[11]], k[12],
		lb, map[string]string{"lb": "front", "front": "lb"}[lb], k[13] < 2)
}

const worker = `
param network: string {}
param flavor: string {}
resource server: T::Server {
  network = param.network
  flavor  = param.flavor
}
resource alias: T::Net { name = server.ip }
`

// spoiler disturbs the calls of one run. Once the run is dead, none reaches the cloud.
type spoiler struct {
	*chaos.Fuse
	mu     sync.Mutex
	random *rand.Rand
}

func (c *spoiler) call(call rig.Call) rig.Fault {
	c.mu.Lock()
	defer c.mu.Unlock()
	var delay time.Duration
	switch {
	case !slices.Contains([]string{"create", "update", "delete"}, call.Verb):
		if c.Blown() || c.random.IntN(40) == 0 {
			return rig.Fault{Err: rig.ErrInDoubt}
		}
		return rig.Fault{}
	case call.Verb == "create" && call.Object.Type != "T::Legacy":
		// Without a marker, a twin that comes after the search cannot be told from a stranger's.
		delay = []time.Duration{0, 0, 3 * time.Second, 15 * time.Second, 50 * time.Second}[c.random.IntN(5)]
	}
	if dead, lands := c.Step(); dead {
		return rig.Fault{Err: rig.ErrInDoubt, Lands: lands, Delay: delay}
	}
	faults := []rig.Fault{{Err: rig.ErrRefused}, {Err: rig.ErrInDoubt}, {Err: rig.ErrInDoubt, Lands: true, Delay: delay}, {Breaks: true}}
	if i := c.random.IntN(30); i < len(faults) {
		return faults[i]
	}
	return rig.Fault{}
}

func (r subject) RunBadly(template string) {
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	c := &spoiler{Fuse: chaos.NewFuse(r.random, 50, kill), random: rand.New(rand.NewPCG(r.random.Uint64(), 0))}
	r.Cloud.Fault, r.Store.Fault = c.call, c.Write
	_ = r.Run(ctx, template) // it may fail in any way
	kill()
	synctest.Wait() // lets its goroutines end
	r.Cloud.Fault, r.Store.Fault = nil, nil
}

// Converge runs a template until what was on its way has arrived, and checks the result.
func (r subject) Converge(template string) {
	r.Helper()
	if err := r.Try(template); err != nil {
		// Only what the bad runs set going can spoil a run now.
		r.Logf("the first good run: %v", err)
	}
	time.Sleep(time.Minute)
	r.Deploy(template)
	stack := r.State()
	inCloud := map[string]rig.Object{}
	for _, o := range r.Cloud.Objects() {
		inCloud[o.ID] = o
	}
	recorded := map[graph.Address]state.Object{}
	for _, o := range stack.Objects() {
		if recorded[o.Address] = o; o.Phase != state.Current {
			r.Fatalf("%s is %s", o.Address, o.Phase)
		}
	}
	planned := 0
	if template != rig.Destroy {
		for _, op := range r.Expect(template).Operations {
			if op.Node == nil || op.Node.Kind != graph.Resource || op.Type == "T::Random" {
				continue
			}
			planned++
			if o := inCloud[recorded[op.Address].ID]; o.Broken || !value.Equal(o.Inputs, op.Inputs) {
				r.Fatalf("%s is %s in the cloud, want %s", op.Address, o.Inputs.JSON(), op.Inputs.JSON())
			}
		}
	}
	r.Holds(planned + 1)
}

func (r subject) Meddle() {
	objects := r.Cloud.Objects()
	if o := objects[r.random.IntN(len(objects))]; strings.HasSuffix(o.Type, "Server") && r.random.IntN(2) == 0 {
		r.Cloud.Remove(o.ID)
	}
}

func TestAnyCrashConverges(t *testing.T) {
	for seed := range *sequences {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rig.Test(t, func(r *rig.Rig) { trySequence(r, rand.New(rand.NewPCG(uint64(seed), 0))) })
		})
	}
}

func trySequence(r *rig.Rig, random *rand.Rand) {
	r.Modules = map[string]string{"worker.kdsl": worker}
	stranger := r.Cloud.Add(rig.Object{Type: "T::Legacy", Inputs: value.Map(value.Entry{Key: "label", Value: value.String("label0")})})
	chaos.Sequence(random, subject{r, random})
	if left := r.Cloud.Objects()[0].ID; left != stranger || len(r.State().Joins()) > 0 {
		r.Errorf("what is left is %s, and the joins %v", left, r.State().Joins())
	}
}
