// Package funcs holds the functions that templates can call. Those that Heat
// has give Heat's results; spec/functions.md is the reference.
//
// A result computed from unknowns agrees with the result once they are known.
// Where their content decides it, it is an unknown without a label. A label
// that is kept inside text stands for that value as it is written there, and is
// taken to be one plain line that holds no placeholder, as an id or an address is.
package funcs

import (
	"slices"
	"sync"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

// All returns every function by name. Callers share the map, and must not change it.
func All() map[string]*function.Function { return all() }

var all = sync.OnceValue(func() map[string]*function.Function {
	byName := map[string]*function.Function{}
	for _, f := range slices.Concat(
		replaceFunctions(), stringFunctions(), listFunctions(), mapFunctions(), lookupFunctions(),
		comparisonFunctions(), conversionFunctions(), networkFunctions(), bootFunctions(),
	) {
		f.Run = withinLimits(f.Run)
		byName[f.Name] = f
	}
	return byName
})

type runner = func(function.Call) (value.Value, error)

// withinLimits refuses a result that has outgrown the limits. A function whose
// result can be many times its arguments also checks before it builds.
func withinLimits(run runner) runner {
	return func(call function.Call) (value.Value, error) {
		result, err := run(call)
		switch {
		case err != nil:
			return value.Null, err
		case result.Size() > value.MaxSize:
			return value.Null, tooLarge()
		case result.Depth() > value.MaxDepth:
			return value.Null, function.Errorf(0, "the result would nest deeper than the limit of %d levels", value.MaxDepth).
				WithHint("use flatter data")
		}
		return result, nil
	}
}

func tooLarge() error {
	return function.Errorf(0, "the result would be larger than the limit of %d MiB", value.MaxSize>>20).
		WithHint("use fewer or smaller values")
}

// itemSize is the least that an item adds to the size of a list.
const itemSize = 8

// Short names for the tables of functions.
const (
	nullKind   = value.NullKind
	boolKind   = value.BoolKind
	numberKind = value.NumberKind
	stringKind = value.StringKind
	listKind   = value.ListKind
	mapKind    = value.MapKind
	anyKind    = value.AnyKind
)

func params(list ...function.Param) []function.Param { return list }

func required(name string, kinds ...value.Kind) function.Param {
	return function.Param{Name: name, Kinds: kinds}
}

func optional(name string, kinds ...value.Kind) function.Param {
	return function.Param{Name: name, Kinds: kinds, Optional: true}
}

func orGroup(p function.Param) function.Param {
	p.TakesGroup = true
	return p
}

// optionalArg returns the argument at position i, or absent.
func optionalArg(call function.Call, i int, absent value.Value) value.Value {
	if i < len(call.Args) {
		return call.Args[i]
	}
	return absent
}

// undecided is the result when the content of an unknown decides it. It is
// secret if one of the values that shape it is.
func undecided(kind value.Kind, from ...value.Value) value.Value {
	return value.Unknown(kind, "").SecretIf(slices.ContainsFunc(from, value.Value.IsSecret))
}

// isOpaque reports whether v is an unknown about which nothing may be assumed.
func isOpaque(v value.Value) bool { return v.IsUnknown() && v.Label() == "" }

// mayBe reports whether v is of one of the kinds, or may turn out to be.
func mayBe(v value.Value, kinds ...value.Kind) bool {
	return v.Kind() == anyKind || slices.Contains(kinds, v.Kind())
}

// keyOf returns a key of m as a value, which is secret if the keys of m are.
func keyOf(m value.Value, key string) value.Value {
	return value.String(key).SecretIf(m.IsSecret())
}

// onlyKeys refuses a key of m that is not among the allowed.
func onlyKeys(arg int, m value.Value, allowed ...string) error {
	for _, key := range m.Keys() {
		if !slices.Contains(allowed, key) {
			return function.Errorf(arg, "the key %s has no meaning here", keyOf(m, key)).
				WithHint("use only %s", value.Strings(allowed).JSON())
		}
	}
	return nil
}

// wholeNumber returns the argument at position i, which must be an integer.
func wholeNumber(call function.Call, i int) (int64, error) {
	if n := call.Args[i]; !n.IsInt() {
		return 0, function.Errorf(i, "%s is not a whole number", n).WithHint("write it without a fraction")
	}
	return call.Args[i].Int(), nil
}
