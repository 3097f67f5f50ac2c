package eval

import (
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
)

// collector gathers the items of a list or the entries of a map.
type collector struct {
	*evaluator
	at    ast.Expr
	kind  value.Kind
	items []value.Value
	// keys holds those that are certain to be there, and whether each is a literal.
	keys  map[string]bool
	order []string
	// uncertain and secret describe which items there are.
	uncertain, secret bool
}

func (c *collector) addItem(item value.Value) {
	switch {
	case !isOmit(item):
		c.items = append(c.items, item)
	case item.HandleID() == maybeOmitted.HandleID():
		c.uncertain = true
	}
}

func (c *collector) addEntry(f frame, keyExpr, valueExpr ast.Expr) {
	key, item := c.eval(f, keyExpr), c.eval(f, valueExpr)
	if kind := key.Kind(); kind != value.StringKind && kind != value.NumberKind && kind != value.AnyKind {
		key = c.wrongType(keyExpr, key, "a key", "a string")
	}
	c.uncertain, c.secret = c.uncertain || key.HasUnknown(), c.secret || key.HasSecret()
	before := len(c.items)
	if c.addItem(item); len(c.items) == before {
		return
	}
	text := value.Str(key).Text()
	c.order = append(c.order, text)
	if key.HasUnknown() || c.keys == nil {
		return
	}
	_, inLoop := c.at.(*ast.For)
	_, isLiteral := ast.ConstantText(keyExpr)
	// The checker reports two literals that are the same.
	if wasLiteral, repeated := c.keys[text]; repeated && (inLoop || !isLiteral || !wasLiteral) {
		c.report(diag.Errorf(diag.BadValue, keyExpr.Range(), "the key %s comes up twice", key).
			WithHint("make each key different, or one value would be lost"))
	}
	c.keys[text] = isLiteral
}

func (c *collector) result() value.Value {
	if c.uncertain {
		c.mayRead(value.List(c.items...), c.at.Range())
		return value.Unknown(c.kind, "").SecretIf(c.secret)
	}
	if c.kind == value.ListKind {
		return c.secretIf(value.List(c.items...), c.secret)
	}
	entries := make([]value.Entry, len(c.items))
	for i, item := range c.items {
		entries[i] = value.Entry{Key: c.order[i], Value: item}
	}
	return c.secretIf(value.Map(entries...), c.secret)
}

func (e *evaluator) list(f frame, list *ast.List) value.Value {
	c := collector{evaluator: e, at: list, kind: value.ListKind, items: make([]value.Value, 0, len(list.Items))}
	for _, item := range list.Items {
		c.addItem(e.eval(f, item.Value))
	}
	return c.result()
}

func (e *evaluator) mapLiteral(f frame, m *ast.Map) value.Value {
	c := collector{evaluator: e, at: m, kind: value.MapKind, keys: map[string]bool{}}
	for _, entry := range m.Entries {
		c.addEntry(f, entry.Key, entry.Value)
	}
	return c.result()
}

func (e *evaluator) loop(f frame, loop *ast.For) value.Value {
	c := &collector{evaluator: e, at: loop, kind: value.ListKind}
	if loop.ResultKey != nil {
		c.kind, c.keys = value.MapKind, map[string]bool{}
	}
	over := e.eval(f, loop.Source)
	anyItem := value.Unknown(value.AnyKind, "")
	if group := e.groupOf(over); group != nil {
		if over = e.membersOf(group); group.standIn {
			anyItem = group.members[0].handle
		}
	}
	if kind := over.Kind(); kind != value.ListKind && kind != value.MapKind && kind != value.NullKind && kind != value.AnyKind {
		over = e.wrongType(loop.Source, over, "what for goes through", "a list, a map or a group")
	}
	c.secret, c.uncertain = over.IsSecret(), over.IsUnknown()
	anyTurn := func(c *collector) { c.turn(f, loop, value.Unknown(value.AnyKind, ""), anyItem) }
	switch {
	case over.IsUnknown():
		e.perhaps(func() { anyTurn(c) })
	case over.Len() == 0:
		e.skip(func() { anyTurn(&collector{evaluator: e}) })
	}
	for i, item := range over.Items() {
		key := value.Int(int64(i))
		if over.Kind() == value.MapKind {
			key = value.String(over.Keys()[i]).SecretIf(over.IsSecret())
		}
		if c.turn(f, loop, key, item); e.exhausted {
			return e.undecided(c.kind)
		}
	}
	return c.result()
}

func (c *collector) turn(f frame, loop *ast.For, key, item value.Value) {
	f.loop = &variable{name: loop.Item.Text, value: item, outer: &variable{name: loop.Key.Text, value: key, outer: f.loop}}
	add := func() {
		if loop.ResultKey != nil {
			c.addEntry(f, loop.ResultKey, loop.Value)
		} else {
			c.addItem(c.eval(f, loop.Value))
		}
	}
	keep := value.Bool(true)
	if loop.Filter != nil {
		keep = c.condition(f, loop.Filter)
	}
	c.secret = c.secret || keep.IsSecret()
	switch {
	case keep.IsUnknown():
		// The filter may be what keeps two keys apart.
		keys := c.keys
		c.uncertain, c.keys = true, nil
		c.perhaps(add)
		c.keys = keys
	case keep.Bool():
		add()
	}
}
