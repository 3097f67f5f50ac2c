package check

import (
	"maps"
	"math"
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
)

// local is a member or loop variable.
type local struct {
	name    string
	binding Binding
}

// noLocal is the reach of an expression that uses no local.
const noLocal = math.MaxInt

// StackAttributes are the names that can follow the word stack.
var StackAttributes = []string{"name", "id", "project_id"}

// expr resolves the names in e, and returns its reach: the position of the
// outermost local that it uses.
func (c *checker) expr(e ast.Expr) int { return c.walk(e, false) }

// optionalExpr is expr for a place that omit can leave empty.
func (c *checker) optionalExpr(e ast.Expr) int { return c.walk(e, true) }

func (c *checker) walk(e ast.Expr, mayOmit bool) int {
	reach := noLocal
	child := func(e ast.Expr, mayOmit bool) { reach = min(reach, c.walk(e, mayOmit)) }
	switch e := e.(type) {
	case *ast.Ident:
		reach = c.ident(e)
	case *ast.Omit:
		if !mayOmit {
			c.misplacedOmit(e, "omit")
		}
	case *ast.For:
		reach = c.loop(e)
	case *ast.Path:
		reach = c.path(e)
	case *ast.Call:
		c.call(e, mayOmit)
		for i, arg := range e.Args {
			child(arg.Value, mayOmit && e.Name.Text == "if" && i > 0)
		}
	case *ast.Conditional:
		child(e.Condition, false)
		child(e.Then, mayOmit)
		child(e.Else, mayOmit)
	case *ast.Paren:
		child(e.Inner, mayOmit)
	case *ast.List:
		ast.EachChild(e, func(item ast.Expr) { child(item, true) })
	case *ast.Map:
		c.mapKeys(e)
		for _, entry := range e.Entries {
			child(entry.Key, false)
			child(entry.Value, true)
		}
	default:
		ast.EachChild(e, func(e ast.Expr) { child(e, false) })
	}
	c.markInvariant(e, reach)
	return reach
}

// markInvariant keeps only the largest invariant expressions marked.
func (c *checker) markInvariant(e ast.Expr, reach int) {
	if len(c.locals) == 0 || reach < len(c.locals) {
		return
	}
	c.invariant[e] = true
	if _, isLoop := e.(*ast.For); !isLoop {
		ast.EachChild(e, func(child ast.Expr) { delete(c.invariant, child) })
	}
}

func (c *checker) misplacedOmit(e ast.Expr, what string) {
	c.malformed[e] = true
	c.diags.Errorf(diag.BadValue, e.Range(), "%s can leave out only a property, a map entry or a list item", what).
		WithHint("give a value, such as null, for both cases")
}

func (c *checker) mapKeys(e *ast.Map) {
	seen := make(names, len(e.Entries))
	for _, entry := range e.Entries {
		if text, ok := ast.ConstantText(entry.Key); ok {
			c.declare(seen, ast.Name{Pos: ast.Pos{At: entry.Key.Range()}, Text: text}, "set")
		}
	}
}

func (c *checker) loop(e *ast.For) int {
	reach := c.expr(e.Source)
	outer := c.locals
	defer func() { c.locals = outer }()
	if e.Key.Text == e.Item.Text && e.Key.Text != "" {
		c.declare(names{e.Key.Text: e.Key}, e.Item, "declared")
	}
	c.locals = append(slices.Clip(outer), local{e.Key.Text, LoopVariable}, local{e.Item.Text, LoopVariable})
	for _, part := range []ast.Expr{e.Filter, e.ResultKey, e.Value} {
		if part != nil {
			reach = min(reach, c.expr(part))
		}
	}
	return reach
}

// findLocal returns the position of the innermost local that e names, or -1.
func (c *checker) findLocal(e *ast.Ident) int {
	for i, l := range slices.Backward(c.locals) {
		if l.name == e.Name && (l.binding == LoopVariable || !e.Quoted) {
			return i
		}
	}
	return -1
}

func (c *checker) ident(e *ast.Ident) int {
	if i := c.findLocal(e); i >= 0 {
		c.bindings[e] = c.locals[i].binding
		return i
	}
	switch {
	case !e.Quoted && (e.Name == "param" || e.Name == "stack"):
		c.diags.Errorf(diag.UnknownName, e.At, "%s must be followed by a name", e.Name).WithHint("write %s.NAME", e.Name)
	case c.Lets.Get(e.Name) != nil || c.Resources.Get(e.Name) != nil:
		c.bindings[e] = Declared
	case !c.File.Incomplete:
		c.unknownName(e)
	}
	return noLocal
}

// StepName returns the name of .name or ["name"].
func StepName(step ast.Step) (string, bool) {
	if step.Index == nil {
		return step.Name, true
	}
	return ast.ConstantText(step.Index)
}

func (c *checker) path(e *ast.Path) int {
	reach := noLocal
	if !c.reservedRoot(e) {
		reach = c.expr(e.Root)
	}
	for _, step := range e.Steps {
		if step.Index != nil {
			reach = min(reach, c.expr(step.Index))
		}
	}
	return reach
}

// reservedRoot checks a path that starts with param or stack, and reports
// whether e is one.
func (c *checker) reservedRoot(e *ast.Path) bool {
	root, isIdent := e.Root.(*ast.Ident)
	name, isNamed := StepName(e.Steps[0])
	if !isIdent || !isNamed || root.Quoted || c.findLocal(root) >= 0 {
		return false
	}
	switch {
	case root.Name == "param":
		if c.paramExists(name, e.Steps[0]) {
			c.bindings[root] = Params
		}
	case root.Name != "stack":
		return false
	case slices.Contains(StackAttributes, name):
		c.bindings[root] = Stack
	default:
		c.diags.Errorf(diag.UnknownAttribute, e.Steps[0].At, "stack has no attribute %q", name).
			WithHint("%s", diag.Suggest(name, StackAttributes, "attributes"))
	}
	return true
}

func (c *checker) paramExists(name string, use ast.Node) bool {
	exists := c.Params.Get(name) != nil
	if c.read[name] = true; !exists && !c.File.Incomplete {
		c.unknownParam(name, use.Range())
	}
	return exists
}

func (c *checker) callee(name string) *function.Function {
	if builtin := builtins()[name]; builtin != nil {
		return builtin
	}
	return c.functions[name]
}

func (c *checker) call(e *ast.Call, mayOmit bool) {
	name := e.Name.Text
	callee := c.callee(name)
	if callee == nil {
		c.reject(e, diag.UnknownFunction, "there is no function %q", name).WithHint("%s", c.unknownFunctionHint(name))
		return
	}
	if !c.checkArity(e, callee) {
		return
	}
	if name == "if" && len(e.Args) == 2 && !mayOmit {
		c.misplacedOmit(e, "if with two arguments")
	}
	if name != "get_param" && name != "get_file" {
		return
	}
	switch text, isConstant := ast.ConstantText(e.Args[0].Value); {
	case isBad(e.Args[0].Value) || c.isUnknownName(e.Args[0].Value):
		c.malformed[e] = true
	case !isConstant:
		c.reject(e, diag.BadArgument, "the %s in %s must be plain text", callee.Params[0].Name, name).
			WithHint("write a string with no ${...} in it, and choose between calls with ? and :")
	case name == "get_param" && !c.paramExists(text, e.Args[0].Value):
		c.malformed[e] = true
	}
}

func (c *checker) checkArity(e *ast.Call, callee *function.Function) bool {
	if callee.Accepts(len(e.Args)) {
		return true
	}
	c.malformed[e] = true
	// An argument that could not be parsed may have swallowed others.
	if !slices.ContainsFunc(e.Args, func(arg ast.Element) bool { return isBad(arg.Value) }) {
		amount := "many"
		if len(e.Args) < len(callee.Params) {
			amount = "few"
		}
		c.reject(e, diag.BadArgument, "too %s arguments for %s", amount, callee.Name).WithHint("call it as %s", callee.Signature())
	}
	return false
}

func (c *checker) reject(call *ast.Call, code diag.Code, format string, args ...any) *diag.Diagnostic {
	c.malformed[call] = true
	return c.diags.Errorf(code, call.Name.At, format, args...)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
