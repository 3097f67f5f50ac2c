package corpus

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib"
)

var update = flag.Bool("update", false, "rewrite what the archives in testdata expect")

// An archive's first file is ported, with the files named *.env as environments.
// Those under want/ are the result, and want/problems what is reported.
func TestPort(t *testing.T) {
	t.Parallel()
	eachArchive(t, "testdata/*.txtar", func(t *testing.T, path string, archive *txtar.Archive) {
		want := string(txtar.Format(archive))
		archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want/") })
		archive.Files = append(archive.Files, portArchive(archive.Files)...)
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(want, string(txtar.Format(archive))); diff != "" {
			t.Error(diff)
		}
	})
}

// eachArchive runs check as a subtest for each archive that pattern matches.
func eachArchive(t *testing.T, pattern string, check func(t *testing.T, path string, archive *txtar.Archive)) {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatal("no archives")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			check(t, path, archive)
		})
	}
}

func portArchive(files []txtar.File) []txtar.File {
	env := stdlib.Env()
	env.ReadFile = readFrom(files)
	var environments []string
	for _, file := range files {
		if filepath.Ext(file.Name) == ".env" {
			environments = append(environments, file.Name)
		}
	}
	result, problems := port.Port(env, files[0].Name, environments, nil)
	var got []txtar.File
	for _, file := range result.Files {
		got = append(got, txtar.File{Name: "want/" + file.Path, Data: file.Data})
	}
	var report []byte
	for _, problem := range problems {
		report = fmt.Appendf(report, "%s %s %s\n", problem.Severity, problem.Code, problem.Error())
	}
	return append(got, txtar.File{Name: "want/problems", Data: report})
}

// The port writes this list_join as a string, so a list_join that misbehaves makes
// the two versions differ.
func TestPortFailsIfTheVersionsDiffer(t *testing.T) {
	t.Parallel()
	env := stdlib.Env()
	join := *env.Functions["list_join"]
	join.Run = func(function.Call) (value.Value, error) { return value.String("other"), nil }
	env.Functions = map[string]*function.Function{"list_join": &join}
	env.ReadFile = func(string) ([]byte, error) {
		return []byte("heat_template_version: rocky\nresources: {v: {type: OS::Heat::Value, properties: {value: {list_join: [x, [a, b]]}}}}"), nil
	}
	result, problems := port.Port(env, "t.yaml", nil, nil)
	if want := "t.yaml:2:13: the port would differ from the original in the property value of v"; len(result.Files) > 0 ||
		!strings.HasPrefix(firstError(problems), want) {
		t.Errorf("got %d files and %v", len(result.Files), problems)
	}
}

func TestCorekubePortsExactly(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(shared.Path(t, "seeds/corekube.resolved.json"))
	if err != nil {
		t.Fatal(err)
	}
	want, _ := value.ParseJSON(data)
	env := stdlib.Env()
	result, problems := port.Port(env, shared.Path(t, "seeds/corekube.yaml"), nil, nil)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	env.ReadFile = result.ReadFile
	params := map[string]compiler.Given{"keyname": {Value: want.Get("parameters").Get("keyname")}}
	ported, problems := compile(env, "corekube.kdsl", nil, compiler.Options{Mode: compiler.Deploy, Params: params})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	if difference := compare(ported, want); difference != "" {
		t.Error(difference)
	}
}
