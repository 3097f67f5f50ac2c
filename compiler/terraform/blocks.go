package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
)

// repeats are the blocks of one name, such as volumes, which become one list.
type repeats struct {
	attribute *ast.Attribute
	// runs are *ast.List for blocks that are written out, and *ast.For for dynamic ones.
	runs []ast.Element
}

// isLabelBlock tells a labels block with a label and a value from the map of older providers.
func isLabelBlock(e entry, name string) bool {
	return name == "labels" && e.block != nil && (e.name == "dynamic" || e.block.Body.Attributes["label"] != nil)
}

func (d *declaration) repeat(e entry, name string, p *schema.Property) {
	fields := p.Items.Fields
	if name == "labels" {
		fields = schema.Properties{"label": p.Items, "value": p.Items}
	}
	var added []ast.Element
	var closing []string
	if e.name == "dynamic" {
		added = elements([]ast.Expr{d.dynamic(e.block, fields)})
	} else if written, ok := e.value.(*hclsyntax.TupleConsExpr); ok {
		c := d.between(written.SrcRange)
		for _, item := range written.Exprs {
			added = append(added, ast.Element{Value: d.row(name, item, fields).expr, Trivia: c.around(item.Range())})
		}
		inside := c.finish()
		closing = slices.DeleteFunc(append(inside.Closing, inside.Opening), func(line string) bool { return line == "" })
	} else {
		added = elements([]ast.Expr{d.row(name, d.expression(e), fields).expr})
	}
	trivia := d.comments.around(e.at)
	d.comments.pending = closing
	blocks := d.repeats[name]
	if blocks == nil {
		blocks = &repeats{attribute: attribute(name, nil, d.span(e.nameAt))}
		d.repeats[name], d.items = blocks, append(d.items, blocks.attribute)
		blocks.attribute.BlankBefore, trivia.BlankBefore = trivia.BlankBefore, false
		blocks.attribute.Before = takeApart(&trivia)
	}
	if e.block == nil {
		blocks.attribute.Before = append(blocks.attribute.Before, trivia.Before...)
		blocks.attribute.Before = append(blocks.attribute.Before, slices.DeleteFunc([]string{trivia.After}, func(line string) bool { return line == "" })...)
	} else {
		// Rows of a table need no empty line between them.
		trivia.BlankBefore = trivia.BlankBefore && len(trivia.Before) > 0
		added[0].Trivia = trivia
	}
	for _, row := range added {
		blocks.add(row)
	}
}

func (r *repeats) add(row ast.Element) {
	if _, isDynamic := row.Value.(*ast.For); isDynamic {
		r.runs = append(r.runs, row)
		return
	}
	if len(r.runs) > 0 {
		if last, ok := r.runs[len(r.runs)-1].Value.(*ast.List); ok {
			last.Items, last.Broken = append(last.Items, row), true
			return
		}
	}
	r.runs = append(r.runs, ast.Element{Value: &ast.List{Items: []ast.Element{row}}})
}

func (r *repeats) finish() {
	joiner := "list_concat"
	if r.attribute.Name.Text == "labels" {
		joiner = "map_merge"
		for i := range r.runs {
			r.runs[i].Value = labelMap(r.runs[i].Value)
		}
	}
	switch {
	case len(r.runs) == 0:
		r.attribute.Value = list()
	case len(r.runs) == 1 && len(r.runs[0].Before) == 0 && r.runs[0].After == "":
		r.attribute.Value = r.runs[0].Value
	default:
		r.attribute.Value = &ast.Call{Name: ast.Name{Text: joiner}, Args: r.runs}
	}
}

// labelMap turns rows with a label and a value into a map.
func labelMap(rows ast.Expr) ast.Expr {
	entryOf := func(row ast.Element) ast.MapEntry {
		label := ast.MapEntry{Trivia: row.Trivia, Key: text(""), Value: text("")}
		fields, _ := row.Value.(*ast.Map)
		if fields == nil {
			return label
		}
		comments := []string{fields.Opening}
		for _, field := range fields.Entries {
			if name, _ := ast.ConstantText(field.Key); name == "label" {
				label.Key = asKey(field.Value)
			} else {
				label.Value = field.Value
			}
			comments = append(append(comments, field.Before...), field.After)
		}
		label.Before = append(label.Before, slices.DeleteFunc(append(comments, fields.Closing...), func(line string) bool { return line == "" })...)
		return label
	}
	if loop, ok := rows.(*ast.For); ok {
		label := entryOf(ast.Element{Value: loop.Value})
		loop.ResultKey, loop.Value, loop.Closing = label.Key, label.Value, label.Before
		return loop
	}
	labels := &ast.Map{Inside: rows.(*ast.List).Inside}
	for _, row := range rows.(*ast.List).Items {
		labels.Entries = append(labels.Entries, entryOf(row))
	}
	return labels
}

// row lowers the body of a nested block.
func (s scope) row(block string, e hclsyntax.Expression, fields schema.Properties) term {
	written, ok := e.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return bad(s.refuse(s.span(e.Range()), "%s can be ported only as blocks", block).WithHint("write %s { ... }, or dynamic %[1]q { ... }", block))
	}
	c, row := s.between(written.SrcRange), &ast.Map{Pos: ast.Pos{At: s.span(written.SrcRange)}}
	items, keys := s.distinctItems(written)
	values := map[string]term{}
	for i, item := range items {
		name, _ := keys[i].constantText()
		field := entry{name: name, nameAt: item.KeyExpr.Range(), value: item.ValueExpr}
		switch {
		case block == "upload" && name == "source":
			t, isEncoded := s.include(item.ValueExpr)
			if name = "content"; isEncoded {
				name = "content_base64"
			}
			t.at = s.span(item.ValueExpr.Range())
			values[name] = t
		case fields[name] == nil:
			s.refuseArgument(field, name, block, fields.Names())
			continue
		default:
			values[name] = s.asProviderReads(block, name, s.property(field, fields[name]))
		}
		trivia := c.around(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
		row.Entries = append(row.Entries, ast.MapEntry{Trivia: trivia, Key: text(name), Value: values[name].expr})
	}
	row.Inside = c.finish()
	addProviderDefaults(block, row)
	if block == "upload" {
		s.checkUpload(values)
	}
	if block == "labels" && (values["label"].expr == nil || values["value"].expr == nil) {
		s.problems.Errorf(diag.MissingProperty, row.At, "a labels block needs a label and a value").WithHint("add the one that is missing")
	}
	return term{expr: row, ty: anyType}
}

// dynamic lowers a dynamic block to a loop over its rows.
func (s scope) dynamic(b *hclsyntax.Block, fields schema.Properties) ast.Expr {
	iterator := b.Labels[0]
	var each, content hclsyntax.Expression
	var usesKey bool
	if a := b.Body.Attributes["iterator"]; a != nil {
		if path := s.address(a.Expr); path != nil {
			iterator = path.RootName()
		}
	}
	for _, e := range entries(b.Body) {
		switch {
		case e.name == "for_each":
			each = s.expression(e)
		case e.name == "content" && content == nil:
			content = s.expression(e)
			usesKey = slices.ContainsFunc(content.Variables(), func(path hcl.Traversal) bool {
				return path.RootName() == iterator && nameAt(path, 1) == "key"
			})
		case e.name != "iterator":
			s.refuseItem(s.span(e.nameAt), "%s of a dynamic block cannot be ported", e.name)
		}
	}
	if each == nil || content == nil {
		return bad(s.problems.Errorf(diag.MissingProperty, s.span(b.DefRange()), "a dynamic block needs for_each and content").WithHint("add the one that is missing")).expr
	}
	keyName := ""
	if usesKey {
		keyName = iterator + ".key"
	}
	over, names := s.lower(each, likelySource(usesKey)), [2]string{"name", "item"}
	if isSequence(over.ty) {
		names[0] = "position"
	}
	loop, inner := s.enter(over, keyName, iterator+".value", names)
	loop.Value = inner.row(b.Labels[0], content, fields).expr
	return loop
}
