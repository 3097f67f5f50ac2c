package cloud_test

import (
	"fmt"
	"testing"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestRemovingAnInterfaceDoesNotReadTheOthers(t *testing.T) {
	// With one port to a page, each port that is read costs a request.
	r, server := simRun(t, sim.Config{PageSize: 1})
	network, router := r.create("OS::Neutron::Net", `{}`), r.create("OS::Neutron::Router", `{}`)
	joined := 0
	removal := func(among int) (requests int) {
		for {
			joined++
			subnet := r.create("OS::Neutron::Subnet", fmt.Sprintf(`{"network": %q, "cidr": "10.9.%d.0/24"}`, network.ID, joined))
			link := r.start(r.object("OS::Neutron::RouterInterface", fmt.Sprintf(`{"router": %q, "subnet": %q}`, router.ID, subnet.ID)))
			if among--; among == 0 {
				before := len(server.Requests())
				must(r.driver(link.Type).Delete(r.Context(), link))
				return len(server.Requests()) - before
			}
		}
	}
	if alone, crowded := removal(1), removal(10); alone == 0 || crowded != alone {
		t.Errorf("removing an interface takes %d requests alone, and %d among ten", alone, crowded)
	}
}
