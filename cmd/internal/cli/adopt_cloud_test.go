//go:build cloud

package cli

import (
	"context"
	"flag"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
	"github.com/stackc/stackc/stdlib/orchestration"
	"github.com/stackc/stackc/stdlib/swift"
)

var adoptAll = flag.Bool("adopt-all", false, "also adopt the benchmark's cluster and public templates")

// adoptable are public templates with nested templates, volumes, floating IPs and waits.
var adoptable = []string{
	"miguelgrinberg-heat-tutorial/heat_3c.yaml",
	"syseleven-heat-examples/reserve-floating-ips/1.1_reserve_floating_ips.yaml",
	"syseleven-heat-examples/server-group-with-direct-ip/group.yaml",
	"syseleven-heat-examples/single-server-with-multiple-volumes/example.yaml",
	"syseleven-heat-examples/volumes/1.1_volumes.yaml",
}

// heatStack is a stack that the openstack client has sent to a real Heat.
type heatStack struct {
	*adopter
	orchestration.Client
	cloud *testCloud
	ref   orchestration.Ref
	// hidden has the flags that give its hidden params.
	hidden []string
}

func TestAdoptOnRealCloud(t *testing.T) {
	c := openTestCloud(t)
	run := func(name string, test func(*heatStack)) {
		t.Run(name, func(t *testing.T) {
			s := &heatStack{adopter: newAdopter(t, c.settings), Client: orchestration.Client{Session: c.session}, cloud: c}
			s.ref.Name = newStackName()
			before := s.inventory()
			defer s.clean()
			test(s)
			s.stackc(0, "destroy", s.dir, "--yes")
			if diff := cmp.Diff(before, s.inventory()); diff != "" {
				t.Errorf("after destroy (-before +after):\n%s", diff)
			}
		})
	}
	run("own", adoptOwnTemplate)
	if !*adoptAll {
		return
	}
	run("cluster", func(s *heatStack) {
		s.send("create", "-t", shared.Path(s.T, "bench/cluster.yaml"), "--parameter", "minions=1")
		s.adoptAndRelease()
		s.deploy("-P", "minions=2", "--replace", "master")
	})
	for _, p := range publicTemplates(t) {
		if slices.Contains(adoptable, p.File) {
			run(p.File, func(s *heatStack) { s.adoptPublic(p) })
		}
	}
}

func adoptOwnTemplate(s *heatStack) {
	const top, env = "testdata/adopt/top.yaml", "testdata/adopt/env.yaml"
	s.send("create", "-t", top, "-e", env, "--parameter", "password=an-earlier-one")
	s.send("update", "--existing", "--parameter", "password="+hiddenValue, "--parameter", "tokens=2", "--parameter", "gone=1")
	s.refused("vm.server: Heat gave it another metadata", "adopt", s.ref.Name, "-o", s.dir, "-P", "password=an-earlier-one")
	s.hidden = []string{"-P", "password=" + hiddenValue}
	s.adoptAndRelease("--template", top, "-e", env)
	s.checkNowhere(hiddenValue)
	s.loseAndRecover()

	ports := func() []string {
		return slices.DeleteFunc(s.inventory(), func(o string) bool { return !strings.HasPrefix(o, "ports") })
	}
	before := ports()
	s.edit("lib/vm.kdsl", `{ network = "private" },`, "")
	s.edit(s.ref.Name+".kdsl", "23", "22")
	s.deploy("-P", "tokens=3", "-P", "gone=")
	if after := ports(); len(after) != len(before)-1 || slices.ContainsFunc(after, func(port string) bool { return !slices.Contains(before, port) }) {
		s.Errorf("dropping one NIC made %v of %v", after, before)
	}
	objects := s.objects()
	if _, reused := objects["secrets[1].random"]; reused || objects["secrets[3].random"].Type == "" {
		s.Error("the group did not grow past the member that Heat had removed")
	}
	rules := s.cloud.do(s.T, openstack.Network, rest.Call{
		Path: openstack.SecurityRules.Path, Query: url.Values{"security_group_id": {objects["firewall"].ID}, "protocol": {"tcp"}}, Reply: "security_group_rules",
	}).Items()
	if len(rules) != 1 || rules[0].Get("port_range_min").Int() != 22 {
		s.Errorf("the rules for TCP are %v", rules)
	}
}

// loseAndRecover recovers into another place, where the random strings are all that may be missing.
func (s *heatStack) loseAndRecover() {
	lost := s.TempDir()
	s.fails("stackc recover", s.inputs("deploy", "--state", lost, "--yes")...)
	s.stackc(0, s.inputs("recover", "--state", lost, "--yes", "--use", "apart="+s.objects()["apart"].ID)...)
	recovered, err := state.Read(s.Context(), state.Folder(lost), s.ref.Name, "")
	s.must(err)
	for address, o := range s.objects() {
		isIt := func(r state.Object) bool {
			// What a link inherited, the marker of its port now tells.
			return r.Address == o.Address && r.ID == o.ID && (o.FoundBy != schema.ByMarker || value.Equal(r.Inherited, o.Inherited))
		}
		if o.InCloud() && !slices.ContainsFunc(recovered.Objects(), isIt) {
			s.Errorf("%s was not recovered as it was adopted", address)
		}
	}
}

func (s *heatStack) adoptPublic(p *publicTemplate) {
	if !s.cloud.fit(s.T, p) {
		s.Fatal("the cloud lacks the fixtures for it")
	}
	s.cloud.provideImages(s.T, p)
	params := value.Map()
	args := []string{"-t", filepath.Join(p.root, p.File)}
	for _, file := range p.Env {
		args = append(args, "-e", file)
	}
	for _, param := range p.graph.Params {
		if v, given := p.params[param.Name]; given {
			params = params.With(param.Name, value.String(typed(v)))
		}
		if param.Hidden && param.Given {
			s.hidden = append(s.hidden, "-P", param.Name+"="+typed(param.Value))
		}
	}
	// In Heat an environment file wins over --parameter.
	s.send("create", append(args, "-e", tempFile(s.T, string(openstack.Wrap("parameters", params).JSON())))...)
	s.adoptAndRelease()
	for _, o := range s.state().Objects() {
		if slices.Contains([]string{"OS::Nova::Server", "OS::Cinder::Volume", "OS::Neutron::FloatingIP"}, o.Type) {
			running, stop := context.WithCancel(s.Context())
			done := make(chan struct{})
			go func() { defer close(done); p.playGuest(running, s.T, s.newHandles()) }()
			defer func() { stop(); <-done }()
			s.deploy("--replace", o.Address.String())
			if s.objects()[o.Address.String()].ID == o.ID {
				s.Errorf("%s was not replaced", o.Address)
			}
			return
		}
	}
	s.Error("it has nothing to change")
}

// newHandles lists the handles that stackc has made in the place of Heat's.
func (s *heatStack) newHandles() func() []driver.Observation {
	handles, err := s.cloud.client.Driver(s.Context(), swift.WaitHandleType)
	s.must(err)
	return func() []driver.Observation {
		listed, _ := handles.List(s.Context()) // the next look will do
		return slices.DeleteFunc(listed, func(seen driver.Observation) bool { return seen.Marker.Stack != s.ref.Name })
	}
}

// send runs the openstack client, and plays each guest until Heat has finished.
func (s *heatStack) send(verb string, args ...string) {
	command := exec.CommandContext(s.Context(), "openstack", slices.Concat([]string{"stack", verb, s.ref.Name}, args)...)
	for name, v := range s.settings {
		command.Env = append(command.Env, name+"="+v)
	}
	if output, err := command.CombinedOutput(); err != nil {
		s.Fatalf("openstack stack %s: %v\n%s", verb, err, output)
	}
	for signalled := map[string]bool{}; ; time.Sleep(time.Second) {
		stack, err := s.Find(s.Context(), s.ref.Name)
		s.must(err)
		if s.ref = stack.Ref; strings.HasSuffix(string(stack.Status), "FAILED") {
			s.Fatalf("%s: %s", stack.Status, stack.Reason)
		} else if string(stack.Status) == strings.ToUpper(verb)+"_COMPLETE" {
			return
		}
		for _, r := range s.resources() {
			if r.Type == swift.WaitHandleType && r.Status == "CREATE_COMPLETE" && !signalled[r.PhysicalID] {
				_, err := s.Session.Do(s.Context(), orchestration.API, rest.Call{
					What: "signal", Method: http.MethodPost, Path: r.Stack.Path("resources", r.Name, "signal"), Body: openstack.Wrap("status", value.String("SUCCESS")),
				})
				s.must(err)
				signalled[r.PhysicalID] = true
			}
		}
	}
}

func (s *heatStack) resources() []*orchestration.Resource {
	all, _ := s.Resources(s.Context(), s.ref) // a nested stack may be half made; whoever needs them counts them
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Members...)
	}
	return all
}

var isWrite = regexp.MustCompile(`(?m)^\S+ (POST|PUT|PATCH|DELETE) \S+`)

func (s *heatStack) adoptAndRelease(flags ...string) {
	stack, err := s.Find(s.Context(), s.ref.Name)
	s.must(err)
	resources, before := s.resources(), s.inventory()
	log := s.stackc(0, slices.Concat([]string{"adopt", s.ref.Name, "-o", s.dir, "--debug"}, s.hidden, flags)...)
	if writes := isWrite.FindAllString(log, -1); len(writes) != 1 || !strings.HasSuffix(writes[0], "/auth/tokens") {
		s.Errorf("adopt must only log in and read, but sent %q", writes)
	}
	s.stackc(0, s.inputs("plan", "--exit-code")...)

	objects := s.state().Objects()
	for _, o := range objects {
		isIt := func(r *orchestration.Resource) bool {
			return r.PhysicalID == o.ID || r.PhysicalID == o.Attributes.Get("id").Text()
		}
		// Heat numbers an association as it pleases.
		if o.InCloud() && !strings.HasSuffix(o.Type, "Association") && !slices.ContainsFunc(resources, isIt) {
			s.Errorf("%s has the id %s, which Heat does not know", o.Address, o.ID)
		}
	}
	for _, output := range s.state().Outputs() {
		if want, ok := stack.Outputs.Lookup(output.Name); ok && !value.Equal(output.Value, want) {
			s.Errorf("the output %s is %s, and in Heat %s", output.Name, output.Value.Public(), want)
		}
	}

	s.fails("still owns", "destroy", s.dir, "--yes")
	s.stackc(0, "adopt", s.ref.Name, "-o", s.dir, "--release", "--yes")
	if stack, err := s.Find(s.Context(), s.ref.ID); err != nil || stack.Status != "DELETE_COMPLETE" {
		s.Errorf("the Heat stack is %s: %v", stack.Status, err)
	}
	if diff := cmp.Diff(before, s.inventory()); diff != "" {
		s.Errorf("after the release (-before +after):\n%s", diff)
	}
	s.stackc(0, s.inputs("plan", "--exit-code")...)
	s.Logf("%d resources", len(objects))
}

func (s *heatStack) inputs(verb string, flags ...string) []string {
	args := slices.Concat([]string{verb, filepath.Join(s.dir, s.ref.Name+".kdsl")}, s.hidden, flags)
	if found, _ := filepath.Glob(filepath.Join(s.dir, "*.env.yaml")); found != nil {
		args = append(args, "-e", found[0])
	}
	return args
}

// deploy requires the plan that follows to be empty.
func (s *heatStack) deploy(flags ...string) {
	s.stackc(0, s.inputs("deploy", append(flags, "--yes")...)...)
	if i := slices.Index(flags, "--replace"); i >= 0 {
		flags = flags[:i]
	}
	s.stackc(0, s.inputs("plan", append(flags, "--exit-code")...)...)
}

func (s *heatStack) state() *state.Stack { return s.stateOf(s.ref.Name) }

func (s *heatStack) objects() map[string]state.Object {
	objects := map[string]state.Object{}
	for _, o := range s.state().Objects() {
		objects[o.Address.String()] = o
	}
	return objects
}

// inventory names all that the project has, marked or not.
func (s *heatStack) inventory() (all []string) {
	for _, o := range s.cloud.objects(s.T, nil) {
		all = append(all, o.kind.name+" "+o.id)
	}
	slices.Sort(all)
	return all
}

// clean removes what a test that has failed leaves behind, with whichever tool owns it.
func (s *heatStack) clean() {
	if s.Failed() && s.ref.ID != "" {
		if _, err := s.Session.Do(s.Context(), orchestration.API, rest.Call{Method: http.MethodDelete, Path: s.ref.Path()}); err == nil {
			s.cloud.awaitHeat(s.T, s.ref.Path(), "DELETE")
		}
		s.try("destroy", s.dir, "--yes")
	}
}
