package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/param"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// hide returns v, the value of a property or a param, with the secrets that the
// target makes of it.
func (e *evaluator) hide(t Target, name string, v value.Value) value.Value {
	if t.Module != nil {
		decl := t.Module.Params.Get(name)
		return e.secretIf(v, decl != nil && check.Flag(decl, "hidden"))
	}
	_, property := t.Type.Properties.Find(name)
	return property.Hide(v)
}

// typeOf returns the type of a param. One that was misspelt takes anything.
func typeOf(decl *ast.Param) (t param.Type, valid bool) {
	return param.Type(decl.Type.Text), slices.Contains(param.Types, decl.Type.Text)
}

// param returns the value of a param, converted and checked.
func (e *evaluator) param(s *scope, name string, use source.Range) value.Value {
	decl := s.module.Params.Get(name)
	return e.once(cellKey{scope: s, node: decl}, "param."+name, use, func() value.Value {
		t, valid := typeOf(decl)
		if !valid {
			return e.undecided(value.AnyKind)
		}
		given, ok := e.supplied(s, decl, use)
		if !ok {
			given, ok = e.defaultOf(s, decl)
		}
		if !ok && check.Flag(decl, "optional") && e.kind != genericPass {
			return value.Null
		}
		if !ok {
			e.reportMissing(s, decl)
			given.Value = e.undecided(t.Kind())
		}
		if e.trace.argument = (source.Range{}); s.owner != nil && given.Value.HasUnknown() {
			e.trace.argument = given.Range
		}
		v := e.constrain(s, decl, e.convert(decl, given), given.Range)
		// A generic pass has checked the default, and must not rely on it.
		if e.kind == genericPass {
			v = e.undecided(t.Kind())
		}
		return v.SecretIf(check.Flag(decl, "hidden"))
	})
}

// supplied returns the value that a param is given from outside its template.
func (e *evaluator) supplied(s *scope, decl *ast.Param, use source.Range) (environment.Given, bool) {
	name := decl.Name.Text
	t, _ := typeOf(decl)
	sources := []map[string]environment.Given{e.Params, e.Environment.Parameters, e.Environment.Defaults}
	if e.kind == genericPass {
		return environment.Given{}, false
	}
	if s.owner != nil {
		var arguments value.Value
		// Everything in a module waits for all of its arguments already.
		e.withoutEdges(func() { arguments = e.arguments(s.owner, use) })
		if arguments.IsUnknown() {
			return environment.Given{Value: arguments}, true
		}
		// Heat leaves out what is null among the properties of a group's member.
		leavesOutNull := s.owner.block.decl.Kind == ast.Group && (!isRequired(decl) || !e.Environment.Defaults[name].Value.IsNull())
		if v, ok := arguments.Lookup(name); ok && (!v.IsNull() || !leavesOutNull && !check.Flag(decl, "optional")) {
			return e.argument(s.owner.block.decl, decl, v), true
		}
		sources = sources[len(sources)-1:]
	}
	for _, values := range sources {
		if given := values[name]; !given.Value.IsNull() {
			if given.Value = given.For(string(t)); t == param.String {
				given.Value = value.Str(given.Value)
			}
			return given, true
		}
	}
	return environment.Given{}, false
}

// argument returns v as the module call gives it to decl.
func (e *evaluator) argument(call *ast.Resource, decl *ast.Param, v value.Value) environment.Given {
	switch t, _ := typeOf(decl); {
	case v.IsNull():
		v = t.Empty()
	case t == param.List && v.Len() > 0 && v.Kind() == value.ListKind:
		if diag.InHeat(decl.At) {
			v = e.shared(work{"members", v}, func() value.Value { return param.SpellMaps(v) })
		}
		v = e.shared(work{"rejoin", v}, func() value.Value { return param.Rejoin(v) })
	}
	return environment.Given{Value: v, Range: call.Body.Attribute(decl.Name.Text).Value.Range()}
}

func (e *evaluator) defaultOf(s *scope, decl *ast.Param) (environment.Given, bool) {
	attr := decl.Body.Attribute("default")
	if attr == nil {
		return environment.Given{}, false
	}
	v := e.fromParams(s, attr.Value, "a default")
	return environment.Given{Value: v, Range: attr.Value.Range()}, !v.IsNull()
}

// fromParams evaluates part of a param's declaration, which must not read a resource.
func (e *evaluator) fromParams(s *scope, expr ast.Expr, what string) value.Value {
	before := len(e.trace.edges)
	v := e.data(frame{scope: s}, expr)
	if len(e.trace.edges) == before {
		return v
	}
	e.trace.edges = e.trace.edges[:before]
	return e.fail(diag.Errorf(diag.KnownTooLate, expr.Range(), "%s cannot depend on a resource", what).
		WithHint("compute it from other params, or use a let"))
}

func isRequired(decl *ast.Param) bool {
	if check.Flag(decl, "optional") {
		return false
	}
	attr := decl.Body.Attribute("default")
	if attr == nil {
		return !decl.Body.Incomplete
	}
	literal, ok := attr.Value.(*ast.Literal)
	return ok && literal.Value.IsNull()
}

// reportMissing reports a param that has no value, unless that is allowed or is
// the fault of a module call, which checkArguments reports.
func (e *evaluator) reportMissing(s *scope, decl *ast.Param) {
	if e.kind == genericPass || decl.Body.Incomplete || s.owner == nil && e.Mode == Validate || s.owner != nil && isRequired(decl) {
		return
	}
	name := decl.Name.Text
	e.add(diag.Errorf(diag.MissingParam, decl.Name.At, "param %s has no value", name).
		WithHint("give it one with -P %s=VALUE or in an environment file, or add a default", name))
}

func (e *evaluator) convert(decl *ast.Param, given environment.Given) value.Value {
	t, _ := typeOf(decl)
	v := e.secretIf(given.Value, check.Flag(decl, "hidden"))
	if t == param.List && v.Kind() == value.ListKind {
		return e.shared(work{"list", v}, func() value.Value {
			converted, _ := t.Convert(v) // any list will do
			return converted
		})
	}
	converted, err := t.Convert(v)
	if err == nil {
		return converted
	}
	d := diag.Errorf(diag.WrongType, given.Range, "param %s cannot be %s", decl.Name.Text, v).WithHint("it must be %v", err)
	d.Private = v.HasSecret() && given.Range.IsValid()
	return e.fail(blame(d, decl.Type.At, "the type is declared here"))
}

// blame points d at the rule that a value broke, as the main place if the value
// came from no file.
func blame(d *diag.Diagnostic, rule source.Range, what string) *diag.Diagnostic {
	if d.Range.IsValid() {
		return d.WithRelated(rule, "%s", what)
	}
	d.Range = rule
	return d
}

// checkParams checks all the params of a scope, used or not, and their asserts.
func (e *evaluator) checkParams(s *scope) {
	if s.owner != nil {
		e.checkParams(s.owner.block.scope)
	}
	e.once(cellKey{scope: s}, "", source.Range{}, func() value.Value {
		for _, decl := range s.module.Params.All {
			e.checkAsserts(s, decl, e.param(s, decl.Name.Text, decl.Name.At))
		}
		return value.Null
	})
}

// checkArguments holds the properties of a module call against its params.
func (e *evaluator) checkArguments(inst *instance, arguments value.Value) {
	call, module := inst.block.decl, inst.block.target.Module
	meant := map[string]bool{}
	for name, v := range arguments.All() {
		decl := module.Params.Get(name)
		meant[name] = true
		switch {
		case decl == nil && !module.File.Incomplete:
			meant[e.nearest(name, module.Params.Names)] = true
			e.report(diag.Errorf(diag.UnknownParam, call.Body.Attribute(name).Name.At, "%s has no param %q", inst.block.typeName, name).
				WithHint("%s", e.suggest(name, module.Params.Names, "params")))
		case decl != nil && inst.inner == nil:
			if _, valid := typeOf(decl); valid {
				e.convert(decl, e.argument(call, decl, v))
			}
		}
	}
	var missing []string
	for _, decl := range module.Params.All {
		if name := decl.Name.Text; isRequired(decl) && !meant[name] && e.Environment.Defaults[name].Value.IsNull() {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 && !call.Body.Incomplete && !arguments.IsUnknown() {
		e.report(diag.Errorf(diag.MissingProperty, call.Name.At, "%s needs %s", inst.block.typeName, strings.Join(missing, ", ")).
			WithRelated(module.Params.Get(missing[0]).Name.At, "%s has no default", missing[0]).WithHint("give each a value here"))
	}
}

// topParams lists the params of the top template, and reports the values that
// were given for params that it does not have.
func (e *evaluator) topParams(s *scope) []graph.Param {
	for _, values := range []map[string]environment.Given{e.Params, e.Environment.Parameters} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if s.module.Params.Get(name) == nil && !s.module.File.Incomplete {
				e.report(diag.Errorf(diag.UnknownParam, values[name].Range, "%s has no param %q", s.module.File.Source.Path, name).
					WithHint("%s", e.suggest(name, s.module.Params.Names, "params")))
			}
		}
	}
	params := make([]graph.Param, len(s.module.Params.All))
	for i, decl := range s.module.Params.All {
		_, given := e.supplied(s, decl, decl.Name.At)
		params[i] = graph.Param{
			Name: decl.Name.Text, Range: decl.Name.At, Value: e.param(s, decl.Name.Text, decl.Name.At),
			Hidden: check.Flag(decl, "hidden"), Immutable: check.Flag(decl, "immutable"), Given: given,
		}
	}
	return params
}
