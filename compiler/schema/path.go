package schema

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// Select returns the values that are set at a dotted path. A list on the way
// stands for each of its items, so "networks.port" gives every port. An unknown
// on the way gives an unknown.
func Select(from value.Value, path string) []value.Value {
	var found []value.Value
	switch {
	case from.Kind() == value.ListKind && !from.IsUnknown():
		for _, item := range from.Items() {
			found = append(found, Select(item, path)...)
		}
	case !IsSet(from):
	case path == "":
		found = append(found, from)
	case from.IsUnknown():
		found = append(found, value.Unknown(value.AnyKind, ""))
	default:
		name, rest, _ := strings.Cut(path, ".")
		found = Select(from.Get(name), rest)
	}
	return found
}

// IsSet reports whether v says anything: templates write null, "", [] and {}
// alike for a property that they do not mean to use.
func IsSet(v value.Value) bool {
	switch v.Kind() {
	case value.NullKind:
		return false
	case value.StringKind:
		return v.Text() != ""
	case value.ListKind, value.MapKind:
		return v.IsUnknown() || v.Len() > 0
	}
	return true
}

// Held is one thing that an object claims.
type Held struct {
	What string
	// Values identify the thing. They may be unknown or secret.
	Values []value.Value
	// HandedOver is as in its Claim.
	HandedOver bool
}

// Holds returns what an object with these inputs claims.
func (t *Type) Holds(inputs value.Value) []Held {
	var held []Held
	for _, claim := range t.Claims {
		holders := []value.Value{inputs}
		if claim.Each != "" {
			holders = Select(inputs, claim.Each)
		}
		for _, holder := range holders {
			also := make([]value.Value, len(claim.Also))
			for i, name := range claim.Also {
				if v := holder.Get(name); IsSet(v) {
					also[i] = v
				} else if v := inputs.Get(name); IsSet(v) {
					also[i] = v
				}
			}
			for _, values := range combinations(holder, claim.Paths) {
				held = append(held, Held{What: claim.What, Values: slices.Concat(also, values), HandedOver: claim.HandedOver})
			}
		}
	}
	return held
}

func combinations(holder value.Value, paths []string) [][]value.Value {
	if len(paths) == 0 {
		return [][]value.Value{nil}
	}
	var all [][]value.Value
	for _, rest := range combinations(holder, paths[1:]) {
		for _, first := range Select(holder, paths[0]) {
			all = append(all, append([]value.Value{first}, rest...))
		}
	}
	return all
}
