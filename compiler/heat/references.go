package heat

import (
	"math"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// awsRegion is what Heat answers for AWS::Region, whatever the cloud.
const awsRegion = "ap-southeast-1"

// pseudoParam lowers a parameter that Heat provides. Any other name gives nil.
func (l *lowerer) pseudoParam(key string, at source.Range) ast.Expr {
	fields := map[string]string{"OS::stack_name": "name", "OS::stack_id": "id", "OS::project_id": "project_id"}
	if l.version.isCFN() {
		if key == "AWS::Region" {
			return text(awsRegion, at)
		}
		fields = map[string]string{"AWS::StackName": "name", "AWS::StackId": "id"}
	}
	if field, ok := fields[key]; ok {
		return path(at, ident("stack", at), text(field, at))
	}
	return nil
}

func (l *lowerer) getParam(c invocation) ast.Expr {
	n, keys := c.arg, []*yamldoc.Node(nil)
	if c.hasItems(1, math.MaxInt) {
		n, keys = c.arg.Items[0], c.arg.Items[1:]
	}
	var whole ast.Expr
	switch {
	case l.isCall(n):
		whole = path(c.at, l.table(l.params, n.At), l.expr(n))
	case n.Kind() == stringKind:
		whole = l.readParam(n, c.at)
	default:
		return nil
	}
	if len(keys) == 0 {
		return whole
	}
	key := list(c.arg.At, l.exprs(keys)...)
	if len(keys) == 1 {
		key = key.(*ast.List).Items[0].Value
	}
	// In Heat, a path that leads nowhere gives an empty string.
	return c.call("get", whole, key, text("", c.at))
}

func (l *lowerer) readParam(n *yamldoc.Node, at source.Range) ast.Expr {
	key, _ := n.Text()
	if pseudo := l.pseudoParam(key, at); pseudo != nil {
		return pseudo
	}
	before := len(l.problems)
	if l.find(l.params, n) == nil {
		return l.missing(before, l.inMember || l.inOutput, at)
	}
	return &ast.Path{Pos: pos(at), Root: ident("param", at), Steps: []ast.Step{{Pos: pos(n.At), Name: key}}}
}

// missing stands for a name that was not found, for which any error is at position
// problem. Where Heat creates the stack all the same, that becomes a warning.
func (l *lowerer) missing(problem int, tolerated bool, at source.Range) ast.Expr {
	if !tolerated || problem == len(l.problems) {
		return bad(at)
	}
	l.problems[problem].Severity = diag.Warning
	l.problems[problem].Message += ", so this is null"
	return literal(value.Null, at)
}

func (l *lowerer) ref(c invocation) ast.Expr {
	key, ok := c.arg.Text()
	switch {
	case !ok:
		return l.getParam(c)
	case l.resources.symbols[key] != nil && !l.inCondition:
		return l.getResource(c)
	case l.params.symbols[key] == nil && l.pseudoParam(key, c.at) == nil && !l.file.Incomplete:
		problem := l.problems.Errorf(diag.UnknownName, c.arg.At, "the template has no parameter or resource %q", key)
		if names := l.resources; diag.Nearest(key, names.order[:min(len(names.order), diag.MaxSuggestions)]) != "" {
			problem.WithHint("%s", l.suggest(names, key))
		} else {
			problem.WithHint("%s", l.suggest(l.params, key))
		}
		return bad(c.at)
	}
	return l.readParam(c.arg, c.at)
}

// withResource lowers a use of the resource that n names, or that an if chooses.
func (l *lowerer) withResource(n *yamldoc.Node, use func(*symbol, *ast.Ident) ast.Expr) ast.Expr {
	if !l.isCall(n) {
		s := l.find(l.resources, n)
		if s == nil {
			return bad(n.At)
		}
		l.references++
		return use(s, l.use(s, n.At))
	}
	if choice := n.Get("if"); choice != nil && len(choice.Items) == 3 {
		return conditional(l.condition(choice.Items[0]), l.withResource(choice.Items[1], use), l.withResource(choice.Items[2], use), n.At)
	}
	return unsupported(n.At, "a computed name of a resource")
}

func (l *lowerer) getResource(c invocation) ast.Expr {
	if c.arg.Kind() != stringKind && !l.isCall(c.arg) {
		return nil
	}
	if before := len(l.problems); l.inOutput && !l.isCall(c.arg) && l.find(l.resources, c.arg) == nil {
		return l.missing(before, true, c.at)
	}
	return l.withResource(c.arg, func(s *symbol, r *ast.Ident) ast.Expr {
		if l.isGroup(s) {
			// A group's id attribute is the list of its members' ids.
			return c.call("get_resource", r)
		}
		return l.idOf(s, r, c.at)
	})
}

// idOf returns the id of r, which is the resource s or a member of the group s.
func (l *lowerer) idOf(s *symbol, r ast.Expr, at source.Range) ast.Expr {
	if l.idMayDiffer(s) {
		return call("get_resource", at, r)
	}
	return path(at, r, text("id", r.Range()))
}

// idMayDiffer reports whether the attribute id of s, or of its members, may not be
// what get_resource gives. It is null for OS::Heat::None, and a nested template may
// have an output of that name.
func (l *lowerer) idMayDiffer(s *symbol) bool {
	n := l.typeNode(s)
	written, _ := n.Text()
	return l.isCall(n) || NamesTemplate(written) || l.settings.MayResolve(written, s.Key, func(target string, isTemplate bool) bool {
		return isTemplate || target == "OS::Heat::None"
	})
}

func (l *lowerer) getAttr(c invocation) ast.Expr {
	least, most := 2, math.MaxInt
	if c.name == "Fn::GetAtt" {
		most = 2
	} else if l.version >= liberty {
		least = 1
	}
	if !c.hasItems(least, most) {
		return nil
	}
	keys := l.exprs(c.arg.Items[1:])
	return l.withResource(c.arg.Items[0], func(s *symbol, r *ast.Ident) ast.Expr {
		switch {
		case len(keys) == 0 && l.isGroup(s):
			return unsupported(c.at, "all the attributes of a group")
		case len(keys) == 0:
			return c.call("get_attr", r)
		case l.isGroup(s):
			return orNull(l.groupAttribute(s, r, keys, c.at), keys)
		}
		if written, _ := l.typeNode(s).Text(); l.resolve(written, s.Key) == written && strings.HasPrefix(written, "OS::Heat::") {
			return orNull(path(c.at, r, keys...), keys)
		}
		return orNull(reachInside(r, keys, c.at), keys)
	})
}

// orNull lets the path that follows an attribute, the first of keys, lead nowhere.
func orNull(read ast.Expr, keys []ast.Expr) ast.Expr {
	if _, isPath := read.(*ast.Path); isPath && len(keys) > 1 {
		return call("or_null", read.Range(), read)
	}
	return read
}

// insidePrefix starts an attribute that reaches into a group or a nested template.
const insidePrefix = "resource."

// reachInside follows keys from root, taking the attribute resource.NAME.rest of a
// nested template apart. In KDSL, resource.NAME is the resource itself. In Heat it
// is the id, also of a group or a placeholder.
func reachInside(root ast.Expr, keys []ast.Expr, whole source.Range) ast.Expr {
	attribute, _ := ast.ConstantText(keys[0])
	at, rest := keys[0].Range(), keys[1:]
	var steps []ast.Expr
	for strings.HasPrefix(attribute, insidePrefix) {
		inner, after, _ := strings.Cut(attribute[len(insidePrefix):], ".")
		steps, attribute = append(steps, text(insidePrefix+inner, at)), after
	}
	switch {
	case steps == nil:
		return path(whole, root, keys...)
	case attribute != "":
		steps = append(steps, text(attribute, at))
	case len(rest) == 0:
		return call("get_resource", whole, path(whole, root, steps...))
	}
	return path(whole, root, append(steps, rest...)...)
}

func (l *lowerer) findInMap(c invocation) ast.Expr {
	if !c.hasItems(3, 3) {
		return nil
	}
	n := c.arg.Items[0]
	if l.isCall(n) {
		return path(c.at, l.table(l.mappings, n.At), l.exprs(c.arg.Items)...)
	}
	s := l.find(l.mappings, n)
	if s == nil {
		return bad(c.at)
	}
	return path(c.at, l.use(s, n.At), l.exprs(c.arg.Items[1:])...)
}

// table returns a let that maps the name of each parameter, or of each mapping,
// to its value. It serves a template that computes such a name.
func (l *lowerer) table(names namespace, at source.Range) ast.Expr {
	if l.tables[names.noun] == "" {
		all := &ast.Map{Pos: pos(at)}
		for _, key := range names.order {
			item := ast.Expr(l.use(names.symbols[key], at))
			if names.noun == l.params.noun {
				item = path(at, ident("param", at), text(key, at))
			}
			all.Entries = append(all.Entries, ast.MapEntry{Key: text(key, at), Value: item})
		}
		l.tables[names.noun] = l.unused(names.noun+"s", "_by_name")
		l.add(&ast.Let{Pos: pos(at), Name: name(l.tables[names.noun], at), Value: all})
	}
	return ident(l.tables[names.noun], at)
}
