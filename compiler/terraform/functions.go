package terraform

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// invocation is a call of a Terraform function.
type invocation struct {
	scope
	name string
	at   source.Range
	args []hclsyntax.Expression
}

// translation lowers the calls of a function with from least to most arguments.
type translation struct {
	least, most int
	lower       func(invocation) term
}

const many = 1 << 30

// translationOf knows the functions for which KDSL has an exact equivalent.
func translationOf(name string) translation {
	str, num := cty.String, cty.Number
	switch name {
	case "base64encode":
		return renamed("base64", str, str)
	case "cidrhost":
		return renamed("cidr_host", str, str, num)
	case "cidrsubnet":
		return renamed("cidr_subnet", str, str, num, num)
	case "startswith":
		return renamed("starts_with", cty.Bool, str, str)
	case "split":
		return renamed("str_split", cty.List(str), str, str)
	case "jsondecode":
		return renamed("from_json", anyType, str)
	case "tostring":
		return conversion(str)
	case "tonumber":
		return conversion(num)
	case "tobool":
		return conversion(cty.Bool)
	}
	return map[string]translation{
		"abs": {1, 1, invocation.abs}, "ceil": {1, 1, invocation.round}, "floor": {1, 1, invocation.round},
		"min": {1, many, invocation.extreme}, "max": {1, many, invocation.extreme},
		"file": {1, 1, invocation.readFile}, "filebase64": {1, 1, invocation.readFile},
		"format": {1, many, invocation.format}, "join": {2, many, invocation.join},
		"replace": {3, 3, invocation.replace}, "strcontains": {2, 2, invocation.strcontains}, "jsonencode": {1, 1, invocation.jsonencode},
		"compact": {1, 1, invocation.compact}, "concat": {1, many, invocation.concat}, "contains": {2, 2, invocation.contains},
		"distinct": {1, 1, invocation.distinct}, "toset": {1, 1, invocation.distinct}, "element": {2, 2, invocation.element},
		"flatten": {1, 1, invocation.flatten}, "keys": {1, 1, invocation.keys}, "values": {1, 1, invocation.keys},
		"length": {1, 1, invocation.count}, "lookup": {2, 3, invocation.lookup}, "merge": {1, many, invocation.merge},
		"list": {0, many, invocation.list}, "map": {0, many, invocation.mapOf}, "range": {1, 3, invocation.sequence},
		"tolist": {1, 1, invocation.collection}, "tomap": {1, 1, invocation.collection},
		"sensitive": {1, 1, invocation.secrecy}, "nonsensitive": {1, 1, invocation.secrecy},
	}[name]
}

// nearEquivalent says what comes closest to a function that has no exact equivalent.
func nearEquivalent(name string) string {
	switch name {
	case "yamlencode":
		return "KDSL's to_yaml writes the same data in another layout"
	case "md5", "sha1", "sha256", "sha512":
		return "KDSL's digest gives the same hash for ASCII text only"
	case "templatefile":
		return "in KDSL, write str_replace(get_file(...), {...})"
	}
	return "KDSL has no such function"
}

func (s scope) function(e *hclsyntax.FunctionCallExpr) term {
	how, at := translationOf(e.Name), s.span(e.NameRange)
	switch {
	case how.lower == nil:
		s.refuse(at, "the function %s cannot be ported", e.Name).WithHint("%s; to port the rest, put a variable in its place", nearEquivalent(e.Name))
	case e.ExpandFinal:
		s.refuse(at, "a list of arguments with ... cannot be ported").WithHint("write the arguments out")
	case len(e.Args) < how.least || len(e.Args) > how.most:
		s.problems.Errorf(diag.BadArgument, at, "%s has too %s arguments", e.Name, map[bool]string{true: "few", false: "many"}[len(e.Args) < how.least]).
			WithHint("correct it, so that terraform validate accepts it")
	default:
		before := len(s.problems)
		t := how.lower(invocation{s, e.Name, s.span(e.Range()), e.Args})
		if s.problems[before:].HasErrors() {
			return bad(nil)
		}
		return t
	}
	for _, arg := range e.Args {
		if _, isPath := modulePath(arg); !isPath {
			s.lower(arg, anyType)
		}
	}
	return bad(nil)
}

func renamed(name string, result cty.Type, params ...cty.Type) translation {
	return translation{len(params), len(params), func(c invocation) term {
		args := make([]term, len(params))
		for i, ty := range params {
			args[i] = c.as(c.args[i], ty)
		}
		return fresh(call(name, exprs(args)...), result, args...)
	}}
}

func conversion(to cty.Type) translation {
	return translation{1, 1, func(c invocation) term { return c.convert(c.value(c.args[0], anyType), to) }}
}

func (c invocation) cannot(why, hint string) term {
	return bad(c.refuse(c.at, "%s cannot be ported %s", c.name, why).WithHint("%s", hint))
}

// sequenceArg lowers an argument that is a list or a set.
func (c invocation) sequenceArg(e hclsyntax.Expression) term {
	t := c.value(e, cty.List(cty.String))
	if t.ty == anyType {
		t.ty = cty.List(anyType)
	} else if !isSequence(t.ty) {
		return c.mismatch(t, cty.List(anyType))
	}
	return t
}

func (c invocation) mappingArg(e hclsyntax.Expression) term {
	t := c.value(e, cty.Map(cty.String))
	if t.ty == anyType && !t.isNull() {
		t.ty = cty.Map(anyType)
	} else if !isMapping(t.ty) && !t.isNull() {
		return c.mismatch(t, cty.Map(anyType))
	}
	return t
}

func (c invocation) abs() term { return c.magnitude(c.number(c.args[0])) }

func (c invocation) round() term {
	division, ok := unwrap(c.args[0]).(*hclsyntax.BinaryOpExpr)
	if !ok || division.Op != hclsyntax.OpDivide {
		return c.cannot("except around a division", "write it as "+c.name+"(a / b)")
	}
	a, b := c.number(division.LHS), c.number(division.RHS)
	t := derived(binary(a.expr, ast.FloorDivide, b.expr), cty.Number, a, b)
	if t.computed, t.rounded, t.natural = true, t.fraction, a.natural && b.natural; c.name == "ceil" {
		t.expr = negated(binary(negated(a.expr), ast.FloorDivide, b.expr))
	}
	return t
}

func (c invocation) extreme() term {
	op, best := map[string]ast.Operator{"min": ast.Less, "max": ast.Greater}[c.name], c.number(c.args[0])
	for _, arg := range c.args[1:] {
		next := c.number(arg)
		best = derived(choice(binary(best.expr, op, next.expr), c.again(best), c.again(next)), cty.Number, best, next)
		best.at = c.at
	}
	return best
}

// modulePath returns a path that is written out, or that follows ${path.module}.
func modulePath(e hclsyntax.Expression) (string, bool) {
	template, ok := unwrap(e).(*hclsyntax.TemplateExpr)
	if !ok {
		return "", false
	}
	var joined strings.Builder
	for i, part := range template.Parts {
		literal, isLiteral := part.(*hclsyntax.LiteralValueExpr)
		folder, isPath := part.(*hclsyntax.ScopeTraversalExpr)
		switch {
		case isLiteral && literal.Val.Type() == cty.String:
			joined.WriteString(literal.Val.AsString())
		case isPath && i == 0 && len(folder.Traversal) == 2 && folder.Traversal.RootName() == "path" &&
			slices.Contains([]string{"module", "root", "cwd"}, nameAt(folder.Traversal, 1)):
			joined.WriteString(".")
		default:
			return "", false
		}
	}
	return path.Clean(joined.String()), true
}

func (c invocation) readFile() term {
	t, isEncoded := c.include(c.args[0])
	switch {
	case c.name == "file" && isEncoded:
		return c.cannot("for a file that is not UTF-8", "save it as UTF-8, or upload it with content_base64 = filebase64(...)")
	case c.name == "filebase64" && !isEncoded:
		return fresh(call("base64", t.expr), cty.String, t)
	}
	return t
}

// include lowers the file that e names, which KDSL encodes as base64 if it is not UTF-8.
func (s scope) include(e hclsyntax.Expression) (_ term, isEncoded bool) {
	at := s.span(e.Range())
	name, ok := modulePath(e)
	if !ok || strings.HasPrefix(name, "~") {
		return bad(s.refuse(at, "a file's path can be ported only if it is written out, from the folder of the .tf file").
			WithHint("write it out, or put a variable in the place of the file's text, and pass it with --parameter-file")), false
	}
	to, isText := s.Include(name, at)
	return fresh(call("get_file", text(to)), cty.String), !isText
}

func (c invocation) format() term {
	pattern, ok := c.as(c.args[0], cty.String).constantText()
	if !ok {
		return c.cannot("unless its pattern is written out", `write it as "${a}-${b}"`)
	}
	var parts []term
	for rest := c.args[1:]; ; {
		before, after, found := strings.Cut(pattern, "%")
		parts = append(parts, c.constant(cty.StringVal(before), c.at))
		switch verb := after[:min(1, len(after))]; {
		case !found && len(rest) == 0:
			return c.interpolate(parts)
		case verb == "%":
			parts = append(parts, c.constant(cty.StringVal(verb), c.at))
		case verb == "s" && len(rest) > 0:
			parts, rest = append(parts, c.value(rest[0], cty.String)), rest[1:]
		case verb == "d" && len(rest) > 0:
			parts, rest = append(parts, c.number(rest[0])), rest[1:]
		default:
			return c.cannot("except with a plain %s or %d for each value", `write it as "${a}-${b}"`)
		}
		pattern = after[1:]
	}
}

func (c invocation) join() term {
	args := []term{c.as(c.args[0], cty.String)}
	for _, arg := range c.args[1:] {
		args = append(args, c.as(arg, cty.List(cty.String)))
	}
	return fresh(call("list_join", exprs(args)...), cty.String, args...)
}

func (c invocation) replace() term {
	in, old, with := c.as(c.args[0], cty.String), c.as(c.args[1], cty.String), c.as(c.args[2], cty.String)
	if sought, _ := old.constantText(); sought == "" || len(sought) > 1 && sought[0] == '/' && sought[len(sought)-1] == '/' {
		return c.cannot("unless it looks for plain text that is written out", "KDSL has no regular expressions; put a variable in its place")
	}
	return fresh(call("list_join", with.expr, call("str_split", old.expr, in.expr)), cty.String, in, with)
}

func (c invocation) strcontains() term {
	in, sought := c.as(c.args[0], cty.String), c.as(c.args[1], cty.String)
	return fresh(call("contains", sought.expr, in.expr), cty.Bool, in, sought)
}

func (c invocation) jsonencode() term {
	of := c.printable(c.whole(c.args[0]))
	return fresh(call("to_compact_json", of.expr), cty.String, of)
}

func (c invocation) compact() term {
	items := c.sequenceArg(c.args[0])
	items = c.convert(items, like(items.ty, cty.String))
	empty := list(text(""))
	if items.nullable {
		empty = list(text(""), null())
	}
	return fresh(call("filter", empty, items.expr), items.ty, items)
}

// joinLists puts lists end to end.
func joinLists(lists []term) term {
	var types []cty.Type
	for _, t := range lists {
		types = append(types, partTypes(t.ty)...)
	}
	ty := cty.List(common(types))
	switch {
	case slices.ContainsFunc(lists, func(t term) bool { return t.ty.IsSetType() }):
		ty = cty.Set(common(types))
	case !slices.ContainsFunc(lists, func(t term) bool { return !t.ty.IsTupleType() }):
		ty = cty.Tuple(types)
	}
	if len(lists) == 1 {
		return lists[0]
	}
	return derived(call("list_concat", exprs(lists)...), ty, lists...)
}

func (c invocation) concat() term {
	lists, types := make([]term, len(c.args)), make([]cty.Type, len(c.args))
	for i, arg := range c.args {
		lists[i] = c.sequenceArg(arg)
		types[i] = lists[i].ty
	}
	// Terraform gives the items one type only if no list is written out.
	if !slices.ContainsFunc(types, cty.Type.IsTupleType) && common(types) == anyType && !slices.ContainsFunc(types, hasSet) {
		return c.cannot("for lists of different types", "give their items one type")
	}
	return joinLists(lists)
}

func (c invocation) contains() term {
	in := c.sequenceArg(c.args[0])
	sought := c.value(c.args[1], itemType(in.ty))
	differs := func(ty cty.Type) bool { return ty != sought.ty && (ty != anyType || sought.ty != cty.String) }
	if !in.isBad() && !sought.isBad() && (!sought.ty.IsPrimitiveType() || sought.rounded || slices.ContainsFunc(partTypes(in.ty), differs)) {
		return c.cannot("unless the value and the items are all strings, all whole numbers or all bools", "give them one type")
	}
	return fresh(call("contains", sought.expr, in.expr), cty.Bool, in, sought)
}

func (c invocation) distinct() term {
	items := c.uniform(c.sequenceArg(c.args[0]))
	t := c.unique(items)
	if c.name == "toset" {
		t.ty = cty.Set(itemType(items.ty))
	}
	return t
}

func (c invocation) element() term {
	items := c.lower(c.args[0], cty.List(cty.String))
	if !items.isGroup && !isSequence(items.ty) && !items.isBad() {
		return c.mismatch(items, cty.List(anyType))
	}
	position := c.number(c.args[1])
	if _, isWritten := position.expr.(*ast.Literal); !isWritten || !position.literal.RawEquals(cty.Zero) {
		position.expr, position.literal = binary(position.expr, ast.Modulo, call("length", c.again(items))), nil
	}
	return c.part(items, position)
}

func (c invocation) flatten() term {
	lists := c.sequenceArg(c.args[0])
	var types []cty.Type
	for _, ty := range partTypes(lists.ty) {
		types = append(types, partTypes(ty)...)
		if !isSequence(ty) || slices.ContainsFunc(partTypes(ty), func(ty cty.Type) bool { return ty == anyType || isSequence(ty) }) {
			return c.cannot("except for a list of lists, whose items are not lists", "write it with concat")
		}
	}
	if hasSet(lists.ty) {
		return derived(call("flatten", lists.expr), cty.Set(common(types)), lists)
	}
	return derived(call("flatten", lists.expr), cty.List(common(types)), lists)
}

func (c invocation) keys() term {
	of := c.mappingArg(c.args[0])
	if c.name == "keys" {
		return fresh(call("keys", of.expr), cty.Set(cty.String), of)
	}
	return derived(call("values", of.expr), cty.Set(itemType(of.ty)), of)
}

func (c invocation) count() term {
	of := c.lower(c.args[0], cty.List(anyType))
	if of.ty == cty.String {
		return c.cannot("for a string, except in a comparison with 0", "Terraform counts a letter with its accents as one, and KDSL does not")
	}
	return c.length(of)
}

func (s scope) length(of term) term {
	if _, ok := s.iterable(of); !ok {
		return bad(nil)
	}
	t := fresh(call("length", of.expr), cty.Number, of)
	t.natural = true
	return t
}

func (c invocation) lookup() term {
	in, key := c.mappingArg(c.args[0]), c.as(c.args[1], cty.String)
	if len(c.args) == 2 {
		return c.part(in, key)
	}
	fallback := c.value(c.args[2], itemType(in.ty))
	types := append(partTypes(in.ty), fallback.ty)
	if in.ty.IsMapType() {
		fallback = c.convert(fallback, in.ty.ElementType())
		types = partTypes(in.ty)
	} else if name, ok := key.constantText(); ok && in.ty.IsObjectType() {
		if types = []cty.Type{fallback.ty}; in.ty.HasAttribute(name) {
			types[0] = in.ty.AttributeType(name)
		}
	}
	return derived(call("get", in.expr, key.expr, fallback.expr), common(types), in, fallback)
}

func (c invocation) merge() term {
	var types []cty.Type
	all, fields, areObjects := make([]term, len(c.args)), map[string]cty.Type{}, true
	for i, arg := range c.args {
		all[i] = c.mappingArg(arg)
		types = append(types, partTypes(all[i].ty)...)
		if areObjects = areObjects && all[i].ty.IsObjectType(); areObjects {
			for name, ty := range all[i].ty.AttributeTypes() {
				fields[name] = ty
			}
		}
	}
	t := derived(call("map_merge", exprs(all)...), cty.Map(common(types)), all...)
	if areObjects {
		t.ty = cty.Object(fields)
	}
	return t
}

// list lowers Terraform 0.11's list(a, b).
func (c invocation) list() term {
	parts, types := []term{}, []cty.Type{}
	for _, arg := range c.args {
		t := c.value(arg, anyType)
		parts, types = append(parts, t), append(types, t.ty)
	}
	t := derived(list(exprs(parts)...), cty.Tuple(types), parts...)
	t.at, t.parts = c.at, parts
	return c.uniform(t)
}

// mapOf lowers Terraform 0.11's map(key, value).
func (c invocation) mapOf() term {
	if len(c.args)%2 != 0 {
		return bad(c.problems.Errorf(diag.BadArgument, c.at, "map has a key without a value").WithHint("give it a value for each key"))
	}
	parts, written := []term{}, &ast.Map{}
	for pair := range slices.Chunk(c.args, 2) {
		key, t := c.as(pair[0], cty.String), c.value(pair[1], anyType)
		parts, written.Entries = append(parts, t), append(written.Entries, ast.MapEntry{Key: key.expr, Value: t.expr})
	}
	t := derived(written, cty.Map(anyType), parts...)
	t.at, t.parts = c.at, parts
	return c.uniform(t)
}

func (c invocation) sequence() term {
	args := make([]term, len(c.args))
	for i, arg := range c.args {
		args[i] = c.number(arg)
	}
	written := exprs(args)
	if len(args) == 1 && !args[0].natural {
		args = []term{c.constant(cty.Zero, c.at), args[0]}
	}
	if len(args) == 2 {
		// Without a step, Terraform counts down to a lower stop.
		written = append(exprs(args), choice(binary(c.again(args[1]), ast.Less, c.again(args[0])), integer(-1), integer(1)))
	}
	return fresh(call("range", written...), cty.List(cty.Number), args...)
}

func (c invocation) collection() term {
	if c.name == "tomap" {
		return c.uniform(c.mappingArg(c.args[0]))
	}
	return c.uniform(c.sequenceArg(c.args[0]))
}

func (c invocation) secrecy() term {
	of := c.value(c.args[0], anyType)
	t := derived(call("public", of.expr), of.ty, of)
	if t.secret = c.name == "sensitive"; t.secret {
		t.expr = call("secret", of.expr)
	}
	return t
}
