package environment_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
)

// load reads each text as a file env/N.
func load(texts ...string) (*environment.Environment, diag.List) {
	var paths []string
	for i := range texts {
		paths = append(paths, fmt.Sprint("env/", i))
	}
	return environment.Load(func(path string) ([]byte, error) {
		i, err := strconv.Atoi(strings.TrimPrefix(path, "env/"))
		return []byte(texts[i]), err
	}, paths)
}

func mustLoad(t *testing.T, texts ...string) *environment.Environment {
	t.Helper()
	e, problems := load(texts...)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return e
}

func TestMerging(t *testing.T) {
	e := mustLoad(t, `
parameter_merge_strategies: {default: merge, last: overwrite, deep: deep_merge}
parameters: {last: a, text: a, csv: a, list: [a], n: 1, map: {a: [1], b: 1}, deep: {a: [1], n: 1}, kept: a}
`, `
parameters: {last: b, text: b, csv: "b,c", list: [b, null], n: 2, map: '{"a": [2]}', deep: {a: [2], n: 2}, kept: null}
`)
	for _, c := range [][3]string{
		{"last", "string", `"b"`}, {"text", "string", `"ab"`}, {"csv", "list", `["a","b","c"]`}, {"list", "list", `["a","b","None"]`},
		{"n", "number", `3`}, {"map", "json", `{"a":[2],"b":1}`}, {"deep", "json", `{"a":[1,2],"n":2}`}, {"kept", "string", `"a"`},
	} {
		if got := string(e.Parameters[c[0]].For(c[1]).JSON()); got != c[2] {
			t.Errorf("%s is %s, want %s", c[0], got, c[2])
		}
	}
}

func TestResolve(t *testing.T) {
	e := mustLoad(t, `
resource_registry:
  My::Server: lib/server.yaml
  My::Alias: My::Server
  My::Gone: OS::Heat::None
  Old::*: New::*
  OS::Nova::Server: ../wrapper.kdsl
  My::Remote: https://example.test/r.yaml
  https://example.test/r.yaml: copy.yaml
  resources:
    db: {My::Server: db.yaml}
    "tier*":
      web: {My::Server: web.yaml}
`, "resource_registry: {My::Gone: null}")
	for _, c := range [][3]string{
		{"My::Alias", "a", "env/lib/server.yaml true"},
		{"My::Alias", "db", "env/db.yaml true"},
		{"My::Server", "outer db", "env/lib/server.yaml true"},
		{"My::Server", "tier1 web", "env/web.yaml true"},
		{"My::Gone", "a", "My::Gone false"},
		{"Old::A::B", "a", "New::A::B false"},
		{"OS::Nova::Server", "a", "wrapper.kdsl true"},
		{"My::Remote", "a", "env/copy.yaml true"},
		{"OS::Quantum::Net", "a", "OS::Neutron::Net false"},
		{"OS::Metering::Alarm", "a", "OS::Aodh::Alarm false"},
		{"OS::Ceilometer::CombinationAlarm", "a", "OS::Aodh::CombinationAlarm false"},
		{"OS::Ceilometer::GnocchiResourcesAlarm", "a", "OS::Aodh::GnocchiResourcesAlarm false"},
		{"OS::Ceilometer::Meter", "a", "OS::Ceilometer::Meter false"},
	} {
		if got := fmt.Sprintln(e.Resolve(c[0], strings.Fields(c[1]))); got != c[2]+"\n" {
			t.Errorf("%s in %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
	if got, _ := e.Inside("wrapper.kdsl").Resolve("OS::Nova::Server", nil); got != "OS::Nova::Server" {
		t.Errorf("inside its wrapper, a server is %s", got)
	}
}

func TestStack(t *testing.T) {
	e := mustLoad(t, "stack: {name: a, cloud: c, state: ../state}", "stack: {name: b}")
	if got := fmt.Sprint(e.Stack); got != "{b c state}" {
		t.Errorf("got %s", got)
	}
	if got := mustLoad(t, "stack: {state: 'postgres://db/x'}").Stack.State; got != "postgres://db/x" {
		t.Errorf("got %s", got)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"parameter: {}":   `1:1: an environment file has no key "parameter"; did you mean "parameters"?`,
		"parameters: [a]": "1:13: parameters must be a map, not a list",
		"resource_registry: {A::a: A::b, A::b: A::a}": "1:27: the resource_registry maps A::a in a loop",
		"resource_registry: {A::*: A::B::x*}":         "1:27: the resource_registry maps A::* in a loop",
		"parameter_merge_strategies: {a: marge}":      `1:33: "marge" is not a merge strategy; did you mean "merge"?`,
		"heat_template_version: rocky\nresources: {}": "1:1: this is a template",
	} {
		if _, problems := load(text); len(problems) != 1 || !strings.HasPrefix(problems.Error(), "env/0:"+want) {
			t.Errorf("%q gives %v, want %s", text, problems, want)
		}
	}
}
