package sim_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestSpreadCoversItsRangeAndRepeats(t *testing.T) {
	times := func(seed uint64) (all []time.Duration) {
		spread := sim.Spread{Least: 20 * time.Second, Most: 40 * time.Second, Seed: seed}
		for i := range 200 {
			all = append(all, spread.BuildTimes(sim.Build, sim.Server{Name: fmt.Sprint("node-", i)}))
		}
		return all
	}
	first := times(1)
	if least, most := slices.Min(first), slices.Max(first); least.Truncate(time.Second) != 20*time.Second || most.Truncate(time.Second) != 39*time.Second {
		t.Errorf("the builds take from %v to %v", least, most)
	}
	if !slices.Equal(first, times(1)) || slices.Equal(first, times(2)) {
		t.Error("the seed does not decide the times")
	}
}
