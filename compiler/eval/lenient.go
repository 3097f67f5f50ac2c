package eval

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// In Heat, a get_attr whose path leads nowhere is null. or_null keeps that for what
// is known before the deploy. Only the first pass can tell which values those are,
// so it notes each such step for the later passes, to which all look alike.

type stepKey struct {
	at  source.Range
	of  *instance
	key string
}

// lenientlyIn returns steps as they are taken from inst.
func lenientlyIn(inst *instance, steps []step) []step {
	if steps[0].lenient {
		steps = slices.Clone(steps)
		for i := range steps {
			steps[i].of = inst
		}
	}
	return steps
}

// heatFinds reports whether Heat may find a part of v at a known key. To it a
// string is a list of characters, and "0" is not an index.
func heatFinds(v, key value.Value) bool {
	length := v.Len()
	switch v.Kind() {
	case value.MapKind:
		_, found := v.Lookup(key.Text())
		return found && key.Kind() == value.StringKind
	case value.StringKind:
		if v.HasUnknown() {
			return key.IsInt()
		}
		length = utf8.RuneCountInString(v.Text())
	}
	return key.IsInt() && key.Int() >= -int64(length) && key.Int() < int64(length)
}

func character(text, index value.Value) value.Value {
	if text.HasUnknown() || index.HasUnknown() {
		return value.Unknown(value.AnyKind, "").SecretIf(text.HasSecret())
	}
	characters := []rune(text.Text())
	return value.String(string(characters[(int(index.Int())+len(characters))%len(characters)])).SecretIf(text.HasSecret())
}

// leadsNowhere reports whether a lenient step that finds nothing in v gives null.
func (e *evaluator) leadsNowhere(v value.Value, s step) bool {
	key := stepKey{s.at, s.of, s.text()}
	if e.kind == laterPass {
		return e.nowhere[key]
	}
	if e.nowhere == nil {
		e.nowhere = map[stepKey]bool{}
	}
	if e.nowhere[key] = true; diag.InHeat(s.at) && !e.seen[reportKey{at: s.at, code: diag.NoSuchKey}] {
		e.report(nullWarning(v, s))
	}
	return true
}

func nullWarning(v value.Value, s step) *diag.Diagnostic {
	hint := "correct the path, unless null is meant"
	switch {
	case v.Kind() == value.MapKind && !v.IsSecret() && v.Len() > 0:
		hint = diag.Choices(v.Keys(), "keys") + "; " + hint
	case v.Kind() == value.ListKind && !s.key.IsInt():
		hint = "pick an item by its position, a number without quotes"
	case v.Kind() == value.StringKind:
		hint = "text has no keys, even if it spells JSON; read it whole"
	}
	d := diag.Errorf(diag.NoSuchKey, s.at, "this is null, since %s here has no part %s", strings.Replace(v.Kind().String(), "a ", "the ", 1), s.key).WithHint("%s", hint)
	d.Severity = diag.Warning
	return d
}

// pluck follows a step from a map, or from each item of a list.
func (e *evaluator) pluck(v value.Value, key []step) value.Value {
	switch {
	case v.Kind() != value.ListKind:
		return e.follow(v, key)
	case v.IsUnknown():
		return value.Unknown(value.ListKind, "").SecretIf(v.IsSecret() || key[0].key.HasSecret())
	}
	e.steps += v.Len()
	return v.MapItems(func(item value.Value) value.Value { return e.pluck(item, key) })
}
