package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/constraint"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// differences lists the properties that do not certainly mean what they did.
func (p *planner) differences(t *schema.Type, recorded state.Inputs, inputs value.Value) []string {
	var names []string
	for name, v := range inputs.All() {
		old, wasSet := recorded.Masked.Lookup(name)
		_, masked := recorded.Fingerprints[name]
		switch property := t.Properties[name]; {
		case p.stack.SameInput(recorded, name, v), !masked && p.equivalent(property, old, v):
		case !wasSet && property != nil && value.Equal(v, property.Default):
			// Only a newer schema can have brought the default in.
		default:
			names = append(names, name)
		}
	}
	for name, old := range recorded.Masked.All() {
		_, present := inputs.Lookup(name)
		blank := isBlank(t.Properties[name], old) || p.stack.SameInput(recorded, name, value.String(""))
		if !present && !blank && (t.Properties[name] != nil || t.AnyProperty) {
			names = append(names, name)
		}
	}
	return names
}

// isBlank is true of the ways to write that a property is not used. An empty list
// is one only if the schema says so: it can mean none, where null means the cloud's default.
func isBlank(property *schema.Property, v value.Value) bool {
	return v.Kind() != value.ListKind && !schema.IsSet(v) || property != nil && value.Equal(v, property.Unset)
}

// equivalent reports whether two values of a property ask for the same thing.
func (p *planner) equivalent(property *schema.Property, old, v value.Value) bool {
	switch {
	case v.HasUnknown():
		return false
	case value.Equal(old, v), isBlank(property, old) && isBlank(property, v):
		return true
	case property == nil || old.Kind() != v.Kind():
		return false
	case v.Kind() == value.ListKind:
		return slices.EqualFunc(old.Items(), v.Items(), func(a, b value.Value) bool { return p.equivalent(property.Items, a, b) })
	case property.Fields != nil:
		return !slices.ContainsFunc(slices.Concat(old.Keys(), v.Keys()), func(key string) bool {
			return !p.equivalent(property.Fields[key], old.Get(key), v.Get(key))
		})
	}
	return slices.ContainsFunc(property.Constraints, func(c constraint.Constraint) bool {
		id := p.identify(c.Exists, old)
		return id != "" && id == p.identify(c.Exists, v)
	})
}

// identify returns the id that a name of a kind stands for, or "".
func (p *planner) identify(kind string, name value.Value) string {
	if identifier, ok := p.cloud.(driver.Identifier); ok && kind != "" {
		return identifier.Identify(p.ctx, kind, name)
	}
	return ""
}
