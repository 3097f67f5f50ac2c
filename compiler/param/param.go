// Package param converts values to the types that params are declared with. It
// follows Heat, so that -P text and environment files mean what they meant there.
package param

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// Type is the type of a param.
type Type string

// The types.
const (
	String Type = "string"
	Number Type = "number"
	Bool   Type = "bool"
	List   Type = "list"
	JSON   Type = "json"
)

// Types names every Type.
var Types = []string{string(String), string(Number), string(Bool), string(List), string(JSON)}

// FromHeat returns the type that Heat spells name.
func FromHeat(name string) Type {
	switch name {
	case "boolean":
		return Bool
	case "comma_delimited_list":
		return List
	}
	return Type(name)
}

// Meant returns the type that name stands for in another language, or "".
func Meant(name string) Type {
	switch name = strings.ToLower(name); name {
	case "str", "text":
		return String
	case "int", "integer", "float":
		return Number
	case "array":
		return List
	case "map", "dict", "object", "any":
		return JSON
	}
	if t := FromHeat(name); slices.Contains(Types, string(t)) {
		return t
	}
	return ""
}

// Empty returns what a null argument arrives as.
func (t Type) Empty() value.Value {
	switch t {
	case String:
		return value.String("")
	case Number:
		return value.Int(0)
	case Bool:
		return value.Bool(false)
	case List:
		return value.List()
	}
	return value.Map()
}

// Kind returns the kind of the values of t.
func (t Type) Kind() value.Kind {
	if kind := t.Empty().Kind(); kind != value.MapKind {
		return kind
	}
	return value.AnyKind
}

// Convert returns v as a t. The error completes the sentence "it must be", and
// does not quote v.
func (t Type) Convert(v value.Value) (value.Value, error) {
	if v.Kind() == value.AnyKind || v.Kind() == value.StringKind && t != String && v.HasUnknown() {
		return value.Unknown(t.Kind(), v.Label()).SecretIf(v.HasSecret()), nil
	}
	converted, err := t.convert(v)
	// Parsing mixes the secret part of a text with the rest.
	parsed := v.Kind() == value.StringKind && t != String
	return converted.SecretIf(v.IsSecret() || parsed && v.HasSecret()), err
}

func (t Type) convert(v value.Value) (value.Value, error) {
	switch t {
	case String:
		if v.Kind() == value.ListKind || v.Kind() == value.MapKind {
			return v, errors.New("a string")
		}
		return value.Str(v), nil
	case Number:
		return toNumber(v)
	case Bool:
		return toBool(v)
	case List:
		return toList(v)
	}
	if v.Kind() != value.StringKind || v.Text() == "" {
		return v, nil
	}
	parsed, err := value.ParseJSON([]byte(v.Text()))
	if err != nil {
		return v, fmt.Errorf("JSON, but %w", err)
	}
	return parsed, nil
}

func toNumber(v value.Value) (value.Value, error) {
	if v.Kind() == value.NumberKind {
		return v, nil
	}
	n, err := value.ParseNumber(v.Text())
	switch {
	case errors.Is(err, value.ErrNumberRange):
		return v, errors.New("a number that fits in 64 bits")
	case err != nil:
		return v, errors.New("a number")
	}
	return n, nil
}

func toBool(v value.Value) (value.Value, error) {
	if v.Kind() == value.BoolKind {
		return v, nil
	}
	if v.Kind() == value.NumberKind && v.IsUnknown() {
		return value.Unknown(value.BoolKind, v.Label()), nil
	}
	switch word := strings.ToLower(strings.TrimSpace(value.Str(v).Text())); {
	case slices.Contains([]string{"t", "true", "on", "y", "yes", "1"}, word):
		return value.Bool(true), nil
	case slices.Contains([]string{"f", "false", "off", "n", "no", "0"}, word):
		return value.Bool(false), nil
	}
	return v, errors.New("true or false")
}

func toList(v value.Value) (value.Value, error) {
	switch {
	case v.Kind() == value.ListKind:
		return v.MapItems(func(item value.Value) value.Value {
			if item.Kind() == value.BoolKind || item.Kind() == value.NumberKind {
				return value.Str(item)
			}
			return item
		}), nil
	case v.Kind() != value.StringKind:
		return v, errors.New("a list, or text with commas between the items")
	case v.Text() == "":
		return value.List(), nil
	}
	return value.Strings(strings.Split(v.Text(), ",")), nil
}
