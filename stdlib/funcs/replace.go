package funcs

import (
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

func replaceFunctions() []*function.Function {
	replacer := func(name, summary string, level strictness) *function.Function {
		return &function.Function{
			Name: name, Summary: summary,
			Params: params(required("template", stringKind), required("params", mapKind)),
			Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: level.replace,
		}
	}
	return []*function.Function{
		replacer("str_replace", "Replaces each key of params in the template with its value.", lenient),
		replacer("str_replace_strict", "Is str_replace, but fails on a key that is not in the template.", strict),
		replacer("str_replace_vstrict", "Is str_replace_strict, but also fails on an empty value.", veryStrict),
		{
			Name: "repeat", Summary: "Makes a copy of the template for each combination of the items in for_each.",
			Params: params(required("for_each", mapKind), required("template"), optional("permutations", boolKind)),
			Result: listKind, SeesUnknowns: true, SeesSecrets: true, Run: repeat,
		},
	}
}

type strictness int

const (
	lenient strictness = iota
	strict
	veryStrict
)

func (level strictness) replace(call function.Call) (value.Value, error) {
	template, values := call.Args[0], call.Args[1]
	if err := level.checkValues(values); err != nil {
		return value.Null, err
	}
	if template.IsUnknown() || values.IsUnknown() {
		warnOfUnused(call, nil, nil)
		return undecided(stringKind, template, values), nil
	}
	keys := inHeatOrder(values.Keys())
	matches := findPlaceholders(flat(template), keys)

	// Only the values that are used are turned into text.
	inserts := make([]value.Value, len(keys))
	size, spans := template.Size(), len(template.Spans())
	for _, m := range matches {
		insert := &inserts[m.rank]
		if insert.IsNull() {
			var err error
			if *insert, err = asText(values.Items()[keys[m.rank].position], call.At); err != nil {
				return value.Null, err
			}
		}
		size += insert.Size() - itemSize - len(insert.Spans()) - len(keys[m.rank].key)
		if spans += len(insert.Spans()) + 1; size > value.MaxSize {
			return value.Null, tooLarge()
		}
	}
	if unused := slices.IndexFunc(inserts, value.Value.IsNull); unused >= 0 && level >= strict && !template.HasUnknown() {
		return value.Null, function.Errorf(1, "the template has no %s to replace", keyOf(values, keys[unused].key)).
			WithHint("correct or remove the key, or use str_replace, which passes over it")
	}
	warnOfUnused(call, keys, inserts)

	// Where secret keys were replaced would show what they are.
	out := builder{at: call.At, hidden: values.IsSecret(), spans: make([]value.Span, 0, min(spans, maxOrigins))}
	e := edit(&out, template)
	for _, m := range matches {
		e.replace(int(m.start), int(m.start)+len(keys[m.rank].key), inserts[m.rank].Spans()...)
	}
	e.finish()
	return out.result()
}

// warnOfUnused names the keys that have no insert. An unknown part of the
// template might hold any of them.
func warnOfUnused(call function.Call, keys []placeholder, inserts []value.Value) {
	if call.WarnOfKeys == nil {
		return
	}
	var unused []function.KeyWarning
	for i, p := range keys {
		if template := call.Args[0]; inserts[i].IsNull() && !template.HasUnknown() {
			unused = append(unused, function.KeyWarning{
				Key: p.key, Code: diag.UnusedPlaceholder,
				Message: "the template has no " + keyOf(call.Args[1], p.key).String() + " to replace",
				Hint:    "spell the key as the template does, or remove it",
			})
		}
	}
	call.WarnOfKeys(1, unused)
}

func (level strictness) checkValues(values value.Value) error {
	for key, v := range values.All() {
		switch {
		case key == "":
			return function.Errorf(1, "a key of params is empty").WithHint("give it the text to replace")
		case level == veryStrict && isEmpty(v):
			return function.Errorf(1, "the value for %s is empty", keyOf(values, key)).
				WithHint("give it a value, or use str_replace_strict, which allows an empty one")
		}
	}
	return nil
}

// asText returns what Heat puts into text for v: nothing for null, and JSON for
// a list or a map.
func asText(v value.Value, at source.Range) (value.Value, error) {
	out := builder{at: at}
	switch v.Kind() {
	case stringKind:
		return v, nil
	case nullKind:
	case listKind, mapKind:
		out.addJSON(v)
	default:
		out.addScalar(v)
	}
	return out.result()
}
