// Package eval expands checked templates into a graph, and evaluates them again
// whenever the runtime has learnt more.
//
// One evaluator serves three kinds of pass:
//
//   - The first pass has the params. It settles which resources exist, and notes
//     each attribute that is read, which gives the edges. Attributes are unknown,
//     so no resource has to be evaluated before another.
//   - A generic pass takes each template alone with every param unknown. It
//     visits both sides of each condition and one stand-in member of each group,
//     so it finds the mistakes that today's params happen to step around.
//   - Later passes, for plan and apply, keep the first pass's structure and put
//     facts in place of the unknowns.
//
// An expression that fails is reported once and then counts as unknown, so it
// causes no further errors.
package eval

import (
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// Limits, each far above real use.
const (
	// MaxResources bounds the resources, members and modules of one stack.
	MaxResources = 100_000
	// MaxModuleDepth bounds how many modules lie one inside another.
	MaxModuleDepth = 32
	// maxSteps bounds the work of a pass, in expressions evaluated.
	maxSteps = 20_000_000
	// maxDepth bounds how long a chain of lets and outputs can be.
	maxDepth = 100_000
)

// Mode says what the graph is for.
type Mode uint8

// The modes.
const (
	// Validate takes a param without a value as unknown.
	Validate Mode = iota
	// Render needs every param.
	Render
	// Deploy also refuses what stackc can check but not deploy.
	Deploy
)

// Options are the inputs of a stack other than its files.
type Options struct {
	Mode Mode
	// Params are values for the top template. They win over the environment's.
	Params map[string]environment.Given
	// StackName is unknown if it is empty.
	StackName string
	// Identities has names and ids that the stack and its modules keep from Heat.
	Identities map[graph.Address]graph.Stack
	// Ported lets KDSL that was ported keep a setting that is known too late, as a
	// Heat template may, so that the two can be compared.
	Ported bool
	// Prior gives the members that a group had. It may be nil.
	Prior func(graph.Address) graph.Membership
}

// Program is a template with everything that it can refer to.
type Program struct {
	Top         *check.Module
	Library     Library
	Environment *environment.Environment
	Functions   map[string]*function.Function
	// ExistsKinds are the arguments that the constraint exists can take.
	ExistsKinds []string
	Inspections []Inspection
	// Composers has an entry for each type whose role is schema.Config.
	Composers map[string]Composer
}

// Inspection looks for mistakes that no schema can describe, such as a broken
// script. It is given the resources that exist, together, and then one at a time
// a stand-in for each declaration that today's params leave without any. Their
// Inputs hold unknowns, also where an error has been reported.
type Inspection func(resources []*graph.Node) diag.List

// Library finds what a template names outside itself.
type Library interface {
	// Target returns what a resource's type or module path stands for.
	Target(request TargetRequest) (Target, *diag.Diagnostic)
	// File returns the content of a get_file.
	File(from *check.Module, path string, at source.Range) (value.Value, *diag.Diagnostic)
}

// TargetRequest is a resource's type, as it was written.
type TargetRequest struct {
	From     *check.Module
	Name     string
	IsModule bool
	At       source.Range
	// Names are the resource's name, last, and those of the modules around it.
	Names []string
}

// Target is a type or a module. With neither, nothing is known of it.
type Target struct {
	Type   *schema.Type
	Module *check.Module
}

// Expand compiles the program to a graph, which is nil if there are errors.
func (p *Program) Expand(options Options) (*graph.Graph, diag.List) {
	templates := &templateList{seen: map[*check.Module]bool{}}
	templates.add(p.Top, nil)
	first := newEvaluator(&stack{Program: p, Options: options, templates: templates}, firstPass)
	g := first.buildGraph()
	inspected := map[*ast.Resource]bool{}
	first.inspect(inspected)

	// A generic pass may meet more templates, which join the list.
	for i := 0; i < len(templates.all) && !first.exhausted; i++ {
		generic := newEvaluator(&stack{Program: p, Options: Options{Mode: options.Mode, Ported: options.Ported}, templates: templates}, genericPass)
		generic.reporter = first.reporter
		generic.checkTemplate(templates.all[i])
		generic.inspect(inspected)
	}
	if diags := first.diags.Sorted(); diags.HasErrors() {
		return nil, diags
	}
	return g, first.diags.Sorted()
}

// template is a file, with the names that led to its first use.
type template struct {
	module *check.Module
	names  []string
}

type templateList struct {
	all  []template
	seen map[*check.Module]bool
}

func (l *templateList) add(module *check.Module, names []string) {
	if !l.seen[module] {
		l.seen[module] = true
		l.all = append(l.all, template{module, names})
	}
}

// checkTemplate evaluates everything in a template once.
func (e *evaluator) checkTemplate(t template) {
	s := newScope(t.module, nil, t.names)
	for _, decl := range t.module.Lets.All {
		e.let(s, decl, decl.Name.At)
	}
	e.buildScope(s, graph.Settings{})
}
