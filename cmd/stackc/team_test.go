//go:build postgres && unix

package main

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/state/postgres/pgtest"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/sim"
)

// team is a project whose state is in a database, and whose cloud is a simulator.
type team struct {
	*project
	t             *testing.T
	cloud         *sim.Cloud
	server        *pgtest.Server
	database, key string
}

func newTeam(t *testing.T, server *pgtest.Server) *team {
	m := &team{t: t, server: server, database: server.NewDatabase(t)}
	m.project, m.cloud = simulated(t, sim.Config{})
	m.key = strings.TrimSpace(m.stackc("state", "keygen").stdout.String())
	m.setenv("STACKC_STATE", server.URL(m.database))
	m.setenv(state.KeyVariable, m.key)
	m.write("stack.kdsl", twoInARow)
	return m
}

func (m *team) setenv(name, value string) { m.env = append(slices.Clip(m.env), name+"="+value) }

// refused requires a command to end with status, and to say why in these words.
func (m *team) refused(status int, words string, args ...string) {
	m.Helper()
	m.said(m.wait(m.start(args...), status), words)
}

func (m *team) said(r *run, words string) {
	m.Helper()
	if !strings.Contains(r.stderr.String(), words) {
		m.Errorf("%v does not say %q:\n%s", r.Args, words, &r.stderr)
	}
}

// hold starts a deploy, and returns once its first server exists but the answer
// has not been sent. release sends it.
func (m *team) hold(args ...string) (deploy *run, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	m.Cleanup(release)
	m.cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers$", After: true, Hook: func(sim.Request) {
		close(arrived)
		<-released
	}})
	deploy = m.start(append([]string{"deploy", "stack.kdsl"}, args...)...)
	select {
	case <-arrived:
	case <-time.After(2 * time.Minute):
		m.Fatalf("the deploy made no server:\n%s", &deploy.stderr)
	}
	return deploy, release
}

func (m *team) list() []state.Summary {
	return decode[struct{ Stacks []state.Summary }](m.project, "list", "--json").Stacks
}

// requireOneStack checks that twoInARow is deployed once, and that the state knows all of it.
func (m *team) requireOneStack() {
	m.Helper()
	requireServers(m.t, m.cloud, "first", "second")
	if stacks := m.list(); len(stacks) != 1 || stacks[0].Resources != 2 || stacks[0].Unfinished != 0 {
		m.Errorf("the stacks are %+v", stacks)
	}
	m.stackc("plan", "stack.kdsl", "--exit-code")
	m.stackc("destroy", "--stack", "stack", "--yes")
	requireServers(m.t, m.cloud)
}

func TestPostgresTeam(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	tests := map[string]func(*team){
		"eight deploys at once make one stack": eightAtOnce,
		"killing the holder frees the lock":    killHolder,
		"no secret can be read":                noSecretIsReadable,
		"secrets need a strong key":            secretsNeedAKey,
		"no mistake shows the password":        mistakesHidePassword,
		"a stack moves in and out":             moveInAndOut,
		"a stack is not changed by accident":   noAccidents,
		"a namesake elsewhere is another's":    namesakeElsewhere,
		"round trips are few":                  roundTrips,
		"one template serves three stages":     stages,
	}
	if *suspend {
		tests["a holder that wakes sends nothing"] = wakingHolder
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newTeam(t, server))
		})
	}
}

func eightAtOnce(m *team) {
	// The first server is held until the other seven runs wait, so all eight do contend.
	var deploys []*run
	launched := make(chan struct{})
	m.cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers$", Hook: func(sim.Request) {
		<-launched
		for deadline := time.Now().Add(2 * time.Minute); len(saying(deploys, "Waiting for stack")) < 7 && time.Now().Before(deadline); {
			time.Sleep(5 * time.Millisecond)
		}
	}})
	// Each renames the second server, so each has a change to make.
	for i := range 8 {
		m.write(fmt.Sprint(i, ".kdsl"), strings.Replace(twoInARow, `"second"`, fmt.Sprintf(`"second-%d"`, i), 1))
		deploys = append(deploys, m.start("deploy", fmt.Sprint(i, ".kdsl"), "--stack", "stack", "--lock-timeout", "5m", "--json"))
	}
	close(launched)
	var turns [][2]time.Time
	for _, deploy := range deploys {
		var times []time.Time
		for line := range strings.Lines(m.wait(deploy, 0).stdout.String()) {
			var event struct{ Time time.Time }
			if err := json.Unmarshal([]byte(line), &event); err != nil {
				m.Fatal(err)
			}
			times = append(times, event.Time)
		}
		if len(times) < 3 {
			m.Fatalf("a deploy changed nothing:\n%s", &deploy.stderr)
		}
		turns = append(turns, [2]time.Time{times[0], times[len(times)-1]})
	}
	slices.SortFunc(turns, func(a, b [2]time.Time) int { return a[0].Compare(b[0]) })
	for i := range 7 {
		if turns[i+1][0].Before(turns[i][1]) {
			m.Errorf("two deploys overlap: %v and %v", turns[i], turns[i+1])
		}
	}
	creates := slices.DeleteFunc(m.cloud.Requests(), func(r sim.Request) bool {
		return r.Method != http.MethodPost || !strings.HasSuffix(r.Path, "/servers")
	})
	if waited := len(saying(deploys, "Waiting for stack")); waited != 7 || len(creates) != 2 {
		m.Errorf("%d runs waited, and %d servers were created", waited, len(creates))
	}
	m.stackc("deploy", "stack.kdsl", "--stack", "stack")
	m.requireOneStack()
}

func saying(runs []*run, words string) []*run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !strings.Contains(r.stderr.String(), words) })
}

func killHolder(m *team) {
	holder, release := m.hold()
	name := fmt.Sprintf("(process %d) since", holder.Process.Pid)
	m.refused(1, name, "deploy", "stack.kdsl")
	m.refused(1, "gave up after 50ms", "destroy", "stack.kdsl", "--yes", "--lock-timeout", "50ms")
	m.stackc("status")
	if stacks := m.list(); len(stacks) != 1 || stacks[0].Unfinished != 1 {
		m.Errorf("during a create the stacks are %+v", stacks)
	}
	next := m.start("deploy", "stack.kdsl", "--lock-timeout", "2m")
	next.stderr.await("\n")
	m.said(next, name)
	_ = holder.Process.Kill()
	m.wait(holder, -1)
	release()
	m.wait(next, 0)
	m.requireOneStack()
}

func TestPostgresCrashLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	for _, next := range []string{"deploy", "destroy"} {
		m := newTeam(t, server)
		deploy, release := m.hold("--rollback", "--debug")
		server.Crash()
		// The deploy ends though the cloud has not answered, and it has nothing to write.
		m.said(m.wait(deploy, 1), "the connection was lost")
		m.requireHidden(deploy.stderr.String(), pgtest.Password)
		release()
		m.refused(1, "that the database is running", "deploy", "stack.kdsl")
		requireServers(t, m.cloud, "first")

		server.Restart()
		m.setenv("STACKC_STATE", server.URL(m.database))
		if m.stackc(next, "stack.kdsl", "--yes"); next == "deploy" {
			m.requireOneStack()
		}
		requireServers(t, m.cloud)
	}
}

// requireHidden looks for each secret as it is, in hex, and at each offset of base64.
func (m *team) requireHidden(text string, secrets ...string) {
	m.Helper()
	for _, secret := range secrets {
		spellings := []string{secret, hex.EncodeToString([]byte(secret))}
		for offset := range 3 {
			rest := secret[offset:]
			spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
		for _, spelling := range spellings {
			if at := strings.Index(text, spelling); at >= 0 {
				m.Errorf("%q can be read in: %s", secret, text[max(0, at-200):at+len(spelling)])
			}
		}
	}
}

const withSecrets = `
param password: string { hidden = true }
resource token: OS::Heat::RandomString {}
resource pair: OS::Nova::KeyPair { name = "pair", save_private_key = true }
resource server: OS::Nova::Server {
  name      = "plain-to-see"
  flavor    = "m1.tiny"
  image     = "cirros"
  networks  = [{ network = "private" }]
  metadata  = { token = token.value }
  user_data = "#!/bin/sh\necho ${param.password} ${token.value}\n"
}
resource net: OS::Neutron::Net { @depends_on = server, name = "net-${param.password}" }
output token { value = token.value }
output private_key { value = pair.private_key }
output echoed { value = net.name }
`

func noSecretIsReadable(m *team) {
	const first, second = "correct-horse-battery", "staple-tr0ub4dor-and-3"
	m.write("stack.kdsl", withSecrets)
	var shown strings.Builder
	run := func(status int, args ...string) {
		r := m.wait(m.start(append(args, "--debug")...), status)
		shown.WriteString(r.stdout.String() + r.stderr.String())
	}
	m.setenv("STACKC_PARAM_password", first)
	run(0, "deploy", "stack.kdsl", "--json")
	reveal := func(name string) string {
		return strings.TrimSpace(m.stackc("output", name, "--show-secrets").stdout.String())
	}
	secrets := []string{first, second, pgtest.Password, m.key, reveal("token"), strings.Split(reveal("private_key"), "\n")[1]}
	m.setenv("STACKC_PARAM_password", second)
	for _, command := range []string{"plan", "status", "output", "list"} {
		run(0, command, "stack.kdsl")
		run(0, command, "stack.kdsl", "--json")
	}
	m.cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/servers", Status: http.StatusBadRequest, Message: "Not " + second})
	run(1, "deploy", "stack.kdsl", "--yes")
	run(0, "deploy", "stack.kdsl", "--yes")
	run(0, "state", "export")
	run(0, "list", "--help")
	dump := m.server.Dump(m.t, m.database)
	run(0, "destroy", "stack.kdsl", "--yes")
	if !strings.Contains(dump, "plain-to-see") || !strings.Contains(m.server.Log(), "INSERT INTO stackc.records") {
		m.Fatal("the dump or the log would not show a secret that was there")
	}
	for _, text := range []string{shown.String(), dump, m.server.Log()} {
		m.requireHidden(text, secrets...)
	}
	if _, err := os.Stat(filepath.Join(m.dir, state.DefaultFolder)); err == nil {
		m.Error("a local folder was made")
	}
}

func secretsNeedAKey(m *team) {
	m.setenv(state.KeyVariable, "")
	m.stackc("deploy", "stack.kdsl")
	m.write("secrets.kdsl", withSecrets)
	deploy := []string{"deploy", "secrets.kdsl", "-P", "password=correct-horse"}
	m.refused(1, "stackc state keygen", deploy...)
	m.setenv(state.KeyVariable, "hunter2")
	m.refused(1, "fewer than 20 characters", deploy...)
	m.requireOneStack()

	m.setenv(state.KeyVariable, m.key)
	m.stackc(deploy...)
	m.setenv(state.NewKeyVariable, "a passphrase that is long enough")
	m.stackc("state", "rekey", "--stack", "secrets")
	m.refused(1, "is not the key", "output", "secrets.kdsl")
	m.setenv(state.KeyVariable, "")
	m.refused(1, "set STACKC_STATE_KEY", "output", "secrets.kdsl")
	m.setenv(state.KeyVariable, "a passphrase that is long enough")
	m.stackc("output", "secrets.kdsl")
}

func mistakesHidePassword(m *team) {
	url := m.server.URL(m.database)
	edited := func(old, text string) []string {
		return []string{"deploy", "stack.kdsl", "--debug", "--json", "--state", strings.Replace(url, old, text, 1)}
	}
	m.write("url.yaml", "stack: {state: '"+url+"'}\n")
	m.write("broken.yaml", "stack: {state: '"+url+"\n")
	for _, mistake := range []struct {
		words string
		args  []string
	}{
		{"PGPASSWORD", edited("@", "-typo@")},
		{"create it", edited(m.database, "absent")},
		{"sslmode", edited(m.database, m.database+"?sslmode=require")},
		{"malformed", edited(m.database, m.database+"?sslmod=require")},
		{"cannot read absent.pem", edited(m.database, m.database+"?sslmode=verify-full&sslrootcert=absent.pem")},
		{"%40", edited("@", "@x@")},
		{"%2F", edited("admin:", "admin:x/")},
		{"starts with postgres://", edited("postgres://", "postgress://")},
		{"starts with postgres://", edited("postgres://", "postgres:/")},
		{"starts with postgres://", edited("postgres://", `"postgres://`)},
		{"starts with postgres://", edited("postgres://", "")},
		{"starts with postgres://", edited(url, "host=127.0.0.1 password="+pgtest.Password)},
		{"after --state", []string{"list", url}},
		{"after --state", []string{"validate", url}},
		{"after --state", []string{"status", "-e", url}},
		{"after --state", []string{"status", "--stack", url}},
		{"no command", []string{url}},
		{"comes first", []string{"--state=" + url, "list"}},
		{"--state", []string{"list", "--stat=" + url}},
		{"flag", []string{"list", "-state=" + url}},
		{"with its unit", []string{"list", "--lock-timeout", "--state=" + url}},
		{"broken.yaml:", []string{"list", "-e", "broken.yaml"}},
		{"committed-secret", []string{"validate", "stack.kdsl", "-e", "url.yaml"}},
	} {
		r := m.start(mistake.args...)
		_ = r.Wait() // the words tell how it ended
		shown := r.stdout.String() + r.stderr.String()
		if m.requireHidden(shown, pgtest.Password); !strings.Contains(shown, mistake.words) {
			m.Errorf("%q does not say %q:\n%s", mistake.args, mistake.words, shown)
		}
	}
	requireServers(m.t, m.cloud)
}

func moveInAndOut(m *team) {
	move := func(from, to string, flags ...string) {
		r := m.command(append([]string{"state", "import", "--state", to}, flags...)...)
		r.Stdin = strings.NewReader(m.stackc("state", "export", "--state", from).stdout.String())
		m.wait(m.launch(r), 0)
	}
	token := func(place string) string {
		m.stackc("plan", "stack.kdsl", "--exit-code", "--state", place)
		return m.stackc("output", "token", "--show-secrets", "--state", place).stdout.String()
	}
	url := m.server.URL(m.database)
	m.write("stack.kdsl", withSecrets)
	m.setenv("STACKC_PARAM_password", "correct-horse")
	m.setenv(state.KeyVariable, "")
	m.stackc("deploy", "stack.kdsl", "--state", state.DefaultFolder)
	want := token(state.DefaultFolder)
	m.refused(1, "can move to the database", "status")

	m.setenv(state.KeyVariable, m.key)
	move(state.DefaultFolder, url, "--key-file", ".stackc/key")
	move(url+"\r\n", "back")
	if token(url) != want || token("back") != want {
		m.Error("the secret has changed")
	}
	m.stackc("destroy", "stack.kdsl", "--yes")
	requireServers(m.t, m.cloud)
}

func noAccidents(m *team) {
	m.stackc("deploy", "stack.kdsl")
	m.refused(2, "pass --stack stack", "destroy", "--yes")
	const group = `param n: number {}
group nodes: OS::Nova::Server { @count = param.n, name = "node", flavor = "m1.tiny", image = "cirros" }`
	m.write("stack.kdsl", group)
	m.refused(1, "may be someone else's", "deploy", "stack.kdsl", "-P", "n=3", "--yes")
	m.said(m.stackc("deploy", "stack.kdsl", "-P", "n=3", "--sim"), "the database is not used")
	requireServers(m.t, m.cloud, "first", "second")
	m.stackc("deploy", "stack.kdsl", "-P", "n=3", "--yes", "--stack", "stack")
	m.stackc("deploy", "stack.kdsl", "-P", "n=1", "--yes")
	requireServers(m.t, m.cloud, "node")
}

func namesakeElsewhere(m *team) {
	m.stackc("deploy", "stack.kdsl")
	m.ok(os.Mkdir(filepath.Join(m.dir, "other"), 0o700))
	m.write("other/stack.kdsl", strings.ReplaceAll(twoInARow, "cirros", "coreos"))
	m.setenv(state.NewKeyVariable, "a passphrase that is long enough")
	for _, command := range [][]string{{"deploy", "--yes"}, {"destroy", "--yes"}, {"state", "forget", "first", "--yes"}, {"state", "rekey"}} {
		m.refused(1, "may be someone else's", append(command, "other/stack.kdsl")...)
	}
	m.stackc("status", "other/stack.kdsl")
	m.write("other/stack.kdsl", twoInARow)
	m.stackc("deploy", "other/stack.kdsl", "--stack", "stack")
	m.requireOneStack()

	// A name is free again once its stack has been destroyed.
	m.stackc("deploy", "other/stack.kdsl")
	m.refused(1, filepath.Join("other", "stack.kdsl"), "destroy", "stack.kdsl", "--yes")
	m.stackc("destroy", "other/stack.kdsl", "--yes")
}

func roundTrips(m *team) {
	const latency = 50 * time.Millisecond
	network := m.server.Relay(m.t, latency)
	m.setenv("STACKC_STATE", network.URL(m.database))
	m.write("stack.kdsl", `group nets: OS::Neutron::Net { @count = 1000 }`)
	for _, step := range []struct {
		command string
		// A write for each change would take 2,000. Fewer than 1,000 leaves a slow machine 50 s.
		most int
	}{{"deploy", 999}, {"deploy", 20}, {"plan", 15}, {"destroy", 999}} {
		args := []string{step.command, "stack.kdsl"}
		if step.command == "destroy" {
			args = append(args, "--yes")
		}
		start := time.Now()
		m.stackc(args...)
		// An idle connection renews its lease every 10 s.
		trips, renewals := network.Trips(), int(time.Since(start)/(10*time.Second))
		if m.Logf("%s of 1,000 resources at %v: %d round trips", step.command, latency, trips); trips-renewals > step.most {
			m.Errorf("want at most %d", step.most)
		}
	}
}

// stages follows docs/teams.md.
func stages(m *team) {
	example := filepath.Join(shared.Checkout(m.t), "examples", "stages")
	m.setenv("STACKC_PARAM_image", "cirros")
	for _, stage := range []string{"dev", "staging", "production"} {
		// The flag stands in for the cloud that the file names.
		m.stackc("deploy", filepath.Join(example, "stack.kdsl"), "-e", filepath.Join(example, stage+".yaml"), "--os-cloud", "sim", "--yes", "--lock-timeout", "30m")
	}
	var rows []string
	for line := range strings.Lines(m.stackc("list").stdout.String()) {
		rows = append(rows, strings.Join(strings.Fields(line)[:2], " "))
	}
	if want := []string{"NAME RESOURCES", "shop-dev 2", "shop-production 5", "shop-staging 3"}; !slices.Equal(rows, want) {
		m.Errorf("the list is %q", rows)
	}
	m.stackc("destroy", "-e", filepath.Join(example, "staging.yaml"), "--os-cloud", "sim", "--yes")
	requireServers(m.t, m.cloud, "shop-dev-0", "shop-production-0", "shop-production-1", "shop-production-2", "shop-production-3")
}
