package show

import (
	"regexp"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/source"
)

// A line with a mistake in it may not parse, so what is secret on it has to be
// told from its text. Each pattern ends where a value starts.
var secretPatterns = sync.OnceValue(func() (p struct{ password, declaration, defaultValue, hidden *regexp.Regexp }) {
	p.password = regexp.MustCompile(`(?i)(?:pass?w|pass\b|pwd|secret|token|private_key|api_?key|psk)[\w.-]*["']?` +
		`(?:\s*[:=]\s*(["'])|(?::\s+|=)([^\s{\[$%|>&*<]))`)
	p.declaration = regexp.MustCompile(`^\s*(?:param|resource|group|lookup)\s+\S+`)
	p.defaultValue = regexp.MustCompile(`(?i)\bdefault["']?\s*[:=]?\s*`)
	p.hidden = regexp.MustCompile(`(?i)\b(?:hidden|noecho)\W+(?:true|yes|on)\b`)
	return p
})

// maxSearched is the length from which a line is not searched, and so not quoted.
const maxSearched = 16 << 10

// secretStart returns the offset from which a line must not be quoted: that of
// a password or of a hidden param's default, or else the line's end.
func secretStart(file *source.File, number int) int32 {
	patterns, line := secretPatterns(), file.LineRange(number)
	text := line.Text()
	start := len(text)
	if start > maxSearched {
		return line.Start
	}
	declared := len(patterns.declaration.FindString(text))
	if match := patterns.password.FindStringSubmatchIndex(text[declared:]); match != nil {
		start = declared + max(match[2], match[4])
	}
	if match := patterns.defaultValue.FindStringIndex(text); match != nil && patterns.hidden.MatchString(siblings(file, number)) {
		start = min(start, match[1])
	}
	return line.Start + int32(start)
}

// siblings returns a line with those around it that are indented at least as far,
// or the line alone if it holds its own braces.
func siblings(file *source.File, number int) string {
	const reach = 50
	indent := func(n int) int {
		text := file.LineRange(n).Text()
		if strings.TrimSpace(text) == "" {
			return len(file.Text)
		}
		return len(text) - len(strings.TrimLeft(text, " \t"))
	}
	first, last, own := number, number, file.LineRange(number).Text()
	if before, _, _ := strings.Cut(strings.ToLower(own), "default"); strings.Contains(before, "{") && strings.HasSuffix(own, "}") {
		return own
	}
	for first > max(1, number-reach) && indent(first-1) >= indent(number) {
		first--
	}
	for last < number+reach && indent(last+1) >= indent(number) {
		last++
	}
	// The line that opens the block may have attributes of its own.
	return file.LineRange(first - 1).To(file.LineRange(last)).Text()
}
