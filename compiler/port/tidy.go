package port

import (
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/param"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// tidier rewrites one template's expressions into shorter ones that mean the same.
type tidier struct {
	*porter
	template *template
	declarations
}

func (p *porter) tidy(t *template) {
	d := &tidier{porter: p, template: t, declarations: t.declarations}
	var groups []*ast.Resource
	for _, decl := range t.tree.Decls {
		if r, ok := decl.(*ast.Resource); ok && r.Kind == ast.Group {
			useIndex(r)
			groups = append(groups, r)
		}
		if param, ok := decl.(*ast.Param); ok {
			spellAsType(param)
		}
		wrapDescription(decl)
	}
	rewriteFile(t.tree, d.expr)
	for _, group := range groups {
		d.dropIndexVar(group)
	}
}

func (d *tidier) expr(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.Literal:
		// A file mode stays recognisable.
		if digits, ok := strings.CutPrefix(e.At.Text(), "0"); ok && e.Value.IsInt() && e.Value.Int() > 7 &&
			strconv.FormatInt(e.Value.Int(), 8) == digits {
			return &ast.Literal{Pos: e.Pos, Value: e.Value, Spelling: "0o" + digits}
		}
	case *ast.String:
		// A script stays a block even if it has one line.
		if len(e.Parts) == 1 && e.Parts[0].Line > 0 && isBlock(e) {
			e.Quote = ast.SingleBlock
		}
	case *ast.Unary:
		return negate(e)
	case *ast.Path:
		return d.flatten(e)
	case *ast.Conditional:
		if d.isPointless(e) {
			return e.Then
		}
	case *ast.Call:
		var shorter ast.Expr
		switch e.Name.Text {
		case "public":
			if !contains(e, d.mayBeSecret) {
				shorter = e.Args[0].Value
			}
		case "template_json":
			if heat.Classify(d.fileText(d.template, e.Args[0].Value)) != heat.Template {
				shorter = e.Args[0].Value
			}
		case "get_resource", "get_refs":
			shorter = d.plainID(e)
		case "or_null":
			if d.leadsSomewhere(d.template, e.Args[0].Value, nil, maxHops) {
				shorter = e.Args[0].Value
			}
		case "pluck":
			shorter = d.plainKey(e)
		case "equals":
			shorter = d.comparison(e)
		case "list_join":
			shorter = d.joined(e)
		case "str_replace", "str_replace_strict":
			shorter = d.replaced(e)
		}
		if shorter != nil {
			return shorter
		}
	}
	return e
}

// isPointless reports whether both branches are the same, and the condition adds
// neither an edge nor secrecy.
func (d *tidier) isPointless(e *ast.Conditional) bool {
	_, omits := e.Then.(*ast.Omit)
	return !omits && format.Expr(e.Then) == format.Expr(e.Else) && !contains(e.Condition, func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		return ok && d.resources[name.Name] != nil || d.mayBeSecret(e)
	})
}

// mayBeSecret reports whether e is a param that is hidden or to which the stack
// gives a secret, or else something that may hand a secret on.
func (d *tidier) mayBeSecret(e ast.Expr) bool {
	if name, ok := e.(*ast.Ident); ok {
		let := d.lets[name.Name]
		if let == nil {
			return d.hasSecrets && d.resources[name.Name] != nil
		}
		table, isTable := let.Value.(*ast.Map)
		return isTable && contains(table, d.mayBeSecret)
	}
	name, ok := pathFrom("param", e)
	return ok && d.params[name] != nil && (check.Flag(d.params[name], "hidden") || d.secretArguments[name])
}

func findSecrets(g *graph.Graph) (arguments map[string]bool, found bool) {
	arguments = map[string]bool{}
	for _, node := range g.Nodes {
		found = found || node.Written.HasSecret()
		for name, v := range node.Written.All() {
			arguments[name] = arguments[name] || node.Kind == graph.Module && v.HasSecret()
		}
	}
	return arguments, found
}

func negate(not *ast.Unary) ast.Expr {
	switch operand := not.Operand.(type) {
	case *ast.Unary:
		return operand.Operand
	case *ast.Binary:
		if opposite, ok := map[ast.Operator]ast.Operator{ast.Equal: ast.NotEqual, ast.NotEqual: ast.Equal}[operand.Op]; ok {
			return &ast.Binary{Pos: not.Pos, Op: opposite, Left: operand.Left, Right: operand.Right}
		}
	}
	return not
}

// comparison gives == for an equals in which no bool can meet a number, which is
// where the two differ.
func (d *tidier) comparison(equals *ast.Call) ast.Expr {
	left, right := equals.Args[0].Value, equals.Args[1].Value
	leftKind, rightKind := d.kindOf(left), d.kindOf(right)
	if constant, ok := right.(*ast.Literal); ok && leftKind == value.BoolKind && rightKind == value.BoolKind {
		if constant.Value.Bool() {
			return left
		}
		return negate(&ast.Unary{Pos: equals.Pos, Op: ast.Not, Operand: left})
	}
	empty, isList := right.(*ast.List)
	if leftKind == value.StringKind || rightKind == value.StringKind || isList && len(empty.Items) == 0 ||
		leftKind == rightKind && (leftKind == value.NumberKind || leftKind == value.BoolKind) {
		return &ast.Binary{Pos: equals.Pos, Op: ast.Equal, Left: left, Right: right}
	}
	return nil
}

// kindOf returns the kind of scalar that e certainly gives, or else AnyKind.
func (d *tidier) kindOf(e ast.Expr) value.Kind {
	switch e := e.(type) {
	case *ast.String:
		return value.StringKind
	case *ast.Literal:
		return e.Value.Kind()
	case *ast.Path:
		if name, ok := pathFrom("param", e); ok && d.params[name] != nil {
			return param.Type(d.params[name].Type.Text).Kind()
		}
		if _, ok := pathFrom("stack", e); ok || d.isStringAttribute(e) {
			return value.StringKind
		}
	}
	return value.AnyKind
}

// isStringAttribute reports whether a path is an attribute that its type declares
// as a string that is never null, of a resource that is always there.
func (d *tidier) isStringAttribute(p *ast.Path) bool {
	root, ok := p.Root.(*ast.Ident)
	if !ok || len(p.Steps) != 1 {
		return false
	}
	r := d.resources[root.Name]
	if r == nil || r.Kind != ast.Single || r.IsModule || r.Body.Setting("condition") != nil {
		return false
	}
	t := d.typeOf(d.template, r)
	if t == nil || t.Role == schema.Nothing {
		return false
	}
	attribute := t.Attribute(p.Steps[0].Name)
	return attribute != nil && attribute.Type == schema.String && !attribute.Nullable
}
