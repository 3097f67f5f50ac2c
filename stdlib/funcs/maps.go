package funcs

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func mapFunctions() []*function.Function {
	return []*function.Function{
		{
			Name: "map_merge", Summary: "Merges maps at their top level, where a later one wins.",
			Params: params(required("maps", mapKind, nullKind)), Variadic: true,
			Result: mapKind, SeesUnknowns: true, SeesSecrets: true, Run: mapMerge,
		},
		{
			Name: "merge_all", Summary: "Is map_merge for a list of maps.",
			Params: params(required("maps", listKind)),
			Result: mapKind, SeesUnknowns: true, SeesSecrets: true, Run: spread(mapKind, mapMerge),
		},
		{
			Name: "map_replace", Summary: "Renames keys of a map and swaps its values.",
			Params: params(required("map", mapKind, nullKind), required("replacements", mapKind, nullKind)),
			Result: mapKind, SeesUnknowns: true, SeesSecrets: true, Run: mapReplace,
		},
		{
			Name: "member_list_to_map", Summary: "Makes a map from a CloudFormation member list.",
			Params: params(required("key_name", stringKind), required("value_name", stringKind), required("members", listKind)),
			Result: mapKind, Run: memberListToMap,
		},
	}
}

func mapMerge(call function.Call) (value.Value, error) {
	switch {
	case slices.ContainsFunc(call.Args, value.Value.IsUnknown):
		return undecided(mapKind, call.Args...), nil
	case exceedsLimit(call.Args):
		return value.Null, tooLarge()
	}
	var entries []value.Entry
	for _, m := range call.Args {
		entries = append(entries, m.Entries()...)
	}
	return value.Map(entries...).SecretIf(slices.ContainsFunc(call.Args, value.Value.IsSecret)), nil
}

func mapReplace(call function.Call) (value.Value, error) {
	from, replacements := call.Args[0], call.Args[1]
	if err := onlyKeys(1, replacements, "keys", "values"); err != nil {
		return value.Null, err
	}
	for name, table := range replacements.All() {
		if !mayBe(table, mapKind, nullKind) {
			return value.Null, function.Errorf(1, "%s must be a map, not %s", name, table.Kind()).WithHint("map each old one to its new one")
		}
	}
	newKeys, newValues := replacements.Get("keys"), replacements.Get("values")
	shape := []value.Value{from, replacements, newKeys, newValues}
	if slices.ContainsFunc(shape, value.Value.IsUnknown) || newKeys.HasUnknown() {
		return undecided(mapKind, shape...), nil
	}
	secret := slices.ContainsFunc(shape, value.Value.IsSecret)
	entries := from.Entries()
	given := map[string]bool{}
	for i, entry := range entries {
		entries[i].Value = replaceValue(entry.Value, newValues)
		newKey := newKeys.Get(entry.Key)
		key := newKey.Text()
		switch newKey.Kind() {
		case nullKind:
			continue
		case listKind, mapKind:
			return value.Null, function.Errorf(1, "a new key cannot be %s", newKey.Kind()).WithHint("use a string")
		case numberKind, boolKind:
			key = string(newKey.JSON())
		}
		secret = secret || newKey.HasSecret()
		if _, exists := from.Lookup(key); exists && key != entry.Key || given[key] {
			return value.Null, function.Errorf(1, "the new key %s is already in the map", newKey.SecretIf(secret)).WithHint("choose another name")
		}
		entries[i].Key, given[key] = key, true
	}
	return value.Map(entries...).SecretIf(secret), nil
}

func replaceValue(old, newValues value.Value) value.Value {
	switch {
	case newValues.Len() == 0 || !mayBe(old, stringKind):
		return old
	case old.HasUnknown():
		return value.Unknown(anyKind, "").SecretIf(old.HasSecret() || newValues.HasSecret())
	}
	if replacement, ok := newValues.Lookup(old.Text()); ok {
		return replacement.SecretIf(old.HasSecret())
	}
	return old
}

// memberListToMap reads items of the form .member.0.Name=text.
func memberListToMap(call function.Call) (value.Value, error) {
	members := map[uint64]map[string]string{}
	for _, item := range call.Args[2].Items() {
		name, text, ok := strings.Cut(item.Text(), "=")
		if !ok {
			return value.Null, function.Errorf(2, "%s is not a member", item).WithHint(`write each as ".member.0.Name=text"`)
		}
		name, isMember := strings.CutPrefix(name, ".member.")
		number, field, hasField := strings.Cut(name, ".")
		if n, err := strconv.ParseUint(number, 10, 64); isMember && hasField && err == nil {
			if members[n] == nil {
				members[n] = map[string]string{}
			}
			members[n][field] = text
		}
	}
	var entries []value.Entry
	for _, n := range slices.Sorted(maps.Keys(members)) {
		key, hasKey := members[n][call.Args[0].Text()]
		if text, hasText := members[n][call.Args[1].Text()]; hasKey && hasText {
			entries = append(entries, value.Entry{Key: key, Value: value.String(text)})
		}
	}
	return value.Map(entries...), nil
}
