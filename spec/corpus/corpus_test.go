package corpus

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/spec/shared"
)

// sample is a template with Heat's verdicts on it. A nil verdict is undecided.
type sample struct {
	File        string   `json:"file"`
	Env         []string `json:"env"`
	Valid       *bool    `json:"valid"`
	Error       string   `json:"error"`
	CreateValid *bool    `json:"create_valid"`
	CreateError string   `json:"create_error"`

	root string
}

func (s sample) path() string { return filepath.Join(s.root, s.File) }

func (s sample) environments() []string {
	var paths []string
	for _, file := range s.Env {
		paths = append(paths, filepath.Join(s.root, file))
	}
	return paths
}

func (s sample) wouldCreate() bool { return s.CreateValid != nil && *s.CreateValid }

func (s sample) wouldRefuse() bool {
	return s.Valid != nil && !*s.Valid || s.CreateValid != nil && !*s.CreateValid
}

// resolved returns what Heat computes for the template, or null.
func (s sample) resolved() value.Value {
	data, _ := os.ReadFile(filepath.Join(s.root, "resolved", s.File+".json")) // an invalid template has none
	v, _ := value.ParseJSON(data)
	return v
}

// generated returns the values that Heat was given for the required parameters.
func generated(resolved value.Value) map[string]compiler.Given {
	params := map[string]compiler.Given{}
	for _, name := range resolved.Get("generated_parameters").Items() {
		params[name.Text()] = compiler.Given{Value: resolved.Get("parameters").Get(name.Text())}
	}
	return params
}

func samples(t *testing.T, keep func(sample) bool) []sample {
	t.Helper()
	root := shared.Path(t, "corpus")
	data, err := os.ReadFile(filepath.Join(root, "verdicts.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var kept []sample
	for line := range bytes.Lines(data) {
		s := sample{root: root}
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatal(err)
		}
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// judge runs check on every sample. It gives "" or how stackc differs from Heat.
// Each difference must be among the known ones, each of those must still occur,
// and together they must stay within a percentage.
func judge(t *testing.T, all []sample, known map[string]string, percent int, check func(sample) string) {
	t.Helper()
	differences := make([]string, len(all))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range all {
		workers.Go(func() error {
			differences[i] = check(s)
			return nil
		})
	}
	_ = workers.Wait() // no worker fails
	count := 0
	for i, s := range all {
		switch reason := known[s.File]; {
		case differences[i] != "" && reason == "":
			t.Errorf("%s: %.600s", s.File, differences[i])
		case differences[i] == "" && reason != "":
			t.Errorf("%s agrees with Heat, yet is listed: %s", s.File, reason)
		}
		if differences[i] != "" {
			count++
		}
	}
	t.Logf("%d of %d agree with Heat", len(all)-count, len(all))
	if count*100 > percent*len(all) {
		t.Errorf("more than %d%% differ", percent)
	}
}

func compile(env compiler.Env, path string, environments []string, options compiler.Options) (*graph.Graph, diag.List) {
	settings, problems := environment.Load(env.ReadFile, environments)
	if problems.HasErrors() {
		return nil, problems
	}
	return compiler.Compile(env, path, settings, options)
}

func firstError(problems diag.List) string {
	for _, problem := range problems.Sorted() {
		if problem.Severity == diag.Error {
			return problem.Error()
		}
	}
	return ""
}
