//go:build cloud

package main

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/cloud"
)

// realCloud is a project on the cloud that STACKC_TEST_CLOUD names. Of the
// environment it sees only where clouds.yaml is, so never an ambient OS_CLOUD.
type realCloud struct {
	*project
	getenv func(string) string
	client *cloud.Cloud
	// stack is a name that nothing else on the cloud has.
	stack string
}

func onRealCloud(t *testing.T) *realCloud { return onCloudOf(t, "STACKC_TEST_CLOUD") }

// onCloudOf is onRealCloud for the cloud that another variable names.
func onCloudOf(t *testing.T, variable string) *realCloud {
	name := os.Getenv(variable)
	if name == "" {
		t.Fatalf("set %s to the cloud of clouds.yaml to test against", variable)
	}
	settings := map[string]string{"OS_CLOUD": name, "HOME": os.Getenv("HOME"), "OS_CLIENT_CONFIG_FILE": os.Getenv("OS_CLIENT_CONFIG_FILE")}
	getenv := func(name string) string { return settings[name] }
	r := &realCloud{
		getenv:  getenv,
		project: newProject(t),
		client:  cloud.New(cloud.Options{Getenv: getenv}),
		stack:   "test-" + strings.ToLower(rand.Text()[:8]),
	}
	r.env = append(r.env, "STACKC_STATE=state")
	for name, value := range settings {
		r.env = append(r.env, name+"="+value)
	}
	t.Cleanup(func() {
		if t.Failed() {
			_ = r.start("destroy", "--stack", r.stack, "--yes").Wait() // the test has failed already
		}
	})
	return r
}

// inventory lists the ids of the objects in the project.
func (r *realCloud) inventory() []string {
	var ids []string
	for _, typeName := range []string{"OS::Nova::Server", "OS::Neutron::Net", "OS::Neutron::Subnet", "OS::Neutron::Port"} {
		d, err := r.client.Driver(r.Context(), typeName)
		if err != nil {
			r.Fatal(err)
		}
		listed, err := d.List(r.Context())
		if err != nil {
			r.Fatal(err)
		}
		for _, seen := range listed {
			ids = append(ids, typeName+" "+seen.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

func (r *realCloud) status() []show.Resource {
	return decode[struct{ Resources []show.Resource }](r.project, "status", "--stack", r.stack, "--json").Resources
}

func TestClusterOnRealCloud(t *testing.T) {
	r := onRealCloud(t)
	deploy := []string{"deploy", filepath.Join(shared.Checkout(t), "testdata", "cluster", "cluster.kdsl"), "--stack", r.stack}
	before := r.inventory()

	outputs := r.stackc(deploy...).stdout.String()
	if strings.Count(outputs, `"10.`) != 5 {
		t.Errorf("the outputs are:\n%s", outputs)
	}
	deployed, resources := r.inventory(), r.status()
	for _, resource := range resources {
		if resource.Status != "ready" || resource.Type != "OS::Heat::RandomString" && !slices.Contains(deployed, resource.Type+" "+resource.ID) {
			t.Errorf("not in the cloud and ready: %+v", resource)
		}
	}
	if len(resources) != 9 {
		t.Errorf("got %d resources", len(resources))
	}

	again := r.stackc(append(deploy, "--debug")...)
	for line := range strings.Lines(again.stderr.String()) {
		if !strings.Contains(line, "/auth/tokens") && (strings.Contains(line, "POST ") || strings.Contains(line, "PUT ") || strings.Contains(line, "DELETE ")) {
			t.Errorf("the second deploy sent %s", line)
		}
	}
	if !strings.Contains(again.stderr.String(), "no changes") || again.stdout.String() != outputs || !slices.Equal(deployed, r.inventory()) {
		t.Errorf("the second deploy changed something:\n%s%s", &again.stderr, &again.stdout)
	}

	r.stackc("destroy", "--stack", r.stack, "--yes")
	if diff := cmp.Diff(before, r.inventory()); diff != "" {
		t.Errorf("after destroy (-before +after):\n%s", diff)
	}
}
