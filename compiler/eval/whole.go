package eval

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// These are Heat's ways to refer to a resource as a whole.

// resourceID is get_resource. As in Heat, it gives a group and a placeholder an id
// of their own, where the attribute id is the list of the members' ids, or null.
// It also passes over a module's output named id.
func (e *evaluator) resourceID(v value.Value, at source.Range) value.Value {
	if group := e.groupOf(v); group != nil {
		e.waitFor(group.node, at)
		return e.derivedID(group.node.Address, group.node.Address.String()+"."+schema.ID)
	}
	id := e.follow(v, []step{{key: value.String(schema.ID), isName: true, isReference: true, at: at}})
	if v.Kind() == value.HandleKind {
		if inst := e.referents[v.HandleID()].instance; inst.node.Kind == graph.Inert && id.IsNull() {
			return e.derivedID(inst.node.Address, inst.label(schema.ID))
		}
	}
	return id
}

// memberIDs is get_refs: get_resource of each member of a group.
func (e *evaluator) memberIDs(v value.Value, expr ast.Expr) value.Value {
	if group := e.groupOf(v); group != nil {
		return e.eachMember(group, expr.Range(), func(member value.Value) value.Value { return e.resourceID(member, expr.Range()) })
	}
	if v.IsNull() || v.Kind() == value.AnyKind {
		return v
	}
	return e.fail(diag.Errorf(diag.BadArgument, expr.Range(), "get_refs takes a group").WithHint("for one resource, use get_resource"))
}

// allAttributes is get_attr with no attribute: a map of all but id and show.
func (e *evaluator) allAttributes(v value.Value, expr ast.Expr) value.Value {
	switch kind := v.Kind(); {
	case kind == value.NullKind || kind == value.AnyKind:
		return v
	case kind != value.HandleKind || isOmit(v) || e.groupOf(v) != nil:
		return e.fail(diag.Errorf(diag.BadArgument, expr.Range(), "get_attr gives all the attributes only of a single resource or module").
			WithHint("name the attribute"))
	}
	inst := e.referents[v.HandleID()].instance
	e.waitForInstance(inst, expr.Range())
	var names []string
	switch target := inst.block.target; {
	case target.Module != nil:
		names = target.Module.Outputs.Names
	case target.Type == unchecked:
		return value.Unknown(value.MapKind, "")
	default:
		names = slices.DeleteFunc(target.Type.AttributeNames(), func(name string) bool { return name == schema.ID || name == "show" })
	}
	entries := make([]value.Entry, len(names))
	for i, name := range names {
		entries[i] = value.Entry{Key: name, Value: e.readAttribute(v, name, expr.Range())}
	}
	return value.Map(entries...)
}

func (e *evaluator) readAttribute(v value.Value, name string, at source.Range) value.Value {
	return e.follow(v, []step{{key: value.String(name), isName: true, at: at}})
}
