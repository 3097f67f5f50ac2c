//go:build cloud

package cli

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/simulation"
)

var compareAll = flag.Bool("compare-all", false, "compare every listed template with Heat, not just the first")

// compared has no template with a signal, which stackc receives in a way of its own.
var compared = []string{
	"openstack-heat-templates/hot/vm_with_cinder.yaml",
	"BBVA-heat-templates/hadoop/slave.yaml",
	"CSCfi-etherpad-deployment-demo/files/etherpad-heat-stack.yml",
	"F5Networks-f5-openstack-hot/supported/security_groups/bigip_control_security_group.yaml",
	"Juniper-vmx-heat-templates/openstack/vmx-components/bridges/bridges_internal.yaml",
	"NeCTAR-RC-heat-templates/server_with_new_network.yaml",
	"NeCTAR-RC-heat-templates/swift.yaml",
	"inwinstack-heat-templates/hadoop/volume/slave_volume.yaml",
	"miguelgrinberg-heat-tutorial/lib/floating_ip.yaml",
	"onap-demo/heat/vFW_NextGen/templates/base_template.yaml",
	"onap-demo/heat/vCPE/vbrgemu/base_vcpe_vbrgemu.yaml",
	"openstack-heat-templates/hot/swift.yaml",
	"opentelekomcloud-infra-heat-templates/awx/sec_grp.yaml",
	"redhat-openstack-openshift-on-openstack/ipfailover_keepalived.yaml",
	"syseleven-heat-examples/affinity/servergroups.yaml",
	"syseleven-heat-examples/single-server-with-multiple-volumes/example.yaml",
}

// deliberate lists where stackc leaves something other than Heat does.
var deliberate = []difference{
	{`servers .*: description`, `null`, `".+"`, "A server's description"},
	{`security_group_rules .*: description`, `""`, `"One of the rules that stackc keeps with this group"`, "The description of a rule"},
	{`containers .*: X-Container-Meta-Stackc-Purge`, `absent`, `"(true|false)"`, "X-Container-Meta-Stackc-Purge"},
}

type difference struct {
	// field matches KIND ROLE: PATH, and heat and stackc the values there, as JSON.
	field, heat, stackc string
	// stated is how docs/porting.md names it.
	stated string
}

func (d difference) covers(field, heat, stackc string) bool {
	matches := func(pattern, text string) bool { return regexp.MustCompile("^(?s:" + pattern + ")$").MatchString(text) }
	return matches(d.field, field) && matches(d.heat, heat) && matches(d.stackc, stackc)
}

// TestSameAsHeatOnRealCloud deploys a template with Heat and then with stackc, and compares
// each field of each object that appears in the project. So nothing else may be using that.
func TestSameAsHeatOnRealCloud(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/porting.md")
	fatalIf(t, err)
	for _, d := range deliberate {
		if !strings.Contains(string(manual), d.stated) {
			t.Errorf("docs/porting.md does not mention %q", d.stated)
		}
	}
	c, files := openTestCloud(t), compared
	if !*compareAll {
		files = files[:1]
	}
	all := publicTemplates(t)
	_, used := coverage(all)
	var passed []*publicTemplate
	for _, p := range all {
		if slices.Contains(files, p.File) && t.Run(p.File, func(t *testing.T) { c.compare(t, p) }) {
			passed = append(passed, p)
		}
	}
	if logCoverage(t, passed, used); *templates == "" && len(passed) < len(files) {
		t.Errorf("%d of %d agree with Heat", len(passed), len(files))
	}
}

// fixedString stands in for a RandomString, so that what is made from one can be compared.
const fixedString = `
heat_template_version: 2015-10-15
parameters: {length: {type: number, default: 0}, sequence: {type: string, default: ""}}
outputs: {value: {value: fixed}, "OS::stack_id": {value: fixed}}
`

// declared is a resource of a stack.
type declared struct{ Address, ID string }

func (c *testCloud) compare(t *testing.T, p *publicTemplate) {
	p.Env = append(p.Env, tempFile(t, "resource_registry: {'OS::Heat::RandomString': '"+tempFile(t, fixedString)+"'}"))
	if c.providePort(t, p); !c.fit(t, p) {
		t.Fatal("the cloud lacks its fixtures")
	}
	c.provideImages(t, p)
	name, before := newStackName(), c.objects(t, nil)
	var heat, ours fields
	c.withHeat(t, p, name, func(resources []declared) { heat = c.left(t, p.graph, before, resources) })
	c.withStackc(t, p, name, func(resources []declared) { ours = c.left(t, p.graph, before, resources) })
	for _, o := range c.objects(t, before) {
		t.Errorf("%s still has %s", o.kind.name, o.id)
	}

	either := maps.Clone(heat)
	maps.Copy(either, ours)
	intended := map[string]int{}
	for _, field := range slices.Sorted(maps.Keys(either)) {
		a, b := cmp.Or(heat[field], "absent"), cmp.Or(ours[field], "absent")
		switch i := slices.IndexFunc(deliberate, func(d difference) bool { return d.covers(field, a, b) }); {
		case a == b:
		case i >= 0:
			intended[deliberate[i].stated]++
		default:
			t.Errorf("%s\n  Heat:   %s\n  stackc: %s", field, a, b)
		}
	}
	if t.Logf("%d fields; deliberate differences: %v", len(either), intended); len(heat) == 0 {
		t.Error("Heat made nothing")
	}
}

func (c *testCloud) withStackc(t *testing.T, p *publicTemplate, name string, use func([]declared)) {
	stackc := c.commandLine(t, name)
	defer func() {
		_, err := stackc.run("destroy", "--yes")
		fatalIf(t, err)
	}()
	_, err := stackc.run(p.arguments("deploy")...)
	fatalIf(t, err)
	text, err := stackc.run("status", "--json")
	fatalIf(t, err)
	var status struct{ Resources []declared }
	fatalIf(t, json.Unmarshal(text, &status))
	use(status.Resources)
}

// fields holds JSON by KIND ROLE: PATH.
type fields map[string]string

// left reads what a deploy has added to the project.
func (c *testCloud) left(t *testing.T, g *graph.Graph, before []object, resources []declared) fields {
	objects := c.objects(t, before)
	for i, o := range objects {
		objects[i].body = c.inFull(t, o)
	}
	for i, o := range objects {
		if o.kind.name == "servers" {
			objects[i].body = o.body.With("user_data", c.userData(t, o.body))
		}
	}
	n := newNormaliser(g, resources)
	roles := make([]string, len(objects))
	for i, o := range objects {
		roles[i] = n.learn(o)
	}
	all := fields{}
	for i, o := range objects {
		all.add(o.kind.name+" "+roles[i]+": ", n.normal("", withoutMarker(o.body)))
	}
	return all
}

func (f fields) add(path string, v value.Value) {
	if v.Kind() != value.MapKind {
		f[strings.TrimSuffix(path, ".")] = string(v.JSON())
	}
	for key, item := range v.All() {
		f.add(path+key+".", item)
	}
}

// normaliser replaces what cannot be the same in two deploys by the role that it plays.
type normaliser struct {
	// nodes has the declarations, by type and id.
	nodes map[[2]string]*graph.Node
	// written has all the text that the template gives.
	written map[string]bool
	// stands has what stands for each id, address and generated name.
	stands map[string]string
	roles  map[string]int
}

var (
	// token matches an id, a MAC address or an IPv4 address.
	token     = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(\b[0-9a-f]{2}:){5}[0-9a-f]{2}|\b(\d+\.){3}\d+`)
	marker    = regexp.MustCompile(`^stackc:\S+ ?`)
	unordered = []string{
		"security_groups", "security_group_rules", "subnets", "allocation_pools", "tags", "members",
		"interfaceAttachments", "volumeAttachments", "os-extended-volumes:volumes_attached",
	}
	// volatile fields hold times, counts of changes and ids that nothing refers to.
	volatile = []string{
		"created", "updated", "created_at", "updated_at", "attached_at", "OS-SRV-USG:launched_at", "Date", "Last-Modified", "X-Timestamp",
		"revision_number", "standard_attr_id", "attachment_id", "bdm_uuid", "X-Trans-Id", "X-Openstack-Request-Id",
	}
)

func newNormaliser(g *graph.Graph, resources []declared) *normaliser {
	n := &normaliser{nodes: map[[2]string]*graph.Node{}, written: map[string]bool{}, stands: map[string]string{}, roles: map[string]int{}}
	for _, node := range g.Nodes {
		for _, text := range token.FindAllString(node.Inputs.String(), -1) {
			n.written[text] = true
		}
		if i := slices.IndexFunc(resources, func(d declared) bool { return d.Address == node.Address.String() }); i >= 0 && node.Type != nil {
			id, _, _ := strings.Cut(resources[i].ID, "/") // stackc adds a digest to a key pair's
			n.nodes[[2]string{node.Type.Name, id}] = node
		}
	}
	return n
}

// learn returns an object's role: its address, or else its place among the other objects.
func (n *normaliser) learn(o object) (role string) {
	var node *graph.Node
	for _, typeName := range o.kind.types {
		node = cmp.Or(node, n.nodes[[2]string{typeName, o.id}])
	}
	if node != nil {
		role = node.Address.String()
	} else {
		role = n.place(o)
		if n.roles[role]++; n.roles[role] > 1 {
			role += fmt.Sprint(" #", n.roles[role])
		}
	}
	stand := func(v value.Value, what string) {
		if text := simulation.KnownText(v); text != "" && !n.written[text] {
			n.stands[text] = "<" + what + " of " + role + ">"
		}
	}
	if token.MatchString(o.id) {
		stand(value.String(o.id), "id")
	}
	if node != nil && !schema.IsSet(node.Inputs.Get("name")) {
		stand(o.body.Get("OS-EXT-SRV-ATTR:hostname"), "name")
		stand(o.body.Get("name"), "name")
	}
	stand(o.body.Get("mac_address"), "MAC")
	stand(o.body.Get("floating_ip_address"), "address")
	for _, address := range schema.Select(o.body, "external_gateway_info.external_fixed_ips.ip_address") {
		stand(address, "gateway address")
	}
	// A router's interface has the subnet's gateway, which must be the same in both.
	if o.body.Get("device_owner").Text() != "network:router_interface" {
		for _, address := range schema.Select(o.body, "fixed_ips.ip_address") {
			stand(address, "address")
		}
	}
	return role
}

func (n *normaliser) place(o object) string {
	var place []string
	for _, path := range []string{
		"device_id", "network_id", "attachments.server_id", "attachments.device", "security_group_id",
		"direction", "ethertype", "protocol", "port_range_min", "port_range_max", "remote_ip_prefix", "remote_group_id",
	} {
		for _, v := range schema.Select(o.body, path) {
			place = append(place, value.Str(n.normal("", v)).Text())
		}
	}
	return "(" + strings.Join(place, " ") + ")"
}

func (n *normaliser) text(text string) string {
	return cmp.Or(n.stands[text], token.ReplaceAllStringFunc(text, func(found string) string { return cmp.Or(n.stands[found], found) }))
}

// normal returns the normal form of the value under a key.
func (n *normaliser) normal(key string, v value.Value) value.Value {
	switch {
	case slices.Contains(volatile, key) && !v.IsNull():
		return value.String("<any>")
	case key == "security_group_rules": // each is compared as an object
		v = v.MapItems(func(rule value.Value) value.Value { return rule.Get("id") })
	case v.Kind() == value.StringKind:
		return value.String(n.text(v.Text()))
	case v.Kind() == value.MapKind:
		var entries []value.Entry
		for key, item := range v.All() {
			entries = append(entries, value.Entry{Key: n.text(key), Value: n.normal(key, item)})
		}
		slices.SortFunc(entries, func(a, b value.Entry) int { return cmp.Compare(a.Key, b.Key) })
		return value.Map(entries...)
	}
	v = v.MapItems(func(item value.Value) value.Value { return n.normal("", item) })
	if slices.Contains(unordered, key) {
		return value.List(slices.SortedFunc(slices.Values(v.Items()), func(a, b value.Value) int { return slices.Compare(a.JSON(), b.JSON()) })...)
	}
	return v
}

func withoutMarker(body value.Value) value.Value {
	without := func(v value.Value, key string) value.Value {
		return value.Map(slices.DeleteFunc(slices.Clone(v.Entries()), func(e value.Entry) bool { return e.Key == key })...)
	}
	if description := simulation.KnownText(body.Get("description")); description != "" {
		body = body.With("description", value.String(marker.ReplaceAllString(description, "")))
	}
	if metadata, has := body.Lookup("metadata"); has {
		body = body.With("metadata", without(metadata, openstack.MarkerKey))
	}
	return without(body, "X-Container-Meta-Stackc")
}
