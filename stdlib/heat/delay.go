package heat

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// DelayType is the name of the type that Delay makes.
const DelayType = "OS::Heat::Delay"

// longestDelay only keeps an absurd number from overflowing.
const longestDelay = 365 * 24 * time.Hour

// Delay is the generator of OS::Heat::Delay.
type Delay struct{}

var _ interface {
	driver.Generator
	driver.Pauser
} = Delay{}

// Generate has nothing to make.
func (Delay) Generate(driver.Object) (value.Value, error) { return value.Map(), nil }

// Pause returns min_wait plus some jitter, if actions lists the action.
func (Delay) Pause(inputs value.Value, deleting bool) time.Duration {
	action := "CREATE"
	if deleting {
		action = "DELETE"
	}
	if !slices.ContainsFunc(inputs.Get("actions").Items(), func(item value.Value) bool { return item.Text() == action }) {
		return 0
	}
	jitter := rand.Float64() * inputs.Get("max_jitter").Float() * inputs.Get("jitter_multiplier").Float()
	return time.Duration(min(inputs.Get("min_wait").Float()+jitter, longestDelay.Seconds()) * float64(time.Second))
}
