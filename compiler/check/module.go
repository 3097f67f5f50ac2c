// Package check turns a parsed template into a Module: it indexes the
// declarations, checks their shape and resolves every name. What depends on
// values or on other files is left to the evaluator.
package check

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/source"
)

// Module is a checked template. A declaration that repeats a name is left out.
type Module struct {
	File        *ast.File
	Description string

	Params    Table[*ast.Param]
	Lets      Table[*ast.Let]
	Resources Table[*ast.Resource]
	Outputs   Table[*ast.Output]

	bindings  map[*ast.Ident]Binding
	invariant map[ast.Expr]bool
	malformed map[ast.Expr]bool
	read      map[string]bool
}

// Table holds the declarations of one kind.
type Table[D ast.Decl] struct {
	// All is in source order, and Names in the same order.
	All    []D
	Names  []string
	byName map[string]D
}

// Get returns the declaration of name, or nil.
func (t *Table[D]) Get(name string) D { return t.byName[name] }

func (t *Table[D]) add(name string, decl D) {
	if t.byName == nil {
		t.byName = map[string]D{}
	}
	t.All, t.Names, t.byName[name] = append(t.All, decl), append(t.Names, name), decl
}

// Binding is what a name in an expression stands for.
type Binding uint8

// The bindings.
const (
	// Unbound names have been reported.
	Unbound Binding = iota
	// Declared names are lets, resources, groups and lookups.
	Declared
	// LoopVariable names belong to an enclosing for.
	LoopVariable
	// Params is the word param, and Stack the word stack. Each starts a path
	// whose first step is a name that exists.
	Params
	Stack
	// Index, Key and Value describe the member of a group.
	Index
	Key
	Value
)

// Binding returns what ident stands for.
func (m *Module) Binding(ident *ast.Ident) Binding { return m.bindings[ident] }

// IsInvariant reports whether e stands in a group or a loop, yet is the same for
// every member and every turn, so that it need be evaluated only once.
func (m *Module) IsInvariant(e ast.Expr) bool { return m.invariant[e] }

// IsMalformed reports whether a call or an omit has been reported, and cannot
// be evaluated.
func (m *Module) IsMalformed(e ast.Expr) bool { return m.malformed[e] }

// ReadsParam reports whether any expression reads the param.
func (m *Module) ReadsParam(name string) bool { return m.read[name] }

type checker struct {
	*Module
	functions map[string]*function.Function
	diags     diag.List
	// locals are the member and loop variables in scope, outermost first.
	locals []local
	// suggestions counts the searches for a near name, which cost a scan each.
	suggestions int
	// reported is the last unknown name, whose further parts need no error of their own.
	reported source.Range
	// inGroupCondition is set within the @condition of a group.
	inGroupCondition bool
}

// File checks file. The Module is usable even if there are errors, so that the
// evaluator can go on to find the independent ones.
func File(file *ast.File, functions map[string]*function.Function) (*Module, diag.List) {
	c := &checker{functions: functions, Module: &Module{
		File:      file,
		bindings:  map[*ast.Ident]Binding{},
		invariant: map[ast.Expr]bool{},
		malformed: map[ast.Expr]bool{},
		read:      map[string]bool{},
	}}
	c.declareAll()
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.Param:
			c.param(decl)
		case *ast.Let:
			c.expr(decl.Value)
		case *ast.Resource:
			c.resource(decl)
		case *ast.Output:
			c.output(decl)
		}
	}
	return c.Module, c.diags
}

func (c *checker) declareAll() {
	top, params, shared, outputs := names{}, names{}, names{}, names{}
	for _, decl := range c.File.Decls {
		switch decl := decl.(type) {
		case *ast.Attribute:
			if c.declare(top, decl.Name, "set") && c.allowAttribute(decl, "a template", []string{"description"}, nil) {
				c.Description = c.constantText(decl)
			}
		case *ast.Param:
			if c.declare(params, decl.Name, "declared") {
				c.Params.add(decl.Name.Text, decl)
			}
		case *ast.Let:
			if c.declare(shared, decl.Name, "declared") {
				c.Lets.add(decl.Name.Text, decl)
			}
		case *ast.Resource:
			if c.declare(shared, decl.Name, "declared") {
				c.Resources.add(decl.Name.Text, decl)
			}
		case *ast.Output:
			if c.declare(outputs, decl.Name, "declared") {
				c.Outputs.add(decl.Name.Text, decl)
			}
		}
	}
}

// names is one namespace.
type names map[string]ast.Name

// declare adds name, or reports that it is there already.
func (c *checker) declare(in names, name ast.Name, verb string) bool {
	if first, repeated := in[name.Text]; repeated {
		c.diags.Errorf(diag.Duplicate, name.At, "%q is %s twice", name.Text, verb).
			WithRelated(first.At, "first %s here", verb).WithHint("rename or remove one of them")
		return false
	}
	in[name.Text] = name
	return true
}

func (c *checker) suggest(name, plural string, choices ...[]string) string {
	if c.suggestions++; c.suggestions > diag.MaxSuggestions {
		return "declare it, or correct the name"
	}
	return diag.Suggest(name, slices.Concat(choices...), plural)
}
