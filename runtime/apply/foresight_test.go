package apply_test

import (
	"testing"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/internal/rig"
)

func TestBlockerOfTheStacksOwnIsNamed(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		const server = "resource s: T::Server {}\n"
		r.Deploy(server + "resource n: T::Net {}\n")
		refusal := &driver.Error{Outcome: driver.InUse, Message: "it has a port of server " + r.ID("s")}
		r.Cloud.Fault = func(call rig.Call) rig.Fault {
			return map[string]rig.Fault{"delete": {Err: refusal}}[call.Verb]
		}
		r.MustFail(r.Try(server), r.ID("s")+" is this stack's s")
	})
}

// The server goes only because its port must, so it is the port's successor that is at fault.
func TestNothingInTheWayIsDeletedForASuccessorThatFails(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := func(name string) string {
			return `resource n: T::Net {}
resource other: T::Server {}
resource p: T::Port { network = n.id, address = "1", name = ` + name + ` }
resource s: T::Server { port = p.id }
`
		}
		r.Deploy(template(`"p"`))
		r.Options.Replace = []graph.Address{graph.Address{}.Child("p"), graph.Address{}.Child("other")}
		r.MustFail(r.Try(template(`{ known = "p" }[other.ip]`)), "p: cannot replace: nothing was deleted for it")
		for _, call := range r.Cloud.TakeCalls("delete") {
			if address := call.Object.Marker.Address; address != "other" {
				r.Errorf("%s was deleted", address)
			}
		}
	})
}
