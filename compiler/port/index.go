package port

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// Heat replaces %index% in a member's finished properties, wherever the text came
// from. Where the group spells it, KDSL says ${index}. Text that may arrive from
// elsewhere, with any params, still needs @index_var.

// fileText returns what e reads if it is a get_file, and otherwise "".
func (p *porter) fileText(t *template, e ast.Expr) string {
	get, ok := e.(*ast.Call)
	if !ok || get.Name.Text != "get_file" {
		return ""
	}
	target, _ := ast.ConstantText(get.Args[0].Value)
	data, _ := p.result.ReadFile(filepath.Join(filepath.Dir(p.result.Files[t.slot].Path), target)) // a URL has none
	return string(data)
}

func properties(body *ast.Body) []*ast.Attribute {
	var found []*ast.Attribute
	for _, item := range body.Items {
		if attribute, ok := item.(*ast.Attribute); ok && !attribute.IsSetting {
			found = append(found, attribute)
		}
	}
	return found
}

// indexVar gives "" unless body is a group's and spells its variable out.
func indexVar(body *ast.Body) (variable string) {
	if setting := body.Setting("index_var"); setting != nil {
		variable, _ = ast.ConstantText(setting.Value)
	}
	return variable
}

// useIndex writes a group's index variable as index.
func useIndex(group *ast.Resource) {
	if variable := indexVar(&group.Body); variable != "" {
		for _, property := range properties(&group.Body) {
			property.Value = withIndex(property.Value, variable)
		}
	}
}

// dropIndexVar removes an @index_var that the author did not write, if no value
// that the group is ever given can hold the variable.
func (d *tidier) dropIndexVar(group *ast.Resource) {
	setting := group.Body.Setting("index_var")
	if setting.At == group.Name.At &&
		!slices.ContainsFunc(properties(&group.Body), func(a *ast.Attribute) bool { return d.mayCarry(a.Value, heat.DefaultIndexVar) }) {
		group.Body.Items = slices.DeleteFunc(group.Body.Items, func(item ast.Item) bool { return item == ast.Item(setting) })
	}
}

// indexSign is what a function needs among its arguments to put the default variable together.
const indexSign = "%"

// mayCarry reports whether text that holds piece may reach the value of e.
func (d *tidier) mayCarry(e ast.Expr, piece string) bool {
	found := false
	switch e := e.(type) {
	case *ast.Literal, *ast.Omit, *ast.Unary, *ast.Binary:
		return false
	case *ast.Ident:
		return !isIndex(e) && d.resources[e.Name] == nil
	case *ast.Conditional:
		return d.mayCarry(e.Then, piece) || d.mayCarry(e.Else, piece)
	case *ast.Path:
		return d.pathMayCarry(e)
	case *ast.String:
		if len(e.Parts) > 1 {
			piece = indexSign
		}
		found = slices.ContainsFunc(e.Parts, func(part ast.StringPart) bool { return strings.Contains(part.Text, piece) })
	case *ast.Call:
		return d.callMayCarry(e, piece)
	}
	ast.EachChild(e, func(child ast.Expr) { found = found || d.mayCarry(child, piece) })
	return found
}

func (d *tidier) pathMayCarry(p *ast.Path) bool {
	if name, ok := pathFrom("param", p); ok && d.params[name] != nil {
		kind := d.kindOf(p)
		return kind != value.NumberKind && kind != value.BoolKind && !d.allowsOnlyPlainText(d.params[name])
	}
	if _, ok := pathFrom("stack", p); ok {
		return false
	}
	// The cloud makes up an id, but a module may give any text for its own.
	r, steps := resourceAt(d.template, p)
	return r == nil || len(steps) != 1 || steps[0].Name != schema.ID || d.typeOf(d.template, r) == nil
}

func (d *tidier) allowsOnlyPlainText(param *ast.Param) bool {
	return slices.ContainsFunc(param.Body.Items, func(item ast.Item) bool {
		c, ok := item.(*ast.Constraint)
		return ok && c.Rule.Name.Text == "allowed_values" && !d.mayCarry(c.Rule.Args[0].Value, indexSign)
	})
}

func (d *tidier) callMayCarry(c *ast.Call, piece string) bool {
	switch c.Name.Text {
	case "get_file":
		target, _ := ast.ConstantText(c.Args[0].Value)
		return environment.IsURL(target) || strings.Contains(d.fileText(d.template, c), piece)
	case "get_attr", "get_resource", "get_refs", "resource_facade", "unsupported":
		return true
	}
	if params := replaceParams(c); params != nil {
		if template, ok := ast.ConstantText(c.Args[0].Value); ok {
			return strings.Contains(d.withoutKeys(template, params), indexSign) ||
				slices.ContainsFunc(params.Entries, func(entry ast.MapEntry) bool { return d.mayCarry(entry.Value, indexSign) })
		}
	}
	return slices.ContainsFunc(c.Args, func(arg ast.Element) bool { return d.mayCarry(arg.Value, indexSign) })
}

// withoutKeys returns the text of a template that a str_replace lets through.
func (d *tidier) withoutKeys(template string, params *ast.Map) string {
	var blanks []value.Entry
	for _, key := range keysOf(params) {
		blanks = append(blanks, value.Entry{Key: key, Value: value.String("")})
	}
	rest, err := d.env.Functions["str_replace"].Apply(function.Call{Args: []value.Value{value.String(template), value.Map(blanks...)}})
	if err != nil {
		return template
	}
	return rest.Text()
}

// replaceParams returns the map of a str_replace that writes it out, or nil.
func replaceParams(e ast.Expr) *ast.Map {
	replace, ok := e.(*ast.Call)
	if !ok || !strings.HasPrefix(replace.Name.Text, "str_replace") {
		return nil
	}
	params, _ := replace.Args[1].Value.(*ast.Map)
	return params
}

func keysOf(m *ast.Map) []string {
	keys := make([]string, len(m.Entries))
	for i, entry := range m.Entries {
		keys[i], _ = ast.ConstantText(entry.Key)
	}
	return keys
}

// withIndex replaces the variable in the text that reaches the value of e as it
// is. A function that looks at its arguments sees the variable, as in Heat.
func withIndex(e ast.Expr, variable string) ast.Expr {
	inside := func(child ast.Expr) ast.Expr { return withIndex(child, variable) }
	switch e := e.(type) {
	case *ast.String:
		return stringWithIndex(e, variable)
	case *ast.List, *ast.Map:
		return mapChildren(e, inside)
	case *ast.Conditional:
		return &ast.Conditional{Pos: e.Pos, Condition: e.Condition, Then: inside(e.Then), Else: inside(e.Else)}
	case *ast.Call:
		if replaceParams(e) != nil {
			return replaceWithIndex(e, variable)
		}
		if slices.Contains([]string{"list_join", "list_concat", "map_merge"}, e.Name.Text) {
			return mapChildren(e, inside)
		}
	}
	return e
}

func stringWithIndex(s *ast.String, variable string) ast.Expr {
	written, _ := s.Constant()
	switch {
	case !strings.Contains(written, variable):
		return s
	case strings.Contains(written, "\n"):
		return replaceWithIndex(call("str_replace", s.At, s, &ast.Map{Pos: s.Pos}), variable)
	}
	interpolated := &ast.String{Pos: s.Pos}
	for i, between := range strings.Split(written, variable) {
		if i > 0 {
			appendValue(interpolated, &ast.Ident{Pos: s.Pos, Name: "index"})
		}
		appendText(interpolated, between)
	}
	return interpolated
}

// replaceWithIndex makes the variable one more key of a str_replace, unless
// another key would take a piece out of it first.
func replaceWithIndex(replace *ast.Call, variable string) ast.Expr {
	params := withIndex(replaceParams(replace), variable).(*ast.Map)
	for i, entry := range params.Entries {
		// str_replace makes text of a number by itself.
		if s, ok := entry.Value.(*ast.String); ok && len(s.Parts) == 1 && isIndex(s.Parts[0].Expr) {
			params.Entries[i].Value = s.Parts[0].Expr
		}
	}
	template, _ := ast.ConstantText(replace.Args[0].Value)
	overlaps := func(key string) bool { return strings.Contains(variable, key) || strings.Contains(key, variable) }
	if strings.Contains(template, variable) && !slices.ContainsFunc(keysOf(params), overlaps) {
		end := ast.Pos{At: params.At.File.Range(int(params.At.End), int(params.At.End))}
		params.Entries = append(params.Entries, ast.MapEntry{Key: text(variable, end.At), Value: &ast.Ident{Pos: end, Name: "index"}})
	}
	return call(replace.Name.Text, replace.At, replace.Args[0].Value, params)
}

func isIndex(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && name.Name == "index" && !name.Quoted
}
