//go:build cloud

package cli

import (
	"cmp"
	"context"
	"flag"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/swift"
)

var share = flag.Int("share", 3, "how many public templates to deploy on the real cloud")

// A share of fullShare or more is a full run, which must be varied.
const (
	fullShare        = 30
	fullRepositories = 10
)

func TestPublicTemplatesOnRealCloud(t *testing.T) {
	c := openTestCloud(t)
	all := publicTemplates(t)
	_, used := coverage(all)
	all = slices.DeleteFunc(all, func(p *publicTemplate) bool { return undeployed[p.File] != "" || !c.fit(t, p) })
	chosen := mostVaried(all, *share)
	if len(chosen) == 0 {
		t.Fatal("the cloud lacks the fixtures for any template")
	}
	c.provideImages(t, chosen...)
	var mu sync.Mutex
	var passed []*publicTemplate
	for _, p := range chosen {
		t.Run(p.File, func(t *testing.T) {
			t.Parallel()
			p.liveOnCloud(t, c)
			mu.Lock()
			defer mu.Unlock()
			if !t.Failed() {
				passed = append(passed, p)
			}
		})
	}
	t.Cleanup(func() {
		t.Logf("%d templates fit this cloud", len(all))
		if missing := logCoverage(t, passed, used); *share >= fullShare && (len(passed) < fullShare || missing) {
			t.Errorf("a full run needs %d templates from %d repositories, with each of %v", fullShare, fullRepositories, used)
		}
	})
}

// coverage returns the repositories of some templates, and their OpenStack types apart from Heat's own.
func coverage(templates []*publicTemplate) (repositories, types []string) {
	for _, p := range templates {
		repositories, types = append(repositories, p.repository()), append(types, p.types()...)
	}
	types = slices.DeleteFunc(types, func(name string) bool {
		return !strings.HasPrefix(name, "OS::") || strings.HasPrefix(name, "OS::Heat::")
	})
	slices.Sort(repositories)
	slices.Sort(types)
	return slices.Compact(repositories), slices.Compact(types)
}

// logCoverage reports whether the templates lack a wanted type, or come from too few repositories.
func logCoverage(t *testing.T, passed []*publicTemplate, wanted []string) (missing bool) {
	repositories, types := coverage(passed)
	uncovered := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(types, name) })
	t.Logf("%d passed, from %d repositories, with %d OpenStack types; not covered: %v", len(passed), len(repositories), len(types), uncovered)
	return len(uncovered) > 0 || len(repositories) < fullRepositories
}

func (p *publicTemplate) repository() string { return strings.Split(p.File, "/")[0] }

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

// mostVaried picks n templates. Each is the one that adds the most types and
// repositories for its size, or else the smallest that makes something.
func mostVaried(all []*publicTemplate, n int) (chosen []*publicTemplate) {
	seen := map[string]bool{}
	traits := func(p *publicTemplate) []string { return append(p.types(), p.repository()) }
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

func (p *publicTemplate) liveOnCloud(t *testing.T, c *testCloud) {
	stack := newStackName()
	ours := func(typeName string) []driver.Observation {
		d, err := c.client.Driver(t.Context(), typeName)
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
	if err := p.live(c.commandLine(t, stack)); err != nil {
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
