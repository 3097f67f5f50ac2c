package environment

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// maxChain is how many mappings may follow one another before they count as a loop.
const maxChain = 32

// mapping is one entry of a resource_registry.
type mapping struct {
	// scope is the path of resource names to which the entry is limited, if any.
	scope []string
	// from is a type name, which may end in *, or a URL.
	from, to   string
	isTemplate bool
	// at is where to is spelt, and baseAt where the base_url is that it starts from.
	at, baseAt source.Range
}

// stock holds the aliases that a Heat installation comes with.
var stock = [...]mapping{
	{from: "OS::Quantum*", to: "OS::Neutron*"},
	{from: "OS::Metering::Alarm", to: "OS::Aodh::Alarm"},
	{from: "OS::Ceilometer::Alarm", to: "OS::Aodh::Alarm"},
	{from: "OS::Ceilometer::CombinationAlarm", to: "OS::Aodh::CombinationAlarm"},
	{from: "OS::Ceilometer::Gnocchi*", to: "OS::Aodh::Gnocchi*"},
}

// Resolve returns what a type name or a URL stands for: a type name, or a
// template's path or URL. names is the resource's own name, after those of the
// nested templates around it. A nil Environment has only Heat's stock aliases.
func (e *Environment) Resolve(typeName string, names []string) (target string, isTemplate bool) {
	target, isTemplate, _ = e.follow(typeName, names)
	return target, isTemplate
}

// Maps reports whether the registry has an entry for a type name or a URL.
func (e *Environment) Maps(name string) bool {
	return slices.ContainsFunc(e.registry, func(m mapping) bool { return m.matches(name) })
}

// MayResolve reports whether what a resource's type stands for passes a test in any
// template, however that is nested.
func (e *Environment) MayResolve(typeName, resource string, test func(target string, isTemplate bool) bool) bool {
	resolves := func(names []string) bool { return test(e.Resolve(typeName, names)) }
	return resolves([]string{resource}) || e != nil && slices.ContainsFunc(e.registry, func(m mapping) bool {
		return len(m.scope) > 1 && m.scope[len(m.scope)-1] == resource && resolves(m.scope)
	})
}

func (e *Environment) follow(name string, names []string) (target string, isTemplate, ends bool) {
	for range maxChain {
		m, ok := e.find(name, names)
		if !ok {
			return name, isTemplate, true
		}
		if name, isTemplate = m.apply(name), m.isTemplate; isTemplate && !IsURL(name) {
			return name, true, true
		}
	}
	return name, isTemplate, false
}

func (e *Environment) find(name string, names []string) (mapping, bool) {
	var own []mapping
	if e != nil {
		own = e.registry
	}
	for _, registry := range [][]mapping{own, stock[:]} {
		for _, m := range registry {
			if m.matches(name) && m.reaches(names) {
				return m, true
			}
		}
	}
	return mapping{}, false
}

func (m mapping) matches(name string) bool {
	if prefix, ok := strings.CutSuffix(m.from, "*"); ok {
		return strings.HasPrefix(name, prefix) && name != m.to
	}
	return name == m.from
}

// reaches reports whether the entry applies to a resource. As in Heat, only the
// names of the templates around it may be patterns.
func (m mapping) reaches(names []string) bool {
	return len(m.scope) == 0 || slices.EqualFunc(m.scope, names, func(pattern, name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched || pattern == name
	}) && m.scope[len(m.scope)-1] == names[len(names)-1]
}

func (m mapping) apply(name string) string {
	from, fromAny := strings.CutSuffix(m.from, "*")
	if to, toAny := strings.CutSuffix(m.to, "*"); fromAny && toAny {
		return to + name[len(from):]
	}
	return m.to
}

// Inside returns the environment as a template sees it that the registry has
// put in a type's place: without the entries that lead to that template, so
// that it can wrap the very type that it replaces.
func (e *Environment) Inside(template string) *Environment {
	leadsThere := func(m mapping) bool { return m.isTemplate && m.to == template }
	if e == nil || !slices.ContainsFunc(e.registry, leadsThere) {
		return e
	}
	inside := *e
	inside.registry = slices.DeleteFunc(slices.Clone(e.registry), leadsThere)
	return &inside
}

// Template is a file that the registry names.
type Template struct {
	// Path is usable as it is, or else a URL.
	Path string
	// At is where the environment file spells it, and Base its base_url, if any.
	At, Base source.Range
}

// Templates returns every file that the registry names.
func (e *Environment) Templates() []Template {
	var templates []Template
	for _, m := range e.registry {
		if m.isTemplate {
			templates = append(templates, Template{Path: m.to, At: m.at, Base: m.baseAt})
		}
	}
	return templates
}

// origin is the folder or the URL from which a registry's paths start.
type origin struct {
	path string
	at   source.Range
}

func (l *loader) addRegistry(section *yamldoc.Node, dir string) {
	l.addMappings(section, nil, origin{path: dir})
	// Heat tries the entries for one resource first, and then goes by name,
	// which puts a wildcard before the names that it covers.
	slices.SortStableFunc(l.registry, func(a, b mapping) int {
		return cmp.Or(len(b.scope)-len(a.scope), cmp.Compare(a.from, b.from))
	})
}

func (l *loader) addMappings(section *yamldoc.Node, scope []string, base origin) {
	if url, ok := section.Get("base_url").Text(); ok {
		base = origin{Locate(base.path, url), section.Get("base_url").At}
	}
	for _, field := range l.shape.Fields(section, "resource_registry") {
		switch {
		case field.Key == "base_url":
		case field.Key == "resources" && scope == nil:
			for _, resource := range l.shape.Fields(field.Value, "resources") {
				l.addMappings(resource.Value, []string{resource.Key}, base)
			}
		case field.Key == "hooks" || field.Key == "restricted_actions":
			l.problems.Warnf(diag.NotDeployable, field.KeyAt, "stackc does not apply %s", field.Key).
				WithHint("remove it; plan shows each change first, and @protect guards a resource")
		case field.Value.Kind() == value.MapKind && scope != nil:
			l.addMappings(field.Value, append(slices.Clip(scope), field.Key), base)
		default:
			l.addMapping(field, scope, base)
		}
	}
}

func (l *loader) addMapping(field yamldoc.Field, scope []string, base origin) {
	added := mapping{scope: scope, from: field.Key, at: field.Value.At, baseAt: base.at}
	l.registry = slices.DeleteFunc(l.registry, func(m mapping) bool {
		return slices.Equal(m.scope, scope) && (m.from == added.from || field.Value.IsNull() && added.matches(m.from))
	})
	if !l.shape.Is(field.Value, value.StringKind, "what a type is mapped to") {
		return
	}
	added.to, _ = field.Value.Text()
	if added.isTemplate = !strings.Contains(added.to, "::") || IsURL(added.to); added.isTemplate {
		added.to = Locate(base.path, LocalPath(added.to))
	}
	l.registry = append(l.registry, added)
}

// breakLoops reports each loop of mappings once, and drops an entry to end it.
func (l *loader) breakLoops() {
	for i := 0; i < len(l.registry); i++ {
		m := l.registry[i]
		if _, _, ends := l.follow(strings.Replace(m.from, "*", "Any", 1), m.scope); !ends {
			l.problems.Errorf(diag.Cycle, m.at, "the resource_registry maps %s in a loop", m.from).
				WithHint("let the chain end in a template or a built-in type")
			l.registry = slices.Delete(l.registry, i, i+1)
			i--
		}
	}
}
