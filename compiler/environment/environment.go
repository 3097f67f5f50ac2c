// Package environment reads Heat's environment files, which give values to
// params and map type names to other types or to templates. They serve KDSL and
// Heat templates alike.
package environment

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// Sections are the top-level keys of an environment file.
var Sections = []string{
	"parameters", "parameter_defaults", "resource_registry", "parameter_merge_strategies",
	"encrypted_param_names", "event_sinks", "stack",
}

// Environment is any number of environment files, merged.
type Environment struct {
	// Parameters are for the top template. Defaults reach every level.
	Parameters, Defaults map[string]Given
	// Stack names a target. State is a URL, or a path that is usable as it is.
	Stack struct{ Name, Cloud, State string }
	// StateAt is where Stack.State is written.
	StateAt source.Range

	registry []mapping
}

// Load reads files in order. A later one wins, key by key.
func Load(read source.ReadFunc, paths []string) (*Environment, diag.List) {
	l := &loader{
		Environment: &Environment{Parameters: map[string]Given{}, Defaults: map[string]Given{}},
		strategies:  map[string]strategy{},
	}
	l.shape = yamldoc.Shape{Code: diag.BadEnvironment, Problems: &l.problems}
	for _, path := range paths {
		if root := l.read(read, path); root != nil {
			l.add(root, filepath.Dir(path))
		}
	}
	l.breakLoops()
	return l.Environment, l.problems
}

type loader struct {
	*Environment
	problems diag.List
	shape    yamldoc.Shape
	// strategies holds the strategy with which each param was first given.
	strategies map[string]strategy
}

func (l *loader) read(read source.ReadFunc, path string) *yamldoc.Node {
	data, err := read(path)
	if err != nil {
		l.problems.Errorf(diag.UnreadableFile, source.Range{}, "cannot read the environment file %s: %s", path, err).
			WithHint("give the path of a file that you can read").Path = path
		return nil
	}
	file, problem := diag.Decode(path, data)
	if problem != nil {
		l.problems.Add(problem).Private = true
		return nil
	}
	file.Private = true
	l.problems = append(l.problems, diag.CheckIgnores(file)...)
	document, problems := yamldoc.Parse(file)
	if l.problems = append(l.problems, problems...); document == nil {
		return nil
	}
	return document.Root
}

func (l *loader) add(root *yamldoc.Node, dir string) {
	if version, ok := root.Field("heat_template_version"); ok {
		l.problems.Errorf(diag.BadEnvironment, version.KeyAt, "this is a template, not an environment file").
			WithHint("give it without -e")
		return
	}
	l.shape.Only(root, "an environment file", Sections...)
	strategies := l.readStrategies(root.Get("parameter_merge_strategies"))
	for _, field := range l.shape.Fields(root.Get("parameters"), "parameters") {
		l.give(l.Parameters, field, strategies)
	}
	for _, field := range l.shape.Fields(root.Get("parameter_defaults"), "parameter_defaults") {
		l.give(l.Defaults, field, strategies)
	}
	l.addRegistry(root.Get("resource_registry"), dir)
	l.addStack(root.Get("stack"), dir)
	if sinks, ok := root.Field("event_sinks"); ok && sinks.Value.Value().Len() > 0 {
		l.problems.Warnf(diag.BadEnvironment, sinks.KeyAt, "event_sinks has no effect in stackc").
			WithHint("deploy --json prints one event a line")
	}
}

func (l *loader) addStack(section *yamldoc.Node, dir string) {
	l.shape.Only(section, "the stack section", "name", "cloud", "state")
	set := func(key string, field *string) bool {
		ok := l.shape.Is(section.Get(key), value.StringKind, "the stack's "+key)
		if ok {
			*field, _ = section.Get(key).Text()
		}
		return ok
	}
	set("name", &l.Stack.Name)
	set("cloud", &l.Stack.Cloud)
	if set("state", &l.Stack.State) {
		l.Stack.State, l.StateAt = Locate(dir, l.Stack.State), section.Get("state").At
	}
}

// IsURL reports whether a reference names something that is not a local file.
func IsURL(reference string) bool { return strings.Contains(reference, "://") }

// LocalPath returns the file that Heat's client opens for a reference, which it takes
// for a URL: my%20file is "my file". A URL of a server stays as it is.
func LocalPath(reference string) string {
	reference = strings.TrimPrefix(reference, "file://")
	if path, err := url.PathUnescape(reference); err == nil && !IsURL(reference) {
		return path
	}
	return reference
}

// Locate returns where a reference leads from base, a folder or a URL.
func Locate(base, reference string) string {
	switch reference = strings.TrimPrefix(reference, "file://"); {
	case IsURL(reference) || filepath.IsAbs(reference):
		return reference
	case IsURL(base):
		return strings.TrimSuffix(base, "/") + "/" + reference
	}
	return filepath.Join(base, reference)
}
