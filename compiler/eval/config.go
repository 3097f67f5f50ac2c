package eval

import (
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// A config is never created or stored. Its id is unknown offline, as in Heat, and
// a later pass puts its text wherever a property that takes a config has that id.
// So a plan compares and shows the text itself, with its secrets still marked.

// Composer makes the text of a config from its inputs, which may hold unknowns.
type Composer func(inputs value.Value) (value.Value, error)

// configAttribute reads a resource whose role is schema.Config, in a later pass.
func (e *evaluator) configAttribute(inst *instance, name string, use source.Range) value.Value {
	switch name {
	case schema.ID:
		id := e.derivedID(inst.node.Address, inst.label(name))
		e.configs[sameness(id)] = inst
		return id
	case "config":
		return e.compose(inst, use)
	}
	return value.Null
}

func (e *evaluator) compose(inst *instance, use source.Range) value.Value {
	return e.once(cellKey{instance: inst}, "", use, func() value.Value {
		text, err := e.Composers[inst.node.Type.Name](e.inputs(inst))
		if err != nil {
			return e.fail(diag.Errorf(diag.BadValue, inst.node.Range, "%s cannot be written out: %v", inst.node.Address, err))
		}
		return text
	})
}

// inputs returns what a later pass makes of an instance's properties.
func (e *evaluator) inputs(inst *instance) value.Value {
	inputs := e.conform(inst, e.properties(inst))
	if len(e.configs) == 0 {
		return inputs
	}
	return e.withConfigs(&schema.Property{Fields: inst.node.Type.Properties}, inputs, inst.node.Range)
}

func (e *evaluator) withConfigs(p *schema.Property, v value.Value, use source.Range) value.Value {
	switch {
	case p == nil:
	case p.TakesConfig:
		if config := e.configs[sameness(v)]; config != nil {
			return value.Str(e.compose(config, use)).SecretIf(v.HasSecret())
		}
	case p.Items != nil:
		return v.MapItems(func(item value.Value) value.Value { return e.withConfigs(p.Items, item, use) })
	case p.Fields != nil && v.Len() > 0:
		entries := v.Entries()
		for i, entry := range entries {
			entries[i].Value = e.withConfigs(p.Fields[entry.Key], entry.Value, use)
		}
		return value.Map(entries...).SecretIf(v.IsSecret())
	}
	return v
}
