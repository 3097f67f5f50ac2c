package apply_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stackc/stackc/runtime/internal/rig"
)

func servers(count int) string { return fmt.Sprintf("group g: T::Server { @count = %d }", count) }

// measure deploys a template, and fails unless that is within a time and a number of polls.
func measure(r *rig.Rig, template string, limit time.Duration, maxLists, maxGets int) {
	r.Helper()
	r.Cloud.TakeCalls()
	start := time.Now()
	r.Must(r.Try(template))
	took, count := time.Since(start), map[string]int{}
	for _, call := range r.Cloud.TakeCalls() {
		count[call.Verb]++
	}
	r.Logf("%v, %d lists, %d gets", took, count["list"], count["get"])
	if took > limit || count["list"] > maxLists || count["get"] > maxGets {
		r.Errorf("want at most %v, %d lists and %d gets", limit, maxLists, maxGets)
	}
}

func TestManyServersShareTheirPolls(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.Latency = 50 * time.Millisecond
		measure(r, servers(200), 6500*time.Millisecond, 30, 0)
		measure(r, rig.Destroy, 1500*time.Millisecond, 15, 200)
	})
}

func TestOneServerIsAskedForByID(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) { measure(r, servers(1), 6*time.Second, 1, 30) })
}

func TestLongBuildsAreNoticedWithinAShareOfTheirTime(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.BuildTime = 30 * time.Second
		measure(r, servers(10), 31500*time.Millisecond, 50, 0)
	})
}

func TestBuildTimesAreLearnt(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		chain := "resource s0: T::Server {}\n"
		for i := range 9 {
			chain += fmt.Sprintf("resource s%d: T::Server { user_data = s%d.ip }\n", i+1, i)
		}
		measure(r, chain, 53*time.Second, 1, 130)
	})
}

func TestSlowCloudIsPolledLess(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.BuildTime, r.Cloud.Latency = 30*time.Second, time.Second
		measure(r, servers(30), 37*time.Second, 13, 0)
	})
}

func TestListThatShowsNothing(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.Unlisted = true
		measure(r, servers(100), 8*time.Second, 40, 300)
	})
}

func TestPollsMayFail(t *testing.T) {
	failing := func(r *rig.Rig, outage time.Duration, verbs map[string]bool) {
		start := time.Now()
		r.Cloud.Fault = func(call rig.Call) rig.Fault {
			if age := time.Since(start); verbs[call.Verb] && age > time.Second && age < outage {
				return rig.Fault{Err: rig.ErrInDoubt}
			}
			return rig.Fault{}
		}
	}
	rig.Test(t, func(r *rig.Rig) {
		failing(r, time.Hour, map[string]bool{"list": true})
		measure(r, servers(10), 7*time.Second, 30, 150)
	})
	rig.Test(t, func(r *rig.Rig) {
		failing(r, time.Minute, map[string]bool{"list": true, "get": true})
		r.Deploy(servers(10))
	})
	rig.Test(t, func(r *rig.Rig) {
		failing(r, time.Hour, map[string]bool{"list": true, "get": true})
		r.MustFail(r.Try(servers(10)), "g[9]: cannot create: the cloud is unavailable")
	})
}
