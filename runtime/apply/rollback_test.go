package apply_test

import (
	"fmt"
	"testing"

	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/internal/rig"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
)

func salted(salt int) string {
	return fmt.Sprintf(`
resource token: T::Random { salt = "%d" }
group nodes: T::Server {
  @count    = 2
  user_data = token.value
}
output first { value = nodes[0].id }
output second { value = nodes[1].id }
`, salt)
}

// rollBack deploys a template that fails, and undoes it.
func rollBack(r *rig.Rig, template string) (lasting string) {
	stack, err := state.Open(r.Context(), r.Store, "demo", "")
	r.Must(err)
	before := stack.Snapshot()
	failed, problems := plan.Deploy(r.Context(), r.Cloud, stack, r.Compile(template, stack.Prior()), plan.Options{})
	r.Must(problems.Err())
	r.MustFail(apply.Run(r.Context(), r.Cloud, stack, failed, apply.Options{}), "cannot")
	undo, notes, err := plan.Rollback(r.Context(), r.Cloud, stack, failed, before)
	r.Must(err)
	r.Must(apply.Run(r.Context(), r.Cloud, stack, undo, apply.Options{}))
	r.Must(stack.Close())
	return fmt.Sprint(notes)
}

// Half of a rollout stays, and either template can then be deployed without losing the other half.
func TestRollbackOfHalfARollout(t *testing.T) {
	for salt, spared := range map[int]string{1: "nodes[1]", 2: "nodes[0]"} {
		rig.Test(t, func(r *rig.Rig) {
			r.Deploy(salted(1))
			r.Cloud.Fault = rig.FailOnce("create", "nodes[1]", rig.Fault{Breaks: true})
			const want = "[{nodes[0] the old one is deleted, so the new one stays} {token the new one stays, since something that stays uses it}]"
			if got := rollBack(r, salted(2)); got != want {
				r.Errorf("what lasts is %s", got)
			}
			r.Holds(2)
			for i, output := range r.State().Outputs() {
				if id := r.ID(fmt.Sprintf("nodes[%d]", i)); output.Value.Text() != id || output.Stale {
					r.Errorf("%+v, want %s", output, id)
				}
			}
			id := r.ID(spared)
			if r.Deploy(salted(salt)); r.ID(spared) != id {
				r.Errorf("%s was replaced", spared)
			}
			r.Holds(2)
		})
	}
}
