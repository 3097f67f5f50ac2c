package port

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// Lowering reads with get_resource, get_refs, or_null and pluck, which have Heat's
// meaning for any value. A plain path takes their place where the templates show
// that it comes to the same.

// maxHops bounds how many outputs and values a path is followed through.
const maxHops = 6

// flatten makes one path of a path whose root has become one. A group's list of
// values is closed first, or the rest would apply to each member.
func (d *tidier) flatten(p *ast.Path) ast.Expr {
	inner, ok := p.Root.(*ast.Path)
	if !ok {
		return p
	}
	if d.isOnAllMembers(inner) {
		return &ast.Path{Pos: p.Pos, Root: &ast.Paren{Pos: inner.Pos, Inner: inner}, Steps: p.Steps}
	}
	return &ast.Path{Pos: p.Pos, Root: inner.Root, Steps: slices.Concat(inner.Steps, p.Steps)}
}

// isOnAllMembers counts a module's resource.NAME, which may be a group.
func (d *tidier) isOnAllMembers(p *ast.Path) bool {
	root, ok := p.Root.(*ast.Ident)
	return ok && d.resources[root.Name] != nil && d.resources[root.Name].Kind == ast.Group && p.Steps[0].Index == nil ||
		slices.ContainsFunc(p.Steps, func(s ast.Step) bool { return strings.HasPrefix(s.Name, "resource.") })
}

func (d *tidier) step(from ast.Expr, name string, pos ast.Pos) ast.Expr {
	return d.flatten(&ast.Path{Pos: pos, Root: from, Steps: []ast.Step{{Pos: pos, Name: name}}})
}

// resourceAt returns the resource, or the group of the member, from which a path
// starts, and the steps that are taken from it.
func resourceAt(t *template, p *ast.Path) (*ast.Resource, []ast.Step) {
	root, ok := p.Root.(*ast.Ident)
	if !ok || !root.Quoted && (root.Name == "param" || root.Name == "stack") {
		return nil, nil
	}
	r := t.resources[root.Name]
	if r != nil && r.Kind == ast.Group && p.Steps[0].Index != nil {
		return r, p.Steps[1:]
	}
	return r, p.Steps
}

// plainID gives .id for the id of a module that has no output of that name, or nil.
// One that an environment chooses may be another tomorrow.
func (d *tidier) plainID(get *ast.Call) ast.Expr {
	var r *ast.Resource
	switch of := get.Args[0].Value.(type) {
	case *ast.Ident:
		if r = d.resources[of.Name]; r != nil && (r.Kind == ast.Group) != (get.Name.Text == "get_refs") {
			return nil
		}
	case *ast.Path:
		if group, steps := resourceAt(d.template, of); len(steps) == 0 {
			r = group
		}
	}
	if r == nil || !r.IsModule || d.original.settings.Maps(r.Type.Text) {
		return nil
	}
	if module := d.moduleOf(d.template, r); module == nil || module.outputs[schema.ID] != nil {
		return nil
	}
	return d.step(get.Args[0].Value, schema.ID, get.Pos)
}

// plainKey gives .key for a pluck from what is meant to be a map, or nil. Should
// that be a list after all, the port reports it.
func (d *tidier) plainKey(pluck *ast.Call) ast.Expr {
	from := pluck.Args[0].Value
	key, _ := ast.ConstantText(pluck.Args[1].Value)
	item, isName := from.(*ast.Ident)
	if _, isMap := d.likelyValue(from).(*ast.Map); !isMap && (!isName || d.lets[item.Name] != nil) {
		return nil
	}
	return d.step(from, key, pluck.Pos)
}

// likelyValue follows a path into a param's default. It gives nil if that fails.
func (d *tidier) likelyValue(e ast.Expr) ast.Expr {
	p, ok := e.(*ast.Path)
	if !ok {
		return e
	}
	name, ok := pathFrom("param", &ast.Path{Root: p.Root, Steps: p.Steps[:1]})
	if !ok || d.params[name] == nil || d.params[name].Body.Attribute("default") == nil {
		return nil
	}
	e = d.params[name].Body.Attribute("default").Value
	for _, s := range p.Steps[1:] {
		e = writtenPart(e, s)
	}
	return e
}

// writtenPart returns what a step finds in a list or a map that is written out, or nil.
func writtenPart(e ast.Expr, s ast.Step) ast.Expr {
	switch e := e.(type) {
	case *ast.Map:
		if i := slices.Index(keysOf(e), s.Name); i >= 0 && s.Index == nil && !mayOmit(e.Entries[i].Value) {
			return e.Entries[i].Value
		}
	case *ast.List:
		if i, ok := position(s, int64(len(e.Items))); ok && !slices.ContainsFunc(e.Items, func(item ast.Element) bool { return mayOmit(item.Value) }) {
			return e.Items[i].Value
		}
	}
	return nil
}

func position(s ast.Step, length int64) (int64, bool) {
	index, ok := s.Index.(*ast.Literal)
	if !ok {
		return 0, false
	}
	return index.Value.Int(), index.Value.IsInt() && index.Value.Int() >= 0 && index.Value.Int() < length
}

func mayOmit(e ast.Expr) bool {
	if choice, ok := e.(*ast.Conditional); ok {
		return mayOmit(choice.Then) || mayOmit(choice.Else)
	}
	_, omits := e.(*ast.Omit)
	return omits
}

// leadsSomewhere reports whether, with any params, the steps from e in t and those
// that e ends in each find a part, until they reach null or what the cloud says.
func (p *porter) leadsSomewhere(t *template, e ast.Expr, steps []ast.Step, hops int) bool {
	switch e := e.(type) {
	case *ast.Literal:
		return e.Value.IsNull()
	case *ast.Conditional:
		return p.leadsSomewhere(t, e.Then, steps, hops) && p.leadsSomewhere(t, e.Else, steps, hops)
	case *ast.Map, *ast.List:
		part := writtenPart(e, steps[0])
		return part != nil && (len(steps) == 1 || p.leadsSomewhere(t, part, steps[1:], hops))
	case *ast.Call:
		return e.Name.Text == "or_null" && p.leadsSomewhere(t, e.Args[0].Value, steps, hops)
	case *ast.Path:
		r, own := resourceAt(t, e)
		if r == nil {
			return len(steps) == 0 && isMemberID(t, e)
		}
		// Further steps apply to the list of the members' values, whose length varies.
		onList := r.Kind == ast.Group && len(own) == len(e.Steps) && len(steps) > 0
		return !onList && hops > 0 && p.attributeLeadsSomewhere(t, r, slices.Concat(own, steps), hops-1)
	}
	return false
}

// isMemberID reports whether p is (group.id)[n], for a position within a fixed count.
func isMemberID(t *template, p *ast.Path) bool {
	var whole ast.Expr
	if ids, ok := ast.Unparen(p.Root).(*ast.Path); ok && len(ids.Steps) == 1 {
		whole = ids.Root
	} else if refs, ok := p.Root.(*ast.Call); ok && refs.Name.Text == "get_refs" {
		whole = refs.Args[0].Value
	}
	name, ok := whole.(*ast.Ident)
	if !ok || len(p.Steps) != 1 || t.resources[name.Name] == nil || t.resources[name.Name].Body.Setting("count") == nil {
		return false
	}
	count, ok := t.resources[name.Name].Body.Setting("count").Value.(*ast.Literal)
	if ok {
		_, ok = position(p.Steps[0], count.Value.Int())
	}
	return ok
}

// attributeLeadsSomewhere is leadsSomewhere for steps that start with an attribute of r.
func (p *porter) attributeLeadsSomewhere(t *template, r *ast.Resource, steps []ast.Step, hops int) bool {
	if len(steps) <= 1 {
		return true
	}
	name, rest := steps[0].Name, steps[1:]
	written := func(in *template, body *ast.Body) bool {
		return body.Attribute("value") != nil && p.leadsSomewhere(in, body.Attribute("value").Value, rest, hops)
	}
	if module := p.moduleOf(t, r); module != nil {
		if inner, ok := strings.CutPrefix(name, "resource."); ok && module.resources[inner] != nil {
			return p.attributeLeadsSomewhere(module, module.resources[inner], rest, hops)
		}
		return module.outputs[name] != nil && written(module, &module.outputs[name].Body)
	}
	switch schemaType := p.typeOf(t, r); {
	case schemaType == nil:
		return !r.IsModule && r.ComputedType == nil
	case schemaType.Role == schema.Constant:
		return name == "value" && written(t, &r.Body)
	default:
		return !entersText(schemaType.Attribute(name), len(rest))
	}
}

// entersText reports whether one of so many steps from an attribute starts at a string.
func entersText(attribute *schema.Attribute, steps int) bool {
	return attribute != nil && steps > 0 && (attribute.Type.Kind() == value.StringKind || entersText(attribute.Items, steps-1))
}
