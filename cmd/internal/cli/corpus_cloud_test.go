//go:build cloud

package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"flag"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/swift"
)

var share = flag.Int("share", 3, "how many public templates to deploy on the real cloud")

// fixtures are what the test cloud has, by kind.
var fixtures = map[string]string{
	"glance.image": "cirros", "nova.flavor": "m1.tiny", "nova.keypair": "lab", "availability_zone": "nova",
	"neutron.network": "private", "neutron.subnet": "private-subnet", "neutron.external_network": "public",
	"neutron.security_group": "default",
}

func TestPublicTemplatesOnRealCloud(t *testing.T) {
	settings := map[string]string{"OS_CLOUD": os.Getenv("STACKC_TEST_CLOUD"), "HOME": os.Getenv("HOME"), "OS_CLIENT_CONFIG_FILE": os.Getenv("OS_CLIENT_CONFIG_FILE")}
	if settings["OS_CLOUD"] == "" {
		t.Fatal("set STACKC_TEST_CLOUD to the cloud of clouds.yaml to test against")
	}
	client := cloud.New(cloud.Options{Getenv: func(name string) string { return settings[name] }})
	all := publicTemplates(t)
	uncovered := map[string]bool{}
	for _, p := range all {
		for _, name := range p.types() {
			uncovered[name] = true
		}
	}
	all = slices.DeleteFunc(all, func(p *publicTemplate) bool { return undeployed[p.File] != "" || !p.fit(t.Context(), client) })
	chosen := mostVaried(all, *share)
	if len(chosen) == 0 {
		t.Fatal("the cloud lacks the fixtures for any template")
	}
	for _, p := range chosen {
		maps.DeleteFunc(uncovered, func(name string, _ bool) bool { return slices.Contains(p.types(), name) })
		t.Run(p.File, func(t *testing.T) {
			t.Parallel()
			p.liveOnCloud(t, client, settings)
		})
	}
	t.Logf("%d of the %d that fit this cloud, which leaves out %v", len(chosen), len(all), slices.Sorted(maps.Keys(uncovered)))
}

func (p *publicTemplate) types() []string {
	var names []string
	if p.graph != nil {
		for _, n := range p.graph.Nodes {
			if n.Type != nil {
				names = append(names, n.Type.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fit points params at the cloud's fixtures, and reports whether that is all the template needs.
func (p *publicTemplate) fit(ctx context.Context, client *cloud.Cloud) bool {
	if p.graph == nil {
		return false
	}
	for _, r := range inProvidingOrder(p.graph.Requirements) {
		for _, param := range p.graph.Params {
			if fixtures[r.Kind] != "" && knownText(param.Value) == r.Name.Text() && knownText(p.params[param.Name]) != fixtures["neutron.external_network"] {
				p.params[param.Name] = value.String(fixtures[r.Kind])
			}
		}
	}
	p.compile()
	// A fixed address on a shared network may be another test's.
	return p.graph != nil && len(fixedAddresses(p.graph)) == 0 &&
		!slices.ContainsFunc(p.graph.Nodes, needsProjectAlone) && !slices.ContainsFunc(p.graph.Nodes, joinsExistingGroup) &&
		!slices.ContainsFunc(p.graph.Requirements, func(r graph.Requirement) bool { return client.Exists(ctx, r.Kind, r.Name) != nil })
}

// needsProjectAlone is so of what outlives the stack, and of a server that names no
// network, which Nova refuses while another test has one.
func needsProjectAlone(n *graph.Node) bool {
	isServer := n.Type != nil && n.Type.Name == "OS::Nova::Server"
	nics := n.Inputs.Get("networks").Items()
	novaChooses := len(nics) == 0 || knownText(nics[0].Get("allocate_network")) == "auto"
	return n.Settings.ExternalID != "" || n.Settings.Retain || isServer && novaChooses
}

func joinsExistingGroup(n *graph.Node) bool {
	return knownText(n.Inputs.Get("scheduler_hints").Get("group")) != ""
}

// mostVaried picks n templates. Each is the one that adds the most types and
// repositories for its size, or else the smallest that makes something.
func mostVaried(all []*publicTemplate, n int) (chosen []*publicTemplate) {
	seen := map[string]bool{}
	traits := func(p *publicTemplate) []string { return append(p.types(), strings.Split(p.File, "/")[0]) }
	worth := func(p *publicTemplate) float64 {
		fresh := slices.DeleteFunc(traits(p), func(trait string) bool { return seen[trait] })
		return (float64(len(fresh)) + 0.01) / float64(len(p.graph.Nodes)+3)
	}
	all = slices.DeleteFunc(slices.Clone(all), func(p *publicTemplate) bool { return len(p.cloudTypes()) == 0 })
	for len(chosen) < n && len(all) > 0 {
		best := slices.MaxFunc(all, func(a, b *publicTemplate) int { return cmp.Compare(worth(a), worth(b)) })
		for _, trait := range traits(best) {
			seen[trait] = true
		}
		chosen, all = append(chosen, best), slices.DeleteFunc(all, func(p *publicTemplate) bool { return p == best })
	}
	return chosen
}

// cloudTypes are the types whose objects carry the stack's marker.
func (p *publicTemplate) cloudTypes() []string {
	return slices.DeleteFunc(p.types(), func(name string) bool {
		return !slices.ContainsFunc(p.graph.Nodes, func(n *graph.Node) bool {
			return n.Type != nil && n.Type.Name == name && n.Type.FoundBy == schema.ByMarker
		})
	})
}

func (p *publicTemplate) liveOnCloud(t *testing.T, client *cloud.Cloud, settings map[string]string) {
	stack := "test-" + strings.ToLower(rand.Text()[:8])
	ours := func(typeName string) []driver.Observation {
		d, err := client.Driver(t.Context(), typeName)
		if err != nil {
			t.Error(err)
			return nil
		}
		listed, err := d.List(t.Context())
		if err != nil {
			t.Error(err)
		}
		return slices.DeleteFunc(listed, func(seen driver.Observation) bool { return seen.Marker.Stack != stack || seen.Status == driver.Gone })
	}
	running, stop := context.WithCancel(t.Context())
	var guests sync.WaitGroup
	for _, typeName := range p.types() {
		if typeName == swift.WaitHandleType || typeName == swift.SignalHandleType {
			guests.Go(func() { p.playGuest(running, t, func() []driver.Observation { return ours(typeName) }) })
		}
	}
	getenv := func(name string) (string, bool) { return settings[name], settings[name] != "" }
	if err := p.live(getenv, "--state", t.TempDir(), "--stack", stack); err != nil {
		t.Error(err)
	}
	stop()
	guests.Wait()
	for _, typeName := range p.cloudTypes() {
		for _, seen := range ours(typeName) {
			t.Errorf("destroy left %s %s", typeName, seen.ID)
		}
	}
}

// playGuest sends each new handle as many successes as any wait of the template needs.
func (p *publicTemplate) playGuest(running context.Context, t *testing.T, handles func() []driver.Observation) {
	needed := int64(1)
	for _, n := range p.graph.Nodes {
		if count := n.Inputs.Get("count"); count.IsInt() {
			needed = max(needed, count.Int())
		}
	}
	for signalled := map[string]bool{}; running.Err() == nil; time.Sleep(2 * time.Second) {
		for _, handle := range handles() {
			for i := int64(0); i < needed && !signalled[handle.ID]; i++ {
				request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, handle.Attributes.Get("endpoint").Text(), http.NoBody)
				if response, err := http.DefaultClient.Do(request); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusCreated {
					t.Errorf("a signal to %s was not taken", handle.ID)
				}
			}
			signalled[handle.ID] = true
		}
	}
}
