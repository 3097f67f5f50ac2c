package syntax

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
)

// declarations parses the current stretch of tokens.
func (p *parser) declarations() {
	for !p.peek().EOF() && len(p.diags) <= MaxErrors {
		first := p.peek()
		p.keyword, p.untyped, p.brackets = first.Value, false, 0
		trivia, mark := p.leadingTrivia()
		decl, pos, declTrivia := p.declaration()
		p.endItem("")
		if decl != nil {
			*pos, *declTrivia = p.since(first), p.trailingTrivia(trivia, mark)
			p.tree.Decls = append(p.tree.Decls, decl)
		} else {
			p.tree.Incomplete = true
		}
		if p.failed {
			p.skipDeclaration(first)
		}
	}
}

// declaration returns what there is of a declaration, if it has a name, with
// the fields that every kind has left for the caller to fill in.
func (p *parser) declaration() (ast.Decl, *ast.Pos, *ast.Trivia) {
	first := p.peek()
	parsed, ok := p.applyGrammar()
	h := p.headOf(parsed)
	if !ok {
		p.repairHead(first, &h)
	}
	if h.name.Text == "" && p.keyword != "description" {
		return nil, nil, nil
	}
	if h.value == nil || !p.atItemEnd() {
		h.value = p.bad(first)
	}
	switch p.keyword {
	case "description":
		d := &ast.Attribute{Name: p.name(first), Value: h.value}
		return d, &d.Pos, &d.Trivia
	case "param":
		d := &ast.Param{Name: h.name, Type: h.typeName, Body: h.body}
		return d, &d.Pos, &d.Trivia
	case "output":
		d := &ast.Output{Name: h.name, Body: h.body}
		return d, &d.Pos, &d.Trivia
	case "let":
		p.bind(h.name)
		d := &ast.Let{Name: h.name, Value: h.value}
		return d, &d.Pos, &d.Trivia
	}
	p.bind(h.name)
	d := p.resource(h)
	return d, &d.Pos, &d.Trivia
}

// head is the parts of any declaration. Those that it lacks are zero.
type head struct {
	name, typeName ast.Name
	isModule       bool
	// value is a let's value, the description or a computed type.
	value ast.Expr
	body  ast.Body
}

func (p *parser) headOf(d *declaration) head {
	var name, typeName lexer.Token
	var parsedBody body
	h := head{value: d.Description}
	switch {
	case d.Resource != nil:
		name, typeName, h.value, parsedBody = d.Resource.Name, d.Resource.Type, d.Resource.Computed, d.Resource.Body
	case d.Param != nil:
		name, typeName, parsedBody = d.Param.Name, d.Param.Type, d.Param.Body
	case d.Let != nil:
		name, h.value = d.Let.Name, d.Let.Value
	case d.Output != nil:
		name, parsedBody = d.Output.Name, d.Output.Body
	}
	h.name, h.typeName, h.isModule = p.name(&name), p.name(&typeName), typeName.Type == tokString
	h.body, _ = parsedBody.(ast.Body)
	if h.isModule && h.typeName.Text == "" {
		p.report(h.typeName.At, "the path of this module is empty").WithHint(`name its file, as in "./database.kdsl"`)
	}
	return h
}

func (p *parser) resource(h head) *ast.Resource {
	r := &ast.Resource{Name: h.name, Body: h.body}
	switch p.keyword {
	case "group":
		r.Kind = ast.Group
	case "lookup":
		r.Kind = ast.Lookup
	}
	if h.typeName.Text != "" {
		r.Type, r.IsModule = h.typeName, h.isModule
		return r
	}
	switch computed := h.value.(type) {
	case *ast.Paren:
		r.ComputedType = computed
		return r
	case *ast.Bad:
	default:
		p.report(computed.Range(), "part of this type is outside its parentheses").WithHint("put all of it in one pair")
	}
	pos := ast.Pos{At: h.name.At}
	r.ComputedType = &ast.Paren{Pos: pos, Inner: &ast.Bad{Pos: pos}}
	return r
}

func (p *parser) body() ast.Body {
	var b ast.Body
	p.suspect = nil
	var whole bool
	b.Inside, whole = p.items(bodyItems, func() *ast.Trivia {
		if p.is("constraint") && p.peekSecond().Type == tokWord {
			return p.constraint(&b)
		}
		return p.attribute(&b)
	})
	b.Incomplete = !whole
	if !whole && p.suspect != nil {
		// The value that was left open has taken in the attributes after it.
		for _, item := range b.Items {
			if attr, ok := item.(*ast.Attribute); ok && int(attr.At.End) > p.suspect.Pos.Offset {
				attr.Value = &ast.Bad{Pos: attr.Pos}
			}
		}
	}
	return b
}

// attribute adds the next attribute to b, and returns its trivia to be filled in.
func (p *parser) attribute(b *ast.Body) *ast.Trivia {
	first := p.peek()
	if p.untyped && first.Value == "type" {
		p.failed = true // It has been reported as the missing type.
		return nil
	}
	switch first.Type {
	case tokWord, tokSetting, tokString, tokBackticked:
	default:
		p.failName("the name of an attribute")
		return nil
	}
	attr := &ast.Attribute{Name: p.name(p.next()), IsSetting: first.Type == tokSetting}
	if p.assignment(first) {
		attr.Value = p.expression()
	} else if !p.is(":") && !p.is("=>") && !p.is(":=") {
		return nil // There is no telling whether that was a name.
	}
	if attr.Pos = p.since(first); attr.Value == nil || !p.atItemEnd() {
		attr.Value = p.bad(first)
	}
	b.Items = append(b.Items, attr)
	return &attr.Trivia
}

// constraint adds the next constraint to b, and returns its trivia to be filled in.
func (p *parser) constraint(b *ast.Body) *ast.Trivia {
	first := p.next()
	parsed := p.expression()
	rule, isCall := parsed.(*ast.Call)
	if _, isBad := parsed.(*ast.Bad); isBad {
		return nil
	}
	switch {
	case p.keyword != "param":
		p.fail(p.rangeOf(first), "only a param can have a constraint").WithHint("move it to the param that it is about")
		return nil
	case !isCall:
		p.fail(parsed.Range(), "a constraint is one rule with its arguments").
			WithHint(`write it as in: constraint range(1, 12) "message"; put any other test inside assert(...)`)
		return nil
	}
	c := &ast.Constraint{Rule: rule}
	if t := p.peek(); !p.onNewLine() && (t.Type == tokString || t.Type == tokStringHead) {
		c.Message, _ = p.string().(*ast.String)
	}
	c.Pos = p.since(first)
	b.Items = append(b.Items, c)
	return &c.Trivia
}
