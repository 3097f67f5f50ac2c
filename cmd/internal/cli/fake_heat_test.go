package cli

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/sim"
)

type jsonMap = map[string]any

// fakeStack is a stack in a fakeHeat. Its template and environment are YAML.
type fakeStack struct {
	name, status, parent  string
	template, environment string
	files                 map[string]string
	resources             []*fakeResource
}

type fakeResource struct {
	name, typeName, id, status string
	attributes                 jsonMap
	// applied has the properties in its last event, if Heat still has that.
	applied jsonMap
	nested  *fakeStack
}

// fakeHeat answers reads about the stack web, whose objects are in a simulator.
type fakeHeat struct {
	*adopter
	*fakeStack
	cloud *sim.Cloud
	// onRead is called before each answer.
	onRead func(path string)
}

const heatVersion = "heat_template_version: 2018-08-31\n"

func newFakeHeat(t *testing.T, template string, resources ...*fakeResource) *fakeHeat {
	config := filepath.Join(t.TempDir(), "clouds.yaml")
	h := &fakeHeat{
		adopter:   newAdopter(t, map[string]string{"OS_CLOUD": "sim", "OS_CLIENT_CONFIG_FILE": config}),
		fakeStack: &fakeStack{name: "web", template: heatVersion + template, files: map[string]string{}, resources: resources},
		onRead:    func(string) {},
	}
	var err error
	h.cloud, err = sim.Start(sim.Config{})
	h.must(err)
	server := httptest.NewServer(h)
	t.Cleanup(func() { server.Close(); _ = h.cloud.Close() })
	h.must(os.WriteFile(config, []byte(h.cloud.CloudsYAML()+"    orchestration_endpoint_override: "+server.URL+"/v1\n"), 0o600))
	return h
}

func (s *fakeStack) id() string { return "id-of-" + s.name }

func (s *fakeStack) find(nameOrID string) *fakeStack {
	if nameOrID == s.name || nameOrID == s.id() {
		return s
	}
	for _, r := range s.resources {
		if r.nested != nil && r.nested.find(nameOrID) != nil {
			return r.nested.find(nameOrID)
		}
	}
	return nil
}

func (h *fakeHeat) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.onRead(r.URL.Path); r.Method != http.MethodGet {
		h.Errorf("Heat was sent %s %s", r.Method, r.URL)
	}
	path := strings.Split(strings.TrimPrefix(r.URL.Path, "/v1/stacks/"), "/")
	if r.URL.Path == "/v1/stacks" {
		_ = json.NewEncoder(w).Encode(jsonMap{"stacks": []jsonMap{{"stack_name": h.name}}})
	} else if stack := h.find(path[0]); stack != nil {
		_ = json.NewEncoder(w).Encode(stack.show(path[min(2, len(path)):]))
	} else {
		http.Error(w, `{"error": {"message": "not found"}}`, http.StatusNotFound)
	}
}

func fromYAML(text string) value.Value {
	document, _ := yamldoc.ParseTemplate(source.NewFile("", cmp.Or(text, "parameters: {}")))
	return document.Root.Value()
}

func (s *fakeStack) show(path []string) any {
	switch strings.Join(path, "/") {
	case "":
		return jsonMap{"stack": jsonMap{"stack_name": s.name, "id": s.id(), "stack_status": cmp.Or(s.status, "CREATE_COMPLETE"), "parent": s.parent}}
	case "template":
		return fromYAML(s.template)
	case "environment":
		return fromYAML(s.environment)
	case "files":
		return s.files
	case "snapshots":
		return jsonMap{"snapshots": []jsonMap{}}
	}
	listed := []jsonMap{}
	for _, r := range s.resources {
		body := jsonMap{
			"resource_name": r.name, "resource_type": r.typeName, "physical_resource_id": r.id, "id": "event",
			"resource_status": cmp.Or(r.status, "CREATE_COMPLETE"), "attributes": r.attributes, "resource_properties": r.applied,
		}
		if r.nested != nil {
			body["links"] = []jsonMap{{"rel": "nested", "href": "/v1/stacks/" + r.nested.name + "/" + r.nested.id()}}
		}
		if listed = append(listed, body); len(path) > 1 && path[1] == r.name {
			if r.applied == nil {
				return jsonMap{"resource": body, "events": []jsonMap{}}
			}
			return jsonMap{"resource": body, "event": body, "events": []jsonMap{body}}
		}
	}
	return jsonMap{"resources": listed}
}

// make creates an object as Heat would, with no marker, and returns its id.
func (h *fakeHeat) make(service sim.Service, path, body string) string {
	h.Helper()
	status, reply := h.cloud.Do(service, http.MethodPost, path, body)
	made, err := value.ParseJSON(reply)
	if err != nil || status >= http.StatusMultipleChoices {
		h.Fatalf("POST %s: %d %s", path, status, reply)
	}
	return made.Items()[0].Get("id").Text()
}

func (h *fakeHeat) makeServer(nic string) string {
	return h.make(sim.Compute, "/servers",
		`{"server": {"name": "vm", "flavorRef": "1", "imageRef": "3eba4fbb-51da-4233-b699-8a4030561add", "networks": [`+nic+`]}}`)
}

func (h *fakeHeat) adopt(flags ...string) []string {
	return append([]string{"adopt", "web", "-o", h.dir}, flags...)
}

func (h *fakeHeat) on(verb string, flags ...string) []string {
	return append([]string{verb, filepath.Join(h.dir, "web.kdsl")}, flags...)
}

// release records what a real one would.
func (h *fakeHeat) release() {
	stack, err := state.Open(h.Context(), state.Folder(filepath.Join(h.dir, state.DefaultFolder)), "web", "")
	h.must(err)
	origin := stack.Origin()
	origin.Released = true
	h.must(stack.Save(func(e *state.Edit) { e.SetOrigin(origin) }))
	h.must(stack.Close())
}

// save writes a file of the user's, and returns its path.
func (h *fakeHeat) save(dir, name, text string) string {
	path := filepath.Join(dir, name)
	h.must(os.MkdirAll(filepath.Dir(path), 0o755))
	h.must(os.WriteFile(path, []byte(text), 0o644))
	return path
}
