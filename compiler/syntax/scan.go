package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// scanner cuts a file into tokens, a stretch at a time. Each declaration that
// starts a line starts a stretch, so an open bracket never swallows the next
// one, and only one declaration's tokens are in memory.
//
// It reports the faults that it can step over. The rest become tokens, which
// the parser reports unless it is already skipping.
type scanner struct {
	file   *source.File
	text   string
	offset int
	// queue holds the current stretch.
	queue []lexer.Token
	// last is the token most recently scanned.
	last lexer.Token

	comments []source.Range
	diags    diag.List
	// faults says what is wrong with each tokBroken, by its offset.
	faults map[int]*diag.Diagnostic
	// oddSpaceUntil is the end of the last line reported for an odd space.
	oddSpaceUntil int
	inConflict    bool
}

func newScanner(file *source.File) *scanner {
	s := &scanner{file: file, text: file.Text, last: lexer.Token{Type: lexer.EOF}, faults: map[int]*diag.Diagnostic{}}
	if at := strings.IndexByte(s.text, '\r'); at >= 0 {
		s.errorf(at, at+1, "this line ends in a carriage return with no line feed").
			WithHint(`save the file with LF or CRLF line ends; in a string, write \r`)
		s.text = strings.ReplaceAll(s.text, "\r", "\n")
	}
	return s
}

func (s *scanner) errorf(start, end int, format string, args ...any) *diag.Diagnostic {
	return s.diags.Errorf(diag.Syntax, s.file.Range(start, end), format, args...)
}

// exhausted reports whether the file has ended, or has more errors than are worth listing.
func (s *scanner) exhausted() bool { return s.offset == len(s.text) || len(s.diags) > MaxErrors }

// scanStretch returns the next stretch, which ends in EOF and is good until the next call.
func (s *scanner) scanStretch() []lexer.Token {
	s.queue = s.queue[:0]
	clear(s.faults)
	brackets := 0
	for s.scan(); !s.last.EOF(); s.scan() {
		if isOpener(&s.last) {
			brackets++
		} else if isCloser(&s.last) {
			brackets--
		}
		// By here the parser will have refused the stretch, so the rest is not worth scanning.
		if max(brackets, -brackets) > 2*value.MaxDepth || len(s.faults) > MaxErrors {
			s.offset = s.nextDeclaration(s.offset, len(s.text))
			s.emit(lexer.EOF, s.offset, s.offset)
			break
		}
	}
	return s.queue
}

// nextDeclaration returns the end of the line above the first declaration
// between from and limit, or else limit.
func (s *scanner) nextDeclaration(from, limit int) int {
	for at := lineEnd(s.text, from); at < limit; at = lineEnd(s.text, at+1) {
		if startsDeclaration(s.text[at+1:]) {
			return at
		}
	}
	return limit
}

// emit queues the text from start to end as a token, and moves past it.
func (s *scanner) emit(kind lexer.TokenType, start, end int) {
	s.last = lexer.Token{Type: kind, Value: s.text[start:end], Pos: lexer.Position{Offset: start}}
	if len(s.queue) == cap(s.queue) {
		s.queue = slices.Grow(s.queue, len(s.queue)) // Left to append, a long queue is copied five times over.
	}
	s.queue = append(s.queue, s.last)
	s.offset = end
}

func (s *scanner) scan() {
	newline := s.skipTrivia()
	if newline >= 0 && !s.last.EOF() {
		at := s.offset
		s.emit(tokNewline, newline, newline)
		s.offset = at
	}
	if s.exhausted() || s.last.Type == tokNewline && startsDeclaration(s.text[s.offset:]) {
		s.emit(lexer.EOF, s.offset, s.offset)
		return
	}
	switch rest := s.text[s.offset:]; {
	case rest[0] == '"' || rest[0] == '\'':
		s.scanString()
	case strings.HasPrefix(rest, "<<") && s.scanHeredoc():
	default:
		s.scanToken()
	}
}

// scanToken scans anything but a string.
func (s *scanner) scanToken() {
	start, rest := s.offset, s.text[s.offset:]
	if n := wordLength(rest); n > 0 {
		if strings.HasPrefix(rest[n:], "::") && typeNameLength(rest) > n {
			s.emit(tokTypeName, start, start+typeNameLength(rest))
		} else {
			s.emit(tokWord, start, start+n)
		}
		return
	}
	if n := symbolLength(rest); n > 0 {
		s.emit(tokSymbol, start, start+n)
		return
	}
	switch r, size := utf8.DecodeRuneInString(rest); {
	case isDigit(rest[0]):
		s.emit(tokNumber, start, start+numberLength(rest))
	case r == '@' && wordLength(rest[1:]) > 0:
		s.emit(tokSetting, start, start+1+wordLength(rest[1:]))
	case r == '`':
		s.scanBackticked()
	case strings.ContainsRune(curlyQuotes, r):
		s.scanCurlyQuoted(size)
	default:
		s.emit(tokStray, start, start+size)
	}
}

// skipTrivia moves to the next token, and returns the offset of the first
// newline on the way, or -1.
func (s *scanner) skipTrivia() (newline int) {
	newline = -1
	for !s.exhausted() {
		switch c := s.text[s.offset]; {
		case c == ' ' || c == '\t':
			s.offset++
		case c == '\n':
			if newline < 0 {
				newline = s.offset
			}
			s.offset++
		case c == '#':
			start := s.offset
			s.offset = lineEnd(s.text, start)
			s.comments = append(s.comments, s.file.Range(start, s.offset))
		case c == '/' && s.skipForeignComment(newline >= 0):
		case (c == '<' || c == '=' || c == '|' || c == '>') && s.skipConflictMarker():
		case (c >= utf8.RuneSelf || c < ' ') && s.skipOddSpace():
		default:
			return newline
		}
	}
	return newline
}

func (s *scanner) skipForeignComment(startsLine bool) bool {
	start, rest := s.offset, s.text[s.offset:]
	switch {
	case strings.HasPrefix(rest, "/*"):
		s.offset = lineEnd(s.text, start)
		if n := strings.Index(rest[2:], "*/"); n >= 0 {
			s.offset = start + n + len("/**/")
		}
	case strings.HasPrefix(rest, "//") && (startsLine || !s.afterNumeric()):
		s.offset = lineEnd(s.text, start)
	default:
		return false
	}
	s.diags.Add(foreignComment(s.file.Range(start, start+2)))
	return true
}

func foreignComment(at source.Range) *diag.Diagnostic {
	return diag.Errorf(diag.Syntax, at, "%s does not start a comment", at.Text()).
		WithHint("start each line of a comment with #")
}

// afterNumeric reports whether the last token could end a number to divide.
func (s *scanner) afterNumeric() bool {
	switch s.last.Type {
	case tokWord, tokBackticked, tokNumber:
		return true
	}
	return s.last.Value == ")" || s.last.Value == "]"
}

// skipConflictMarker reads the first side of a merge conflict and skips the
// second, which would declare everything again.
func (s *scanner) skipConflictMarker() bool {
	const markerLength = 7
	start, rest := s.offset, s.text[s.offset:]
	if start > 0 && s.text[start-1] != '\n' || !strings.HasPrefix(rest, strings.Repeat(rest[:1], markerLength)) {
		return false
	}
	s.offset = lineEnd(s.text, start)
	if rest[0] == '=' || rest[0] == '|' {
		if n := strings.Index(rest, "\n>>>>>>>"); n >= 0 {
			s.offset = lineEnd(s.text, start+n+1)
			if s.inConflict {
				s.inConflict = false
				return true
			}
		}
	}
	s.inConflict = rest[0] == '<'
	s.errorf(start, start+markerLength, "this is the marker of an unfinished merge").
		WithHint("keep the lines that you want and delete the markers")
	return true
}

func (s *scanner) skipOddSpace() bool {
	r, size := utf8.DecodeRuneInString(s.text[s.offset:])
	if !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) {
		return false
	}
	if s.offset >= s.oddSpaceUntil {
		name := "an invisible character"
		if r == '\u00a0' || r == '\u202f' {
			name = "a non-breaking space"
		}
		s.errorf(s.offset, s.offset+size, "this is %s (%U)", name, r).
			WithHint("retype the spaces on this line; text copied from a web page often has these")
		s.oddSpaceUntil = lineEnd(s.text, s.offset)
	}
	s.offset += size
	return true
}
