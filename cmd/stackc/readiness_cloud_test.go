//go:build cloud

package main

import (
	"slices"
	"testing"
	"time"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/swift"
)

// handles lists the stack's handles, whose URLs a real cloud does not show in user data.
func (r *realCloud) handles() []driver.Observation {
	d, err := r.client.Driver(r.Context(), swift.WaitHandleType)
	if err != nil {
		r.Fatal(err)
	}
	all, err := d.List(r.Context())
	if err != nil {
		r.Fatal(err)
	}
	return slices.DeleteFunc(all, func(seen driver.Observation) bool { return seen.Marker.Stack != r.stack })
}

func TestReadinessOnRealCloud(t *testing.T) {
	r := onRealCloud(t)
	r.write("stack.kdsl", signalled+`
resource box: OS::Swift::Container { name = "${stack.name}-${param.version}" }
resource console: OS::Nova::Server { flavor = "m1.tiny", image = "cirros", networks = [{ network = "private" }], ready_when_console = "LAST LINE" }
`)
	old := ""
	for _, version := range []string{"1", "2"} {
		args := []string{"stack.kdsl", "--stack", r.stack, "-P", "name=" + r.stack, "-P", "version=" + version}
		deploy := r.start(append([]string{"deploy", "--yes"}, args...)...)
		var fresh []driver.Observation
		for tries := 0; len(fresh) == 0; tries++ {
			if time.Sleep(300 * time.Millisecond); tries == 200 {
				t.Fatalf("no new handle:\n%s", &deploy.stderr)
			}
			fresh = slices.DeleteFunc(r.handles(), func(seen driver.Observation) bool { return seen.ID == old })
		}
		old = fresh[0].ID
		r.signal(fresh[0].Attributes.Get("endpoint").Text(), `{"data": "version `+version+`"}`)
		r.requireText(&r.wait(deploy, 0).stdout, "version "+version)
		r.stackc(append([]string{"plan", "--exit-code"}, args...)...)
	}
	if r.stackc("destroy", "--stack", r.stack, "--yes"); len(r.handles()) > 0 {
		t.Error("destroy left a handle")
	}
}
