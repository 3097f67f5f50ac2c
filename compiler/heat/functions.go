package heat

import (
	"math"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// invocation is one call of a function.
type invocation struct {
	*intrinsic
	at, nameAt source.Range
	arg        *yamldoc.Node
	// mayOmit is set where the call is an item of a list or a value of a map.
	mayOmit bool
}

// call returns the call of a KDSL function that stands for c.
func (c invocation) call(function string, args ...ast.Expr) ast.Expr {
	lowered := call(function, c.at, args...)
	lowered.Name.At = c.nameAt
	return lowered
}

// hasItems reports whether the argument is a list of a fitting length.
func (c invocation) hasItems(least, most int) bool {
	return c.arg.Kind() == listKind && len(c.arg.Items) >= least && len(c.arg.Items) <= most
}

func (l *lowerer) call(n *yamldoc.Node, mayOmit bool) ast.Expr {
	field := n.Fields[0]
	c := invocation{intrinsic: findIntrinsic(field.Key), at: n.At, nameAt: field.KeyAt, arg: field.Value, mayOmit: mayOmit}
	switch {
	case c.wasRemovedBefore(l.version):
		l.problems.Errorf(diag.UnknownFunction, c.nameAt, "%s was removed in version %s", c.name, c.until).WithHint("%s", c.advice())
	case l.inCondition && !c.isAllowedInCondition(l.version):
		l.errorf(c.nameAt, "a condition of version %s cannot call %s", l.version, c.name).
			WithHint("conditions compare parameters, before any resource exists")
	default:
		if lowered := l.dispatch(c); lowered != nil {
			return lowered
		}
		l.problems.Errorf(diag.BadArgument, c.nameAt, "the arguments of %s do not have the right form", c.name).
			WithHint("write %s: %s", c.name, c.form)
	}
	return bad(n.At)
}

// dispatch lowers a call. It and all that it calls give nil if the arguments do
// not have the function's form.
func (l *lowerer) dispatch(c invocation) ast.Expr {
	switch c.name {
	case "get_param":
		return l.getParam(c)
	case "get_resource":
		return l.getResource(c)
	case "get_attr", "Fn::GetAtt":
		return l.getAttr(c)
	case "Ref":
		return l.ref(c)
	case "Fn::FindInMap":
		return l.findInMap(c)
	case "get_file":
		return l.getFile(c)
	case "str_replace", "str_replace_strict", "str_replace_vstrict":
		return l.replace(c, c.name, c.arg.Get("template"), c.arg.Get("params"))
	case "Fn::Replace":
		if c.hasItems(2, 2) {
			return l.replace(c, "str_replace", c.arg.Items[1], c.arg.Items[0])
		}
		return nil
	case "list_join", "Fn::Join":
		return l.join(c)
	case "repeat":
		return l.repeat(c)
	case "map_merge", "list_concat", "list_concat_unique":
		return l.variadic(c)
	case "digest", "map_replace", "filter", "contains":
		return l.positional(c, c.name, 2, 2)
	case "str_split":
		return l.positional(c, c.name, 2, 3)
	case "Fn::Split":
		return l.cfnSplit(c)
	case "Fn::Select":
		return l.positional(c, "select", 2, 2)
	case "Fn::MemberListToMap":
		return l.positional(c, "member_list_to_map", 3, 3)
	case "make_url":
		return c.call(c.name, l.expr(c.arg))
	case "Fn::Base64":
		// Heat leaves the encoding to Nova's client.
		if l.mayBe(c.arg, stringKind) {
			return l.expr(c.arg)
		}
		return nil
	case "Fn::GetAZs":
		return unsupported(c.nameAt, "the cloud's list of availability zones")
	case "resource_facade", "Fn::ResourceFacade":
		return l.facade(c)
	case "yaql":
		return l.yaql(c)
	}
	return l.logic(c)
}

func (l *lowerer) positional(c invocation, function string, least, most int) ast.Expr {
	if !c.hasItems(least, most) {
		return nil
	}
	return c.call(function, l.exprs(c.arg.Items)...)
}

// variadic lowers a function whose list of arguments may itself be computed.
func (l *lowerer) variadic(c invocation) ast.Expr {
	switch {
	case c.hasItems(1, math.MaxInt):
		return c.call(c.name, l.exprs(c.arg.Items)...)
	case !l.isCall(c.arg) && c.arg.Kind() != listKind:
		return nil
	case c.name == "map_merge":
		return c.call("merge_all", l.expr(c.arg))
	case c.name == "list_concat":
		return c.call("flatten", l.expr(c.arg))
	}
	return c.call(c.name, c.call("flatten", l.expr(c.arg)))
}

func (l *lowerer) getFile(c invocation) ast.Expr {
	file, ok := c.arg.Text()
	if !ok {
		return nil
	}
	return c.call("template_json", c.call(c.name, text(environment.LocalPath(file), c.arg.At)))
}

func (l *lowerer) replace(c invocation, function string, template, params *yamldoc.Node) ast.Expr {
	if template == nil || params.Kind() != mapKind {
		return nil
	}
	l.warnOfExtraKeys(c, "template", "params")
	if !l.isCall(params) {
		for _, field := range params.Fields {
			l.refuseCollectionAsText(c, field.Value)
		}
	}
	return c.call(function, l.expr(template), l.expr(params))
}

func (l *lowerer) join(c invocation) ast.Expr {
	if c.hasItems(3, math.MaxInt) && l.version < liberty {
		l.problems.Errorf(diag.BadArgument, c.arg.Items[2].At, "%s joins only one list in version %s", c.name, l.version).
			WithHint("use %s %s or later", hotKey, liberty)
		return bad(c.at)
	}
	if c.hasItems(2, 2) {
		// Later versions pass over anything empty in the place of the list.
		if l.version < liberty && !l.mayBe(c.arg.Items[1], listKind, value.NullKind) {
			return nil
		}
		for _, item := range c.arg.Items[1].Items {
			l.refuseCollectionAsText(c, item)
		}
	}
	return l.positional(c, "list_join", 2, math.MaxInt)
}

// refuseCollectionAsText reports a list or a map where the template's version
// does not yet write one as JSON.
func (l *lowerer) refuseCollectionAsText(c invocation, n *yamldoc.Node) {
	if l.version >= liberty {
		return
	}
	if kind := l.likelyKind(n); kind == listKind || kind == mapKind {
		l.problems.Errorf(diag.BadArgument, n.At, "%s cannot put %s into text in version %s", c.name, kind, l.version).
			WithHint("%s %s and later write it as JSON", hotKey, liberty)
	}
}

// likelyKind is kindOf, but takes a json parameter to be like its default.
func (l *lowerer) likelyKind(n *yamldoc.Node) value.Kind {
	if s := l.wholeParam(n); s != nil && l.paramType(s) == "json" {
		if kind := s.Value.Get(l.version.spell("default")).Kind(); kind == listKind || kind == mapKind {
			return kind
		}
	}
	return l.kindOf(n)
}

func (l *lowerer) mayBe(n *yamldoc.Node, kinds ...value.Kind) bool {
	return slices.Contains(append(kinds, anyKind), l.likelyKind(n))
}

// cfnSplit is str_split, except that the separator must be written out.
func (l *lowerer) cfnSplit(c invocation) ast.Expr {
	if !c.hasItems(2, 2) || c.arg.Items[0].Kind() != stringKind || !l.mayBe(c.arg.Items[1], stringKind) {
		return nil
	}
	return l.positional(c, "str_split", 2, 2)
}

func (l *lowerer) repeat(c invocation) ast.Expr {
	forEach, template := c.arg.Get("for_each"), c.arg.Get("template")
	if forEach.Kind() != mapKind || template == nil {
		return nil
	}
	for _, field := range forEach.Fields {
		if l.version < newton && !l.isCall(forEach) && l.kindOf(field.Value) == mapKind {
			l.problems.Errorf(diag.BadArgument, field.Value.At, "repeat cannot go through a map in version %s", l.version).
				WithHint("use %s %s or later", hotKey, newton)
		}
	}
	args, keys := []ast.Expr{l.expr(forEach), l.expr(template)}, []string{"for_each", "template"}
	if permutations := c.arg.Get("permutations"); l.version >= pike && permutations != nil {
		if permutations.Kind() != boolKind {
			l.problems.Errorf(diag.BadArgument, permutations.At, "permutations must be true or false")
			return bad(c.at)
		}
		args, keys = append(args, l.expr(permutations)), append(keys, "permutations")
	}
	l.warnOfExtraKeys(c, keys...)
	return c.call(c.name, args...)
}

// warnOfExtraKeys points out arguments that Heat passes over, which are mostly
// entries that have slipped out of the map above them.
func (l *lowerer) warnOfExtraKeys(c invocation, keys ...string) {
	for _, field := range c.arg.Fields {
		if !slices.Contains(keys, field.Key) {
			l.problems.Warnf(diag.BadArgument, field.KeyAt, "%s ignores %q in version %s", c.name, field.Key, l.version).
				WithHint("it takes %s; check the indentation", strings.Join(keys, " and "))
		}
	}
}

func (l *lowerer) facade(c invocation) ast.Expr {
	written, _ := c.arg.Text()
	spelling := l.version
	if c.name == "Fn::ResourceFacade" {
		spelling = aws
	}
	for _, part := range []string{"metadata", "deletion_policy", "update_policy"} {
		if spelling.spell(part) == written {
			return c.call("resource_facade", text(part, c.arg.At))
		}
	}
	return nil
}
