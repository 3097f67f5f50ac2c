package cli

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestThePortThatHeatMadeGoesWithItsServer(t *testing.T) {
	h := newFakeHeat(t, "resources: {vm: {type: OS::Nova::Server, properties: {"+serverProperties+", networks: [{subnet: private-subnet}]}}}")
	port := func(name string) string {
		return h.make(sim.Network, "/ports", `{"port": {"name": "`+name+`", "network_id": "`+h.cloud.Inventory().Networks[0].ID+`"}}`)
	}
	others := port("someone's")
	before := h.cloud.Inventory()
	heats := port("vm-port-0")
	h.resources = []*fakeResource{{name: "vm", typeName: "OS::Nova::Server", id: h.makeServer(`{"port": "` + others + `"}, {"port": "` + heats + `"}`)}}
	h.stackc(0, h.adopt()...)
	h.release()
	h.edit("web.kdsl", `"private-subnet" }`, `"private-subnet" }, { network = "private" }`)
	h.stackc(0, h.on("deploy", "--yes")...)
	if nics := h.cloud.Inventory().Servers[0].PortIDs; len(nics) != 3 || nics[1] != heats {
		t.Errorf("the server has the ports %v, and had %s", nics, heats)
	}

	// A run that stops between the server and its port leaves the port to the next.
	h.cloud.Inject(sim.Fault{Method: http.MethodDelete, Path: heats, Status: http.StatusForbidden})
	h.stackc(1, h.on("destroy", "--yes")...)
	h.stackc(0, h.on("destroy", "--yes")...)
	if diff := cmp.Diff(before, h.cloud.Inventory()); diff != "" {
		t.Errorf("after destroy (-before +after):\n%s", diff)
	}
}
