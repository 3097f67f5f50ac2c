package cloud_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/swift"
)

// The steps of a life.
const (
	created = iota
	updated
	replaced
)

func TestLivesOnSimulator(t *testing.T) {
	for name, contract := range map[string]func(*run, []life){"together": lifeContract, "alone": replacedAloneContract} {
		for dialect, lives := range map[sim.Dialect][]life{sim.OpenStack: openStackLives, sim.Rackspace: rackspaceLives} {
			t.Run(fmt.Sprint(name, " ", dialect), func(t *testing.T) {
				t.Parallel()
				r, simulated := simRun(t, sim.Config{Dialect: dialect, RateLimits: []sim.RateLimit{}})
				before := simulated.Inventory()
				contract(r, lives)
				if diff := cmp.Diff(before, simulated.Inventory()); diff != "" {
					t.Errorf("left behind:\n%s", diff)
				}
			})
		}
	}
}

// lifeContract goes through the runtime, since a replacement is its work as much as a driver's.
func lifeContract(r *run, lives []life) {
	s := newLiving(r, lives)
	defer s.destroy()
	s.deploy(created)
	actions := s.deploy(updated)
	for _, l := range lives {
		want := plan.Update
		if neverUpdated[l.typeName] != "" {
			want = ""
		}
		if actions[l.name] != want {
			r.Errorf("the update of %s was %q, want %q", l.name, actions[l.name], want)
		}
	}
	actions = s.deploy(replaced, slices.DeleteFunc(slices.Clone(lives), func(l life) bool { return !l.forced })...)
	for _, l := range lives {
		if actions[l.name] != plan.Replace {
			r.Errorf("the replacement of %s was %q", l.name, actions[l.name])
		}
	}
}

// pinned types cannot be replaced by a twin under servers with floating IPs, as docs/clouds.md says.
var pinned = []string{netType, subnetType, routerType, gatewayType, interfaceType}

// replacedAloneContract replaces each resource in turn, while the rest stand on it.
func replacedAloneContract(r *run, lives []life) {
	s := newLiving(r, lives)
	defer s.destroy()
	s.deploy(updated)
	for _, l := range lives {
		if slices.Contains(pinned, l.typeName) {
			continue
		}
		if actions := s.deploy(updated, l); actions[l.name] != plan.Replace {
			r.Errorf("the replacement of %s was %q", l.name, actions[l.name])
		}
	}
}

// living is a stack of lives.
type living struct {
	*run
	lives []life
	stack *state.Stack
	// signals counts what each handle has been sent.
	signals map[string]int
}

func newLiving(r *run, lives []life) *living {
	stack := must(state.Open(context.Background(), &chaos.Store{}, r.object(netType, `{}`).Name, ""))
	r.Cleanup(func() { r.ok(stack.Close()) })
	return &living{r, lives, stack, map[string]int{}}
}

func lifeTemplate(lives []life) string {
	var template strings.Builder
	template.WriteString(lifeHead)
	for _, l := range lives {
		fmt.Fprintf(&template, "resource %s: %s { %s }\n", l.name, l.typeName, l.body)
	}
	return template.String()
}

func (s *living) plan(step int, forced []life) *plan.Plan {
	s.Helper()
	env := stdlib.Env()
	env.ReadFile = func(string) ([]byte, error) { return []byte(lifeTemplate(s.lives)), nil }
	g, problems := compiler.Compile(env, "lives.kdsl", nil, compiler.Options{
		Mode: compiler.Deploy, StackName: s.stack.Name(), Params: map[string]compiler.Given{"step": {Value: value.Int(int64(step))}},
	})
	if g == nil {
		s.Fatal(problems)
	}
	var options plan.Options
	for _, n := range g.Nodes {
		if slices.ContainsFunc(forced, func(l life) bool { return l.name == n.Address.String() }) {
			options.Replace = append(options.Replace, n.Address)
		}
	}
	return s.planned(plan.Deploy(s.Context(), s.again().cloud, s.stack, g, options))
}

func (s *living) planned(p *plan.Plan, problems diag.List) *plan.Plan {
	s.Helper()
	if p == nil {
		s.Fatal(problems)
	}
	return p
}

// deploy takes the stack to a step, holds the cloud to that, and returns what was done to each resource.
func (s *living) deploy(step int, forced ...life) map[string]plan.Action {
	s.Helper()
	before, p := s.objects(), s.plan(step, forced)
	s.ok(apply.Run(s.Context(), s.again().cloud, s.stack, p, apply.Options{Events: func(apply.Event) { s.playGuest(step) }}))
	actions, after := map[string]plan.Action{}, s.objects()
	for _, op := range p.Changes() {
		actions[op.Address.String()] = op.Action
	}
	for name, old := range before {
		if isNew := after[name].Token() != old.Token(); isNew != (actions[name] == plan.Replace) {
			s.Errorf("%s is new: %v, after the action %q", name, isNew, actions[name])
		} else if after[name].ID != old.ID {
			s.isGone(old)
		}
	}
	for _, l := range s.lives {
		want := os.Expand(l.want[step], func(name string) string { return after[name].Attributes.Get(schema.ID).Text() })
		if got := s.shown(after[l.name], l.shown); got != want {
			s.Errorf("at step %d, %s of %s is %q, want %q", step, l.shown, l.name, got, want)
		}
	}
	for _, op := range s.plan(step, nil).Changes() {
		s.Errorf("after step %d there is still this to do: %s %s: %s", step, op.Action, op.Address, op.Reason)
	}
	return actions
}

func (s *living) objects() map[string]state.Object {
	byName := map[string]state.Object{}
	for _, o := range s.stack.Objects() {
		byName[o.Address.String()] = o
	}
	return byName
}

// shown asks the cloud, unless the object lives in the state.
func (s *living) shown(o state.Object, path string) string {
	attributes := o.Attributes
	if o.InCloud() {
		attributes = s.get(driver.Object{Type: o.Type, ID: o.ID}, "show").Attributes
	}
	var words []string
	for _, v := range schema.Select(attributes, path) {
		if v.Kind() != value.ListKind {
			v = value.List(v)
		}
		for _, item := range v.Items() {
			if !item.IsNull() {
				words = append(words, value.Str(item).Text())
			}
		}
	}
	return strings.Join(words, " ")
}

func (s *living) isGone(o state.Object) {
	s.Helper()
	if o.InCloud() && !o.InDoubt() && s.get(driver.Object{Type: o.Type, ID: o.ID}).Status != driver.Gone {
		s.Errorf("the cloud still has %s, which was %s", o.ID, o.Address)
	}
}

// playGuest sends each handle the signals that its wait needs at a step.
func (s *living) playGuest(step int) {
	needed := map[string]int{swift.WaitHandleType: min(step+1, 2), swift.SignalHandleType: 1}
	for _, o := range s.stack.Objects() {
		for ; o.Phase == state.Current && s.signals[o.ID] < needed[o.Type]; s.signals[o.ID]++ {
			s.signal(driver.Object{Type: o.Type, ID: o.ID}, "")
		}
	}
}

func (s *living) destroy() {
	s.Helper()
	objects, c := s.stack.Objects(), s.again().cloud
	s.ok(apply.Run(s.Context(), c, s.stack, s.planned(plan.Destroy(s.Context(), c, s.stack)), apply.Options{}))
	for _, o := range objects {
		s.isGone(o)
	}
}
