package spec_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/render"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/stdlib"
)

const heatSeed = `heat_template_version: wallaby
parameters: {n: {type: number, default: 2, constraints: [range: {min: 1}]}, s: {type: string, hidden: true}}
conditions: {c: {equals: [{get_param: n}, 2]}}
resources:
  g:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: n}
      resource_def:
        type: OS::Nova::Server
        properties:
          flavor: {if: [c, a-%index%, b]}
          image: {list_join: ["-", {repeat: {for_each: {x: [a]}, template: x}}]}
          user_data: {str_replace: {template: "#cloud-config\nruncmd: [echo $s]\n", params: {$s: {get_param: s}}}}
outputs: {o: {value: {get_attr: [g, resource.0.networks, a, 0]}}} # stackc:ignore limit
`

// caseTexts returns the program of every case.
func caseTexts(t testing.TB) []string {
	files, _ := filepath.Glob("cases/*.cases")
	var texts []string
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, strings.Split(string(data), "\n---\n")...)
	}
	return texts
}

// FuzzCompile takes any text through the whole compiler, as the only file there is.
func FuzzCompile(f *testing.F) {
	f.Add(heatSeed)
	for _, text := range caseTexts(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, env := "t.kdsl", stdlib.Env()
		if strings.HasPrefix(text, "heat_") {
			path = "t.yaml"
		}
		env.ReadFile = func(name string) ([]byte, error) {
			if name != path {
				return nil, fs.ErrNotExist
			}
			return []byte(text), nil
		}
		g, diags := compiler.Compile(env, path, nil, compiler.Options{})
		if (g == nil) != diags.HasErrors() {
			t.Fatalf("there must be either a graph or an error: %v", diags)
		}
		if g != nil {
			render.JSON(g, false)
		}
		for _, d := range diags.Shown() {
			if _, known := diag.Explain(d.Code); !known || !inFile(d.Range) {
				t.Errorf("%s has no entry, or no place in the file: %s", d.Code, d.Message)
			}
		}
	})
}

func inFile(at source.Range) bool {
	return at.IsValid() && 0 <= at.Start && at.Start <= at.End && int(at.End) <= len(at.File.Text)
}
