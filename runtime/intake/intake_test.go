package intake_test

import (
	"context"
	"reflect"
	"testing"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/intake"
	"github.com/stackc/stackc/runtime/internal/rig"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

const template = `
resource token: T::Random {}
resource net: T::Net { cidr = "10.0.0.0/24" }
resource old: T::Legacy { label = "old" }
resource port: T::Port {
  network = net.id
  address = "10.0.0.5"
}
group web: T::Server {
  @count = 2
  network = net.id
  user_data = "token=${token.value}"
}
resource front: T::Server {
  @depends_on = [web, old]
  port = port.id
}
output ips { value = web.ip }
`

// lose deploys the template, and returns its state, which the rig then no longer has.
func lose(r *rig.Rig) *state.Stack {
	r.Deploy(template)
	lost := r.State()
	r.Store = &chaos.Store{}
	return lost
}

// take drafts a state from the objects of lost, but for the one at an address.
func take(r *rig.Rig, lost *state.Stack, without string) (*state.Stack, *intake.Result) {
	ctx, stack := context.Background(), r.State()
	stack.Draft(func(e *state.Edit) { e.SetLineage(lost.Lineage()) })
	result, problems := intake.Take(ctx, r.Cloud, stack, survey.New(ctx, r.Cloud, stack), r.Compile(template, nil),
		func(n *graph.Node, _ value.Value) (intake.Existing, bool, error) {
			for _, o := range lost.Objects() {
				if o.Address == n.Address && o.Address.String() != without {
					if o.Type == "T::Legacy" {
						o.ID = "" // its label must do
					}
					return intake.Existing{ID: o.ID, Marker: o.Marker, Recorded: o.Attributes}, true, nil
				}
			}
			return intake.Existing{}, false, nil
		})
	r.Must(problems.Err())
	stack.Draft(result.Record)
	return stack, result
}

func commit(r *rig.Rig, stack *state.Stack) {
	r.Must(stack.Commit(context.Background()))
	r.Must(stack.Close())
}

func TestRecordsWhatADeployWould(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		lost := lose(r)
		stack, result := take(r, lost, "")
		for _, call := range r.Cloud.TakeCalls() {
			if call.Verb != "list" && call.Verb != "login" {
				t.Errorf("taking the objects made a %s", call.Verb)
			}
		}
		if r.State().Exists() || len(result.Missing) > 0 {
			t.Fatalf("a draft was stored, or %v are missing", result.Missing)
		}
		commit(r, stack)
		taken := r.State()
		for i, want := range lost.Objects() {
			got := taken.Objects()[i]
			if got.ID != want.ID || got.Marker != want.Marker || !reflect.DeepEqual(got.Needs, want.Needs) ||
				!reflect.DeepEqual(got.Claims, want.Claims) || !value.Equal(got.Inputs.Masked, want.Inputs.Masked) {
				t.Errorf("recorded %+v, want %+v", got, want)
			}
		}
		if !reflect.DeepEqual(taken.Joins(), lost.Joins()) || !value.Equal(taken.Outputs()[0].Value, lost.Outputs()[0].Value) {
			t.Errorf("the joins or the outputs differ: %v, %v", taken.Joins(), taken.Outputs())
		}
		r.Expect(template)
		r.Must(r.Try(rig.Destroy))
		r.Holds(0)
	})
}

func TestWhatReadsAMissingObjectCountsAsChanged(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		stack, result := take(r, lose(r), "token")
		if len(result.Missing) != 1 || result.Missing[0].Address.String() != "token" || len(result.Unsettled) != 2 {
			t.Fatalf("missing %v, unsettled %v", result.Missing, result.Unsettled)
		}
		commit(r, stack)
		r.Expect(template, "create token", "replace web[0]", "replace web[1]")
	})
}

func TestADraftNeverOverwritesAStack(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		lost := lose(r)
		first, _ := take(r, lost, "")
		second, _ := take(r, lost, "token")
		commit(r, first)
		r.MustFail(second.Commit(context.Background()), "has changed meanwhile")
		r.Must(second.Close())
		r.Expect(template)
	})
}
