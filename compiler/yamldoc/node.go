// Package yamldoc reads YAML 1.1 and JSON as Heat does, into a tree in which
// every node knows its place in the file.
package yamldoc

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// Node is a scalar, a list or a map. An alias shares what its anchor holds. A
// nil Node stands for a key that is absent, and reads as null.
type Node struct {
	At source.Range
	// Scalar is the value of a node that is neither a list nor a map.
	Scalar value.Value
	Items  []*Node
	// Fields have their merge keys applied, and no key twice.
	Fields []Field
	// Line is the first line of the text of a literal block, and otherwise 0.
	Line int32
	// Flow is set for a list or a map in brackets.
	Flow bool

	kind value.Kind
	// size and depth count what lies behind an alias each time it is used.
	size, depth int
}

// Field is an entry of a map. Every key is text, as it is once the Heat client
// has sent the document as JSON.
type Field struct {
	Key   string
	KeyAt source.Range
	Value *Node
}

// At returns the source of the key together with its value.
func (f Field) At() source.Range {
	at := f.KeyAt
	at.End = max(at.End, f.Value.At.End)
	return at
}

// Kind returns the kind of value that n is.
func (n *Node) Kind() value.Kind {
	if n == nil {
		return value.NullKind
	}
	return n.kind
}

// IsNull reports whether n is null or absent.
func (n *Node) IsNull() bool { return n.Kind() == value.NullKind }

// Text returns the text of a string.
func (n *Node) Text() (text string, ok bool) {
	if n.Kind() != value.StringKind {
		return "", false
	}
	return n.Scalar.Text(), true
}

// Field returns the entry of a map that has that key.
func (n *Node) Field(key string) (Field, bool) {
	if n != nil {
		for _, field := range n.Fields {
			if field.Key == key {
				return field, true
			}
		}
	}
	return Field{}, false
}

// Get returns the value that a map has for key, or nil.
func (n *Node) Get(key string) *Node {
	field, _ := n.Field(key)
	return field.Value
}

// Value returns n as plain data.
func (n *Node) Value() value.Value {
	switch n.Kind() {
	case value.NullKind:
		return value.Null
	case value.ListKind:
		items := make([]value.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return value.List(items...)
	case value.MapKind:
		entries := make([]value.Entry, len(n.Fields))
		for i, field := range n.Fields {
			entries[i] = value.Entry{Key: field.Key, Value: field.Value.Value()}
		}
		return value.Map(entries...)
	}
	return n.Scalar
}

// Shape checks that nodes are what a kind of document needs them to be.
type Shape struct {
	Code     diag.Code
	Problems *diag.List
}

// Is reports whether n is of that kind. Anything else but null is an error, in
// which what names the node.
func (s Shape) Is(n *Node, kind value.Kind, what string) bool {
	if n.Kind() != kind && !n.IsNull() {
		d := s.Problems.Errorf(s.Code, n.At, "%s must be %s, not %s", what, kind, n.Kind())
		if text, _ := n.Text(); strings.Contains(text, ":"+noBreakSpace) || strings.HasPrefix(text, "-"+noBreakSpace) {
			d.WithHint("there is a no-break space here, which YAML takes for text; retype the spaces on this line")
		}
	}
	return n.Kind() == kind
}

// Fields returns the entries of a map. Null has none.
func (s Shape) Fields(n *Node, what string) []Field {
	if !s.Is(n, value.MapKind, what) {
		return nil
	}
	return n.Fields
}

// Only reports each key of a map that is not among keys, and whether all are.
func (s Shape) Only(n *Node, what string, keys ...string) bool {
	ok := n.IsNull() || n.Kind() == value.MapKind
	for _, field := range s.Fields(n, what) {
		if !slices.Contains(keys, field.Key) {
			s.Problems.Errorf(s.Code, field.KeyAt, "%s has no key %q", what, field.Key).
				WithHint("%s", diag.Suggest(field.Key, keys, "keys"))
			ok = false
		}
	}
	return ok
}
