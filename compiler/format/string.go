package format

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/ast"
)

// string prints s. Unless it is a value, it is a block only if it was written as one.
func (p *printer) string(s *ast.String, isValue bool) {
	if p.limit > 0 && isLongerThan(s, p.limit*utf8.UTFMax) {
		p.abandoned = true
		return
	}
	text, isConstant := outline(s)
	allowBlock := !p.inline && (isValue || s.Quote != ast.AnyQuote)
	switch quote := chooseQuote(s, text, isConstant, allowBlock); {
	case quote == ast.SingleQuote:
		p.write("'", text, "'")
	case quote == ast.DoubleQuote:
		p.write(`"`)
		for _, part := range mergeText(s.Parts) {
			p.write(escaped(part.Text, '"'))
			p.interpolation(part.Expr)
		}
		p.write(`"`)
	case !p.needLines():
	case quote == ast.SingleBlock:
		p.block(rawDelimiter(text), func() { p.blockLines(text, func(line string) string { return line }) })
	default:
		p.block(`"""`, func() { p.blockParts(s) })
	}
}

func isLongerThan(s *ast.String, length int) bool {
	for _, part := range s.Parts {
		if length -= max(len(part.Text), 1); length < 0 {
			return true
		}
	}
	return false
}

// outline returns the text of s with an x for each expression.
func outline(s *ast.String) (text string, isConstant bool) {
	if text, ok := s.Constant(); ok {
		return text, true
	}
	var out strings.Builder
	for _, part := range s.Parts {
		if out.WriteString(part.Text); part.Expr != nil {
			out.WriteByte('x')
		}
	}
	return out.String(), false
}

// interpolation prints ${e}, or nothing if e is nil.
func (p *printer) interpolation(e ast.Expr) {
	if e == nil {
		return
	}
	inline := p.inline
	p.inline = true
	p.write("${")
	p.expr(e)
	p.write("}")
	p.inline = inline
}

// rawDelimiter returns a run of single quotes longer than any in text.
func rawDelimiter(text string) string {
	length, run := len("'''"), 0
	for i := range len(text) {
		if run++; text[i] != '\'' {
			run = 0
		}
		length = max(length, run+1)
	}
	return strings.Repeat("'", length)
}

// block prints lines between delimiters: under the first if that starts its
// line, or else one step in.
func (p *printer) block(delimiter string, lines func()) {
	indent := p.indent
	if p.column > 0 {
		p.indent += indentStep
	}
	p.write(delimiter)
	p.newline()
	lines()
	p.write(delimiter)
	p.indent = indent
}

func (p *printer) blockLines(text string, escape func(string) string) {
	for line := range strings.Lines(text) {
		line, ends := strings.CutSuffix(line, "\n")
		if line != "" {
			p.write(escape(line))
		}
		if ends {
			p.newline()
		}
	}
}

// blockParts prints the lines of a """ block. One that was written as such has
// a new part after each \n and each joined line, which are kept.
func (p *printer) blockParts(s *ast.String) {
	parts := s.Parts
	if s.Quote != ast.DoubleBlock || len(parts) > 0 && parts[0].Expr == nil && parts[0].Line == 0 {
		parts = mergeText(parts)
	}
	for i, part := range parts {
		if part.Expr != nil {
			p.interpolation(part.Expr)
			continue
		}
		isSplit := i+1 < len(parts) && parts[i+1].Expr == nil
		text, endsLine := strings.CutSuffix(part.Text, "\n")
		if isSplit && endsLine && int(parts[i+1].Line-part.Line) == strings.Count(text, "\n") {
			p.blockLines(text, escapedLine)
			p.write(`\n`)
			continue
		}
		if p.blockLines(part.Text, escapedLine); isSplit {
			p.join()
		}
	}
	// The closing quotes cannot follow a quote, nor share a line that starts blank.
	if line := p.out[bytes.LastIndexByte(p.out, '\n')+1:]; len(line) > p.indent {
		if startsBlank(string(line[p.indent:])) || line[len(line)-1] == '"' {
			p.join()
		}
	}
}

func (p *printer) join() {
	p.write(`\`)
	p.newline()
}
