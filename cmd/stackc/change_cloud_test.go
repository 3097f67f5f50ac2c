//go:build cloud

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/config"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

var kills = flag.Int("kills", 6, "how many runs to kill on the real cloud")

const changing = `
param count: number { default = 2 }
param image: string { default = "cirros" }
param flavor: string { default = "m1.tiny" }
param version: string { default = "1" }

resource net: OS::Neutron::Net {}
resource subnet: OS::Neutron::Subnet { network = net.id, cidr = "192.168.7.0/24" }
resource port: OS::Neutron::Port { network = net.id, name = "spare-${param.version}" }
group nodes: OS::Nova::Server {
  @count    = param.count
  name      = "node-${index}"
  image     = param.image
  flavor    = param.flavor
  networks  = [{ network = net.id }]
  user_data = "version ${param.version}"
}
`

func (r *realCloud) deploy(params ...string) []string {
	r.write("changing.kdsl", changing)
	args := []string{"deploy", "changing.kdsl", "--stack", r.stack, "--yes", "--existing", "--json"}
	for _, param := range params {
		args = append(args, "-P", param)
	}
	return args
}

func (r *realCloud) destroy() []string {
	return []string{"destroy", "--stack", r.stack, "--yes", "--json"}
}

// servers returns every server of the project by id.
func (r *realCloud) servers() map[string]value.Value {
	settings, err := config.Load(config.Selection{Getenv: r.getenv})
	if err != nil {
		r.Fatal(err)
	}
	session, err := openstack.Open(r.Context(), settings, nil, "stackc-test", nil)
	if err != nil {
		r.Fatal(err)
	}
	all, err := session.List(r.Context(), openstack.Compute, rest.Call{What: "list servers", Path: []string{"servers", "detail"}, Reply: "servers"})
	if err != nil {
		r.Fatal(err)
	}
	servers := map[string]value.Value{}
	for _, server := range all {
		servers[server.Get("id").Text()] = server
	}
	return servers
}

// nodes returns the ids of the stack's servers, in order.
func (r *realCloud) nodes() (ids []string) {
	for _, resource := range r.status() {
		if resource.Status != "ready" {
			r.Fatalf("not ready: %+v", resource)
		}
		if resource.Type == "OS::Nova::Server" {
			ids = append(ids, resource.ID)
		}
	}
	return ids
}

// gained requires that the project has just what it had before, and the stack with that many servers.
func (r *realCloud) gained(before []string, servers int) {
	r.Helper()
	got := map[string]int{}
	now := r.inventory()
	for _, object := range now {
		if !slices.Contains(before, object) {
			got[strings.Fields(object)[0]]++
		}
	}
	want := map[string]int{}
	if servers > 0 {
		want = map[string]int{"OS::Nova::Server": servers, "OS::Neutron::Net": 1, "OS::Neutron::Subnet": 1, "OS::Neutron::Port": servers + 1}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("new objects (-want +got):\n%s", diff)
	}
	if slices.ContainsFunc(before, func(object string) bool { return !slices.Contains(now, object) }) || len(r.nodes()) != servers {
		r.Fatalf("the project had %v and has %v, of which the stack knows %v", before, now, r.status())
	}
}

// kill sends SIGKILL soon after the start of a random one of a run's operations.
// It reports whether the run was still going.
func (r *realCloud) kill(args []string, operations int) bool {
	run := r.start(args...)
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()
	nth := rand.IntN(operations)
	for {
		select {
		case err := <-ended:
			if err != nil {
				r.Fatalf("%v: %v\n%s", args, err, &run.stderr)
			}
			return false
		case <-time.After(5 * time.Millisecond):
		}
		if strings.Count(run.stdout.String(), `"started"`) > nth {
			break
		}
	}
	delay := rand.N(time.Duration(1<<rand.IntN(7)) * 20 * time.Millisecond)
	time.Sleep(delay)
	_ = run.Process.Kill() // it may have ended
	<-ended
	r.Logf("%s: SIGKILL %v after operation %d started; it ended with %v", args[0], delay, nth+1, run.ProcessState)
	return run.ProcessState.ExitCode() == -1
}

func TestKillsOnRealCloud(t *testing.T) {
	r := onRealCloud(t)
	before := r.inventory()
	for killed := 0; killed < *kills; {
		for _, step := range []struct {
			args                []string
			operations, servers int
		}{{r.deploy("version=1"), 5, 2}, {r.deploy("version=2"), 5, 2}, {r.destroy(), 5, 0}} {
			if r.kill(step.args, step.operations) {
				killed++
			}
			r.stackc(step.args...)
			r.gained(before, step.servers)
		}
	}
}

// steps returns the events of a run that start or end work on a server.
func steps(t *testing.T, r *run) (steps []string) {
	for line := range strings.Lines(r.stdout.String()) {
		var e struct{ Event, Action, Address, Type string }
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		if e.Type == "OS::Nova::Server" && (e.Event == "started" || e.Event == "done") {
			steps = append(steps, fmt.Sprintf("%s %s %s", e.Action, e.Address, e.Event))
		}
	}
	return steps
}

func TestChangesOnRealCloud(t *testing.T) {
	r := onRealCloud(t)
	before := r.inventory()
	r.stackc(r.deploy("count=3")...)
	first := r.nodes()

	r.stackc(r.deploy("count=2")...)
	if r.gained(before, 2); !slices.Equal(r.nodes(), first[:2]) {
		t.Fatalf("scaling %v down left %v", first, r.nodes())
	}

	was := r.servers()
	r.stackc(r.deploy("image=coreos")...)
	now := r.servers()
	for _, id := range first[:2] {
		if value.Equal(now[id].Get("image"), was[id].Get("image")) {
			t.Errorf("%s was not rebuilt", id)
		}
	}
	if !slices.Equal(r.nodes(), first[:2]) {
		t.Fatalf("a rebuild of %v left %v", first[:2], r.nodes())
	}

	rolled := steps(t, r.stackc(r.deploy("version=2")...))
	var want []string
	for i := range 2 {
		for _, step := range []string{"replace nodes[%d] started", "replace nodes[%d] done", "delete nodes[%d] started", "delete nodes[%d] done"} {
			want = append(want, fmt.Sprintf(step, i))
		}
	}
	if diff := cmp.Diff(want, rolled); diff != "" {
		t.Errorf("the rolling replacement (-want +got):\n%s", diff)
	}
	r.gained(before, 2)

	r.resize()
	r.stackc(r.destroy()...)
	r.gained(before, 0)
}

// resize holds stackc's word against the cloud's. A cloud with one host may accept a resize and then not make it.
func (r *realCloud) resize() {
	nodes, was := r.nodes(), r.servers()
	run := r.start(r.deploy("flavor=m1.small")...)
	err := run.Wait()
	now := r.servers()
	for _, id := range nodes {
		resized := !value.Equal(now[id].Get("flavor"), was[id].Get("flavor"))
		if resized != (err == nil) || now[id].Get("status").Text() != "ACTIVE" {
			r.Fatalf("stackc ended with %v, and the server is %s\n%s", err, now[id].JSON(), &run.stderr)
		}
	}
	if err != nil && !strings.Contains(run.stderr.String(), "kept the old flavor") {
		r.Fatalf("the failure is not explained:\n%s", &run.stderr)
	}
	r.Logf("the resize:\n%s", &run.stderr)
}

func TestQuotaOnSmallCloud(t *testing.T) {
	if os.Getenv("STACKC_TEST_SMALL_CLOUD") == "" && os.Getenv("CI") == "" {
		t.Skip("set STACKC_TEST_SMALL_CLOUD to a cloud whose project has room for fewer than 8 servers")
	}
	r := onCloudOf(t, "STACKC_TEST_SMALL_CLOUD")
	before := r.inventory()
	refusal := r.wait(r.start(r.deploy("count=8")...), 1).stderr.String()
	if !strings.Contains(refusal, "needs 8 more servers, but the project uses") {
		t.Errorf("the refusal is:\n%s", refusal)
	}
	if diff := cmp.Diff(before, r.inventory()); diff != "" {
		t.Errorf("after the refusal (-before +after):\n%s", diff)
	}
}
