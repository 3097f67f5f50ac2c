package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
)

const (
	curlyQuotes = "“”„‘’"
	// minBlockQuotes is the length of the shortest delimiter of a block.
	minBlockQuotes = 3
	shellHint      = `if it is meant for the shell, write \${ or use single quotes, which take text as it is`
)

func quoteRun(text string) int {
	return len(text) - len(strings.TrimLeft(text, text[:1]))
}

// delimiterOf returns the quotes that open the string at the start of text.
func delimiterOf(text string) string {
	if n := quoteRun(text); n >= minBlockQuotes {
		return text[:n]
	}
	return text[:1]
}

func (s *scanner) fault(start, end int, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Syntax, s.file.Range(start, end), format, args...)
}

func (s *scanner) emitBroken(start, end int, fault *diag.Diagnostic) {
	s.faults[start] = fault
	s.emit(tokBroken, start, end)
}

// scanString scans a string that is not inside another. If anything in it is
// left open, all of it becomes one broken token.
func (s *scanner) scanString() {
	start, mark := s.offset, len(s.queue)
	delimiter := delimiterOf(s.text[start:])
	closed, fault := s.scanQuoted(delimiter, 0)
	if fault != nil {
		s.offset, closed = s.findStop(start+len(delimiter), delimiter, false)
	}
	end := s.offset
	switch {
	case len(delimiter) > 1:
		if runaway := s.runawayBlockEnd(start, closed); runaway >= 0 {
			end = runaway
			fault = s.fault(start, start+len(delimiter), "this block of text is never closed").
				WithHint("end it with %s on a line of its own", delimiter)
		}
	case !closed && fault == nil:
		end, fault = s.unclosedString(start)
	}
	if fault != nil {
		s.queue = s.queue[:mark]
		s.emitBroken(start, end, fault)
	}
}

// scanQuoted emits the tokens of a string that lies inside depth others.
func (s *scanner) scanQuoted(delimiter string, depth int) (closed bool, fault *diag.Diagnostic) {
	start, from := s.offset, s.offset+len(delimiter)
	whole, part := tokString, tokStringHead
	for {
		end, found := s.findStop(from, delimiter, delimiter[0] == '"')
		if !found {
			s.offset = end
			return false, nil
		}
		if s.text[end-1] != '{' {
			s.emit(whole, start, end)
			return true, nil
		}
		s.emit(part, start, end)
		if fault := s.scanInterpolation(depth + 1); fault != nil {
			return false, fault
		}
		start, from = s.offset, s.offset+1
		whole, part = tokStringTail, tokStringMiddle
	}
}

// findStop returns the end of the closing delimiter or, if asked, of the next
// ${. If there is neither, it returns the end of the line, or of the file.
func (s *scanner) findStop(at int, delimiter string, interpolates bool) (end int, found bool) {
	text, quote, isBlock := s.text, delimiter[0], len(delimiter) > 1
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case c == quote && !isBlock:
			return at + 1, true
		case c == quote:
			run := quoteRun(text[at:])
			if run >= len(delimiter) {
				return at + run, true
			}
			at += run - 1
		case c == '\n' && !isBlock:
			return at, false
		case c == '\\' && quote != '\'' && !strings.HasPrefix(text[at+1:], "\n"):
			at++
		case c == '$' && interpolates && strings.HasPrefix(text[at+1:], "{"):
			return at + 2, true
		}
	}
	return len(text), false
}

// scanInterpolation scans from just after ${ up to its }, on the same line.
func (s *scanner) scanInterpolation(depth int) *diag.Diagnostic {
	opener := s.offset - len("${")
	if depth > value.MaxDepth {
		return tooDeep(s.file.Range(opener, s.offset))
	}
	for braces := 0; ; {
		s.offset += blankLength(s.text[s.offset:])
		if s.offset == len(s.text) || s.text[s.offset] == '\n' {
			break
		}
		c := s.text[s.offset]
		if c == '"' || c == '\'' {
			if quoteRun(s.text[s.offset:]) >= minBlockQuotes {
				break // A block cannot fit on the line.
			}
			if closed, fault := s.scanQuoted(s.text[s.offset:s.offset+1], depth); fault != nil && fault.Code == diag.Limit {
				return fault
			} else if !closed {
				break
			}
			continue
		}
		switch {
		case c == '}' && braces == 0:
			return nil
		case c == '}':
			braces--
		case c == '{':
			braces++
		}
		s.scanToken()
	}
	return s.fault(opener, opener+len("${"), "this ${ is not closed on its line").WithHint("end it with }; %s", shellHint)
}

// unclosedString explains a string that reaches the end of its line, and
// returns where it was probably meant to end.
func (s *scanner) unclosedString(start int) (end int, fault *diag.Diagnostic) {
	quote, end := s.text[start:start+1], s.offset
	if n := strings.Index(s.text[end:], quote); n >= 0 {
		closer := end + n + 1
		before := strings.TrimRight(s.text[end:closer-1], " \t")
		if strings.Trim(s.text[closer:lineEnd(s.text, closer)], " \t,)") == "" && !strings.HasSuffix(before, "=") {
			return closer, s.fault(start, start+1, "this string runs over several lines").
				WithHint("put text of several lines in a block: %[1]s, a new line, the text, and %[1]s", strings.Repeat(quote, minBlockQuotes))
		}
	}
	fault = s.fault(start, end, "this string is never closed").WithHint("end it with %s on the same line", quote)
	if quote == `"` && strings.Contains(s.text[start:end], `\"`) {
		fault.Hint += `; \" is a quote inside the string, and \\ is a backslash`
	}
	return end, fault
}

// runawayBlockEnd returns -1 if the block from start to s.offset is sound. One that
// lacks its delimiter runs on to the end of the file or to the next block's
// opening, and is cut off ahead of the next declaration.
func (s *scanner) runawayBlockEnd(start int, closed bool) int {
	if closed && !s.swallowsDeclaration(start) {
		return -1
	}
	return s.nextDeclaration(start, s.offset)
}

// swallowsDeclaration reports whether the block from start to s.offset holds a
// declaration that is indented too little to be its text.
func (s *scanner) swallowsDeclaration(start int) bool {
	_, lines, found := strings.Cut(s.text[start:s.offset], "\n")
	if !found {
		return false
	}
	indent := indentation(s.text, s.offset)
	for line := range strings.Lines(lines) {
		if !strings.HasPrefix(line, indent) && startsDeclaration(line) {
			return true
		}
	}
	return false
}

func (s *scanner) scanBackticked() {
	start := s.offset
	end, closed := s.findStop(start+1, "`", false)
	switch {
	case !closed:
		s.emitBroken(start, end, s.fault(start, end, "this name is never closed").WithHint("end it with ` on the same line"))
	case end-start == len("``"):
		s.emitBroken(start, end, s.fault(start, end, "this name is empty").WithHint("write a name between the backticks"))
	default:
		s.emit(tokBackticked, start, end)
	}
}

func (s *scanner) scanCurlyQuoted(size int) {
	start, end := s.offset, len(s.text)
	if n := strings.IndexAny(s.text[start+size:], curlyQuotes+"\"'\n"); n >= 0 {
		end = start + size + n
		if r, closerSize := utf8.DecodeRuneInString(s.text[end:]); r != '\n' {
			end += closerSize
		}
	}
	s.emitBroken(start, end, s.fault(start, start+size, "%s is a curly quote", s.text[start:start+size]).
		WithHint(`use straight quotes: "text" or 'text'`))
}

// scanHeredoc takes <<EOF and its lines as one broken token, if that is what comes next.
func (s *scanner) scanHeredoc() bool {
	start := s.offset
	rest := strings.TrimPrefix(s.text[start+len("<<"):], "-")
	marker := rest[:wordLength(rest)]
	if marker == "" || !strings.HasPrefix(rest[len(marker):], "\n") {
		return false
	}
	end := lineEnd(s.text, start)
	for line := ""; line != marker && end < len(s.text) && !startsDeclaration(s.text[end+1:]); {
		from := end + 1
		end = lineEnd(s.text, from)
		line = strings.TrimSpace(s.text[from:end])
	}
	s.emitBroken(start, end, s.fault(start, start+len("<<"), "<< does not start a block of text").WithHint("%s", blockHint))
	return true
}
