//go:build cloud

package orchestration

import (
	"context"
	"crypto/rand"
	"flag"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

var allShapes = flag.Bool("shapes", false, "release every shape of stack, servers and volumes included")

const hiddenValue = "not-for-the-log"

// homes has the service and the collection of each type that stands on its own.
var homes = map[string]struct {
	api        openstack.API
	collection string
}{
	"OS::Nova::Server": {openstack.Compute, "servers"}, "OS::Nova::KeyPair": {openstack.Compute, "os-keypairs"},
	"OS::Nova::ServerGroup": {openstack.Compute, "os-server-groups"}, "OS::Cinder::Volume": {openstack.BlockStorage, "volumes"},
	"OS::Neutron::Net": {openstack.Network, "networks"}, "OS::Neutron::Subnet": {openstack.Network, "subnets"},
	"OS::Neutron::Router": {openstack.Network, "routers"}, "OS::Neutron::Port": {openstack.Network, "ports"},
	"OS::Neutron::FloatingIP": {openstack.Network, "floatingips"}, "OS::Neutron::SecurityGroup": {openstack.Network, "security-groups"},
}

// live is a stack that Heat has made, with the state of its adoption.
type live struct {
	*testing.T
	Client
	stack   Ref
	state   *state.Stack
	objects []*Resource
	// written is called after each request that is not a read.
	written atomic.Pointer[func(deletes bool)]
}

var isWrite = regexp.MustCompile(` (PATCH|DELETE) `)

// Write takes the log of requests.
func (l *live) Write(line []byte) (int, error) {
	if strings.Contains(string(line), hiddenValue) {
		l.Errorf("the log has a hidden value: %s", line)
	}
	if written := l.written.Load(); written != nil && isWrite.Match(line) {
		(*written)(strings.Contains(string(line), " DELETE "))
	}
	return len(line), nil
}

func (l *live) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func adopted(t *testing.T, shape string) *live {
	t.Parallel()
	name := os.Getenv("STACKC_TEST_CLOUD")
	if name == "" {
		t.Fatal("set STACKC_TEST_CLOUD to the entry of clouds.yaml to test against")
	}
	l, ctx := &live{T: t}, t.Context()
	archive, err := txtar.ParseFile("testdata/shapes.txtar")
	l.must(err)
	files := value.Map()
	for _, file := range archive.Files {
		files = files.With(file.Name, value.String(string(file.Data)))
	}
	l.Session, err = cloud.New(cloud.Options{Name: name, Getenv: os.Getenv, Debug: l}).Session(ctx)
	l.must(err)
	l.stack.Name = "test-" + strings.ToLower(rand.Text()[:8])
	body := value.Map().With("stack_name", value.String(l.stack.Name)).With("template", files.Get(shape)).With("files", files).
		With("parameters", value.Map().With("password", value.String(hiddenValue).Secret()))
	made, err := l.Session.Do(ctx, API, rest.Call{What: "create the stack", Method: http.MethodPost, Path: []string{"stacks"}, Body: body, Reply: "stack"})
	l.must(err)
	l.stack.ID = made.Get("id").Text()
	t.Cleanup(l.clean)
	top, err := l.release().read(ctx, l.stack)
	l.must(err)
	if top.status != created {
		t.Fatalf("%s: %s", top.status, top.reason)
	}
	for _, level := range top.all() {
		l.objects = append(l.objects, level.resources...)
	}
	for _, server := range l.objects {
		if server.Type == "OS::Nova::Server" {
			ports, err := l.Session.List(ctx, openstack.Network, rest.Call{Path: []string{"ports"}, Query: url.Values{"device_id": {server.PhysicalID}}, Reply: "ports"})
			l.must(err)
			for _, port := range ports {
				l.objects = append(l.objects, &Resource{Type: "OS::Neutron::Port", PhysicalID: port.Get("id").Text()})
			}
		}
	}
	l.state, err = state.Read(ctx, state.Folder(t.TempDir()), l.stack.Name, "")
	l.must(err)
	stamps, err := l.Stamps(ctx, l.stack, l.state, true)
	l.must(err)
	l.state.Draft(func(e *state.Edit) { e.SetOrigin(state.Origin{Name: l.stack.Name, ID: l.stack.ID, Stamps: stamps}) })
	return l
}

func (l *live) release() *Release {
	return &Release{Client: l.Client, State: l.state, Progress: func(step string) { l.Log(step) }}
}

func (l *live) call(method string, r *Resource, body value.Value) (value.Value, error) {
	home := homes[r.Type]
	call := rest.Call{What: method + " " + r.Type, Method: method, Path: []string{home.collection, r.PhysicalID}, Body: body}
	if method == http.MethodGet {
		call.Reply = rest.Whole
	}
	return l.Session.Do(context.Background(), home.api, call)
}

// picture returns all that the cloud says of each object, revision and attachments included.
func (l *live) picture() map[string]string {
	picture := map[string]string{}
	for _, r := range l.objects {
		if _, ok := homes[r.Type]; ok {
			body, err := l.call(http.MethodGet, r, value.Null)
			l.must(err)
			picture[r.Type+" "+r.PhysicalID] = l.state.Fingerprint(body)
			if r.Type == "OS::Nova::Server" { // its addresses come from a cache, which catches up by itself
				picture[r.Type+" "+r.PhysicalID] = l.state.Fingerprint(body.Get("server").With("addresses", value.Null))
			}
		}
	}
	return picture
}

// clean deletes the stack and its objects, over and over until none is in another's way.
func (l *live) clean() {
	ctx := context.Background()
	l.written.Store(nil)
	if err := l.release().change(ctx, &level{Ref: l.stack}, rest.Call{What: "delete the stack", Method: http.MethodDelete}, deleted); err != nil {
		l.Error(err)
	}
	for deadline := time.Now().Add(3 * time.Minute); len(l.objects) > 0; time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.Fatalf("cannot delete %+v", l.objects[0])
		}
		l.objects = slices.DeleteFunc(l.objects, func(r *Resource) bool {
			if router, subnet, isLink := strings.Cut(r.PhysicalID, ":subnet_id="); isLink {
				_, err := l.Session.Do(ctx, openstack.Network, rest.Call{
					Method: http.MethodPut, Path: []string{"routers", router, "remove_router_interface"}, Body: value.Map().With("subnet_id", value.String(subnet)),
				})
				return rest.IsGone(err)
			}
			if _, ok := homes[r.Type]; !ok {
				return true
			}
			_, err := l.call(http.MethodDelete, r, value.Null)
			return rest.IsGone(err)
		})
	}
}

// releaseInPieces cuts each run short once Heat has taken a delete, or a few updates. Every
// run rehearses anew, in all stacks at once, so only one update more than that is sure to get on.
func (l *live) releaseInPieces() {
	enough := len(l.state.Origin().Stamps) + 1
	for run := range 40 {
		ctx, cancel := context.WithCancel(l.Context())
		var writes atomic.Int32
		l.written.Store(new(func(deletes bool) {
			if int(writes.Add(1)) >= min((run+3)/2, enough) || deletes {
				cancel()
			}
		}))
		err := l.release().Run(ctx)
		if interrupted := ctx.Err() != nil; !interrupted {
			cancel()
			l.must(err)
			l.Logf("run %d ended", run+1)
			return
		}
		cancel()
	}
	l.Fatal("the runs make no progress")
}

func (l *live) releases(release func()) {
	before := l.picture()
	release()
	if diff := cmp.Diff(before, l.picture()); diff != "" {
		l.Errorf("the objects changed (-before +after):\n%s", diff)
	}
	for id := range l.state.Origin().Stamps {
		if stack, err := l.Find(l.Context(), id); err == nil && stack.Status != deleted {
			l.Errorf("%s is left, as %s", stack.Name, stack.Status)
		}
	}
}

// refuses requires two runs to fail alike, and to touch no object.
func (l *live) refuses(want string) {
	before := l.picture()
	for range 2 {
		if err := l.release().Run(l.Context()); err == nil || !strings.Contains(err.Error(), want) {
			l.Fatalf("got %v, want %s", err, want)
		} else {
			l.Log(err)
		}
	}
	if diff := cmp.Diff(before, l.picture()); diff != "" {
		l.Errorf("the objects changed (-before +after):\n%s", diff)
	}
}

func (l *live) rename(network *Resource, name string) {
	_, err := l.call(http.MethodPut, network, value.Map().With("network", value.Map().With("name", value.String(name))))
	l.must(err)
}

func TestReleaseOnRealCloud(t *testing.T) {
	t.Run("interrupted", func(t *testing.T) {
		l := adopted(t, "Mixed")
		l.releases(l.releaseInPieces)
	})
	t.Run("changed since", func(t *testing.T) {
		l := adopted(t, "Stale")
		body := value.Map().With("parameters", value.Map().With("password", value.String("another")))
		l.must(l.release().change(t.Context(), &level{Ref: l.stack}, rest.Call{What: "update", Method: http.MethodPatch, Body: body}, updated))
		l.refuses("has changed since it was adopted")
	})
	t.Run("attribute that Heat remembers", func(t *testing.T) {
		l := adopted(t, "Stale")
		l.rename(l.objects[0], "renamed")
		l.releases(l.releaseInPieces)
	})
	t.Run("attribute that Heat has read again", func(t *testing.T) {
		l := adopted(t, "Stale")
		rename := func(name string) {
			l.rename(l.objects[0], name)
			for _, unhealthy := range []bool{true, false} {
				_, err := l.Session.Do(t.Context(), API, rest.Call{
					Method: http.MethodPatch, Path: l.stack.Path("resources", "net"), Body: value.Map().With("mark_unhealthy", value.Bool(unhealthy)),
				})
				l.must(err)
			}
		}
		net, err := l.call(http.MethodGet, l.objects[0], value.Null)
		l.must(err)
		rename("renamed")
		l.refuses("Heat would have changed that resource")
		rename(net.Get("network").Get("name").Text())
		l.releases(func() { l.must(l.release().Run(t.Context())) })
	})
	if !*allShapes {
		return
	}
	t.Run("changed half way", func(t *testing.T) {
		l := adopted(t, "Stale")
		top, err := l.release().read(t.Context(), l.stack)
		l.must(err)
		l.must(l.release().rehearse(t.Context(), top))
		resources := top.template.Get("resources").With("more", value.Map().With("type", value.String("OS::Heat::RandomString")))
		l.must(l.release().update(t.Context(), top, top.template.With("resources", resources), value.Map()))
		l.refuses("has changed since it was adopted")
	})
	t.Run("port that is always replaced", func(t *testing.T) { adopted(t, "Replacing").refuses("REPLACE_ALWAYS") })
	for _, shape := range []string{"Mixed", "Flat", "Groups", "CloudFormation", "Signals", "Addresses"} {
		t.Run(shape, func(t *testing.T) {
			l := adopted(t, shape)
			l.releases(func() { l.must(l.release().Run(t.Context())) })
		})
		if shape != "Mixed" {
			t.Run(shape+" interrupted", func(t *testing.T) {
				l := adopted(t, shape)
				l.releases(l.releaseInPieces)
			})
		}
	}
}
