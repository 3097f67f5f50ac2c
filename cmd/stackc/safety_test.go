package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/stdlib/sim"
)

const namesakes = `
param version: string { default = "1" }

resource net: OS::Neutron::Net { name = "lan" }
resource subnet: OS::Neutron::Subnet { name = "lan", network = net.id, cidr = "10.1.0.0/24" }
resource port: OS::Neutron::Port { name = "lan", network = net.id }
resource web: OS::Nova::Server {
  name      = "web"
  flavor    = "m1.tiny"
  image     = "coreos"
  networks  = [{ subnet = subnet.id }]
  user_data = param.version
}
`

// create makes an object behind stackc's back, and returns its id.
func create(t *testing.T, cloud *sim.Cloud, service sim.Service, noun, fields string) string {
	status, reply := cloud.Do(service, http.MethodPost, "/"+noun+"s", fmt.Sprintf(`{%q: {%s}}`, noun, fields))
	var made map[string]struct{ ID string }
	if json.Unmarshal(reply, &made) != nil || status >= http.StatusBadRequest {
		t.Fatalf("creating a %s: %d %s", noun, status, reply)
	}
	return made[noun].ID
}

func TestStrangersAreLeftAlone(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{IgnoreFilters: true})
	p.write("stack.kdsl", namesakes)
	lan := create(t, cloud, sim.Network, "network", `"name": "lan"`)
	create(t, cloud, sim.Network, "subnet", `"name": "lan", "ip_version": 4, "cidr": "10.1.0.0/24", "network_id": "`+lan+`"`)
	create(t, cloud, sim.Network, "port", `"name": "lan", "network_id": "`+lan+`"`)
	create(t, cloud, sim.Compute, "server",
		`"name": "web", "flavorRef": "1", "imageRef": "3eba4fbb-51da-4233-b699-8a4030561add", "networks": [{"uuid": "`+lan+`"}]`)
	p.stackc("deploy", "stack.kdsl", "--stack", "neighbour")
	before := cloud.Inventory()
	cloud.ClearRequests()

	// A lost reply is what sends stackc looking for its object.
	for _, path := range []string{"/networks$", "/subnets$", "/ports$", "/servers$"} {
		cloud.Inject(sim.Fault{Method: http.MethodPost, Path: path, After: true, Drop: true})
	}
	ours := []string{"stack.kdsl", "--stack", "ours", "--yes"}
	p.stackc(append([]string{"deploy"}, ours...)...)
	p.stackc(append([]string{"deploy", "-P", "version=2"}, ours...)...)
	requireServers(t, cloud, "web", "web", "web")
	cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers$", Status: http.StatusBadRequest})
	p.wait(p.start(append([]string{"deploy", "-P", "version=3", "--rollback"}, ours...)...), 1)
	p.stackc(append([]string{"destroy"}, ours...)...)

	if diff := cmp.Diff(before, cloud.Inventory()); diff != "" {
		t.Errorf("the cloud (-before +after):\n%s", diff)
	}
	theirs := fmt.Sprint(before)
	for _, r := range cloud.Requests() {
		for part := range strings.SplitSeq(r.Path, "/") {
			if isID := len(part) == 36; isID && r.Method != http.MethodGet && strings.Contains(theirs, part) {
				t.Errorf("sent %s %s", r.Method, r.Path)
			}
		}
	}
}

const secretive = `
param password: string { hidden = true }
param pad: string { default = "" }

resource web: OS::Nova::Server {
  name      = "web"
  flavor    = "m1.tiny"
  image     = "cirros"
  metadata  = { password = param.password }
  user_data = "#!/bin/sh\n# ${param.pad}\nlogin ${param.password}\n"
}

output login { value = "root:${param.password}" }
output metadata { value = web.show.metadata }
`

// leak returns the form in which text holds a secret, if it does: as it is, or
// in base64 at any of the three offsets.
func leak(text, secret string) string {
	forms := []string{secret}
	for skip := range 3 {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(secret[skip:skip+(len(secret)-skip)/3*3])))
	}
	for _, form := range forms {
		if strings.Contains(text, form) {
			return form
		}
	}
	return ""
}

func TestSecretAppearsNowhere(t *testing.T) {
	t.Parallel()
	secrets := []string{"Tr0ub4dor-and-three", "correct-horse-battery"}
	p, cloud := simulated(t, sim.Config{})
	p.write("stack.kdsl", secretive)
	check := func(what, text string) {
		t.Helper()
		for _, secret := range secrets {
			if form := leak(text, secret); form != "" {
				t.Errorf("%s has %s:\n%s", what, form, text)
			}
		}
	}
	run := func(status int, args ...string) string {
		t.Helper()
		r := p.wait(p.start(append(args, "--debug")...), status)
		check(fmt.Sprint(args[0], " ", args[1]), r.stdout.String()+r.stderr.String())
		_ = filepath.WalkDir(filepath.Join(p.dir, ".stackc"), func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path) // a folder has none
			check(path, string(data))
			return nil
		})
		return r.stderr.String()
	}
	echo := func(secret string) (text string) {
		for _, pad := range []string{"", "x", "xx"} {
			text += " " + base64.StdEncoding.EncodeToString([]byte(pad+"login "+secret+"\n"))
		}
		return "Echo: " + secret + text
	}
	echoed := func(stderr string) {
		t.Helper()
		if !strings.Contains(stderr, "Echo: ") {
			t.Errorf("the cloud's words are missing:\n%s", stderr)
		}
	}
	deploy := []string{"deploy", "stack.kdsl", "--yes", "-P", "password=" + secrets[0]}

	cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers$", Status: http.StatusBadRequest, Message: echo(secrets[0])})
	echoed(run(1, append(deploy, "--json")...))
	cloud.Configure(func(c *sim.Config) { c.Fail = func(sim.Task, sim.Server) string { return echo(secrets[0]) } })
	echoed(run(1, deploy...))
	run(0, "status", "stack.kdsl")
	run(0, "status", "--json")
	run(0, "plan", "stack.kdsl", "-P", "password="+secrets[0])
	// The failed server's fault still has the secret that it was built with.
	run(0, "plan", "stack.kdsl", "-P", "password="+secrets[1])
	cloud.Configure(func(c *sim.Config) { c.Fail = nil })
	run(0, deploy...)
	if sent := cloud.Inventory().Servers[0].UserData; leak(string(sent), secrets[0]) == "" {
		t.Fatalf("the server was not given the secret: %s", sent)
	}

	change := []string{"stack.kdsl", "-P", "password=" + secrets[1], "-P", "pad=x"}
	run(0, append([]string{"plan"}, change...)...)
	run(0, append([]string{"plan", "--json"}, change...)...)
	cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers$", Status: http.StatusBadRequest, Message: echo(secrets[1])})
	echoed(run(1, append([]string{"deploy", "--yes", "--rollback"}, change...)...))
	run(0, "output", "stack.kdsl")
	run(0, "output", "--json")
	run(0, "state", "export")
	cloud.Inject(sim.Fault{Method: http.MethodDelete, Path: "/servers/", Status: http.StatusForbidden, Message: echo(secrets[0])})
	echoed(run(1, "destroy", "--yes"))
	run(0, "destroy", "--yes")
}

func (p *project) database() string {
	paths, _ := filepath.Glob(filepath.Join(p.dir, ".stackc", "*.db"))
	if len(paths) != 1 {
		p.Fatalf("the databases are %v", paths)
	}
	return filepath.Join(".stackc", filepath.Base(paths[0]))
}

// refused requires a command to fail with those words, and to send no change.
func (p *project) refused(cloud *sim.Cloud, words string, args ...string) {
	p.Helper()
	cloud.ClearRequests()
	if got := p.wait(p.start(args...), 1).stderr.String(); !strings.Contains(got, words) {
		p.Errorf("%v does not say %q:\n%s", args, words, got)
	}
	for _, r := range cloud.Requests() {
		if r.Method != http.MethodGet && r.Service != sim.Identity {
			p.Errorf("%v sent %s %s", args, r.Method, r.Path)
		}
	}
}

func TestDamagedStoreIsRefusedAndRestored(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("stack.kdsl", namesakes)
	p.stackc("deploy", "stack.kdsl")
	backup := p.stackc("state", "export").stdout.String()
	data, err := os.ReadFile(filepath.Join(p.dir, p.database()))
	if err != nil {
		t.Fatal(err)
	}
	whole, id := string(data), cloud.Inventory().Servers[0].ID
	for _, damaged := range []string{"", whole[:5000], strings.Repeat("\x00", len(whole)), strings.ReplaceAll(whole, id, "x"+id[1:])} {
		p.write(p.database(), damaged)
		p.refused(cloud, "is damaged", "deploy", "stack.kdsl", "--yes")
		p.refused(cloud, "is damaged", "destroy", "--yes")
	}
	restore := func(status int, document string, args ...string) {
		t.Helper()
		r := p.command(append([]string{"state", "import"}, args...)...)
		r.Stdin = strings.NewReader(document)
		p.wait(p.launch(r), status)
	}
	restore(1, backup)
	restore(1, strings.ReplaceAll(backup, id, "x"+id[1:]), "--force")
	restore(1, backup[:len(backup)/2], "--force")
	restore(0, "\ufeff"+strings.ReplaceAll(backup, "\n", "\r\n"), "--force")
	p.stackc("plan", "stack.kdsl", "--exit-code")
}

func TestAnotherProjectIsRefused(t *testing.T) {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("stack.kdsl", namesakes)
	p.stackc("deploy", "stack.kdsl")

	// The same cloud's address now leads to another project.
	address := strings.Split(cloud.Credentials().AuthURL, "/")[2]
	_ = cloud.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Skipf("the port was taken meanwhile: %v", err)
	}
	other, err := sim.Start(sim.Config{Listener: listener})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close() //nolint:errcheck // it is in memory
	before := p.stackc("state", "export").stdout.String()
	for _, args := range [][]string{{"deploy", "stack.kdsl", "--yes"}, {"destroy", "--yes"}, {"status"}} {
		p.refused(other, "these credentials are for the project", args...)
	}
	if p.stackc("state", "export").stdout.String() != before {
		t.Error("the state changed")
	}
}
