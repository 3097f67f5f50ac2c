package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/constraint"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
)

// Location leads from a resource's properties to a value in them, by map keys
// as they were written and by list positions.
type Location []string

func (l Location) String() string {
	var text strings.Builder
	for i, step := range l {
		if _, err := strconv.Atoi(step); err == nil {
			text.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			text.WriteString(".")
		}
		text.WriteString(step)
	}
	return text.String()
}

// Problem is a way in which properties do not fit their schema.
type Problem struct {
	At Location
	// OnName blames the last key of At instead of its value.
	OnName  bool
	Code    diag.Code
	Message string
	Hint    string
	// Certain is false if the problem may go away once unknowns are known.
	Certain bool
}

// Reference is a name or id that must lead to something in the cloud.
type Reference struct {
	At   Location
	Kind string
	Name value.Value
}

// Conformed is the result of holding properties against their schema.
type Conformed struct {
	// Inputs has the properties under their current names, converted to their
	// types and with defaults.
	Inputs     value.Value
	Problems   []Problem
	References []Reference
}

// Conform checks and converts the properties of a resource.
func (t *Type) Conform(written value.Value) Conformed {
	c := conformer{typeName: t.Name}
	c.Inputs = c.fields(&Property{Fields: t.Properties, Choices: t.Choices}, written, t.AnyProperty)
	return c.Conformed
}

// ConformFilters checks and converts the properties of a lookup.
func (t *Type) ConformFilters(written value.Value) Conformed {
	c := conformer{typeName: "a lookup of " + t.Name}
	c.Inputs = c.fields(&Property{Fields: t.Filters}, written, t.AnyProperty)
	return c.Conformed
}

type conformer struct {
	Conformed
	typeName string
	at       Location
}

func (c *conformer) report(code diag.Code, hint, format string, args ...any) *Problem {
	c.Problems = append(c.Problems, Problem{
		At: slices.Clone(c.at), Code: code, Message: fmt.Sprintf(format, args...), Hint: hint, Certain: true,
	})
	return &c.Problems[len(c.Problems)-1]
}

// owner names the map whose keys are being checked.
func (c *conformer) owner() string {
	if len(c.at) == 0 {
		return c.typeName
	}
	return c.at.String()
}

func (c *conformer) enter(step string) { c.at = append(c.at, step) }
func (c *conformer) leave()            { c.at = c.at[:len(c.at)-1] }

func (c *conformer) value(p *Property, v value.Value) value.Value {
	converted, ok := p.Type.convert(v.SecretIf(p.Secret))
	if !ok {
		hint := p.Type.hint(v)
		if p.Fields != nil {
			hint = "give it keys and values; " + diag.Choices(p.Fields.Names(), "keys")
		}
		c.report(diag.WrongType, hint, "%s must be %s, not %s", c.at, p.Type.noun(), describeWrong(v.SecretIf(p.Secret)))
		return value.Unknown(p.Type.Kind(), "")
	}
	switch {
	case converted.IsUnknown():
	case p.Fields != nil:
		converted = c.fields(p, converted, false).SecretIf(converted.IsSecret())
	case p.Items != nil:
		converted = c.items(p.Items, converted)
	}
	for _, rule := range p.Constraints {
		c.constrain(rule, converted)
	}
	if p.Unsent && !p.isSent(converted) {
		problem := c.report(diag.NotDeployable, p.sentHint(), "stackc cannot deploy %s with %s = %s", c.typeName, c.at, converted)
		problem.Certain = !converted.IsUnknown() || isCertainlySet(converted)
	}
	return converted
}

func (c *conformer) constrain(rule constraint.Constraint, v value.Value) {
	if want := rule.Check(v); want != "" {
		c.report(diag.Constraint, "", "%s must be %s, not %s", c.at, want, v)
		return
	}
	for _, name := range rule.Names(v) {
		c.References = append(c.References, Reference{At: slices.Clone(c.at), Kind: rule.Exists, Name: name})
	}
}

// items checks each item of a list or value of a map. A null item is one that
// a condition left out, so a list loses it.
func (c *conformer) items(p *Property, v value.Value) value.Value {
	position := 0
	checked := v.MapItems(func(item value.Value) value.Value {
		step := strconv.Itoa(position)
		if v.Kind() == value.MapKind && !v.IsSecret() {
			step = v.Keys()[position]
		}
		if position++; item.IsNull() {
			return item
		}
		c.enter(step)
		defer c.leave()
		return c.value(p, item)
	})
	if v.Kind() == value.ListKind && slices.ContainsFunc(checked.Items(), value.Value.IsNull) {
		return value.List(slices.DeleteFunc(slices.Clone(checked.Items()), value.Value.IsNull)...).SecretIf(v.IsSecret())
	}
	return checked
}

func (c *conformer) fields(p *Property, written value.Value, acceptAny bool) value.Value {
	entries := make([]value.Entry, 0, written.Len()+len(p.Fields)/2)
	spelled := make(map[string]string, written.Len())
	for key, v := range written.All() {
		name, field := p.Fields.Find(key)
		if field != nil && v.IsNull() {
			v = field.Null
		}
		switch earlier, repeated := spelled[name]; {
		case field == nil && acceptAny:
			entries = append(entries, value.Entry{Key: key, Value: v})
		case field == nil:
			// The property that was meant is not reported as missing too.
			spelled[c.unknownField(p.Fields, key, written.IsSecret())] = ""
		case v.IsNull():
		case repeated && earlier != "":
			c.enter(key)
			c.report(diag.Duplicate, "keep only "+name, "%s and %s are two spellings of one property", earlier, key).OnName = true
			c.leave()
		default:
			spelled[name] = key
			c.enter(key)
			entries = append(entries, value.Entry{Key: name, Value: c.value(field, v)})
			c.leave()
		}
	}
	if len(p.Choices) > 0 {
		c.choose(p.Choices, value.Map(entries...), spelled)
	}
	return value.Map(append(entries, c.absent(p.Fields, spelled)...)...)
}

// unknownField reports key and returns the field that it is probably a slip for.
func (c *conformer) unknownField(fields Properties, key string, isSecret bool) string {
	if isSecret {
		c.report(diag.UnknownProperty, diag.Choices(fields.Names(), "properties"), "%s has a key that is not a property", c.owner())
		return ""
	}
	owner := c.owner()
	c.enter(key)
	defer c.leave()
	c.report(diag.UnknownProperty, diag.Suggest(key, fields.Names(), "properties"), "%s has no property %q", owner, key).OnName = true
	return diag.Nearest(key, fields.Names())
}

// absent returns the defaults of the fields that were not given, and reports
// those that are required.
func (c *conformer) absent(fields Properties, spelled map[string]string) []value.Entry {
	var defaults []value.Entry
	var missing []string
	for name, field := range fields {
		switch _, given := spelled[name]; {
		case given:
		case !field.Default.IsNull():
			defaults = append(defaults, value.Entry{Key: name, Value: field.Default})
		case field.Required:
			missing = append(missing, name)
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		list := strings.Join(missing, " and ")
		c.report(diag.MissingProperty, "give "+list+" a value", "%s needs %s", c.owner(), list)
	}
	slices.SortFunc(defaults, func(a, b value.Entry) int { return strings.Compare(a.Key, b.Key) })
	return defaults
}

func (c *conformer) choose(choices []Choice, given value.Value, spelled map[string]string) {
	for _, choice := range choices {
		var set []string
		maybeSet, isEmpty := false, false
		for _, path := range choice.Of {
			written, misspelt := spelled[path]
			found := Select(given, path)
			maybeSet = maybeSet || len(found) > 0 || misspelt && written == ""
			isEmpty = isEmpty || given.Get(path).Kind() == value.StringKind
			if slices.ContainsFunc(found, isCertainlySet) {
				set = append(set, path)
			}
		}
		switch {
		case choice.AtLeastOne && !maybeSet:
			problem := c.report(diag.MissingProperty, "give one of them a value", "%s needs %s", c.owner(), strings.Join(choice.Of, " or "))
			if isEmpty {
				// Heat's own check takes "" for a value, and leaves it to the cloud to refuse.
				problem.Code = diag.NotDeployable
			}
		case choice.AtMostOne && len(set) > 1:
			c.report(diag.BadValue, "keep only one of them", "%s cannot have both %s and %s", c.owner(), set[0], set[1])
		}
	}
}

// isCertainlySet trusts an attribute of a resource to have a value, but not an
// unknown computed from params, which may be empty.
func isCertainlySet(v value.Value) bool {
	if v.IsUnknown() {
		return v.Label() != ""
	}
	return v.Kind() != value.BoolKind || v.Bool()
}

func (p *Property) isSent(v value.Value) bool {
	same := func(other value.Value) bool { return value.Equal(v, other) }
	return !IsSet(v) || same(p.Default) || slices.ContainsFunc(p.SentValues, same)
}

func (p *Property) sentHint() string {
	if len(p.SentValues) == 0 && p.Default.Kind() == value.StringKind {
		// Left out of a Heat template, it may have another default.
		return "set it to " + p.Default.String()
	}
	if len(p.SentValues) == 0 {
		return "remove the property"
	}
	return "use " + p.SentValues[0].String()
}
