package value

import (
	"cmp"
	"slices"
)

// Equal reports whether a and b are certainly the same. Secrecy, origins and
// the order of keys do not count, and 1 equals 1.0. An unknown equals only an
// unknown with the same label.
func Equal(a, b Value) bool {
	switch {
	case a.IsUnknown() || b.IsUnknown():
		return a.Label() != "" && a.Label() == b.Label()
	case a.kind != b.kind:
		return false
	}
	switch a.kind {
	case NumberKind:
		return Compare(a, b) == 0
	case StringKind:
		return a.HasUnknown() == b.HasUnknown() && !a.hasUnlabelledSpan() && a.Text() == b.Text()
	case ListKind:
		return slices.EqualFunc(a.Items(), b.Items(), Equal)
	case MapKind:
		for key, item := range a.All() {
			if other, ok := b.Lookup(key); !ok || !Equal(item, other) {
				return false
			}
		}
		return a.Len() == b.Len()
	}
	return a.bits == b.bits
}

func (v Value) hasUnlabelledSpan() bool {
	return slices.ContainsFunc(v.Spans(), func(s Span) bool { return s.Unknown && s.Text == "" })
}

// Compare orders two known numbers, or two known strings by code point.
func Compare(a, b Value) int {
	switch {
	case a.kind == StringKind:
		return cmp.Compare(a.Text(), b.Text())
	case a.IsInt() && b.IsInt():
		return cmp.Compare(a.Int(), b.Int())
	}
	return cmp.Compare(a.Float(), b.Float())
}
