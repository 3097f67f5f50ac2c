package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// ParseJSON reads one JSON document, keeping the order of keys and the
// difference between 1 and 1.0. Its errors never quote the input.
func ParseJSON(data []byte) (Value, error) {
	r := jsonReaders.Get().(*jsonReader)
	defer r.release()
	r.decoder.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	v, err := r.value(0)
	if err == nil {
		if _, err = r.decoder.ReadToken(); errors.Is(err, io.EOF) {
			return v, nil
		}
	}
	if errors.Is(err, errTooDeep) || errors.Is(err, ErrNumberRange) {
		return Null, err
	}
	offset := r.decoder.InputOffset()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = fault.ByteOffset
	}
	return Null, fmt.Errorf("it is not valid JSON (at byte %d)", offset+1)
}

var errTooDeep = fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)

// The objects of a cloud's list, like the records of a stack, have the same keys
// and many of the same strings. Sharing those saves most of their memory.
const (
	maxShared       = 4096
	maxSharedLength = 64
)

type jsonReader struct {
	decoder jsontext.Decoder
	// entries holds the parts of the lists and maps that are still open.
	entries []Entry
	// strings are by their quoted form.
	strings map[string]Value
	// layouts holds the latest of each outline.
	layouts map[outline]*layout
}

// outline tells most layouts apart.
type outline struct {
	first, last string
	keys        int
}

var jsonReaders = sync.Pool{New: func() any {
	return &jsonReader{strings: map[string]Value{}, layouts: map[outline]*layout{}}
}}

func (r *jsonReader) release() {
	r.decoder.Reset(&bytes.Buffer{})
	clear(r.entries)
	r.entries = r.entries[:0]
	jsonReaders.Put(r)
}

func (r *jsonReader) value(depth int) (Value, error) {
	kind := r.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		if depth == MaxDepth {
			return Null, errTooDeep
		}
		return r.collection(kind == '{', depth+1)
	}
	raw, err := r.decoder.ReadValue()
	switch {
	case err != nil || kind == 'n':
		return Null, err
	case kind == '0':
		return ParseNumber(string(raw))
	case kind == '"':
		return r.string(raw), nil
	}
	return Bool(kind == 't'), nil
}

func (r *jsonReader) string(quoted []byte) Value {
	v, ok := r.strings[string(quoted)]
	if !ok {
		text, _ := jsontext.AppendUnquote(make([]byte, 0, maxSharedLength), quoted) // it replaces what is not UTF-8
		if v = String(string(text)); len(quoted) <= maxSharedLength {
			share(r.strings, string(quoted), v)
		}
	}
	return v
}

func share[K comparable, V any](shared map[K]V, key K, v V) {
	if len(shared) == maxShared {
		clear(shared)
	}
	shared[key] = v
}

func (r *jsonReader) collection(isMap bool, depth int) (_ Value, err error) {
	_, _ = r.decoder.ReadToken() // the bracket that has been seen
	start := len(r.entries)
	for kind := r.decoder.PeekKind(); kind != '}' && kind != ']'; kind = r.decoder.PeekKind() {
		var key, item Value
		if isMap {
			key, err = r.value(depth)
		}
		if err == nil {
			item, err = r.value(depth)
		}
		if err != nil {
			return Null, err
		}
		r.entries = append(r.entries, Entry{key.Text(), item})
	}
	entries := r.entries[start:]
	defer clear(entries)
	r.entries = r.entries[:start]
	if _, err = r.decoder.ReadToken(); !isMap {
		return List(itemsOf(entries)...), err
	}
	return r.mapOf(entries), err
}

func (r *jsonReader) mapOf(entries []Entry) Value {
	var o outline
	if n := len(entries); n > 0 {
		o = outline{entries[0].Key, entries[n-1].Key, n}
	}
	if l := r.layouts[o]; l != nil && slices.EqualFunc(l.keys, entries, func(key string, e Entry) bool { return key == e.Key }) {
		return collection(MapKind, &body{items: itemsOf(entries), layout: l})
	}
	v := Map(entries...)
	share(r.layouts, o, v.body.layout)
	return v
}

func itemsOf(entries []Entry) []Value {
	items := make([]Value, len(entries))
	for i, entry := range entries {
		items[i] = entry.Value
	}
	return items
}
