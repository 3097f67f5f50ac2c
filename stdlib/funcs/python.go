package funcs

import (
	"math"
	"slices"
	"strconv"

	"github.com/stackc/stackc/compiler/value"
)

// The rules of Python that show through in Heat's functions.

// isEmpty reports whether v is known to be null, "", [] or {}.
func isEmpty(v value.Value) bool {
	switch v.Kind() {
	case nullKind:
		return true
	case stringKind:
		return !slices.ContainsFunc(v.Spans(), func(s value.Span) bool { return s.Unknown || s.Text != "" })
	case listKind, mapKind:
		return !v.IsUnknown() && v.Len() == 0
	}
	return false
}

// isFalsy reports whether v is known to be empty, zero or false.
func isFalsy(v value.Value) bool {
	if v.Kind() == boolKind || v.Kind() == numberKind {
		return !v.IsUnknown() && !v.Bool() && v.Float() == 0
	}
	return isEmpty(v)
}

// toInt converts a known value as int does.
func toInt(v value.Value) (n int64, ok bool) {
	switch {
	case v.Bool():
		return 1, true
	case v.Kind() == stringKind:
		parsed, err := value.ParseNumber(v.Text())
		return parsed.Int(), err == nil && parsed.IsInt()
	case v.Kind() == numberKind && !v.IsInt():
		// What int64 cannot hold is out of every range anyway.
		return int64(max(-1<<62, min(v.Float(), 1<<62))), true
	}
	return v.Int(), v.Kind() == numberKind || v.Kind() == boolKind
}

// itemAt returns an item by its position, which counts from the end if negative.
func itemAt[T any](items []T, position int64) (item T, ok bool) {
	if position < 0 {
		position += int64(len(items))
	}
	if position < 0 || position >= int64(len(items)) {
		return item, false
	}
	return items[position], true
}

// identity returns text that two known values share if, and only if, they are
// equal in Python, where 1, 1.0 and true are.
func identity(v value.Value) string { return string(appendIdentity(nil, v)) }

func appendIdentity(out []byte, v value.Value) []byte {
	switch v.Kind() {
	case nullKind:
		return append(out, '~')
	case stringKind:
		return appendCounted(out, v.Text())
	case listKind:
		out = append(out, '[')
		for _, item := range v.Items() {
			out = appendIdentity(out, item)
		}
		return append(out, ']')
	case mapKind:
		out = append(out, '{')
		for _, key := range slices.Sorted(slices.Values(v.Keys())) {
			out = appendIdentity(appendCounted(out, key), v.Get(key))
		}
		return append(out, '}')
	}
	n := v.Int()
	if v.Bool() {
		n = 1
	}
	if f := v.Float(); !v.IsInt() && (f != math.Trunc(f) || f >= 1<<63 || f < -1<<63) {
		return append(strconv.AppendFloat(out, f, 'e', -1, 64), ';')
	}
	return append(strconv.AppendInt(out, n, 10), ';')
}

func appendCounted(out []byte, text string) []byte {
	return append(append(strconv.AppendInt(out, int64(len(text)), 10), ':'), text...)
}
