package eval

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

const publicHint = "if it does no harm to show it, wrap it in public(...)"

// unchecked stands for a type of which nothing is known.
var unchecked = &schema.Type{AnyProperty: true, AnyAttribute: true}

// block settles, on first use, whether a declaration is on, what its type is
// and which members it has. It returns nil if that depends on itself.
func (e *evaluator) block(s *scope, decl *ast.Resource, use source.Range) *block {
	if s.blocks[decl] == nil && !e.exhausted {
		e.withoutEdges(func() {
			e.once(cellKey{scope: s, node: decl}, decl.Name.Text, use, func() value.Value {
				// What exists is no matter of the branch that first asks.
				doubts := e.doubts
				e.doubts = 0
				s.blocks[decl] = e.expand(s, decl)
				e.doubts = doubts
				return value.Null
			})
		})
	}
	return s.blocks[decl]
}

func (e *evaluator) expand(s *scope, decl *ast.Resource) *block {
	b := &block{scope: s, decl: decl}
	if attr := decl.Body.Setting("condition"); attr != nil {
		on, known := e.early(attr.Value, settingName("condition", attr.At), func() value.Value { return e.condition(frame{scope: s}, attr.Value) })
		if b.maybeOff, b.dead = !known, known && !on.Bool(); b.dead && e.kind != genericPass {
			e.unsettle(b)
			return b
		}
	}
	e.within(b, func() {
		e.resolveTarget(b)
		node := &graph.Node{Address: s.address().Child(decl.Name.Text), Parent: s.node()}
		node.Settings.Was = e.formerAddresses(b, node.Address)
		if decl.Kind == ast.Group {
			e.expandGroup(b, node)
		} else {
			b.handle = e.addInstance(b, node).handle
		}
	})
	if b.isUncertain() || decl.Kind != ast.Group && b.target.Module == nil {
		e.unsettle(b)
	}
	return b
}

// within runs compute for the body of b, which may be in doubt.
func (e *evaluator) within(b *block, compute func()) {
	owner := b.scope.owner
	switch {
	case b.dead:
		e.inDoubt(compute)
	case b.isUncertain() || owner != nil && owner.isUncertain():
		e.perhaps(compute)
	default:
		compute()
	}
}

// early evaluates something that the structure of the stack depends on, and
// reports whether it is known.
func (e *evaluator) early(at ast.Expr, what string, compute func() value.Value) (v value.Value, known bool) {
	trace := e.traced(func() { v = compute() })
	// The values of a map are not part of the structure.
	unknown, secret := v.HasUnknown(), v.HasSecret()
	if v.Kind() == value.MapKind {
		unknown, secret = v.IsUnknown(), v.IsSecret()
	}
	switch {
	case secret:
		e.report(diag.Errorf(diag.SecretMisuse, at.Range(), "%s depends on a secret, which the plan would give away", what).
			WithHint(publicHint).WithHeatHint("compute it from parameters that are not hidden"))
	case unknown && !trace.open && trace.failure == nil:
		e.reportLate(at.Range(), what, trace.argument)
	}
	e.uncertain = e.uncertain || unknown
	return v, !unknown && !secret
}

// TooLate ends the message about a setting that depends on the cloud.
const TooLate = " must be known before the deploy, but depends on what the cloud will say"

// reportLate reports a setting that Heat, which reads each nested template only
// when it comes to create it, would have evaluated.
func (e *evaluator) reportLate(at source.Range, what string, argument source.Range) {
	d := diag.Errorf(diag.KnownTooLate, at, "%s", what+TooLate).WithHint("compute it from params alone")
	if argument.IsValid() {
		d.WithRelated(argument, "the value is given here").WithHint("decide by a param of its own, and give that a value that is known")
	}
	if diag.InHeat(at) || e.Ported {
		d.Code = diag.NotDeployable
		e.refuseDeploy(d)
	} else {
		e.report(d)
	}
}

func (e *evaluator) resolveTarget(b *block) {
	decl, s := b.decl, b.scope
	request := TargetRequest{
		From: s.module, Name: decl.Type.Text, IsModule: decl.IsModule, At: decl.Type.At,
		Names: append(slices.Clip(s.names), decl.Name.Text),
	}
	if decl.ComputedType != nil {
		name, _ := e.earlySetting(frame{scope: s}, decl.ComputedType, "a type", value.StringKind)
		request.Name, request.At = name.Text(), decl.ComputedType.At
		if name.Kind() == value.StringKind && request.Name == "" {
			e.report(diag.Errorf(diag.BadValue, request.At, "the type is empty").WithHint("give a type's name or a module's path"))
		}
	}
	b.typeName, b.target = request.Name, Target{Type: unchecked}
	if request.Name == "" {
		return
	}
	target, problem := e.Library.Target(request)
	if problem == nil {
		problem = e.checkTarget(b, target, request.At)
	}
	switch {
	case problem == nil:
	case problem.Code == diag.NotDeployable:
		e.refuseDeploy(problem)
	default:
		e.report(problem)
		return
	}
	if target.Module != nil {
		e.templates.add(target.Module, request.Names)
	}
	if target != (Target{}) {
		b.target = target
	}
}

func (e *evaluator) checkTarget(b *block, target Target, at source.Range) *diag.Diagnostic {
	t := target.Type
	switch {
	case b.decl.Kind == ast.Lookup && (t == nil || t.Filters == nil && t.Role != schema.Nothing):
		return diag.Errorf(diag.BadDeclaration, at, "%s has no lookup", b.typeName).
			WithHint("to read one that exists, declare a resource with @external_id")
	case t != nil && t.Role == schema.CheckedOnly && b.decl.Kind != ast.Lookup:
		return diag.Errorf(diag.NotDeployable, at, "stackc can check %s but not deploy it", t.Name).
			WithHint("remove the resource, or map its type to another in an environment's resource_registry")
	case target.Module == nil:
		return nil
	}
	path := []string{target.Module.File.Source.Path}
	for s := b.scope; ; s = s.owner.block.scope {
		if path = append(path, s.module.File.Source.Path); s.module == target.Module {
			slices.Reverse(path)
			return diag.Errorf(diag.Cycle, at, "a template cannot nest itself: %s", strings.Join(path, " -> ")).
				WithHint("move what they share into a module of its own")
		}
		if s.owner == nil {
			break
		}
	}
	if len(b.scope.names) >= MaxModuleDepth {
		return diag.Errorf(diag.Limit, at, "modules nest deeper than the limit of %d", MaxModuleDepth).WithHint("flatten them")
	}
	return nil
}

// addInstance completes node, which has its address and parent, as a member of b.
func (e *evaluator) addInstance(b *block, node *graph.Node) *instance {
	inst := &instance{block: b, node: e.addNode(node)}
	inst.handle = e.newHandle(b, inst)
	b.members = append(b.members, inst)
	node.Range, node.TypeName, node.Type = b.decl.Name.At, b.typeName, b.target.Type
	switch {
	case b.target.Module != nil:
		if node.Kind = graph.Module; e.kind != genericPass {
			inst.inner = newScope(b.target.Module, inst, append(slices.Clip(b.scope.names), b.decl.Name.Text))
		}
	case node.Type.Role == schema.Nothing || node.Type.Role == schema.Constant || node.Type.Role == schema.Config:
		node.Kind = graph.Inert
	case b.decl.Kind == ast.Lookup:
		node.Kind = graph.Lookup
	}
	e.hasRoomFor(0, b.decl.Name)
	return inst
}

// hasRoomFor ends the pass if the stack cannot take so many more members.
func (e *evaluator) hasRoomFor(more int64, at ast.Node) bool {
	if !e.exhausted && more > int64(MaxResources-len(e.referents)) {
		e.exhaust(diag.Errorf(diag.Limit, at.Range(), "the stack would have more than the limit of %d resources", MaxResources).
			WithHint("lower the count, or split the stack"))
	}
	return !e.exhausted
}
