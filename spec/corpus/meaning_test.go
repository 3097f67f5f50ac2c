package corpus

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib"
)

// An archive's first file is ported with its defaults. Then both versions must give
// the outputs and the errors of each file named want, whose name may go on with
// params as NAME=VALUE. The file facts holds what the cloud says, by address, and
// the file warnings those of the original with its defaults.
func TestBothVersionsMeanWhatHeatMeans(t *testing.T) {
	t.Parallel()
	eachArchive(t, "testdata/meaning/*.txtar", func(t *testing.T, _ string, archive *txtar.Archive) {
		checkMeaning(t, archive.Files)
	})
}

func checkMeaning(t *testing.T, files []txtar.File) {
	env := stdlib.Env()
	env.ReadFile = readFrom(files)
	result, problems := port.Port(env, files[0].Name, nil, nil)
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	inPort := env
	inPort.ReadFile = result.ReadFile

	_, problems = compiler.Compile(env, files[0].Name, nil, compiler.Options{})
	warnings, _ := env.ReadFile("warnings")
	if diff := cmp.Diff(string(warnings), listed(problems)); diff != "" {
		t.Errorf("warnings: %s", diff)
	}
	data, _ := env.ReadFile("facts")
	facts, _ := value.ParseJSON(data)
	for _, file := range files {
		words := strings.Fields(file.Name)
		if words[0] != "want" {
			continue
		}
		params := map[string]compiler.Given{}
		for _, word := range words[1:] {
			name, text, _ := strings.Cut(word, "=")
			params[name] = compiler.Given{Value: value.String(text)}
		}
		for main, env := range map[string]compiler.Env{files[0].Name: env, result.Files[0].Path: inPort} {
			if diff := cmp.Diff(string(file.Data), deployed(env, main, params, facts)); diff != "" {
				t.Errorf("%s of %s: %s", file.Name, main, diff)
			}
		}
	}
}

func readFrom(files []txtar.File) func(string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if at := slices.IndexFunc(files, func(f txtar.File) bool { return f.Name == path }); at >= 0 {
			return files[at].Data, nil
		}
		return nil, fs.ErrNotExist
	}
}

func listed(problems diag.List) (text string) {
	for _, d := range problems {
		text += fmt.Sprintf("%s %s: %s\n", d.Code, d.Range, d.Message)
		for _, related := range d.Related {
			text += fmt.Sprintf("  %s: %s\n", related.Range, related.Message)
		}
	}
	return text
}

// deployed gives the outputs that a deploy ends with, or else its first error.
func deployed(env compiler.Env, path string, params map[string]compiler.Given, facts value.Value) (text string) {
	g, problems := compiler.Compile(env, path, nil, compiler.Options{Mode: compiler.Deploy, StackName: "demo", Params: params})
	if at := slices.IndexFunc(problems, func(d *diag.Diagnostic) bool { return d.Severity == diag.Error }); at >= 0 {
		return "error: " + strings.TrimPrefix(problems[at].Message, "@") + "\n"
	}
	for _, output := range g.Begin(graph.Stack{Name: "demo"}, func(n *graph.Node) value.Value { return facts.Get(n.Address.String()) }).Outputs() {
		if output.Err != nil {
			text += output.Name + " fails\n"
		} else {
			text += fmt.Sprintf("%s = %s\n", output.Name, output.Value.JSON())
		}
	}
	return text
}
