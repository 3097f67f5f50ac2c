package funcs

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

func repeat(call function.Call) (value.Value, error) {
	forEach, template, permutations := call.Args[0], call.Args[1], optionalArg(call, 2, value.Bool(true))
	shape := append([]value.Value{forEach, permutations}, forEach.Items()...)
	if slices.ContainsFunc(shape, value.Value.IsUnknown) {
		return undecided(listKind, shape...), nil
	}
	lists, err := repeatLists(forEach, permutations.Bool())
	if err != nil {
		return value.Null, err
	}
	count := countCopies(lists, permutations.Bool())
	if count*template.Size() > value.MaxSize {
		return value.Null, tooLarge()
	}
	if template.IsUnknown() {
		// A template that is nothing but an unknown is bound to hold placeholders.
		template = value.Unknown(template.Kind(), "").SecretIf(template.HasSecret() || forEach.HasSecret())
	}
	c := copier{at: call.At, forEach: forEach, items: make([]value.Value, len(lists))}
	copies := make([]value.Value, count)
	for n := range copies {
		// The last list turns fastest.
		for i, rest := len(lists)-1, n; i >= 0; i-- {
			if c.items[i] = lists[i][rest%len(lists[i])]; permutations.Bool() {
				rest /= len(lists[i])
			}
		}
		if copies[n] = c.copy(template); c.err != nil {
			return value.Null, c.err
		}
	}
	return value.List(copies...).SecretIf(slices.ContainsFunc(shape, value.Value.IsSecret)), nil
}

// repeatLists returns the items for each key of forEach.
func repeatLists(forEach value.Value, permutations bool) ([][]value.Value, error) {
	if forEach.Len() == 0 {
		return nil, function.Errorf(0, "for_each is empty").WithHint("give it a placeholder with a list of items")
	}
	var lists [][]value.Value
	length := -1
	for key, list := range forEach.All() {
		switch kind := list.Kind(); {
		case kind == mapKind && permutations:
			list = value.Strings(list.Keys()).SecretIf(list.IsSecret())
		case kind == nullKind:
		case kind != listKind:
			return nil, function.Errorf(0, "the items for %s must be a list, not %s", keyOf(forEach, key), kind).
				WithHint("put them in brackets")
		case !permutations && length >= 0 && list.Len() != length:
			return nil, function.Errorf(0, "without permutations, the lists in for_each must be of one length").
				WithHint("give %s as many items as the list before it", keyOf(forEach, key))
		default:
			length = list.Len()
		}
		lists = append(lists, list.Items())
	}
	return lists, nil
}

// countCopies stops counting at the size limit.
func countCopies(lists [][]value.Value, permutations bool) int {
	count := len(lists[0])
	for _, list := range lists[1:] {
		if permutations {
			count = min(count*len(list), value.MaxSize)
		} else {
			count = min(count, len(list))
		}
	}
	return count
}

// copier fills in copies of a template. After its first error it does nothing.
type copier struct {
	at      source.Range
	forEach value.Value
	// items holds the current item for each key of forEach.
	items []value.Value
	size  int
	err   error
}

func (c *copier) copy(template value.Value) value.Value {
	switch {
	case template.IsUnknown():
		return template
	case template.Kind() == stringKind:
		return c.copyText(template)
	case template.Kind() != mapKind:
		return template.MapItems(c.copy)
	}
	entries := make([]value.Entry, 0, template.Len())
	unknown, secret := false, template.IsSecret()
	for key, item := range template.All() {
		filled := c.copyText(value.String(key))
		unknown, secret = unknown || filled.HasUnknown(), secret || filled.HasSecret()
		entries = append(entries, value.Entry{Key: filled.Text(), Value: c.copy(item)})
	}
	if unknown {
		return value.Unknown(mapKind, "").SecretIf(secret)
	}
	return value.Map(entries...).SecretIf(secret)
}

// copyText replaces one key after another, so a key also matches in the items
// of the keys before it.
func (c *copier) copyText(text value.Value) value.Value {
	for i, key := range c.forEach.Keys() {
		switch item := c.items[i]; {
		case c.err != nil:
			return text
		case !mayBe(item, stringKind):
			c.err = function.Errorf(0, "each item for %s must be a string, not %s", keyOf(c.forEach, key), item.Kind()).
				WithHint("put it in quotes, or use [for x in items: ...], which takes any value")
		default:
			text, c.err = c.replaceAll(text, key, value.Str(item))
		}
	}
	if c.size += text.Size(); c.size > value.MaxSize {
		c.err = tooLarge()
	}
	return text
}

// replaceAll is Python's replace, in which an empty key matches around each character.
func (c *copier) replaceAll(text value.Value, key string, item value.Value) (value.Value, error) {
	known := flat(text)
	switch count := strings.Count(known, key); {
	case count == 0:
		return text, nil
	case key == "" && text.HasUnknown():
		return value.Unknown(stringKind, "").SecretIf(text.HasSecret() || item.HasSecret()), nil
	case len(known)+count*(item.Size()-itemSize-len(item.Spans())-len(key)) > value.MaxSize:
		return value.Null, tooLarge()
	}
	out := builder{at: c.at, hidden: key == "" && text.HasSecret()}
	e := edit(&out, text)
	for from := 0; from <= len(known); {
		skipped := strings.Index(known[from:], key)
		if skipped < 0 {
			break
		}
		e.replace(from+skipped, from+skipped+len(key), item.Spans()...)
		if from += skipped + len(key); key == "" {
			_, width := utf8.DecodeRuneInString(known[from:])
			from += max(width, 1)
		}
	}
	e.finish()
	return out.result()
}
