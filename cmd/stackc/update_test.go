package main

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestUnfinishedUpdateLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("stack.kdsl", `
param key: string {}
resource web: OS::Nova::Server { flavor = "m1.tiny", image = "cirros", tags = [param.key], metadata = { "${param.key}" = "1" } }
`)
	p.stackc("deploy", "stack.kdsl", "-P", "key=old")
	cloud.Inject(sim.Fault{Method: http.MethodPut, Path: "/tags$", After: true, Status: http.StatusForbidden})
	p.wait(p.start("deploy", "stack.kdsl", "-P", "key=new"), 1)
	p.stackc("deploy", "stack.kdsl", "-P", "key=old")
	server := cloud.Inventory().Servers[0]
	if server.Metadata["old"] != "1" || server.Metadata["new"] != "" || len(server.Tags) != 1 || server.Tags[0] != "old" {
		t.Errorf("the server has the metadata %v and the tags %v", server.Metadata, server.Tags)
	}
}

func TestUnfinishedChangeOfNICsIsTakenBack(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("stack.kdsl", `
param nics: number {}
resource port: OS::Neutron::Port { network = "private" }
resource web: OS::Nova::Server {
  flavor   = "m1.tiny"
  image    = "cirros"
  networks = [[{ network = "private" }], [{ network = "private" }, { port = port.id }]][param.nics - 1]
}
`)
	p.stackc("deploy", "stack.kdsl", "-P", "nics=1")
	before := cloud.Inventory().Servers[0].PortIDs
	cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/os-interface$", After: true, Status: http.StatusForbidden})
	p.wait(p.start("deploy", "stack.kdsl", "-P", "nics=2"), 1)
	p.stackc("deploy", "stack.kdsl", "-P", "nics=1")
	if after := cloud.Inventory().Servers[0].PortIDs; !slices.Equal(before, after) {
		t.Errorf("the server had the ports %v, and has %v", before, after)
	}
}
