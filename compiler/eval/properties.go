package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// heatIndexVar is what a Heat author writes for a member's index.
const heatIndexVar = "%index%"

// properties evaluates the body of an instance to a map.
func (e *evaluator) properties(inst *instance) value.Value {
	f, body := inst.frame(), inst.block.decl.Body
	entries := make([]value.Entry, 0, len(body.Items))
	for _, item := range body.Items {
		attr, ok := item.(*ast.Attribute)
		if !ok || attr.IsSetting {
			continue
		}
		v := value.Unknown(value.AnyKind, "")
		// It would name resources, and conform reports the missing @.
		if t := inst.node.Type; attr.Name.Text != "depends_on" || t == nil || t.AnyProperty || t.Properties["depends_on"] != nil {
			v = e.data(f, attr.Value)
		}
		switch {
		case value.Equal(v, omitted):
			continue
		case isOmit(v):
			v = value.Unknown(value.AnyKind, "")
		case f.member != nil:
			v = e.withIndex(inst, attr, v)
		}
		entries = append(entries, value.Entry{Key: attr.Name.Text, Value: e.hide(inst.block.target, attr.Name.Text, v)})
	}
	return value.Map(entries...)
}

// arguments is properties for an instance that other expressions look into.
func (e *evaluator) arguments(inst *instance, use source.Range) value.Value {
	key := cellKey{scope: inst.block.scope, instance: inst, node: inst.block.decl}
	return e.once(key, inst.node.Address.String(), use, func() value.Value { return e.properties(inst) })
}

// withIndex carries out @index_var on a member's property. Without that setting
// it reports a %index%, which would reach the cloud as it is.
func (e *evaluator) withIndex(member *instance, attr *ast.Attribute, v value.Value) value.Value {
	b, placeholder := member.block, member.block.indexVar
	if placeholder == "" {
		if placeholder = heatIndexVar; e.kind == laterPass || b.decl.Body.Setting("index_var") != nil {
			return v
		}
	}
	if e.kind != laterPass && b.plain[attr] {
		return v
	}
	holder := e.holderOf(v, placeholder)
	switch {
	case holder.IsNull():
		if e.kind != laterPass && b.scope.module.IsInvariant(attr.Value) {
			b.plain[attr] = true
		}
		return v
	case b.indexVar == "":
		d := diag.Errorf(diag.LeftoverIndex, attr.Value.Range(), "%s has a %s that nothing replaces", attr.Name.Text, placeholder).
			WithHint(`write ${index} in its place or, if it comes from a param or a file, add @index_var = "%s"`, placeholder)
		reader := spanReader(slices.Clone(holder.Spans()))
		reader.take(strings.Index(knownText(holder), placeholder))
		if origin := reader[0].Origin.Range; origin != d.Range {
			d.WithRelated(origin, "the text is from here")
		}
		e.report(d)
		return v
	case b.standIn:
		e.trace.open = true
		return e.replaceText(v, placeholder, value.Span{Unknown: true})
	}
	return e.replaceText(v, placeholder, value.Span{Text: member.node.Key})
}

// conform holds an instance's properties against its schema, and returns its inputs.
func (e *evaluator) conform(inst *instance, written value.Value) value.Value {
	node, decl := inst.node, inst.block.decl
	conform := node.Type.Conform
	if decl.Kind == ast.Lookup {
		conform = node.Type.ConformFilters
	}
	result := conform(written)
	for name, v := range written.All() {
		if property := node.Type.Properties[name]; property != nil && property.Items != nil {
			e.steps += v.Len()
		}
	}
	// An object that is only read needs none of the properties that would make it.
	onlyRead := decl.Body.Setting("external_id") != nil && (node.Settings.ExternalID != "" || e.kind == genericPass)
	for _, problem := range result.Problems {
		d := diag.Errorf(problem.Code, locate(decl, problem.At, problem.OnName), "%s", problem.Message)
		switch d.Hint = hintFor(problem, decl); {
		case problem.Code == diag.MissingProperty && (decl.Body.Incomplete || onlyRead):
		case problem.Code != diag.NotDeployable:
			e.report(d)
		case !onlyRead && (problem.Certain || e.Mode == Deploy):
			e.refuseDeploy(d)
		}
	}
	if e.kind == firstPass && !onlyRead {
		for _, reference := range result.References {
			e.requirements = append(e.requirements, graph.Requirement{
				Kind: reference.Kind, Name: reference.Name, Range: locate(decl, reference.At, false), Node: node,
			})
		}
	}
	return result.Inputs
}

// hintFor knows the mistakes that come from how a declaration is written.
func hintFor(problem schema.Problem, decl *ast.Resource) string {
	if problem.Code != diag.UnknownProperty || len(problem.At) != 1 {
		return problem.Hint
	}
	switch name, inHeat := problem.At[0], diag.InHeat(decl.At); {
	case inHeat && name == "count":
		return "to make several, put the resource in an OS::Heat::ResourceGroup"
	case inHeat && slices.Contains([]string{"depends_on", "condition", "deletion_policy", "external_id"}, name):
		return "it belongs beside type, not under properties"
	case inHeat:
	case name == "count" && decl.Kind != ast.Group:
		return "to make several, write group in place of resource, and @count"
	case check.IsSetting(name):
		return "write @" + name
	case name == "properties":
		return "write the properties directly between the resource's braces"
	}
	return problem.Hint
}

// locate returns the source of a value in a resource's properties, or of its
// key, as closely as literals spell the way to it.
func locate(decl *ast.Resource, at schema.Location, onName bool) source.Range {
	if len(at) == 0 {
		return decl.Name.At
	}
	attr := decl.Body.Attribute(at[0])
	if attr == nil {
		return decl.Name.At
	}
	key, expr := attr.Name.At, attr.Value
	for _, step := range at[1:] {
		switch literal := ast.Unparen(expr).(type) {
		case *ast.List:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(literal.Items) {
				return expr.Range()
			}
			expr = literal.Items[i].Value
		case *ast.Map:
			i := slices.IndexFunc(literal.Entries, func(entry ast.MapEntry) bool {
				text, _ := ast.ConstantText(entry.Key)
				return text == step
			})
			if i < 0 {
				return expr.Range()
			}
			key, expr = literal.Entries[i].Key.Range(), literal.Entries[i].Value
		default:
			return expr.Range()
		}
	}
	if onName {
		return key
	}
	return expr.Range()
}
