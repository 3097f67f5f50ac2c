package syntax_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/compiler/value"
)

func parse(text string) (*ast.File, diag.List) {
	return syntax.Parse(source.NewFile("test.kdsl", text))
}

func parseExpr(t *testing.T, text string) ast.Expr {
	t.Helper()
	file, diags := parse("let x = " + text)
	if len(diags) > 0 {
		t.Fatalf("%s: %v", text, diags)
	}
	return file.Decls[0].(*ast.Let).Value
}

// sketch gives the shape of a file, with ... for what is incomplete.
func sketch(file *ast.File) string {
	var decls []string
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.Let:
			decls = append(decls, d.Name.Text+"="+shape(d.Value))
		case *ast.Param:
			decls = append(decls, d.Name.Text+sketchBody(d.Body))
		case *ast.Output:
			decls = append(decls, d.Name.Text+sketchBody(d.Body))
		case *ast.Resource:
			if d.ComputedType != nil {
				d.Name.Text += ":" + shape(d.ComputedType)
			}
			decls = append(decls, d.Name.Text+sketchBody(d.Body))
		}
	}
	if file.Incomplete {
		decls = append(decls, "...")
	}
	return strings.Join(decls, " ")
}

func sketchBody(body ast.Body) string {
	var items []string
	for _, item := range body.Items {
		if attr, ok := item.(*ast.Attribute); ok {
			items = append(items, attr.Name.Text+"="+shape(attr.Value))
		} else {
			items = append(items, shape(item.(*ast.Constraint).Rule))
		}
	}
	if body.Incomplete {
		items = append(items, "...")
	}
	return "{" + strings.Join(items, " ") + "}"
}

// shape gives how an expression is grouped, with each leaf as its source.
func shape(e ast.Expr) string {
	var children []string
	ast.EachChild(e, func(child ast.Expr) { children = append(children, shape(child)) })
	inner := strings.Join(children, " ")
	switch e := e.(type) {
	case *ast.Bad:
		return "BAD"
	case *ast.Paren:
		return "(" + inner + ")"
	case *ast.Binary:
		return fmt.Sprintf("<%s %s>", e.Op, inner)
	case *ast.Unary:
		return fmt.Sprintf("<%s %s>", e.Op, inner)
	}
	if len(children) == 0 {
		return e.Range().Text()
	}
	return fmt.Sprintf("%s<%s>", strings.TrimPrefix(fmt.Sprintf("%T", e), "*ast."), inner)
}

func TestGrouping(t *testing.T) {
	for text, want := range map[string]string{
		"a || b && c == d + e * -f":     "<|| a <&& b <== c <+ d <* e <- f>>>>>>",
		"a - b - c // d % e":            "<- <- a b> <% <// c d> e>>",
		"a < b && c < d":                "<&& << a b> << c d>>",
		"a -1":                          "<- a 1>",
		"!a.b[c]":                       "<! Path<a c>>",
		"(g.id)[0]":                     "Path<(Path<g>) 0>",
		"a ? b : c ? d : omit":          "Conditional<a b Conditional<c d omit>>",
		"a ?\n b :\n c +\n d":           "Conditional<a b <+ c d>>",
		"(a\n + b\n .c)":                "(<+ a Path<b>>)",
		"[a\n && b\n c\n [d]\n (e)]":    "List<<&& a b> c List<d> (e)>",
		"[1\n -2\n - 3]":                "List<1 <- -2 3>>",
		"{ for = 1, (a) = 2\n 'b' = 3}": "Map<for 1 (a) 2 'b' 3>",
		"[for in in\ngroup if if: in,]": "For<group if in>",
		"{for k, v in m:\n k = v}":      "For<m k v>",
		`"a${f("${b}", { c = '}' })}"`:  "String<Call<String<b> Map<c '}'>>>",
		"[for None in xs: None]":        "For<xs None>",
		"a.for.`b c`.null":              "Path<a>",
	} {
		e := parseExpr(t, text)
		if got := shape(e); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
		if got := e.Range().Text(); got != text {
			t.Errorf("%q has the range of %q", text, got)
		}
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]value.Value{
		"0": value.Int(0), "1_000": value.Int(1000), "0o644": value.Int(420), "0xFe": value.Int(254),
		"9223372036854775807": value.Int(math.MaxInt64), "-9223372036854775808": value.Int(math.MinInt64),
		"-0x8000000000000000": value.Int(math.MinInt64),
		"1.0":                 value.Float(1), "0.5": value.Float(0.5), "-2.5e-3": value.Float(-0.0025), "1_0E+2": value.Float(1000),
	} {
		if got := parseExpr(t, text).(*ast.Literal); got.Value != want || got.Spelling != text {
			t.Errorf("%s is %v, spelt %s", text, got.Value, got.Spelling)
		}
	}
}

func TestStrings(t *testing.T) {
	for text, want := range map[string]string{
		`""`:                                    "",
		`"\n\t\r\\\"\${a} $b \u00e9\U0001F600"`: "\n\t\r\\\"${a} $b é😀",
		`'\n ${a} "#"'`:                         `\n ${a} "#"`,
		"'''\n'''":                              "",
		"''' \n  a\n    b \n\n \n   \n  '''":    "a\n  b \n\n\n \n",
		"'''\n\ta\n\t\tb\n\t'''":                "a\n\tb\n",
		"'''\n   a\n  b'''":                     " a\nb",
		"'''\n  a 'b''''":                       "a 'b'",
		"''''\n  '''\\\n  ''''":                 "'''\\\n",
		"'''\nlet a = 1\n# b\n=======\n'''":     "let a = 1\n# b\n=======\n",
		"\"\"\"\n  a \\\n   b\\\n  \"\"\"":      "a  b",
		"\"\"\"\n  \"\"\\\" \\\\\n  \"\"\"":     "\"\"\" \\\n",
	} {
		if got, ok := ast.ConstantText(parseExpr(t, text)); !ok || got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}

func TestBlockPartsKnowTheirLines(t *testing.T) {
	var got []string
	for _, part := range parseExpr(t, "\"\"\"\n  a\n  ${x} b\\nc\n  d\\\n  e\n  \"\"\"").(*ast.String).Parts {
		got = append(got, fmt.Sprintf("%d:%s", part.Line, part.Text))
	}
	if want := []string{"2:a\n", "0:", "3: b\n", "3:c\nd", "5:e\n"}; !slices.Equal(got, want) {
		t.Errorf("the parts are %q, want %q", got, want)
	}
}

func TestDeclarations(t *testing.T) {
	file, diags := parse(`description = "d"
param p: number { constraint = 1, constraint range(1, 2) "m" }
lookup l: OS::Neutron::Net
{ "binding:vnic_type" = 1 }
group ` + "`a-b`: `Odd::Type.1`" + ` { @count = 2 },
resource m: "./m.kdsl" {}
resource c: (p) {}`)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	var got []string
	for _, decl := range file.Decls {
		if r, ok := decl.(*ast.Resource); ok {
			got = append(got, fmt.Sprint(r.Kind, " ", r.Type.Text, " ", r.IsModule, " ", r.Body.Setting("count") != nil))
		}
	}
	want := []string{"lookup OS::Neutron::Net false false", "group Odd::Type.1 false true", "resource ./m.kdsl true false", "resource  false false"}
	if !slices.Equal(got, want) {
		t.Errorf("the resources are %q, want %q", got, want)
	}
	if got, want := sketch(file), "p{constraint=1 Call<1 2>} l{binding:vnic_type=1} a-b{count=2} m{} c:(p){}"; got != want {
		t.Errorf("the file is %s, want %s", got, want)
	}
}

func TestFilesParseInParallel(t *testing.T) {
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() {
			file, _ := parse(fmt.Sprintf("resource r: T { a = %d }", i))
			if got, want := sketch(file), fmt.Sprintf("r{a=%d}", i); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
	group.Wait()
}

func FuzzParse(f *testing.F) {
	for _, c := range errorCases {
		f.Add(unmark.Replace(c.text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, diags := parse(text)
		for _, d := range diags {
			if d.Range.Start > d.Range.End || int(d.Range.End) > len(text) || d.Hint == "" {
				t.Errorf("malformed diagnostic %+v", *d)
			}
		}
		if len(diags) == 0 && file.Incomplete {
			t.Error("the tree is incomplete, with no error")
		}
		sketch(file) // It reads every child and its range, so one that is nil or astray fails here.
	})
}
