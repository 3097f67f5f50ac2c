// Package heat lowers a Heat template, in HOT or CloudFormation syntax, to the
// tree that KDSL parses to, with ranges in the template.
//
// Lowering keeps Heat's meaning exactly and makes no attempt at beauty, which
// is the business of package port. It reports what is wrong with the structure
// of a template, in Heat's words. Types, properties and values are left to the
// checker and the evaluator, which see no difference between the two languages.
package heat

import (
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// Lower makes a tree of what yamldoc.ParseTemplate gave for a Heat template, and
// leaves the document as it is. The tree is never nil, and holds what could be
// made out in spite of any errors. The registry of the environment, which may be
// nil, can give another name to a server or a group, or put something in its place.
func Lower(settings *environment.Environment, file *source.File, document *yamldoc.Document) (*ast.File, diag.List) {
	l := &lowerer{file: &ast.File{Source: file}, settings: settings.Inside(file.Path), taken: map[string]bool{}, tables: map[string]string{}}
	l.shape = yamldoc.Shape{Code: diag.BadTemplate, Problems: &l.problems}
	if document != nil && l.readVersion(document.Root) {
		l.template(document.Root)
	} else {
		l.file.Incomplete = true
	}
	return l.file, l.problems
}

type lowerer struct {
	file     *ast.File
	problems diag.List
	shape    yamldoc.Shape
	version  version
	settings *environment.Environment

	// Heat keeps each of these in a namespace of its own.
	params, resources, conditions, mappings namespace
	// taken holds the names in KDSL's one namespace.
	taken map[string]bool
	// tables names, by the noun of a namespace, the let that lists all of it.
	tables map[string]string

	place
	// references counts the uses of resources so far, and queries the yaql calls.
	references, queries int
}

// place is what the expression being lowered stands in.
type place struct {
	inCondition bool
	// inMember is set in a group's resource_def, and inOutput in an output's value.
	inMember, inOutput bool
	// alsoWaitsFor is what the resource's @depends_on must gain.
	alsoWaitsFor []ast.Expr
}

func (l *lowerer) template(root *yamldoc.Node) {
	sections := l.version.sections()
	if !l.shape.Only(root, "a template of version "+string(l.version), sections...) {
		// What a misspelt section declares is not missing.
		l.file.Incomplete = true
	}
	l.declare(root)
	for _, section := range root.Fields {
		switch l.version.meaning(section.Key, sections) {
		case "description":
			if !section.Value.IsNull() {
				l.add(l.prose("description", section))
			}
		case "parameter_groups":
			l.parameterGroups(section.Value)
		case "parameters":
			l.each(l.params, l.param)
		case "mappings":
			l.each(l.mappings, l.mapping)
		case "conditions":
			l.each(l.conditions, l.namedCondition)
		case "resources":
			l.each(l.resources, l.resource)
		case "outputs":
			for _, field := range l.shape.Fields(section.Value, section.Key) {
				l.output(field)
			}
		}
	}
}

func (l *lowerer) each(names namespace, lower func(*symbol)) {
	for _, name := range names.order {
		l.place = place{}
		lower(names.symbols[name])
	}
}

func (l *lowerer) add(decl ast.Decl) { l.file.Decls = append(l.file.Decls, decl) }

func (l *lowerer) mapping(s *symbol) {
	l.add(&ast.Let{Pos: pos(s.At()), Name: s.declared(), Value: l.data(s.Value)})
}

func (l *lowerer) output(field yamldoc.Field) {
	l.place = place{inOutput: true}
	what := "the output " + quote(field.Key)
	keys := l.version.outputKeys()
	output := &ast.Output{Pos: pos(field.At()), Name: name(field.Key, field.KeyAt)}
	sound := l.shape.Only(field.Value, what, keys...)
	for _, part := range field.Value.Fields {
		switch meaning := l.version.meaning(part.Key, keys); {
		case meaning == "value":
			output.Body.Items = append(output.Body.Items, attribute(meaning, part, l.expr(part.Value)))
		case part.Value.IsNull():
		case meaning == "description":
			output.Body.Items = append(output.Body.Items, l.prose(meaning, part))
		case meaning == "condition":
			output.Body.Items = append(output.Body.Items, setting(meaning, part, l.condition(part.Value)))
		}
	}
	if output.Body.Attribute("value") == nil {
		if sound {
			l.errorf(field.KeyAt, "%s has no %s", what, l.version.spell("value")).WithHint("add one, or remove the output")
		}
		output.Body.Items = append(output.Body.Items, attribute("value", field, bad(field.KeyAt)))
	}
	l.add(output)
}

// prose lowers a description or a label. Heat takes anything there.
func (l *lowerer) prose(attributeName string, field yamldoc.Field) *ast.Attribute {
	return attribute(attributeName, field, text(value.Str(field.Value.Value()).Text(), field.Value.At))
}

func (l *lowerer) errorf(at source.Range, format string, args ...any) *diag.Diagnostic {
	return l.problems.Errorf(diag.BadTemplate, at, format, args...)
}

// ignore reports something that is sound in Heat, has no counterpart in KDSL and
// changes nothing in what is created.
func (l *lowerer) ignore(field yamldoc.Field) *diag.Diagnostic {
	return l.problems.Warnf(diag.NoEffect, field.KeyAt, "%s has no effect in stackc", field.Key)
}

// unsupported stands for something that is sound in Heat but cannot be lowered.
// The evaluator gives an unknown for it, and refuses to deploy it.
func unsupported(at source.Range, what string) ast.Expr {
	return call("unsupported", at, text(what, at))
}
