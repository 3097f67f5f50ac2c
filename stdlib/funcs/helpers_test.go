package funcs_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/funcs"
)

func apply(t testing.TB, name string, args ...value.Value) (value.Value, error) {
	t.Helper()
	f := funcs.All()[name]
	if f == nil || !f.Accepts(len(args)) {
		t.Fatalf("there is no %s of %d arguments", name, len(args))
	}
	result, err := f.Apply(function.Call{Args: args})
	if failure, ok := errors.AsType[*function.Error](err); err != nil && (!ok || failure.Hint == "" || failure.Arg >= len(args)) {
		t.Errorf("%s: the error %q lacks a hint or a place", name, err)
	}
	return result, err
}

func mustApply(t testing.TB, name string, args ...value.Value) value.Value {
	t.Helper()
	result, err := apply(t, name, args...)
	if err != nil {
		t.Fatalf("%s%s: %v", name, value.List(args...).JSON(), err)
	}
	return result
}

// parse reads JSON with marks. In a string, <label> is an unknown span and
// «text» a secret one. The strings "list?label", "map?label", "number?label"
// and "any?label" are unknowns of those kinds, and {"secret": x} is a secret x.
func parse(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.ParseJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return applyMarks(v)
}

func applyMarks(v value.Value) value.Value {
	if hidden, ok := v.Lookup("secret"); ok {
		return applyMarks(hidden).Secret()
	}
	if v.Kind() != value.StringKind {
		return v.MapItems(applyMarks)
	}
	kinds := map[string]value.Kind{"list": value.ListKind, "map": value.MapKind, "number": value.NumberKind, "any": value.AnyKind}
	if name, label, ok := strings.Cut(v.Text(), "?"); ok && kinds[name] != value.NullKind {
		return value.Unknown(kinds[name], label)
	}
	spans := []value.Span{{}}
	for _, r := range v.Text() {
		if strings.ContainsRune("<>«»", r) {
			spans = append(spans, value.Span{Unknown: r == '<', Secret: r == '«'})
		} else {
			spans[len(spans)-1].Text += string(r)
		}
	}
	return value.Spans(spans...)
}

// shown is a result as a user sees it, with a string unquoted.
func shown(v value.Value) string {
	if v = v.Masked(); v.Kind() == value.StringKind {
		return v.Text()
	}
	return string(v.JSON())
}
