package eval

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

// judgeKeys takes one call's warnings about the keys of a map that is written
// in it. A key may serve many calls, in a loop, a module or behind a YAML alias,
// so a warning stands only for as long as every call repeats it.
func (e *evaluator) judgeKeys(arg ast.Expr, given value.Value, warnings []function.KeyWarning) {
	literal, ok := ast.Unparen(arg).(*ast.Map)
	if !ok || e.kind == laterPass {
		return
	}
	byKey := make(map[string]function.KeyWarning, len(warnings))
	for _, w := range warnings {
		byKey[w.Key] = w
	}
	for _, entry := range literal.Entries {
		at := entry.Key.Range()
		key, _ := ast.ConstantText(entry.Key)
		w, warned := byKey[key]
		switch earlier, judged := e.keyWarnings[at]; {
		case warned && !judged:
			d := e.diags.Warnf(w.Code, at, "%s", w.Message).WithHint("%s", w.Hint)
			d.Private = given.HasSecretOn(at)
			e.keyWarnings[at] = d
		case !warned && earlier != nil:
			e.diags = slices.DeleteFunc(e.diags, func(d *diag.Diagnostic) bool { return d == earlier })
			fallthrough
		case !warned:
			e.keyWarnings[at] = nil
		}
	}
}
