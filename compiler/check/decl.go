package check

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/param"
	"github.com/stackc/stackc/compiler/value"
)

var (
	paramAttributes  = []string{"default", "description", "label", "hidden", "immutable", "optional", "tags"}
	outputAttributes = []string{"value", "description"}
	outputSettings   = []string{"condition"}
	lookupSettings   = []string{"condition", "depends_on", "timeout"}

	// wholeSettings are evaluated once for a declaration, and memberSettings once
	// for each member of a group. groupSettings are for groups only.
	wholeSettings  = []string{"condition", "was"}
	memberSettings = []string{"depends_on", "deletion_policy", "external_id", "ignore_changes", "protect", "timeout", "metadata"}
	groupSettings  = []string{"count", "each", "removed", "remember_removed", "batch", "index_var"}
)

// constraints gives each rule's signature and the param types that it suits.
var constraints = map[string]struct {
	params []string
	types  []param.Type
}{
	"range":           {[]string{"min", "max"}, []param.Type{param.Number}},
	"length":          {[]string{"min", "max"}, []param.Type{param.String, param.List, param.JSON}},
	"modulo":          {[]string{"step", "offset"}, []param.Type{param.Number}},
	"allowed_values":  {[]string{"values"}, []param.Type{param.String, param.Number, param.Bool, param.List}},
	"allowed_pattern": {[]string{"pattern"}, []param.Type{param.String}},
	"exists":          {[]string{"kind"}, nil},
	"assert":          {[]string{"condition"}, nil},
}

// eachAttribute calls check with each attribute of body that is not a repeat.
func (c *checker) eachAttribute(body *ast.Body, check func(*ast.Attribute)) {
	seen := make(names, len(body.Items))
	for _, item := range body.Items {
		if attr, ok := item.(*ast.Attribute); ok && c.declare(seen, ast.Name{Pos: attr.Name.Pos, Text: spelling(attr)}, "set") {
			check(attr)
		}
	}
}

func spelling(attr *ast.Attribute) string {
	if attr.IsSetting {
		return "@" + attr.Name.Text
	}
	return attr.Name.Text
}

// allowAttribute reports attr unless it is among the attributes or settings.
func (c *checker) allowAttribute(attr *ast.Attribute, owner string, attributes, settings []string) bool {
	allowed := slices.Clone(attributes)
	for _, setting := range settings {
		allowed = append(allowed, "@"+setting)
	}
	if slices.Contains(allowed, spelling(attr)) {
		return true
	}
	c.diags.Errorf(diag.BadDeclaration, attr.Name.At, "%s has no %s", owner, spelling(attr)).
		WithHint("%s", diag.Suggest(spelling(attr), allowed, "choices"))
	return false
}

func (c *checker) constantText(attr *ast.Attribute) string {
	text, ok := ast.ConstantText(attr.Value)
	if !ok && !isBad(attr.Value) {
		c.diags.Errorf(diag.WrongType, attr.Value.Range(), "%s must be plain text", attr.Name.Text).
			WithHint("write a string with no ${...} in it")
	}
	return text
}

func isBad(e ast.Expr) bool {
	_, bad := e.(*ast.Bad)
	return bad
}

// Flag reports whether a param sets hidden, immutable or optional, as name says.
func Flag(decl *ast.Param, name string) bool {
	if attr := decl.Body.Attribute(name); attr != nil {
		literal, ok := attr.Value.(*ast.Literal)
		// What cannot be read is reported, and meanwhile errs on the safe side.
		return !ok || literal.Value.Kind() != value.BoolKind || literal.Value.Bool()
	}
	return false
}

// Text returns the text of an attribute such as description, or "".
func Text(body *ast.Body, name string) string {
	attr := body.Attribute(name)
	if attr == nil {
		return ""
	}
	text, _ := ast.ConstantText(attr.Value)
	return text
}

func (c *checker) param(decl *ast.Param) {
	validType := slices.Contains(param.Types, decl.Type.Text)
	if !validType && decl.Type.Text != "" {
		hint := diag.Suggest(decl.Type.Text, param.Types, "types")
		if ours := param.Meant(decl.Type.Text); ours != "" {
			hint = "write " + string(ours)
		}
		c.diags.Errorf(diag.UnknownType, decl.Type.At, "%q is not a param type", decl.Type.Text).WithHint("%s", hint)
	}
	c.eachAttribute(&decl.Body, func(attr *ast.Attribute) {
		if !c.allowAttribute(attr, "a param", paramAttributes, nil) {
			return
		}
		switch attr.Name.Text {
		case "description", "label":
			c.constantText(attr)
		case "hidden", "immutable", "optional":
			if literal, ok := attr.Value.(*ast.Literal); !isBad(attr.Value) && (!ok || literal.Value.Kind() != value.BoolKind) {
				c.diags.Errorf(diag.WrongType, attr.Value.Range(), "%s must be true or false", attr.Name.Text).
					WithHint("write the word itself, without quotes")
			}
		default:
			c.expr(attr.Value)
		}
	})
	for _, item := range decl.Body.Items {
		if constraint, ok := item.(*ast.Constraint); ok {
			c.constraint(constraint, param.Type(decl.Type.Text), validType)
		}
	}
}

func (c *checker) constraint(constraint *ast.Constraint, paramType param.Type, validType bool) {
	rule := constraint.Rule
	for _, arg := range rule.Args {
		c.expr(arg.Value)
	}
	if constraint.Message != nil {
		c.constantText(&ast.Attribute{Name: ast.Name{Text: "a constraint's message"}, Value: constraint.Message})
	}
	known, ok := constraints[rule.Name.Text]
	switch {
	case !ok:
		c.reject(rule, diag.BadDeclaration, "%q is not a constraint", rule.Name.Text).
			WithHint("%s", diag.Suggest(rule.Name.Text, sortedKeys(constraints), "constraints"))
	case validType && known.types != nil && !slices.Contains(known.types, paramType):
		c.reject(rule, diag.BadDeclaration, "%s does not apply to a %s param", rule.Name.Text, paramType).
			WithHint("make it a %s param, or use assert(...)", known.types[0]).
			WithHeatHint("make it a " + string(known.types[0]) + " parameter, or remove the constraint")
	default:
		c.checkArity(rule, signature(rule.Name.Text, known.params...))
	}
}

// signature describes a call by the names of its params: "[name]" is optional
// and "name..." repeats.
func signature(name string, params ...string) *function.Function {
	f := &function.Function{Name: name}
	for _, p := range params {
		f.Params = append(f.Params, function.Param{Name: strings.Trim(p, "[]."), Optional: strings.HasPrefix(p, "[")})
		f.Variadic = strings.Contains(p, "...")
	}
	return f
}

func (c *checker) output(decl *ast.Output) {
	sound := !decl.Body.Incomplete
	c.rejectConstraints(&decl.Body)
	c.eachAttribute(&decl.Body, func(attr *ast.Attribute) {
		switch {
		case !c.allowAttribute(attr, "an output", outputAttributes, outputSettings):
			sound = false
		case attr.Name.Text == "description":
			c.constantText(attr)
		default:
			c.expr(attr.Value)
		}
	})
	if sound && decl.Body.Attribute("value") == nil {
		c.diags.Errorf(diag.MissingProperty, decl.Name.At, "output %s has no value", decl.Name.Text).WithHint("add value = ...")
	}
}

func (c *checker) rejectConstraints(body *ast.Body) {
	for _, item := range body.Items {
		if constraint, ok := item.(*ast.Constraint); ok {
			c.diags.Errorf(diag.BadDeclaration, constraint.At, "only a param can have a constraint").WithHint("move it into a param")
		}
	}
}

func (c *checker) resource(decl *ast.Resource) {
	if decl.ComputedType != nil {
		c.expr(decl.ComputedType)
	}
	c.rejectConstraints(&decl.Body)
	member := c.memberVariables(decl)
	c.eachAttribute(&decl.Body, func(attr *ast.Attribute) {
		if attr.IsSetting && !c.allowSetting(decl, attr) {
			return
		}
		if !attr.IsSetting || slices.Contains(memberSettings, attr.Name.Text) {
			c.locals = member
			defer func() { c.locals = nil }()
		}
		if attr.IsSetting {
			c.inGroupCondition = decl.Kind == ast.Group && attr.Name.Text == "condition"
			c.expr(attr.Value)
			c.inGroupCondition = false
		} else {
			c.optionalExpr(attr.Value)
		}
	})
}

func (c *checker) allowSetting(decl *ast.Resource, attr *ast.Attribute) bool {
	name := attr.Name.Text
	switch {
	case decl.Kind != ast.Group && slices.Contains(groupSettings, name):
		c.diags.Errorf(diag.BadDeclaration, attr.Name.At, "only a group can have @%s", name).
			WithHint("write group in place of %s", decl.Kind)
		return false
	case decl.Kind == ast.Lookup:
		return c.allowAttribute(attr, "a lookup", nil, lookupSettings)
	case decl.Kind == ast.Group:
		return c.allowAttribute(attr, "a group", nil, slices.Concat(groupSettings, wholeSettings, memberSettings))
	}
	return c.allowAttribute(attr, "a resource", nil, slices.Concat(wholeSettings, memberSettings))
}

// memberVariables returns the names that describe a member of decl, and checks
// that a group says how many members it has.
func (c *checker) memberVariables(decl *ast.Resource) []local {
	count, each := decl.Body.Setting("count"), decl.Body.Setting("each")
	counted, keyed := []local{{"index", Index}}, []local{{"key", Key}, {"value", Value}}
	switch {
	case decl.Kind != ast.Group && count == nil && each == nil:
		return nil
	case decl.Kind != ast.Group:
		// allowSetting reports the mistake, and the names would only repeat it.
	case count != nil && each != nil:
		c.diags.Errorf(diag.BadDeclaration, each.Name.At, "a group cannot have both @count and @each").
			WithRelated(count.Name.At, "@count is here").WithHint("keep one of them")
	case count != nil:
		return counted
	case each != nil:
		return keyed
	case !decl.Body.Incomplete && !hasUnknownSetting(decl):
		c.diags.Errorf(diag.BadDeclaration, decl.Name.At, "group %s does not say what members it has", decl.Name.Text).
			WithHint("add @count = N or @each = ...")
	}
	return slices.Concat(counted, keyed)
}

// IsSetting reports whether @name is a setting of a resource or a group.
func IsSetting(name string) bool {
	return slices.Contains(groupSettings, name) || slices.Contains(wholeSettings, name) || slices.Contains(memberSettings, name)
}

func hasUnknownSetting(decl *ast.Resource) bool {
	return slices.ContainsFunc(decl.Body.Items, func(item ast.Item) bool {
		attr, ok := item.(*ast.Attribute)
		return ok && attr.IsSetting && !IsSetting(attr.Name.Text)
	})
}
