package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

// signalled is a module whose server is ready once it says so. Nothing orders its
// wait after its server.
const signalled = `
param name: string {}
param version: string { default = "1" }
param image: string { default = "cirros" }
param timeout: number { default = 60 }
resource handle: OS::Heat::WaitConditionHandle {}
resource script: OS::Heat::SoftwareConfig { config = "#!/bin/sh\necho ${param.version}\n${handle.curl_cli}\n" }
resource server: OS::Nova::Server {
  name      = param.name
  flavor    = "m1.tiny"
  image     = param.image
  networks  = [{ network = "private" }]
  user_data = script.id
}
resource wait: OS::Heat::WaitCondition { handle = handle.id, timeout = param.timeout }
output data { value = wait.data }
`

// guests plays the servers of a simulator.
type guests struct {
	*project
	cloud *sim.Cloud
}

func withGuests(t *testing.T, template string) guests {
	t.Parallel()
	p, cloud := simulated(t, sim.Config{})
	p.write("stack.kdsl", template)
	p.write("node.kdsl", signalled)
	return guests{p, cloud}
}

func (g guests) until(what string, done func() bool) {
	g.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			g.Fatalf("still waiting for %s", what)
		}
	}
}

// find returns the servers whose name, image id or user data has each of the texts.
func (g guests) find(texts ...string) []sim.Server {
	return slices.DeleteFunc(g.cloud.Inventory().Servers, func(s sim.Server) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(s.Name+s.ImageID+string(s.UserData), text) })
	})
}

func (g guests) booted(texts ...string) sim.Server {
	g.Helper()
	g.until(fmt.Sprint(texts), func() bool { return len(g.find(texts...)) > 0 })
	return g.find(texts...)[0]
}

// polled returns once stackc has looked a few more times for word from a guest.
func (g guests) polled(method, path string) {
	g.Helper()
	before := g.cloud.Count(method, path)
	g.until("polls", func() bool { return g.cloud.Count(method, path) >= before+4 })
}

// signalURL is the address in curl_cli, as the server's shell would make it.
func signalURL(s sim.Server) string {
	return regexp.MustCompile(`http://[^']+`).FindString(strings.ReplaceAll(string(s.UserData), "'$(hostname)'", s.Name))
}

func (p *project) signal(address, body string) {
	p.Helper()
	request, _ := http.NewRequestWithContext(p.Context(), http.MethodPut, address, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusCreated {
		p.Fatalf("the signal got %v, %v", response, err)
	}
}

func (p *project) requireText(got fmt.Stringer, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(got.String(), part) {
			p.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

// requireSecret looks for a secret in the state and in what runs printed.
func (p *project) requireSecret(secret string, runs ...*run) {
	p.Helper()
	for _, r := range runs {
		if strings.Contains(r.stdout.String()+r.stderr.String(), secret) {
			p.Errorf("%v printed %s", r.Args, secret)
		}
	}
	err := fs.WalkDir(os.DirFS(p.dir), ".stackc", func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(filepath.Join(p.dir, path)); bytes.Contains(data, []byte(secret)) {
			p.Errorf("%s holds %s", path, secret)
		}
		return err
	})
	if err != nil {
		p.Fatal(err)
	}
}

func (g guests) finish(args ...string) {
	g.Helper()
	g.stackc(append([]string{"plan", "stack.kdsl", "--exit-code"}, args...)...)
	g.stackc("destroy", "stack.kdsl", "--yes")
	if left := g.cloud.Inventory(); len(left.Containers)+len(left.Servers) > 0 {
		g.Errorf("destroy left %+v", left)
	}
}

func TestWaitSurvivesKillAndTimeout(t *testing.T) {
	g := withGuests(t, signalled)
	deploy := []string{"deploy", "stack.kdsl", "-P", "name=one", "--debug"}
	killed := g.start(deploy...)
	server := g.booted("one")
	g.polled(http.MethodGet, "stackc-signals")
	_ = killed.Process.Kill()
	_ = killed.Wait()

	// The count is known only once a first look has ended, which a busy machine can be slow to do.
	late := g.wait(g.start(append(deploy, "-P", "timeout=3")...), 1)
	g.requireText(&late.stderr, "timed out after 3s: 0 of 1 received")

	g.signal(signalURL(server), `{"data": "meanwhile"}`)
	done := g.stackc(append(deploy, "-P", "timeout=9")...)
	if g.requireText(&done.stdout, "meanwhile"); len(g.find()) != 1 || g.find()[0].ID != server.ID {
		t.Errorf("the servers are %+v", g.find())
	}
	_, signature, _ := strings.Cut(signalURL(server), "temp_url_sig=")
	g.requireSecret(signature, killed, late, done, g.stackc("status", "stack.kdsl"))
	g.finish("--existing")
}

func TestFailureSignalLastsUntilTheServerIsReplaced(t *testing.T) {
	g := withGuests(t, signalled)
	deploy := []string{"deploy", "stack.kdsl", "-P", "name=one", "--yes"}
	first := g.start(deploy...)
	old := g.booted("one")
	g.signal(signalURL(old), `{"status": "FAILURE", "reason": "no disk"}`)
	g.requireText(&g.wait(first, 1).stderr, "no disk")
	g.requireText(&g.wait(g.start(deploy...), 1).stderr, "no disk")

	again := g.start(append(deploy, "--replace", "server")...)
	var fresh []sim.Server
	g.until("a new server", func() bool {
		fresh = slices.DeleteFunc(g.find(), func(s sim.Server) bool { return s.ID == old.ID })
		return len(fresh) > 0
	})
	g.signal(signalURL(fresh[0]), "")
	g.wait(again, 0)
	g.finish("--existing")
}

const rollingModules = `
param version: string { default = "1" }
param image: string { default = "cirros" }
group nodes: "./node.kdsl" { @count = 2, name = "node-${index}", version = param.version, image = param.image }
`

func rolledOut(t *testing.T) guests {
	g := withGuests(t, rollingModules)
	deploy := g.start("deploy", "stack.kdsl")
	g.signal(signalURL(g.booted("node-0")), "")
	g.signal(signalURL(g.booted("node-1")), "")
	g.wait(deploy, 0)
	return g
}

func TestRollingReplacementWaitsForEachSignal(t *testing.T) {
	g := rolledOut(t)
	deploy := []string{"deploy", "stack.kdsl", "-P", "version=2", "--yes"}
	old := g.booted("node-0")
	killed := g.start(deploy...)
	first := g.booted("node-0", "echo 2")
	g.polled(http.MethodGet, "stackc-signals")
	_ = killed.Process.Kill()
	_ = killed.Wait()

	resumed := g.start(deploy...)
	resumed.stderr.await("nodes[0].wait: ")
	if g.polled(http.MethodGet, "stackc-signals"); len(g.find("echo 2")) != 1 || signalURL(first) == signalURL(old) {
		t.Fatalf("the old signal counted for the new server:\n%s%s", &killed.stderr, &resumed.stderr)
	}
	g.signal(signalURL(first), "")
	g.signal(signalURL(g.booted("node-1", "echo 2")), "")
	if g.wait(resumed, 0); len(g.cloud.Inventory().Containers) != 2 || g.booted("node-0").ID != first.ID {
		t.Errorf("the cloud has %+v", g.cloud.Inventory())
	}
	g.finish("--existing")
}

func TestRollingRebuildWaitsForEachSignal(t *testing.T) {
	const coreos = "3eba4fbb-51da-4233-b699-8a4030561add"
	g := rolledOut(t)
	deploy := []string{"deploy", "stack.kdsl", "-P", "image=coreos", "--yes"}
	old := g.booted("node-0")
	killed := g.start(deploy...)
	first := g.booted("node-0", coreos)
	g.polled(http.MethodGet, "stackc-signals")
	_ = killed.Process.Kill()
	_ = killed.Wait()

	resumed := g.start(deploy...)
	resumed.stderr.await("nodes[0].wait: ")
	if g.polled(http.MethodGet, "stackc-signals"); len(g.find(coreos)) != 1 || first.ID != old.ID {
		t.Fatalf("the old signal counted for the rebuilt server:\n%s%s", &killed.stderr, &resumed.stderr)
	}
	g.signal(signalURL(first), "")
	g.signal(signalURL(g.booted("node-1", coreos)), "")
	g.wait(resumed, 0)
	g.finish("--existing")
}

const sharedHandle = `
param n: number {}
param each: number { default = 1 }
resource handle: OS::Heat::WaitConditionHandle {}
group nodes: OS::Nova::Server { @count = param.n, name = "node-${index}", flavor = "m1.tiny", image = "cirros", user_data = "#!/bin/sh\n${handle.curl_cli}" }
resource wait: OS::Heat::WaitCondition { handle = handle.id, count = param.n * param.each, timeout = 60 }
output data { value = wait.data }
`

// waiting starts a deploy, and returns once it reports that progress.
func (g guests) waiting(progress string, args ...string) *run {
	g.Helper()
	r := g.start(append([]string{"deploy", "stack.kdsl", "--existing", "--yes", "--json"}, args...)...)
	g.until(progress, func() bool { return strings.Contains(r.stdout.String(), progress) })
	return r
}

func TestSharedHandleCountsUpAndSparesOtherServers(t *testing.T) {
	g := withGuests(t, sharedHandle)
	for n := range 2 {
		deploy := g.start("deploy", "stack.kdsl", "-P", fmt.Sprint("n=", n+1))
		g.signal(signalURL(g.booted(fmt.Sprint("node-", n))), fmt.Sprintf(`{"data": "from %d"}`, n))
		g.requireText(&g.wait(deploy, 0).stdout, "from 0", fmt.Sprint("from ", n))
	}
	old, spared := g.booted("node-0"), g.booted("node-1")
	replace := g.waiting("1 of 2 received", "--replace", "nodes[0]")
	g.until("both servers", func() bool { return len(g.find("node-0")) == 2 })
	if g.polled(http.MethodGet, "stackc-signals"); len(g.find("node-0")) != 2 {
		t.Errorf("the old server went before its successor signalled: %+v", g.find())
	}
	g.signal(signalURL(old), "")
	g.wait(replace, 0)
	if len(g.find()) != 2 || g.booted("node-0").ID == old.ID || g.booted("node-1").ID != spared.ID {
		t.Errorf("the servers are %+v", g.find())
	}
	g.finish("--existing")
}

func TestRegrownGroupDoesNotCountADeletedServersSignals(t *testing.T) {
	for name, c := range map[string]struct {
		bodies   []string
		received string
	}{
		"one each":  {[]string{`{"data": "NAME"}`}, "1 of 2"},
		"two by id": {[]string{`{"id": "NAME-a"}`, `{"id": "NAME-b"}`}, "2 of 4"},
	} {
		t.Run(name, func(t *testing.T) {
			g := withGuests(t, sharedHandle)
			signal := func(server string) {
				for _, body := range c.bodies {
					g.signal(signalURL(g.booted(server)), strings.ReplaceAll(body, "NAME", server))
				}
			}
			deploy := g.start("deploy", "stack.kdsl", "-P", "n=2", "-P", fmt.Sprint("each=", len(c.bodies)))
			signal("node-0")
			signal("node-1")
			g.wait(deploy, 0)
			g.stackc("deploy", "stack.kdsl", "--existing", "--yes", "-P", "n=1")
			killed := g.waiting(c.received+" received", "-P", "n=2")
			g.booted("node-1")
			_ = killed.Process.Kill()
			_ = killed.Wait()

			resumed := g.waiting(c.received + " received")
			signal("node-1")
			g.wait(resumed, 0)
			g.finish("--existing")
		})
	}
}

func TestResizeWaitsForANewConsoleLine(t *testing.T) {
	g := withGuests(t, `
param flavor: string { default = "m1.tiny" }
resource server: OS::Nova::Server { flavor = param.flavor, image = "cirros", ready_when_console = "READY" }
`)
	deploy := g.start("deploy", "stack.kdsl")
	g.cloud.WriteConsole(g.booted().ID, "READY\r\n")
	g.wait(deploy, 0)

	// The first run resizes, and the second has only the state to go by.
	killed := g.waiting("in its console log", "-P", "flavor=m1.small")
	_ = killed.Process.Kill()
	_ = killed.Wait()
	resumed := g.waiting("in its console log")
	g.cloud.WriteConsole(g.booted().ID, "READY\r\n")
	g.wait(resumed, 0)

	// Another name for the same flavor restarts nothing, so no new line can come.
	g.stackc("deploy", "stack.kdsl", "-P", "flavor="+g.booted().FlavorID, "--yes")
	g.finish("--existing")
}

func TestRollingChangeWaitsForEachConsole(t *testing.T) {
	g := withGuests(t, `
param version: string { default = "1" }
param image: string { default = "cirros" }
group nodes: OS::Nova::Server {
  @count = 2
  name = "node-${index}", flavor = "m1.tiny", image = param.image, user_data = "#!/bin/sh\necho ${param.version}"
  ready_when_console = "finished at"
}
`)
	const line = "Cloud-init v. 22.4 finished at noon\r\n"
	deploy := g.start("deploy", "stack.kdsl")
	g.cloud.WriteConsole(g.booted("node-0").ID, line)
	g.cloud.WriteConsole(g.booted("node-1").ID, line)
	g.wait(deploy, 0)
	for _, change := range [][2]string{{"version=2", "echo 2"}, {"image=coreos", "3eba4fbb"}} {
		args := []string{"deploy", "stack.kdsl", "--existing", "-P", change[0], "--yes"}
		killed := g.start(args...)
		first := g.booted("node-0", change[1])
		g.polled(http.MethodPost, "/action$")
		_ = killed.Process.Kill()
		_ = killed.Wait()

		resumed := g.start(args...)
		if g.polled(http.MethodPost, "/action$"); len(g.find(change[1])) != 1 {
			t.Fatalf("%s did not wait:\n%s%s", change[0], &killed.stderr, &resumed.stderr)
		}
		g.cloud.WriteConsole(first.ID, line)
		g.cloud.WriteConsole(g.booted("node-1", change[1]).ID, line)
		g.wait(resumed, 0)
	}
	g.finish("--existing")
}

func TestDelayHoldsBackWhatFollows(t *testing.T) {
	g := withGuests(t, `
param on: string {}
resource first: OS::Nova::Server { flavor = "m1.tiny", image = "cirros" }
resource pause: OS::Heat::Delay { @depends_on = [first], min_wait = 3600, actions = [param.on] }
resource second: OS::Nova::Server { @depends_on = [pause], flavor = "m1.tiny", image = "cirros" }
`)
	pausesWithOneServer := func(args ...string) {
		r := g.start(append(args, "stack.kdsl", "--json", "--yes")...)
		g.until("the pause", func() bool { return strings.Contains(r.stdout.String(), "pausing for 1h0m0s") })
		_ = r.Process.Kill()
		if _ = r.Wait(); len(g.find()) != 1 {
			t.Errorf("%v paused with %d servers", args, len(g.find()))
		}
	}
	pausesWithOneServer("deploy", "-P", "on=CREATE")
	g.stackc("deploy", "stack.kdsl", "-P", "on=DELETE")
	pausesWithOneServer("destroy")
	g.stackc("deploy", "stack.kdsl", "-P", "on=RESUME", "--yes")
	g.requireText(&g.stackc("deploy", "stack.kdsl", "--existing", "--replace", "pause", "--yes").stderr, "pause: replaced")
	g.finish("--existing")
}

func TestWaitNeedsSwiftBeforeAnyChange(t *testing.T) {
	p, cloud := simulated(t, sim.Config{NoSwift: true})
	p.write("stack.kdsl", signalled+`resource net: OS::Neutron::Net {}`)
	p.requireText(&p.wait(p.start("deploy", "stack.kdsl", "-P", "name=one"), 1).stderr, "gets its signals through Swift", "ready_when_console")
	if sent := cloud.Count(http.MethodPost, "/(servers|networks)"); sent > 0 {
		t.Errorf("%d creates were sent", sent)
	}
}

func TestConfigsReachTheServerAndKeepTheirSecrets(t *testing.T) {
	g := withGuests(t, `
param password: string { hidden = true }
param greeting: string { default = "hello" }
resource token: OS::Heat::RandomString {}
resource settings: OS::Heat::CloudConfig { cloud_config = { runcmd = [param.greeting], password = param.password } }
resource script: OS::Heat::SoftwareConfig { config = "#!/bin/sh\necho ${token.value}\n" }
resource inner: OS::Heat::MultipartMime { parts = [{ config = settings.id }] }
resource all: OS::Heat::MultipartMime { parts = [{ config = inner.id, type = "multipart" }, { config = script.id, subtype = "x-shellscript" }] }
resource server: OS::Nova::Server {
  flavor = "m1.tiny", image = "cirros", user_data = all.id
  user_data_format = "SOFTWARE_CONFIG", software_config_transport = "POLL_TEMP_URL"
}
resource box: OS::Swift::Container { name = "box-${param.password}" }
output token { value = token.value }
output settings { value = settings.config }
`)
	g.env = append(g.env, "STACKC_PARAM_password=hunter2hunter2")
	g.requireText(&g.stackc("render", "stack.kdsl").stdout, `"user_data": "<all.id>"`)
	deploy := g.stackc("deploy", "stack.kdsl", "--debug")
	token := decode[map[string]string](g.project, "output", "--json", "--show-secrets")["token"]
	g.requireText(bytes.NewBuffer(g.booted().UserData),
		"\n\n#cloud-config\npassword: \"hunter2hunter2\"\nruncmd:\n  - \"hello\"\n", "text/x-shellscript; charset=utf-8\n\n#!/bin/sh\necho "+token+"\n")
	change := g.stackc("plan", "stack.kdsl", "-P", "greeting=bye")
	g.requireText(&change.stdout, "user_data changed", `- "hello"`, `- "bye"`)
	g.requireSecret("hunter2", deploy, change, g.stackc("status"))
	g.requireSecret(token, deploy, change)
	g.wait(g.start("plan", "stack.kdsl", "--exit-code", "-P", "password=other"), 3)
	g.finish()
}
