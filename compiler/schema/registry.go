package schema

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// Registry reads schemas from a folder, each on first use. The file of
// OS::Nova::Server is OS.Nova.Server.json. It is safe for concurrent use.
type Registry struct {
	files fs.FS
	names func() []string

	mu    sync.Mutex
	types map[string]*Type
}

// NewRegistry returns the registry of the schemas in files.
func NewRegistry(files fs.FS) *Registry {
	return &Registry{files: files, names: sync.OnceValue(func() []string { return listTypes(files) }), types: map[string]*Type{}}
}

// Type returns the schema of that name, or nil. Schemas are built in, so a
// malformed one is a bug, and panics.
func (r *Registry) Type(name string) *Type {
	r.mu.Lock()
	defer r.mu.Unlock()
	t, ok := r.types[name]
	if !ok {
		t = r.read(name)
		r.types[name] = t
	}
	return t
}

func (r *Registry) read(name string) *Type {
	data, err := fs.ReadFile(r.files, strings.ReplaceAll(name, "::", ".")+".json")
	if err != nil {
		return nil
	}
	var t Type
	if err := json.Unmarshal(data, &t, json.RejectUnknownMembers(true)); err != nil {
		panic(fmt.Sprintf("schema of %s: %v", name, err))
	}
	if t.Name != name {
		return nil
	}
	if t.Extends == "" {
		return &t
	}
	base := r.read(t.Extends)
	base.Name, base.Summary, base.Extends, base.Choices = t.Name, t.Summary, t.Extends, append(base.Choices, t.Choices...)
	for name, property := range t.Properties {
		if inherited := base.Properties[name]; inherited != nil {
			inherited.Was = append(inherited.Was, property.Was...)
		} else {
			base.Properties[name] = property
		}
	}
	maps.Copy(base.Attributes, t.Attributes)
	return base
}

// Names returns the name of every type.
func (r *Registry) Names() []string { return slices.Clone(r.names()) }

func listTypes(folder fs.FS) []string {
	files, _ := fs.Glob(folder, "*.json") // fails only on a bad pattern
	for i, file := range files {
		files[i] = strings.ReplaceAll(strings.TrimSuffix(file, ".json"), ".", "::")
	}
	return files
}
