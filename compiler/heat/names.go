package heat

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// symbol is a parameter, a resource, a condition or a mapping.
type symbol struct {
	yamldoc.Field
	// name is the Key, unless something of another kind has that name in KDSL.
	name string
	// broken is set if an error keeps the declaration out of the tree.
	broken bool
}

func (s *symbol) declared() ast.Name { return name(s.name, s.KeyAt) }

// namespace is one section of a template.
type namespace struct {
	noun    string
	order   []string
	symbols map[string]*symbol
}

// declare reads every name first, since a section may use those of a later one.
func (l *lowerer) declare(root *yamldoc.Node) {
	l.params = l.namespace(root, "parameter")
	l.resources = l.namespace(root, "resource")
	l.conditions = l.namespace(root, "condition")
	l.mappings = l.namespace(root, "mapping")

	for _, key := range l.params.order {
		s := l.params.symbols[key]
		s.broken = l.paramType(s) == ""
	}
	for _, key := range l.resources.order {
		s := l.resources.symbols[key]
		l.taken[key], s.broken = true, l.typeNode(s) == nil
		if param := l.params.symbols[key]; param != nil {
			l.problems.Errorf(diag.Duplicate, s.KeyAt, "%q is the name of both a resource and a parameter", key).
				WithRelated(param.KeyAt, "the parameter").WithHint("rename one of them")
		}
	}
	for _, names := range []namespace{l.conditions, l.mappings} {
		for _, key := range names.order {
			s := names.symbols[key]
			s.name = l.unused(key, "_"+names.noun)
			l.taken[s.name] = true
		}
	}
}

func (l *lowerer) namespace(root *yamldoc.Node, noun string) namespace {
	names := namespace{noun: noun, symbols: map[string]*symbol{}}
	section := l.version.spell(noun + "s")
	if !slices.Contains(l.version.sections(), section) {
		return names
	}
	if n := root.Get(section); !n.IsNull() && n.Kind() != value.MapKind {
		l.file.Incomplete = true
	}
	for _, field := range l.shape.Fields(root.Get(section), section) {
		names.order = append(names.order, field.Key)
		names.symbols[field.Key] = &symbol{Field: field, name: field.Key}
	}
	return names
}

// unused returns wanted, with as many suffixes as it needs to be a name of its own.
func (l *lowerer) unused(wanted, suffix string) string {
	for l.taken[wanted] {
		wanted += suffix
	}
	return wanted
}

// find returns what a name refers to. It gives nil for one that has been reported.
func (l *lowerer) find(names namespace, n *yamldoc.Node) *symbol {
	key, ok := n.Text()
	s := names.symbols[key]
	switch {
	case !ok:
		l.errorf(n.At, "the name of a %s must be a string, not %s", names.noun, n.Kind()).
			WithHint("write the name, in quotes if it looks like a number or a bool")
		return nil
	case s == nil && !l.file.Incomplete:
		code := diag.UnknownName
		if names.noun == l.params.noun {
			code = diag.UnknownParam
		}
		l.problems.Errorf(code, n.At, "the template has no %s %q", names.noun, key).WithHint("%s", l.suggest(names, key))
	case s != nil && s.broken:
		return nil
	}
	return s
}

func (l *lowerer) suggest(names namespace, key string) string {
	switch {
	case names.noun == l.resources.noun && l.params.symbols[key] != nil:
		return "it is a parameter: read it with get_param"
	case names.noun == l.params.noun && l.resources.symbols[key] != nil:
		return "it is a resource: use get_resource or get_attr"
	case len(l.problems) > diag.MaxSuggestions:
		return ""
	}
	return diag.Suggest(key, names.order, names.noun+"s")
}

// use returns a reference to a resource, a condition or a mapping.
func (l *lowerer) use(s *symbol, at source.Range) *ast.Ident {
	return &ast.Ident{Pos: pos(at), Name: s.name, Quoted: format.IsReserved(s.name)}
}
