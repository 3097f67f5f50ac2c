package heat

import (
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// expr lowers a node in which functions are called.
func (l *lowerer) expr(n *yamldoc.Node) ast.Expr {
	if l.isCall(n) {
		return l.call(n, false)
	}
	l.warnIfMeantAsCall(n)
	return plain(n, l.item)
}

// item lowers an item of a list or a value of a map, which an if may leave out.
func (l *lowerer) item(n *yamldoc.Node) ast.Expr {
	if l.isCall(n) {
		return l.call(n, true)
	}
	return l.expr(n)
}

func (l *lowerer) exprs(nodes []*yamldoc.Node) []ast.Expr {
	exprs := make([]ast.Expr, len(nodes))
	for i, n := range nodes {
		exprs[i] = l.expr(n)
	}
	return exprs
}

// data lowers a node in which nothing is a function, such as a default.
func (l *lowerer) data(n *yamldoc.Node) ast.Expr { return plain(n, l.data) }

func plain(n *yamldoc.Node, lowerChild func(*yamldoc.Node) ast.Expr) ast.Expr {
	switch n.Kind() {
	case value.StringKind:
		return &ast.String{Pos: pos(n.At), Parts: []ast.StringPart{{Text: n.Scalar.Text(), Line: n.Line}}}
	case value.ListKind:
		items := make([]ast.Element, len(n.Items))
		for i, item := range n.Items {
			items[i].Value = lowerChild(item)
		}
		return &ast.List{Pos: pos(n.At), Items: items}
	case value.MapKind:
		entries := make([]ast.MapEntry, len(n.Fields))
		for i, field := range n.Fields {
			entries[i] = ast.MapEntry{Key: text(field.Key, field.KeyAt), Value: lowerChild(field.Value)}
		}
		return &ast.Map{Pos: pos(n.At), Entries: entries}
	}
	return literal(n.Scalar, n.At)
}

// isCall reports whether n is a map with one key, which names a function of the
// template's version. A function that has been removed counts, to be reported.
func (l *lowerer) isCall(n *yamldoc.Node) bool {
	if n == nil || len(n.Fields) != 1 {
		return false
	}
	f := findIntrinsic(n.Fields[0].Key)
	return f != nil && (f.isIn(l.version) || f.wasRemovedBefore(l.version)) && (f.scope != conditionsOnly || l.inCondition)
}

// warnIfMeantAsCall points out a map that Heat silently takes for data.
func (l *lowerer) warnIfMeantAsCall(n *yamldoc.Node) {
	for _, field := range n.Fields {
		warn := func(format string, args ...any) *diag.Diagnostic {
			return l.problems.Warnf(diag.UnknownFunction, field.KeyAt, "%s is plain data here: "+format, append([]any{field.Key}, args...)...)
		}
		switch f, alone := findIntrinsic(field.Key), len(n.Fields) == 1; {
		case f == nil:
			if alone && (strings.HasPrefix(field.Key, "get_") || strings.HasPrefix(field.Key, "Fn::")) && field.Key != "get_input" {
				l.warnIfMisspelt(field)
			}
		case !alone:
			// A function with a plain word for a name is also a likely key.
			if f.isIn(l.version) && strings.ContainsAny(f.name, "_:") {
				warn("a function must be the only key of its map").WithHint("check the indentation of the keys beside it")
			}
		case f.scope == conditionsOnly && !l.inCondition:
			if strings.HasSuffix(strings.ToLower(f.name), "equals") {
				warn("it is a function only in a condition").WithHint("use it as the first argument of if")
			}
		case f.since > l.version:
			warn("version %s has no such function", l.version).WithHint("it needs %s %s or later", hotKey, f.since)
		default:
			warn("version %s has no such function", l.version).WithHint("%s", f.advice())
		}
	}
}

func (l *lowerer) warnIfMisspelt(field yamldoc.Field) {
	var names []string
	for i := range intrinsics {
		if intrinsics[i].isIn(l.version) {
			names = append(names, intrinsics[i].name)
		}
	}
	if diag.Nearest(field.Key, names) != "" || strings.HasPrefix(field.Key, "Fn::") {
		l.problems.Warnf(diag.UnknownFunction, field.KeyAt, "%s is plain data here: Heat has no such function", field.Key).
			WithHint("%s", diag.Suggest(field.Key, names, "functions"))
	}
}

// kindOf returns the kind of value that n certainly gives, or else AnyKind.
func (l *lowerer) kindOf(n *yamldoc.Node) value.Kind {
	if !l.isCall(n) {
		return n.Kind()
	}
	s := l.wholeParam(n)
	if s == nil {
		return findIntrinsic(n.Fields[0].Key).result
	}
	switch l.paramType(s) {
	case "string":
		return value.StringKind
	case "number":
		return value.NumberKind
	case "bool":
		return value.BoolKind
	case "list":
		return value.ListKind
	}
	return value.AnyKind
}

// wholeParam returns the parameter that a call reads without a path, or nil.
func (l *lowerer) wholeParam(n *yamldoc.Node) *symbol {
	for _, function := range []string{"get_param", "Ref"} {
		if key, ok := n.Get(function).Text(); ok && l.isCall(n) {
			return l.params.symbols[key]
		}
	}
	return nil
}
