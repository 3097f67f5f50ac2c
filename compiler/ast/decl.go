// Package ast is the tree that every front end produces. KDSL and Heat
// templates both lower to it, each with ranges in its own source, so there is
// one checker, one evaluator and one printer.
package ast

import "github.com/stackc/stackc/compiler/source"

// Node is anything with a place in the source.
type Node interface {
	Range() source.Range
}

// Pos gives a node its place.
type Pos struct{ At source.Range }

// Range returns the source of the whole node.
func (p Pos) Range() source.Range { return p.At }

// Trivia is what stands around a declaration, attribute, item or argument and
// matters only to the printer. A comment includes its #.
type Trivia struct {
	// BlankBefore is set if an empty line precedes the node and its comments.
	BlankBefore bool
	// Before holds the comment lines above the node; "" is an empty line.
	Before []string
	// After is the comment at the end of the node's last line.
	After string
}

// Inside is the printer's record of a pair of brackets.
type Inside struct {
	// Broken is set if the items stand one to a line even where they would fit on one.
	Broken bool
	// Opening is the comment on the line of the opening bracket.
	Opening string
	// Closing holds the comment lines between the last item and the closing bracket.
	Closing []string
}

// Name is a name where it is declared or used, without any backticks.
type Name struct {
	Pos
	Text string
}

// File is one template.
type File struct {
	Source *source.File
	Decls  []Decl
	// Closing holds the comment lines after the last declaration.
	Closing []string
	// Incomplete is set if an error cost the tree a declaration, so that a name
	// which is missing from it may not be missing from the source.
	Incomplete bool
}

// Decl is a top-level declaration: *Attribute (the description), *Param, *Let,
// *Resource or *Output.
type Decl interface {
	Node
	decl()
}

// Body is what stands between the braces of a declaration.
type Body struct {
	Inside
	// Items are *Attribute, and in a param also *Constraint.
	Items []Item
	// Incomplete is set if an error cost the body an item.
	Incomplete bool
}

// Item is an *Attribute or a *Constraint.
type Item interface {
	Node
	item()
}

// Attribute is name = value. With IsSetting it is @name = value.
type Attribute struct {
	Pos
	Trivia
	Name      Name
	IsSetting bool
	Value     Expr
}

// Constraint is: constraint range(1, 12) "message".
type Constraint struct {
	Pos
	Trivia
	Rule *Call
	// Message is nil if the constraint has none of its own.
	Message *String
}

// Param is: param name: type { ... }.
type Param struct {
	Pos
	Trivia
	Name Name
	// Type is string, number, bool, list or json.
	Type Name
	Body Body
}

// Let is: let name = value.
type Let struct {
	Pos
	Trivia
	Name  Name
	Value Expr
}

// ResourceKind is the keyword of a Resource.
type ResourceKind uint8

// The keywords that declare a Resource.
const (
	Single ResourceKind = iota
	Group
	Lookup
)

func (k ResourceKind) String() string {
	return [...]string{"resource", "group", "lookup"}[k]
}

// Resource is a resource, group or lookup: resource name: Type { ... }.
type Resource struct {
	Pos
	Trivia
	Kind ResourceKind
	Name Name
	// Type is a type's name or, with IsModule, a path from this file's folder.
	Type     Name
	IsModule bool
	// ComputedType, if set, stands in place of Type: group g: (param.kind) { ... }.
	ComputedType *Paren
	Body         Body
}

// Output is: output name { value = ... }.
type Output struct {
	Pos
	Trivia
	Name Name
	Body Body
}

func (*Attribute) decl() {}
func (*Param) decl()     {}
func (*Let) decl()       {}
func (*Resource) decl()  {}
func (*Output) decl()    {}

func (*Attribute) item()  {}
func (*Constraint) item() {}

// Attribute returns the body's attribute of that name, or nil.
func (b *Body) Attribute(name string) *Attribute { return b.find(name, false) }

// Setting returns the body's @name, or nil.
func (b *Body) Setting(name string) *Attribute { return b.find(name, true) }

func (b *Body) find(name string, isSetting bool) *Attribute {
	for _, item := range b.Items {
		if attr, ok := item.(*Attribute); ok && attr.Name.Text == name && attr.IsSetting == isSetting {
			return attr
		}
	}
	return nil
}
