package review

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/internal/memo"
	"github.com/stackc/stackc/compiler/source"
)

// Extensions end the names of the files that may be templates or environments.
var Extensions = []string{compiler.Extension, ".yaml", ".yml", ".json", ".template", ".hot", ".env"}

// levelsUp is how many folders above a file count as near it.
const levelsUp = 2

// neighbour is a file that may bear on another. Each part is loaded on first use.
type neighbour struct {
	path, absolute string
	class          heat.Class
	// text, module and uses are for a template, and settings is for an environment.
	text     string
	module   func() *check.Module // may give nil
	uses     func() []use
	settings func() *environment.Environment
}

// neighbourhood finds the files around a file. It goes by paths as they are
// spelt, so that how a finding names a file does not hang on which check came first.
type neighbourhood struct {
	env compiler.Env
	// run gives the files that are being checked.
	run     func() *shelf
	files   memo.Map[*neighbour]
	folders memo.Map[[]*shelf]
	nearby  memo.Map[[]*shelf]
}

// near returns the folder of path and the few above it within its repository,
// nearest first. A subfolder of those whose name starts with "env" counts too.
func (n *neighbourhood) near(path string) []*shelf {
	dir := filepath.Dir(path)
	return n.nearby.Get(dir, func() (found []*shelf) {
		for range levelsUp + 1 {
			for _, s := range n.folder(dir) {
				if !slices.ContainsFunc(found, func(other *shelf) bool { return other.dir == s.dir }) {
					found = append(found, s)
				}
			}
			if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
				break
			}
			dir = filepath.Join(dir, "..")
		}
		return found
	})
}

// around is near, followed by the files of the run wherever they are.
func (n *neighbourhood) around(path string) []*shelf {
	return append(slices.Clip(n.near(path)), n.run())
}

// folder returns a folder, followed by its subfolders for environments.
func (n *neighbourhood) folder(dir string) []*shelf {
	return n.folders.Get(dir, func() []*shelf {
		var paths []string
		var below []*shelf
		entries, _ := os.ReadDir(dir) // a folder that cannot be listed offers nothing
		for _, entry := range entries {
			switch name, path := strings.ToLower(entry.Name()), filepath.Join(dir, entry.Name()); {
			case entry.IsDir() && strings.HasPrefix(name, "env"):
				below = append(below, n.folder(path)...)
			case entry.Type().IsRegular() && slices.Contains(Extensions, filepath.Ext(name)):
				paths = append(paths, path)
			}
		}
		own := n.shelve(paths)
		own.dir = absolute(dir)
		return append([]*shelf{own}, below...)
	})
}

func (n *neighbourhood) shelve(paths []string) *shelf {
	files := make([]*neighbour, len(paths))
	for i, path := range paths {
		files[i] = n.files.Get(filepath.Clean(path), func() *neighbour { return n.read(filepath.Clean(path)) })
	}
	return newShelf(files)
}

func (n *neighbourhood) read(path string) *neighbour {
	file := &neighbour{path: path, absolute: absolute(path)}
	data, err := n.env.ReadFile(path)
	if err != nil {
		return file
	}
	if file.class, file.text = Classify(path, data); file.class != heat.Template {
		file.text = ""
	}
	file.module = sync.OnceValue(func() *check.Module {
		if program, _ := compiler.Load(n.env, path, nil); program != nil {
			return program.Top()
		}
		return nil
	})
	file.uses = sync.OnceValue(func() []use { return usesIn(file.module()) })
	file.settings = sync.OnceValue(func() *environment.Environment {
		settings, _ := environment.Load(n.env.ReadFile, []string{path}) // its faults are reported when it is checked
		return settings
	})
	return file
}

// Classify says what a file is for, and gives its text as far as it can be read.
func Classify(path string, data []byte) (heat.Class, string) {
	text := string(data)
	if file, err := source.Decode(path, data); err == nil {
		text = file.Text
	} else {
		// A template in UTF-16 without a byte order mark is to be reported, not skipped.
		text = strings.ReplaceAll(text, "\x00", "")
	}
	if source.IsKDSL(path) {
		return heat.Template, text
	}
	return heat.Classify(text), text
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
