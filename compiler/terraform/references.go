package terraform

import (
	"iter"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
)

// nameAt returns the name at a position in a path, or "".
func nameAt(path hcl.Traversal, position int) string {
	if position < len(path) {
		if attr, ok := path[position].(hcl.TraverseAttr); ok {
			return attr.Name
		}
	}
	return ""
}

// holder returns the type of a variable from which a key takes an item.
func holder(key, item cty.Type) cty.Type {
	if key == cty.Number {
		return cty.List(item)
	}
	return cty.Map(item)
}

// stepKey returns the key or the position that a step of a path names.
func stepKey(step hcl.Traverser) cty.Value {
	if attr, ok := step.(hcl.TraverseAttr); ok {
		return cty.StringVal(attr.Name)
	}
	return step.(hcl.TraverseIndex).Key
}

func (s scope) reference(path hcl.Traversal, expected cty.Type) term {
	root, second := path.RootName(), nameAt(path, 1)
	at := s.span(path[:min(2, len(path))].SourceRange())
	if t, ok := s.find(root); ok {
		return s.traverse(t, path[1:])
	}
	if t, ok := s.find(root + "." + second); ok {
		return s.traverse(t, path[2:])
	}
	switch {
	case second == "":
		return bad(s.problems.Errorf(diag.UnknownName, at, "%s alone names nothing", root).WithHint("write var.%s for a variable, or put text in quotes", root))
	case root == "var":
		for _, step := range slices.Backward(path[2:]) {
			expected = holder(stepKey(step).Type(), expected)
		}
		return s.traverse(s.variable(second, expected, at), path[2:])
	case root == "local":
		if l := s.locals[second]; l != nil {
			return s.traverse(l.reference(at), path[2:])
		}
		return s.unknown(at, "local."+second, second, maps.Keys(s.locals))
	case root == "count" || root == "each":
		return bad(s.problems.Errorf(diag.UnknownName, at, "there is no %s here", at.Text()).
			WithHint("a resource with count has count.index, and one with for_each has each.key and each.value"))
	case root == "path":
		return bad(s.refuse(at, "path.%s can be ported only at the start of the path in file(...)", second).WithHint("use a variable for the folder"))
	case root == "terraform" || root == "self" || root == "module":
		return bad(s.refuse(at, "%s.%s cannot be ported", root, second).WithHint("use a variable in its place"))
	}
	r, rest := s.target(path, at)
	if r == nil {
		return bad(nil)
	}
	return s.traverse(r.reference(), rest)
}

func (s scope) unknown(at source.Range, address, name string, choices iter.Seq[string]) term {
	d := s.problems.Errorf(diag.UnknownName, at, "%s is not declared", address)
	if near := s.nearest(name, choices); near != "" {
		return bad(d.WithHint("did you mean %q?", near))
	}
	return bad(d.WithHint("declare it; if it is in another file, port the whole folder"))
}

// nearest finds what a name is a slip for, in the first few searches only: each reads every name.
func (m *module) nearest(name string, choices iter.Seq[string]) string {
	const mostSearches = 50
	if m.searches++; m.searches > mostSearches {
		return ""
	}
	return diag.Nearest(name, slices.Sorted(choices))
}

// target returns the resource that a path starts with, and the rest of the path.
// It is nil if that has been reported.
func (s scope) target(path hcl.Traversal, at source.Range) (*resource, hcl.Traversal) {
	address, length := path.RootName()+"."+nameAt(path, 1), 2
	if path.RootName() == "data" {
		address, length = address+"."+nameAt(path, 2), 3
	}
	r := s.resources[address]
	if _, isDeclared := s.declared[address]; !isDeclared || length > len(path) {
		s.unknown(at, address, address, maps.Keys(s.resources))
		return nil, nil
	}
	return r, path[length:]
}

func (s scope) traverse(t term, steps hcl.Traversal) term {
	for _, step := range steps {
		at := s.span(step.SourceRange())
		t.at = at
		t = s.part(t, s.constant(stepKey(step), at))
	}
	return t
}

// part lowers whole[key].
func (s scope) part(whole, key term) term {
	name, isNamed := key.constantText()
	switch {
	case whole.isBad() || key.isBad():
		return bad(nil)
	case whole.isGroup && isSequence(whole.ty) && name == "count":
		return s.length(whole)
	case whole.isGroup && isSequence(whole.ty) && syntax.IsIdentifier(name):
		return bad(s.problems.Errorf(diag.WrongType, key.at, "this resource has a count, so it has no single %s", name).
			WithHint("write [0].%s for the first, or [*].%[1]s for all", name))
	case whole.resource != nil && !whole.isGroup:
		return s.resourceAttribute(whole, key)
	case whole.ty.IsSetType(), whole.ty == maybeSet:
		return s.unordered(whole)
	case isSequence(whole.ty):
		key, isNamed = s.convert(key, cty.Number), false
	case isMapping(whole.ty):
		key = s.convert(key, cty.String)
		name, isNamed = key.constantText()
	case whole.ty != anyType:
		return bad(s.problems.Errorf(diag.WrongType, whole.at, "%s has no parts", noun(whole.ty)).WithHint("if it comes from a variable, declare that variable's type"))
	}
	next := ast.Step{Index: key.expr}
	if isNamed && syntax.IsIdentifier(name) && !whole.isGroup {
		next = ast.Step{Name: name}
	}
	t := itemOf(whole, step(whole, next))
	if position, ok := key.expr.(*ast.Literal); ok && whole.ty.IsTupleType() {
		t.ty, _ = partType(whole.ty, int(position.Value.Int()), "")
	} else if isNamed {
		t.ty, _ = partType(whole.ty, 0, name)
	}
	return t
}

func (s scope) resourceAttribute(whole, key term) term {
	name, isNamed := key.constantText()
	if !isNamed {
		return bad(s.problems.Errorf(diag.WrongType, key.at, "this resource has no count or for_each, so it has no members").WithHint("name an attribute directly after it"))
	}
	attributes := whole.resource.kind.attributes
	if attributes[name] == "" {
		return bad(s.refuse(key.at, "the attribute %s of %s cannot be ported", name, whole.resource.block.Labels[0]).
			WithHint("%s", diag.Choices(slices.Sorted(maps.Keys(attributes)), "attributes that can")))
	}
	return fresh(step(whole, ast.Step{Name: attributes[name]}), cty.String)
}
