package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/sim"
)

var templates = flag.String("templates", "", "deploy only the public templates whose path has this text")

// undeployed lists the templates that fall short, with words of the failure.
var undeployed = map[string]string{
	// Its cfn-init fetches what to install from Heat.
	"openstack-heat-templates/contrib/rackspace/WordPress_Single_Instance_Rackspace_Cloud_Servers.template": "needs a Heat server",
	// Only an administrator may set enable_snat.
	"opentelekomcloud-infra-heat-templates/common/vpc.yaml": "disallowed by policy",
	// Its parent gives it a json param of a certain shape, which no rule can make up.
	"stackhpc-ansible-role-cluster-infra/files/resources/instance-multi.yaml": "networks[0] needs network or port",
	// The simulator has no subnet pools.
	"syseleven-heat-examples/kickstart/kickstart-ipv6.yaml": "cannot look up the subnet pool",
	// It deploys, but asks for its boot volume to outlive the server.
	"syseleven-heat-examples/single-server-from-snapshot/snapshot_volume_example.yaml": "after destroy",
}

// TestPublicTemplatesDeploy takes each public template that Heat would create,
// and whose types all deploy, through its life under --sim.
func TestPublicTemplatesDeploy(t *testing.T) {
	all := publicTemplates(t)
	failures := make([]error, len(all))
	var workers errgroup.Group
	workers.SetLimit(32) // most of a run is waiting for the simulator
	for i, p := range all {
		workers.Go(func() error {
			failures[i] = p.liveInSimulator(t.TempDir())
			return nil
		})
	}
	_ = workers.Wait() // no worker fails
	deployed := 0
	for i, p := range all {
		switch err, refusal := failures[i], undeployed[p.File]; {
		case err == nil && refusal != "":
			t.Errorf("%s deploys, yet is listed", p.File)
		case err == nil:
			deployed++
		case refusal == "" || !strings.Contains(err.Error(), refusal):
			t.Errorf("%s: %v", p.File, err)
		}
	}
	t.Logf("%d of %d deploy, plan empty and destroy to nothing", deployed, len(all))
}

// publicTemplate is a template of the corpus, with values for its required params.
type publicTemplate struct {
	File        string   `json:"file"`
	Env         []string `json:"env"`
	CreateValid bool     `json:"create_valid"`

	root     string
	params   map[string]value.Value
	graph    *graph.Graph
	problems diag.List
}

func publicTemplates(t *testing.T) []*publicTemplate {
	root := shared.Path(t, "corpus")
	verdicts, err := os.ReadFile(filepath.Join(root, "verdicts.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var all []*publicTemplate
	for line := range bytes.Lines(verdicts) {
		p := &publicTemplate{root: root}
		if err := json.Unmarshal(line, p); err != nil {
			t.Fatal(err)
		}
		if !p.CreateValid || !strings.Contains(p.File, *templates) {
			continue
		}
		for i, file := range p.Env {
			p.Env[i] = filepath.Join(root, file)
		}
		if p.params, err = sensibleParams(filepath.Join(root, "resolved", p.File+".json")); err != nil {
			t.Fatal(err)
		}
		if p.compile(); p.typesDeploy() {
			all = append(all, p)
		}
	}
	return all
}

func (p *publicTemplate) typesDeploy() bool {
	if p.graph == nil {
		return !slices.ContainsFunc(p.problems, func(d *diag.Diagnostic) bool { return d.Code == diag.NotDeployable })
	}
	return !slices.ContainsFunc(p.graph.Nodes, func(n *graph.Node) bool {
		return n.Kind == graph.Resource && (n.Type == nil || n.Type.Role == schema.CheckedOnly)
	})
}

// compile leaves the graph nil if there is an error, which a deploy then reports.
func (p *publicTemplate) compile() {
	given := map[string]compiler.Given{}
	for name, v := range p.params {
		given[name] = compiler.Given{Value: v}
	}
	settings, _ := environment.Load(source.ReadFile, p.Env)
	p.graph, p.problems = compiler.Compile(stdlib.Env(), filepath.Join(p.root, p.File), settings, compiler.Options{Mode: compiler.Validate, Params: given})
}

// commandLine runs stackc on one stack.
type commandLine struct {
	getenv func(string) (string, bool)
	target []string
}

func (c commandLine) run(args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	if Run(Process{
		Args: append(args, c.target...), Stdout: &stdout, Stderr: &stderr, Getenv: c.getenv,
		CatchInterrupts: func() <-chan os.Signal { return nil },
	}) != 0 {
		return nil, fmt.Errorf("%s:\n%s%s", args[0], &stderr, &stdout)
	}
	return stdout.Bytes(), nil
}

// arguments returns a command with the template's inputs.
func (p *publicTemplate) arguments(args ...string) []string {
	args = append(args, filepath.Join(p.root, p.File))
	for _, file := range p.Env {
		args = append(args, "-e", file)
	}
	for name, v := range p.params {
		args = append(args, "-P", name+"="+typed(v))
	}
	return args
}

// live deploys the template, requires an empty plan, and destroys it come what may.
func (p *publicTemplate) live(stackc commandLine) error {
	_, err := stackc.run(p.arguments("deploy")...)
	if err == nil {
		_, err = stackc.run(p.arguments("plan", "--exit-code")...)
	}
	_, destroyErr := stackc.run("destroy", "--yes")
	return errors.Join(err, destroyErr)
}

// typed returns a value as it is given to -P.
func typed(v value.Value) string {
	switch {
	case v.Kind() == value.StringKind:
		return v.Text()
	case v.Kind() == value.ListKind && v.Len() > 0:
		var items []string
		for _, item := range v.Items() {
			items = append(items, typed(item))
		}
		return strings.Join(items, ",")
	}
	return string(v.JSON())
}

func (p *publicTemplate) liveInSimulator(dir string) error {
	inventory := func(prepare func(*sim.Cloud) error) (sim.Inventory, error) {
		cloud, err := sim.Start(sim.Config{Dir: filepath.Join(dir, "sim-openstack", "cloud")})
		if err != nil {
			return sim.Inventory{}, err
		}
		err = prepare(cloud)
		return cloud.Inventory(), errors.Join(err, cloud.Close())
	}
	before, err := inventory(p.provideFixtures)
	if err != nil {
		return err
	}
	if err := p.live(commandLine{func(string) (string, bool) { return "", false }, []string{"--sim", "--state", dir, "--stack", "demo"}}); err != nil {
		return err
	}
	after, err := inventory(func(*sim.Cloud) error { return nil })
	if diff := cmp.Diff(before, after); diff != "" {
		return fmt.Errorf("after destroy (-before +after):\n%s", diff)
	}
	return err
}
