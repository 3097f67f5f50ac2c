package cloud_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/sim"
)

// Nova shows a server as DELETED before it frees the server's share of its host.
func TestDestroyOutlastsTheDeletedStatus(t *testing.T) {
	const template = `resource a: OS::Nova::Server { flavor = "m1.tiny", image = "cirros" }`
	for name, c := range map[string]struct {
		linger, killAfter time.Duration
		stillListed       bool
	}{
		"in one run":           {linger: 10 * time.Second},
		"after a crash":        {linger: 10 * time.Second, killAfter: 3 * time.Second},
		"unless it never ends": {linger: 2 * time.Hour, stillListed: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSubject(t, 0)
				defer time.Sleep(time.Hour)
				if _, err := s.run(template); err != nil {
					t.Fatal(err)
				}
				s.sim.Configure(func(config *sim.Config) { config.DeletedLinger = c.linger })
				if c.killAfter > 0 {
					alive, kill := context.WithTimeout(context.Background(), c.killAfter)
					defer kill()
					if _, err := s.process(alive, nil, chaos.Destroy, false); err == nil {
						t.Fatal("the destroy ended before the crash")
					}
					synctest.Wait()
				}
				if _, err := s.run(chaos.Destroy); err != nil {
					t.Fatal(err)
				}
				look := cloud.New(cloud.Options{CloudsYAML: s.sim.CloudsYAML(), Dial: s.wire.dialer(t.Context(), nil)})
				listed := must(must(look.Driver(t.Context(), serverType)).List(t.Context()))
				if got := len(listed) > len(s.others.Servers); got != c.stillListed {
					t.Errorf("after the destroy the cloud lists %+v", listed)
				}
			})
		})
	}
}
