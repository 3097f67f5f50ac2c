package cloud_test

import (
	"net/http"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/sim"
)

// In a plan, the look-up of a name races with the list of its type.
func TestALookUpForgetsNothingThatWasRead(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	network := r.create(netType, `{'name': 'ours'}`)
	seen := r.get(network)
	r.ok(r.cloud.Exists(r.Context(), "neutron.network", value.String("private")))
	simulated.ClearRequests()
	must(r.driver(netType).(driver.Drifter).Drifted(r.Context(), network, seen))
	if n := simulated.Count(http.MethodGet, "/networks"); n > 0 {
		t.Errorf("judging drift took %d requests", n)
	}
}
