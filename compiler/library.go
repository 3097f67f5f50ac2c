package compiler

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/eval"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/compiler/value"
)

// library is the eval.Library of files on disk. It reads each file once, so a
// file that is edited during a deploy cannot change what was planned.
type library struct {
	Env
	settings *environment.Environment

	mu      sync.Mutex
	modules map[string]*check.Module
	files   map[string]value.Value
	// diags are the problems inside the modules that were loaded.
	diags diag.List
}

func newLibrary(env Env, settings *environment.Environment) *library {
	return &library{Env: env, settings: settings, modules: map[string]*check.Module{}, files: map[string]value.Value{}}
}

func (l *library) Target(request eval.TargetRequest) (eval.Target, *diag.Diagnostic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	from, name := request.From.File.Source.Path, request.Name
	target, isModule := l.settings.Inside(from).Resolve(name, request.Names)
	if !isModule && (target != name || !request.IsModule && !namesTemplate(name)) {
		t, problem := findType(l.Types, target, request.At)
		return eval.Target{Type: t}, problem
	}
	if !isModule {
		target = environment.Locate(filepath.Dir(from), target)
	}
	module, problem := l.module(target, request.At)
	return eval.Target{Module: module}, problem
}

// namesTemplate tells a path from a type's name where the syntax does not.
func namesTemplate(name string) bool {
	return filepath.Ext(name) == Extension || heat.NamesTemplate(name)
}

func (l *library) module(path string, at source.Range) (*check.Module, *diag.Diagnostic) {
	if module := l.modules[filepath.Clean(path)]; module != nil {
		return module, nil
	}
	if environment.IsURL(path) {
		return nil, notFetched(path, at)
	}
	if source.IsTerraform(path) {
		problem := diag.Errorf(diag.BadTemplate, at, "%s is a Terraform file, which only port reads", path).
			WithHint("run stackc port %s -o DIR, and use the KDSL file that it writes", path)
		problem.Path = path
		return nil, problem
	}
	read := l.Source(path)
	var tree *ast.File
	var parsed diag.List
	switch {
	case read.unreadable != nil:
		return nil, unreadable(path, at, read.unreadable)
	case read.File == nil:
		return nil, read.problems[0]
	case source.IsKDSL(path):
		tree, parsed = syntax.Parse(read.File)
	default:
		tree, parsed = heat.Lower(l.settings, read.File, read.Document)
	}
	if tree == nil {
		tree = &ast.File{Source: read.File, Incomplete: true}
	}
	module, checked := check.File(tree, l.Functions)
	l.diags = append(l.diags, slices.Concat(read.problems, parsed, checked)...)
	l.modules[filepath.Clean(path)] = module
	return module, nil
}

// File gives the bytes as they are. As in Heat, what is not UTF-8 comes as base64.
func (l *library) File(from *check.Module, path string, at source.Range) (value.Value, *diag.Diagnostic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if path = environment.Locate(filepath.Dir(from.File.Source.Path), path); environment.IsURL(path) {
		path, _ = l.settings.Resolve(path, nil)
	}
	if content, ok := l.files[path]; ok {
		return content, nil
	}
	if environment.IsURL(path) {
		return value.Null, notFetched(path, at)
	}
	data, err := l.ReadFile(path)
	if err != nil {
		return value.Null, unreadable(path, at, err)
	}
	span := value.Span{Text: string(data)}
	if utf8.Valid(data) {
		span.Origin = value.Origin{Range: source.NewFile(path, span.Text).Range(0, len(data)), Line: 1}
		l.diags = append(l.diags, diag.CheckIgnores(span.Origin.Range.File)...)
	} else {
		span.Text, span.Origin.Encoded = base64.StdEncoding.EncodeToString(data), true
	}
	l.files[path] = value.Spans(span)
	return l.files[path], nil
}

func notFetched(url string, at source.Range) *diag.Diagnostic {
	return diag.Errorf(diag.RemoteFile, at, "stackc fetches nothing, so it cannot read %s", url).
		WithHint("save a copy and name that, or map the URL to the copy in an environment's resource_registry")
}

func unreadable(path string, at source.Range, err error) *diag.Diagnostic {
	d := diag.Errorf(diag.UnreadableFile, at, "cannot read %s: %v", path, err)
	d.Path = path
	switch {
	case errors.Is(err, source.ErrTooLarge):
		d.Code, d.Hint = diag.Limit, "split it, or let the server download it"
	case errors.Is(err, fs.ErrNotExist) && at.IsValid():
		d.Hint = "correct the path, which starts from the folder of the file that names it"
	default:
		d.Hint = "give the path of a file that you can read"
	}
	return d
}
