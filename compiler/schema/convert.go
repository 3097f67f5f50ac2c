package schema

import (
	"math"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// convert returns v as a d, as far as Heat converts a property.
func (d DataType) convert(v value.Value) (converted value.Value, ok bool) {
	switch {
	case d == Any, v.Kind() == d.Kind() && (d != Integer || v.IsUnknown()):
		return v, true
	case v.Kind() == value.AnyKind, v.HasUnknown() && v.Kind().IsScalar() && d.Kind().IsScalar():
		return value.Unknown(d.Kind(), v.Label()).SecretIf(v.HasSecret()), true
	}
	switch d {
	case String:
		converted, ok = value.Str(v), v.IsInt() || v.Kind() == value.BoolKind
	case Integer, Number:
		converted, ok = toNumber(v, d == Integer)
	case Bool:
		word := strings.ToLower(v.Text())
		converted, ok = value.Bool(word == "true"), word == "true" || word == "false"
	}
	return converted.SecretIf(v.HasSecret()), ok
}

func toNumber(v value.Value, whole bool) (value.Value, bool) {
	if v.Kind() == value.NumberKind {
		return value.Int(v.Int()), v.IsInt() || math.Abs(v.Float()) < math.MaxInt64
	}
	n, err := value.ParseNumber(v.Text())
	return n, err == nil && (n.IsInt() || !whole)
}

func (d DataType) noun() string {
	switch d {
	case Integer:
		return "a whole number"
	case Bool:
		return "true or false"
	}
	return d.Kind().String()
}

func (d DataType) hint(wrong value.Value) string {
	switch {
	case d == String && wrong.Kind() == value.NumberKind:
		return "put it in quotes"
	case d == String && wrong.Kind() == value.ListKind:
		return "pick one item, or join them with list_join"
	case d == List:
		return "put it in brackets to make a list of one"
	case d == Map:
		return "give it keys and values"
	}
	return "give it " + d.noun()
}

// describeWrong quotes a scalar, whose kind is then plain to see, and names the
// kind of anything else.
func describeWrong(v value.Value) string {
	if v.Kind().IsScalar() && !v.HasUnknown() && !v.HasSecret() {
		return value.Describe(v)
	}
	return v.Kind().String()
}
