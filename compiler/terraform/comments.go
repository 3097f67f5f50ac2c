package terraform

import (
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/source"
)

// comment is a comment of any of the three kinds, as lines that start with #.
type comment struct {
	start int
	lines []string
	// placed is set once a node has taken it. What an inner node leaves falls to
	// the one around it, so none is lost.
	placed bool
}

func (d *document) findComments() []comment {
	var comments []comment
	for _, token := range d.tokens {
		if token.kind == hclsyntax.TokenComment {
			comments = append(comments, comment{start: int(token.start), lines: commentLines(d.textOf(token))})
		}
	}
	return comments
}

func commentLines(text string) []string {
	inner, isBlock := strings.CutPrefix(text, "/*")
	if !isBlock {
		return []string{"#" + strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), "#"), "//")}
	}
	lines := strings.Split(strings.Trim(strings.TrimSuffix(inner, "*/"), "* \t\n"), "\n")
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "*" {
			line = ""
		}
		lines[i] = strings.TrimSpace("# " + strings.TrimPrefix(line, "* "))
	}
	return lines
}

func (d *document) commentsIn(start, end int) []comment {
	from := func(offset int) int {
		return sort.Search(len(d.comments), func(i int) bool { return d.comments[i].start >= offset })
	}
	return d.comments[from(start):from(max(start, end))]
}

// release gives up the comments of an expression that is printed without any.
func (d *document) release(at source.Range) {
	comments := d.commentsIn(int(at.Start), int(at.End))
	for i := range comments {
		comments[i].placed = false
	}
}

func (d *document) followsEmptyLine(offset int) bool {
	before := d.file.Text[:offset]
	return strings.Count(before[len(strings.TrimRight(before, " \t\n")):], "\n") > 1
}

// trailing takes a comment that follows offset on its line.
func (d *document) trailing(offset int) string {
	offset = min(offset, len(d.file.Text))
	next := len(d.file.Text) - len(strings.TrimLeft(d.file.Text[offset:], " \t,"))
	found := d.commentsIn(next, next+1)
	if len(found) == 0 || found[0].placed || len(found[0].lines) > 1 {
		return ""
	}
	found[0].placed = true
	return found[0].lines[0]
}

// cursor hands out the comments of a file or a pair of brackets, item by item.
type cursor struct {
	*document
	offset, end int
	opening     string
	// pending holds the lines that wait for the next item.
	pending []string
}

func (d *document) between(brackets hcl.Range) *cursor {
	return &cursor{document: d, offset: brackets.Start.Byte, end: brackets.End.Byte, opening: d.trailing(brackets.Start.Byte + 1)}
}

func (c *cursor) advance(to int) {
	comments := c.commentsIn(c.offset, to)
	for i := range comments {
		if comments[i].placed {
			continue
		}
		if comments[i].placed = true; c.followsEmptyLine(comments[i].start) {
			c.pending = append(c.pending, "")
		}
		c.pending = append(c.pending, comments[i].lines...)
	}
	c.offset = max(c.offset, to)
}

// reach moves to the start of an item.
func (c *cursor) reach(item hcl.Range) {
	if c.advance(item.Start.Byte); c.followsEmptyLine(item.Start.Byte) {
		c.pending = append(c.pending, "")
	}
}

// open moves into a block whose items become declarations, which then stand apart from those above.
func (c *cursor) open(b *hclsyntax.Block) {
	c.pending = append(c.pending, "")
	c.reach(b.Range())
}

// around returns what surrounds an item, whose own parts have had their turn.
func (c *cursor) around(item hcl.Range) ast.Trivia {
	c.reach(item)
	c.advance(item.End.Byte)
	trivia := ast.Trivia{Before: c.pending, After: c.trailing(item.End.Byte)}
	if c.pending = nil; len(trivia.Before) > 0 && trivia.Before[0] == "" {
		trivia.BlankBefore, trivia.Before = true, trivia.Before[1:]
	}
	return trivia
}

// leaveOut puts a comment in the place of an item.
func (c *cursor) leaveOut(item hcl.Range, what string) {
	c.reach(item)
	c.pending = append(c.pending, "# Left out: "+what)
}

func (c *cursor) finish() ast.Inside {
	c.advance(c.end)
	return ast.Inside{Opening: c.opening, Closing: c.pending}
}

// takeApart removes the comments that an empty line parts from their item.
func takeApart(trivia *ast.Trivia) []string {
	end := len(trivia.Before)
	for end > 0 && trivia.Before[end-1] != "" {
		end--
	}
	apart := trivia.Before[:end:end]
	trivia.Before = trivia.Before[end:]
	return apart
}
