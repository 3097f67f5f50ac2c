package heat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

const (
	groupType = "OS::Heat::ResourceGroup"
	// DefaultIndexVar is the text that a ResourceGroup replaces by each member's name.
	DefaultIndexVar = "%index%"
)

// isGroup reports whether a resource lowers to a group. One whose definition
// is computed has no member type to give a group.
func (l *lowerer) isGroup(s *symbol) bool {
	written, _ := s.Value.Get(l.version.spell("type")).Text()
	return l.resolve(written, s.Key) == groupType && !l.isCall(s.Value.Get(l.version.spell("properties"))) && !l.isCall(l.memberDefinition(s))
}

func (l *lowerer) memberDefinition(s *symbol) *yamldoc.Node {
	return s.Value.Get(l.version.spell("properties")).Get("resource_def")
}

// group lowers the properties of a ResourceGroup.
func (l *lowerer) group(r *ast.Resource, properties *yamldoc.Node) {
	if !l.shape.Only(properties, groupType, "count", "resource_def", "index_var", "removal_policies", "removal_policies_mode") {
		r.Body.Incomplete = true
	}
	for _, field := range properties.Fields {
		set := func(name string, v ast.Expr) { r.Body.Items = append(r.Body.Items, setting(name, field, v)) }
		switch n := field.Value; {
		case n.IsNull():
		case field.Key == "count":
			set("count", revealed(l.expr(n)))
		case field.Key == "index_var":
			set("index_var", l.expr(n))
		case field.Key == "removal_policies":
			set("removed", l.removed(n))
		case field.Key == "removal_policies_mode":
			set("remember_removed", l.remembersRemoved(n))
		case field.Key == "resource_def":
			l.member(r, n)
		}
	}
}

func (l *lowerer) member(r *ast.Resource, definition *yamldoc.Node) {
	if !l.shape.Only(definition, "resource_def", "type", "properties", "metadata") {
		r.Body.Incomplete = true
	}
	l.inMember = true
	if n := definition.Get("properties"); l.shape.Is(n, value.MapKind, "properties") {
		l.addProperties(&r.Body, n)
		// A member's null is left out, so a nested template's default applies.
		r.Body.Items = slices.DeleteFunc(r.Body.Items, func(item ast.Item) bool {
			constant, ok := item.(*ast.Attribute).Value.(*ast.Literal)
			return ok && constant.Value.IsNull()
		})
	}
	if field, _ := definition.Field("metadata"); l.shape.Is(field.Value, value.MapKind, "metadata") {
		r.Body.Items = append(r.Body.Items, setting("metadata", field, l.expr(field.Value)))
	}
	l.inMember = false
}

func addGroupDefaults(r *ast.Resource) {
	if r.Body.Setting("count") == nil {
		implied(r, "count", literal(value.Int(1), r.Name.At))
	}
	if r.Body.Setting("index_var") == nil {
		implied(r, "index_var", text(DefaultIndexVar, r.Name.At))
	}
}

// removed gathers the resource_list of every removal policy.
func (l *lowerer) removed(policies *yamldoc.Node) ast.Expr {
	at := policies.At
	listOf := func(policy ast.Expr) ast.Expr { return call("get", at, policy, text("resource_list", at), list(at)) }
	if l.isCall(policies) {
		policy := l.unused("policy", "_")
		return call("flatten", at, &ast.For{Pos: pos(at), Item: name(policy, at), Source: l.expr(policies), Value: listOf(ident(policy, at))})
	}
	l.shape.Is(policies, value.ListKind, "removal_policies")
	var lists []ast.Expr
	for _, policy := range policies.Items {
		if l.isCall(policy) {
			lists = append(lists, listOf(l.expr(policy)))
		} else if n := policy.Get("resource_list"); l.shape.Only(policy, "a removal policy", "resource_list") && !n.IsNull() {
			lists = append(lists, l.expr(n))
		}
	}
	switch len(lists) {
	case 0:
		return list(at)
	case 1:
		return lists[0]
	}
	return call("list_concat", at, lists...)
}

func (l *lowerer) remembersRemoved(mode *yamldoc.Node) ast.Expr {
	if l.isCall(mode) {
		return binary(l.expr(mode), ast.NotEqual, text("update", mode.At), mode.At)
	}
	written, _ := mode.Text()
	if written != "append" && written != "update" {
		l.errorf(mode.At, "removal_policies_mode must be append or update, not %s", mode.Value()).
			WithHint("append remembers removed members, and update forgets them")
	}
	return literal(value.Bool(written != "update"), mode.At)
}

func (l *lowerer) updatePolicy(r *ast.Resource, policy yamldoc.Field) {
	if l.isCall(policy.Value) {
		l.ignore(policy).WithHint("write it out as a map, or members are changed one at a time")
		return
	}
	l.shape.Only(policy.Value, policy.Key, "rolling_update", "batch_create")
	if field, ok := policy.Value.Field("batch_create"); ok {
		l.ignore(field).WithHint("members are created together, as fast as the cloud takes them")
	}
	rolling := policy.Value.Get("rolling_update")
	if !l.shape.Only(rolling, "rolling_update", "max_batch_size", "min_in_service", "pause_time") {
		return
	}
	for _, field := range l.shape.Fields(rolling, "rolling_update") {
		if field.Key == "max_batch_size" {
			r.Body.Items = append(r.Body.Items, setting("batch", field, revealed(l.expr(field.Value))))
		} else if isTrue(field.Value.Value()) {
			l.ignore(field).WithHint("each batch starts when the one before it is ready")
		}
	}
}

// groupAttribute lowers get_attr of a group. The first of keys is the attribute.
func (l *lowerer) groupAttribute(s *symbol, group *ast.Ident, keys []ast.Expr, at source.Range) ast.Expr {
	first, rest := keys[0], keys[1:]
	attribute, isConstant := ast.ConstantText(first)
	id := func(member ast.Expr) ast.Expr { return l.idOf(s, member, at) }
	// The first version applies a path to the attribute as a whole, and later
	// ones apply it to each member.
	wholePath := l.version < juno && len(rest) > 0
	switch member, isMember := strings.CutPrefix(attribute, insidePrefix); {
	case !isConstant:
		return l.computedGroupAttribute(s, group, keys, at)
	case isMember:
		key, inner, hasInner := strings.Cut(member, ".")
		if hasInner {
			rest = append([]ast.Expr{text(inner, first.Range())}, rest...)
		}
		return l.memberAttribute(s, group, memberKey(key, first.Range()), rest, at)
	case attribute == "refs" && l.idMayDiffer(s):
		return path(at, call("get_refs", at, group), rest...)
	case attribute == "refs":
		return pathInWhole(id(group), rest, at)
	case attribute == "refs_map" && wholePath:
		return path(at, l.byMember(s, group, at, id), rest...)
	case attribute == "refs_map":
		return l.byMember(s, group, at, id)
	case attribute == "attributes" && (wholePath || len(rest) == 0):
		l.errorf(first.Range(), "attributes needs the name of an attribute after it, and version %s or later", juno).
			WithHint("write [GROUP, attributes, ATTRIBUTE]")
		return bad(at)
	case attribute == "attributes":
		return l.byMember(s, group, at, func(member ast.Expr) ast.Expr { return orNull(reachInside(member, rest, at), rest) })
	case attribute == "removed_rsrc_list":
		return unsupported(first.Range(), "a group's removed_rsrc_list")
	case wholePath:
		return l.pathInList(path(at, group, first), rest, at)
	}
	return path(at, group, keys...)
}

// computedGroupAttribute lowers an attribute whose name is put together, which
// templates do to reach resource.N.
func (l *lowerer) computedGroupAttribute(s *symbol, group *ast.Ident, keys []ast.Expr, at source.Range) ast.Expr {
	if join, ok := keys[0].(*ast.Call); ok && join.Name.Text == "list_join" && len(join.Args) == 2 {
		separator, _ := ast.ConstantText(join.Args[0].Value)
		if parts, ok := join.Args[1].Value.(*ast.List); ok && separator == "." && len(parts.Items) > 1 && len(parts.Items) <= 3 {
			if prefix, _ := ast.ConstantText(parts.Items[0].Value); prefix == "resource" {
				var rest []ast.Expr
				for _, part := range parts.Items[2:] {
					rest = append(rest, part.Value)
				}
				return l.memberAttribute(s, group, parts.Items[1].Value, append(rest, keys[1:]...), at)
			}
		}
	}
	return unsupported(keys[0].Range(), "a computed name of a group's attribute")
}

func (l *lowerer) memberAttribute(s *symbol, group *ast.Ident, key ast.Expr, keys []ast.Expr, at source.Range) ast.Expr {
	// In Heat, reading one member waits for all of them.
	l.alsoWaitsFor = append(l.alsoWaitsFor, group)
	member := &ast.Path{Pos: pos(at), Root: group, Steps: []ast.Step{{Pos: pos(key.Range()), Index: key}}}
	if len(keys) == 0 {
		return l.idOf(s, member, at)
	}
	return reachInside(member, keys, at)
}

func memberKey(key string, at source.Range) ast.Expr {
	if n, err := strconv.Atoi(key); err == nil && strconv.Itoa(n) == key {
		return literal(value.Int(int64(n)), at)
	}
	return text(key, at)
}

// byMember returns a map from each member's key to what read gives for it.
func (l *lowerer) byMember(s *symbol, group *ast.Ident, at source.Range, read func(member ast.Expr) ast.Expr) ast.Expr {
	if !s.Value.Get(l.version.spell("depends_on")).IsNull() {
		// Without members, nothing else would pass on what the group waits for.
		l.alsoWaitsFor = append(l.alsoWaitsFor, group)
	}
	key, member := l.unused("name", "_"), l.unused("member", "_")
	return &ast.For{
		Pos: pos(at), Key: name(key, at), Item: name(member, at), Source: group,
		ResultKey: ident(key, at), Value: read(ident(member, at)),
	}
}

func pathInWhole(whole ast.Expr, keys []ast.Expr, at source.Range) ast.Expr {
	if len(keys) == 0 {
		return whole
	}
	return path(at, &ast.Paren{Pos: pos(at), Inner: whole}, keys...)
}

// pathInList applies a path to the list of the members' values. One that was
// meant for each member leads nowhere.
func (l *lowerer) pathInList(values ast.Expr, keys []ast.Expr, at source.Range) ast.Expr {
	if _, isName := ast.ConstantText(keys[0]); !isName {
		return pathInWhole(values, keys, at)
	}
	l.problems.Warnf(diag.BadTemplate, keys[0].Range(), "this is always null: in version %s a path applies to the list of members", l.version).
		WithHint("use version %s or later to apply it to each member", juno)
	return call("get", at, values, list(at, keys...), literal(value.Null, at))
}
