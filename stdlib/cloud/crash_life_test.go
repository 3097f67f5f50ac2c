package cloud_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/swift"
)

// TestAnyCrashOnASlowCloud kills each step in the life of every type. The next run
// starts at once, and so meets all that the cloud is still working on. It must succeed.
func TestAnyCrashOnASlowCloud(t *testing.T) {
	eachSequence(t, func(s *subject) {
		s.slowDown()
		for step := range replaced + 1 {
			template := s.unattendedLives(step)
			if s.killedRun(template); s.random.IntN(4) == 0 {
				break
			}
			s.goodRun(template)
			for _, op := range s.goodRun(template).Changes() {
				s.Errorf("after step %d there is still this to do: %s %s: %s", step, op.Action, op.Address, op.Reason)
			}
		}
		s.killedRun(chaos.Destroy)
		s.goodRun(chaos.Destroy)
		time.Sleep(time.Minute)
		if diff := cmp.Diff(s.others, s.sim.Inventory()); diff != "" {
			s.Errorf("left behind:\n%s", diff)
		}
	})
}

// unattendedLives is the stack of lives at a step, less the waits that need a guest.
func (s *subject) unattendedLives(step int) string {
	lives := slices.DeleteFunc(slices.Clone(openStackLives), func(l life) bool {
		return l.typeName == swift.WaitConditionType || l.typeName == swift.SignalType
	})
	// Its port takes a new address in place, which a floating IP follows in one deploy only if told to.
	lives[slices.IndexFunc(lives, func(l life) bool { return l.typeName == floatingType })].body += `, fixed_ip_address = created ? null : "${prefix}.11"`
	if s.rackspace {
		lives = rackspaceLives
	}
	return strings.Replace(lifeTemplate(lives), "{}", fmt.Sprintf("{ default = %d }", step), 1)
}

// slowDown gives each kind of work a time of its own, so that any can outlast any other.
// With latency, work can also end between two requests, or two pages of a list.
func (s *subject) slowDown() {
	s.sim.Configure(func(c *sim.Config) {
		c.Latency, c.PageSize = time.Duration(s.random.IntN(4))*70*time.Millisecond, 2*s.random.IntN(2)
		for _, span := range []*time.Duration{&c.BuildTime, &c.DeleteTime, &c.VolumeTime, &c.PortLinger, &c.DeletedLinger} {
			*span = []time.Duration{0, 300 * time.Millisecond, 3 * time.Second, 20 * time.Second}[s.random.IntN(4)]
		}
	})
}

func (s *subject) killedRun(template string) {
	alive, fuse, bury := s.doom()
	if _, err := s.process(alive, fuse, template, false); err != nil && !fuse.Blown() {
		s.Fatalf("a run that was not killed: %v", err)
	}
	bury()
}

func (s *subject) goodRun(template string) *plan.Plan {
	s.Helper()
	p, err := s.run(template)
	if err != nil {
		s.Fatal(err)
	}
	return p
}
