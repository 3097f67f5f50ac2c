package port

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/heat"
)

// Heat replaces %index% in a member's finished properties, wherever the text came
// from. Where the group spells it, KDSL says ${index}. Only text that arrives
// from elsewhere still needs @index_var.

// carriers holds text that may reach a group from outside it.
type carriers struct {
	// given holds what the environment gives each param.
	given map[string]string
	// passed holds all the text that a resource may hand to a module or to
	// another resource.
	passed map[passage]bool
}

// passage is text with the variable of the group that it is in, which does not
// get past that group.
type passage struct{ text, replaced string }

func (p *porter) findCarriers() carriers {
	c := carriers{given: map[string]string{}, passed: map[passage]bool{}}
	for _, values := range []map[string]compiler.Given{p.original.settings.Parameters, p.original.settings.Defaults, p.original.params} {
		for name, given := range values {
			c.given[name] += string(given.Value.JSON())
		}
	}
	for _, t := range p.templates {
		params := paramsOf(t.tree)
		for _, decl := range t.tree.Decls {
			_, isResource := decl.(*ast.Resource)
			if _, isOutput := decl.(*ast.Output); !isResource && !isOutput {
				continue
			}
			own := indexVar(bodyOf(decl))
			for _, property := range properties(bodyOf(decl)) {
				p.eachText(t, params, c, property.Value, func(s string) { c.passed[passage{s, own}] = true })
			}
		}
	}
	return c
}

// eachText visits the text that e holds or reads, as far as one template tells.
func (p *porter) eachText(t *template, params map[string]*ast.Param, c carriers, e ast.Expr, visit func(string)) {
	if s, ok := e.(*ast.String); ok {
		for _, part := range s.Parts {
			visit(part.Text)
		}
	}
	if name, ok := pathFrom("param", e); ok && params[name] != nil {
		visit(c.given[name])
		// A description may ask for the variable where the default lacks it.
		visit(params[name].At.Text())
	}
	visit(p.fileText(t, e))
	ast.EachChild(e, func(child ast.Expr) { p.eachText(t, params, c, child, visit) })
}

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

func paramsOf(file *ast.File) map[string]*ast.Param {
	params := map[string]*ast.Param{}
	for _, decl := range file.Decls {
		if param, ok := decl.(*ast.Param); ok {
			params[param.Name.Text] = param
		}
	}
	return params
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

// useIndex writes a group's index variable as index, and drops @index_var unless
// the variable may still turn up.
func (d *tidier) useIndex(group *ast.Resource, c carriers) {
	variable := indexVar(&group.Body)
	if variable == "" {
		return
	}
	// The default variable, left for a group further in, is an error without @index_var.
	holdsVariable := func(s string) bool { return strings.Contains(s, variable) || strings.Contains(s, heat.DefaultIndexVar) }
	needed, readsOthers := false, d.template != d.templates[0]
	for _, property := range properties(&group.Body) {
		property.Value = withIndex(property.Value, variable)
		d.eachText(d.template, d.params, c, withoutReplaced(property.Value, variable), func(s string) { needed = needed || holdsVariable(s) })
		readsOthers = readsOthers || contains(property.Value, func(e ast.Expr) bool {
			name, ok := e.(*ast.Ident)
			return ok && d.resources[name.Name] != nil
		})
	}
	for p := range c.passed {
		needed = needed || readsOthers && holdsVariable(strings.ReplaceAll(p.text, p.replaced, ""))
	}
	if !needed {
		setting := ast.Item(group.Body.Setting("index_var"))
		group.Body.Items = slices.DeleteFunc(group.Body.Items, func(item ast.Item) bool { return item == setting })
	}
}

// withoutReplaced drops the template of each str_replace that has the variable as
// a key, since none of it gets through.
func withoutReplaced(e ast.Expr, variable string) ast.Expr {
	return rewrite(e, func(e ast.Expr) ast.Expr {
		params := replaceParams(e)
		if params == nil || !slices.Contains(keysOf(params), variable) {
			return e
		}
		values := &ast.List{}
		for _, entry := range params.Entries {
			values.Items = append(values.Items, ast.Element{Value: entry.Value})
		}
		return values
	})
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
