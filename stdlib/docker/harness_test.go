package docker_test

import (
	"archive/tar"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/sim"
)

// lab is an engine with a registry, simulated or real.
type lab struct {
	address, registry string
	transport         func(engine string) http.RoundTripper
	// push puts a new image under a name.
	push func(name string) error
	// withdraw is nil if a name that was never pushed is missing anyway.
	withdraw func(name string) error
}

// bench is one stack on a lab. In its templates IMAGE is a name in the registry,
// and NAME one that no container has.
type bench struct {
	*testing.T
	lab
	name, image string
	api         *client.Client
	store       chaos.Store
	env         map[string]string
	cloud       cloud.Options
	settle      time.Duration
	// meddle, if not nil, sends each request of a run. kill ends that run as a crash would.
	meddle func(r *http.Request, send http.RoundTripper, kill func()) (*http.Response, error)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func simulated(t *testing.T) (*bench, *sim.Docker, *sim.Cloud) {
	server := must(sim.Start(sim.Config{}))
	t.Cleanup(func() { _ = server.Close() })
	engines := must(server.OpenDocker())
	return newBench(t, lab{
		address: "unix:///simulated.sock", registry: "registry.example", transport: engines.Transport, push: engines.Push, withdraw: engines.Withdraw,
	}), engines, server
}

func newBench(t *testing.T, l lab) *bench {
	b := &bench{T: t, lab: l, name: "stackc-test-" + strings.ToLower(rand.Text()[:10]), settle: time.Nanosecond}
	b.image, b.env, b.api = l.registry+"/lab/box:"+b.name, map[string]string{"DOCKER_HOST": l.address}, b.engineAt(l.address)
	b.ok(b.push(b.image))
	return b
}

func (b *bench) engineAt(address string) *client.Client {
	return must(client.New(client.WithHost(address), client.WithHTTPClient(&http.Client{Transport: b.transport(address)})))
}

func (b *bench) ok(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) equal(what string, got, want any) {
	b.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		b.Errorf("%s is %v, want %v", what, got, want)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (b *bench) compile(template string, mode compiler.Mode) (*docker.Scope, diag.List) {
	env := stdlib.Env()
	env.ReadFile = func(string) ([]byte, error) {
		return []byte(strings.NewReplacer("IMAGE", b.image, "NAME", b.name).Replace(template)), nil
	}
	file := "stack.kdsl"
	if strings.HasPrefix(template, "heat_template_version") {
		file = "stack.yaml"
	}
	g, problems := compiler.Compile(env, file, nil, compiler.Options{Mode: mode, StackName: b.name})
	return &docker.Scope{Graph: g}, problems
}

// run is one process of stackc. It returns the plan's changes, sorted.
func (b *bench) run(template string) (string, error) {
	b.Helper()
	alive, exit := context.WithCancel(context.Background())
	defer exit()
	b.store.Fault = func() (bool, error) { return false, alive.Err() }
	stack := must(state.Open(alive, &b.store, b.name, ""))
	defer stack.Close() //nolint:errcheck // A store in memory has nothing to close.
	scope := &docker.Scope{Destroying: true}
	var problems diag.List
	if template != chaos.Destroy {
		if scope, problems = b.compile(template, compiler.Deploy); scope.Graph == nil {
			b.Fatalf("%v\nin:\n%s", problems, template)
		}
	}
	scope.Stack = stack
	meddle := b.meddle
	site := cloud.New(b.cloud).Site(*scope, docker.Options{
		Getenv: func(name string) string { return b.env[name] }, Settle: b.settle,
		Transport: func(engine string) http.RoundTripper {
			send := b.transport(engine)
			return transportFunc(func(r *http.Request) (*http.Response, error) {
				if meddle == nil {
					return send.RoundTrip(r)
				}
				return meddle(r, send, exit)
			})
		},
	}, true)
	var p *plan.Plan
	if scope.Destroying {
		p, problems = plan.Destroy(alive, site, stack)
	} else {
		p, problems = site.Plan(alive, site, plan.Options{})
	}
	if p == nil {
		return "", problems
	}
	var changes []string
	for _, op := range p.Changes() {
		if op.PartOf == nil {
			changes = append(changes, fmt.Sprint(op.Action, " ", op.Address))
		}
	}
	slices.Sort(changes)
	return strings.Join(changes, ", "), apply.Run(alive, site, stack, p, apply.Options{})
}

// deploy wants these changes, and none from a second deploy.
func (b *bench) deploy(template, want string) {
	b.Helper()
	for _, want := range []string{want, ""} {
		got, err := b.run(template)
		b.ok(err)
		if want != "*" {
			b.equal("the plan", got, want)
		}
	}
}

func (b *bench) destroy() { b.Helper(); b.deploy(chaos.Destroy, "*") }

func (b *bench) fails(template string, words ...string) {
	b.Helper()
	_, err := b.run(template)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			b.Fatalf("got the error %v, want one with %q", err, word)
		}
	}
}

// crashAt kills the next runs at the first request whose method and path end so.
func (b *bench) crashAt(method, suffix string, lands bool) {
	b.meddle = func(r *http.Request, send http.RoundTripper, kill func()) (*http.Response, error) {
		if r.Method != method || !strings.HasSuffix(r.URL.Path, suffix) {
			return send.RoundTrip(r)
		}
		if lands {
			land(r, send)
		}
		kill()
		return nil, errors.New("killed")
	}
}

// land lets a request take effect, and loses its answer.
func land(r *http.Request, send http.RoundTripper) {
	if response, err := send.RoundTrip(r); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
}

func (b *bench) stack() *state.Stack {
	return must(state.Read(context.Background(), &b.store, b.name, ""))
}

func (b *bench) output(name string) value.Value {
	outputs := b.stack().Outputs()
	return outputs[slices.IndexFunc(outputs, func(o state.Output) bool { return o.Name == name })].Value
}

func (b *bench) inspect(name string) container.InspectResponse {
	b.Helper()
	result, err := b.api.ContainerInspect(context.Background(), name, client.ContainerInspectOptions{})
	b.ok(err)
	return result.Container
}

// containers returns the ids of those whose names come from the bench's, and that are in one of states if any is given.
func (b *bench) containers(states ...container.ContainerState) (ids []string) {
	for _, c := range must(b.api.ContainerList(context.Background(), client.ContainerListOptions{All: true})).Items {
		ours := slices.ContainsFunc(c.Names, func(name string) bool { return strings.HasPrefix(name, "/"+b.name) })
		if ours && (states == nil || slices.Contains(states, c.State)) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// imageID returns "" if the engine has no such image.
func (b *bench) imageID(name string) string {
	result, err := b.api.ImageInspect(context.Background(), name)
	if !errdefs.IsNotFound(err) {
		b.ok(err)
	}
	return result.ID
}

func (b *bench) pull() string {
	b.ok(must(b.api.ImagePull(b.Context(), b.image, client.ImagePullOptions{})).Wait(b.Context()))
	return b.imageID(b.image)
}

// stranger makes a container that is not the stack's.
func (b *bench) stranger(name, image string, labels map[string]string) string {
	return must(b.api.ContainerCreate(b.Context(), client.ContainerCreateOptions{
		Name: name, Config: &container.Config{Image: image, Cmd: []string{"sleep", "600"}, Labels: labels}, HostConfig: &container.HostConfig{NetworkMode: "none"},
	})).ID
}

// file returns the mode and the content of a container's file.
func (b *bench) file(name, path string) string {
	b.Helper()
	result, err := b.api.CopyFromContainer(b.Context(), name, client.CopyFromContainerOptions{SourcePath: path})
	b.ok(err)
	defer result.Content.Close() //nolint:errcheck // It was only read.
	files := tar.NewReader(result.Content)
	return fmt.Sprintf("%o %q", must(files.Next()).Mode&0o7777, must(io.ReadAll(files)))
}

func (b *bench) isEmpty() {
	b.Helper()
	b.equal("the containers left", b.containers(), "[]")
	b.equal("the image left", b.imageID(b.image), "")
	b.equal("the number of records left", len(b.stack().Objects()), 0)
}
