package cli

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/stdlib/sim"
)

func random(name, text string) *fakeResource {
	return &fakeResource{name: name, typeName: "OS::Heat::RandomString", id: "name-of-" + name, attributes: jsonMap{"value": text}}
}

const serverProperties = "name: vm, image: coreos, flavor: m1.tiny, user_data_format: RAW"

// withServer is a server whose user data has a hidden param and a random string.
func withServer(t *testing.T) *fakeHeat {
	h := newFakeHeat(t, `
parameters:
  password: {type: string, hidden: true}
  size: {type: number, default: 1}
resources:
  token: {type: OS::Heat::RandomString}
  vm:
    type: OS::Nova::Server
    properties: {`+serverProperties+`, networks: [{network: private}],
      user_data: {list_join: [" ", [{get_attr: [token, value]}, {get_param: password}, end]]}}
outputs:
  token: {value: {get_attr: [token, value]}}
  stack: {value: [{get_param: OS::stack_name}, {get_param: OS::stack_id}, {get_param: size}]}
`, random("token", "drawn-by-heat"))
	h.environment = `parameters: {password: "******", size: "2"}`
	h.resources = append(h.resources, &fakeResource{
		name: "vm", typeName: "OS::Nova::Server", id: h.makeServer(`{"uuid": "` + h.cloud.Inventory().Networks[0].ID + `"}`),
		applied: jsonMap{"user_data": "drawn-by-heat " + hiddenValue + " end"},
	})
	return h
}

var password = []string{"-P", "password=" + hiddenValue}

func (h *fakeHeat) checkOnlyRead() {
	for _, r := range h.cloud.Requests() {
		if r.Method != http.MethodGet && !strings.HasSuffix(r.Path, "/auth/tokens") {
			h.Errorf("the cloud was sent %s %s", r.Method, r.Path)
		}
	}
}

func TestAdoptKeepsWhatHeatKnows(t *testing.T) {
	h := withServer(t)
	// An older Heat masks nothing here, and any Heat keeps the environment files as they were sent.
	h.environment = `{parameters: {password: ` + hiddenValue + `, size: "2"}, parameter_defaults: {unused: ` + hiddenValue + `}}`
	h.files = map[string]string{"file:///home/me/prod.yaml": "parameters: {password: " + hiddenValue + "}"}
	h.stackc(0, h.adopt(append(password, "--stack", "web")...)...)
	h.checkNowhere(hiddenValue)
	h.checkNowhere("drawn-by-heat")
	inputs := append([]string{"-e", filepath.Join(h.dir, "web.env.yaml")}, password...)
	h.stackc(0, h.on("plan", append(inputs, "--exit-code")...)...)
	h.fails("was given the param size", h.on("plan", password...)...)
	outputs := strings.Join(strings.Fields(h.stackc(0, "output", h.dir, "--json", "--show-secrets")), "")
	if want := `{"token":"drawn-by-heat","stack":["web","id-of-web",2]}`; outputs != want {
		t.Errorf("the outputs are %s, want %s", outputs, want)
	}

	h.stackc(0, h.on("deploy", inputs...)...)
	h.fails("still owns", h.on("deploy", append(inputs, "--replace", "vm", "--yes")...)...)
	h.fails("still owns", h.on("destroy", "--yes")...)
	h.checkOnlyRead()
	h.stackc(0, h.adopt(password...)...)

	h.release()
	h.fails("already has a stack web", h.adopt(password...)...)
	h.stackc(0, h.on("destroy", "--yes")...)
	if left := h.cloud.Inventory().Servers; len(left) > 0 {
		t.Errorf("destroy left %v", left)
	}
}

func TestAdoptHoldsHiddenValuesAgainstHeats(t *testing.T) {
	h := withServer(t)
	h.refused("what Heat hides: password", h.adopt()...)
	for _, wrong := range []string{"", "not-for-any", "for-any-file", "another"} {
		h.refused("vm: Heat gave it another user_data", h.adopt("-P", "password="+wrong)...)
	}
	h.stackc(2, h.adopt(append(password, "-P", "size=3")...)...)
	h.settings["STACKC_PARAM_PASSWORD"] = hiddenValue
	h.stackc(0, h.adopt()...)

	// A digest of it and of the random string is not known offline.
	h = withServer(t)
	h.template = strings.NewReplacer("{list_join:", "{digest: [sha256, {list_join:", "end]]}", "end]]}]}").Replace(h.template)
	h.resources[1].applied = jsonMap{"user_data": fmt.Sprintf("%x", sha256.Sum256([]byte("drawn-by-heat "+hiddenValue+" end")))}
	h.refused("vm: Heat gave it another user_data", h.adopt("-P", "password=another")...)
	h.stackc(0, h.adopt(password...)...)

	h = withServer(t)
	h.resources[1].applied = nil
	file := h.save(t.TempDir(), "secrets.yaml", "parameters: {password: "+hiddenValue+"}")
	h.refused("no longer has the event", h.adopt("-e", file)...)
	h.stackc(0, h.adopt("-e", file, "--trust-hidden")...)
	h.checkNowhere(hiddenValue)
}

func TestAdoptNeedsTheHiddenDefaultsOfNestedTemplates(t *testing.T) {
	config := &fakeResource{name: "c", typeName: "OS::Heat::SoftwareConfig", id: "c", applied: jsonMap{"config": hiddenValue}}
	h := newFakeHeat(t, "resources: {db: {type: My::DB}}",
		&fakeResource{name: "db", typeName: "My::DB", nested: &fakeStack{name: "web-db", resources: []*fakeResource{config}}})
	h.environment = `{resource_registry: {My::DB: db.yaml}, parameter_defaults: {root: "******"}}`
	h.files = map[string]string{"db.yaml": heatVersion + `
parameters: {root: {type: string, hidden: true, default: changeme}}
resources: {c: {type: OS::Heat::SoftwareConfig, properties: {config: {get_param: root}}}}`}
	h.refused("parameter_defaults:\n  root", h.adopt()...)
	h.refused("db.c: Heat gave it another config", h.adopt("-e", h.save(t.TempDir(), "e.yaml", "parameter_defaults: {root: wrong}"))...)
	h.stackc(0, h.adopt("-e", h.save(t.TempDir(), "e.yaml", "parameter_defaults: {root: "+hiddenValue+"}"))...)
	h.checkNowhere(hiddenValue)
}

func TestAdoptRefuses(t *testing.T) {
	for words, spoil := range map[string]func(*fakeHeat){
		`no stack "web"`:                    func(h *fakeHeat) { h.name = "other" },
		"is UPDATE_IN_PROGRESS; run this":   func(h *fakeHeat) { h.status = "UPDATE_IN_PROGRESS" },
		"is CREATE_FAILED; mend":            func(h *fakeHeat) { h.status = "CREATE_FAILED" },
		"is DELETE_COMPLETE":                func(h *fakeHeat) { h.status = "DELETE_COMPLETE" },
		"resume it first":                   func(h *fakeHeat) { h.status = "SUSPEND_COMPLETE" },
		"adopt the whole of top":            func(h *fakeHeat) { h.parent = "top" },
		"vm is CHECK_FAILED":                func(h *fakeHeat) { h.resources[1].status = "CHECK_FAILED" },
		"vm is INIT_COMPLETE":               func(h *fakeHeat) { h.resources[1].status = "INIT_COMPLETE" },
		"vm is only in the template":        func(h *fakeHeat) { h.resources = h.resources[:1] },
		"old is only in Heat":               func(h *fakeHeat) { h.resources = append(h.resources, random("old", "x")) },
		"not in the cloud:\n  vm":           func(h *fakeHeat) { h.cloud.Do(sim.Compute, http.MethodDelete, "/servers/"+h.resources[1].id, "") },
		"its value is not to be had":        func(h *fakeHeat) { h.resources[0].attributes = nil },
		"a release of the Heat stack web w": func(h *fakeHeat) { h.environment = `resource_registry: {resources: {"[]]stackc release": {a: b}}}` },
		"cannot manage:\n  lb (OS::Octavia::LoadBalancer)\n  odd (Vendor::Thing)": func(h *fakeHeat) {
			h.resources = append(h.resources, &fakeResource{name: "lb", typeName: "OS::Octavia::LoadBalancer"}, &fakeResource{name: "odd", typeName: "Vendor::Thing"})
		},
		"changed while it was being read": func(h *fakeHeat) {
			h.onRead = func(path string) {
				if path == "/v1/stacks/id-of-web" {
					h.status = "UPDATE_COMPLETE"
				}
			}
		},
	} {
		t.Run(words, func(t *testing.T) {
			h := withServer(t)
			spoil(h)
			h.refused(words, h.adopt(password...)...)
			h.checkOnlyRead()
		})
	}
}

func TestAdoptShowsDrift(t *testing.T) {
	h := withServer(t)
	h.cloud.Do(sim.Compute, http.MethodPut, "/servers/"+h.resources[1].id, `{"server": {"name": "renamed"}}`)
	if output := h.stackc(3, h.adopt(password...)...); !strings.Contains(output, "The cloud differs") || len(h.stateOf("web").Objects()) != 2 {
		t.Error(output)
	}
}

func TestAdoptOverwritesNothing(t *testing.T) {
	h := withServer(t)
	h.save(h.dir, "web.env.yaml", "mine")
	h.fails("web.env.yaml exists", h.adopt(password...)...)
	if !slices.Equal(h.written(), []string{"web.env.yaml"}) || h.text("web.env.yaml") != "mine" {
		t.Errorf("the folder has %q", h.written())
	}

	// The files are taken back if the state cannot be stored.
	h = withServer(t)
	place := filepath.Join(t.TempDir(), "state")
	h.onRead = func(path string) {
		if path == "/v1/stacks/id-of-web" {
			h.save(filepath.Dir(place), "state", "a file in the way")
		}
	}
	h.refused("state", h.adopt(append(password, "--state", place)...)...)
}

func TestHeatsFileNamesStayInTheFolder(t *testing.T) {
	outside := t.TempDir()
	names := []string{
		"../../up", filepath.Join(outside, "absolute"), "file://" + outside + "/a/%2e%2e/%2e%2e/b", "file://" + outside + "/c", `..\..\back`,
		".stackc/web.db", ".git/config", "..", "web.kdsl", "web.env.yaml", "lib", "lib/x", "LIB/X", "a b\n${c}", strings.Repeat("é", 300),
		"https://example.invalid/boot.sh?v=1", "https://example.invalid/boot.sh?v=2",
	}
	files, reads, want := map[string]string{}, "", []string{}
	for i, name := range names {
		files[name], want = fmt.Sprint("text", i), append(want, fmt.Sprintf(`"text%d"`, i))
		reads += fmt.Sprintf("{get_file: %q}, ", name)
	}
	h := newFakeHeat(t, "parameters: {p: {type: string}}\noutputs: {all: {value: ["+reads+"]}}")
	h.files, h.environment = files, "parameters: {p: x}"
	h.stackc(0, h.adopt()...)
	h.stackc(0, h.on("plan", "--exit-code", "--existing")...)
	if got := strings.Join(strings.Fields(h.stackc(0, "output", h.dir, "--json")), ""); got != `{"all":[`+strings.Join(want, ",")+"]}" {
		t.Errorf("the files read %s", got)
	}
	for dir, want := range map[string]int{outside: 0, filepath.Dir(h.dir): 1, filepath.Join(h.dir, "../.."): 1} {
		if entries, _ := os.ReadDir(dir); len(entries) != want {
			t.Errorf("%s has %v", dir, entries)
		}
	}
	if _, err := os.Stat(filepath.Join(h.dir, ".git")); err == nil {
		t.Error("a hidden folder was made")
	}

	// Nor is a file of this machine read for one that Heat lacks, or a link followed out.
	local := h.save(t.TempDir(), "local", "private")
	h = newFakeHeat(t, "outputs: {all: {value: {get_file: "+local+"}}}")
	h.refused("cannot read", h.adopt()...)
	h = newFakeHeat(t, "outputs: {all: {value: {get_file: lib/x}}}")
	h.files = files
	h.must(os.MkdirAll(h.dir, 0o755))
	h.must(os.Symlink(outside, filepath.Join(h.dir, "lib")))
	h.fails("cannot write", h.adopt()...)
	if entries, _ := os.ReadDir(outside); len(entries) > 0 || !slices.Equal(h.written(), []string{"lib"}) {
		t.Errorf("it wrote %v and %q", entries, h.written())
	}
	h = newFakeHeat(t, "")
	h.name = "a:b"
	h.refused("will not do as the name of a file", "adopt", "a:b", "-o", h.dir)
}

func TestAdoptPortsTheUsersOwnTemplate(t *testing.T) {
	const nested = heatVersion + "resources: {r: {type: OS::Heat::RandomString, properties: {length: 8}}}\noutputs: {o: {value: {get_file: %s}}}\n"
	const top = "resources: {inner: {type: %s}}\n"
	h := newFakeHeat(t, fmt.Sprintf(top, "'file:///old/web.yaml'"), &fakeResource{
		name: "inner", typeName: "file:///old/web.yaml", nested: &fakeStack{name: "web-inner", resources: []*fakeResource{random("r", "12345678")}},
	})
	h.files = map[string]string{"file:///old/web.yaml": fmt.Sprintf(nested, "'file:///old/boot.sh'"), "file:///old/boot.sh": "boot"}
	own := func(file, old, replacement string) []string {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"top.yaml": "\ufeff" + heatVersion + "description: New words.\r\n# The top.\r\n" + fmt.Sprintf(top, "web.yaml"),
			"web.yaml": "# The inner one.\n" + fmt.Sprintf(nested, "sh/boot.sh"), "sh/boot.sh": "boot",
		} {
			if name == file {
				text = strings.Replace(text, old, replacement, 1)
			}
			h.save(dir, name, text)
		}
		return h.adopt("--template", filepath.Join(dir, "top.yaml"))
	}
	h.refused("web.yaml:3:", own("web.yaml", "length: 8", "length: 9")...)
	h.refused("also has length", own("web.yaml", "length: 8", "")...)
	h.refused("has no extra", own("top.yaml", "{inner", "{extra: {type: OS::Heat::None}, inner")...)
	h.refused("boot.sh differs", own("sh/boot.sh", "boot", "boot\n")...)
	h.refused("cannot read", own("top.yaml", "web.yaml", "gone.yaml")...)
	h.stackc(0, own("", "", "")...)
	if !strings.Contains(h.text("web.kdsl"), "# The top.") || !strings.Contains(h.text("web-2.kdsl"), "# The inner one.") {
		t.Errorf("the comments are lost:\n%s%s", h.text("web.kdsl"), h.text("web-2.kdsl"))
	}
	h.stackc(0, h.on("plan", "--exit-code")...)
}

func TestAdoptKeepsTheGapsInAGroup(t *testing.T) {
	h := newFakeHeat(t, "resources: {g: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: OS::Heat::RandomString}}}}",
		&fakeResource{
			name: "g", typeName: "OS::Heat::ResourceGroup", attributes: jsonMap{"removed_rsrc_list": []string{"0", "3"}},
			nested: &fakeStack{name: "web-g", resources: []*fakeResource{random("1", "one"), random("2", "two")}},
		})
	h.stackc(0, h.adopt()...)
	h.release()
	h.edit("web.kdsl", "= 2", "= 3")
	h.stackc(0, h.on("deploy")...)
	var members []string
	for _, o := range h.stateOf("web").Objects() {
		members = append(members, o.Address.String())
	}
	if !slices.Equal(members, []string{"g[1]", "g[2]", "g[4]"}) {
		t.Errorf("the members are %v", members)
	}
}

func TestAdoptKeepsAGeneratedKey(t *testing.T) {
	const public = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
	h := newFakeHeat(t, `
resources: {key: {type: OS::Nova::KeyPair, properties: {name: made, save_private_key: true}}}
outputs: {key: {value: {get_attr: [key, private_key]}}}`,
		&fakeResource{name: "key", typeName: "OS::Nova::KeyPair", id: "made", attributes: jsonMap{"public_key": public, "private_key": "kept-by-heat"}})
	h.refused("Only the user who made a key pair", h.adopt()...)
	h.make(sim.Compute, "/os-keypairs", `{"keypair": {"name": "made", "public_key": "`+public+`"}}`)
	h.stackc(0, h.adopt()...)
	h.release()
	if output := h.stackc(0, h.on("deploy", "--show-secrets")...); !strings.Contains(output, "kept-by-heat") {
		t.Errorf("the private key is lost:\n%s", output)
	}
	h.checkNowhere("kept-by-heat")
	h.stackc(0, h.on("destroy", "--yes")...)
	if slices.Contains(h.cloud.Inventory().KeyPairs, "made") {
		t.Error("destroy left the key pair")
	}
}
