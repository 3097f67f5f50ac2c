package cli

import (
	"net/http"
	"strings"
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

func TestAnAdoptedContainerIsPurgedOnlyIfItsTemplateSaysSo(t *testing.T) {
	for purge, status := range map[string]int{"true": 0, "false": 1} {
		h := newFakeHeat(t, "resources: {box: {type: OS::Swift::Container, properties: {PurgeOnDelete: "+purge+"}}}",
			&fakeResource{name: "box", typeName: "OS::Swift::Container", id: "web-box"})
		h.cloud.Do(sim.ObjectStore, http.MethodPut, "/web-box", "")
		h.cloud.Do(sim.ObjectStore, http.MethodPut, "/web-box/data", "data")
		h.stackc(0, h.adopt()...)
		h.release()
		h.stackc(status, h.on("destroy", "--yes")...)
		if left := h.cloud.Inventory().Containers; len(left) != status {
			t.Errorf("with PurgeOnDelete %s, destroy left %v", purge, left)
		}
	}
}

func TestANewServerGetsANewHandleInThePlaceOfHeats(t *testing.T) {
	h := newFakeHeat(t, `
resources:
  handle: {type: OS::Heat::WaitConditionHandle}
  wait: {type: OS::Heat::WaitCondition, properties: {handle: {get_resource: handle}, timeout: 60}}
  vm: {type: OS::Nova::Server, properties: {`+serverProperties+`, networks: [{network: private}], user_data: {get_attr: [handle, curl_cli]}}}
outputs: {said: {value: {get_attr: [wait, data]}}}`,
		&fakeResource{name: "handle", typeName: "OS::Heat::WaitConditionHandle", id: "user", attributes: jsonMap{"curl_cli": "curl " + hiddenValue}},
		&fakeResource{name: "wait", typeName: "OS::Heat::WaitCondition", attributes: jsonMap{"data": "all is well"}})
	h.resources = append(h.resources, &fakeResource{name: "vm", typeName: "OS::Nova::Server", id: h.makeServer(`{"uuid": "` + h.cloud.Inventory().Networks[0].ID + `"}`)})
	h.stackc(0, h.adopt()...)
	h.checkNowhere(hiddenValue)
	h.release()
	if output := h.stackc(0, h.on("deploy", "--show-secrets")...); !strings.Contains(output, "all is well") {
		t.Errorf("the wait's data is lost:\n%s", output)
	}
	if output := h.stackc(0, h.on("plan", "--replace", "vm")...); !strings.Contains(output, "3 to replace") {
		t.Errorf("the handle and the wait must be replaced with the server:\n%s", output)
	}
	h.stackc(0, h.on("destroy", "--yes")...)
}
