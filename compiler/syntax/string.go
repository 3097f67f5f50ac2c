package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
)

func (p *parser) string() ast.Expr {
	first, reported := p.next(), len(p.diags)
	pieces := []*lexer.Token{first}
	var exprs []ast.Expr
	for piece := first; piece.Type == tokStringHead || piece.Type == tokStringMiddle; pieces = append(pieces, piece) {
		if exprs = append(exprs, p.interpolation(piece)); p.failed {
			return p.bad(first)
		}
		piece = p.next()
	}
	s := p.decode(pieces, exprs)
	if s.Pos = p.since(first); len(p.diags) > reported {
		return p.bad(first)
	}
	return s
}

// interpolation parses what follows the ${ that ends piece. The scanner has
// matched it with a }, so an error in it spares the rest of the string.
func (p *parser) interpolation(piece *lexer.Token) ast.Expr {
	start, brackets, reported := p.at, p.brackets, len(p.diags)
	p.descend(piece)
	e := p.expression()
	p.depth--
	if t := p.peek(); t.Type != tokStringMiddle && t.Type != tokStringTail {
		p.failExpected(`"}"`, "")
	}
	if !p.failed || p.peek().EOF() {
		return e
	}
	if len(p.diags) > reported && foreignHint(p.peek()) == "" {
		p.diags[len(p.diags)-1].WithHint("${ starts an expression; %s", shellHint)
	}
	p.at = start
	for open := 1; ; p.at++ {
		kind := p.tokens[p.at].Type
		if open == 1 && (kind == tokStringMiddle || kind == tokStringTail) {
			break
		}
		switch kind {
		case tokStringHead:
			open++
		case tokStringTail:
			open--
		}
	}
	p.failed, p.brackets = false, brackets
	return e
}

// decoder turns the source of one string into its parts.
type decoder struct {
	p      *parser
	quote  byte
	parts  []ast.StringPart
	buffer strings.Builder

	isBlock bool
	// indent is what a block's lines lose.
	indent string
	// line is the line being read and partLine the one on which buffer starts.
	// Both are 0 outside a block.
	line, partLine int32
	misindented    bool
}

// decode returns the string made of pieces of text and the expressions between them.
func (p *parser) decode(pieces []*lexer.Token, exprs []ast.Expr) *ast.String {
	first, last := pieces[0], pieces[len(pieces)-1]
	delimiter := delimiterOf(first.Value)
	d := decoder{p: p, quote: delimiter[0], isBlock: len(delimiter) > 1}
	start, end := first.Pos.Offset+len(delimiter), endOf(last)-len(delimiter)
	if d.isBlock {
		start = d.openBlock(start, end, delimiter)
	}
	for i, e := range exprs {
		d.read(start, endOf(pieces[i])-len("${"))
		if d.buffer.Len() > 0 || d.followsText() {
			d.flush()
		}
		d.parts = append(d.parts, ast.StringPart{Expr: e})
		start = pieces[i+1].Pos.Offset + len("}")
	}
	if d.read(start, end); d.buffer.Len() > 0 || d.followsText() {
		d.flush()
	}
	return &ast.String{Quote: d.kind(), Parts: d.parts}
}

func (d *decoder) kind() ast.Quote {
	switch {
	case d.isBlock && d.quote == '"':
		return ast.DoubleBlock
	case d.isBlock:
		return ast.SingleBlock
	case d.quote == '"':
		return ast.DoubleQuote
	}
	return ast.SingleQuote
}

func (d *decoder) followsText() bool { return len(d.parts) > 0 && d.parts[len(d.parts)-1].Expr == nil }

func (d *decoder) flush() {
	d.parts = append(d.parts, ast.StringPart{Text: d.buffer.String(), Line: d.partLine})
	d.buffer.Reset()
	d.partLine = d.line
}

// openBlock returns where the text starts in a block whose delimiters enclose start to end.
func (d *decoder) openBlock(start, end int, delimiter string) int {
	text := d.p.text
	newline := start + blankLength(text[start:])
	if text[newline] != '\n' {
		d.p.report(d.p.file.Range(start-len(delimiter), start), "a block's text starts on the line after its %s", delimiter).
			WithHint("start a new line here, or use %s for text of one line", delimiter[:1])
		d.misindented = true
		return start
	}
	d.indent = indentation(text, end)
	d.line = int32(d.p.file.Line(newline) + 1)
	d.partLine = d.line
	return d.dedent(newline + 1)
}

// read adds the text that the source from at to end stands for.
func (d *decoder) read(at, end int) {
	text, special := d.p.text, "\n\\"
	if d.quote == '\'' {
		special = "\n"
	}
	for at < end {
		n := strings.IndexAny(text[at:end], special)
		if n < 0 {
			d.buffer.WriteString(text[at:end])
			return
		}
		d.buffer.WriteString(text[at : at+n])
		if at += n; text[at] == '\\' {
			at = d.escape(at)
			continue
		}
		d.buffer.WriteByte('\n')
		d.line++
		at = d.dedent(at + 1)
	}
}

// dedent returns where the text starts on the line of a block that starts at at.
func (d *decoder) dedent(at int) int {
	text := d.p.text
	if strings.HasPrefix(text[at:], d.indent) {
		return at + len(d.indent)
	}
	end := at + blankLength(text[at:])
	if text[end] == '\n' || d.misindented {
		return end
	}
	d.misindented = true
	_, size := utf8.DecodeRuneInString(text[end:])
	if where := d.p.file.Range(at, end+size); strings.HasPrefix(d.indent, text[at:end]) {
		d.p.report(where, "this line is indented less than the line that closes its block").
			WithHint("indent it further, or move the closing quotes to the left, on a line of their own")
	} else {
		d.p.report(where, "this line and the one that closes its block mix tabs and spaces differently").
			WithHint("start every line of the block with the same white space as its closing line")
	}
	return end
}

// escape adds what the backslash at at stands for, and returns the end of the escape.
// A block gets a new part wherever its text and its source stop running line for line.
func (d *decoder) escape(at int) int {
	r, size := utf8.DecodeRuneInString(d.p.text[at+1:])
	end := at + 1 + size
	switch r {
	case '\n':
		d.line++
		d.flush()
		return d.dedent(end)
	case 'n':
		r = '\n'
	case 't':
		r = '\t'
	case 'r':
		r = '\r'
	case 'u', 'U':
		r, end = d.codePoint(at)
	case '\\', '"', '$', rune(d.quote):
	default:
		d.p.report(d.p.file.Range(at, end), "this backslash starts no escape").
			WithHint(`write \\ for a backslash, or use single quotes, which take text as it is; the escapes are \n \t \r \\ \" \$ \uXXXX \UXXXXXXXX`)
	}
	if d.buffer.WriteRune(r); r == '\n' && d.isBlock {
		d.flush()
	}
	return end
}

func (d *decoder) codePoint(at int) (r rune, end int) {
	text, want := d.p.text, 4
	if text[at+1] == 'U' {
		want = 8
	}
	digits := text[at+2 : min(at+2+want, len(text))]
	digits = digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789abcdefABCDEF"))]
	end = at + 2 + len(digits)
	n, _ := strconv.ParseUint(digits, 16, 32)
	var fault *diag.Diagnostic
	if where := d.p.file.Range(at, end); len(digits) < want {
		fault = d.p.report(where, `\%c needs %d hexadecimal digits`, text[at+1], want)
	} else if !utf8.ValidRune(rune(n)) {
		fault = d.p.report(where, "this is not the number of a character")
	}
	if fault != nil {
		fault.WithHint(`write \u00e9 or \U0001f600 for a character, or \\ for a backslash`)
	}
	return rune(n), end
}
