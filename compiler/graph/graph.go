// Package graph is what a template compiles to: every resource with groups and
// modules expanded, and what each must wait for.
//
// A group or a module has one node that waits for all inside it, and what many
// resources read in common is gathered in a join node, so the number of edges
// grows with the size of the template and not with its square.
package graph

import (
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// Graph is a compiled stack. It has no cycle, and nothing changes it.
type Graph struct {
	Description string
	// Nodes holds every node after all that it depends on.
	Nodes []*Node
	// Params and Outputs are those of the top template, in source order.
	Params  []Param
	Outputs []Output
	// Requirements are the things that the template expects the cloud to have.
	Requirements []Requirement
	// Vacancies are the places from which the template may have taken objects away.
	Vacancies []Vacancy
	// ReadsProject is set if stack.project_id was read in making it.
	ReadsProject bool
	// Uncertain is set if a condition, a count or another setting was unknown, as
	// one can be that reads a param with no value.
	Uncertain bool
	// Begin starts a Pass.
	Begin func(Stack, Facts) Pass
}

// Kind says what a node stands for.
type Kind uint8

// The kinds of node. Only a Resource and a Lookup need anything done: any
// other is complete as soon as its dependencies are.
const (
	Resource Kind = iota
	Lookup
	// Inert is a resource that exists only in the template, such as OS::Heat::Value.
	Inert
	Group
	Module
	// Join gathers dependencies that several nodes share. It has no address.
	Join
)

// Node is one node of a Graph.
type Node struct {
	// Index is the node's place in Graph.Nodes.
	Index   int
	Kind    Kind
	Address Address
	// Range is the name in the declaration.
	Range source.Range
	Deps  []Edge

	// Parent is the Group or Module that the node is directly in, or nil.
	Parent *Node
	// Key is the node's key if Parent is a Group.
	Key string
	// Members are the nodes directly in a Group or a Module.
	Members []*Node

	// TypeName is the type as written, or the path of a module. A Group has its members'.
	TypeName string
	// Type is set for a Resource, a Lookup and an Inert node.
	Type *schema.Type
	// Written holds the properties as the template gives them.
	Written value.Value
	// Inputs holds them as a driver takes them: under their current names,
	// converted to their types and with defaults. A Pass fills in the unknowns.
	Inputs value.Value
	// Reads lists the attributes of this node that the template reads.
	Reads []string

	Settings Settings
}

// Edge says that a node cannot start until To is complete.
type Edge struct {
	To *Node
	// Range is the reference that made the edge. It is zero for the edges that
	// hold a group or a module together.
	Range source.Range
	// Implicit is set if the edge comes from the node's type.
	Implicit bool
	// Optional marks an implicit edge that crosses the border of a group or a
	// module, or that is only a precaution. It gives way rather than close a cycle.
	Optional bool
}

// Settings are a node's @ settings, with those that it inherits from the
// groups and modules around it.
type Settings struct {
	Protect bool
	// Retain leaves the object in the cloud when the stack lets go of it.
	Retain bool
	// ExternalID names an object that is read, and never created, changed or deleted.
	ExternalID string
	// IgnoreChanges lists properties, by current name, whose changes are not applied.
	IgnoreChanges []string
	// Timeout bounds each operation. Zero leaves it to the runtime.
	Timeout time.Duration
	// Was lists the addresses that the node may have had before it, or something
	// around it, was renamed.
	Was []Address
	// Metadata is Heat's resource metadata, or null.
	Metadata value.Value

	// Batch is how many members of a Group a disruptive change reaches at once.
	Batch int
	// Removed lists the keys that a Group must not use, now or later.
	Removed []string
}

// Vacancy is a declaration that is off, or a group. Its settings still speak for
// the objects that it has had, though no node stands for them any more.
type Vacancy struct {
	Address         Address
	Off             bool
	Protect, Retain bool
}

// Param is a param with its value.
type Param struct {
	Name  string
	Range source.Range
	// Value is secret if the param is hidden.
	Value     value.Value
	Hidden    bool
	Immutable bool
	// Given is set if the value is not the default but was supplied.
	Given bool
}

// Output is an output with its value.
type Output struct {
	Name        string
	Description string
	Value       value.Value
	// Err says why a Pass could not compute Value.
	Err error
}

// Requirement is a name or id that must lead to something in the cloud.
type Requirement struct {
	// Kind is the argument of exists, such as "nova.flavor".
	Kind string
	// Name is a known string that is not empty. It may be secret.
	Name  value.Value
	Range source.Range
	// Node is the resource that needs it, or nil for the constraint of a param.
	Node *Node
	// Message is the constraint's own message, if it has one.
	Message string
}

// Stack holds what a template reads as stack.name, stack.id and
// stack.project_id. An empty field is unknown.
type Stack struct{ Name, ID, ProjectID string }

// Facts gives the attributes of a Resource or a Lookup as a map. An attribute
// that is missing from it is unknown; if it is null, they all are.
type Facts func(*Node) value.Value

// Pass evaluates the template once more, with Facts in place of unknowns. It
// remembers what it computes, so Facts must be final for every dependency of a
// node before that node's Inputs are asked for. It is safe for concurrent use,
// and calls Facts only from within its own methods.
type Pass interface {
	// Inputs returns Node.Inputs for a Resource or a Lookup. The error is a diag.List.
	Inputs(*Node) (value.Value, error)
	// Outputs returns Graph.Outputs. Those that read unknowns hold unknowns.
	Outputs() []Output
}

// Membership is what the state remembers of a group.
type Membership struct {
	Members []Member
	// Removed is the group's Settings.Removed at the last deploy.
	Removed []string
}

// Member is a member that a group has had since the last deploy.
type Member struct {
	Key string
	// ID is the member's id in the cloud, if it is a single object.
	ID string
	// Failed members are the first to go when the group shrinks.
	Failed bool
}
