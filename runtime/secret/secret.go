// Package secret recognises secrets in what a cloud sends back, where nothing
// marks them as secret any more.
package secret

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/stackc/stackc/compiler/value"
)

// distinctive is the length from which a text is unlikely to occur by chance. A
// shorter secret is recognised only where it stands alone, or in the company that
// it had: masks that fell wherever 10 occurs would spell it out.
const distinctive = 6

// Set is a set of secrets. The zero Set is empty, and is safe for concurrent use.
type Set struct {
	mu sync.RWMutex
	// forms holds the spellings of each secret.
	forms map[string][]form
	// holders has each string that has a short secret in it.
	holders map[string]bool
	// traces are by length and then by digest. They do not change.
	traces map[int]map[string]Trace
	digest func(string) string
}

type form struct {
	text   string
	base64 bool
}

// Add takes in every secret in values.
func (s *Set) Add(values ...value.Value) {
	for _, whole := range values {
		if !whole.HasSecret() {
			continue
		}
		s.mu.Lock()
		if s.forms == nil {
			s.forms, s.holders = map[string][]form{}, map[string]bool{}
		}
		for v := range whole.Walk() {
			if v.IsSecret() && !v.IsUnknown() {
				s.addWhole(v)
			}
			if v.HasSecret() {
				s.addSpans(v)
			}
		}
		s.mu.Unlock()
	}
}

func (s *Set) addWhole(v value.Value) {
	if v.Kind() == value.NumberKind {
		s.addText(value.Str(v).Text())
	}
	for _, key := range v.Keys() {
		s.addText(key)
	}
}

func (s *Set) addSpans(v value.Value) {
	spans, text, end := v.Spans(), v.Text(), 0
	for _, span := range spans {
		start := end
		if end += len(value.Spans(span).Text()); !span.Secret || span.Unknown {
			continue
		}
		if len(span.Text) >= distinctive {
			s.addText(span.Text)
			continue
		}
		s.holders[text] = true
		// The quotes round a secret are hidden with it, but are no secret themselves.
		if len(spans) == 1 || strings.ContainsFunc(span.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			s.addText(span.Text)
			const word = wordCharacters + joiners
			s.addText(text[len(strings.TrimRight(text[:start], word)) : len(text)-len(strings.TrimLeft(text[end:], word))])
		}
	}
}

func (s *Set) addText(text string) {
	if _, known := s.forms[text]; !known && strings.TrimSpace(text) != "" {
		s.forms[text] = spellings(text)
	}
}

// spellings returns the ways in which a cloud may quote text.
func spellings(text string) []form {
	quoted, _ := json.Marshal(text) // a string always encodes
	plain := []string{text, url.QueryEscape(text), url.PathEscape(text)}
	for _, literal := range []string{string(quoted), string(value.String(text).JSON())} {
		plain = append(plain, literal[1:len(literal)-1])
	}
	python := value.Str(value.List(value.String(text))).Text()
	plain = append(plain, python[2:len(python)-2])
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= distinctive {
			plain = append(plain, line)
		}
	}
	slices.Sort(plain)
	forms := []form{{text: base64.StdEncoding.EncodeToString([]byte(text))}}
	for _, spelling := range slices.Compact(plain) {
		forms = append(forms, form{text: spelling})
	}
	// Inside a longer text, the encoding depends on the offset modulo three.
	for skip := 0; skip < 3 && len(text)-skip >= 3; skip++ {
		whole := text[skip : len(text)-(len(text)-skip)%3]
		forms = append(forms, form{text: base64.StdEncoding.EncodeToString([]byte(whole)), base64: true})
	}
	return forms
}

// Scrub returns text with a mask in place of each secret.
func (s *Set) Scrub(text string) string {
	s.recognise(text)
	hidden := s.locate(text)
	if hidden == nil {
		return text
	}
	var out strings.Builder
	for i := range len(text) {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString(value.Mask)
		}
	}
	return out.String()
}

// locate says which bytes of text belong to a secret, or returns nil if none does.
func (s *Set) locate(text string) (hidden []bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, forms := range s.forms {
		for _, f := range forms {
			for start, end := f.find(text, 0); start >= 0; start, end = f.find(text, end) {
				if hidden == nil {
					hidden = make([]bool, len(text))
				}
				for i := start; i < end; i++ {
					hidden[i] = true
				}
			}
		}
	}
	return hidden
}

// find returns the next stretch of text to hide, or a start of -1.
func (f form) find(text string, from int) (start, end int) {
	for {
		i := strings.Index(text[from:], f.text)
		if i < 0 {
			return -1, -1
		}
		start, end = from+i, from+i+len(f.text)
		if f.base64 {
			// The characters on either side hold the secret's first and last bytes.
			const alphabet = wordCharacters + "+/="
			return len(strings.TrimRight(text[:start], alphabet)), len(text) - len(strings.TrimLeft(text[end:], alphabet))
		}
		if len(f.text) >= distinctive || !goesOn(text, start-1, -1) && !goesOn(text, end, 1) {
			return start, end
		}
		from = start + 1
	}
}

const (
	wordCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	// joiners make one word of an address, an id or a host name.
	joiners = ".-_"
)

// goesOn reports whether a word continues at i, in the direction of step.
func goesOn(text string, i, step int) bool {
	among := func(i int, characters string) bool {
		return i >= 0 && i < len(text) && strings.IndexByte(characters, text[i]) >= 0
	}
	return among(i, wordCharacters) || among(i, joiners) && among(i+step, wordCharacters)
}

// Mark returns v with each part that repeats a secret made secret itself.
func (s *Set) Mark(v value.Value) value.Value {
	switch v.Kind() {
	case value.StringKind, value.NumberKind:
		return v.SecretIf(!v.HasUnknown() && s.repeatedBy(value.Str(v).Text()))
	default:
		return v.MapItems(s.Mark).SecretIf(slices.ContainsFunc(v.Keys(), s.repeatedBy))
	}
}

// repeatedBy takes a short secret to be repeated only by all of a text.
func (s *Set) repeatedBy(text string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for secret, forms := range s.forms {
		if slices.ContainsFunc(forms, func(f form) bool { return f.text == text || len(secret) >= distinctive && f.isIn(text) }) {
			return true
		}
	}
	decoded, _ := base64.StdEncoding.DecodeString(text) // as a cloud shows boot data
	return text != "" && s.holders[text] || len(decoded) > 0 && s.holders[string(decoded)]
}

func (f form) isIn(text string) bool {
	start, _ := f.find(text, 0)
	return start >= 0
}

// ScrubError returns an error with the text of err less its secrets. It wraps
// nothing, since the causes would hold them still.
func (s *Set) ScrubError(err error) error { return errors.New(s.Scrub(err.Error())) }
