package heat

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

const serverType = "OS::Nova::Server"

// typeNode returns the type of a resource or, for a group, that of its members.
// It gives nil where there is none to be had.
func (l *lowerer) typeNode(s *symbol) *yamldoc.Node {
	n := s.Value.Get(l.version.spell("type"))
	if l.isGroup(s) {
		if n = l.memberDefinition(s).Get("type"); l.isCall(n) {
			return n
		}
	}
	if written, _ := n.Text(); written == "" {
		return nil
	}
	return n
}

func (l *lowerer) resolve(typeName, resource string) string {
	target, _ := l.settings.Resolve(typeName, []string{resource})
	return target
}

// NamesTemplate reports whether a type is the path or the URL of a nested template.
func NamesTemplate(typeName string) bool {
	return strings.Contains(typeName, "://") || slices.ContainsFunc([]string{".yaml", ".template", ".kdsl"},
		func(suffix string) bool { return strings.HasSuffix(typeName, suffix) })
}

func (l *lowerer) resource(s *symbol) {
	what, keys := "the resource "+quote(s.Key), l.version.resourceKeys()
	r := &ast.Resource{Pos: pos(s.At()), Name: s.declared()}
	r.Body.Incomplete = !l.resourceKeysAreSound(s.Value, what, keys)
	if l.isGroup(s) {
		r.Kind = ast.Group
	}
	for _, field := range s.Value.Fields {
		l.resourceField(r, field, l.version.meaning(field.Key, keys))
	}
	if s.broken {
		l.missingType(s, what, r.Body.Incomplete)
		return
	}
	l.setType(r, l.typeNode(s))
	l.extendDependsOn(r)
	if r.Kind == ast.Group {
		addGroupDefaults(r)
	}
	l.spellOutUserDataFormat(r)
	l.add(r)
}

// resourceKeysAreSound checks the keys of a resource. In CloudFormation syntax,
// Heat passes over those that it does not know.
func (l *lowerer) resourceKeysAreSound(n *yamldoc.Node, what string, keys []string) bool {
	before := len(l.problems)
	sound := l.shape.Only(n, what, keys...)
	for _, problem := range l.problems[before:] {
		if n.Kind() == mapKind && diag.Nearest(problem.Range.Text(), keys) == "" {
			problem.WithHint("if it is a property, indent it under %s", l.version.spell("properties"))
		}
	}
	if sound || !l.version.isCFN() || n.Get("Type") == nil {
		return sound
	}
	for _, problem := range l.problems[before:] {
		problem.Severity, problem.Code = diag.Warning, diag.NoEffect
	}
	return true
}

func (l *lowerer) missingType(s *symbol, what string, reported bool) {
	switch n := s.Value.Get(l.version.spell("type")); {
	case n != nil && !l.isGroup(s):
		l.errorf(n.At, "the type of %s must be a type's name or a template's path", what).
			WithHint("write one such as OS::Nova::Server")
	case reported:
	case l.isGroup(s):
		l.errorf(s.KeyAt, "%s needs a resource_def with a type", what).WithHint("add it under properties")
	default:
		l.errorf(s.KeyAt, "%s has no %s", what, l.version.spell("type")).WithHint("add one such as OS::Nova::Server")
	}
}

func (l *lowerer) setType(r *ast.Resource, n *yamldoc.Node) {
	written, ok := n.Text()
	r.Type, r.IsModule = name(written, n.At), NamesTemplate(written)
	if r.IsModule && l.resolve(written, r.Name.Text) == written {
		r.Type.Text = environment.LocalPath(written)
	}
	switch isGroup := l.resolve(written, r.Name.Text) == groupType; {
	case !ok:
		r.ComputedType = &ast.Paren{Pos: pos(n.At), Inner: l.expr(n)}
	case isGroup && r.Kind == ast.Group:
		r.ComputedType = &ast.Paren{Pos: pos(n.At), Inner: unsupported(n.At, "a group as the direct member of a group")}
	case isGroup:
		r.ComputedType = &ast.Paren{Pos: pos(n.At), Inner: unsupported(n.At, "a group whose resource_def is computed")}
	}
}

func (l *lowerer) resourceField(r *ast.Resource, field yamldoc.Field, meaning string) {
	set := func(v ast.Expr) { r.Body.Items = append(r.Body.Items, setting(meaning, field, v)) }
	switch isGroup := r.Kind == ast.Group; {
	case meaning == "properties" && !l.require(field, value.MapKind):
		r.Body.Incomplete = true
	case meaning == "properties" && isGroup:
		l.group(r, field.Value)
	case meaning == "properties":
		l.addProperties(&r.Body, field.Value)
	case meaning == "update_policy" && isGroup:
		l.updatePolicy(r, field)
	case meaning == "update_policy", meaning == "metadata" && isGroup:
		l.ignore(field).WithHint("remove it")
	case meaning == "metadata" && l.require(field, value.MapKind):
		set(l.expr(field.Value))
	case meaning == "external_id" && (l.isCall(field.Value) || l.require(field, value.StringKind)):
		set(l.expr(field.Value))
	case meaning == "condition":
		set(l.condition(field.Value))
	case meaning == "deletion_policy":
		set(l.deletionPolicy(field.Value))
	case meaning == "depends_on":
		if others := l.dependsOn(field); others != nil {
			set(others)
		}
	}
}

// require reports whether a key's value is of that kind, and is an error if not.
func (l *lowerer) require(field yamldoc.Field, kind value.Kind) bool {
	if field.Value.IsNull() {
		l.errorf(field.KeyAt, "%s is empty", field.Key).WithHint("give it %s, or remove it", kind)
	}
	return l.shape.Is(field.Value, kind, field.Key)
}

func (l *lowerer) deletionPolicy(n *yamldoc.Node) ast.Expr {
	policies := []string{"Delete", "Retain", "Snapshot"}
	if l.version >= newton {
		policies = append(policies, "delete", "retain", "snapshot")
	}
	if written, _ := n.Text(); !l.isCall(n) && !slices.Contains(policies, written) {
		l.errorf(n.At, "%s is not a deletion policy", n.Value()).WithHint("%s", diag.Suggest(written, policies, "policies"))
		return bad(n.At)
	}
	return l.expr(n)
}

// dependsOn gives a resource, a list of them, or nil for none.
func (l *lowerer) dependsOn(field yamldoc.Field) ast.Expr {
	names := field.Value.Items
	if kind := field.Value.Kind(); kind == value.StringKind {
		names = []*yamldoc.Node{field.Value}
	} else if kind != value.ListKind {
		l.errorf(field.At(), "%s must be the name of a resource or a list of names, not %s", field.Key, kind).
			WithHint("write the names alone, without get_resource")
	}
	var others []ast.Expr
	for _, n := range names {
		if s := l.find(l.resources, n); s != nil {
			others = append(others, l.use(s, n.At))
		}
	}
	return oneOrList(others, field.Value)
}

func oneOrList(exprs []ast.Expr, n *yamldoc.Node) ast.Expr {
	switch len(exprs) {
	case 0:
		return nil
	case 1:
		return exprs[0]
	}
	return list(n.At, exprs...)
}

func (l *lowerer) extendDependsOn(r *ast.Resource) {
	if len(l.alsoWaitsFor) == 0 {
		return
	}
	dependsOn := r.Body.Setting("depends_on")
	if dependsOn == nil {
		dependsOn = implied(r, "depends_on", list(r.Name.At))
	}
	others := []ast.Element{{Value: dependsOn.Value}}
	if several, ok := dependsOn.Value.(*ast.List); ok {
		others = several.Items
	}
	listed := map[string]bool{}
	for _, other := range l.alsoWaitsFor {
		others = append(others, ast.Element{Value: other})
	}
	others = slices.DeleteFunc(others, func(other ast.Element) bool {
		resource, ok := other.Value.(*ast.Ident)
		if !ok || listed[resource.Name] {
			return ok
		}
		listed[resource.Name] = true
		return false
	})
	if dependsOn.Value = others[0].Value; len(others) > 1 {
		dependsOn.Value = &ast.List{Pos: dependsOn.Pos, Items: others}
	}
}

// implied adds a setting that the template does not spell.
func implied(r *ast.Resource, settingName string, v ast.Expr) *ast.Attribute {
	a := &ast.Attribute{Pos: r.Name.Pos, Name: name(settingName, r.Name.At), IsSetting: true, Value: v}
	r.Body.Items = append(r.Body.Items, a)
	return a
}

// spellOutUserDataFormat keeps Heat's default, which wraps the user data, where
// KDSL's is to send it as it is.
func (l *lowerer) spellOutUserDataFormat(r *ast.Resource) {
	userData := r.Body.Attribute("user_data")
	if l.resolve(r.Type.Text, r.Name.Text) != serverType || userData == nil || r.Body.Attribute("user_data_format") != nil {
		return
	}
	at := userData.Name.At
	format := &ast.Attribute{Pos: r.Name.Pos, Name: name("user_data_format", at), Value: text("HEAT_CFNTOOLS", at)}
	r.Body.Items = slices.Insert(r.Body.Items, slices.Index(r.Body.Items, ast.Item(userData))+1, ast.Item(format))
}
