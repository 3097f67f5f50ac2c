package eval

import (
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// step is one evaluated step of a path.
type step struct {
	key value.Value
	// isName tells g.a, which reads every member, from g["a"], which picks one.
	isName bool
	// onMembers is set once the path is being applied to each member of a group.
	onMembers bool
	// isReference is set if the id is read as get_resource reads it.
	isReference bool
	// lenient is set inside or_null, and of is then the last instance on the way.
	lenient bool
	of      *instance
	at      source.Range
}

func (s step) text() string { return value.Str(s.key).Text() }

func (e *evaluator) path(f frame, path *ast.Path, lenient bool) value.Value {
	var binding check.Binding
	if root, ok := path.Root.(*ast.Ident); ok {
		binding = f.scope.module.Binding(root)
	}
	var from value.Value
	written := path.Steps
	switch name, _ := check.StepName(written[0]); binding {
	case check.Params:
		from, written = e.param(f.scope, name, path.At), written[1:]
	case check.Stack:
		from, written = e.stackAttribute(f.scope, name), written[1:]
	default:
		from = e.eval(f, path.Root)
	}
	steps := make([]step, len(written))
	for i, s := range written {
		if s.Index == nil {
			steps[i] = step{key: value.String(s.Name), isName: true, lenient: lenient, at: s.At}
		} else {
			steps[i] = step{key: e.key(f, s.Index), lenient: lenient, at: s.At}
		}
	}
	return e.follow(from, steps)
}

// argumentSteps reads the path of a get_attr or a get_param.
func (e *evaluator) argumentSteps(f frame, args []ast.Expr) []step {
	steps := make([]step, len(args))
	for i, arg := range args {
		key := e.key(f, arg)
		steps[i] = step{key: key, isName: key.Kind() == value.StringKind, at: arg.Range()}
	}
	return steps
}

func (e *evaluator) key(f frame, expr ast.Expr) value.Value {
	key := e.eval(f, expr)
	if kind := key.Kind(); kind != value.StringKind && kind != value.NumberKind && kind != value.AnyKind {
		return e.wrongType(expr, key, "a key or an index", "a string or a number")
	}
	return key
}

// follow returns what steps lead to from v.
func (e *evaluator) follow(v value.Value, steps []step) value.Value {
	if len(steps) == 0 || v.IsNull() {
		return v
	}
	var found value.Value
	switch first := steps[0]; {
	case v.Kind() == value.HandleKind:
		found = e.followHandle(v, steps)
	case v.IsUnknown():
		found = e.followUnknown(v, nil, steps)
	case first.lenient && !first.key.HasUnknown() && !heatFinds(v, first.key) && e.leadsNowhere(v, first):
		return value.Null
	case first.lenient && v.Kind() == value.StringKind && first.key.Kind() != value.StringKind && (v.HasUnknown() || first.key.HasUnknown() || heatFinds(v, first.key)):
		found = e.follow(character(v, first.key), steps[1:])
	case v.Kind() != value.ListKind && v.Kind() != value.MapKind:
		return e.cannotFollow(v.Kind(), first)
	case first.key.HasUnknown():
		e.mayRead(v, first.at)
		found = value.Unknown(value.AnyKind, "")
	default:
		found = e.follow(e.item(v, first), steps[1:])
	}
	return e.secretIf(found, v.IsSecret() || steps[0].key.HasSecret())
}

func (e *evaluator) item(v value.Value, s step) value.Value {
	if v.Kind() == value.MapKind {
		item, ok := v.Lookup(s.text())
		if ok {
			return item
		}
		const lenient = "to allow for that, use get(map, key, default)"
		hint := lenient
		if !v.IsSecret() {
			hint = diag.Choices(v.Keys(), "keys") + "; " + hint
		}
		return e.fail(diag.Errorf(diag.NoSuchKey, s.at, "there is no key %s here", s.key).WithHint("%s", hint).
			WithHeatHint(strings.Replace(hint, lenient, "correct the path", 1)))
	}
	// Heat takes "1" for 1, since that is how an index arrives in a param.
	i, err := strconv.Atoi(s.text())
	if err != nil {
		return e.cannotFollow(value.ListKind, s)
	}
	if i < -v.Len() || i >= v.Len() {
		length := value.Int(int64(v.Len())).SecretIf(v.IsSecret())
		return e.fail(diag.Errorf(diag.NoSuchKey, s.at, "there is no item %s in a list of %s", s.key, length).
			WithHint("items count from 0; to allow for a short list, use get(list, index, default)").WithHeatHint("items count from 0"))
	}
	return v.Items()[(i+v.Len())%v.Len()]
}

func (e *evaluator) cannotFollow(kind value.Kind, s step) value.Value {
	d := diag.Errorf(diag.WrongType, s.at, "%s has no part %s", kind, s.key).WithHint("remove this step of the path")
	switch {
	case kind == value.ListKind:
		d.WithHint("pick an item by its position first, as in [0]")
	case s.onMembers && s.key.IsInt():
		d.WithHint("a path on a group applies to each member; to pick one member, write group[%s].attribute", s.key).
			WithHeatHint("a path on a group applies to each member; to pick one, use the attribute resource.N.attribute")
	}
	return e.fail(d)
}

// followUnknown extends the label of v along steps. As far as the attribute's
// schema goes, if there is one, the result keeps a type.
func (e *evaluator) followUnknown(v value.Value, attribute *schema.Attribute, steps []step) value.Value {
	kind, label, secret := v.Kind(), v.Label(), v.IsSecret()
	for _, s := range steps {
		_, notIndex := strconv.Atoi(s.text())
		switch {
		case s.lenient && kind == value.StringKind && s.key.Kind() == value.StringKind && e.leadsNowhere(value.String(""), s):
			return value.Null
		case s.lenient && kind == value.StringKind:
			return value.Unknown(value.AnyKind, "").SecretIf(secret)
		case kind == value.ListKind && notIndex != nil && !s.key.HasUnknown(),
			kind != value.ListKind && kind != value.MapKind && kind != value.AnyKind:
			return e.cannotFollow(kind, s)
		case s.key.HasUnknown() || s.key.HasSecret():
			label, secret = "", secret || s.key.HasSecret()
		case label != "":
			label += "." + s.text()
		}
		if kind = value.AnyKind; attribute != nil {
			if attribute = attribute.Items; attribute != nil {
				kind = attribute.Type.Kind()
			}
		}
	}
	return value.Unknown(kind, label).SecretIf(secret)
}
