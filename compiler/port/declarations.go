package port

import (
	"path/filepath"
	"strings"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/param"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// declarations are those of one template, by name.
type declarations struct {
	params    map[string]*ast.Param
	lets      map[string]*ast.Let
	resources map[string]*ast.Resource
	outputs   map[string]*ast.Output
}

func declarationsOf(file *ast.File) declarations {
	d := declarations{map[string]*ast.Param{}, map[string]*ast.Let{}, map[string]*ast.Resource{}, map[string]*ast.Output{}}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.Param:
			d.params[decl.Name.Text] = decl
		case *ast.Let:
			d.lets[decl.Name.Text] = decl
		case *ast.Resource:
			d.resources[decl.Name.Text] = decl
		case *ast.Output:
			d.outputs[decl.Name.Text] = decl
		}
	}
	return d
}

// typeOf returns the type of a resource of t, or nil if it is a module or not known.
func (p *porter) typeOf(t *template, r *ast.Resource) *schema.Type {
	target, isTemplate := p.original.settings.Inside(t.from).Resolve(r.Type.Text, []string{r.Name.Text})
	if isTemplate || r.IsModule || r.ComputedType != nil {
		return nil
	}
	return p.env.Types.Type(target)
}

// moduleOf returns the template that a resource of t stands for, or nil.
func (p *porter) moduleOf(t *template, r *ast.Resource) *template {
	if target, isTemplate := p.original.settings.Inside(t.from).Resolve(r.Type.Text, []string{r.Name.Text}); isTemplate {
		return p.byPort[p.layout.placed[placement{absolute(target), compiler.Extension}]]
	}
	if !r.IsModule {
		return nil
	}
	return p.byPort[filepath.Join(filepath.Dir(p.result.Files[t.slot].Path), r.Type.Text)]
}

// spellAsType writes a param's default and allowed values as what they become:
// 3 for the number "3", and a list for "22,80".
func spellAsType(decl *ast.Param) {
	t := param.Type(decl.Type.Text)
	for _, item := range decl.Body.Items {
		switch item := item.(type) {
		case *ast.Attribute:
			if item.Name.Text == "default" {
				item.Value = converted(item.Value, t)
			}
		case *ast.Constraint:
			if item.Rule.Name.Text == "allowed_values" && t != param.List {
				item.Rule.Args[0].Value = mapChildren(item.Rule.Args[0].Value, func(e ast.Expr) ast.Expr { return converted(e, t) })
			}
		}
	}
}

func converted(e ast.Expr, t param.Type) ast.Expr {
	var written value.Value
	if literal, ok := e.(*ast.Literal); ok {
		written = literal.Value
	} else if text, ok := ast.ConstantText(e); ok {
		written = value.String(text)
	}
	v, err := t.Convert(written)
	if written.IsNull() || err != nil || v.IsNull() || v.Kind() == written.Kind() {
		return e
	}
	return spelt(v, e.Range())
}

func spelt(v value.Value, at source.Range) ast.Expr {
	pos := ast.Pos{At: at}
	switch v.Kind() {
	case value.StringKind:
		return text(v.Text(), at)
	case value.ListKind:
		list := &ast.List{Pos: pos}
		for _, item := range v.Items() {
			list.Items = append(list.Items, ast.Element{Value: spelt(item, at)})
		}
		return list
	case value.MapKind:
		m := &ast.Map{Pos: pos}
		for key, item := range v.All() {
			m.Entries = append(m.Entries, ast.MapEntry{Key: text(key, at), Value: spelt(item, at)})
		}
		return m
	}
	return &ast.Literal{Pos: pos, Value: v}
}

// wrapDescription breaks the long lines that YAML's folding makes, and drops the
// newline that it leaves after a single line of prose.
func wrapDescription(decl ast.Decl) {
	description, _ := decl.(*ast.Attribute)
	if _, isResource := decl.(*ast.Resource); !isResource && bodyOf(decl) != nil {
		description = bodyOf(decl).Attribute("description")
	}
	if description == nil {
		return
	}
	prose, _ := ast.ConstantText(description.Value)
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSpace(prose), "\n") {
		if indent := strings.TrimSuffix(line, strings.TrimLeft(line, " \t")); len(line) > proseWidth {
			lines = append(lines, wrap(indent, line)...)
		} else {
			lines = append(lines, line)
		}
	}
	if len(lines) > 1 {
		lines = append(lines, "")
	}
	description.Value = text(strings.Join(lines, "\n"), description.Value.Range())
}
