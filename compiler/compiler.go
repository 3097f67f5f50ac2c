// Package compiler turns a KDSL or Heat template into a dependency graph.
//
// Both front ends give the one syntax tree, which package check resolves and
// package eval expands. This package finds and loads the files for them.
package compiler

import (
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/eval"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
)

// Extension ends the name of a KDSL file. Any other template is taken for Heat's.
const Extension = source.Extension

// Env is all that the compiler knows beyond the language itself.
type Env struct {
	Functions map[string]*function.Function
	Types     *schema.Registry
	// ExistsKinds are the arguments that the constraint exists can take.
	ExistsKinds []string
	Inspections []eval.Inspection
	Composers   map[string]eval.Composer
	ReadFile    source.ReadFunc
	// Sources may be nil.
	Sources *Sources
}

type (
	// Options are the inputs of a stack other than its files.
	Options = eval.Options
	// Mode says what a graph is for.
	Mode = eval.Mode
	// Given is a param's value, with the place that gave it.
	Given = environment.Given
)

// The modes.
const (
	Validate = eval.Validate
	Render   = eval.Render
	Deploy   = eval.Deploy
)

// Program is a loaded template.
type Program struct {
	program eval.Program
	library *library
	// broken is set if Load reported errors.
	broken bool
}

// Load reads and checks the template at path. The environment may be nil. The
// Program is nil only if the file cannot be read: after any other error, Expand
// can still find the mistakes that are independent of it.
func Load(env Env, path string, settings *environment.Environment) (*Program, diag.List) {
	if settings == nil {
		settings = &environment.Environment{}
	}
	lib := newLibrary(env, settings)
	top, problem := lib.module(path, source.Range{})
	if problem != nil {
		return nil, diag.List{problem}
	}
	diags := lib.diags.Sorted()
	lib.diags = nil
	return &Program{library: lib, broken: diags.HasErrors(), program: eval.Program{
		Top: top, Library: lib, Environment: settings,
		Functions: env.Functions, ExistsKinds: env.ExistsKinds, Inspections: env.Inspections, Composers: env.Composers,
	}}, diags
}

// Top returns the template itself.
func (p *Program) Top() *check.Module { return p.program.Top }

// Expand compiles the program, loading the modules and files that it names. It
// reports all that Load has not. The graph is nil if either found an error.
func (p *Program) Expand(options Options) (*graph.Graph, diag.List) {
	g, diags := p.program.Expand(options)
	diags = append(diags, p.library.diags...).Sorted()
	if p.broken || diags.HasErrors() {
		return nil, diags
	}
	return g, diags
}

// Compile is Load and then Expand, with all their diagnostics in source order.
func Compile(env Env, path string, settings *environment.Environment, options Options) (*graph.Graph, diag.List) {
	program, diags := Load(env, path, settings)
	if program == nil {
		return nil, diags
	}
	g, more := program.Expand(options)
	return g, append(diags, more...).Sorted()
}
