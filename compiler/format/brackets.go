package format

import (
	"slices"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/ast"
)

// maxAlignedName is the width of the longest name whose = others line up with.
const maxAlignedName = 40

// brackets is a body, map, list, loop or argument list, which all lay out alike.
type brackets struct {
	ast.Inside
	open, close string
	count       int
	item        func(i int) item
	// isLoop is set if the one item is a loop's clause, which takes no comma and no padding.
	isLoop bool
}

// item is one thing between brackets: a constraint, a loop's clause, or a value
// with a name, a key or neither.
type item struct {
	ast.Trivia
	constraint *ast.Constraint
	loop       *ast.For
	name       string
	key, value ast.Expr
}

func hasText(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return line != "" })
}

func (it *item) hasComments() bool { return it.After != "" || hasText(it.Before) }

// isForced reports whether b takes several lines however short its items are.
func (b *brackets) isForced() bool {
	return b.Broken && b.count > 0 || b.Opening != "" || hasText(b.Closing)
}

func (p *printer) brackets(b *brackets) {
	if !p.flatten(b) {
		p.broken(b)
	}
}

// flatten prints b on one line, if it must or can be.
func (p *printer) flatten(b *brackets) bool {
	switch {
	case p.isFlat() || b.count == 0 && !b.isForced():
		p.flat(b)
		return true
	case b.isForced():
		return false
	}
	return p.try(lineWidth-p.suffix, func() { p.flat(b) })
}

func (p *printer) flat(b *brackets) {
	if b.isForced() {
		p.needLines()
	}
	padding := ""
	if b.open == "{" && b.count > 0 && !b.isLoop {
		padding = " "
	}
	p.write(b.open, padding)
	p.flatItems(b, b.count)
	p.write(padding, b.close)
}

// flatItems prints the first count items of b.
func (p *printer) flatItems(b *brackets, count int) {
	for i := 0; i < count && !p.abandoned; i++ {
		it := b.item(i)
		if it.hasComments() {
			p.needLines()
		}
		if i > 0 {
			p.write(", ")
		}
		p.item(&it, 0)
	}
}

func (p *printer) broken(b *brackets) {
	comma, suffix := "", p.suffix
	if b.open != "{" && !b.isLoop {
		comma = ","
	}
	p.write(b.open)
	p.endLine(b.Opening)
	p.indent += indentStep
	p.suffix = len(comma)
	for start := 0; start < b.count; {
		run, width := alignedRun(b, start)
		for i := range run {
			p.above(run[i].Trivia, start+i == 0)
			p.item(&run[i], width)
			p.write(comma)
			p.endLine(run[i].After)
		}
		start += len(run)
	}
	p.closingLines(b.Closing, b.count == 0)
	p.indent -= indentStep
	p.suffix = suffix
	p.write(b.close)
}

// alignedRun returns the items from start up to an empty line or a constraint,
// and the width of their longest name. A short key becomes a name.
func alignedRun(b *brackets, start int) (run []item, width int) {
	for i := start; i < b.count; i++ {
		it := b.item(i)
		if i > start && (it.BlankBefore || slices.Contains(it.Before, "") || run[len(run)-1].constraint != nil) {
			break
		}
		if it.key != nil {
			var measure printer
			if measure.try(maxAlignedName, func() { measure.key(it.key) }) {
				it.name, it.key = string(measure.out), nil
			}
		}
		if n := utf8.RuneCountInString(it.name); n <= maxAlignedName {
			width = max(width, n)
		}
		run = append(run, it)
	}
	return run, width
}

// item prints it, with any name padded to width.
func (p *printer) item(it *item, width int) {
	switch {
	case it.constraint != nil:
		p.constraint(it.constraint)
		return
	case it.loop != nil:
		p.loopClause(it.loop)
		return
	case it.key != nil:
		p.key(it.key)
		p.write(" = ")
	case it.name != "":
		p.write(it.name)
		p.pad(width - utf8.RuneCountInString(it.name))
		p.write(" = ")
	}
	p.expr(it.value)
}

// collection returns the brackets of a list, map or loop, or nil for anything else.
func collection(e ast.Expr) *brackets {
	switch e := e.(type) {
	case *ast.List:
		return elements("[", "]", e.Inside, e.Items)
	case *ast.Map:
		return &brackets{open: "{", close: "}", Inside: e.Inside, count: len(e.Entries), item: func(i int) item {
			return item{Trivia: e.Entries[i].Trivia, key: e.Entries[i].Key, value: e.Entries[i].Value}
		}}
	case *ast.For:
		b := &brackets{open: "[", close: "]", Inside: e.Inside, count: 1, isLoop: true, item: func(int) item { return item{loop: e} }}
		if e.ResultKey != nil {
			b.open, b.close = "{", "}"
		}
		return b
	}
	return nil
}

func elements(opener, closer string, inside ast.Inside, items []ast.Element) *brackets {
	return &brackets{open: opener, close: closer, Inside: inside, count: len(items), item: func(i int) item {
		return item{Trivia: items[i].Trivia, value: items[i].Value}
	}}
}

func (p *printer) call(call *ast.Call) {
	p.write(call.Name.Text)
	args := elements("(", ")", call.Inside, call.Args)
	if !p.flatten(args) && !p.hug(args) {
		p.broken(args)
	}
}

// hug breaks the last argument in place of the parentheses, if it is the only
// list or map and the others fit on the first line.
func (p *printer) hug(args *brackets) bool {
	if args.isForced() {
		return false
	}
	others := args.count - 1
	lastItem := args.item(others)
	last := collection(lastItem.value)
	if last == nil || last.count == 0 && !last.isForced() || lastItem.hasComments() {
		return false
	}
	for i := range others {
		if collection(args.item(i).value) != nil {
			return false
		}
	}
	if others == 0 {
		p.write("(")
	} else if !p.try(lineWidth-len(last.open), func() { p.write("("); p.flatItems(args, others); p.write(", ") }) {
		return false
	}
	p.broken(last)
	p.write(")")
	return true
}
