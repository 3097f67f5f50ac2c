package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/sim"
)

// withEveryMark has an object for each way of being marked, or of being found without.
func withEveryMark(t *testing.T) (h *fakeHeat, before sim.Inventory) {
	h = newFakeHeat(t, `
resources:
  disk: {type: OS::Cinder::Volume, properties: {size: 1}}
  box: {type: OS::Swift::Container}
  firewall: {type: OS::Neutron::SecurityGroup, properties: {description: Mine.}}
  ping: {type: OS::Neutron::SecurityGroupRule, properties: {security_group: {get_resource: firewall}, protocol: icmp}}
  inner: {type: inner.yaml}`)
	h.files["inner.yaml"] = heatVersion + `
resources:
  apart: {type: OS::Nova::ServerGroup, properties: {policies: [anti-affinity]}}
  vm:
    type: OS::Nova::Server
    properties: {` + serverProperties + `, networks: [{subnet: private-subnet}],
      scheduler_hints: {group: {get_resource: apart}}, metadata: {stack: {get_param: OS::stack_name}}}`
	before = h.cloud.Inventory()
	h.cloud.Do(sim.ObjectStore, http.MethodPut, "/web-box-abcdefghijkl", "")
	firewall := h.make(sim.Network, "/security-groups", `{"security_group": {"name": "web-firewall-abcdefghijkl", "description": "Mine."}}`)
	port := h.make(sim.Network, "/ports", `{"port": {"name": "vm-port-0", "network_id": "`+before.Networks[0].ID+`"}}`)
	group := h.make(sim.Compute, "/os-server-groups", `{"server_group": {"name": "web-inner-x-apart-abcdefghijkl", "policies": ["anti-affinity"]}}`)
	vm := h.make(sim.Compute, "/servers", `{"os:scheduler_hints": {"group": "`+group+`"}, "server": {"name": "vm", "flavorRef": "1",
		"imageRef": "3eba4fbb-51da-4233-b699-8a4030561add", "metadata": {"stack": "web-inner-x"}, "networks": [{"port": "`+port+`"}]}}`)
	h.resources = []*fakeResource{
		{name: "disk", typeName: "OS::Cinder::Volume", id: h.make(sim.Volume, "/volumes", `{"volume": {"size": 1}}`)},
		{name: "box", typeName: "OS::Swift::Container", id: "web-box-abcdefghijkl"},
		{name: "firewall", typeName: "OS::Neutron::SecurityGroup", id: firewall},
		{name: "ping", typeName: "OS::Neutron::SecurityGroupRule", id: h.make(sim.Network, "/security-group-rules",
			`{"security_group_rule": {"security_group_id": "`+firewall+`", "direction": "ingress", "protocol": "icmp"}}`)},
		{name: "inner", typeName: "inner.yaml", nested: &fakeStack{name: "web-inner-x", resources: []*fakeResource{
			{name: "apart", typeName: "OS::Nova::ServerGroup", id: group}, {name: "vm", typeName: "OS::Nova::Server", id: vm},
		}}},
	}
	return h, before
}

func (h *fakeHeat) ids() map[string]string {
	ids := map[string]string{}
	for _, o := range h.stateOf("web").Objects() {
		ids[o.Address.String()] = o.ID
	}
	return ids
}

func TestAReleasedStackIsFoundWithoutItsState(t *testing.T) {
	h, before := withEveryMark(t)
	h.stackc(0, h.adopt()...)
	other := filepath.Join(t.TempDir(), "other")
	h.stackc(0, "adopt", "web", "-o", other)
	h.checkOnlyRead()

	// A mark that fails holds up neither the release nor the others.
	h.status = "DELETE_COMPLETE"
	h.cloud.Inject(sim.Fault{Method: http.MethodPost, Path: h.ids()["inner.vm"], Status: http.StatusForbidden})
	h.fails("run this again to mark them:\ninner.vm", h.adopt("--release", "--yes")...)
	if output := h.stackc(0, h.adopt("--release")...); !strings.Contains(output, "Marked 1 object,") {
		t.Error(output)
	}
	h.stackc(0, h.on("plan", "--exit-code")...)
	h.fails("another adoption", "adopt", "web", "-o", other, "--release", "--yes")
	ids := h.ids()
	_, reply := h.cloud.Do(sim.Network, http.MethodGet, "/security-groups/"+ids["firewall"], "")
	if body, _ := value.ParseJSON(reply); !strings.HasSuffix(body.Get("security_group").Get("description").Text(), ":firewall Mine.") {
		t.Errorf("the group is %s", reply)
	}

	h.must(os.RemoveAll(filepath.Join(h.dir, state.DefaultFolder)))
	h.fails("stackc recover", h.on("deploy", "--yes")...)
	h.stackc(0, h.on("recover", "--yes")...)
	if diff := cmp.Diff(ids, h.ids()); diff != "" {
		t.Errorf("the ids (-adopted +recovered):\n%s", diff)
	}
	h.stackc(0, h.on("plan", "--exit-code")...)
	h.stackc(0, h.on("destroy", "--yes")...)
	if diff := cmp.Diff(before, h.cloud.Inventory()); diff != "" {
		t.Errorf("after destroy (-before +after):\n%s", diff)
	}
}

func TestAContainerIsKeptIfTheReplyToItsMarkIsLost(t *testing.T) {
	h, _ := withEveryMark(t)
	h.stackc(0, h.adopt()...)
	folder, old := filepath.Join(h.dir, state.DefaultFolder), filepath.Join(t.TempDir(), "old")
	h.must(os.CopyFS(old, os.DirFS(folder)))
	h.status = "DELETE_COMPLETE"
	h.stackc(0, h.adopt("--release", "--yes")...)
	h.stackc(0, h.adopt("--release", "--yes", "--state", old)...)
	if output := h.stackc(0, h.on("plan", "--exit-code", "--state", old)...); strings.Contains(output, "warning") {
		t.Error(output)
	}
}

func TestAFirstDeployBuildsNoTwinOfAHeatStack(t *testing.T) {
	h := withServer(t)
	asked := 0
	h.onRead = func(string) { asked++ }
	path := h.save(t.TempDir(), "web.yaml", h.template)
	h.fails("has a Heat stack named web", append([]string{"deploy", path, "--yes"}, password...)...)
	h.checkOnlyRead()
	h.stackc(0, append([]string{"plan", path, "--allow-duplicate"}, password...)...)
	h.stackc(0, append([]string{"plan", path, "--stack", "another"}, password...)...)

	asked = 0
	h.save(filepath.Dir(path), "web.yaml", strings.Replace(h.template, "name: vm", "name: new", 1))
	if h.stackc(0, append([]string{"plan", path}, password...)...); asked > 0 {
		t.Error("Heat was asked, though nothing in the project looks like the stack's")
	}
}
