// Package value is the data that templates compute with.
//
// A value may be unknown until deploy, yet keeps its kind. A string is a run of
// spans, each known or unknown, secret or not, and each remembering its source,
// so that boot data can be checked offline, blamed on a line and shown without
// its secrets. Values are immutable, and so are the slices that they hand out.
package value

import "math"

// Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	NullKind Kind = iota
	BoolKind
	NumberKind
	StringKind
	ListKind
	MapKind
	// AnyKind belongs to an unknown whose type is unknown too.
	AnyKind
	// HandleKind stands for a resource, group or module inside the evaluator.
	// It never reaches a driver or an output.
	HandleKind
)

// String names the kind with its article, for use in a sentence.
func (k Kind) String() string {
	return [...]string{"null", "a bool", "a number", "a string", "a list", "a map", "any value", "a resource"}[k]
}

// IsScalar reports whether k is a string, a number or a bool.
func (k Kind) IsScalar() bool { return k == StringKind || k == NumberKind || k == BoolKind }

type flags uint8

const (
	// unknown and secret describe the value as a whole.
	unknown flags = 1 << iota
	secret
	// The has flags also cover everything inside it, so that asking is free.
	hasUnknown
	hasSecret
	hasHandle
	isFloat

	inherited = hasUnknown | hasSecret | hasHandle
)

// Value is one value. The zero Value is null.
type Value struct {
	kind  Kind
	flags flags
	depth uint16
	// bits is a bool, an int64, a float64 or a handle, or else the Size.
	bits uint64
	body *body
}

// body is kept small, since a large stack has millions.
type body struct {
	// spans are those of a string. For any other unknown, one holds the label.
	spans []Span
	items []Value
	// layout is set for a known map.
	layout *layout
}

// layout is the keys of a map, which maps that are alike can share.
type layout struct {
	keys  []string
	index map[string]int
}

// Null is the absence of a value.
var Null Value

// Bool returns true or false.
func Bool(b bool) Value {
	if b {
		return Value{kind: BoolKind, bits: 1}
	}
	return Value{kind: BoolKind}
}

// Int returns an exact integer.
func Int(n int64) Value { return Value{kind: NumberKind, bits: uint64(n)} }

// Float returns a number that prints with a fraction, as 1.0 does in Heat.
func Float(f float64) Value {
	return Value{kind: NumberKind, flags: isFloat, bits: math.Float64bits(f)}
}

// Handle returns a reference that only its maker can interpret.
func Handle(id int) Value { return Value{kind: HandleKind, flags: hasHandle, bits: uint64(id)} }

// Unknown returns a value that only the deploy will tell. The label says what
// it stands for, such as "net.id"; two unknowns with one label are the same
// value. A value computed from unknowns has no label.
func Unknown(kind Kind, label string) Value {
	if kind == StringKind {
		return Spans(Span{Text: label, Unknown: true})
	}
	return Value{kind: kind, flags: unknown | hasUnknown, body: &body{spans: []Span{{Text: label}}}}
}

// Kind returns the type of v, known or not.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is known to be null.
func (v Value) IsNull() bool { return v.kind == NullKind }

// IsUnknown reports whether nothing of v is known but perhaps its kind. Such a
// value may yet turn out to be null.
func (v Value) IsUnknown() bool { return v.flags&unknown != 0 }

// HasUnknown reports whether v, or any span or item in it, is unknown.
func (v Value) HasUnknown() bool { return v.flags&hasUnknown != 0 }

// HasHandle reports whether v is or holds a handle.
func (v Value) HasHandle() bool { return v.flags&hasHandle != 0 }

// Label returns what an unknown stands for, or "".
func (v Value) Label() string {
	if !v.IsUnknown() {
		return ""
	}
	return v.body.spans[0].Text
}

// Bool reports whether v is true.
func (v Value) Bool() bool { return v.kind == BoolKind && v.bits == 1 }

// IsInt reports whether v is a known integer.
func (v Value) IsInt() bool { return v.kind == NumberKind && v.flags&(isFloat|unknown) == 0 }

// Int returns a number, less any fraction. Anything else gives 0.
func (v Value) Int() int64 {
	if v.IsInt() {
		return int64(v.bits)
	}
	return int64(v.Float())
}

// Float returns a number. Anything else gives 0.
func (v Value) Float() float64 {
	switch {
	case v.IsInt():
		return float64(int64(v.bits))
	case v.flags&isFloat != 0:
		return math.Float64frombits(v.bits)
	}
	return 0
}

// HandleID returns the number that a handle was made with.
func (v Value) HandleID() int { return int(v.bits) }

// Size is about the number of bytes that v takes when written out. Parts that
// are shared count each time, so a limit on it stops values that double.
func (v Value) Size() int {
	const scalarSize = 8
	if v.body == nil {
		return scalarSize
	}
	return scalarSize + int(v.bits)
}

// Depth is how many lists and maps lie one inside another in v.
func (v Value) Depth() int { return int(v.depth) }

// Limits on any one value. Whatever makes a value larger than its inputs
// checks them, before it spends the memory where it can.
const (
	MaxSize  = 64 << 20
	MaxDepth = 200
)
