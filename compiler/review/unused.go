package review

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// unusedParams reports the params that nothing reads. One that a parent passes
// is left out, since the parent would fail without it.
func (r *Reviewer) unusedParams(module *check.Module) diag.List {
	unused := slices.DeleteFunc(slices.Clone(module.Params.All), func(p *ast.Param) bool { return module.ReadsParam(p.Name.Text) })
	file := module.File.Source
	if len(unused) == 0 || r.standsForType(file.Path) {
		return nil
	}
	mentioned := map[string]bool{}
	// The tree lacks the parts of a Heat template that stackc has no use for.
	if document := r.env.Source(file.Path).Document; document != nil {
		addMentions(mentioned, document.Root)
	}
	var found diag.List
	for _, p := range unused {
		if !mentioned[p.Name.Text] && !r.isPassed(module, p.Name.Text) {
			d := found.Warnf(diag.UnusedParam, p.Name.At, "param %s is never used", p.Name.Text).WithHint("use it, or remove it")
			d.Private = check.Flag(p, "hidden") && p.Body.Attribute("default") != nil
		}
	}
	return found
}

// addMentions adds each name that a get_param or a Ref is given, even by a slip.
func addMentions(names map[string]bool, n *yamldoc.Node) {
	for _, item := range n.Items {
		addMentions(names, item)
	}
	for _, field := range n.Fields {
		if argument := field.Value; strings.HasPrefix(field.Key, "get") || field.Key == "Ref" {
			if len(argument.Items) > 0 {
				argument = argument.Items[0]
			}
			name, _ := argument.Text()
			names[name] = true
		}
		addMentions(names, field.Value)
	}
}

// standsForType reports whether a resource_registry maps a type to the template.
// Its params are then the type's properties, whether it needs them or not.
func (r *Reviewer) standsForType(path string) bool {
	base, target := filepath.Base(path), absolute(path)
	return slices.ContainsFunc(r.around(path), func(s *shelf) bool {
		return s.mapped()[[2]string{base, target}] || s.mapped()[[2]string{base, anyURL}]
	})
}

// isPassed reports whether a name is in a resource that may be a use of the
// template. A scaling group names it inside a property, so keys at any depth count.
func (r *Reviewer) isPassed(module *check.Module, name string) bool {
	path := module.File.Source.Path
	target := absolute(path)
	passes := func(u use) bool { return u.words[name] && u.parent != target }
	for _, s := range r.around(path) {
		if uses := s.usesOf(filepath.Base(path)); slices.ContainsFunc(uses[target], passes) || slices.ContainsFunc(uses[anyURL], passes) {
			return true
		}
	}
	// Where a param gives the type, only the properties tell which template is meant.
	fits := func(u use) bool {
		return passes(u) && hasMost(module.Params.Names, func(name string) bool { return u.words[name] })
	}
	return slices.ContainsFunc(r.near(path), func(s *shelf) bool { return slices.ContainsFunc(s.computedUses(name), fits) })
}

func hasMost(names []string, has func(string) bool) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(names), has)) < len(names)
}

// use is a resource, as far as it tells what it passes to a nested template.
type use struct {
	// words are its type, its property names and its constant strings.
	words          map[string]bool
	typeIsComputed bool
	// parent is the absolute path of the template that has it.
	parent string
}

func usesIn(module *check.Module) []use {
	if module == nil {
		return nil
	}
	var uses []use
	parent := absolute(module.File.Source.Path)
	for _, resource := range module.Resources.All {
		u := use{map[string]bool{resource.Type.Text: true}, resource.ComputedType != nil, parent}
		for _, item := range resource.Body.Items {
			if attr, ok := item.(*ast.Attribute); ok {
				u.words[attr.Name.Text] = true
				u.add(attr.Value)
			}
		}
		uses = append(uses, u)
	}
	return uses
}

func (u *use) add(e ast.Expr) {
	if text, ok := ast.ConstantText(e); ok {
		u.words[text] = true
	}
	if m, ok := e.(*ast.Map); ok {
		for _, entry := range m.Entries {
			key, _ := ast.ConstantText(entry.Key)
			_, isConstant := ast.ConstantText(entry.Value)
			u.typeIsComputed = u.typeIsComputed || key == "type" && !isConstant
		}
	}
	ast.EachChild(e, u.add)
}
