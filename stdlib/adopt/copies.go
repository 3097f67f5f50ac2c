package adopt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// copies lays out, in memory, those of Heat's files that a template names. Heat finds
// a file by its exact name from anywhere, so each reference is made a relative path.
// The environment files that Heat keeps, with their secrets, are named by nothing.
type copies struct {
	files value.Value
	// root is the folder that they seem to be in.
	root   string
	paths  *paths
	placed map[reference]string
	data   map[string][]byte
	err    error
}

// reference is the name of a file in Heat, and the use that is made of it.
type reference struct {
	name       string
	isTemplate bool
}

// referenceIn returns the file that an entry of a map names, if it names one.
func referenceIn(key string, v value.Value) (reference, bool) {
	isType := (key == "type" || key == "Type") && heat.NamesTemplate(v.Text())
	return reference{v.Text(), isType}, v.Kind() == value.StringKind && (isType || key == "get_file")
}

// add returns the path of a file's copy, if Heat has the file.
func (c *copies) add(to reference) (string, bool) {
	content, ok := c.files.Lookup(to.name)
	if path, done := c.placed[to]; done || !ok {
		return path, ok
	}
	if !to.isTemplate {
		c.placed[to] = filepath.Join(c.root, c.paths.place(to.name, ""))
		c.data[c.placed[to]] = []byte(content.Text())
		return c.placed[to], true
	}
	c.placed[to] = filepath.Join(c.root, c.paths.place(to.name, ".yaml"))
	template, err := parse(to.name, content)
	if err != nil {
		c.err = err
	}
	c.addTemplate(c.placed[to], template)
	return c.placed[to], true
}

func (c *copies) addTemplate(path string, template value.Value) {
	var text bytes.Buffer
	_ = json.Indent(&text, c.redirect(filepath.Dir(path), template).JSON(), "", "  ") // it is JSON
	c.data[path] = text.Bytes()
}

func (c *copies) redirect(from string, v value.Value) value.Value {
	if v = v.MapItems(func(item value.Value) value.Value { return c.redirect(from, item) }); v.Kind() != value.MapKind {
		return v
	}
	entries := v.Entries()
	for i, entry := range entries {
		if to, ok := referenceIn(entry.Key, entry.Value); ok {
			if path, ok := c.add(to); ok {
				entries[i].Value = relative(from, path)
			}
		}
	}
	return value.Map(entries...)
}

func relative(from, to string) value.Value {
	from, _ = filepath.Abs(from) // without a current folder, no file could be written either
	to, _ = filepath.Abs(to)
	path, _ := filepath.Rel(from, to)
	return value.String(filepath.ToSlash(path))
}

// parse reads a nested template as Heat keeps it.
func parse(name string, content value.Value) (value.Value, error) {
	if content.Kind() == value.MapKind {
		return content, nil
	}
	document, problems := yamldoc.ParseTemplate(source.NewFile(name, content.Text()))
	if problems.HasErrors() {
		return value.Null, fmt.Errorf("cannot read a nested template that Heat has: %w", problems.Err())
	}
	return document.Root.Value(), nil
}
