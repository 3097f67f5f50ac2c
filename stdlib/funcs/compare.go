package funcs

import (
	"strings"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func comparisonFunctions() []*function.Function {
	return []*function.Function{
		{
			Name: "equals", Summary: "Compares two values as Heat does, for which 1, 1.0 and true are equal.",
			Params: params(required("a"), required("b")),
			Result: boolKind, Run: func(call function.Call) (value.Value, error) {
				return value.Bool(identity(call.Args[0]) == identity(call.Args[1])), nil
			},
		},
		{
			Name: "contains", Summary: "Tells whether a list has an item that equals this one, or a string has this text.",
			Params: params(required("item"), required("sequence", listKind, stringKind)),
			Result: boolKind, SeesUnknowns: true, SeesSecrets: true, LooksUp: true, Run: contains,
		},
	}
}

func contains(call function.Call) (value.Value, error) {
	item, sequence := call.Args[0], call.Args[1]
	if sequence.Kind() == stringKind && !mayBe(item, stringKind) {
		return value.Null, function.Errorf(0, "a string cannot contain %s", item.Kind()).WithHint("convert it with to_string, or search a list")
	}
	secret := item.HasSecret() || sequence.HasSecret()
	if item.HasUnknown() {
		return value.Unknown(boolKind, "").SecretIf(secret), nil
	}
	found := sequence.Kind() == stringKind && strings.Contains(flat(sequence), item.Text())
	if isPublic, has := indexOf(sequence, call.Searched)[identity(item)]; has {
		// One public match settles it, whatever the secrets beside it hold.
		found, secret = true, item.HasSecret() || !isPublic
	}
	if !found && sequence.HasUnknown() {
		return value.Unknown(boolKind, "").SecretIf(secret), nil
	}
	return value.Bool(found).SecretIf(secret), nil
}

// indexOf maps the identity of each known item of a list to whether one such item
// is public. It remembers a few long lists, which every member of a group may search.
func indexOf(list value.Value, searched map[value.Value]map[string]bool) map[string]bool {
	const longList, remembered = 16, 64
	index := searched[list]
	if index != nil {
		return index
	}
	index = make(map[string]bool, list.Len())
	for _, item := range list.Items() {
		if !item.HasUnknown() {
			key := identity(item)
			index[key] = index[key] || !item.HasSecret() && !list.IsSecret()
		}
	}
	if searched != nil && list.Len() >= longList {
		if len(searched) == remembered {
			clear(searched)
		}
		searched[list] = index
	}
	return index
}
