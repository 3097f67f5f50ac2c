//go:build cloud

package cli

import (
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// The newest versions of the APIs that the test cloud has, which show the most fields.
const (
	novaVersion   = 93
	cinderVersion = 70
)

// objectKind is a list of the cloud's, with the types that add to it.
type objectKind struct {
	name         string
	api          openstack.API
	path         string
	microversion int
	types        []string
}

// objectKinds has those that others are named after first.
var objectKinds = []objectKind{
	{"networks", openstack.Network, "networks", 0, []string{"OS::Neutron::Net"}},
	{"subnets", openstack.Network, "subnets", 0, []string{"OS::Neutron::Subnet"}},
	{"routers", openstack.Network, "routers", 0, []string{"OS::Neutron::Router"}},
	{"security_groups", openstack.Network, "security-groups", 0, []string{"OS::Neutron::SecurityGroup"}},
	{"floatingips", openstack.Network, "floatingips", 0, []string{"OS::Neutron::FloatingIP", "OS::Nova::FloatingIP"}},
	{"keypairs", openstack.Compute, "os-keypairs", novaVersion, []string{"OS::Nova::KeyPair"}},
	{"server_groups", openstack.Compute, "os-server-groups", novaVersion, []string{"OS::Nova::ServerGroup"}},
	{"servers", openstack.Compute, "servers/detail", novaVersion, []string{"OS::Nova::Server"}},
	{"ports", openstack.Network, "ports", 0, []string{"OS::Neutron::Port"}},
	{"security_group_rules", openstack.Network, "security-group-rules", 0, []string{"OS::Neutron::SecurityGroupRule"}},
	{"volumes", openstack.BlockStorage, "volumes/detail", cinderVersion, []string{"OS::Cinder::Volume"}},
	{"containers", openstack.ObjectStorage, "", 0, []string{"OS::Swift::Container"}},
}

// object is something in the project, as its API shows it.
type object struct {
	kind *objectKind
	id   string
	body value.Value
}

// objects lists all that the project has, but for what is among known.
func (c *testCloud) objects(t *testing.T, known []object) (all []object) {
	for i := range objectKinds {
		kind := &objectKinds[i]
		for _, body := range c.list(t, kind) {
			o := object{kind, body.Get("id").Text(), body}
			if !slices.ContainsFunc(known, func(k object) bool { return k.kind == kind && k.id == o.id }) {
				all = append(all, o)
			}
		}
	}
	return all
}

func (c *testCloud) list(t *testing.T, kind *objectKind) []value.Value {
	if kind.api == openstack.ObjectStorage {
		_, names := c.inSwift(t)
		return value.Strings(strings.FieldsFunc(names, func(r rune) bool { return r == '\n' })).
			MapItems(func(name value.Value) value.Value { return openstack.Wrap("id", name).With("name", name) }).Items()
	}
	bodies, err := c.session.List(t.Context(), kind.api, rest.Call{What: "list " + kind.name, Path: strings.Split(kind.path, "/"), Microversion: kind.microversion, Reply: kind.name})
	fatalIf(t, err)
	for i, body := range bodies {
		if kind.name == "keypairs" {
			if inner, wrapped := body.Lookup("keypair"); wrapped {
				body = inner
			}
			bodies[i] = body.With("id", body.Get("name"))
		}
	}
	return bodies
}

func (c *testCloud) inSwift(t *testing.T, path ...string) (http.Header, string) {
	swift, err := c.session.Swift()
	fatalIf(t, err)
	header, body, err := swift.Exchange(t.Context(), rest.Call{What: "read Swift", Path: path}, map[string]string{"Accept": "text/plain", "X-Newest": "true"})
	fatalIf(t, err)
	return header, string(body)
}

// inFull adds what a list does not show.
func (c *testCloud) inFull(t *testing.T, o object) value.Value {
	switch o.kind.name {
	case "containers":
		header, _ := c.inSwift(t, o.id)
		for _, name := range slices.Sorted(maps.Keys(header)) {
			o.body = o.body.With(name, value.String(header.Get(name)))
		}
	case "servers":
		nova := func(reply string, below ...string) value.Value {
			return c.do(t, openstack.Compute, rest.Call{Path: openstack.Servers.At(o.id, below...), Microversion: novaVersion, Reply: reply})
		}
		server := c.settledServer(t, o.id)
		return server.With("volumeAttachments", nova("volumeAttachments", "os-volume_attachments")).
			With("interfaceAttachments", nova("interfaceAttachments", "os-interface"))
	}
	return o.body
}

// settledServer waits for Nova to hear of the server's floating IPs, which Heat does not.
func (c *testCloud) settledServer(t *testing.T, id string) (server value.Value) {
	floating := c.do(t, openstack.Network, rest.Call{Path: openstack.FloatingIPs.Path, Reply: "floatingips"}).Items()
	for range 240 {
		server = c.do(t, openstack.Compute, rest.Call{Path: openstack.Servers.At(id), Microversion: novaVersion, Reply: "server"})
		lags := slices.ContainsFunc(floating, func(ip value.Value) bool {
			return ip.Get("port_details").Get("device_id").Text() == id &&
				!strings.Contains(string(server.Get("addresses").JSON()), string(ip.Get("floating_ip_address").JSON()))
		})
		if !lags && server.Get("OS-EXT-STS:task_state").IsNull() {
			return server
		}
		time.Sleep(500 * time.Millisecond)
	}
	t.Fatalf("the server never settled: %s", server.JSON())
	return server
}

// userData rebuilds the server, since only the reply to that shows a user its user data.
func (c *testCloud) userData(t *testing.T, server value.Value) value.Value {
	id, image := server.Get("id").Text(), server.Get("image").Get("id")
	if image.IsNull() {
		root := server.Get("volumeAttachments").Items()[0].Get("volumeId").Text()
		image = c.do(t, openstack.BlockStorage, rest.Call{Path: openstack.Volumes.At(root), Reply: "volume"}).Get("volume_image_metadata").Get("image_id")
	}
	const showsUserData = 57
	rebuilt := c.do(t, openstack.Compute, rest.Call{
		Method: http.MethodPost, Path: openstack.Servers.At(id, "action"), Microversion: showsUserData, Reply: "server",
		Body: openstack.Wrap("rebuild", openstack.Wrap("imageRef", image)),
	})
	c.settledServer(t, id)
	text, err := base64.StdEncoding.DecodeString(rebuilt.Get("user_data").Text())
	fatalIf(t, err)
	return bootParts(t, string(text))
}

// bootParts returns boot data as cloud-init reads it: in parts, and a cloud-config as data.
func bootParts(t *testing.T, text string) value.Value {
	message, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil || !strings.HasPrefix(message.Header.Get("Content-Type"), "multipart/") {
		return bootContent(t, text)
	}
	_, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	fatalIf(t, err)
	var parts []value.Value
	for reader := multipart.NewReader(message.Body, params["boundary"]); ; {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return value.List(parts...)
		}
		fatalIf(t, err)
		var body io.Reader = part
		if part.Header.Get("Content-Transfer-Encoding") == "base64" {
			body = base64.NewDecoder(base64.StdEncoding, part)
		}
		content, err := io.ReadAll(body)
		fatalIf(t, err)
		kind, _, _ := strings.Cut(part.Header.Get("Content-Type"), ";")
		parts = append(parts, openstack.Wrap("type", value.String(kind)).With("filename", value.String(part.FileName())).With("content", bootContent(t, string(content))))
	}
}

func bootContent(t *testing.T, text string) value.Value {
	if !strings.HasPrefix(text, "#cloud-config") {
		return value.String(text)
	}
	var root yaml.Node
	fatalIf(t, yaml.Unmarshal([]byte(text), &root))
	return yamlData(&root)
}

// yamlData keeps the tag of each scalar, so that 1 is not "1".
func yamlData(n *yaml.Node) value.Value {
	if n.Kind == yaml.ScalarNode {
		return value.String(n.ShortTag() + " " + n.Value)
	}
	var items []value.Value
	for _, child := range n.Content {
		items = append(items, yamlData(child))
	}
	return value.List(items...)
}
