package format

import (
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/ast"
)

const (
	// lineWidth is the column past which brackets are broken.
	lineWidth  = 100
	indentStep = 2
	// commentGap is the least space before a comment at the end of a line.
	commentGap = 2
)

// printer builds the text line by line.
type printer struct {
	out []byte
	// line and column are where the next character goes, from 0. A line is
	// indented when something is written on it.
	line, column int
	indent       int
	// suffix is the width of the comma that will end the current line.
	suffix int
	// comments are those at the ends of lines, which text puts in.
	comments []lineComment

	// inline is set where a line cannot be broken, as inside ${...}.
	inline bool
	// limit is the last column of a trial, or 0 outside one, and abandoned is
	// set once the trial has failed.
	limit     int
	abandoned bool
}

type lineComment struct {
	offset, line, column int
	text                 string
}

func (p *printer) write(texts ...string) {
	if p.column == 0 {
		p.pad(p.indent)
	}
	for _, text := range texts {
		p.out = append(p.out, text...)
		p.column += utf8.RuneCountInString(text)
	}
	if p.limit > 0 && p.column > p.limit {
		p.abandoned = true
	}
}

func (p *printer) pad(spaces int) {
	for range spaces {
		p.out = append(p.out, ' ')
		p.column++
	}
}

func (p *printer) newline() {
	p.out = append(p.out, '\n')
	p.line++
	p.column = 0
}

// isFlat reports whether what is being printed has to stay on the current line.
func (p *printer) isFlat() bool { return p.inline || p.limit > 0 }

// try keeps what attempt writes if it stays on this line and within limit. A
// trial stops at the limit, so its cost does not grow with what it is given.
func (p *printer) try(limit int, attempt func()) bool {
	length, column := len(p.out), p.column
	p.limit = limit
	attempt()
	fits := !p.abandoned
	p.limit, p.abandoned = 0, false
	if !fits {
		p.out, p.column = p.out[:length], column
	}
	return fits
}

// needLines says that what comes next wants several lines, and reports whether it may have them.
func (p *printer) needLines() bool {
	if p.limit > 0 && !p.inline {
		p.abandoned = true
	}
	return !p.isFlat()
}

// endLine ends a line, with a comment unless that is "".
func (p *printer) endLine(comment string) {
	if comment != "" {
		p.comments = append(p.comments, lineComment{len(p.out), p.line, p.column, cleanComment(comment)})
	}
	p.newline()
}

// cleanComment keeps a comment that came from another language on its line.
func cleanComment(comment string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' || r == 0 {
			return ' '
		}
		return r
	}, comment))
}

// above prints the empty lines and comments above an item.
func (p *printer) above(trivia ast.Trivia, isFirst bool) {
	if p.commentLines(trivia.Before, trivia.BlankBefore, isFirst) {
		p.newline()
	}
}

func (p *printer) closingLines(lines []string, isFirst bool) { p.commentLines(lines, false, isFirst) }

// commentLines prints comments, each under at most one empty line and the first
// of a file or bracket under none. It reports whether an empty line is left over.
func (p *printer) commentLines(lines []string, blank, isFirst bool) bool {
	for _, line := range lines {
		if line == "" {
			blank = true
			continue
		}
		if blank && !isFirst {
			p.newline()
		}
		p.write(cleanComment(line))
		p.newline()
		blank, isFirst = false, false
	}
	return blank && !isFirst
}

// text returns what was printed, with the comments of consecutive lines in one column.
func (p *printer) text() string {
	var text strings.Builder
	text.Grow(len(p.out))
	done := 0
	for rest := p.comments; len(rest) > 0; {
		count, widest := 0, 0
		for ; count < len(rest) && rest[count].line == rest[0].line+count; count++ {
			if rest[count].column <= lineWidth {
				widest = max(widest, rest[count].column)
			}
		}
		column := widest + commentGap + widest%indentStep
		for _, c := range rest[:count] {
			text.Write(p.out[done:c.offset])
			text.WriteString(strings.Repeat(" ", max(column-c.column, commentGap)))
			text.WriteString(c.text)
			done = c.offset
		}
		rest = rest[count:]
	}
	text.Write(p.out[done:])
	return text.String()
}
