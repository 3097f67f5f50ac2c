package constraint

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
	"github.com/dlclark/regexp2/v2/syntax"
)

// matchTimeout ends a match that backtracks without bound.
const matchTimeout = time.Second

// Pattern is a Python regular expression. As in Heat, its first match at the
// start of a value must reach the end, so a|ab does not allow ab.
type Pattern struct {
	source   string
	compiled *regexp2.Regexp
}

// NewPattern compiles source.
func NewPattern(source string) (*Pattern, error) {
	compiled, err := regexp2.Compile(fromPython(source))
	if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf(string(syntaxErr.Code), syntaxErr.Args...)
	} else if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = matchTimeout
	return &Pattern{source: source, compiled: compiled}, nil
}

// pythonSpellings finds what Python spells otherwise than the matcher. Escapes
// and classes are matched too, so that what stands inside them is passed over.
var pythonSpellings = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\{,\d+\}`)
})

func fromPython(source string) string {
	return pythonSpellings().ReplaceAllStringFunc(source, func(part string) string {
		switch {
		case part == `\Z`:
			return `\z`
		case part == `\_`:
			return "_"
		case part == "(?P<":
			return "(?<"
		case strings.HasPrefix(part, "(?P="):
			return `\k<` + part[len("(?P="):len(part)-1] + ">"
		case part[0] == '{':
			return "{0" + part[1:]
		case part[0] == '[':
			// To Python a [ inside a class is a plain character.
			return "[" + strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[", `\[`, `\_`, "_").Replace(part[1:])
		}
		return part
	})
}

// UnmarshalJSON reads a pattern from a string.
func (p *Pattern) UnmarshalJSON(data []byte) error {
	var source string
	if err := json.Unmarshal(data, &source); err != nil {
		return err
	}
	compiled, err := NewPattern(source)
	if err == nil {
		*p = *compiled
	}
	return err
}

func (p *Pattern) check(text string) (want string) {
	match, err := p.compiled.FindStringMatch(text)
	switch {
	case err != nil:
		return fmt.Sprintf("text that the pattern %s can match within %s", p.source, matchTimeout)
	case match == nil || match.RuneIndex != 0 || match.RuneLength != utf8.RuneCountInString(text):
		return "text that matches " + p.source
	}
	return ""
}
