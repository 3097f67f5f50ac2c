package eval

import (
	"slices"
	"strings"
	"time"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// setting returns the value of @name if it is there, known and of one of the
// kinds. Null counts as not there, except for @count, which a group must have.
func (e *evaluator) setting(f frame, decl *ast.Resource, name string, kinds ...value.Kind) (value.Value, bool) {
	attr := decl.Body.Setting(name)
	if attr == nil {
		return value.Null, false
	}
	if name != "count" {
		kinds = append(kinds, value.NullKind)
	}
	v, known := e.earlySetting(f, attr.Value, settingName(name, attr.At), kinds...)
	return v, known && !v.IsNull()
}

// earlySetting is early for an expression that must have one of the kinds. It
// gives null unless the value can be used.
func (e *evaluator) earlySetting(f frame, expr ast.Expr, what string, kinds ...value.Kind) (value.Value, bool) {
	v, known := e.early(expr, what, func() value.Value {
		v := e.data(f, expr)
		if v.Kind() != value.AnyKind && !slices.Contains(kinds, v.Kind()) {
			return e.wrongType(expr, v, what, kinds[0].String())
		}
		return v
	})
	if !known {
		return value.Null, false
	}
	return v, true
}

// applySettings fills in the settings of an instance, over those it inherits.
func (e *evaluator) applySettings(inst *instance, inherited graph.Settings) {
	f, decl, settings := inst.frame(), inst.block.decl, &inst.node.Settings
	// What protects a module protects all of it, whatever its parts say.
	settings.Protect, settings.Retain = e.protects(f, decl) || inherited.Protect, e.retains(f, decl) || inherited.Retain
	settings.Timeout = inherited.Timeout
	if timeout, ok := e.setting(f, decl, "timeout", value.NumberKind, value.StringKind); ok {
		settings.Timeout = e.duration(decl, timeout)
	}
	if id, ok := e.setting(f, decl, "external_id", value.StringKind); ok && e.suitsResource(inst, "external_id") {
		settings.ExternalID = id.Text()
	}
	if names, ok := e.setting(f, decl, "ignore_changes", value.ListKind); ok && e.suitsResource(inst, "ignore_changes") {
		settings.IgnoreChanges = e.propertyNames(inst, names)
	}
	if attr := decl.Body.Setting("metadata"); attr != nil {
		if settings.Metadata = e.data(f, attr.Value); schema.IsSet(settings.Metadata) && inst.node.Kind != graph.Inert {
			e.refuseDeploy(diag.Errorf(diag.NotDeployable, attr.Name.At, "resource metadata needs a Heat server to hand it out").
				WithHint("remove it, or move it into the metadata or user_data property of a server"))
		}
	}
}

func (e *evaluator) suitsResource(inst *instance, name string) bool {
	if inst.node.Kind == graph.Module {
		e.report(diag.Errorf(diag.BadDeclaration, inst.block.decl.Body.Setting(name).Name.At, "a module cannot have %s", settingName(name, inst.node.Range)).
			WithHint("set it on the resources inside the module"))
	}
	return inst.node.Kind != graph.Module
}

// noteVacancy records a block that is off or a group, with those of its
// safeguards that are the same for every member.
func (e *evaluator) noteVacancy(b *block, inherited graph.Settings) {
	if e.kind != firstPass || !b.dead && b.node == nil {
		return
	}
	f, decl := frame{scope: b.scope}, b.decl
	isShared := func(name string) bool {
		attr := decl.Body.Setting(name)
		return attr != nil && (decl.Kind != ast.Group || b.scope.module.IsInvariant(attr.Value))
	}
	e.vacancies = append(e.vacancies, graph.Vacancy{
		Address: b.scope.address().Child(decl.Name.Text), Off: b.dead,
		Protect: inherited.Protect || isShared("protect") && e.protects(f, decl),
		Retain:  inherited.Retain || isShared("deletion_policy") && e.retains(f, decl),
	})
}

func (e *evaluator) protects(f frame, decl *ast.Resource) bool {
	protect, _ := e.setting(f, decl, "protect", value.BoolKind)
	return protect.Bool()
}

func (e *evaluator) retains(f frame, decl *ast.Resource) bool {
	policy, ok := e.setting(f, decl, "deletion_policy", value.StringKind)
	if !ok {
		return false
	}
	at := decl.Body.Setting("deletion_policy").Value.Range()
	switch strings.ToLower(policy.Text()) {
	case "retain":
		return true
	case "delete":
	case "snapshot":
		if e.doubts == 0 { // what is off has nothing to take one of
			e.refuseDeploy(diag.Errorf(diag.NotDeployable, at, "stackc takes no snapshot before a delete").WithHint(`use "retain"`))
		}
	default:
		e.report(diag.Errorf(diag.BadValue, at, "%s is not a deletion policy", policy).WithHint(`use "delete" or "retain"`))
	}
	return false
}

func (e *evaluator) duration(decl *ast.Resource, v value.Value) time.Duration {
	text := value.Str(v).Text()
	if _, err := value.ParseNumber(text); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		e.report(diag.Errorf(diag.BadValue, decl.Body.Setting("timeout").Value.Range(), "%s is not a length of time", v).
			WithHint(`give a number of seconds, or text such as "90s", "10m" or "1h30m"`))
	}
	return duration
}

// propertyNames returns the current names of the properties in @ignore_changes.
func (e *evaluator) propertyNames(inst *instance, listed value.Value) []string {
	t, expr := inst.node.Type, inst.block.decl.Body.Setting("ignore_changes").Value
	names := make([]string, listed.Len())
	for i, item := range listed.Items() {
		var property *schema.Property
		if names[i], property = t.Properties.Find(item.Text()); property != nil || t.AnyProperty {
			continue
		}
		at := expr
		if literal := literalItem(expr, listed, i); literal != nil {
			at = literal
		}
		e.report(diag.Errorf(diag.UnknownProperty, at.Range(), "%s has no property %s", t.Name, item).
			WithHint("%s", diag.Suggest(item.Text(), t.Properties.Names(), "properties")))
	}
	return names
}

// dependsOn makes the edges of @depends_on, for a member if f has one.
func (e *evaluator) dependsOn(f frame, decl *ast.Resource) {
	attr := decl.Body.Setting("depends_on")
	switch {
	case attr == nil:
	case f.member != nil && !f.scope.module.IsInvariant(attr.Value):
		e.waitForAll(e.eval(f, attr.Value), attr.Value)
	default:
		e.once(cellKey{scope: f.scope, node: attr}, "", attr.Value.Range(), func() value.Value {
			e.waitForAll(e.eval(frame{scope: f.scope}, attr.Value), attr.Value)
			return value.Null
		})
	}
}

func (e *evaluator) waitForAll(v value.Value, expr ast.Expr) {
	switch v.Kind() {
	case value.HandleKind:
		e.waitForHandle(v, expr.Range())
	case value.ListKind:
		for i, item := range v.Items() {
			if literal := literalItem(expr, v, i); literal != nil {
				e.waitForAll(item, literal)
			} else {
				e.waitForAll(item, expr)
			}
		}
	case value.NullKind, value.AnyKind:
	default:
		e.report(diag.Errorf(diag.WrongType, expr.Range(), "@depends_on takes resources, not %s", v.Kind()).
			WithHint("write each name bare, as in [network, subnet], with no quotes and no attribute"))
	}
}
