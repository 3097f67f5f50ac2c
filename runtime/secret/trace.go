package secret

import (
	"slices"

	"github.com/stackc/stackc/compiler/value"
)

// Trace recognises one spelling of a secret without holding it. A cloud may
// repeat a secret to a later run, which was never given it.
type Trace struct {
	Length int    `json:"length"`
	Base64 bool   `json:"base64,omitempty"`
	Digest string `json:"digest"`
}

// Traces returns a trace of each spelling that is distinctive, in no order. digest must be keyed.
func (s *Set) Traces(digest func(string) string) (traces []Trace) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, forms := range s.forms {
		for _, f := range forms {
			// Of two forms with one text, the one that is taken for base64 hides more.
			if len(f.text) >= distinctive && (f.base64 || !slices.Contains(forms, form{text: f.text, base64: true})) {
				traces = append(traces, Trace{Length: len(f.text), Base64: f.base64, Digest: digest(f.text)})
			}
		}
	}
	return traces
}

// Traced returns a set whose Scrub also hides what the traces recognise.
func Traced(traces []Trace, digest func(string) string) *Set {
	s := &Set{forms: map[string][]form{}, holders: map[string]bool{}, traces: map[int]map[string]Trace{}, digest: digest}
	for _, trace := range traces {
		if s.traces[trace.Length] == nil {
			s.traces[trace.Length] = map[string]Trace{}
		}
		s.traces[trace.Length][trace.Digest] = trace
	}
	return s
}

// recognise takes in each stretch of text that has a trace.
func (s *Set) recognise(text string) {
	for length, byDigest := range s.traces {
		for start := 0; start+length <= len(text); start++ {
			stretch := text[start : start+length]
			if trace, ok := byDigest[s.digest(stretch)]; ok {
				s.mu.Lock()
				s.forms[trace.Digest] = []form{{text: stretch, base64: trace.Base64}}
				s.mu.Unlock()
			}
		}
	}
}

// Found returns, as a list of secrets, each string and key in v that Scrub would alter.
func (s *Set) Found(v value.Value) value.Value {
	var found []string
	for part := range v.Walk() {
		for _, text := range slices.Concat(part.Keys(), []string{part.Text()}) {
			if len(text) >= distinctive && s.Scrub(text) != text {
				found = append(found, text)
			}
		}
	}
	return value.Strings(found).SecretIf(found != nil)
}
