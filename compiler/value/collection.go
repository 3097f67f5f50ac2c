package value

import (
	"iter"
	"math"
	"slices"
)

// indexedFrom is the number of keys from which a hash table beats a scan.
const indexedFrom = 12

// List returns a list, and takes the slice over.
func List(items ...Value) Value {
	return collection(ListKind, &body{items: items})
}

// Strings returns a list of known strings.
func Strings(texts []string) Value {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return List(items...)
}

// Entry is a key of a map with its value.
type Entry struct {
	Key   string
	Value Value
}

// Map returns a map that keeps its keys in order. A repeated key keeps its
// first place and its last value.
func Map(entries ...Entry) Value {
	l, items := &layout{keys: make([]string, 0, len(entries))}, make([]Value, 0, len(entries))
	if len(entries) >= indexedFrom {
		l.index = make(map[string]int, len(entries))
	}
	for _, entry := range entries {
		if i := l.find(entry.Key); i >= 0 {
			items[i] = entry.Value
			continue
		}
		if l.index != nil {
			l.index[entry.Key] = len(l.keys)
		}
		l.keys, items = append(l.keys, entry.Key), append(items, entry.Value)
	}
	return collection(MapKind, &body{items: items, layout: l})
}

func (l *layout) find(key string) int {
	if l.index == nil {
		return slices.Index(l.keys, key)
	}
	if i, ok := l.index[key]; ok {
		return i
	}
	return -1
}

func collection(kind Kind, b *body) Value {
	v := Value{kind: kind, body: b}
	for _, item := range b.items {
		v.flags |= item.flags & inherited
		v.depth = max(v.depth, item.depth)
		v.bits += uint64(item.Size())
	}
	for _, key := range v.Keys() {
		v.bits += uint64(len(key))
	}
	v.bits = min(v.bits, math.MaxInt32)
	v.depth++
	return v
}

// Items returns the items of a list or the values of a map. Anything else,
// and an unknown, gives nil.
func (v Value) Items() []Value {
	if v.body == nil {
		return nil
	}
	return v.body.items
}

// Len returns the number of Items.
func (v Value) Len() int { return len(v.Items()) }

// Keys returns the keys of a map in order. They are secret if v.IsSecret.
func (v Value) Keys() []string {
	if v.body == nil || v.body.layout == nil {
		return nil
	}
	return v.body.layout.keys
}

// Lookup returns the value that a map has for key.
func (v Value) Lookup(key string) (Value, bool) {
	if v.body != nil && v.body.layout != nil {
		if i := v.body.layout.find(key); i >= 0 {
			return v.body.items[i], true
		}
	}
	return Null, false
}

// Get returns the value that a map has for key, or null.
func (v Value) Get(key string) Value {
	item, _ := v.Lookup(key)
	return item
}

// All iterates over a map in order.
func (v Value) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i, key := range v.Keys() {
			if !yield(key, v.body.items[i]) {
				return
			}
		}
	}
}

// Entries returns a map's entries in a slice of the caller's own.
func (v Value) Entries() []Entry {
	entries := make([]Entry, 0, len(v.Keys()))
	for key, item := range v.All() {
		entries = append(entries, Entry{key, item})
	}
	return entries
}

// With returns a map like v in which key has the given value.
func (v Value) With(key string, item Value) Value {
	if i := slices.Index(v.Keys(), key); i >= 0 {
		items := slices.Clone(v.Items())
		items[i] = item
		return collection(MapKind, &body{items: items, layout: v.body.layout}).SecretIf(v.IsSecret())
	}
	return Map(append(v.Entries(), Entry{key, item})...).SecretIf(v.IsSecret())
}

// MapItems returns a list or map like v with change applied to each item.
// Anything else is returned as it is.
func (v Value) MapItems(change func(Value) Value) Value {
	if v.Len() == 0 {
		return v
	}
	changed := *v.body
	changed.items = make([]Value, v.Len())
	for i, item := range v.Items() {
		changed.items[i] = change(item)
	}
	result := collection(v.kind, &changed)
	if v.IsSecret() {
		result.flags |= secret | hasSecret
	}
	return result
}
