package compiler

import (
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/internal/memo"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// Sources lets many compilations share the reading of their templates, which is
// most of their work. It is safe for concurrent use.
type Sources struct{ byPath memo.Map[Source] }

// Source is a template as far as no environment bears on it.
type Source struct {
	// File is nil if the template cannot be read, or is not text.
	File *source.File
	// Document is nil for KDSL, and for YAML with a mistake.
	Document *yamldoc.Document

	unreadable error
	problems   diag.List
}

// Source reads the template at path, or finds it among the Sources.
func (env Env) Source(path string) Source {
	if env.Sources == nil {
		return readSource(env.ReadFile, path)
	}
	s := env.Sources.byPath.Get(path, func() Source { return readSource(env.ReadFile, path) })
	s.problems = s.problems.Clone() // each compilation may reword its own
	return s
}

func readSource(read source.ReadFunc, path string) Source {
	data, err := read(path)
	if err != nil {
		return Source{unreadable: err}
	}
	file, problem := diag.Decode(path, data)
	if problem != nil {
		return Source{problems: diag.List{problem}}
	}
	s := Source{File: file}
	if !source.IsKDSL(path) {
		s.Document, s.problems = yamldoc.ParseTemplate(file)
	}
	s.problems = append(s.problems, diag.CheckIgnores(file)...)
	return s
}
