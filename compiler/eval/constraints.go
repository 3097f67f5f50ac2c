package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/constraint"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/param"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// constraintsOf yields a param's sound asserts, or else its other constraints.
// An assert may read its own param, so it is checked after the others.
func constraintsOf(s *scope, decl *ast.Param, asserts bool) iter.Seq[*ast.Constraint] {
	return func(yield func(*ast.Constraint) bool) {
		for _, item := range decl.Body.Items {
			c, ok := item.(*ast.Constraint)
			if ok && !s.module.IsMalformed(c.Rule) && (c.Rule.Name.Text == "assert") == asserts && !yield(c) {
				return
			}
		}
	}
}

// ownMessage returns a constraint's message on one line, or "".
func ownMessage(c *ast.Constraint) string {
	if c.Message == nil {
		return ""
	}
	text, _ := c.Message.Constant()
	return strings.Join(strings.Fields(text), " ")
}

func violation(decl *ast.Param, c *ast.Constraint, v value.Value, from source.Range) *diag.Diagnostic {
	d := diag.Errorf(diag.Constraint, from, "param %s cannot be %s", decl.Name.Text, v)
	if message := ownMessage(c); message != "" {
		d.Message += ": " + message
	}
	d.Private = v.HasSecret() && from.IsValid()
	return blame(d, c.Rule.At, "the constraint is here")
}

// constrain returns v, the value of a param, unless it breaks a constraint.
func (e *evaluator) constrain(s *scope, decl *ast.Param, v value.Value, from source.Range) value.Value {
	result := v
	for c := range constraintsOf(s, decl, false) {
		rule := e.rule(s, decl, c.Rule)
		// As in Heat, a default such as "change me" may fail exists if it is not used.
		if e.kind == genericPass && rule.Exists != "" {
			continue
		}
		e.steps += v.Len()
		if want := rule.Check(v); want != "" {
			result = e.fail(violation(decl, c, v, from).WithHint("it must be %s", want))
		}
		for _, name := range rule.Names(v) {
			if e.kind == firstPass {
				at := blame(&diag.Diagnostic{Range: from}, c.Rule.At, "").Range
				e.requirements = append(e.requirements, graph.Requirement{Kind: rule.Exists, Name: name, Range: at, Message: ownMessage(c)})
			}
		}
	}
	return result
}

func (e *evaluator) checkAsserts(s *scope, decl *ast.Param, v value.Value) {
	for c := range constraintsOf(s, decl, true) {
		expr := c.Rule.Args[0].Value
		switch holds := e.fromParams(s, expr, "a constraint"); {
		case holds.Kind() != value.BoolKind && holds.Kind() != value.AnyKind:
			e.wrongType(expr, holds, "what is asserted", "true or false")
		case !holds.IsUnknown() && !holds.Bool():
			given, _ := e.supplied(s, decl, decl.Name.At)
			e.report(violation(decl, c, v, given.Range).WithHint("give values for which %s is true", expr.Range().Text()))
		}
	}
}

// rule evaluates a constraint's arguments. If they are wrong or unknown, the
// rule allows everything.
func (e *evaluator) rule(s *scope, decl *ast.Param, call *ast.Call) constraint.Constraint {
	args := make([]value.Value, len(call.Args))
	for i, arg := range call.Args {
		args[i] = e.fromParams(s, arg.Value, "a constraint")
	}
	if slices.ContainsFunc(args, value.Value.HasUnknown) {
		return constraint.Constraint{}
	}
	t, _ := typeOf(decl)
	rule, err := newRule(call.Name.Text, args, t)
	switch {
	case err != nil:
		e.add(diag.Errorf(diag.BadDeclaration, call.At, "this %s constraint is malformed", call.Name.Text).WithHint("%v", err))
	case call.Name.Text == "exists" && !slices.Contains(e.ExistsKinds, rule.Exists):
		e.add(diag.Errorf(diag.BadDeclaration, call.Args[0].Value.Range(), "%s is not a kind of thing that can be checked", args[0]).
			WithHint("%s", diag.Suggest(rule.Exists, e.ExistsKinds, "kinds")))
	default:
		return rule
	}
	return constraint.Constraint{}
}

// newRule builds a constraint on a param of type t. The error says what to do.
func newRule(name string, args []value.Value, t param.Type) (rule constraint.Constraint, err error) {
	switch name {
	case "range":
		rule.Range, err = newBounds(args[0], args[1])
	case "length":
		rule.Length, err = newBounds(args[0], args[1])
	case "modulo":
		rule.Modulo, err = newModulo(args[0], args[1])
	case "allowed_values":
		rule.AllowedValues, err = allowedValues(args[0], t)
	case "allowed_pattern":
		if args[0].Kind() != value.StringKind || args[0].HasSecret() {
			return rule, errors.New("give the pattern as a string that is not secret")
		}
		if rule.AllowedPattern, err = constraint.NewPattern(args[0].Text()); err != nil {
			err = fmt.Errorf("correct the pattern: %w", err)
		}
	default:
		rule.Exists = args[0].Text()
	}
	return rule, err
}

func newBounds(least, most value.Value) (*constraint.Bounds, error) {
	isBound := func(v value.Value) bool { return v.IsNull() || v.Kind() == value.NumberKind }
	switch {
	case !isBound(least) || !isBound(most) || least.IsNull() && most.IsNull():
		return nil, errors.New("give two numbers, or one number and null")
	case !least.IsNull() && !most.IsNull() && value.Compare(least, most) > 0:
		return nil, errors.New("give the lower bound first")
	}
	return &constraint.Bounds{Min: least, Max: most}, nil
}

func newModulo(step, offset value.Value) (*constraint.Modulo, error) {
	if !step.IsInt() || !offset.IsInt() || step.Int() == 0 || offset.Int()/step.Int() != 0 || offset.Float()*step.Float() < 0 {
		return nil, errors.New("give a whole step other than 0, and a whole offset from 0 up to the step")
	}
	return &constraint.Modulo{Step: step.Int(), Offset: offset.Int()}, nil
}

func allowedValues(list value.Value, t param.Type) ([]value.Value, error) {
	if list.Kind() != value.ListKind || list.Len() == 0 {
		return nil, errors.New("give the values as a list that is not empty")
	}
	if t == param.List {
		t = param.String
	}
	allowed := make([]value.Value, list.Len())
	for i, item := range list.Items() {
		var err error
		if allowed[i], err = t.Convert(item); err != nil {
			return nil, fmt.Errorf("each value must be %w, and %s is not", err, item)
		}
	}
	return allowed, nil
}
