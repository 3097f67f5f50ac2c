package value

import (
	"slices"
	"strings"
)

// SortedKeys returns v with the keys of each map in it, at any depth, in order.
func (v Value) SortedKeys() Value {
	if v = v.MapItems(Value.SortedKeys); v.Kind() != MapKind || v.Len() == 0 {
		return v
	}
	entries := v.Entries()
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return Map(entries...).SecretIf(v.IsSecret())
}
