package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/sim"
)

type corekubeOutputs struct {
	Discovery string   `json:"discovery_ip"`
	Overlord  string   `json:"overlord_ip"`
	Master    string   `json:"master_ip"`
	Minions   []string `json:"minion_ips"`
}

// heatUserData returns what Heat computes for each server of corekube, by name.
func heatUserData(t *testing.T) map[string]string {
	data, err := os.ReadFile(shared.Path(t, "seeds/corekube.resolved.json"))
	if err != nil {
		t.Fatal(err)
	}
	var resolved struct {
		Resources map[string]struct {
			Type       string
			Properties struct {
				Name     string
				UserData string `json:"user_data"`
			}
		}
	}
	if err := json.Unmarshal(data, &resolved); err != nil {
		t.Fatal(err)
	}
	byName := map[string]string{}
	for _, r := range resolved.Resources {
		if r.Type == "OS::Nova::Server" {
			byName[r.Properties.Name] = r.Properties.UserData
		}
	}
	return byName
}

func TestCorekubeReachesRackspaceAsHeatWouldSendIt(t *testing.T) {
	t.Parallel()
	seed, want := shared.Path(t, "seeds/corekube.yaml"), heatUserData(t)
	for name, template := range map[string]string{"ported": "out/corekube.kdsl", "unchanged": seed} {
		t.Run(name, func(t *testing.T) {
			p, cloud := simulated(t, sim.Config{Dialect: sim.Rackspace})
			p.env = append(p.env, "STACKC_STATE=state")
			if err := cloud.Provide("nova.keypair", "k"); err != nil {
				t.Fatal(err)
			}
			p.stackc("port", seed, "-o", "out")

			refusal := p.wait(p.start("deploy", template, "-P", "keyname=k", "-P", "kubernetes_minion_count=13"), 1).stderr.String()
			if !strings.Contains(refusal, "Must be between 2 and 12 servers.") || len(cloud.Requests()) > 0 {
				t.Errorf("13 minions gave %d requests and:\n%s", len(cloud.Requests()), refusal)
			}

			before := cloud.Inventory()
			p.stackc("deploy", template, "-P", "keyname=k")
			after := cloud.Inventory()
			if len(after.Servers) != 6 || len(after.Networks) != len(before.Networks)+1 {
				t.Fatalf("got %d servers and %d new networks", len(after.Servers), len(after.Networks)-len(before.Networks))
			}
			servers := map[string]sim.Server{}
			for _, server := range after.Servers {
				servers[server.Name] = server
			}
			checkCorekubeUserData(t, servers, want)
			address := func(name string) string { return servers[name].AccessIPv4 }
			wantOutputs := corekubeOutputs{address("discovery"), address("overlord"), address("kubernetes_master"),
				[]string{address("kubernetes_minion_0"), address("kubernetes_minion_1"), address("kubernetes_minion_2")}}
			if diff := cmp.Diff(wantOutputs, decode[corekubeOutputs](p, "output", template, "--json")); diff != "" || wantOutputs.Master == "" {
				t.Errorf("outputs %+v: %s", wantOutputs, diff)
			}

			p.stackc("destroy", template, "--yes")
			if diff := cmp.Diff(before, cloud.Inventory()); diff != "" {
				t.Errorf("left behind: %s", diff)
			}
		})
	}
}

func checkCorekubeUserData(t *testing.T, servers map[string]sim.Server, want map[string]string) {
	token := regexp.MustCompile(`/discovery/([A-Za-z0-9]{32})\n`).FindSubmatch(servers["overlord"].UserData)
	if token == nil {
		t.Fatalf("no token in:\n%s", servers["overlord"].UserData)
	}
	filledIn := strings.NewReplacer(
		"<discovery.networks.private.0>", servers["discovery"].Addresses["private"][0],
		"<coreos_cluster_uuid.value>", string(token[1]))
	for name, userData := range want {
		if diff := cmp.Diff(filledIn.Replace(userData), string(servers[name].UserData)); diff != "" {
			t.Errorf("user_data of %s (-Heat +stackc):\n%s", name, diff)
		}
	}
}

func TestCorekubeDeploysToTheBuiltInSimulator(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.stackc("port", shared.Path(t, "seeds/corekube.yaml"), "-o", "out")
	printed := p.stackc("deploy", "out/corekube.kdsl", "-P", "keyname=k", "--sim=rackspace").stdout.String()
	if addresses := regexp.MustCompile(`"\d+\.\d+\.\d+\.\d+"`).FindAllString(printed, -1); len(addresses) != 6 {
		t.Errorf("the outputs are:\n%s", printed)
	}
}
