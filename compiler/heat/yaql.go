package heat

import (
	"regexp"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// maxQuery is the length of the longest yaql expression that is lowered. It
// bounds both the nesting and how often the data is repeated.
const maxQuery = 400

// yaql lowers an expression in the subset that docs/porting.md lists. Any other
// becomes a call of the built-in yaql, which cannot be deployed.
func (l *lowerer) yaql(c invocation) ast.Expr {
	expression := c.arg.Get("expression")
	if expression == nil || expression.Kind() != stringKind && !l.isCall(expression) {
		return nil
	}
	if !l.shape.Only(c.arg, c.name, "expression", "data") {
		return bad(c.at)
	}
	references, queries := l.references, l.queries
	data := ast.Expr(&ast.Map{Pos: pos(c.at)})
	if n := c.arg.Get("data"); n != nil {
		data = l.expr(n)
	}
	written, _ := expression.Text()
	q := &query{lowerer: l, at: c.at, data: data, uses: map[ast.Expr]int{}}
	lowered, ok := q.parse(written)
	// Leaving data out must lose no edge, and repeating it must not compound.
	ok = ok && (l.references == references || q.usesAllData()) && (l.queries == queries || !q.repeatsData())
	if l.queries++; !ok {
		return c.call(c.name, l.expr(expression), data)
	}
	return lowered
}

// query is the parser of one yaql expression.
type query struct {
	*lowerer
	at     source.Range
	tokens []string
	data   ast.Expr
	// uses counts how often the data, and each value in it, is read.
	uses map[ast.Expr]int
	// item is what $ stands for inside select and where.
	item   string
	failed bool
}

// term is an expression with its kind, which decides what and, or and not mean.
type term struct {
	ast.Expr
	kind value.Kind
}

var yaqlToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'[^'\\]*'|"[^"\\]*"|\d+\.\d+|\$?\w+|=>|[!<>]=|\S`)
})

func (q *query) parse(written string) (ast.Expr, bool) {
	if len(written) > maxQuery {
		return nil, false
	}
	q.tokens = yaqlToken().FindAllString(written, -1)
	whole := q.or()
	return whole.Expr, !q.failed && len(q.tokens) == 0
}

func (q *query) usesAllData() bool {
	written, ok := q.data.(*ast.Map)
	if q.uses[q.data] > 0 || !ok {
		return q.uses[q.data] > 0
	}
	return len(q.uses) == len(written.Entries)
}

func (q *query) repeatsData() bool {
	for _, count := range q.uses {
		if count > 1 {
			return true
		}
	}
	return q.uses[q.data] > 0 && len(q.uses) > 1
}

func (q *query) next() string {
	if len(q.tokens) == 0 {
		q.failed = true
		return ""
	}
	token := q.tokens[0]
	q.tokens = q.tokens[1:]
	return token
}

func (q *query) peek(tokens ...string) bool {
	return !q.failed && len(q.tokens) >= len(tokens) && strings.Join(q.tokens[:len(tokens)], " ") == strings.Join(tokens, " ")
}

func (q *query) accept(tokens ...string) bool {
	found := q.peek(tokens...)
	if found {
		q.tokens = q.tokens[len(tokens):]
	}
	return found
}

func (q *query) require(ok bool) { q.failed = q.failed || !ok }

// boolean insists on a bool, since yaql takes any value for true or false.
func (q *query) boolean(t term) ast.Expr {
	q.require(t.kind == boolKind)
	return t.Expr
}

func (q *query) or() term {
	left := q.and()
	for q.accept("or") {
		left = term{binary(q.boolean(left), ast.Or, q.boolean(q.and()), q.at), boolKind}
	}
	return left
}

func (q *query) and() term {
	left := q.not()
	for q.accept("and") {
		right := q.not()
		// "condition and list or []" is yaql's way to write a conditional.
		if right.kind == listKind && q.accept("or", "[", "]") {
			return term{conditional(q.boolean(left), right.Expr, list(q.at), q.at), listKind}
		}
		left = term{binary(q.boolean(left), ast.And, q.boolean(right), q.at), boolKind}
	}
	return left
}

func (q *query) not() term {
	if q.accept("not") {
		return q.negated(q.boolean(q.not()))
	}
	left := q.postfix()
	switch {
	case q.accept("="):
		return term{call("equals", q.at, left.Expr, q.postfix().Expr), boolKind}
	case q.accept("!="):
		return q.negated(call("equals", q.at, left.Expr, q.postfix().Expr))
	}
	for _, op := range []ast.Operator{ast.Less, ast.LessEqual, ast.Greater, ast.GreaterEqual} {
		if q.accept(string(op)) {
			return term{binary(left.Expr, op, q.postfix().Expr, q.at), boolKind}
		}
	}
	return left
}

func (q *query) negated(e ast.Expr) term {
	return term{&ast.Unary{Pos: pos(q.at), Op: ast.Not, Operand: e}, boolKind}
}

func (q *query) postfix() term {
	t := q.primary()
	for {
		switch {
		case q.accept("["):
			t = q.member(t, q.or().Expr)
			q.require(q.accept("]"))
		case q.accept("."):
			word := q.next()
			q.require(isWord(word))
			if q.accept("(") {
				t = q.method(t.Expr, word)
				q.require(q.accept(")"))
			} else {
				t = term{call("pluck", q.at, t.Expr, text(word, q.at)), anyKind}
			}
		default:
			return t
		}
	}
}

func isWord(token string) bool {
	return token != "" && (token[0] == '_' || token[0]|0x20 >= 'a' && token[0]|0x20 <= 'z')
}

// member selects from a value. The parentheses keep a path on a group's list of
// values from applying to each member.
func (q *query) member(of term, key ast.Expr) term {
	from := of.Expr
	if p, ok := from.(*ast.Path); ok && q.uses[from] > 0 {
		if root, ok := p.Root.(*ast.Ident); ok && q.resources.symbols[root.Name] != nil && q.isGroup(q.resources.symbols[root.Name]) {
			from = &ast.Paren{Pos: p.Pos, Inner: p}
		}
	}
	return term{path(q.at, from, key), anyKind}
}

func (q *query) method(receiver ast.Expr, method string) term {
	switch method {
	case "containsKey":
		return term{call("contains", q.at, q.or().Expr, call("keys", q.at, receiver)), boolKind}
	case "startsWith":
		return term{call("starts_with", q.at, receiver, q.or().Expr), boolKind}
	case "len":
		return term{call("length", q.at, receiver), value.NumberKind}
	case "keys", "values":
		return term{call(method, q.at, receiver), listKind}
	case "select", "where":
		return q.loop(receiver, method == "where")
	}
	q.failed = true
	return term{receiver, anyKind}
}

func (q *query) loop(over ast.Expr, filters bool) term {
	outer := q.item
	q.item = q.unused(outer+"item", "_")
	loop := &ast.For{Pos: pos(q.at), Item: name(q.item, q.at), Source: over, Value: ident(q.item, q.at)}
	if body := q.or(); filters {
		loop.Filter = q.boolean(body)
	} else {
		loop.Value = body.Expr
	}
	q.item = outer
	return term{loop, listKind}
}

func (q *query) primary() term {
	if q.item == "" && q.accept("$", ".", "data") {
		return term{q.readData(), anyKind}
	}
	switch token := q.next(); {
	case q.failed:
	case token == "$" && q.item != "":
		return term{ident(q.item, q.at), anyKind}
	case token == "true", token == "false":
		return term{literal(value.Bool(token == "true"), q.at), boolKind}
	case token == "null":
		return term{literal(value.Null, q.at), value.NullKind}
	case token == "(":
		inner := q.or()
		q.require(q.accept(")"))
		return inner
	case token == "[":
		var items []ast.Expr
		q.separated("]", func() { items = append(items, q.or().Expr) })
		return term{list(q.at, items...), listKind}
	case token == "{":
		return q.dictionary()
	case len(token) > 1 && (token[0] == '\'' || token[0] == '"'):
		return term{text(token[1:len(token)-1], q.at), stringKind}
	default:
		number, err := value.ParseNumber(token)
		q.require(err == nil)
		return term{literal(number, q.at), value.NumberKind}
	}
	return term{bad(q.at), anyKind}
}

// readData gives $.data or, where the data is written as a map, $.data.key.
func (q *query) readData() ast.Expr {
	read := q.data
	if written, ok := q.data.(*ast.Map); ok {
		for _, entry := range written.Entries {
			_, mayBeOmitted := entry.Value.(*ast.Conditional)
			if key, _ := ast.ConstantText(entry.Key); !mayBeOmitted && !q.peek(".", key, "(") && q.accept(".", key) {
				read = entry.Value
				break
			}
		}
	}
	q.uses[read]++
	return read
}

func (q *query) dictionary() term {
	m := &ast.Map{Pos: pos(q.at)}
	q.separated("}", func() {
		key := q.primary()
		q.require(key.kind == stringKind && q.accept("=>"))
		m.Entries = append(m.Entries, ast.MapEntry{Key: key.Expr, Value: q.or().Expr})
	})
	return term{m, mapKind}
}

func (q *query) separated(closing string, item func()) {
	for first := true; !q.failed && !q.accept(closing); first = false {
		q.require(first || q.accept(","))
		item()
	}
}
