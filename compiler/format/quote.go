package format

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/ast"
)

// mergeText returns parts with each run of text as one part.
func mergeText(parts []ast.StringPart) []ast.StringPart {
	if len(parts) < 2 {
		return parts
	}
	var merged []ast.StringPart
	for len(parts) > 0 {
		if parts[0].Expr != nil {
			merged, parts = append(merged, parts[0]), parts[1:]
			continue
		}
		var text strings.Builder
		for ; len(parts) > 0 && parts[0].Expr == nil; parts = parts[1:] {
			text.WriteString(parts[0].Text)
		}
		merged = append(merged, ast.StringPart{Text: text.String()})
	}
	return merged
}

// chooseQuote returns the quotes that s asks for if they can hold its text, or
// else the most readable ones that can. In text, x stands for each expression.
func chooseQuote(s *ast.String, text string, isConstant, allowBlock bool) ast.Quote {
	canBeRaw := isConstant && !strings.ContainsFunc(text, isUnwritable)
	savesEscapes := strings.ContainsAny(text, `"\`) || strings.Contains(text, "${")
	isBlock := s.Quote == ast.SingleBlock || s.Quote == ast.DoubleBlock
	if s.Quote == ast.AnyQuote {
		isBlock = strings.Contains(strings.Trim(text, "\n"), "\n") || savesEscapes && strings.HasSuffix(text, "\n")
	}
	if isBlock && allowBlock {
		// The white space that starts the closing line is lost to a block.
		if canBeRaw && s.Quote != ast.DoubleBlock && !startsBlank(text[strings.LastIndexByte(text, '\n')+1:]) {
			return ast.SingleBlock
		}
		return ast.DoubleBlock
	}
	wantsRaw := s.Quote == ast.SingleQuote || s.Quote != ast.DoubleQuote && savesEscapes && !strings.ContainsFunc(text, isUnseen)
	if wantsRaw && canBeRaw && !strings.ContainsAny(text, "'\n") {
		return ast.SingleQuote
	}
	return ast.DoubleQuote
}

func startsBlank(text string) bool { return text != "" && (text[0] == ' ' || text[0] == '\t') }

// isUnwritable reports whether r would not survive an editor, or would mislead
// a reader about the text around it.
func isUnwritable(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == '\x7f'
	}
	return unicode.IsControl(r) || r == '\ufeff' || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// isUnseen reports whether r is clearer as an escape, in a string of one line.
func isUnseen(r rune) bool { return !unicode.IsPrint(r) }

func doubleQuoted(text string) string { return `"` + escaped(text, '"') + `"` }
func backticked(text string) string   { return "`" + escaped(text, '`') + "`" }

// escaped returns text as it is written between two of quote.
func escaped(text string, quote rune) string {
	return escapeWhere(text, func(at int, r rune) bool {
		return r == quote || r == '\\' || isUnseen(r) || quote == '"' && strings.HasPrefix(text[at:], "${")
	})
}

// escapedLine returns a line of text as it is written in a """ block.
func escapedLine(text string) string {
	quotes := 0
	return escapeWhere(text, func(at int, r rune) bool {
		if quotes++; r != '"' {
			quotes = 0
		}
		return r == '"' && quotes%len(`"""`) == 0 || r == '\\' || isUnwritable(r) || strings.HasPrefix(text[at:], "${")
	})
}

func escapeWhere(text string, needsEscape func(at int, r rune) bool) string {
	var out strings.Builder
	done := 0
	for at, r := range text {
		if needsEscape(at, r) {
			out.WriteString(text[done:at])
			out.WriteString(escape(r))
			done = at + utf8.RuneLen(r)
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func escape(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\t':
		return `\t`
	case r == '\r':
		return `\r`
	case unicode.IsPrint(r):
		return `\` + string(r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}
