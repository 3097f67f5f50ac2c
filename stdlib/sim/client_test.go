package sim_test

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/stackc/stackc/stdlib/sim"
)

const (
	coreos   = "3eba4fbb-51da-4233-b699-8a4030561add"
	absentID = "99999999-9999-4999-8999-999999999999"
)

// client is a plain HTTP client of a simulated or a real cloud.
type client struct {
	t *testing.T
	// cloud is nil for a real one.
	cloud *sim.Cloud
	http  *http.Client
	entry cloudEntry

	token, project, version string
	// The URLs of the services, with their versions.
	nova, neutron, glance string
}

// cloudEntry is a cloud in a clouds.yaml.
type cloudEntry struct {
	Auth     map[string]string `yaml:"auth"`
	AuthType string            `yaml:"auth_type"`
	Region   string            `yaml:"region_name"`
}

func start(t *testing.T, config sim.Config) *client {
	t.Helper()
	cloud, err := sim.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cloud.Close(); err != nil {
			t.Error(err)
		}
	})
	c := connect(t, []byte(cloud.CloudsYAML()), "sim", cloud.CAPEM())
	c.cloud = cloud
	return c
}

// connect logs in as a clouds.yaml says, and reads the catalog.
func connect(t *testing.T, cloudsYAML []byte, name string, caPEM []byte) *client {
	t.Helper()
	var file struct{ Clouds map[string]cloudEntry }
	if err := yaml.Unmarshal(cloudsYAML, &file); err != nil || file.Clouds[name].Auth == nil {
		t.Fatalf("clouds.yaml has no cloud %q: %v", name, err)
	}
	// On a fresh connection Go never repeats a request by itself.
	transport := &http.Transport{DisableKeepAlives: true}
	if caPEM != nil {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(caPEM)
	}
	c := &client{t: t, http: &http.Client{Transport: transport, Timeout: time.Minute}, entry: file.Clouds[name]}
	if c.entry.AuthType == "rackspace_apikey" {
		c.loginToRackspace()
	} else {
		c.loginToKeystone()
	}
	return c
}

func (c *client) passwordLogin(password string) string {
	auth := c.entry.Auth
	return fmt.Sprintf(`{"auth":{"identity":{"methods":["password"],"password":{"user":{"name":%q,"password":%q,"domain":{"name":%q}}}},
		"scope":{"project":{"name":%q,"domain":{"name":%q}}}}}`,
		auth["username"], password, auth["user_domain_name"], auth["project_name"], auth["project_domain_name"])
}

func (c *client) loginToKeystone() {
	r := c.must(201, "POST", c.entry.Auth["auth_url"]+"/auth/tokens", c.passwordLogin(c.entry.Auth["password"]))
	c.token, c.project = r.header.Get("X-Subject-Token"), r.text("token.project.id")
	urls := map[string]string{}
	for _, service := range r.list("token.catalog") {
		for _, e := range service.list("endpoints") {
			if e.text("interface") == "public" && e.text("region") == c.entry.Region {
				urls[service.text("type")] = e.text("url")
			}
		}
	}
	c.nova, c.neutron, c.glance = urls["compute"], urls["network"]+"/v2.0", urls["image"]+"/v2"
}

func (c *client) loginToRackspace() {
	r := c.must(200, "POST", c.entry.Auth["auth_url"]+"/tokens",
		fmt.Sprintf(`{"auth":{"RAX-KSKEY:apiKeyCredentials":{"username":%q,"apiKey":%q}}}`, c.entry.Auth["username"], c.entry.Auth["api_key"]))
	c.token, c.project = r.text("access.token.id"), r.text("access.token.tenant.id")
	urls := map[string]string{}
	for _, service := range r.list("access.serviceCatalog") {
		for _, e := range service.list("endpoints") {
			if e.text("region") == c.entry.Region {
				urls[service.text("name")] = e.text("publicURL")
			}
		}
	}
	c.nova, c.neutron, c.glance = urls["cloudServersOpenStack"], urls["cloudNetworks"], urls["cloudImages"]
}

// at returns a client that asks for a microversion.
func (c *client) at(version string) *client {
	clone := *c
	clone.version = version
	return &clone
}

type answer struct {
	node
	status int
	header http.Header
	body   string
}

func (c *client) try(method, url, body string) (answer, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("X-Auth-Token", c.token)
	}
	if c.version != "" {
		request.Header.Set("OpenStack-API-Version", "compute "+c.version)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	result := answer{node: node{t: c.t}, status: response.StatusCode, header: response.Header, body: string(data)}
	_ = json.Unmarshal(data, &result.value) // Some replies are plain text.
	return result, err
}

func (c *client) do(method, url, body string) answer {
	c.t.Helper()
	result, err := c.try(method, url, body)
	if err != nil {
		c.t.Fatalf("%s %s: %v", method, url, err)
	}
	return result
}

// must makes a request that the test cannot go on without.
func (c *client) must(status int, method, url, body string) answer {
	c.t.Helper()
	result := c.do(method, url, body)
	if result.status != status {
		c.t.Fatalf("%s %s: got %d %.400s, want %d", method, url, result.status, result.body, status)
	}
	return result
}

// expect checks the status of a reply and that its body holds the gist.
func (c *client) expect(status int, gist, method, url, body string) answer {
	c.t.Helper()
	result := c.do(method, url, body)
	if result.status != status || !strings.Contains(result.body, gist) {
		c.t.Errorf("%s %s %.200s: got %d %.400s, want %d with %q", method, url, body, result.status, result.body, status, gist)
	}
	return result
}

func (c *client) get(url string) answer {
	c.t.Helper()
	result := c.do("GET", url, "")
	if result.status != 200 && result.status != 203 {
		c.t.Fatalf("GET %s: got %d %.400s", url, result.status, result.body)
	}
	return result
}

// until polls url. Between polls a simulated cloud's clock jumps a minute.
func (c *client) until(url string, done func(answer) bool) answer {
	c.t.Helper()
	var last answer
	for range 200 {
		if last = c.do("GET", url, ""); done(last) {
			return last
		}
		if c.cloud != nil {
			c.cloud.Advance(time.Minute)
		} else {
			time.Sleep(300 * time.Millisecond)
		}
	}
	c.t.Fatalf("gave up on %s at %d %.600s", url, last.status, last.body)
	return last
}

// settle waits for a server to be idle in a status.
func (c *client) settle(url, status string) answer {
	c.t.Helper()
	return c.until(url, func(r answer) bool {
		return r.text("server.status") == status && r.text("server.OS-EXT-STS:task_state") == "null"
	})
}

func gone(r answer) bool { return r.status == 404 }

// create makes a Neutron resource, which is deleted when the test ends.
func (c *client) create(kind, fields string) (url string, made node) {
	c.t.Helper()
	made = c.must(201, "POST", c.neutron+"/"+kind+"s", `{"`+kind+`":{`+fields+`}}`).at(kind)
	url = c.neutron + "/" + kind + "s/" + made.text("id")
	c.deleteLater(url)
	return url, made
}

func (c *client) deleteLater(url string) {
	if c.cloud == nil {
		c.t.Cleanup(func() {
			c.until(url, func(r answer) bool { return gone(r) || gone(c.do("DELETE", url, "")) })
		})
	}
}

// newNetwork returns the ids of a new network and its one subnet.
func (c *client) newNetwork(name, cidr string) (network, subnet string) {
	c.t.Helper()
	_, n := c.create("network", `"name":"`+name+`"`)
	_, s := c.create("subnet", `"network_id":"`+n.text("id")+`","ip_version":4,"cidr":"`+cidr+`"`)
	return n.text("id"), s.text("id")
}

// serverBody is a create request: a small server, overridden by fields.
func (c *client) serverBody(fields string) string {
	server := map[string]any{"name": "contract", "imageRef": coreos, "flavorRef": "1"}
	if c.entry.AuthType != "" {
		server["flavorRef"] = "general1-1"
	}
	if err := json.Unmarshal([]byte("{"+fields+"}"), &server); err != nil {
		c.t.Fatalf("%s: %v", fields, err)
	}
	body, _ := json.Marshal(map[string]any{"server": server})
	return string(body)
}

// boot creates a server, which is deleted when the test ends.
func (c *client) boot(fields string) (url string, made node) {
	c.t.Helper()
	made = c.must(202, "POST", c.nova+"/servers", c.serverBody(fields)).at("server")
	url = c.nova + "/servers/" + made.text("id")
	c.deleteLater(url)
	return url, made
}

// node is a place in a JSON reply. Paths look like server.addresses.private.0.addr.
type node struct {
	t     *testing.T
	value any
}

type absent struct{}

func (n node) at(path string) node {
	for step := range strings.SplitSeq(path, ".") {
		var next any = absent{}
		switch value := n.value.(type) {
		case map[string]any:
			if member, found := value[step]; found {
				next = member
			}
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(value) {
				next = value[i]
			}
		}
		n.value = next
	}
	return n
}

// text is a string as it is, "absent", or else JSON with sorted keys.
func (n node) text(path string) string {
	switch value := n.at(path).value.(type) {
	case string:
		return value
	case absent:
		return "absent"
	default:
		data, _ := json.Marshal(value)
		return string(data)
	}
}

func (n node) list(path string) []node {
	items, _ := n.at(path).value.([]any)
	nodes := make([]node, len(items))
	for i, item := range items {
		nodes[i] = node{n.t, item}
	}
	return nodes
}

// column joins one field of every item of a list.
func (n node) column(path, field string) string {
	var texts []string
	for _, item := range n.list(path) {
		texts = append(texts, item.text(field))
	}
	return strings.Join(texts, " ")
}

// has checks pairs of a path and the text to be found there.
func (n node) has(pairs ...string) {
	n.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := n.text(pairs[i]); got != pairs[i+1] {
			n.t.Errorf("%s is %s, want %s", pairs[i], cmp.Or(got, `""`), cmp.Or(pairs[i+1], `""`))
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
