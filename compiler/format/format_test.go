package format_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/compiler/value"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func parse(t failer, text string) *ast.File {
	t.Helper()
	file, diags := syntax.Parse(source.NewFile("test.kdsl", text))
	if len(diags) > 0 {
		t.Fatalf("%v in:\n%s", diags, text)
	}
	return file
}

// layoutCases reads testdata. Each NAME.in formats to NAME.out, which formats to itself.
func layoutCases(t testing.TB) map[string]string {
	paths, err := filepath.Glob("testdata/*.*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	files := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = string(data)
	}
	return files
}

func TestLayout(t *testing.T) {
	files := layoutCases(t)
	for name, text := range files {
		want := files[strings.Replace(name, ".in", ".out", 1)]
		if diff := cmp.Diff(want, format.File(parse(t, text))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEmptyFile(t *testing.T) {
	if got := format.File(parse(t, "\n \n")); got != "" {
		t.Errorf("got %q", got)
	}
}

func text(s string) *ast.String { return &ast.String{Parts: []ast.StringPart{{Text: s}}} }

func TestChoiceOfQuotes(t *testing.T) {
	for content, want := range map[string]string{
		"":                  `""`,
		"it's $a":           `"it's $a"`,
		`\d+ "a" ${b}`:      `'\d+ "a" ${b}'`,
		`it's "a" ${b}`:     `"it's \"a\" \${b}"`,
		"\n":                `"\n"`,
		"one line\n":        `"one line\n"`,
		"a\t\"b\"\u00a0":    `"a\t\"b\"\u00a0"`,
		"echo \"${a}\"\n":   "'''\necho \"${a}\"\n'''",
		"a \n\n \n\tb\n":    "'''\na \n\n \n\tb\n'''",
		"a\nb":              "'''\na\nb'''",
		"a\n'''\n":          "''''\na\n'''\n''''",
		"a\n b":             "\"\"\"\na\n b\\\n\"\"\"",
		"\ufeffa\r\n\x1b\n": "\"\"\"\n\\ufeffa\\r\n\\u001b\n\"\"\"",
	} {
		if got := format.Expr(text(content)); got != want {
			t.Errorf("%q is printed as\n%s\nwant\n%s", content, got, want)
		}
	}
}

func TestTreesWithoutSource(t *testing.T) {
	a, b := &ast.Ident{Name: "a"}, &ast.Ident{Name: "b"}
	sum := &ast.Binary{Op: ast.Plus, Left: a, Right: b}
	less := &ast.Binary{Op: ast.Less, Left: a, Right: b}
	choice := &ast.Conditional{Condition: a, Then: b, Else: &ast.Omit{}}
	for want, e := range map[string]ast.Expr{
		"(a + b) * (a + b)":             &ast.Binary{Op: ast.Times, Left: sum, Right: sum},
		"a + b - (a + b)":               &ast.Binary{Op: ast.Minus, Left: sum, Right: sum},
		"(a < b) == (a < b)":            &ast.Binary{Op: ast.Equal, Left: less, Right: less},
		"!(a < b)":                      &ast.Unary{Op: ast.Not, Operand: less},
		"(a ? b : omit) ? a : b":        &ast.Conditional{Condition: choice, Then: a, Else: b},
		"(a + b).for.`x-y`.`\\``[\"\"]": &ast.Path{Root: sum, Steps: []ast.Step{{Name: "for"}, {Name: "x-y"}, {Name: "`"}, {}}},
		"index":                         &ast.Ident{Name: "index"},
		"`index`":                       &ast.Ident{Name: "index", Quoted: true},
		"plain":                         &ast.Ident{Name: "plain", Quoted: true},
		"`null`":                        &ast.Ident{Name: "null"},
		"1.0":                           &ast.Literal{Value: value.Float(1)},
		`{ a = a, "a\nb" = a, (b) = a }`: &ast.Map{Entries: []ast.MapEntry{
			{Key: text("a"), Value: a}, {Key: text("a\nb"), Value: a}, {Key: b, Value: a},
		}},
		"\"\"\"\n${\"x\\ny\"}\n\\${a}\n\"\"\"": &ast.String{Parts: []ast.StringPart{{Expr: text("x\ny")}, {Text: "\n$"}, {Text: "{a}\n"}}},
	} {
		if got := format.Expr(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOutputGrowsWithInput(t *testing.T) {
	long := strings.Repeat("a", 10_000)
	input := "let x = {\n" + long + " = 1 # c\n" + strings.Repeat("b = 1 # c\n", 1000) + "}\n"
	if got := format.File(parse(t, input)); len(got) > 2*len(input) {
		t.Errorf("%d bytes became %d", len(input), len(got))
	}
}

func TestWorkDoesNotMultiplyWithDepth(t *testing.T) {
	allocations := func(depth int) float64 {
		wide := "[" + strings.Repeat(`{ a = "b" }, `, 5000) + "]"
		file := parse(t, "let x = "+strings.Repeat("f([", depth)+wide+strings.Repeat("])", depth))
		return testing.AllocsPerRun(1, func() { format.File(file) })
	}
	if shallow, deep := allocations(1), allocations(20); deep > 1.5*shallow {
		t.Errorf("%v allocations at depth 1, %v at depth 20", shallow, deep)
	}
}

func BenchmarkFormat10000Resources(b *testing.B) {
	var input strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&input, "resource s%d: OS::Nova::Server {\n  name = \"${stack.name}-a\" # why\n  flavor = param.flavor\n"+
			"  image = \"coreos\"\n  networks = [{ network = net.id }]\n  metadata = { role = \"worker\" }\n}\n", i)
	}
	file := parse(b, input.String())
	for b.Loop() {
		format.File(file)
	}
}

func FuzzFormat(f *testing.F) {
	for _, text := range layoutCases(f) {
		for piece := range strings.SplitSeq(text, "\n\n") {
			f.Add(piece)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		input, err := source.Decode("test.kdsl", []byte(text))
		if err != nil {
			return
		}
		file, diags := syntax.Parse(input)
		if len(diags) > 0 {
			return
		}
		printed := checkRoundTrip(t, file)
		// An escaped # is printed as itself, so only a loss is a fault.
		if strings.Count(printed, "#") < strings.Count(input.Text, "#") {
			t.Fatalf("comments changed from:\n%s\nto:\n%s", text, printed)
		}
	})
}
