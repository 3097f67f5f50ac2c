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

	"github.com/stackc/stackc/compiler/value"
)

// distinctive is the length from which a text is unlikely to occur by chance. A
// shorter secret is recognised only where it stands as a word.
const distinctive = 6

// Set is a set of secrets. The zero Set is empty, and is safe for concurrent use.
type Set struct {
	mu sync.RWMutex
	// forms holds the spellings of each secret.
	forms map[string][]form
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
		for v := range whole.Walk() {
			if v.IsSecret() && !v.IsUnknown() {
				s.addWhole(v)
			}
			for _, span := range v.Spans() {
				if span.Secret && !span.Unknown {
					s.addText(span.Text)
				}
			}
		}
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

func (s *Set) addText(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.forms[text]; known || strings.TrimSpace(text) == "" {
		return
	}
	if s.forms == nil {
		s.forms = map[string][]form{}
	}
	s.forms[text] = spellings(text)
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
		if len(f.text) >= distinctive || !inWord(text, start-1) && !inWord(text, end) {
			return start, end
		}
		from = start + 1
	}
}

const wordCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

func inWord(text string, i int) bool {
	return i >= 0 && i < len(text) && strings.IndexByte(wordCharacters, text[i]) >= 0
}

// Mark returns v with each part that repeats a secret made secret itself.
func (s *Set) Mark(v value.Value) value.Value {
	repeats := func(text string) bool { return s.locate(text) != nil }
	switch v.Kind() {
	case value.StringKind, value.NumberKind:
		return v.SecretIf(!v.HasUnknown() && repeats(value.Str(v).Text()))
	default:
		return v.MapItems(s.Mark).SecretIf(slices.ContainsFunc(v.Keys(), repeats))
	}
}

// Hide returns v fit to be shown: masked, and scrubbed of what is secret elsewhere.
func (s *Set) Hide(v value.Value) value.Value {
	if v = v.Masked(); v.Kind() != value.StringKind {
		return v.MapItems(s.Hide)
	}
	spans := slices.Clone(v.Spans())
	for i, span := range spans {
		if !span.Unknown {
			spans[i].Text = s.Scrub(span.Text)
		}
	}
	return value.Spans(spans...)
}

// ScrubError returns an error with the text of err less its secrets. It wraps
// nothing, since the causes would hold them still.
func (s *Set) ScrubError(err error) error { return errors.New(s.Scrub(err.Error())) }
