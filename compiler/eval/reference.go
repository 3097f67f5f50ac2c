package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/param"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

const (
	// idOutput is the output that a module's id is, if it has one of that name.
	idOutput = "OS::stack_id"
	// insidePrefix starts the attribute by which Heat reaches into a module.
	insidePrefix = "resource."
)

// reference returns a handle on a resource, group or lookup, or null if it is
// off. Naming one makes no edge; reading an attribute does.
func (e *evaluator) reference(s *scope, decl *ast.Resource, use source.Range) value.Value {
	b := e.block(s, decl, use)
	if b == nil {
		return e.undecided(value.AnyKind)
	}
	e.trace.open = e.trace.open || b.isUncertain()
	return b.handle
}

func (e *evaluator) followHandle(handle value.Value, steps []step) value.Value {
	if group := e.groupOf(handle); group != nil {
		if steps[0].isName {
			return e.readMembers(group, steps)
		}
		return e.pickMember(group, steps)
	}
	inst := e.referents[handle.HandleID()].instance
	switch steps = lenientlyIn(inst, steps); {
	case steps[0].key.HasUnknown():
		e.mayRead(handle, steps[0].at)
		return value.Unknown(value.AnyKind, "")
	case steps[0].key.HasSecret():
		return e.fail(diag.Errorf(diag.SecretMisuse, steps[0].at, "the name of an attribute cannot be a secret").WithHint(publicHint))
	case inst.block.target.Module != nil:
		return e.readModule(inst, steps)
	}
	return e.readResource(inst, steps)
}

// readMembers applies a path to each member of a group, which is waited for whole.
func (e *evaluator) readMembers(group *block, steps []step) value.Value {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].onMembers = true
	}
	return e.eachMember(group, steps[0].at, func(member value.Value) value.Value { return e.follow(member, steps) })
}

func (e *evaluator) eachMember(group *block, at source.Range, read func(member value.Value) value.Value) value.Value {
	items := make([]value.Value, len(group.members))
	e.withoutEdges(func() {
		for i, member := range group.members {
			items[i] = read(member.handle)
		}
	})
	e.steps += len(items)
	e.waitFor(group.node, at)
	if group.standIn {
		return e.undecided(value.ListKind)
	}
	return value.List(items...)
}

func (e *evaluator) pickMember(group *block, steps []step) value.Value {
	first := steps[0]
	switch {
	case group.standIn:
		return e.follow(group.members[0].handle, steps[1:])
	case first.key.HasUnknown():
		e.mayRead(group.handle, first.at)
		return value.Unknown(value.AnyKind, "")
	}
	member, ok := group.byKey.Lookup(first.text())
	if !ok {
		return e.fail(diag.Errorf(diag.NoSuchKey, first.at, "%s has no member %s", group.node.Address, first.key).
			WithHint("%s", diag.Choices(group.byKey.Keys(), "members")))
	}
	return e.follow(member, steps[1:])
}

func (e *evaluator) readResource(inst *instance, steps []step) value.Value {
	t, name := inst.node.Type, steps[0].text()
	attribute := t.Attribute(name)
	if attribute == nil {
		return e.fail(diag.Errorf(diag.UnknownAttribute, steps[0].at, "%s has no attribute %q", t.Name, name).
			WithHint("%s", diag.Suggest(name, t.AttributeNames(), "attributes")))
	}
	e.waitForInstance(inst, steps[0].at)
	switch {
	case t.Role == schema.Constant && name == "value":
		return e.follow(e.constant(inst, steps[0].at), steps[1:])
	case t.Role == schema.Constant && name == schema.ID:
		return e.follow(e.derivedID(inst.node.Address, inst.label(name)), steps[1:])
	case t.Role == schema.Config:
		if e.kind == laterPass {
			return e.follow(e.configAttribute(inst, name, steps[0].at), steps[1:])
		}
	case inst.node.Kind == graph.Inert:
		return value.Null
	case e.kind == laterPass:
		if known, ok := e.facts(inst.node).Lookup(name); ok {
			return e.follow(known.SecretIf(attribute.Secret), steps[1:])
		}
	default:
		inst.noteRead(name)
	}
	if name == schema.ID || attribute.NeverEmpty {
		e.promise(inst.label(name))
	}
	if t.Role == schema.CheckedOnly && attribute.Type == schema.String && len(steps) > 1 && steps[1].lenient {
		// Heat declares some lists and maps as strings, and no driver vouches for these.
		attribute = &schema.Attribute{Secret: attribute.Secret}
	}
	unknown := value.Unknown(attribute.Type.Kind(), inst.label(name)).SecretIf(attribute.Secret)
	return e.followUnknown(unknown, attribute, steps[1:])
}

// waitForInstance makes an edge. A stand-in is every member at once, so an edge
// to it would show a cycle where one member only reads another.
func (e *evaluator) waitForInstance(inst *instance, at source.Range) {
	if !inst.block.standIn {
		e.waitFor(inst.node, at)
	}
}

// constant returns the value of a resource whose role is schema.Constant.
func (e *evaluator) constant(inst *instance, use source.Range) (v value.Value) {
	if inst.block.standIn || e.kind == genericPass {
		return e.undecided(value.AnyKind)
	}
	var written value.Value
	e.withoutEdges(func() { written = e.arguments(inst, use) })
	v, typeName := written.Get("value"), written.Get("type")
	if written.IsUnknown() || typeName.HasUnknown() {
		return value.Unknown(value.AnyKind, "")
	}
	if typeName.IsNull() || v.IsNull() {
		return v
	}
	return e.once(cellKey{instance: inst}, "", use, func() value.Value {
		converted, err := param.FromHeat(typeName.Text()).Convert(v)
		if err != nil {
			return e.fail(diag.Errorf(diag.WrongType, locate(inst.block.decl, schema.Location{"value"}, false),
				"value must be %v, not %s", err, v).WithHint("change the value or its type"))
		}
		return converted
	})
}

func (e *evaluator) readModule(inst *instance, steps []step) value.Value {
	module, name, at := inst.block.target.Module, steps[0].text(), steps[0].at
	output := module.Outputs.Get(name)
	if name == schema.ID && (output == nil || steps[0].isReference) {
		output = module.Outputs.Get(idOutput)
	}
	var inside *ast.Resource
	if insideName, ok := strings.CutPrefix(name, insidePrefix); ok {
		inside = module.Resources.Get(insideName)
	}
	if output == nil && inside == nil && name != schema.ID && !module.File.Incomplete {
		return e.fail(diag.Errorf(diag.UnknownAttribute, at, "%s has no output %q", inst.block.typeName, name).
			WithHint("%s", e.suggest(name, module.Outputs.Names, "outputs")))
	}
	e.waitForInstance(inst, at)
	if inst.inner == nil || inst.block.isUncertain() || module.File.Incomplete {
		return e.undecided(value.AnyKind)
	}
	var v value.Value
	e.withoutEdges(func() {
		if output != nil {
			v = e.output(inst.inner, output, at)
		} else if inside != nil {
			v = e.reference(inst.inner, inside, at)
		}
	})
	if v.IsNull() && name == schema.ID {
		v = e.derivedID(inst.node.Address, inst.label(name))
	}
	return e.follow(v, steps[1:])
}

func (e *evaluator) output(s *scope, decl *ast.Output, use source.Range) value.Value {
	return e.once(cellKey{scope: s, node: decl}, s.address().Child(decl.Name.Text).String(), use, func() value.Value {
		f, attr := frame{scope: s}, decl.Body.Attribute("value")
		if attr == nil {
			return e.undecided(value.AnyKind)
		}
		if condition := decl.Body.Setting("condition"); condition != nil {
			return e.rejectHandles(e.conditional(f, condition.Value, attr.Value, &ast.Literal{Pos: decl.Pos}), attr.Value)
		}
		return e.data(f, attr.Value)
	})
}

// mayRead makes the edges for handles in v that an unknown is about to hide:
// once it is known, any attribute of any of them may be read.
func (e *evaluator) mayRead(v value.Value, at source.Range) {
	if e.kind != firstPass || !v.HasHandle() || isOmit(v) {
		return
	}
	if v.Kind() != value.HandleKind {
		e.trace.edges = append(e.trace.edges, e.mayReadItems(v, at)...)
		return
	}
	e.waitForHandle(v, at)
	if r := e.referents[v.HandleID()]; r.instance != nil {
		r.instance.allRead = true
	} else {
		r.block.allRead = true
	}
}

// mayReadItems goes through a list or a map once, however many members share it.
func (e *evaluator) mayReadItems(v value.Value, at source.Range) []graph.Edge {
	edges, done := e.hidden[v]
	if !done {
		edges = e.gather(e.traced(func() {
			for _, item := range v.Items() {
				e.mayRead(item, at)
			}
		}).edges, at)
		e.hidden[v] = edges
	}
	return edges
}

func (e *evaluator) waitForHandle(handle value.Value, at source.Range) {
	if r := e.referents[handle.HandleID()]; r.instance != nil {
		e.waitForInstance(r.instance, at)
	} else {
		e.waitFor(r.block.node, at)
	}
}

// stackAttribute returns stack.name, stack.id or stack.project_id. As in Heat,
// a module is a stack with a name and an id of its own.
func (e *evaluator) stackAttribute(s *scope, name string) value.Value {
	label := s.address().Child("stack").Child(name).String()
	switch {
	case name == schema.ID:
		return e.derivedID(s.address(), label)
	case name == "project_id":
		e.readsProject = true
		return knownIfSet(e.identity.ProjectID, "stack.project_id")
	case e.Identities[s.address()].Name != "":
		return value.String(e.Identities[s.address()].Name)
	case e.identity.Name == "":
		e.trace.open = true
		return value.Unknown(value.StringKind, label)
	}
	parts := strings.FieldsFunc(s.address().String(), func(r rune) bool { return strings.ContainsRune(".[]\"`", r) })
	return value.String(strings.Join(append([]string{e.identity.Name}, parts...), "-"))
}

// derivedID returns the id of the stack, or of something in it that has no object
// in the cloud.
func (e *evaluator) derivedID(of graph.Address, label string) value.Value {
	e.promise(label)
	id := e.identity.ID
	if id != "" && !of.IsRoot() {
		id = cmp.Or(e.Identities[of].ID, uuid.NewSHA1(uuid.Nil, []byte(id+of.String())).String())
	}
	return knownIfSet(id, label)
}

func knownIfSet(text, label string) value.Value {
	if text == "" {
		return value.Unknown(value.StringKind, label)
	}
	return value.String(text)
}
