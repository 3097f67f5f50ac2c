package adopt

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// Own is what the user has of a stack.
type Own struct {
	// Template is the path of the file to port in the place of Heat's copy, if any.
	Template string
	// Settings has hidden parameter_defaults and, for Template, a resource_registry.
	Settings *environment.Environment
}

// Ported is a stack in KDSL.
type Ported struct {
	// Result holds no value of Hidden. It has an environment file unless that would be empty.
	port.Result
	Hidden Hidden
	// Program is loaded from the Result, with the hidden defaults.
	Program *compiler.Program
}

// porting is the originals of a port, which are in memory unless they are the user's.
type porting struct {
	*Live
	own    Own
	copies copies
	same   comparison
	// top, settings and secrets are the paths of the template and of two environment files.
	top, settings, secrets string
}

// Port returns the files of the stack, of which the first is name.kdsl. It reads
// nothing from the disk but what own names. An error may be a diag.List.
func (l *Live) Port(env compiler.Env, name string, own Own) (*Ported, diag.List, error) {
	dir := filepath.Dir(own.Template)
	p := &porting{
		Live: l, own: own, same: comparison{read: env.ReadFile, files: l.files, done: map[[2]string]bool{}},
		// No nested template has this extension, so one of the stack's name is not mistaken for it.
		top:      filepath.Join(dir, name+".heat"),
		settings: filepath.Join(dir, name+".env.yaml"), secrets: filepath.Join(dir, "hidden values.yaml"),
	}
	p.copies = copies{
		files: l.files, root: dir, placed: map[reference]string{}, data: map[string][]byte{},
		paths: newPaths(l.files.Keys(), name+".heat", name+".env.yaml", name+compiler.Extension, name+NoteExtension),
	}
	if own.Template == "" {
		p.copies.addTemplate(p.top, l.template)
	} else {
		p.copies.root = filepath.Join(dir, "from-heat")
		p.same.template(own.Template, l.template)
		p.copies.data[p.top], _ = env.ReadFile(own.Template) // the comparison reports a failure
	}
	ported := &Ported{}
	environments, err := p.addEnvironments(env, &ported.Hidden)
	env.ReadFile = p.read
	settings, _ := environment.Load(env.ReadFile, environments) // the port reports its problems
	if err := cmp.Or(l.checkResources(env.Types, settings), p.copies.err, p.same.problems.Err(), err); err != nil {
		return nil, nil, err
	}
	var problems diag.List
	if ported.Result, problems = port.Port(env, p.top, environments, nil); problems.HasErrors() {
		return nil, nil, problems
	}

	env.ReadFile = ported.ReadFile
	settings, _ = environment.Load(env.ReadFile, ported.Environments) // the port has compiled them
	ported.Program, _ = compiler.Load(env, ported.Files[0].Path, settings)
	last := len(ported.Environments) - 1
	ported.Files = slices.DeleteFunc(slices.Clone(ported.Files), func(f port.File) bool { return f.Path == ported.Environments[last] })
	ported.Environments = ported.Environments[:last]
	return ported, problems, nil
}

func (p *porting) read(path string) ([]byte, error) {
	if data, ok := p.copies.data[filepath.Clean(path)]; ok {
		return data, nil
	}
	if p.own.Template == "" {
		return nil, fs.ErrNotExist
	}
	return p.same.read(path)
}

// addEnvironments returns the paths of the environment files, of which the last has the secrets.
func (p *porting) addEnvironments(env compiler.Env, hidden *Hidden) (paths []string, _ error) {
	var params, defaults value.Value
	params, defaults, *hidden = p.sortParams()
	sections := slices.DeleteFunc([]value.Entry{
		{Key: "parameters", Value: params}, {Key: "parameter_defaults", Value: defaults},
		{Key: "resource_registry", Value: p.registry(p.environment.Get("resource_registry"), nil)},
	}, func(section value.Entry) bool { return section.Value.Len() == 0 })
	if len(sections) > 0 {
		text, err := env.Functions["to_yaml"].Apply(function.Call{Args: []value.Value{value.Map(sections...)}})
		if err != nil {
			return nil, fmt.Errorf("cannot write the stack's environment: %w", err)
		}
		paths, p.copies.data[p.settings] = []string{p.settings}, []byte(text.Text())
	}
	var secrets []value.Entry
	var missing []string
	for _, name := range hidden.Defaults {
		if secrets = append(secrets, value.Entry{Key: name, Value: p.own.Settings.Defaults[name].Value}); p.own.Settings.Defaults[name].Value.IsNull() {
			missing = append(missing, name)
		}
	}
	p.copies.data[p.secrets] = value.Map(value.Entry{Key: "parameter_defaults", Value: value.Map(secrets...)}).JSON()
	return append(paths, p.secrets), refusal("Heat hides the values of these parameter_defaults", missing,
		"Put them under parameter_defaults in an environment file, and name it with -e.")
}

// registry points the entries at the copies, and drops those that Heat adds by itself.
func (p *porting) registry(section value.Value, scope []string) value.Value {
	var entries []value.Entry
	for from, to := range section.All() {
		switch {
		case to.Kind() == value.MapKind:
			if to = p.registry(to, append(scope, from)); to.Len() == 0 {
				continue
			}
		case from == to.Text() || from == "base_url":
			continue
		case !p.files.Get(to.Text()).IsNull():
			to = relative(filepath.Dir(p.top), p.mapped(from, scope, reference{to.Text(), true}))
		}
		entries = append(entries, value.Entry{Key: from, Value: to})
	}
	return sorted(entries)
}

// mapped returns the path of the template that a type stands for: the user's own, if it is named.
func (p *porting) mapped(typeName string, scope []string, to reference) string {
	if len(scope) > 0 {
		scope = scope[1:] // past "resources"
	}
	if path, isTemplate := p.own.Settings.Resolve(typeName, scope); isTemplate && p.own.Template != "" {
		p.same.file(path, to, source.Range{})
		return path
	}
	path, _ := p.copies.add(to)
	return path
}
