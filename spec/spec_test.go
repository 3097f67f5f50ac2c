// Package spec_test runs the executable cases of the language reference.
// README.md describes their form.
package spec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/review"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib"
)

const casePath = "cases/case.kdsl"

var annotation = regexp.MustCompile(`#: (\w+) ?(.*?) *(?:#: |$)`)

// claim is one annotation.
type claim struct {
	line       int
	verb, text string
}

func TestCases(t *testing.T) {
	files, err := filepath.Glob("cases/*.cases")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		line := 0
		for chunk := range strings.SplitSeq(string(data), "\n---\n") {
			// Padding makes the lines in messages those of the file.
			text := strings.Repeat("\n", line) + chunk + "\n"
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(file), line+1), func(t *testing.T) { runCase(t, text) })
			line += strings.Count(chunk, "\n") + 2
		}
	}
}

func claimsIn(text string) []claim {
	var claims []claim
	for i, line := range strings.Split(text, "\n") {
		for match := annotation.FindStringSubmatchIndex(line); match != nil; match = annotation.FindStringSubmatchIndex(line) {
			claims = append(claims, claim{i + 1, line[match[2]:match[3]], line[match[4]:match[5]]})
			line = line[match[5]:]
		}
	}
	return claims
}

// compile compiles text as if it were a file among the cases.
func compile(text string, options compiler.Options) (*graph.Graph, diag.List) {
	return compiler.Compile(caseEnv(text), casePath, nil, options)
}

func caseEnv(text string) compiler.Env {
	env := stdlib.Env()
	env.ReadFile = func(path string) ([]byte, error) {
		if filepath.ToSlash(path) == casePath {
			return []byte(text), nil
		}
		return source.ReadFile(path)
	}
	return env
}

func runCase(t *testing.T, text string) {
	claims := claimsIn(text)
	options := compiler.Options{Params: map[string]compiler.Given{}}
	reviewed := false
	for _, c := range claims {
		switch name, given, _ := strings.Cut(c.text, "="); c.verb {
		case "given":
			options.Params[name] = compiler.Given{Value: value.String(given)}
		case "review":
			reviewed = true
		case "deploy":
			options.Mode, options.StackName = compiler.Deploy, "demo"
		}
	}
	g, diags := compile(text, options)
	if reviewed {
		diags = review.New(caseEnv(text), nil).Template(casePath, nil, nil)
	}
	diags = diags.Shown()
	checked := 0
	for _, c := range claims {
		switch c.verb {
		case "given", "deploy", "review":
			continue
		case "error", "warning":
			diags = takeDiagnostic(t, diags, c)
		default:
			if g != nil {
				checkGraph(t, g, c)
			} else {
				t.Errorf("line %d: there is no graph", c.line)
			}
		}
		checked++
	}
	for _, d := range diags {
		t.Errorf("unexpected %s %s: %v", d.Severity, d.Code, d)
	}
	if checked == 0 {
		t.Error("the case claims nothing")
	}
}

func lineOf(r source.Range) int {
	line, _ := r.Position()
	return line
}

func takeDiagnostic(t *testing.T, diags diag.List, c claim) diag.List {
	code, words, _ := strings.Cut(c.text, " ")
	i := slices.IndexFunc(diags, func(d *diag.Diagnostic) bool {
		// What has no place in the case is claimed on any line.
		here := lineOf(d.Range) == c.line || !d.Range.IsValid() || d.Range.File.Path != casePath
		return here && d.Severity.String() == c.verb && string(d.Code) == code && strings.Contains(d.Error(), words)
	})
	if i < 0 {
		t.Errorf("line %d: no %s %s", c.line, c.verb, c.text)
		return diags
	}
	if diags[i].Hint == "" && diags[i].Code != diag.Constraint {
		t.Errorf("line %d: %q does not say what to do", c.line, diags[i].Message)
	}
	return slices.Delete(diags, i, i+1)
}

func checkGraph(t *testing.T, g *graph.Graph, c claim) {
	subject, want, _ := strings.Cut(c.text, " ")
	var got value.Value
	if i := slices.IndexFunc(g.Outputs, func(o graph.Output) bool { return c.verb == "is" && o.Name == subject }); i >= 0 {
		got = g.Outputs[i].Value
	} else if i := slices.IndexFunc(g.Nodes, func(n *graph.Node) bool { return n.Address.String() == subject }); i >= 0 {
		got = describeNode(t, g.Nodes[i], c.verb)
	} else if c.verb == "absent" {
		return
	} else {
		t.Fatalf("line %d: there is no %s", c.line, subject)
	}
	wanted, err := value.ParseJSON([]byte(want))
	if err != nil {
		t.Fatalf("line %d: %s %s: got %s; the claim: %v", c.line, c.verb, subject, got, err)
	}
	if c.verb == "sends" {
		got = value.Map(slices.DeleteFunc(got.Entries(), func(e value.Entry) bool { return !slices.Contains(wanted.Keys(), e.Key) })...)
	}
	if diff := cmp.Diff(string(wanted.JSON()), string(got.Masked().JSON())); diff != "" {
		t.Errorf("line %d: %s %s (-want +got):\n%s", c.line, c.verb, subject, diff)
	}
}

func describeNode(t *testing.T, node *graph.Node, verb string) value.Value {
	var nodes []*graph.Node
	switch verb {
	case "sends":
		return node.Inputs
	case "waits":
		nodes = node.WaitsFor()
	case "holds":
		nodes = node.Members
	case "after":
		nodes = resourcesBefore(node)
	default:
		t.Fatalf("%s is not true of %s, or is no claim", verb, node.Address)
	}
	addresses := make([]string, len(nodes))
	for i, n := range slices.SortedFunc(slices.Values(nodes), func(a, b *graph.Node) int { return a.Address.Compare(b.Address) }) {
		addresses[i] = n.Address.String()
	}
	return value.Strings(addresses)
}

// resourcesBefore returns every resource that must be complete before node.
func resourcesBefore(node *graph.Node) []*graph.Node {
	reached := []*graph.Node{node}
	for i := 0; i < len(reached); i++ {
		for _, edge := range reached[i].Deps {
			if !slices.Contains(reached, edge.To) {
				reached = append(reached, edge.To)
			}
		}
	}
	return slices.DeleteFunc(reached[1:], func(n *graph.Node) bool { return n.Kind != graph.Resource })
}
