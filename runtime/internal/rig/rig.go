// Package rig is what the runtime's tests run on: a few resource types, and a
// cloud in memory that fails on request.
package rig

import (
	"context"
	"embed"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
)

//go:embed types/*.json
var schemas embed.FS

var types = sync.OnceValue(func() *schema.Registry {
	files, _ := fs.Sub(schemas, "types") // fails only on a malformed name
	return schema.NewRegistry(files)
})

// Destroy stands for a template in the methods of Rig, to destroy the stack.
const Destroy = chaos.Destroy

// Rig is one stack with its cloud. Its fields apply to each run from when they are set.
type Rig struct {
	testing.TB
	Cloud *Cloud
	Store *chaos.Store
	// Modules holds the text of other files by name.
	Modules map[string]string
	Params  map[string]string
	Options plan.Options
	Stop    chan struct{}
	// Events are those of the last run.
	Events []apply.Event
}

// New returns a rig with an empty cloud that answers at once.
func New(t testing.TB) *Rig {
	return &Rig{TB: t, Store: &chaos.Store{}, Cloud: &Cloud{
		Where:   driver.Target{Cloud: "https://cloud.test", ProjectID: "project", Region: "one"},
		objects: map[string]*Object{}, users: map[string]int{}, holders: map[string]string{},
	}}
}

// Test runs a test in which time passes only on a fake clock, and servers take some of it.
func Test(t *testing.T, test func(*Rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := New(t)
		r.Cloud.BuildTime, r.Cloud.DeleteTime = 5*time.Second, time.Second
		test(r)
		time.Sleep(time.Hour) // lets what was abandoned end
	})
}

// State reads the stack.
func (r *Rig) State() *state.Stack {
	r.Helper()
	stack, err := state.Read(context.Background(), r.Store, "demo", "")
	r.Must(err)
	return stack
}

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// MustFail ends the test unless err has each of the parts in its text.
func (r *Rig) MustFail(err error, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			r.Fatalf("want an error with %q, got: %v", part, err)
		}
	}
}

// Compile expands a template that has no mistake in it.
func (r *Rig) Compile(template string, prior func(graph.Address) graph.Membership) *graph.Graph {
	r.Helper()
	env := compiler.Env{Types: types(), ExistsKinds: []string{"glance.image"}, ReadFile: func(path string) ([]byte, error) {
		if text, ok := r.Modules[strings.TrimPrefix(path, "./")]; ok {
			return []byte(text), nil
		}
		return []byte(template), nil
	}}
	params := map[string]compiler.Given{}
	for name, text := range r.Params {
		params[name] = compiler.Given{Value: value.String(text)}
	}
	g, problems := compiler.Compile(env, "demo.kdsl", nil, compiler.Options{Params: params, Mode: compiler.Deploy, StackName: "demo", Prior: prior})
	if g == nil {
		r.Fatalf("%v\nin:\n%s", problems, template)
	}
	return g
}

func (r *Rig) plan(ctx context.Context, stack *state.Stack, template string) (*plan.Plan, diag.List) {
	r.Helper()
	if template == Destroy {
		return plan.Destroy(ctx, r.Cloud, stack)
	}
	options := r.Options
	options.Expand = func(prior func(graph.Address) graph.Membership) (*graph.Graph, diag.List) {
		return r.Compile(template, prior), nil
	}
	return plan.Deploy(ctx, r.Cloud, stack, r.Compile(template, stack.Prior()), options)
}

// Plan plans a template.
func (r *Rig) Plan(template string) (*plan.Plan, diag.List) {
	r.Helper()
	return r.plan(context.Background(), r.State(), template)
}

// Expect ends the test unless the plan's changes are these, each as "action address".
func (r *Rig) Expect(template string, changes ...string) *plan.Plan {
	r.Helper()
	p, problems := r.Plan(template)
	r.Must(problems.Err())
	var got, reasons []string
	for _, op := range p.Changes() {
		got, reasons = append(got, string(op.Action)+" "+op.Address.String()), append(reasons, op.Reason)
	}
	if strings.Join(got, ", ") != strings.Join(changes, ", ") {
		r.Fatalf("the plan is %q, want %q; its reasons are %q", got, changes, reasons)
	}
	return p
}

// Run plans and applies a template until ctx ends.
func (r *Rig) Run(ctx context.Context, template string) error {
	r.Helper()
	stack, err := state.Open(ctx, r.Store, "demo", "")
	r.Must(err)
	defer func() { r.Must(stack.Close()) }()
	p, problems := r.plan(ctx, stack, template)
	if p == nil {
		return problems
	}
	r.Events = nil
	return apply.Run(ctx, r.Cloud, stack, p, apply.Options{Stop: r.Stop, Events: func(e apply.Event) { r.Events = append(r.Events, e) }})
}

// Try plans and applies a template.
func (r *Rig) Try(template string) error {
	r.Helper()
	return r.Run(context.Background(), template)
}

// Deploy applies a template, and ends the test unless that leaves nothing to do.
// It forgets the calls that the check makes.
func (r *Rig) Deploy(template string) (calls []Call) {
	r.Helper()
	r.Cloud.TakeCalls()
	r.Must(r.Try(template))
	calls = r.Cloud.TakeCalls()
	r.Options.Replace = nil
	r.Expect(template)
	r.Cloud.TakeCalls()
	return calls
}

// ID returns the id of the current object at an address.
func (r *Rig) ID(address string) string {
	r.Helper()
	for _, o := range r.State().Objects() {
		if o.Address.String() == address && o.Phase == state.Current {
			return o.ID
		}
	}
	r.Fatalf("there is no %s", address)
	return ""
}

// Holds ends the test unless the cloud has that many objects.
func (r *Rig) Holds(count int) {
	r.Helper()
	if objects := r.Cloud.Objects(); len(objects) != count {
		r.Fatalf("the cloud holds %d objects, want %d: %v", len(objects), count, objects)
	}
}

// Sent ends the test unless the calls that change something are these, each as "verb address".
func (r *Rig) Sent(calls []Call, want ...string) {
	r.Helper()
	var got []string
	for _, call := range calls {
		if call.Verb == "create" || call.Verb == "update" || call.Verb == "delete" {
			got = append(got, call.Verb+" "+call.Object.Marker.Address)
		}
	}
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		r.Fatalf("sent %q, want %q", got, want)
	}
}

// FailOnce returns a Cloud.Fault for the next call of a verb at an address.
func FailOnce(verb, address string, fault Fault) func(Call) Fault {
	return func(call Call) Fault {
		if call.Verb != verb || call.Object.Marker.Address != address {
			return Fault{}
		}
		verb = ""
		return fault
	}
}
