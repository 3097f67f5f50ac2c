package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/sim"
)

func TestTheCloudConfigSeedsReachAServerByteForByte(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"enable-kubelet-master.yaml", "kube-master.yaml"} {
		seed := shared.Path(t, "seeds/"+name)
		want, err := os.ReadFile(seed)
		if err != nil {
			t.Fatal(err)
		}
		p, cloud := simulated(t, sim.Config{})
		report := p.stackc("validate", seed).stdout.String()
		if warns := strings.Contains(report, name+":54:7"); warns != (name == "kube-master.yaml") {
			t.Errorf("validate %s says:\n%s", name, report)
		}
		p.write("stack.kdsl", `resource master: OS::Nova::Server {
  flavor    = "m1.small"
  image     = "coreos"
  networks  = [{ network = "private" }]
  user_data = get_file('`+seed+`')
}`)
		p.stackc("deploy", "stack.kdsl")
		if servers := cloud.Inventory().Servers; len(servers) != 1 || string(servers[0].UserData) != string(want) {
			t.Errorf("%s did not arrive as it is", name)
		}
	}
}

func TestTheKubeletExampleDeploys(t *testing.T) {
	t.Parallel()
	example := filepath.Join(shared.Checkout(t), "examples/kubelet/stack.kdsl")
	p, cloud := simulated(t, sim.Config{})
	p.env = append(p.env, "STACKC_STATE=state")
	p.stackc("validate", "--strict", example, "-P", "cluster_ca=BEGIN\nEND\n")
	p.stackc("deploy", example, "-P", "cluster_ca=BEGIN\nEND\n")
	servers := cloud.Inventory().Servers
	if len(servers) != 2 || !strings.Contains(string(servers[0].UserData), "content: |\n      BEGIN\n      END\n") {
		t.Errorf("got %+v", servers)
	}
}

func TestBrokenBootDataIsPortedButNotDeployed(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("web.yaml", `heat_template_version: 2016-10-14
resources:
  web:
    type: OS::Nova::Server
    properties: {flavor: m1.small, image: coreos, user_data_format: RAW, user_data: "#cloud-config\npackages: [git"}
`)
	p.stackc("port", "web.yaml", "-o", "out")
	refusal := p.wait(p.start("deploy", "out/web.kdsl"), 1).stderr.String()
	if !strings.Contains(refusal, "cloud-config-syntax") || len(cloud.Requests()) > 0 {
		t.Errorf("%d requests, and:\n%s", len(cloud.Requests()), refusal)
	}
}
