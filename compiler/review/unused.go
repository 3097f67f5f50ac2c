package review

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/source"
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
	needed := r.passedTo(file.Path)
	if !source.IsKDSL(file.Path) {
		// The tree lacks the parts of a Heat template that stackc has no use for.
		if document, _ := yamldoc.ParseTemplate(file); document != nil {
			addMentions(needed, document.Root)
		}
	}
	var found diag.List
	for _, p := range unused {
		if !needed[p.Name.Text] {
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
	target := absolute(path)
	for _, file := range r.around(path, heat.Environment) {
		for _, template := range file.settings().Templates() {
			if filepath.Base(template.Path) == filepath.Base(path) && absolute(template.Path) == target {
				return true
			}
		}
	}
	return false
}

// passedTo returns the keys in every resource that names the template at path.
// A scaling group names it inside a property, so keys at any depth count.
func (r *Reviewer) passedTo(path string) map[string]bool {
	passed, base, target := map[string]bool{}, filepath.Base(path), absolute(path)
	for _, parent := range r.around(path, heat.Template) {
		if !strings.Contains(parent.text, base) || parent.module() == nil {
			continue
		}
		isTarget := func(text string) bool {
			return strings.HasSuffix(text, base) && (text == target || filepath.Join(filepath.Dir(parent.absolute), text) == target)
		}
		for _, resource := range parent.module().Resources.All {
			// A computed type may be any file that the parent names.
			if words := wordsIn(resource); resource.ComputedType != nil || slices.ContainsFunc(words, isTarget) {
				for _, word := range words {
					passed[word] = true
				}
			}
		}
	}
	return passed
}

// wordsIn returns the type, the property names and the constant strings of a resource.
func wordsIn(resource *ast.Resource) []string {
	words := []string{resource.Type.Text}
	var visit func(ast.Expr)
	visit = func(e ast.Expr) {
		if text, ok := ast.ConstantText(e); ok {
			words = append(words, text)
		}
		ast.EachChild(e, visit)
	}
	for _, item := range resource.Body.Items {
		if attr, ok := item.(*ast.Attribute); ok {
			words = append(words, attr.Name.Text)
			visit(attr.Value)
		}
	}
	return words
}
