package funcs

import (
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func lookupFunctions() []*function.Function {
	aMap := params(orGroup(required("map", mapKind)))
	return []*function.Function{
		{
			Name: "get", Summary: "Gives what is at a key or a path, or the default if nothing is.",
			Params: params(required("from"), required("key_or_path"), optional("default")),
			Result: anyKind, SeesUnknowns: true, SeesSecrets: true, LooksUp: true, Run: get,
		},
		{
			Name: "select", Summary: `Is CloudFormation's Fn::Select: an item of a list or a map, or "".`,
			Params: params(required("index"), required("from", listKind, mapKind, stringKind, nullKind)),
			Result: anyKind, SeesUnknowns: true, SeesSecrets: true, LooksUp: true, Run: selectItem,
		},
		{
			Name: "length", Summary: "Counts the items of a list, a map or a group, or the characters of a string.",
			Params: params(orGroup(required("value", listKind, mapKind, stringKind))),
			Result: numberKind, SeesUnknowns: true, SeesSecrets: true, LooksUp: true, Run: length,
		},
		{
			Name: "keys", Summary: "Lists the keys of a map or a group, in their order.",
			Params: aMap, Result: listKind, SeesUnknowns: true, SeesSecrets: true, LooksUp: true,
			Run: listOf(func(m value.Value) value.Value { return value.Strings(m.Keys()) }),
		},
		{
			Name: "values", Summary: "Lists the values of a map or the members of a group, in their order.",
			Params: aMap, Result: listKind, SeesUnknowns: true, SeesSecrets: true,
			Run: listOf(func(m value.Value) value.Value { return value.List(m.Items()...) }),
		},
	}
}

func listOf(list func(m value.Value) value.Value) runner {
	return func(call function.Call) (value.Value, error) {
		m := call.Args[0]
		if m.IsUnknown() {
			return undecided(listKind, m), nil
		}
		return list(m).SecretIf(m.IsSecret()), nil
	}
}

func length(call function.Call) (value.Value, error) {
	v := call.Args[0]
	switch {
	case v.Kind() == stringKind && v.HasUnknown():
		return value.Unknown(numberKind, "").SecretIf(v.HasSecret()), nil
	case v.Kind() == stringKind:
		return value.Int(int64(utf8.RuneCountInString(v.Text()))).SecretIf(v.HasSecret()), nil
	case v.IsUnknown():
		return undecided(numberKind, v), nil
	}
	return value.Int(int64(v.Len())).SecretIf(v.IsSecret()), nil
}

func get(call function.Call) (value.Value, error) {
	path := call.Args[1]
	if path.Kind() != listKind {
		path = value.List(path)
	}
	return follow(call.Args[0], path, optionalArg(call, 2, value.Null)), nil
}

// follow walks a path as Heat's get_param does.
func follow(from, path, fallback value.Value) value.Value {
	secret := path.HasSecret()
	if path.HasUnknown() {
		return value.Unknown(anyKind, "").SecretIf(secret || from.IsSecret())
	}
	for _, key := range path.Items() {
		secret = secret || from.IsSecret() || from.Kind() == stringKind && from.HasSecret()
		if from.IsUnknown() || from.Kind() == stringKind && from.HasUnknown() {
			from = value.Unknown(anyKind, extendLabel(from.Label(), key, fallback))
			continue
		}
		var found bool
		if from, found = step(from, key); !found {
			return fallback.SecretIf(secret)
		}
	}
	return from.SecretIf(secret)
}

// extendLabel names what an unknown holds at key. There is no name for it if
// the key is secret, or if a real default may take its place.
func extendLabel(label string, key, fallback value.Value) string {
	if label == "" || key.HasSecret() || !isEmpty(fallback) || key.Kind() != stringKind && !key.IsInt() {
		return ""
	}
	return label + "." + value.Str(key).Text()
}

func step(from, key value.Value) (item value.Value, found bool) {
	if from.Kind() == mapKind {
		item, found = from.Lookup(key.Text())
		return item, found && key.Kind() == stringKind
	}
	position, ok := toInt(key)
	if !ok || key.Kind() == numberKind && !key.IsInt() {
		return value.Null, false
	}
	if from.Kind() == stringKind {
		character, found := itemAt([]rune(from.Text()), position)
		return value.String(string(character)), found
	}
	return itemAt(from.Items(), position)
}

func selectItem(call function.Call) (value.Value, error) {
	index, from, nothing := call.Args[0], call.Args[1], value.String("")
	if from.Kind() == stringKind && !from.HasUnknown() && !isEmpty(from) {
		parsed, err := parseJSON(1, from)
		if err != nil {
			return value.Null, err
		}
		if from = parsed; !mayBe(from, listKind, mapKind, nullKind) {
			return value.Null, function.Errorf(1, "the JSON text holds %s", from.Kind()).WithHint("select from a list or a map")
		}
	}
	switch {
	case index.HasUnknown() || from.IsUnknown():
	case from.Kind() == mapKind && index.Kind() != stringKind:
		return value.Null, function.Errorf(0, "the index of a map must be a string, not %s", index.Kind()).WithHint("put it in quotes")
	case from.Kind() == listKind:
		position, ok := toInt(index)
		if !ok {
			return value.Null, function.Errorf(0, "the index of a list must be a whole number, not %s", index).WithHint("the first item is 0")
		}
		index = value.Int(position).SecretIf(index.HasSecret())
	}
	return follow(from, value.List(index), nothing), nil
}
