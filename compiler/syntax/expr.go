package syntax

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/value"
)

// expression parses a whole expression. After an error it returns an *ast.Bad.
func (p *parser) expression() ast.Expr {
	first := p.peek()
	e := p.binary(1)
	if p.continues() && p.is("?") {
		p.descend(p.next())
		c := &ast.Conditional{Condition: e, Then: p.expression()}
		if !p.continues() || !p.accept(":") {
			p.failConditional()
		}
		c.Else = p.expression()
		c.Pos, e = p.since(first), c
		p.depth--
	}
	if p.failed {
		return p.bad(first)
	}
	return e
}

// continues reports whether the next token may extend the value before it.
func (p *parser) continues() bool {
	switch {
	case p.failed:
		return false
	case !p.onNewLine():
		return true
	case p.newlines == mayPartItems && p.is("-"):
		return endOf(p.peek()) < p.peekSecond().Pos.Offset // -1 is an item, and - 1 subtracts.
	}
	return p.newlines != endsValue
}

// binary parses operands joined by operators of at least the given precedence.
func (p *parser) binary(precedence int) ast.Expr {
	first, depth := p.peek(), p.depth
	left := p.unary()
	for compared := false; p.continues(); {
		op := ast.Operator(p.peek().Value)
		if op.Precedence() < precedence {
			break
		}
		t := p.next()
		isComparison := op.Precedence() == ast.Equal.Precedence()
		if compared && isComparison {
			p.fail(p.rangeOf(t), "comparisons cannot be chained").WithHint("join them with &&, as in a < b && b < c")
		}
		compared = isComparison
		p.descend(t) // Each operator puts all that came before it a level down.
		right := p.binary(op.Precedence() + 1)
		left = &ast.Binary{Pos: p.since(first), Op: op, Left: left, Right: right}
	}
	p.depth = depth
	return left
}

func (p *parser) unary() ast.Expr {
	first := p.peek()
	if p.failed || !p.is("!") && (!p.is("-") || p.peekSecond().Type == tokNumber) {
		return p.path()
	}
	p.descend(p.next())
	operand := p.unary()
	p.depth--
	return &ast.Unary{Pos: p.since(first), Op: ast.Operator(first.Value), Operand: operand}
}

func (p *parser) path() ast.Expr {
	first := p.peek()
	root := p.operand()
	var steps []ast.Step
	for p.continues() {
		if p.is(".") {
			steps = append(steps, p.nameStep())
			continue
		}
		if !p.is("[") || p.onNewLine() {
			break
		}
		opener, index := p.enclosed()
		steps = append(steps, ast.Step{Pos: p.since(opener), Index: index})
	}
	if steps == nil {
		return root
	}
	return &ast.Path{Pos: p.since(first), Root: root, Steps: steps}
}

func (p *parser) nameStep() ast.Step {
	dot := p.next()
	if t := p.peek(); p.onNewLine() || t.Type != tokWord && t.Type != tokBackticked {
		p.failStep(dot)
		return ast.Step{}
	}
	name := p.name(p.next())
	return ast.Step{Pos: name.Pos, Name: name.Text}
}

// enclosed parses one expression in brackets.
func (p *parser) enclosed() (opener *lexer.Token, inner ast.Expr) {
	opener, outer := p.open(meansNothing, nil)
	inner = p.expression()
	p.close(opener, outer, nil)
	return opener, inner
}

func (p *parser) operand() ast.Expr {
	t := p.peek()
	if p.failed || p.newlines == endsValue && p.atAttribute() {
		p.failOperand()
		return p.bad(t)
	}
	switch t.Type {
	case tokWord:
		return p.word()
	case tokBackticked:
		name := p.name(p.next())
		return &ast.Ident{Pos: name.Pos, Name: name.Text, Quoted: true}
	case tokNumber:
		return p.number()
	case tokString, tokStringHead:
		return p.string()
	}
	switch t.Value {
	case "-":
		return p.number()
	case "(":
		return p.paren()
	case "[", "{":
		return p.collection()
	}
	p.failOperand()
	return p.bad(t)
}

func (p *parser) paren() ast.Expr {
	opener, inner := p.enclosed()
	return &ast.Paren{Pos: p.since(opener), Inner: inner}
}

func (p *parser) word() ast.Expr {
	t := p.next()
	pos := p.since(t)
	switch t.Value {
	case "null":
		return &ast.Literal{Pos: pos}
	case "true", "false":
		return &ast.Literal{Pos: pos, Value: value.Bool(t.Value == "true")}
	case "omit":
		return &ast.Omit{Pos: pos}
	case "for":
		p.fail(pos.At, "a loop stands first inside its own brackets").
			WithHint("write [for x in xs: value]; for something named for, write `for`")
		return p.bad(t)
	}
	if p.is("(") && !p.onNewLine() {
		inside, args, whole := p.elements()
		if !whole {
			return p.bad(t)
		}
		return &ast.Call{Pos: p.since(t), Inside: inside, Name: p.name(t), Args: args}
	}
	ident := &ast.Ident{Pos: pos, Name: t.Value}
	if foreignConstant(t.Value) != "" {
		p.foreignConstants = append(p.foreignConstants, ident)
	}
	return ident
}

// collection parses a list, a map or a loop.
func (p *parser) collection() ast.Expr {
	opener := p.peek()
	switch {
	case p.atLoop():
		return p.loop()
	case opener.Value == "[":
		if inside, items, whole := p.elements(); whole {
			return &ast.List{Pos: p.since(opener), Inside: inside, Items: items}
		}
	default:
		if inside, entries, whole := p.entries(); whole {
			return &ast.Map{Pos: p.since(opener), Inside: inside, Entries: entries}
		}
	}
	return p.bad(opener)
}

func (p *parser) elements() (inside ast.Inside, elements []ast.Element, whole bool) {
	inside, whole = p.items(listItems, func() *ast.Trivia {
		elements = append(elements, ast.Element{Value: p.expression()})
		return &elements[len(elements)-1].Trivia
	})
	return inside, elements, whole
}

func (p *parser) entries() (inside ast.Inside, entries []ast.MapEntry, whole bool) {
	inside, whole = p.items(mapItems, func() *ast.Trivia {
		first := p.peek()
		key := p.key()
		if !p.assignment(first) {
			return nil
		}
		entries = append(entries, ast.MapEntry{Key: key, Value: p.expression()})
		return &entries[len(entries)-1].Trivia
	})
	return inside, entries, whole
}

// assignment reads the = after the name or key that starts at first.
func (p *parser) assignment(first *lexer.Token) bool {
	if p.onNewLine() || !p.accept("=") {
		p.failAssignment(first)
	}
	return !p.failed
}

func (p *parser) key() ast.Expr {
	switch t := p.peek(); {
	case t.Type == tokWord || t.Type == tokBackticked:
		name := p.name(p.next())
		return &ast.String{Pos: name.Pos, Parts: []ast.StringPart{{Text: name.Text}}}
	case t.Type == tokString || t.Type == tokStringHead:
		return p.string()
	case t.Value == "(":
		return p.paren()
	}
	p.failName("a key")
	return nil
}

// atLoop reports whether the next bracket opens a loop. A map may have the key for.
func (p *parser) atLoop() bool {
	at := p.nextIndex() + 1
	if p.tokens[at].Type == tokNewline {
		at++
	}
	return p.tokens[at].Value == "for" && p.tokens[at+1].Value != "="
}

func (p *parser) loop() ast.Expr {
	loop := &ast.For{}
	opener, outer := p.open(meansNothing, &loop.Inside)
	p.next()
	if loop.Item = p.loopName(); p.accept(",") {
		loop.Key, loop.Item = loop.Item, p.loopName()
	}
	p.expectInLoop("in", opener)
	if loop.Source = p.expression(); p.accept("if") {
		loop.Filter = p.expression()
	}
	p.expectInLoop(":", opener)
	if opener.Value == "{" {
		loop.ResultKey = p.expression()
		p.expectInLoop("=", opener)
	}
	if loop.Value = p.expression(); p.is("if") {
		p.fail(p.rangeOf(p.peek()), "the condition of a loop comes before the colon").WithHint("write %s", loopForm(opener))
	}
	p.setAside(endOf(p.previous()))
	if isLastOnLine(p.peekSecond()) {
		p.accept(",")
	}
	p.close(opener, outer, &loop.Inside)
	loop.Pos = p.since(opener)
	return loop
}

func (p *parser) loopName() ast.Name {
	if t := p.peek(); p.failed || t.Type != tokWord && t.Type != tokBackticked {
		p.failExpected("a name for the loop's item", "write [for x in xs: value] or [for k, v in m: value]")
		return ast.Name{}
	}
	name := p.name(p.next())
	p.bind(name)
	return name
}

func (p *parser) expectInLoop(text string, opener *lexer.Token) {
	if !p.accept(text) {
		p.failExpected(`"`+text+`"`, "write "+loopForm(opener))
	}
}

func loopForm(opener *lexer.Token) string {
	if opener.Value == "{" {
		return "{for k, v in m if condition: key = value}"
	}
	return "[for x in xs if condition: value]"
}
