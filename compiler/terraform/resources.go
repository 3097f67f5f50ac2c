package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
)

// resource is a resource or a data source.
type resource struct {
	block *hclsyntax.Block
	kind  *kind
	name  *name
}

func typeAddress(b *hclsyntax.Block) string {
	if b.Type == "data" {
		return "data." + b.Labels[0]
	}
	return b.Labels[0]
}

func (s scope) declareResource(b *hclsyntax.Block) bool {
	address, k := typeAddress(b)+"."+b.Labels[1], kindOf(typeAddress(b))
	if !s.isNew(address, s.span(b.DefRange())) {
		return false
	}
	if k == nil || s.Types.Type(k.typeName) == nil {
		s.refuse(s.span(b.LabelRanges[0]), "%s %s cannot be ported", b.Type, b.Labels[0]).
			WithHint("docker_container, docker_image and data docker_registry_image can; %s", leaveHint)
		return false
	}
	s.resources[address] = &resource{block: b, kind: k, name: s.newName(b.Labels[1], k.suffix, k.rank)}
	return true
}

func (r *resource) reference() term {
	t := term{expr: ident(r.name.text), ty: anyType, resource: r}
	if r.block.Body.Attributes["count"] != nil {
		t.ty, t.isGroup = cty.List(anyType), true
	} else if r.block.Body.Attributes["for_each"] != nil {
		t.ty, t.isGroup = cty.Map(anyType), true
	}
	return t
}

// declaration is a resource on its way to KDSL.
type declaration struct {
	scope
	of         *resource
	properties schema.Properties
	comments   *cursor
	settings   []ast.Item
	items      []ast.Item
	// repeats holds the blocks of each name, which become one list.
	repeats map[string]*repeats
}

func (s scope) resource(b *hclsyntax.Block, file *cursor) ast.Decl {
	r := s.resources[typeAddress(b)+"."+b.Labels[1]]
	decl := &ast.Resource{Pos: ast.Pos{At: s.span(b.DefRange())}, Name: ast.Name{Text: r.name.text}, Type: ast.Name{Text: r.kind.typeName}}
	d := &declaration{scope: s, of: r, properties: s.Types.Type(r.kind.typeName).Properties, comments: s.between(braces(b)), repeats: map[string]*repeats{}}
	multiplier := d.multiply()
	if engine := s.engine(b); b.Type == "data" {
		decl.Kind, d.properties = ast.Lookup, s.Types.Type(r.kind.typeName).Filters
	} else if engine != nil {
		d.items = append(d.items, engine)
	}
	for _, e := range entries(b.Body) {
		switch {
		case e.block == nil && (e.name == "count" || e.name == "for_each"):
			multiplier.Trivia = d.comments.around(e.at)
		case e.block == nil && e.name == "provider":
		case e.name == "depends_on":
			d.setting(d.comments, e, "depends_on", d.dependencies(s.expression(e)))
		case e.name == "lifecycle" && e.block != nil:
			d.lifecycle(e.block)
		default:
			d.argument(e)
		}
	}
	for _, blocks := range d.repeats {
		blocks.finish()
	}
	if multiplier != nil {
		decl.Kind, d.settings = ast.Group, slices.Insert(d.settings, 0, ast.Item(multiplier))
	}
	if len(d.settings) > 0 && len(d.items) > 0 {
		d.items[0].(*ast.Attribute).BlankBefore = true
	}
	decl.Body = ast.Body{Inside: d.comments.finish(), Items: append(d.settings, d.items...)}
	decl.Body.Broken, decl.Trivia = true, apart(file, b)
	return decl
}

// multiply lowers count or for_each, and binds the names that it brings.
func (d *declaration) multiply() *ast.Attribute {
	b := d.of.block
	count, each := b.Body.Attributes["count"], b.Body.Attributes["for_each"]
	var setting *ast.Attribute
	switch {
	case count != nil:
		setting = attribute("count", d.as(count.Expr, cty.Number).expr, d.span(count.SrcRange))
		d.scope = d.bind("count.index", term{expr: ident("index"), ty: cty.Number, natural: true})
		if each != nil {
			d.problems.Errorf(diag.BadDeclaration, d.span(each.NameRange), "a resource cannot have both count and for_each").WithHint("remove one of the two")
		}
	case each != nil:
		over := d.lower(each.Expr, cty.Map(anyType))
		if isSequence(over.ty) && !over.isGroup {
			over = d.convert(over, cty.Set(cty.String))
		}
		d.iterable(over)
		setting = attribute("each", over.expr, d.span(each.SrcRange))
		d.scope = d.bind("each.key", term{expr: ident("key"), ty: cty.String}).bind("each.value", itemOf(over, ident("value")))
	default:
		return nil
	}
	if setting.IsSetting = true; b.Type == "data" {
		d.refuse(setting.At, "a data source with count or for_each cannot be ported").WithHint("write a data block for each image")
	}
	return setting
}

func (d *declaration) setting(c *cursor, e entry, name string, v ast.Expr) {
	a := attribute(name, v, d.span(e.at))
	a.IsSetting, a.Trivia = true, c.around(e.at)
	a.BlankBefore = false
	d.settings = append(d.settings, a)
}

// names lowers a list of references that are not evaluated.
func (s scope) names(e hclsyntax.Expression, lower func(hclsyntax.Expression) ast.Expr) ast.Expr {
	written, ok := e.(*hclsyntax.TupleConsExpr)
	if !ok {
		return bad(s.problems.Errorf(diag.BadValue, s.span(e.Range()), "this must be a list of names, and cannot be computed").WithHint("write the names out, in brackets")).expr
	}
	c, all := s.between(written.SrcRange), &ast.List{}
	for _, item := range written.Exprs {
		all.Items = append(all.Items, ast.Element{Value: lower(item), Trivia: c.around(item.Range())})
	}
	all.Inside = c.finish()
	return all
}

func (d *declaration) dependencies(e hclsyntax.Expression) ast.Expr {
	return d.names(e, func(item hclsyntax.Expression) ast.Expr {
		if path := d.address(item); path != nil {
			// Terraform waits for the whole resource, whatever part is named.
			if r, _ := d.target(path, d.span(item.Range())); r != nil {
				return ident(r.name.text)
			}
		}
		return &ast.Bad{}
	})
}

func (d *declaration) lifecycle(b *hclsyntax.Block) {
	for _, e := range entries(b.Body) {
		switch e.name {
		case "prevent_destroy":
			d.setting(d.comments, e, "protect", boolean(d.flag(e)))
		case "ignore_changes":
			d.setting(d.comments, e, "ignore_changes", d.ignored(d.expression(e)))
		case "create_before_destroy":
			d.passOver(d.comments, e, "stackc creates first, unless both would need one name or port")
		default:
			d.refuseItem(d.span(e.nameAt), "%s cannot be ported", e.name)
		}
	}
}

func (d *declaration) ignored(e hclsyntax.Expression) ast.Expr {
	if written := strings.Join(strings.Fields(d.span(e.Range()).Text()), ""); written == "all" || written == `["*"]` {
		all := &ast.List{}
		for _, name := range d.of.kind.arguments {
			all.Items = append(all.Items, ast.Element{Value: text(name)})
		}
		return all
	}
	return d.names(e, func(item hclsyntax.Expression) ast.Expr {
		path := d.address(item)
		if path == nil {
			return &ast.Bad{}
		}
		if len(path) > 1 || !slices.Contains(d.of.kind.arguments, path.RootName()) {
			d.refuse(d.span(item.Range()), "only a whole argument that can be ported can be ignored").WithHint("name such an argument, or take this out")
		}
		return text(path.RootName())
	})
}

func (d *declaration) argument(e entry) {
	name := e.name
	if e.name == "dynamic" && e.block != nil && len(e.block.Labels) == 1 {
		name, e.nameAt = e.block.Labels[0], e.block.LabelRanges[0]
	}
	property := d.properties[name]
	if usual, ok := d.of.kind.usual[name]; ok && e.block == nil {
		if t := d.as(e.value, cty.Bool); t.literal != nil && t.literal.RawEquals(cty.BoolVal(usual)) {
			d.passOver(d.comments, e, "that is what stackc does anyway")
		} else {
			d.refuseItem(d.span(e.nameAt), "%s can be ported only if it is %t", name, usual)
		}
		return
	}
	switch {
	case property == nil || !slices.Contains(d.of.kind.arguments, name):
		d.refuseArgument(e, name, d.of.block.Labels[0], d.of.kind.arguments)
	case isLabelBlock(e, name), property.Items != nil && property.Items.Fields != nil:
		d.repeat(e, name, property)
	case e.name == "dynamic":
		d.refuseItem(d.span(e.nameAt), "a dynamic %s cannot be ported", name)
	default:
		a := attribute(name, d.property(e, property).expr, d.span(e.at))
		a.Trivia = d.comments.around(e.at)
		d.items = append(d.items, a)
	}
}

func (s scope) refuseArgument(e entry, name, owner string, known []string) {
	problem := s.refuse(s.span(e.nameAt), "%s of %s cannot be ported", name, owner).WithHint(leaveHint)
	if near := diag.Nearest(name, known); near != "" {
		problem.WithHint("did you mean %q? If not, %s", near, leaveHint)
	}
}

func propertyType(name string, p *schema.Property) cty.Type {
	switch p.Type {
	case schema.String:
		return cty.String
	case schema.Integer, schema.Number:
		return cty.Number
	case schema.Bool:
		return cty.Bool
	case schema.Map:
		return cty.Map(cty.String)
	}
	if isOrdered(name) {
		return cty.List(cty.String)
	}
	return cty.Set(cty.String)
}

func (s scope) property(e entry, p *schema.Property) term {
	if p.Fields != nil {
		return s.row(e.name, s.expression(e), p.Fields)
	}
	ty := propertyType(e.name, p)
	t := s.value(s.expression(e), ty)
	if isSequence(ty) && isSequence(t.ty) && slices.ContainsFunc(t.parts, func(part term) bool { return isSequence(part.ty) }) {
		return s.spliced(t, ty)
	}
	return s.convert(t, ty)
}

// spliced lowers a list with lists in it, which Terraform 0.11 takes for their items.
func (s scope) spliced(t term, ty cty.Type) term {
	s.release(t.at)
	lists := make([]term, len(t.parts))
	for i, part := range t.parts {
		if !isSequence(part.ty) {
			item := s.convert(part, cty.String)
			part = derived(list(item.expr), ty, item)
		}
		lists[i] = s.convert(part, ty)
	}
	return joinLists(lists)
}
