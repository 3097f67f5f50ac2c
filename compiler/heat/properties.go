package heat

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/yamldoc"
)

func (l *lowerer) addProperties(body *ast.Body, n *yamldoc.Node) {
	whole := l.expr(n)
	properties, ok := spread(whole)
	switch _, reported := whole.(*ast.Bad); {
	case reported:
	case !l.inMember && (!ok || n.Get("map_merge") != nil && l.isCall(n)):
		l.errorf(n.At, "properties must be a map, or an if that chooses between maps").WithHint("name each property, and compute its value")
	case !ok:
		// No property can stand for it, and the resource must not deploy without it.
		l.alsoWaitsFor = append(l.alsoWaitsFor, unsupported(n.At, "properties whose names are computed"))
	}
	body.Incomplete = body.Incomplete || !ok
	for _, entry := range properties {
		key, _ := ast.ConstantText(entry.Key)
		at := entry.Key.Range()
		at.End = max(at.End, entry.Value.Range().End)
		body.Items = append(body.Items, &ast.Attribute{Pos: pos(at), Name: name(key, entry.Key.Range()), Value: entry.Value})
	}
}

// spread returns the entries of a map whose keys can be told without evaluating
// it: one that is written out, or an if or a map_merge of such maps.
func spread(e ast.Expr) (entries []ast.MapEntry, ok bool) {
	switch e := e.(type) {
	case *ast.Map:
		return e.Entries, true
	case *ast.Conditional:
		then, thenOK := spread(e.Then)
		otherwise, otherwiseOK := spread(e.Else)
		return pairUp(then, otherwise, func(a, b ast.Expr) ast.Expr { return conditional(e.Condition, a, b, e.At) }), thenOK && otherwiseOK
	case *ast.Call:
		if e.Name.Text != "map_merge" || len(e.Args) > maxChain {
			return nil, false
		}
		for _, arg := range e.Args {
			later, ok := spread(arg.Value)
			if !ok || len(entries) > 0 && slices.ContainsFunc(later, func(e ast.MapEntry) bool { return omits(e.Value) > 1 }) {
				return nil, false
			}
			entries = pairUp(entries, later, overlay)
		}
		return entries, true
	}
	return nil, false
}

// pairUp joins the values that two maps have for each key. A missing one is omit.
func pairUp(first, second []ast.MapEntry, join func(a, b ast.Expr) ast.Expr) []ast.MapEntry {
	var entries []ast.MapEntry
	pairs := map[string]*[2]ast.Expr{}
	for side, from := range [][]ast.MapEntry{first, second} {
		for _, entry := range from {
			key, _ := ast.ConstantText(entry.Key)
			if pairs[key] == nil {
				omit := &ast.Omit{Pos: pos(entry.Key.Range())}
				pairs[key], entries = &[2]ast.Expr{omit, omit}, append(entries, entry)
			}
			pairs[key][side] = entry.Value
		}
	}
	for i, entry := range entries {
		key, _ := ast.ConstantText(entry.Key)
		entries[i].Value = join(pairs[key][0], pairs[key][1])
	}
	return entries
}

// overlay returns later, with earlier wherever later is left out.
func overlay(earlier, later ast.Expr) ast.Expr {
	switch later := later.(type) {
	case *ast.Omit:
		return earlier
	case *ast.Conditional:
		return conditional(later.Condition, overlay(earlier, later.Then), overlay(earlier, later.Else), later.At)
	}
	return later
}

// omits counts the branches of e that leave it out. Each makes overlay repeat
// the earlier value, so more than one would let the tree double.
func omits(e ast.Expr) int {
	switch e := e.(type) {
	case *ast.Omit:
		return 1
	case *ast.Conditional:
		return omits(e.Then) + omits(e.Else)
	}
	return 0
}
