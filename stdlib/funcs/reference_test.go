package funcs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/funcs"
)

func TestReferenceShowsEveryFunctionAtWork(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(shared.Checkout(t), "spec", "functions.md"))
	if err != nil {
		t.Fatal(err)
	}
	sections := map[string]string{}
	for _, section := range strings.Split(strings.ReplaceAll(string(page), "\r", ""), "\n### ")[1:] {
		signature, text, _ := strings.Cut(section, "\n")
		sections[signature] = text
	}
	if len(sections) != len(funcs.All()) {
		t.Errorf("the page has %d functions, want %d", len(sections), len(funcs.All()))
	}
	for name, f := range funcs.All() {
		_, code, _ := strings.Cut(sections[f.Signature()], "```kdsl\n")
		line, _, _ := strings.Cut(code, "\n")
		expression, want, _ := strings.Cut(line, "  # = ")
		if !strings.Contains(expression, name+"(") {
			t.Errorf("the page has no example under the heading %s", f.Signature())
		} else if got := evaluate(t, expression); got != want {
			t.Errorf("%s gives %s, but the page says %s", expression, got, want)
		}
	}
}

func evaluate(t *testing.T, expression string) string {
	read := func(string) ([]byte, error) { return []byte("output result { value = " + expression + " }\n"), nil }
	g, problems := compiler.Compile(compiler.Env{Functions: funcs.All(), ReadFile: read}, "example.kdsl", nil, compiler.Options{})
	if g == nil {
		t.Fatalf("%s: %s", expression, problems[0].Message)
	}
	return string(g.Outputs[0].Value.Masked().JSON())
}
