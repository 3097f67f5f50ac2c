package heat

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// The types of a parameter, in the same order in both languages.
var (
	heatParamTypes = []string{"string", "number", "boolean", "comma_delimited_list", "json"}
	kdslParamTypes = []string{"string", "number", "bool", "list", "json"}
)

var (
	hotParamKeys = []string{"type", "description", "label", "default", "hidden", "immutable", "constraints", "schema"}
	cfnParamKeys = []string{
		"Type", "Description", "Label", "Default", "NoEcho", "AllowedValues", "AllowedPattern",
		"MinLength", "MaxLength", "MinValue", "MaxValue", "ConstraintDescription",
	}
	// constraintKeys are in the order in which Heat picks one out of several.
	constraintKeys = []string{"modulo", "range", "length", "allowed_values", "allowed_pattern", "custom_constraint"}
)

// paramType returns the KDSL type of a parameter, or "".
func (l *lowerer) paramType(s *symbol) string {
	written, _ := s.Value.Get(l.version.spell("type")).Text()
	if i := slices.IndexFunc(heatParamTypes, func(t string) bool { return l.version.spell(t) == written }); i >= 0 {
		return kdslParamTypes[i]
	}
	return ""
}

func (l *lowerer) paramKeys() []string {
	switch {
	case l.version.isCFN():
		return cfnParamKeys
	case l.version >= queens:
		return append(slices.Clip(hotParamKeys), "tags")
	}
	return hotParamKeys
}

func (l *lowerer) param(s *symbol) {
	what, keys := "the parameter "+quote(s.Key), l.paramKeys()
	sound := l.shape.Only(s.Value, what, keys...)
	typeField, hasType := s.Value.Field(l.version.spell("type"))
	param := &ast.Param{Pos: pos(s.At()), Name: s.declared()}
	if s.broken {
		l.badParamType(s, what, sound && !hasType)
		// It stays in the tree, taking any value, for those who give it one.
		param.Type, param.Body.Incomplete = name("string", s.KeyAt), true
		param.Body.Items = []ast.Item{attribute("default", s.Field, bad(s.KeyAt))}
		l.add(param)
		return
	}
	param.Type, param.Body.Incomplete = name(l.paramType(s), typeField.Value.At), !sound
	for _, field := range s.Value.Fields {
		if !field.Value.IsNull() {
			param.Body.Items = append(param.Body.Items, l.paramItems(s, field, l.version.meaning(field.Key, keys))...)
		}
	}
	l.add(param)
}

func (l *lowerer) badParamType(s *symbol, what string, missing bool) {
	types := make([]string, len(heatParamTypes))
	for i, t := range heatParamTypes {
		types[i] = l.version.spell(t)
	}
	if n := s.Value.Get(l.version.spell("type")); n != nil {
		written, _ := n.Text()
		l.errorf(n.At, "%s is not a type of parameter", n.Value()).WithHint("%s", diag.Suggest(written, types, "types"))
	} else if missing {
		l.errorf(s.KeyAt, "%s has no %s", what, l.version.spell("type")).WithHint("%s", diag.Choices(types, "types"))
	}
}

func (l *lowerer) paramItems(s *symbol, field yamldoc.Field, meaning string) []ast.Item {
	var items []ast.Item
	flag := func(attributeName string, on bool) {
		items = append(items, attribute(attributeName, field, literal(value.Bool(on), field.Value.At)))
	}
	switch meaning {
	case "description", "label":
		items = append(items, l.prose(meaning, field))
	case "default":
		items = append(items, attribute(meaning, field, l.defaultValue(l.paramType(s), field.Value)))
	case "tags":
		if l.shape.Is(field.Value, value.ListKind, meaning) {
			items = append(items, attribute(meaning, field, l.data(field.Value)))
		}
	case "hidden", "immutable":
		flag(meaning, isTrue(field.Value.Value()))
	case "no_echo":
		flag("hidden", strings.EqualFold(value.Str(field.Value.Value()).Text(), "true"))
	case "schema":
		l.ignore(field).WithHint("remove it")
	case "constraints":
		l.shape.Is(field.Value, value.ListKind, meaning)
		for _, n := range field.Value.Items {
			items = append(items, l.hotConstraint(n)...)
		}
	default:
		items = constraint(l.cfnRule(s.Value, field, meaning), field.At(), s.Value.Get("ConstraintDescription"))
	}
	return items
}

// defaultValue spells out the text that Heat makes of a null, a list or a map
// where a string belongs. KDSL converts only numbers and bools by itself.
func (l *lowerer) defaultValue(paramType string, n *yamldoc.Node) ast.Expr {
	asText := func(n *yamldoc.Node) ast.Expr {
		if kind := n.Kind(); kind == value.NullKind || kind == listKind || kind == mapKind {
			return text(value.Str(n.Value()).Text(), n.At)
		}
		return l.data(n)
	}
	switch {
	case paramType == "string":
		return asText(n)
	case paramType == "list" && n.Kind() == listKind:
		return plain(n, asText)
	}
	return l.data(n)
}

// isTrue is Python's notion of truth, by which even "false" is true.
func isTrue(v value.Value) bool {
	if v.Kind() == value.BoolKind || v.Kind() == value.NumberKind {
		return v.Bool() || v.Float() != 0
	}
	return schema.IsSet(v)
}

func constraint(rule *ast.Call, at source.Range, description *yamldoc.Node) []ast.Item {
	if rule == nil {
		return nil
	}
	c := &ast.Constraint{Pos: pos(at), Rule: rule}
	if message := strings.Join(strings.Fields(value.Str(description.Value()).Text()), " "); message != "" && !description.IsNull() {
		c.Message = text(message, description.At)
	}
	return []ast.Item{c}
}

func (l *lowerer) hotConstraint(n *yamldoc.Node) []ast.Item {
	kinds := constraintKeys
	if l.version < ocata {
		kinds = kinds[1:]
	}
	sound := l.shape.Only(n, "a constraint", append(slices.Clip(kinds), "description")...)
	var chosen *yamldoc.Field
	for _, kind := range kinds {
		switch field, ok := n.Field(kind); {
		case ok && chosen == nil:
			chosen = &field
		case ok:
			l.problems.Warnf(diag.BadTemplate, field.KeyAt, "%s is not applied, since %s is in the same list item", kind, chosen.Key).
				WithHint("start a new item with a dash")
		}
	}
	if chosen == nil {
		if sound {
			l.errorf(n.At, "this constraint has no rule").WithHint("%s", diag.Choices(kinds, "rules"))
		}
		return nil
	}
	return constraint(l.rule(*chosen, chosen.Key), n.At, n.Get("description"))
}

// rule lowers one rule. It gives nil for one that has been reported.
func (l *lowerer) rule(field yamldoc.Field, kind string) *ast.Call {
	n, wanted := field.Value, value.StringKind
	switch kind {
	case "range", "length":
		return l.numberRule(field, "min", "max")
	case "modulo":
		return l.numberRule(field, "step", "offset")
	case "allowed_values":
		wanted = value.ListKind
	case "custom_constraint":
		kind = "exists"
	}
	if !l.require(field, wanted) {
		return nil
	}
	return call(kind, field.At(), l.data(n))
}

func (l *lowerer) numberRule(field yamldoc.Field, first, second string) *ast.Call {
	if !l.require(field, value.MapKind) || !l.shape.Only(field.Value, field.Key, first, second) {
		return nil
	}
	return l.bounds(field.Key, field.At(), field.Value.Get(first), field.Value.Get(second))
}

func (l *lowerer) bounds(kind string, at source.Range, numbers ...*yamldoc.Node) *ast.Call {
	args := make([]ast.Expr, len(numbers))
	for i, n := range numbers {
		if args[i] = literal(value.Null, at); n.IsNull() {
			continue
		}
		number, err := value.ParseNumber(value.Str(n.Value()).Text())
		if err != nil {
			l.errorf(n.At, "%s takes numbers, not %s", kind, n.Value()).WithHint("write the number in digits")
			return nil
		}
		args[i] = literal(number, n.At)
	}
	return call(kind, at, args...)
}

// cfnRule lowers the rule that a key of a CloudFormation parameter starts, if any.
func (l *lowerer) cfnRule(param *yamldoc.Node, field yamldoc.Field, meaning string) *ast.Call {
	switch bound, measure, _ := strings.Cut(meaning, "_"); bound {
	case "allowed":
		return l.rule(field, meaning)
	case "min", "max":
		lowest, highest := param.Get(l.version.spell("min_"+measure)), param.Get(l.version.spell("max_"+measure))
		if bound == "min" || lowest.IsNull() {
			return l.bounds(strings.Replace(measure, "value", "range", 1), field.At(), lowest, highest)
		}
	}
	return nil
}

// parameterGroups checks the section, which only a dashboard reads.
func (l *lowerer) parameterGroups(section *yamldoc.Node) {
	if !isTrue(section.Value()) || !l.shape.Is(section, value.ListKind, "parameter_groups") {
		return
	}
	grouped := map[*symbol]source.Range{}
	for _, group := range section.Items {
		members := group.Get("parameters")
		if members.Kind() != value.ListKind {
			l.errorf(group.At, "a parameter group needs a list of parameters").WithHint("add parameters: [name, ...]")
			continue
		}
		for _, n := range members.Items {
			s := l.find(l.params, n)
			if first, seen := grouped[s]; seen && s != nil {
				l.problems.Errorf(diag.Duplicate, n.At, "the parameter %q is listed twice in parameter_groups", s.Key).
					WithRelated(first, "first listed here").WithHint("keep it in one group")
			}
			grouped[s] = n.At
		}
	}
}
