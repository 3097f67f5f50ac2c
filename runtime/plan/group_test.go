package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/internal/rig"
)

func group(count int, attributes ...string) string {
	return declare("group g: T::Server", append(attributes, fmt.Sprint("@count = ", count))...)
}

func TestScaleDownTakesTheFailedMember(t *testing.T) {
	for _, member := range []string{"T::Server", `"./m.kdsl"`} {
		rig.Test(t, func(r *rig.Rig) {
			r.Modules = map[string]string{"m.kdsl": server()}
			template := func(count int, more string) string {
				return declare("group g: "+member, fmt.Sprint("@count = ", count), more)
			}
			inside := ""
			if member != "T::Server" {
				inside = ".a"
			}
			r.Deploy(template(5, ""))
			r.Cloud.Edit(r.ID("g[1]"+inside), func(o *rig.Object) { o.Broken = true })
			r.Sent(r.Deploy(template(4, "")), "delete g[1]"+inside)
			r.Sent(r.Deploy(template(3, `@removed = ["2"]`)), "delete g[2]"+inside)
			r.Sent(r.Deploy(template(4, "")), "create g[1]"+inside)
			r.Sent(r.Deploy(template(5, "")), "create g[5]"+inside)
		})
	}
}

func TestRollout(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.MaxServers = 4
		r.Deploy(group(3))
		r.Sent(r.Deploy(group(3, `user_data = "x"`)),
			"create g[0]", "delete g[0]", "create g[1]", "delete g[1]", "create g[2]", "delete g[2]")
		if peak := r.Cloud.PeakServers(); peak != 4 {
			r.Errorf("there were %d servers at once", peak)
		}
		r.MustFail(r.Try(group(3, `user_data = "y"`, "@batch = 2")), "needs 2 more servers")

		start := time.Now()
		r.Deploy(group(3, `user_data = "x"`, `image = "new"`, "@batch = 2"))
		if batches := time.Since(start) / r.Cloud.BuildTime; batches != 2 {
			r.Errorf("the rebuild took %d batches", batches)
		}
	})
}

func TestRolloutKeepsItsBatchesUnderAReader(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		reader := declare("resource lb: T::Net", `name = "${(g.ip)[0]} ${(g.ip)[1]}"`)
		r.Deploy(group(2, `disk = "d${index}"`) + reader)
		r.Sent(r.Deploy(group(2, `disk = "d${index}"`, `user_data = "x"`)+reader),
			"delete g[0]", "create g[0]", "delete g[1]", "create g[1]", "update lb")
	})
}

func TestFailedBatchStopsTheRollout(t *testing.T) {
	for _, fault := range []rig.Fault{{Breaks: true}, {Err: rig.ErrRefused}} {
		rig.Test(t, func(r *rig.Rig) {
			r.Deploy(group(3, `disk = "d${index}"`))
			last := r.ID("g[2]")
			for range 2 {
				r.Cloud.Fault = rig.FailOnce("create", "g[1]", fault)
				r.MustFail(r.Try(group(3, `disk = "d${index}"`, `user_data = "x"`)), "g[1]")
				if r.ID("g[2]") != last {
					r.Fatal("the rollout went on")
				}
			}
			r.Deploy(group(3, `disk = "d${index}"`, `user_data = "x"`))
			r.Holds(3)
		})
	}
}

func TestBatchesThatCannotBeKeptAreReported(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := "resource net: T::Net {}\n" + declare("resource p: T::Port", "network = net.id", `address = ".1"`) + group(2, "network = p.id")
		r.Deploy(template)
		r.Options.Replace = []graph.Address{address("p")}
		if _, warnings := r.Plan(template); len(warnings) != 1 || !strings.Contains(warnings[0].Message, "cannot change in batches") {
			r.Errorf("the warnings are: %v", warnings)
		}
		r.Deploy(template)
	})
}

// wide has two groups, each member of the second waiting for all of the first.
func wide(count int) string {
	return declare("group nets: T::Net", fmt.Sprint("@count = ", count/2)) +
		group(count/2, "@depends_on = nets", "network = nets[index].id", `user_data = "number ${index}"`)
}

func TestWorkIsLinear(t *testing.T) {
	cost := func(count int) (allocations, stored float64) {
		r := rig.New(t)
		r.Deploy(wide(count))
		records, _ := r.Store.Read(t.Context(), "demo")
		for _, record := range records {
			stored += float64(len(record))
		}
		serial := r.State().Serial()
		allocations = testing.AllocsPerRun(1, func() { r.Must(r.Try(wide(count))) })
		if calls := r.Cloud.TakeCalls(); len(calls) != 2*3 || r.State().Serial() != serial {
			t.Errorf("two deploys that change nothing made %d calls, and %d writes", len(calls), r.State().Serial()-serial)
		}
		links := 0
		p, _ := r.Plan(rig.Destroy)
		for _, op := range p.Operations {
			links += len(op.After)
		}
		if links > 2*count {
			t.Errorf("destroying %d objects takes %d links", count, links)
		}
		return allocations, stored
	}
	smallAllocations, smallStored := cost(100)
	allocations, stored := cost(1000)
	if allocations > 11*smallAllocations || stored > 11*smallStored {
		t.Errorf("ten times the stack takes %.1f times the allocations and %.1f times the state", allocations/smallAllocations, stored/smallStored)
	}
}

func BenchmarkNoChange(b *testing.B) {
	r := rig.New(b)
	r.Deploy(wide(10000))
	b.ReportAllocs()
	for b.Loop() {
		r.Expect(wide(10000))
	}
}
