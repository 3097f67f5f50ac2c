package spec_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/render"
	"github.com/stackc/stackc/compiler/value"
)

func mustCompile(t testing.TB, text string, options compiler.Options) *graph.Graph {
	t.Helper()
	options.Mode, options.StackName = compiler.Deploy, "demo"
	g, diags := compile(text, options)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return g
}

func nodeAt(t *testing.T, g *graph.Graph, address string) *graph.Node {
	t.Helper()
	i := slices.IndexFunc(g.Nodes, func(n *graph.Node) bool { return n.Address.String() == address })
	if i < 0 {
		t.Fatalf("there is no %s", address)
	}
	return g.Nodes[i]
}

// begin starts a pass in which each address has the attributes of a JSON document.
func begin(t *testing.T, g *graph.Graph, attributes map[string]string) graph.Pass {
	return g.Begin(graph.Stack{Name: "demo", ID: "lineage", ProjectID: "project"}, func(n *graph.Node) value.Value {
		text, ok := attributes[n.Address.String()]
		if !ok {
			return value.Null
		}
		v, err := value.ParseJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return v
	})
}

func TestPassFillsInUnknowns(t *testing.T) {
	g := mustCompile(t, `
		resource token: OS::Heat::RandomString {}
		resource net: OS::Neutron::Net {}
		group hosts: "lib/host.kdsl" {
		  @count = 2
		  name   = net.name
		  note   = "${index}:${token.value}:${stack.project_id}"
		}
		output first { value = hosts[0].address }
		output all { value = hosts.address }
	`, compiler.Options{})
	pass := begin(t, g, map[string]string{
		"token": `{"value": "s3cret"}`, "net": `{"name": "lan"}`, "hosts[0].server": `{"first_address": "10.0.0.5"}`,
	})
	inputs, err := pass.Inputs(nodeAt(t, g, "hosts[1].server"))
	if err != nil {
		t.Fatal(err)
	}
	got := []string{inputs.Get("name").Text(), inputs.Get("user_data").Text()[:16], inputs.Get("user_data").Masked().Text()[:16]}
	for _, output := range pass.Outputs() {
		got = append(got, string(output.Value.JSON()))
	}
	want := []string{"lan", "1:s3cret:project", "1:******:project", `"10.0.0.5"`, `["10.0.0.5","<hosts[1].server.first_address>"]`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPassReportsWhatOnlyFactsReveal(t *testing.T) {
	g := mustCompile(t, `
		resource net: OS::Neutron::Net {}
		resource server: OS::Nova::Server { flavor = "f", image = "i" }
		let address = server.networks.private[0]
		group ports: OS::Neutron::Net { @count = 2, name = address }
		resource host: "lib/host.kdsl" { name = net.name }
		resource guarded: OS::Neutron::Net { name = net.mtu > 0 ? address : "none" }
	`, compiler.Options{})
	pass := begin(t, g, map[string]string{"net": `{"name": "far too long"}`, "server": `{"networks": {"public": []}}`})
	for address, want := range map[string]string{
		"guarded":    "",
		"ports[0]":   "the keys are: public",
		"ports[1]":   "the keys are: public",
		"host.token": "Keep host names short.",
	} {
		_, err := pass.Inputs(nodeAt(t, g, address))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func TestMembersKeepTheirKeys(t *testing.T) {
	five := []graph.Member{{Key: "0"}, {Key: "1", ID: "id-1"}, {Key: "2"}, {Key: "3"}, {Key: "4"}}
	oneFailed := slices.Clone(five)
	oneFailed[1].Failed = true
	for _, test := range []struct {
		name, settings string
		prior          graph.Membership
		want           string
	}{
		{"the highest goes", "@count = 4", graph.Membership{Members: five}, "0 1 2 3"},
		{"the failed one goes first", "@count = 4", graph.Membership{Members: oneFailed}, "0 2 3 4"},
		{"a gap is not closed", "@count = 2", graph.Membership{Members: five[3:]}, "3 4"},
		{"a gap is filled", "@count = 3", graph.Membership{Members: five[3:]}, "0 3 4"},
		{"removal by id", `@count = 4, @removed = ["id-1"]`, graph.Membership{Members: five}, "0 2 3 4"},
		{"a removal is remembered", "@count = 2", graph.Membership{Removed: []string{"0"}}, "1 2"},
		{"or not", "@count = 2, @remember_removed = false", graph.Membership{Removed: []string{"0"}}, "0 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			g := mustCompile(t, `group g: OS::Neutron::Net { @was = "old", `+test.settings+" }", compiler.Options{
				Prior: func(a graph.Address) graph.Membership {
					return map[string]graph.Membership{"old": test.prior}[a.String()]
				},
			})
			var keys []string
			for _, member := range nodeAt(t, g, "g").Members {
				keys = append(keys, member.Key)
			}
			if got := strings.Join(keys, " "); got != test.want {
				t.Errorf("members %s, want %s", got, test.want)
			}
		})
	}
}

func TestSettingsReachInside(t *testing.T) {
	g := mustCompile(t, `
		group hosts: "lib/host.kdsl" {
		  @count           = 1
		  @was             = "machines"
		  @protect         = true
		  @deletion_policy = "Retain"
		  @timeout         = "10m"
		  name             = "a"
		}
	`, compiler.Options{})
	got := nodeAt(t, g, "hosts[0].server").Settings
	if !got.Protect || !got.Retain || got.Timeout != 10*time.Minute || len(got.Was) != 1 || got.Was[0].String() != "machines[0].server" {
		t.Errorf("settings %+v", got)
	}
}

func TestUnknownChoiceReadsInsideModules(t *testing.T) {
	g := mustCompile(t, `
		resource net: OS::Neutron::Net {}
		group hosts: "lib/host.kdsl" { @count = 1, name = "a" }
		output o { value = get_attr(hosts[net.name], "resource.server", "console_urls") }
	`, compiler.Options{})
	if reads := nodeAt(t, g, "hosts[0].server").Reads; !slices.Contains(reads, "console_urls") {
		t.Errorf("the server's reads are %q", reads)
	}
}

func TestRenderHidesPasswordsInsideProperties(t *testing.T) {
	g, diags := compile(`resource db: OS::Trove::Instance {
	  flavor = "f"
	  size   = 1
	  users  = [{ name = "admin", password = "s3cret", databases = ["d"] }]
	}`, compiler.Options{Mode: compiler.Render})
	if g == nil {
		t.Fatal(diags)
	}
	if shown := string(render.JSON(g, false)); strings.Contains(shown, "s3cret") || !strings.Contains(shown, "admin") {
		t.Errorf("render shows %s", shown)
	}
}
