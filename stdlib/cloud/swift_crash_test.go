package cloud_test

import (
	"testing"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/swift"
)

// A crash between making a handle and trying its URL leaves the first way of signing, which Swift may not take.
func TestAHandleFoundAfterACrashHasItsURLTried(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	h := r.create(swift.WaitHandleType, `{}`)
	finish := func() error { return r.again().driver(h.Type).(driver.Finisher).Finish(r.Context(), h) }
	r.ok(finish())
	simulated.Configure(func(c *sim.Config) { c.TempURLDigests = []string{"sha1"} })
	mentions(t, finish(), "--replace")
}
