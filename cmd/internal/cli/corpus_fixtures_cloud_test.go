//go:build cloud

package cli

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/config"
	"github.com/stackc/stackc/stdlib/openstack/rest"
	"github.com/stackc/stackc/stdlib/simulation"
)

// fixtures are what the test cloud has, by kind.
var fixtures = map[string]string{
	imageKind: "cirros", "nova.flavor": "m1.tiny", "nova.keypair": "lab", "availability_zone": "nova",
	"neutron.network": "private", "neutron.subnet": "private-subnet", "neutron.external_network": "public",
	"neutron.security_group": "default",
}

const imageKind = "glance.image"

// needsTwoHosts names, by template, an anti-affinity group that an environment file maps to
// softGroup, since the test cloud may have one host. No other template that deploys has a server group.
var needsTwoHosts = map[string]string{"syseleven-heat-examples/affinity/servergroups.yaml": "anti-affinity_group"}

const softGroup = `
heat_template_version: 2015-10-15
parameters: {name: {type: string}, policies: {type: comma_delimited_list}}
resources: {soft: {type: "OS::Nova::ServerGroup", properties: {name: {get_param: name}, policies: [soft-anti-affinity]}}}
outputs: {"OS::stack_id": {value: {get_resource: soft}}}
`

// testCloud is the cloud that STACKC_TEST_CLOUD names.
type testCloud struct {
	settings map[string]string
	client   *cloud.Cloud
	session  *openstack.Session
}

func openTestCloud(t *testing.T) *testCloud {
	settings := map[string]string{"OS_CLOUD": os.Getenv("STACKC_TEST_CLOUD"), "HOME": os.Getenv("HOME"), "OS_CLIENT_CONFIG_FILE": os.Getenv("OS_CLIENT_CONFIG_FILE")}
	if settings["OS_CLOUD"] == "" {
		t.Fatal("set STACKC_TEST_CLOUD to the cloud of clouds.yaml to test against")
	}
	getenv := func(name string) string { return settings[name] }
	loaded, err := config.Load(config.Selection{Getenv: getenv})
	fatalIf(t, err)
	session, err := openstack.Open(t.Context(), loaded, nil, "test", nil)
	fatalIf(t, err)
	return &testCloud{settings, cloud.New(cloud.Options{Getenv: getenv}), session}
}

func fatalIf(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file.yaml")
	fatalIf(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func newStackName() string { return "test-" + strings.ToLower(rand.Text()[:8]) }

func (c *testCloud) commandLine(t *testing.T, stack string) commandLine {
	getenv := func(name string) (string, bool) { return c.settings[name], c.settings[name] != "" }
	return commandLine{getenv, []string{"--state", t.TempDir(), "--stack", stack}}
}

// do makes a call that must succeed, even while the test is cleaning up.
func (c *testCloud) do(t *testing.T, api openstack.API, call rest.Call) value.Value {
	t.Helper()
	call.What = "call " + strings.Join(call.Path, "/")
	reply, err := c.session.Do(context.Background(), api, call)
	fatalIf(t, err)
	return reply
}

// fit points params at the cloud's fixtures, and reports whether that and provideImages are all the template needs.
func (c *testCloud) fit(t *testing.T, p *publicTemplate) bool {
	if p.graph == nil {
		return false
	}
	for _, r := range simulation.InProvidingOrder(p.graph.Requirements) {
		for _, param := range p.graph.Params {
			if fixtures[r.Kind] != "" && simulation.KnownText(param.Value) == r.Name.Text() && simulation.KnownText(p.params[param.Name]) != fixtures["neutron.external_network"] {
				p.params[param.Name] = value.String(fixtures[r.Kind])
			}
		}
	}
	if name := needsTwoHosts[p.File]; name != "" {
		p.Env = append(p.Env, tempFile(t, "resource_registry: {resources: {"+name+": {'OS::Nova::ServerGroup': '"+tempFile(t, softGroup)+"'}}}"))
	}
	p.compile()
	// A fixed address on a shared network may be another test's.
	return p.graph != nil && len(simulation.FixedAddresses(p.graph)) == 0 &&
		!slices.ContainsFunc(p.graph.Nodes, needsProjectAlone) && !slices.ContainsFunc(p.graph.Nodes, joinsExistingGroup) &&
		!slices.ContainsFunc(p.graph.Requirements, func(r graph.Requirement) bool {
			return r.Kind != imageKind && c.client.Exists(t.Context(), r.Kind, r.Name) != nil
		})
}

// needsProjectAlone is so of what outlives the stack, and of a server that names no
// network, which Nova refuses while another test has one.
func needsProjectAlone(n *graph.Node) bool {
	isServer := n.Type != nil && n.Type.Name == "OS::Nova::Server"
	nics := n.Inputs.Get("networks").Items()
	novaChooses := len(nics) == 0 || simulation.KnownText(nics[0].Get("allocate_network")) == "auto"
	return n.Settings.ExternalID != "" || n.Settings.Retain || isServer && novaChooses
}

func joinsExistingGroup(n *graph.Node) bool {
	return simulation.KnownText(n.Inputs.Get("scheduler_hints").Get("group")) != ""
}

// providePort gives a template that wants a port of someone else's one for the length of the test.
func (c *testCloud) providePort(t *testing.T, p *publicTemplate) {
	if _, wanted := p.params["port"]; !wanted {
		return
	}
	network, err := c.session.Names.Resolve(t.Context(), openstack.Networks, value.String(fixtures["neutron.network"]))
	fatalIf(t, err)
	id := c.do(t, openstack.Network, rest.Call{
		Method: http.MethodPost, Path: openstack.Ports.Path, Body: openstack.Wrap("port", openstack.Wrap("network_id", network)), Reply: "port",
	}).Get("id")
	t.Cleanup(func() {
		c.do(t, openstack.Network, rest.Call{Method: http.MethodDelete, Path: openstack.Ports.At(id.Text())})
	})
	p.params["port"] = id
}

// provideImages uploads, for the length of the test, the images that templates name without a param.
func (c *testCloud) provideImages(t *testing.T, templates ...*publicTemplate) {
	provided := map[string]bool{}
	for _, p := range templates {
		for _, r := range p.graph.Requirements {
			if name := r.Name.Text(); r.Kind == imageKind && !provided[name] && c.client.Exists(t.Context(), r.Kind, r.Name) != nil {
				provided[name] = true
				c.uploadImage(t, name)
			}
		}
	}
}

func (c *testCloud) uploadImage(t *testing.T, name string) {
	image := c.do(t, openstack.Image, rest.Call{
		Method: http.MethodPost, Path: openstack.Images.Path, Reply: rest.Whole,
		Body: openstack.Wrap("name", value.String(name)).With("disk_format", value.String("raw")).With("container_format", value.String("bare")),
	})
	t.Cleanup(func() {
		c.do(t, openstack.Image, rest.Call{Method: http.MethodDelete, Path: openstack.Images.At(image.Get("id").Text())})
	})
	// A call of stackc's carries only JSON, so the data goes through the client below it.
	swift, err := c.session.Swift()
	fatalIf(t, err)
	response, err := swift.Client.ProviderClient.Request(t.Context(), http.MethodPut, c.endpoint(t, openstack.Image)+image.Get("file").Text(), &gophercloud.RequestOpts{
		RawBody: strings.NewReader("never booted"), MoreHeaders: map[string]string{"Content-Type": "application/octet-stream"}, OkCodes: []int{http.StatusNoContent},
	})
	fatalIf(t, err)
	fatalIf(t, response.Body.Close())
}

func (c *testCloud) endpoint(t *testing.T, api openstack.API) string {
	keystone := openstack.API{Type: "identity", Name: "Keystone", Version: "v3"}
	for _, service := range c.do(t, keystone, rest.Call{Path: []string{"auth", "catalog"}, Reply: "catalog"}).Items() {
		for _, e := range service.Get("endpoints").Items() {
			if service.Get("type").Text() == api.Type && e.Get("interface").Text() == "public" {
				return strings.TrimSuffix(e.Get("url").Text(), "/")
			}
		}
	}
	t.Fatalf("the cloud has no %s", api.Name)
	return ""
}
