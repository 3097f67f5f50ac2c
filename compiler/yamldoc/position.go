package yamldoc

import (
	"strings"
	"unicode/utf8"
)

// The YAML library says only where a node starts, as a line and a column. This
// file finds the offsets at which nodes start and end.

// breaks are the characters that end a line in YAML 1.1.
const breaks = "\n\r\u0085\u2028\u2029"

// cursor turns lines and columns into offsets. Nodes are met in order, so even a
// document on one line is walked once.
type cursor struct {
	text                 string
	offset, line, column int
}

func (c *cursor) seek(line, column int) int {
	for c.offset < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		c.offset += size
		if c.column++; (r < ' ' || r > '~') && strings.ContainsRune(breaks, r) {
			c.line, c.column = c.line+1, 1
		}
	}
	return c.offset
}

func lineEnd(text string, from int) int {
	if length := strings.IndexAny(text[from:], breaks); length >= 0 {
		return from + length
	}
	return len(text)
}

// skipBlank passes over comments and any of the given characters.
func skipBlank(text string, offset int, blank string) int {
	for {
		offset = len(text) - len(strings.TrimLeft(text[offset:], blank))
		if !strings.HasPrefix(text[offset:], "#") {
			return offset
		}
		offset = lineEnd(text, offset)
	}
}

// skipProperties passes over the anchor and the tag in front of a node.
func skipProperties(text string, offset int) int {
	for offset < len(text) && (text[offset] == '&' || text[offset] == '!') {
		length := strings.IndexAny(text[offset:], " \t,]}"+breaks)
		if length < 0 {
			return len(text)
		}
		offset = skipBlank(text, offset+length, " \t"+breaks)
	}
	return offset
}

func quotedEnd(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch quote := text[start]; {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return len(text)
}

// unquotedEnd finds the end of a plain or a block scalar, whose content differs
// from its source in white space alone.
func unquotedEnd(text string, start int, content string) int {
	end := start
	for _, r := range content {
		if r <= ' ' || r > '~' && strings.ContainsRune(breaks, r) {
			continue
		}
		skip := strings.IndexRune(text[end:], r)
		if skip < 0 {
			break
		}
		end += skip + utf8.RuneLen(r)
	}
	return end
}

// flowEnd finds the closing bracket after the last item of a collection. A lone
// pair inside a list has no brackets of its own.
func flowEnd(text string, start, lastEnd int) int {
	if start == len(text) || text[start] != '[' && text[start] != '{' {
		return lastEnd
	}
	return min(skipBlank(text, max(lastEnd, start+1), " \t,:"+breaks)+1, len(text))
}
