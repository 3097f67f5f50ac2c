package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/sim"
)

// loseAndRecover takes a stack of every type through the loss of its state, to its end.
func (p *project) loseAndRecover(stack string) {
	template := filepath.Join(shared.Checkout(p), "testdata", "recover", "stack.kdsl")
	line := func(command string, more ...string) []string {
		return append([]string{command, template, "--stack", stack, "--state", "state", "-P", "drop=0"}, more...)
	}
	p.stackc(line("deploy")...)
	status, outputs := p.stackc(line("status")...).stdout.String(), p.stackc(line("output", "--show-secrets")...).stdout.String()
	p.write("token", p.stackc(line("output", "token", "--show-secrets")...).stdout.String())
	if err := os.RemoveAll(filepath.Join(p.dir, "state")); err != nil {
		p.Fatal(err)
	}

	if refusal := p.wait(p.start(line("deploy", "--yes")...), 1).stderr.String(); !strings.Contains(refusal, "stackc recover") {
		p.Errorf("the refusal does not point to recover:\n%s", refusal)
	}
	log := p.stackc(line("recover", "--yes", "--debug", "--secret-file", "token=token")...).stderr.String()
	for request := range strings.Lines(log) {
		if strings.Contains(request, " -> ") && !strings.Contains(request, " GET ") && !strings.Contains(request, " HEAD ") && !strings.Contains(request, "/auth/tokens") {
			p.Errorf("recover sent %s", request)
		}
	}
	p.stackc(line("plan", "--exit-code")...)
	if diff := cmp.Diff(status+outputs, p.stackc(line("status")...).stdout.String()+p.stackc(line("output", "--show-secrets")...).stdout.String()); diff != "" {
		p.Errorf("the status and outputs differ (-lost +recovered):\n%s", diff)
	}
	p.stackc(line("destroy", "--yes")...)
}

func TestRecoverEveryType(t *testing.T) {
	p, cloud := simulated(t, sim.Config{})
	before := cloud.Inventory()
	p.loseAndRecover("all")
	if diff := cmp.Diff(before, cloud.Inventory()); diff != "" {
		t.Errorf("after destroy (-before +after):\n%s", diff)
	}
}

func TestRecoverReadsSignalsAgain(t *testing.T) {
	for handle, wait := range map[string]string{"SwiftSignalHandle": "SwiftSignal", "WaitConditionHandle": "WaitCondition"} {
		p, _ := simulated(t, sim.Config{})
		template := "resource handle: OS::Heat::" + handle + " {}\noutput url { value = handle.endpoint }\n"
		p.write("s.kdsl", template)
		p.stackc("deploy", "s.kdsl")
		url := strings.TrimSpace(p.stackc("output", "url", "--show-secrets").stdout.String())
		signal, err := http.NewRequestWithContext(t.Context(), http.MethodPut, url, strings.NewReader(`{"data": "sent once"}`))
		if err != nil {
			t.Fatal(err)
		}
		response, err := http.DefaultClient.Do(signal)
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusCreated {
			t.Fatal(response, err)
		}
		p.write("s.kdsl", template+"resource wait: OS::Heat::"+wait+" { handle = handle.id, timeout = 600 }\noutput data { value = wait.data }\n")
		p.stackc("deploy", "s.kdsl")

		p.stackc("recover", "s.kdsl", "--state", "elsewhere", "--yes")
		p.stackc("plan", "s.kdsl", "--state", "elsewhere", "--exit-code")
		if data := p.stackc("output", "data", "--state", "elsewhere").stdout.String(); !strings.Contains(data, "sent once") {
			t.Errorf("the data of the %s is %s", wait, data)
		}
	}
}

func TestRecoverKeepsALeftoversSecretName(t *testing.T) {
	const secret = "Tr0ub4dor-and-three"
	p, cloud := simulated(t, sim.Config{})
	before := cloud.Inventory()
	p.env = append(p.env, "STACKC_PARAM_password="+secret)
	const rest = "param password: string { hidden = true }\nresource net: OS::Neutron::Net { name = param.password }\n"
	p.write("s.kdsl", rest+`resource box: OS::Swift::Container { name = "box-${param.password}" }`)
	p.stackc("deploy", "s.kdsl", "--state", "lost")
	p.write("s.kdsl", rest)
	for _, step := range []struct {
		status int
		args   []string
	}{
		{1, []string{"recover", "s.kdsl", "--lineage", "mistyped"}},
		{1, []string{"recover", "s.kdsl", "--yes"}},
		{1, []string{"recover", "s.kdsl", "--leftovers=keep"}},
		{0, []string{"recover", "s.kdsl", "--yes", "--leftovers=delete"}},
		{0, []string{"state", "export"}},
		{0, []string{"status"}},
		{0, []string{"destroy", "--yes"}},
	} {
		r := p.wait(p.start(step.args...), step.status)
		if shown := r.stdout.String() + r.stderr.String(); leak(shown, secret) != "" {
			t.Errorf("%v shows the secret:\n%s", step.args, shown)
		}
	}
	if diff := cmp.Diff(before, cloud.Inventory()); diff != "" {
		t.Errorf("after destroy (-before +after):\n%s", diff)
	}
}

func TestRecoverLeavesWhatIsExternalNow(t *testing.T) {
	p, cloud := simulated(t, sim.Config{})
	const data = "resource data: OS::Cinder::Volume { size = 1 }\n"
	p.write("s.kdsl", data+"output id { value = data.id }")
	p.stackc("deploy", "s.kdsl", "--state", "lost")
	id := strings.TrimSpace(p.stackc("output", "id", "--state", "lost").stdout.String())
	p.write("s.kdsl", data+`resource old: OS::Cinder::Volume { @external_id = "`+id+`" }`)
	p.stackc("recover", "s.kdsl", "--yes")
	p.stackc("deploy", "s.kdsl")
	if volumes := cloud.Inventory().Volumes; len(volumes) != 2 {
		t.Errorf("data was not given a volume of its own: %v", volumes)
	}
}

func TestAnOldCopyOfTheStateKeepsAStraysSecretName(t *testing.T) {
	const secret = "Tr0ub4dor-and-three"
	p, _ := simulated(t, sim.Config{})
	p.env = append(p.env, "STACKC_PARAM_password="+secret)
	const rest = "param password: string { hidden = true }\nresource first: OS::Swift::Container {}\n"
	p.write("s.kdsl", rest)
	p.stackc("deploy", "s.kdsl")
	p.ok(os.CopyFS(filepath.Join(p.dir, "old"), os.DirFS(filepath.Join(p.dir, ".stackc"))))
	p.write("s.kdsl", rest+`resource box: OS::Swift::Container { name = "box-${param.password}" }`)
	p.stackc("deploy", "s.kdsl")
	shown := p.stackc("destroy", "--state", "old", "--yes").stderr.String()
	if !strings.Contains(shown, "delete box") || leak(shown, secret) != "" {
		t.Errorf("destroy says:\n%s", shown)
	}
}
