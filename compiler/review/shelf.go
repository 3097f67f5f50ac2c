package review

import (
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/internal/memo"
)

// anyURL is the target of a URL, which is taken to lead to the published copy of
// any template with that file name.
const anyURL = ""

// shelf is the files of a folder or of the run. Its indexes are built on first
// use, so that a question about one template does not cost a pass over them all.
type shelf struct {
	// dir is the absolute path of a folder.
	dir                     string
	templates, environments []*neighbour
	byWord                  func() map[string][]*neighbour
	// mapped holds the file name and the target of each template in a resource_registry.
	mapped   func() map[[2]string]bool
	byTarget memo.Map[map[string][]use]
	computed memo.Map[[]use]
}

func newShelf(files []*neighbour) *shelf {
	s := &shelf{}
	for _, file := range files {
		switch file.class {
		case heat.Template:
			s.templates = append(s.templates, file)
		case heat.Environment:
			s.environments = append(s.environments, file)
		}
	}
	s.byWord, s.mapped = sync.OnceValue(s.indexWords), sync.OnceValue(s.indexRegistries)
	return s
}

func endsWord(r rune) bool {
	return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func (s *shelf) indexWords() map[string][]*neighbour {
	index := map[string][]*neighbour{}
	for _, t := range s.templates {
		for word := range strings.FieldsFuncSeq(t.text, endsWord) {
			if holders := index[word]; len(holders) == 0 || holders[len(holders)-1] != t {
				index[word] = append(holders, t)
			}
		}
	}
	return index
}

func (s *shelf) indexRegistries() map[[2]string]bool {
	mapped := map[[2]string]bool{}
	for _, file := range s.environments {
		for _, template := range file.settings().Templates() {
			mapped[[2]string{filepath.Base(template.Path), targetOf(".", template.Path)}] = true
		}
	}
	return mapped
}

// targetOf returns the absolute path that a reference from dir leads to, or anyURL.
func targetOf(dir, reference string) string {
	switch {
	case environment.IsURL(reference):
		return anyURL
	case filepath.IsAbs(reference):
		return filepath.Clean(reference)
	}
	return absolute(filepath.Join(dir, reference))
}

// mentioning returns the templates that may hold a name, without parsing any.
func (s *shelf) mentioning(name string) []*neighbour {
	fewest := s.templates
	for word := range strings.FieldsFuncSeq(name, endsWord) {
		if holders := s.byWord()[word]; len(holders) < len(fewest) {
			fewest = holders
		}
	}
	return fewest
}

// usesOf returns, by target, the resources that name a file called base.
func (s *shelf) usesOf(base string) map[string][]use {
	return s.byTarget.Get(base, func() map[string][]use {
		found := map[string][]use{}
		for _, parent := range s.mentioning(base) {
			if !strings.Contains(parent.text, base) {
				continue
			}
			for _, u := range parent.uses() {
				for word := range u.words {
					if filepath.Base(word) == base {
						target := targetOf(filepath.Dir(parent.absolute), word)
						found[target] = append(found[target], u)
					}
				}
			}
		}
		return found
	})
}

// computedUses returns the resources that pass a name to a type that is computed.
func (s *shelf) computedUses(name string) []use {
	return s.computed.Get(name, func() (found []use) {
		for _, parent := range s.mentioning(name) {
			for _, u := range parent.uses() {
				if u.typeIsComputed && u.words[name] {
					found = append(found, u)
				}
			}
		}
		return found
	})
}
