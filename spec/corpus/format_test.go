package corpus

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/compiler/render"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/stdlib"
)

// dice draws programs and layouts from a fixed seed.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// fill picks a form, and puts a number in it for each N, a string for each S, a
// bool for each B and anything for each X. Forms with none of these come first.
func (d dice) fill(kind rune, depth int) string {
	forms := map[rune][]string{
		'N': {"7", "-2", "0o644", "1.50", "param.n", "N + N", "N - (N - N)", "(N + N) * N", "N*N", "-(N)", "(N) // 3", "(B ? N : N)", "length([X, X])"},
		'S': {
			`"a\tb \${x} é"`, `'${raw} \n # "'`, "'''\n   a \n\n  \tb\n  '''", "\"\"\"\n\t\t${param.n}\\n\n\t\"\"\"", `""`,
			`"<${param.n*2}>"`, "to_json(X)", "(B ? S : S)", `list_join(S, [S, S])`, `str_replace(S, {a = S})`,
		},
		'B': {"true", "false", "true", "false", "true", "N < N", "(X) == (X)", "!(B)", "B && (B || B)", "B || B && B"},
		'X': {"null", "[]", "{}", "shared", "1e3", "N", "S", "B", "[X, X, B ? X : omit]", "{a = X, `b-c` = X, \"d e\" = X}", "[for v in [N, N] if B: v]", "{k = X}.k", "[X, X][-1]"},
	}[kind]
	if depth == 0 {
		forms = forms[:5]
	}
	var text strings.Builder
	for _, r := range d.pick(forms...) {
		if strings.ContainsRune("NSBX", r) {
			text.WriteString(d.fill(r, depth-1))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (d dice) program() string {
	return fmt.Sprintf("param n: number { default = 3 }\nlet shared = %s\n"+
		"group g: OS::Nova::Server { @count = 2, flavor = 'f', image = 'i', name = %s, metadata = { k = to_json(%s) } }\n"+
		"output o { value = %s }\n", d.fill('S', 0), d.fill('S', 2), d.fill('X', 3), d.fill('X', 4))
}

// scramble adds spaces, line breaks and comments where they mean nothing.
func (d dice) scramble(file *ast.File) string {
	inserts := map[int32]string{}
	pad := func(n ast.Node) { inserts[n.Range().Start] += d.pick("", " ", "\t", "      ") }
	breakBefore := func(n ast.Node) { inserts[n.Range().Start] += d.pick("", "", "\n", "\n\n\n\t", " # it's \"[\n") }
	var visit func(ast.Expr)
	visit = func(e ast.Expr) {
		switch pad(e); e.(type) {
		case *ast.String:
			return
		case *ast.List, *ast.Call:
			ast.EachChild(e, func(item ast.Expr) { breakBefore(item) })
		}
		ast.EachChild(e, visit)
	}
	for _, decl := range file.Decls {
		var body ast.Body
		switch breakBefore(decl); decl := decl.(type) {
		case *ast.Let:
			visit(decl.Value)
		case *ast.Param:
			body = decl.Body
		case *ast.Resource:
			body = decl.Body
		case *ast.Output:
			body = decl.Body
		}
		for _, item := range body.Items {
			breakBefore(item)
			if attr, ok := item.(*ast.Attribute); ok {
				visit(attr.Value)
			}
		}
	}
	var text strings.Builder
	from := int32(0)
	for _, at := range slices.Sorted(maps.Keys(inserts)) {
		text.WriteString(file.Source.Text[from:at] + inserts[at])
		from = at
	}
	return text.String() + file.Source.Text[from:]
}

// reformatted reads through read, but scrambles each KDSL file and then formats it.
func reformatted(t *testing.T, d dice, read source.ReadFunc) source.ReadFunc {
	parse := func(text string) *ast.File {
		tree, problems := syntax.Parse(source.NewFile("t.kdsl", text))
		if problems.HasErrors() {
			t.Errorf("%v in:\n%.2000s", problems, text)
		}
		return tree
	}
	return func(path string) ([]byte, error) {
		data, err := read(path)
		if err != nil || !source.IsKDSL(path) {
			return data, err
		}
		scrambled := d.scramble(parse(string(data)))
		formatted := format.File(parse(scrambled))
		if again := format.File(parse(formatted)); again != formatted {
			t.Errorf("formatting again changes:\n%.2000s", formatted)
		}
		if strings.Count(formatted, "# it's") != strings.Count(scrambled, "# it's") {
			t.Errorf("a comment is lost from:\n%.2000s", scrambled)
		}
		return []byte(formatted), nil
	}
}

// rendered returns nil for a template with errors.
func rendered(read source.ReadFunc, path string) []byte {
	env := stdlib.Env()
	env.ReadFile, env.Inspections = read, nil
	if g, _ := compiler.Compile(env, path, nil, compiler.Options{}); g != nil {
		return render.JSON(g, true)
	}
	return nil
}

func TestFormattingKeepsWhatGeneratedProgramsRender(t *testing.T) {
	t.Parallel()
	for seed := range 300 {
		d := newDice(seed)
		text := d.program()
		read := func(string) ([]byte, error) { return []byte(text), nil }
		want, got := rendered(read, "t.kdsl"), rendered(reformatted(t, d, read), "t.kdsl")
		if want == nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d:\n%s\nrenders as\n%s\nand once formatted as\n%s", seed, text, want, got)
		}
	}
}

func TestFormattingKeepsWhatPortsRender(t *testing.T) {
	t.Parallel()
	var compared atomic.Int32
	all := samples(t, func(s sample) bool { return s.wouldCreate() && len(s.Env) == 0 })
	judge(t, all, nil, 0, func(s sample) string {
		result, _ := port.Port(stdlib.Env(), s.path(), nil, nil)
		top := slices.IndexFunc(result.Files, func(f port.File) bool { return source.IsKDSL(f.Path) })
		if top < 0 {
			return ""
		}
		path := result.Files[top].Path
		want := rendered(result.ReadFile, path)
		if want != nil {
			compared.Add(1)
		}
		if !bytes.Equal(rendered(reformatted(t, newDice(len(want)), result.ReadFile), path), want) {
			return "renders otherwise once it is formatted"
		}
		return ""
	})
	if t.Logf("compared %d ports", compared.Load()); int(compared.Load()) < len(all)*9/10 {
		t.Errorf("only %d of %d templates were compared", compared.Load(), len(all))
	}
}
