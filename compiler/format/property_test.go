package format_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/value"
)

// TestMain makes the properties repeatable. Flags on the command line win.
func TestMain(m *testing.M) {
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.checks": "1500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, setting); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// meaning writes out all of a file but its layout, quoting and parentheses.
func meaning(file *ast.File) string {
	var out strings.Builder
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.Attribute:
			fmt.Fprintf(&out, "%q=%s\n", d.Name.Text, exprMeaning(d.Value))
		case *ast.Let:
			fmt.Fprintf(&out, "let %q=%s\n", d.Name.Text, exprMeaning(d.Value))
		case *ast.Param:
			fmt.Fprintf(&out, "param %q %s %s\n", d.Name.Text, d.Type.Text, bodyMeaning(d.Body))
		case *ast.Output:
			fmt.Fprintf(&out, "output %q %s\n", d.Name.Text, bodyMeaning(d.Body))
		case *ast.Resource:
			if d.ComputedType != nil {
				out.WriteString(exprMeaning(d.ComputedType))
			}
			fmt.Fprintf(&out, "%s %q %q %v %s\n", d.Kind, d.Name.Text, d.Type.Text, d.IsModule, bodyMeaning(d.Body))
		}
	}
	return out.String()
}

func bodyMeaning(body ast.Body) []string {
	var items []string
	for _, item := range body.Items {
		switch item := item.(type) {
		case *ast.Attribute:
			items = append(items, fmt.Sprintf("%v %q=%s", item.IsSetting, item.Name.Text, exprMeaning(item.Value)))
		case *ast.Constraint:
			if items = append(items, exprMeaning(item.Rule)); item.Message != nil {
				items = append(items, exprMeaning(item.Message))
			}
		}
	}
	return items
}

func exprMeaning(e ast.Expr) string {
	var own string
	switch e := ast.Unparen(e).(type) {
	case *ast.Literal:
		return string(e.Value.JSON())
	case *ast.Ident:
		return fmt.Sprintf("%q%v", e.Name, e.Quoted && format.IsReserved(e.Name))
	case *ast.String:
		for _, part := range e.Parts {
			if own += fmt.Sprintf("%x", part.Text); part.Expr != nil {
				own += "$"
			}
		}
	case *ast.Unary:
		if number, ok := e.Operand.(*ast.Literal); ok && e.Op == ast.Minus && number.Value.Kind() == value.NumberKind && !strings.HasPrefix(exprMeaning(number), "-") {
			return "-" + exprMeaning(number) // The sign is part of a number.
		}
		own = string(e.Op)
	case *ast.Binary:
		own = string(e.Op)
	case *ast.Call:
		own = e.Name.Text
	case *ast.For:
		own = fmt.Sprintf("%q %q %v %v", e.Key.Text, e.Item.Text, e.Filter != nil, e.ResultKey != nil)
	case *ast.Path:
		for _, step := range e.Steps {
			own += fmt.Sprintf("%q", step.Name)
		}
	}
	ast.EachChild(ast.Unparen(e), func(child ast.Expr) { own += " " + exprMeaning(child) })
	return fmt.Sprintf("%T(%s)", ast.Unparen(e), own)
}

// checkRoundTrip returns the text of file, which must parse to the same meaning and then print the same.
func checkRoundTrip(t failer, file *ast.File) string {
	t.Helper()
	printed := format.File(file)
	again := parse(t, printed)
	if want, got := meaning(file), meaning(again); got != want {
		t.Fatalf("the meaning changed from\n%s\nto\n%s\nin\n%s", want, got, printed)
	}
	if second := format.File(again); second != printed {
		t.Fatalf("formatting again changed\n%s\nto\n%s", printed, second)
	}
	return printed
}

var awkward = []string{
	"a", "word ", " ", "  ", "\t", "\n", "\n", "\n", "'", "'''", `"`, `"""`, `\`, "$", "{", "${", "}", "`", "\r", "\x00", "\x7f",
	"\ufeff", "\u00a0", "\u2028", "\ufffd", "é", "😀", "let a = 1", "\nresource a: T {\n", "//", "=======", "<<EOF\n",
}

func drawText(t *rapid.T) string {
	pieces := rapid.OneOf(rapid.SampledFrom(awkward[:18]), rapid.SampledFrom(awkward), rapid.StringN(0, 2, -1))
	return strings.ReplaceAll(strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "text"), ""), "#", "")
}

// builder draws trees of the kind that a front end builds.
type builder struct {
	*rapid.T
	comments int
	// inString is set where a comment has no place.
	inString bool
}

func (b *builder) upTo(n int) int { return rapid.IntRange(0, n).Draw(b.T, "choice") }
func (b *builder) rarely() bool   { return b.upTo(5) == 3 }

func pick[T any](b *builder, choices ...T) T { return choices[b.upTo(len(choices)-1)] }

func (b *builder) name() ast.Name {
	if b.rarely() {
		return ast.Name{Text: "x" + drawText(b.T)}
	}
	return ast.Name{Text: pick(b, "a", "for", "in", "if", "null", "index", "group", "let", "constraint", "a-b", "1", "é", strings.Repeat("long", 9))}
}

func (b *builder) comment() string {
	if b.inString || !b.rarely() {
		return ""
	}
	b.comments++
	return "# it's {"
}

func (b *builder) lines() (lines []string) {
	for b.rarely() {
		lines = append(lines, b.comment())
	}
	return lines
}

func (b *builder) trivia() ast.Trivia {
	return ast.Trivia{BlankBefore: b.rarely(), Before: b.lines(), After: b.comment()}
}

func (b *builder) inside() ast.Inside {
	return ast.Inside{Broken: b.rarely(), Opening: b.comment(), Closing: b.lines()}
}

func (b *builder) string(depth int) *ast.String {
	s := &ast.String{Quote: pick(b, ast.AnyQuote, ast.AnyQuote, ast.DoubleQuote, ast.SingleQuote, ast.DoubleBlock, ast.SingleBlock)}
	defer func(was bool) { b.inString = was }(b.inString)
	b.inString = true
	for range b.upTo(3) {
		if depth > 0 && b.rarely() {
			s.Parts = append(s.Parts, ast.StringPart{Expr: b.expr(depth - 1)})
		} else {
			s.Parts = append(s.Parts, ast.StringPart{Text: drawText(b.T)})
		}
	}
	return s
}

func (b *builder) elements(depth int) (elements []ast.Element) {
	for range b.upTo(3) {
		elements = append(elements, ast.Element{Trivia: b.trivia(), Value: b.expr(depth)})
	}
	return elements
}

func (b *builder) call(depth int) *ast.Call {
	return &ast.Call{Inside: b.inside(), Name: ast.Name{Text: pick(b, "f", "if", "str_replace")}, Args: b.elements(depth)}
}

func (b *builder) leaf() ast.Expr {
	switch b.upTo(3) {
	case 0:
		return &ast.Ident{Name: b.name().Text, Quoted: b.rarely()}
	case 1:
		return &ast.Literal{Value: pick(b, value.Null, value.Bool(true), value.Int(rapid.Int64().Draw(b.T, "int")|1), value.Float(-1e-7), value.Float(1e300))}
	case 2:
		return &ast.Omit{}
	}
	return b.string(0)
}

func (b *builder) expr(depth int) ast.Expr {
	if depth--; depth < 0 {
		return b.leaf()
	}
	switch b.upTo(10) {
	case 0:
		return &ast.List{Inside: b.inside(), Items: b.elements(depth)}
	case 1:
		m := &ast.Map{Inside: b.inside()}
		for range b.upTo(3) {
			var key ast.Expr = text(b.name().Text)
			if b.rarely() {
				key = b.expr(depth)
			}
			m.Entries = append(m.Entries, ast.MapEntry{Trivia: b.trivia(), Key: key, Value: b.expr(depth)})
		}
		return m
	case 2:
		return b.call(depth)
	case 3:
		return b.string(depth + 1)
	case 4:
		op := pick(b, ast.Or, ast.And, ast.Equal, ast.Less, ast.Plus, ast.Minus, ast.Times, ast.Divide, ast.FloorDivide)
		left := b.expr(depth)
		if op == ast.FloorDivide {
			left = &ast.Paren{Inner: left} // After a string or a map, // is refused as a comment.
		}
		return &ast.Binary{Op: op, Left: left, Right: b.expr(depth)}
	case 5:
		return &ast.Conditional{Condition: b.expr(depth), Then: b.expr(depth), Else: b.expr(depth)}
	case 6:
		return &ast.Unary{Op: pick(b, ast.Not, ast.Minus), Operand: b.expr(depth)}
	case 7:
		return b.path(depth)
	case 8:
		return b.loop(depth)
	}
	return b.leaf()
}

func (b *builder) path(depth int) ast.Expr {
	path := &ast.Path{Root: b.expr(depth), Steps: []ast.Step{{Name: b.name().Text}}}
	switch path.Root.(type) {
	case *ast.Path, *ast.Literal:
		path.Root = &ast.Paren{Inner: path.Root}
	}
	if b.rarely() {
		path.Steps = append(path.Steps, ast.Step{Index: b.expr(depth)})
	}
	return path
}

func (b *builder) loop(depth int) ast.Expr {
	loop := &ast.For{Inside: b.inside(), Item: b.name(), Source: b.expr(depth), Value: b.expr(depth)}
	if b.upTo(1) == 1 {
		loop.Key, loop.ResultKey = b.name(), b.expr(depth)
	}
	if b.upTo(1) == 1 {
		loop.Filter = b.expr(depth)
	}
	return loop
}

func (b *builder) body(isParam bool) ast.Body {
	body := ast.Body{Inside: b.inside()}
	for range b.upTo(3) {
		switch {
		case isParam && b.upTo(1) == 1:
			body.Items = append(body.Items, &ast.Constraint{Trivia: b.trivia(), Rule: b.call(1), Message: pick(b, nil, b.string(1))})
		case b.rarely():
			body.Items = append(body.Items, &ast.Attribute{Trivia: b.trivia(), Name: ast.Name{Text: "count"}, IsSetting: true, Value: b.expr(1)})
		default:
			body.Items = append(body.Items, &ast.Attribute{Trivia: b.trivia(), Name: b.name(), Value: b.expr(3)})
		}
	}
	return body
}

func (b *builder) decl() ast.Decl {
	switch b.upTo(4) {
	case 0:
		return &ast.Let{Trivia: b.trivia(), Name: b.name(), Value: b.expr(4)}
	case 1:
		return &ast.Param{Trivia: b.trivia(), Name: b.name(), Type: ast.Name{Text: "json"}, Body: b.body(true)}
	case 2:
		return &ast.Output{Trivia: b.trivia(), Name: b.name(), Body: b.body(false)}
	case 3:
		return &ast.Attribute{Trivia: b.trivia(), Name: ast.Name{Text: "description"}, Value: b.string(0)}
	}
	r := &ast.Resource{Trivia: b.trivia(), Kind: pick(b, ast.Single, ast.Group, ast.Lookup), Name: b.name(), Body: b.body(false)}
	if b.rarely() {
		r.ComputedType = &ast.Paren{Inner: b.expr(1)}
	} else {
		r.Type, r.IsModule = pick(b, ast.Name{Text: "OS::Nova::2"}, b.name()), b.rarely()
	}
	return r
}

func TestAnyTreeSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := &builder{T: t}
		file := &ast.File{Decls: []ast.Decl{b.decl(), b.decl()}, Closing: b.lines()}
		if printed := checkRoundTrip(t, file); strings.Count(printed, "#") != b.comments {
			t.Fatalf("want %d comments in:\n%s", b.comments, printed)
		}
	})
}

func TestAnyStringSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := (&builder{T: t}).string(1)
		list := &ast.List{Items: []ast.Element{{Value: s}}}
		printed := checkRoundTrip(t, &ast.File{Decls: []ast.Decl{
			&ast.Let{Name: ast.Name{Text: "a"}, Value: s}, &ast.Let{Name: ast.Name{Text: "b"}, Value: list},
		}})
		if strings.ContainsAny(printed, "\r\x00\ufeff") {
			t.Fatalf("%q would not survive being read from a file", printed)
		}
	})
}
