package funcs

import (
	"slices"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func listFunctions() []*function.Function {
	lists := params(required("lists", listKind, nullKind))
	return []*function.Function{
		{
			Name: "list_concat", Summary: "Puts lists end to end.",
			Params: lists, Variadic: true, Result: listKind, SeesUnknowns: true, SeesSecrets: true, Run: listConcat,
		},
		{
			Name: "list_concat_unique", Summary: "Puts lists end to end, and keeps the first of any equal items.",
			Params: lists, Variadic: true, Result: listKind, SeesUnknowns: true, SeesSecrets: true, Run: listConcatUnique,
		},
		{
			Name: "flatten", Summary: "Is list_concat for a list of lists.",
			Params: params(required("lists", listKind)),
			Result: listKind, SeesUnknowns: true, SeesSecrets: true, Run: spread(listKind, listConcat),
		},
		{
			Name: "filter", Summary: "Removes the given values from a list.",
			Params: params(required("values"), required("list")),
			Result: anyKind, SeesUnknowns: true, SeesSecrets: true, Run: filter,
		},
		{
			Name: "range", Summary: "Counts from start, or 0, up to but not including stop.",
			Params: params(required("start_or_stop", numberKind), optional("stop", numberKind), optional("step", numberKind)),
			Result: listKind, Run: numberRange,
		},
	}
}

// spread makes a function of one list from one that takes any number of
// arguments, each null or of the kind that it gives.
func spread(kind value.Kind, run runner) runner {
	return func(call function.Call) (value.Value, error) {
		list := call.Args[0]
		if list.IsUnknown() {
			return undecided(kind, list), nil
		}
		for _, item := range list.Items() {
			if !mayBe(item, kind, nullKind) {
				return value.Null, function.Errorf(0, "each item must be %s, not %s", kind, item.Kind()).
					WithHint("remove the item, or make it %s", kind)
			}
		}
		call.Args = list.Items()
		result, err := run(call)
		return result.SecretIf(list.IsSecret()), err
	}
}

// exceedsLimit reports whether the values together are too large for one.
func exceedsLimit(values []value.Value) bool {
	size := 0
	for _, v := range values {
		size += v.Size() - itemSize
	}
	return size > value.MaxSize
}

func listConcat(call function.Call) (value.Value, error) {
	switch {
	case slices.ContainsFunc(call.Args, value.Value.IsUnknown):
		return undecided(listKind, call.Args...), nil
	case exceedsLimit(call.Args):
		return value.Null, tooLarge()
	}
	var items []value.Value
	for _, list := range call.Args {
		items = append(items, list.Items()...)
	}
	return value.List(items...).SecretIf(slices.ContainsFunc(call.Args, value.Value.IsSecret)), nil
}

func listConcatUnique(call function.Call) (value.Value, error) {
	list, err := listConcat(call)
	switch {
	case err != nil || list.Len() < 2:
		return list, err
	case list.HasUnknown():
		return value.Unknown(listKind, "").SecretIf(list.HasSecret()), nil
	}
	seen := make(map[string]bool, list.Len())
	unique := slices.DeleteFunc(slices.Clone(list.Items()), func(item value.Value) bool {
		id := identity(item)
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
	// Which items are left would show what a secret equals.
	return value.List(unique...).SecretIf(list.HasSecret()), nil
}

// filter gives back an empty list argument of any kind, as Heat does.
func filter(call function.Call) (value.Value, error) {
	unwanted, list := call.Args[0], call.Args[1]
	switch {
	case isFalsy(list):
		return list, nil
	case list.IsUnknown():
		return undecided(list.Kind(), unwanted, list), nil
	case list.Kind() != listKind:
		return value.Null, function.Errorf(1, "list must be a list, not %s", list.Kind()).WithHint("the values to remove come first")
	case isFalsy(unwanted):
		return list.SecretIf(unwanted.IsSecret()), nil
	case unwanted.Kind() != listKind && !unwanted.IsUnknown():
		return value.Null, function.Errorf(0, "values must be a list, not %s", unwanted.Kind()).WithHint("put it in brackets to make a list of one")
	}
	// Telling null from the rest needs no look at an item's content.
	onlyNull := !unwanted.IsUnknown() && !slices.ContainsFunc(unwanted.Items(), func(v value.Value) bool { return !v.IsNull() })
	secret := unwanted.HasSecret() || list.IsSecret() || list.HasSecret() && !onlyNull
	if unwanted.HasUnknown() || list.HasUnknown() && !onlyNull || slices.ContainsFunc(list.Items(), value.Value.IsUnknown) {
		return value.Unknown(listKind, "").SecretIf(secret), nil
	}
	removed := make(map[string]bool, unwanted.Len())
	for _, v := range unwanted.Items() {
		removed[identity(v)] = true
	}
	kept := slices.DeleteFunc(slices.Clone(list.Items()), func(item value.Value) bool { return removed[identity(item)] })
	return value.List(kept...).SecretIf(secret), nil
}

func numberRange(call function.Call) (value.Value, error) {
	bounds := [...]int64{0, 0, 1}
	for i := range call.Args {
		var err error
		if bounds[i], err = wholeNumber(call, i); err != nil {
			return value.Null, err
		}
	}
	start, stop, step := bounds[0], bounds[1], bounds[2]
	if len(call.Args) == 1 {
		start, stop = 0, start
	}
	// Unsigned, the distance between any two integers fits.
	var count uint64
	switch {
	case step == 0:
		return value.Null, function.Errorf(2, "step cannot be 0").WithHint("use 1 to count up, or -1 to count down")
	case step > 0 && start < stop:
		count = (uint64(stop-start)-1)/uint64(step) + 1
	case step < 0 && start > stop:
		count = (uint64(start-stop)-1)/uint64(-step) + 1
	}
	if count >= value.MaxSize/itemSize {
		return value.Null, tooLarge()
	}
	items := make([]value.Value, count)
	for i := range items {
		items[i] = value.Int(start + int64(i)*step)
	}
	return value.List(items...), nil
}
