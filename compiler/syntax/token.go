package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

// The kinds of token. A token's Value is its source text, quotes included.
const (
	tokNewline lexer.TokenType = iota + 1
	tokWord
	tokBackticked
	tokSetting  // @count
	tokTypeName // OS::Nova::Server
	tokNumber
	tokSymbol
	tokString       // a whole string without interpolation
	tokStringHead   // "text${
	tokStringMiddle // }text${
	tokStringTail   // }text"
	tokBroken       // a string or name whose fault the scanner has recorded
	tokStray        // a character that starts no token
)

func endOf(t *lexer.Token) int { return t.Pos.Offset + len(t.Value) }

func isOpener(t *lexer.Token) bool { return t.Value == "(" || t.Value == "[" || t.Value == "{" }
func isCloser(t *lexer.Token) bool { return t.Value == ")" || t.Value == "]" || t.Value == "}" }

func closerOf(opener string) string {
	switch opener {
	case "(":
		return ")"
	case "[":
		return "]"
	}
	return "}"
}

// IsIdentifier reports whether name is a word: a letter or _, then letters,
// digits and _.
func IsIdentifier(name string) bool {
	return name != "" && wordLength(name) == len(name)
}

// IsKeyword reports whether name needs backticks to be a name in an expression.
func IsKeyword(name string) bool {
	switch name {
	case "null", "true", "false", "omit", "for":
		return true
	}
	return false
}

// IsTypeName reports whether name can stand as a type without backticks.
func IsTypeName(name string) bool {
	return name != "" && typeNameLength(name) == len(name)
}

func isDeclarationKeyword(word string) bool {
	switch word {
	case "param", "let", "resource", "group", "lookup", "output":
		return true
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// alnumLength returns the length of the letters, digits and _ that text starts with.
func alnumLength(text string) int {
	n := 0
	for n < len(text) {
		c := text[n]
		if 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) {
			n++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[n:])
		if c < utf8.RuneSelf || !unicode.IsLetter(r) {
			break
		}
		n += size
	}
	return n
}

func wordLength(text string) int {
	if text == "" || isDigit(text[0]) {
		return 0
	}
	return alnumLength(text)
}

// typeNameLength returns the length of the word that text starts with, and of
// any segments joined to it by ::.
func typeNameLength(text string) int {
	n := wordLength(text)
	for n > 0 && strings.HasPrefix(text[n:], "::") {
		segment := alnumLength(text[n+2:])
		if segment == 0 {
			break
		}
		n += 2 + segment
	}
	return n
}

// numberLength takes in all that a reader would see as one word, such as 10m
// or 10.0.0.1, so that it can be refused as one.
func numberLength(text string) int {
	n := alnumLength(text)
	for n+1 < len(text) && isDigit(text[n+1]) {
		isExponentSign := (text[n] == '+' || text[n] == '-') && text[n-1]|0x20 == 'e' && text[1]|0x20 != 'x'
		if text[n] != '.' && !isExponentSign {
			break
		}
		n += 1 + alnumLength(text[n+1:])
	}
	return n
}

// symbolLength also knows the symbols of other languages, to name them in errors.
func symbolLength(text string) int {
	switch text[:min(2, len(text))] {
	case "==", "!=", "<=", ">=", "&&", "||", "//", "::", "=>", "<<", "**", ":=":
		return 2
	}
	if strings.IndexByte("()[]{},.:=?+-*/%<>!&|;", text[0]) >= 0 {
		return 1
	}
	return 0
}

func blankLength(text string) int {
	n := 0
	for n < len(text) && (text[n] == ' ' || text[n] == '\t') {
		n++
	}
	return n
}

func lineStart(text string, offset int) int {
	return strings.LastIndexByte(text[:offset], '\n') + 1
}

func lineEnd(text string, offset int) int {
	if n := strings.IndexByte(text[offset:], '\n'); n >= 0 {
		return offset + n
	}
	return len(text)
}

// indentation returns the leading white space of the line that holds offset.
func indentation(text string, offset int) string {
	line := text[lineStart(text, offset):]
	return line[:blankLength(line)]
}

// startsDeclaration reports whether text starts with a declaration's keyword and
// a name. Nothing else in the language does, so it is where parsing starts afresh.
func startsDeclaration(text string) bool {
	n := wordLength(text)
	if !isDeclarationKeyword(text[:n]) {
		return false
	}
	rest := text[n+blankLength(text[n:]):]
	name := rest[:wordLength(rest)]
	if name == "" {
		return rest != "" && (rest[0] == '`' || rest[0] == '"')
	}
	return name != "in" && name != "if" // A loop may be about something called group.
}
