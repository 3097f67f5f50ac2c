package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/moby/moby/client"

	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/sim"
)

func (p *project) ok(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) engines(config sim.Config) *sim.Docker {
	cloud, err := sim.Start(config)
	p.ok(err)
	p.Cleanup(func() { _ = cloud.Close() })
	engines, err := cloud.OpenDocker()
	p.ok(err)
	return engines
}

// serveEngine points DOCKER_HOST at a handler on loopback, and returns its address.
func (p *project) serveEngine(handler http.Handler) string {
	server := httptest.NewServer(handler)
	p.Cleanup(server.Close)
	address := "tcp://" + server.Listener.Addr().String()
	p.env = append(p.env, "DOCKER_HOST="+address)
	return address
}

func TestKubeletSeedDeploysInTheSimulator(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.stackc("port", shared.Path(t, "seeds/kubelet.tf"), "-o", ".")
	params := []string{
		"kubelet.kdsl", "-P", `assets={"kubeconfig": "a config", "ca_cert": "a certificate"}`,
		"-P", "dns_ip=10.96.0.10", "-P", "k8s_host=k8s.example", "-P", "host_ip=192.0.2.7", "-P", "version=1.10.3",
	}
	p.stackc(append([]string{"validate"}, params...)...)
	log := p.stackc(append([]string{"deploy", "--sim", "--debug"}, params...)...).stderr.String()
	var steps []string
	for _, match := range regexp.MustCompile(`docker: (?:POST|PUT) /v[\d.]+/containers/(?:…/)?(\w+) -> 20`).FindAllStringSubmatch(log, -1) {
		steps = append(steps, match[1])
	}
	if got := strings.Join(steps, " "); got != "create archive archive archive start" {
		t.Errorf("the requests were %s:\n%s", got, log)
	}
	p.stackc(append([]string{"plan", "--sim", "--exit-code"}, params...)...)

	// The simulator keeps the create request as it came.
	const address = "unix:///simulated/docker.sock"
	engines := p.engines(sim.Config{Dir: filepath.Join(p.dir, ".stackc", "sim-openstack", "cloud")})
	api, err := client.New(client.WithHost(address), client.WithHTTPClient(&http.Client{Transport: engines.Transport(address)}))
	p.ok(err)
	result, err := api.ContainerInspect(t.Context(), "kubelet-static", client.ContainerInspectOptions{})
	p.ok(err)
	got := result.Container

	// What is wanted is read from the seed's text, and not through the port.
	text, err := os.ReadFile(shared.Path(t, "seeds/kubelet.tf"))
	p.ok(err)
	seed := strings.NewReplacer("${var.dns_ip}", "10.96.0.10", "${var.k8s_host}", "k8s.example", "${var.host_ip}", "192.0.2.7").Replace(string(text))
	var binds, command []string
	for _, m := range regexp.MustCompile(`container_path = "(.*)"\s+host_path = "(.*)"\s+(read_only = true)?`).FindAllStringSubmatch(seed, -1) {
		binds = append(binds, m[2]+":"+m[1]+map[bool]string{true: ":rw", false: ":ro"}[m[3] == ""])
	}
	for _, m := range regexp.MustCompile(`(?m)^ +"(.*)",$`).FindAllStringSubmatch(seed, -1) {
		command = append(command, m[1])
	}
	if len(binds) != 12 || len(command) != 19 {
		t.Fatalf("the seed has %d volumes and %d words of command", len(binds), len(command))
	}
	describe := func(parts ...any) string { return fmt.Sprintf("%#v", parts) }
	host := got.HostConfig
	if got, want := describe(host.Binds, got.Config.Cmd, host.ExtraHosts, host.NetworkMode, host.Privileged, got.State.Running),
		describe(binds, command, []string{"k8s.example:192.0.2.7"}, "host", true, true); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSimulatorTouchesNoEngineOrRegistry(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	address := p.serveEngine(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("--sim sent %s %s", r.Method, r.URL) }))
	p.write("stack.kdsl", fmt.Sprintf(`
lookup latest: Docker::RegistryImage { name = "%s/box" }
resource by_variable: Docker::Container { image = "${latest.name}@${latest.sha256_digest}" }
resource by_property: Docker::Container {
  image  = latest.name
  engine = %q
}`, strings.TrimPrefix(address, "tcp://"), address))
	if done := p.stackc("deploy", "stack.kdsl", "--sim").stderr.String(); strings.Count(done, ": created") != 2 {
		t.Errorf("the deploy said:\n%s", done)
	}
	p.stackc("status", "--sim")
	p.stackc("destroy", "--sim", "--yes")
}

func TestContainerSecretsAppearNowhere(t *testing.T) {
	t.Parallel()
	const secret = "Tr0ub4dor-and-three"
	p := newProject(t)
	engine := p.engines(sim.Config{}).Handler("engine")
	var refuse atomic.Bool
	p.serveEngine(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refuse.Load() && strings.HasSuffix(r.URL.Path, "/start") {
			http.Error(w, "Echo: bad variable PASSWORD="+secret, http.StatusBadRequest)
			return
		}
		engine.ServeHTTP(w, r)
	}))
	p.write("stack.kdsl", `
param password: string { hidden = true }
resource box: Docker::Container {
  image  = "box"
  env    = ["PASSWORD=${param.password}"]
  upload = [{ file = "/login", content = "login ${param.password}" }]
}
resource job: DockerInc::Docker::Container {
  image = "box"
  env   = ["PASSWORD=${param.password}"]
  cmd   = ["echo", param.password]
}
output seen { value = [job.logs, job.info] }`)
	run := func(status int, args ...string) string {
		t.Helper()
		r := p.wait(p.start(append(args, "--debug")...), status)
		texts := map[string]string{args[0]: r.stdout.String() + r.stderr.String()}
		_ = filepath.WalkDir(filepath.Join(p.dir, ".stackc"), func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path) // a folder has none
			texts[path] = string(data)
			return nil
		})
		for where, text := range texts {
			if form := leak(text, secret); form != "" {
				t.Errorf("%s has %s:\n%s", where, form, texts[args[0]])
			}
		}
		return r.stderr.String()
	}
	deploy := []string{"deploy", "stack.kdsl", "--yes", "-P", "password=" + secret}
	refuse.Store(true)
	if stderr := run(1, deploy...); !strings.Contains(stderr, "Echo: ") {
		t.Errorf("the engine's words are missing:\n%s", stderr)
	}
	refuse.Store(false)
	run(0, deploy...)
	run(0, append(deploy, "--sim")...)
	run(0, "plan", "stack.kdsl", "--json", "-P", "password=another-one")
	run(0, "status", "--json")
	run(0, "output", "--json")
	run(0, "state", "export")
	run(0, "destroy", "--yes")
}

func TestLostStateOfContainersIsRecovered(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	engines := p.engines(sim.Config{})
	far := p.serveEngine(engines.Handler("far"))
	near := p.serveEngine(engines.Handler("near")) // the last is DOCKER_HOST
	containers := func() (ids []string) {
		for _, address := range []string{near, far} {
			api, err := client.New(client.WithHost(address))
			p.ok(err)
			list, err := api.ContainerList(t.Context(), client.ContainerListOptions{All: true})
			p.ok(err)
			for _, c := range list.Items {
				ids = append(ids, c.ID)
			}
		}
		slices.Sort(ids)
		return ids
	}
	p.write("stack.kdsl", fmt.Sprintf(`
param count: number { default = 2 }
resource token: OS::Heat::RandomString {}
resource image: Docker::Image { name = "team/box:1" }
resource box: Docker::Container { image = image.id, env = ["TOKEN=${token.value}"] }
group remote: Docker::Container { @count = param.count, image = "box", engine = %q }
resource job: DockerInc::Docker::Container { image = "box" }
output token { value = token.value }`, far))
	p.stackc("deploy", "stack.kdsl")
	made := containers()
	p.write("token", p.stackc("output", "token", "--show-secrets").stdout.String())
	p.ok(os.RemoveAll(filepath.Join(p.dir, ".stackc")))
	refused := func(words string, args ...string) {
		t.Helper()
		if stderr := p.wait(p.start(args...), 1).stderr.String(); !strings.Contains(stderr, words) {
			t.Errorf("%v does not say %q:\n%s", args, words, stderr)
		}
	}
	again := []string{"recover", "stack.kdsl", "--use", "image=team/box:1", "--yes"}
	refused("stackc recover", "deploy", "stack.kdsl", "--yes")
	refused("made as remote[1]", append(again, "-P", "count=1")...)
	p.stackc(again...)
	refused("the state of box was recovered", "deploy", "stack.kdsl", "--yes")
	p.stackc(append(again, "--secret-file", "token=token")...)
	p.stackc("plan", "stack.kdsl", "--exit-code")
	p.stackc("deploy", "stack.kdsl")
	if now := containers(); len(made) != 4 || !slices.Equal(now, made) {
		t.Errorf("the containers were %v, and are %v", made, now)
	}
	p.stackc("destroy", "--yes")
	if left := containers(); left != nil {
		t.Errorf("destroy left %v", left)
	}
}

func TestEngineBehindTLS(t *testing.T) {
	t.Parallel()
	p := newProject(t, "DOCKER_TLS_VERIFY=1")
	server := httptest.NewUnstartedServer(p.engines(sim.Config{}).Handler("engine"))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS()
	defer server.Close()
	p.env = append(p.env, "DOCKER_HOST=tcp://"+server.Listener.Addr().String(), "DOCKER_CERT_PATH="+p.dir)
	own := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	p.ok(err)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]}))
	p.write("cert.pem", certificate)
	p.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	p.write("stack.kdsl", `resource image: Docker::Image { name = "box" }`)

	other, err := sim.Start(sim.Config{TLS: true})
	p.ok(err)
	p.write("ca.pem", string(other.CAPEM()))
	p.ok(other.Close())
	if stderr := p.wait(p.start("deploy", "stack.kdsl"), 1).stderr.String(); !strings.Contains(stderr, "certificate") {
		t.Errorf("an engine under another CA gives:\n%s", stderr)
	}
	p.write("ca.pem", certificate)
	p.stackc("deploy", "stack.kdsl")
}
