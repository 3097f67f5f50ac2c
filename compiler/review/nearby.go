package review

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/heat"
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
	text           string
	// mentions tells a template that may declare or pass a name, without parsing it.
	mentions func(name string) bool
	// module is for a template, and may give nil. settings is for an environment.
	module   func() *check.Module
	settings func() *environment.Environment
}

// neighbourhood finds the files around a file, and reads each of them once.
type neighbourhood struct {
	env compiler.Env
	// run holds the files that are being checked.
	run []string

	mu      sync.Mutex
	files   map[string]*neighbour
	folders map[string][]*neighbour
	inRun   []*neighbour
}

// near returns the files of a class, nearest first, in the folder of path and
// the few above it within its repository. A subfolder of those whose name starts
// with "env" counts too.
func (n *neighbourhood) near(path string, class heat.Class) []*neighbour {
	n.mu.Lock()
	defer n.mu.Unlock()
	var found []*neighbour
	dir := filepath.Dir(path)
	for range levelsUp + 1 {
		found = append(found, n.folder(dir)...)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		dir = filepath.Join(dir, "..")
	}
	return ofClass(found, class)
}

// around is near, followed by the files of the run wherever they are.
func (n *neighbourhood) around(path string, class heat.Class) []*neighbour {
	found := n.near(path, class)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, file := range n.run[len(n.inRun):] {
		n.inRun = append(n.inRun, n.file(file))
	}
	return ofClass(append(found, n.inRun...), class)
}

func ofClass(files []*neighbour, class heat.Class) []*neighbour {
	seen := map[*neighbour]bool{}
	return slices.DeleteFunc(files, func(file *neighbour) bool {
		if file.class != class || seen[file] {
			return true
		}
		seen[file] = true
		return false
	})
}

func (n *neighbourhood) folder(dir string) []*neighbour {
	if found, ok := n.folders[dir]; ok {
		return found
	}
	var found, below []*neighbour
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed offers nothing
	for _, entry := range entries {
		switch name, path := strings.ToLower(entry.Name()), filepath.Join(dir, entry.Name()); {
		case entry.IsDir() && strings.HasPrefix(name, "env"):
			below = append(below, n.folder(path)...)
		case entry.Type().IsRegular() && slices.Contains(Extensions, filepath.Ext(name)):
			found = append(found, n.file(path))
		}
	}
	n.folders[dir] = append(found, below...)
	return n.folders[dir]
}

func (n *neighbourhood) file(path string) *neighbour {
	file := &neighbour{path: path, absolute: absolute(path)}
	if known := n.files[file.absolute]; known != nil {
		return known
	}
	n.files[file.absolute] = file
	data, err := n.env.ReadFile(path)
	if err != nil {
		return file
	}
	if file.class, file.text = Classify(path, data); file.class != heat.Template {
		file.text = ""
	}
	words := sync.OnceValue(func() map[string]bool { return wordsOf(file.text) })
	file.mentions = func(name string) bool { return strings.ContainsFunc(name, endsWord) || words()[name] }
	file.module = sync.OnceValue(func() *check.Module {
		if program, _ := compiler.Load(n.env, path, nil); program != nil {
			return program.Top()
		}
		return nil
	})
	file.settings = sync.OnceValue(func() *environment.Environment {
		settings, _ := environment.Load(n.env.ReadFile, []string{path}) // its faults are reported when it is checked
		return settings
	})
	return file
}

func endsWord(r rune) bool {
	return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		words[word] = true
	}
	return words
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
