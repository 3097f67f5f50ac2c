package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/stackc/stackc/stdlib/sim"
)

// machine has every type of Nova's and Cinder's. Step 2 changes in place all
// that can be, and step 3 replaces the rest.
const machine = `
param step: number {}
param key: string { default = "pair" }
let first = param.step == 1
let last  = param.step == 3

lookup image: OS::Glance::Image { name = "cirros" }
lookup flavor: OS::Nova::Flavor { min_ram = 600 }

resource net: OS::Neutron::Net {}
resource subnet: OS::Neutron::Subnet {
  network = net.id
  cidr    = "10.77.0.0/24"
}
resource pair: OS::Nova::KeyPair {
  name             = param.key
  save_private_key = true
  type             = last ? "ssh" : null
}
resource apart: OS::Nova::ServerGroup { policies = [last ? "affinity" : "soft-anti-affinity"] }
resource server: OS::Nova::Server {
  image           = image.id
  flavor          = flavor.id
  key_name        = pair.id
  scheduler_hints = { "group" = apart.id }
  networks = first ? [
    { subnet = subnet.id, fixed_ip = "10.77.0.10" },
    { network = net.id, fixed_ip = "10.77.0.11" },
    { network = net.id, fixed_ip = "10.77.0.12" },
  ] : [
    { network = net.id, fixed_ip = "10.77.0.11" },
    { subnet = subnet.id, fixed_ip = "10.77.0.10", port_extra_properties = { mac_address = "fa:16:3e:00:77:01" } },
    { network = net.id, fixed_ip = "10.77.0.13" },
  ]
}
resource disk: OS::Cinder::Volume {
  size        = first ? 1 : 2
  image       = last ? image.id : null
  description = first ? "one" : "two"
  metadata    = first ? { old = "x" } : { new = 1 }
}
resource link: OS::Cinder::VolumeAttachment {
  instance_uuid = server.id
  volume_id     = disk.id
}

output ids { value = [server.id, disk.id, apart.id, pair.public_key] }
output addresses { value = server.networks[net.id] }
output shown { value = [flavor.name, pair.id, disk.size, disk.display_description, to_json(disk.metadata_values), apart.show.policies[0]] }
output linked { value = [link.id, link.show.server_id] }
output keys { value = [public(pair.private_key), pair.public_key] }
`

// deployMachine takes the stack to a step, checks what holds at every step, and returns the outputs.
func deployMachine(p *project, stack string, step int) map[string][]string {
	p.Helper()
	args := []string{"machine.kdsl", "--stack", stack, "-P", "key=" + stack, "-P", fmt.Sprint("step=", step)}
	p.stackc(append([]string{"deploy", "--yes"}, args...)...)
	p.stackc(append([]string{"plan", "--exit-code"}, args...)...)
	out := decode[map[string][]string](p, "output", "--stack", stack, "--json")
	want := map[int]string{
		1: `[10.77.0.10 10.77.0.11 10.77.0.12] [m1.small %s 1 one {"old":"x"} soft-anti-affinity]`,
		2: `[10.77.0.10 10.77.0.11 10.77.0.13] [m1.small %s 2 two {"new":"1"} soft-anti-affinity]`,
		3: `[10.77.0.10 10.77.0.11 10.77.0.13] [m1.small %s 2 two {"new":"1"} affinity]`,
	}[step]
	if got := fmt.Sprint(slices.Sorted(slices.Values(out["addresses"])), out["shown"]); strings.ReplaceAll(got, `": "`, `":"`) != fmt.Sprintf(want, stack) {
		p.Errorf("step %d gave %s, want %s", step, got, want)
	}
	if !slices.Equal(out["linked"], []string{out["ids"][1], out["ids"][0]}) {
		p.Errorf("the attachment is of %v, among %v", out["linked"], out["ids"])
	}
	private, err := ssh.ParsePrivateKey([]byte(out["keys"][0]))
	if err != nil || !strings.HasPrefix(out["keys"][1], strings.TrimSpace(string(ssh.MarshalAuthorizedKey(private.PublicKey())))) {
		p.Errorf("the saved key is not that of the pair in the cloud: %v", err)
	}
	return out
}

func machineContract(p *project) {
	stack := "test-" + strings.ToLower(rand.Text()[:8])
	p.write("machine.kdsl", machine)
	defer p.stackc("destroy", "--stack", stack, "--yes")
	created, updated, replaced := deployMachine(p, stack, 1)["ids"], deployMachine(p, stack, 2)["ids"], deployMachine(p, stack, 3)["ids"]
	for i := range created {
		if created[i] != updated[i] || updated[i] == replaced[i] {
			p.Errorf("want one id kept and then replaced, got %s, %s and %s", created[i], updated[i], replaced[i])
		}
	}
}

func census(cloud *sim.Cloud) string {
	all := cloud.Inventory()
	return fmt.Sprintf("%d servers, %d ports, %d networks, %d volumes, %d groups, %d pairs",
		len(all.Servers), len(all.Ports), len(all.Networks), len(all.Volumes), len(all.ServerGroups), len(all.KeyPairs))
}

const (
	noMachine  = "0 servers, 0 ports, 2 networks, 0 volumes, 0 groups, 1 pairs"
	oneMachine = "1 servers, 3 ports, 3 networks, 1 volumes, 1 groups, 2 pairs"
)

func requireCensus(p *project, cloud *sim.Cloud, want string) {
	p.Helper()
	if got := census(cloud); got != want {
		p.Errorf("the cloud has %s, want %s", got, want)
	}
}

func TestMachineOnSimulator(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{VolumeTime: 50 * time.Millisecond, PortLinger: 50 * time.Millisecond, PageSize: 2})
	machineContract(p)
	requireCensus(p, cloud, noMachine)
}

// TestMachineSurvivesKill kills a deploy just after a request has taken effect.
// The cases run at once, since those in doubt spend their time waiting.
func TestMachineSurvivesKill(t *testing.T) {
	t.Parallel()
	var cases sync.WaitGroup
	for _, c := range []struct {
		step         int
		method, path string
	}{
		{1, "POST", "/os-keypairs$"}, {1, "POST", "/os-server-groups$"}, {1, "POST", "/volumes$"},
		{1, "POST", "/ports$"}, {1, "POST", "/servers$"}, {1, "POST", "/os-volume_attachments$"},
		{2, "DELETE", "/os-interface/"}, {2, "DELETE", "/ports/"}, {2, "POST", "/ports$"}, {2, "POST", "/os-interface$"}, {2, "POST", "/volumes/.*/action$"},
		{3, "DELETE", "/os-volume_attachments/"}, {3, "DELETE", "/servers/[^/]*$"},
	} {
		for _, redeploy := range []bool{true, false} {
			cases.Go(func() {
				t.Run(fmt.Sprint(c, redeploy), func(t *testing.T) {
					p, cloud := simulated(t, sim.Config{VolumeTime: 50 * time.Millisecond})
					p.write("machine.kdsl", machine)
					deploy := func(step int) *run {
						return p.start("deploy", "machine.kdsl", "--yes", "-P", "key=machine", "-P", fmt.Sprint("step=", step))
					}
					if c.step > 1 {
						p.wait(deploy(c.step-1), 0)
					}
					started := make(chan *run, 1)
					cloud.Inject(sim.Fault{Method: c.method, Path: c.path, After: true, Hook: func(sim.Request) { _ = (<-started).Process.Kill() }})
					victim := deploy(c.step)
					started <- victim
					if p.wait(victim, -1); redeploy {
						deployMachine(p, "machine", c.step)
						requireCensus(p, cloud, oneMachine)
					}
					p.stackc("destroy", "--yes")
					requireCensus(p, cloud, noMachine)
				})
			})
		}
	}
	cases.Wait()
}

func TestRefusedServerLeavesNoPort(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("machine.kdsl", machine)
	cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers$", Status: http.StatusForbidden})
	p.wait(p.start("deploy", "machine.kdsl", "-P", "step=1"), 1)
	if ports := cloud.Inventory().Ports; len(ports) > 0 || cloud.Count(http.MethodPost, "/ports$") != 1 {
		t.Errorf("left %+v", ports)
	}
}

func TestAnotherKeyPairOfTheNameIsLeftAlone(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	write := func(body string) { p.write("stack.kdsl", "resource pair: OS::Nova::KeyPair {\n"+body+"\n}") }
	write(`name = "lab"`)
	if said := p.wait(p.start("deploy", "stack.kdsl"), 1).stderr.String(); !strings.Contains(said, "left alone") {
		t.Errorf("the refusal is %s", said)
	}
	write(`name = "ours"`)
	p.stackc("deploy", "stack.kdsl")
	cloud.Do(sim.Compute, http.MethodDelete, "/os-keypairs/ours", "")
	if err := cloud.Provide("nova.keypair", "ours"); err != nil {
		t.Fatal(err)
	}
	p.wait(p.start("deploy", "stack.kdsl", "--yes"), 1)
	write(`name = "handed-over"`)
	p.stackc("deploy", "stack.kdsl", "--yes")
	write(`@external_id = "handed-over"`)
	p.stackc("deploy", "stack.kdsl", "--yes")
	p.stackc("destroy", "--yes")
	if pairs := cloud.Inventory().KeyPairs; !slices.Equal(pairs, []string{"lab", "ours", "handed-over"}) {
		t.Errorf("the pairs are %v", pairs)
	}
}

// floatingMachine moves a floating IP from a port of the server's own to one that is declared, and then drops it.
const floatingMachine = `
param step: number {}
resource net: OS::Neutron::Net {}
resource subnet: OS::Neutron::Subnet {
  network = net.id
  cidr    = "10.78.0.0/24"
}
resource router: OS::Neutron::Router { external_gateway_info = { network = "public" } }
resource link: OS::Neutron::RouterInterface {
  router = router.id
  subnet = subnet.id
}
resource address: OS::Neutron::FloatingIP { floating_network = "public" }
resource port: OS::Neutron::Port { network = net.id }
resource server: OS::Nova::Server {
  image  = "cirros"
  flavor = "m1.tiny"
  networks = [[
    { network = net.id, floating_ip = address.id },
    { port = port.id, floating_ip = address.id },
    { port = port.id },
  ][param.step]]
}
output addresses { value = server.networks[net.id] }
`

func TestServerWithFloatingIP(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("stack.kdsl", floatingMachine)
	for step, want := range []int{2, 2, 1} {
		args := []string{"stack.kdsl", "-P", fmt.Sprint("step=", step)}
		p.stackc(append([]string{"deploy", "--yes"}, args...)...)
		p.stackc(append([]string{"plan", "--exit-code"}, args...)...)
		if got := decode[map[string][]string](p, "output", "--json")["addresses"]; len(got) != want {
			t.Errorf("at step %d the server has %v", step, got)
		}
	}
	p.stackc("destroy", "--yes")
	requireCensus(p, cloud, noMachine)
}
