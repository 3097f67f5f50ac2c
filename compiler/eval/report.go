package eval

import (
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// reporter keeps one diagnostic of a kind for each place, however many members
// or passes come upon it.
type reporter struct {
	diags diag.List
	seen  map[reportKey]bool
	// keyWarnings holds the warning about each key, or nil once a call has vouched for it.
	keyWarnings map[source.Range]*diag.Diagnostic
	// meant holds what nearest has found.
	meant map[slip]string
}

type reportKey struct {
	at      source.Range
	code    diag.Code
	message string
}

func newReporter() *reporter {
	return &reporter{seen: map[reportKey]bool{}, keyWarnings: map[source.Range]*diag.Diagnostic{}, meant: map[slip]string{}}
}

func (r *reporter) add(d *diag.Diagnostic) {
	key := reportKey{at: d.Range, code: d.Code}
	if d.Code == diag.MissingProperty || !d.Range.IsValid() {
		// Several of these can be true of one place.
		key.message = d.Message
	}
	if !r.seen[key] {
		r.seen[key] = true
		r.diags.Add(d)
	}
}

// report records d, unless it stands in a doubtful branch and is the kind of
// error that the branch's condition may be there to avoid.
func (e *evaluator) report(d *diag.Diagnostic) {
	if d.Severity == diag.Error && e.trace.failure == nil {
		e.trace.failure = d
	}
	if e.doubts == 0 || !dependsOnValues(d.Code) {
		e.add(d)
	}
}

func dependsOnValues(code diag.Code) bool {
	switch code {
	case diag.WrongType, diag.BadValue, diag.BadArgument, diag.NoSuchKey, diag.Constraint, diag.MissingProperty:
		return true
	}
	return false
}

// fail reports d and returns the unknown that stands for a failed expression.
func (e *evaluator) fail(d *diag.Diagnostic) value.Value {
	e.report(d)
	return value.Unknown(value.AnyKind, "")
}

// wrongType fails because v, the value of at, is not what is wanted.
func (e *evaluator) wrongType(at ast.Node, v value.Value, subject, want string) value.Value {
	hint := "give it " + want
	if v.Kind() == value.HandleKind {
		hint = handleHint
	}
	return e.fail(diag.Errorf(diag.WrongType, at.Range(), "%s must be %s, not %s", subject, want, v.Kind()).WithHint("%s", hint))
}

// settingName spells a setting as the file at that place does.
func settingName(name string, at source.Range) string {
	if diag.InHeat(at) {
		return name
	}
	return "@" + name
}

// inDoubt runs compute for a branch that may never be taken.
func (e *evaluator) inDoubt(compute func()) {
	failure := e.trace.failure
	e.doubts++
	compute()
	e.doubts--
	e.trace.failure = failure
}

// perhaps runs compute for a branch whose condition is unknown. In a generic
// pass some params would take that branch, so its errors are real.
func (e *evaluator) perhaps(compute func()) {
	if e.kind == genericPass {
		compute()
	} else {
		e.inDoubt(compute)
	}
}

// skip passes over a branch that is not taken. Only a generic pass looks inside.
func (e *evaluator) skip(compute func()) {
	if e.kind == genericPass {
		e.inDoubt(compute)
	}
}

// refuseDeploy reports what can be checked but not deployed. That is an error
// only if it is part of a stack that is to be deployed.
func (e *evaluator) refuseDeploy(d *diag.Diagnostic) {
	if e.Mode != Deploy {
		d.Severity, d.BarsDeploy = diag.Warning, true
	}
	if e.kind != genericPass || e.Mode == Validate {
		e.report(d)
	}
}
