package state

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
)

// A fingerprint is a digest of a value's content alone. Its prefix says whether
// the stack's key went into it.
const (
	plainPrefix      = "sha256:"
	keyedPrefix      = "hmac:"
	fingerprintBytes = 16
)

// Fingerprint returns what to store in order to recognise a known value later.
// If v holds a secret, it is of no use without the stack's key.
func (s *Stack) Fingerprint(v value.Value) string {
	if v.HasSecret() {
		s.key.used.Store(true)
	}
	return s.fingerprint(v, v.HasSecret())
}

// Fingerprints returns each Fingerprint that v may have had, secret or not.
func (s *Stack) Fingerprints(v value.Value) []string {
	return []string{s.fingerprint(v, false), s.fingerprint(v, true)}
}

// Matches reports whether v is the value that gave a fingerprint.
func (s *Stack) Matches(fingerprint string, v value.Value) bool {
	return !v.HasUnknown() && fingerprint == s.fingerprint(v, strings.HasPrefix(fingerprint, keyedPrefix))
}

func (s *Stack) fingerprint(v value.Value, keyed bool) string {
	content := appendCanonical(nil, v)
	if keyed {
		return keyedPrefix + hex.EncodeToString(mac(s.key.digest, content)[:fingerprintBytes])
	}
	sum := sha256.Sum256(content)
	return plainPrefix + hex.EncodeToString(sum[:fingerprintBytes])
}

// appendCanonical gives the same bytes for values that are value.Equal. It is
// part of the stored format: any change would make every secret look changed.
func appendCanonical(out []byte, v value.Value) []byte {
	sized := func(tag byte, size int) []byte { return binary.AppendUvarint(append(out, tag), uint64(size)) }
	text := func(tag byte, text string) []byte { return append(sized(tag, len(text)), text...) }
	switch v.Kind() {
	case value.BoolKind:
		return text('b', strconv.FormatBool(v.Bool()))
	case value.NumberKind:
		if f := v.Float(); !v.IsInt() && (f != math.Trunc(f) || math.Abs(f) >= math.MaxInt64) {
			return text('n', strconv.FormatFloat(f, 'g', -1, 64))
		}
		return text('n', strconv.FormatInt(v.Int(), 10))
	case value.StringKind:
		return text('s', v.Text())
	case value.ListKind:
		out = sized('l', v.Len())
		for _, item := range v.Items() {
			out = appendCanonical(out, item)
		}
		return out
	case value.MapKind:
		out = sized('m', v.Len())
		for _, key := range slices.Sorted(slices.Values(v.Keys())) {
			out = appendCanonical(text('s', key), v.Get(key))
		}
		return out
	}
	return append(out, '0')
}

// readable reports whether v can be stored as it is, and read back exactly.
func readable(v value.Value) bool {
	if v.HasSecret() {
		return false
	}
	for part := range v.Walk() {
		if !utf8.ValidString(part.Text()) {
			return false
		}
	}
	return true
}

// RecordInputs returns the stored form of known inputs. The properties in keep
// stay as they are in prior.
func (s *Stack) RecordInputs(inputs value.Value, prior Inputs, keep []string) Inputs {
	var entries []value.Entry
	fingerprints := map[string]string{}
	for name, v := range inputs.All() {
		if v.IsNull() || slices.Contains(keep, name) && !s.SameInput(prior, name, v) {
			continue
		}
		entries = append(entries, value.Entry{Key: name, Value: v.Masked()})
		if !readable(v) {
			fingerprints[name] = s.Fingerprint(v)
		}
	}
	for _, name := range keep {
		if old, ok := prior.Masked.Lookup(name); ok && !s.SameInput(prior, name, inputs.Get(name)) {
			entries = append(entries, value.Entry{Key: name, Value: old})
			if fingerprint, ok := prior.Fingerprints[name]; ok {
				fingerprints[name] = fingerprint
			}
		}
	}
	slices.SortFunc(entries, func(a, b value.Entry) int { return strings.Compare(a.Key, b.Key) })
	return Inputs{Masked: value.Map(entries...), Fingerprints: fingerprints}
}

// SameInput reports whether v is certainly the recorded value of a property.
// Which parts of either are secret makes no difference.
func (s *Stack) SameInput(recorded Inputs, property string, v value.Value) bool {
	if fingerprint, ok := recorded.Fingerprints[property]; ok {
		return s.Matches(fingerprint, v)
	}
	return value.Equal(recorded.Masked.Get(property), v)
}

func (s *Stack) recordParam(param graph.Param) Param {
	v := param.Value.SecretIf(param.Hidden)
	if readable(v) {
		return Param{Given: param.Given, Value: v}
	}
	return Param{Given: param.Given, Fingerprint: s.Fingerprint(v)}
}

// SameParam reports whether v is the recorded value of a param.
func (s *Stack) SameParam(recorded Param, v value.Value) bool {
	if recorded.Fingerprint != "" {
		return s.Matches(recorded.Fingerprint, v)
	}
	return value.Equal(recorded.Value, v)
}
