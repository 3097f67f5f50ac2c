// Package schema describes resource types: their properties and attributes,
// how each change is made, and what each must wait for. Schemas are data, one
// JSON file a type, and the checker, the planner and the reference all read
// that one source.
package schema

import (
	"maps"
	"slices"

	"github.com/stackc/stackc/compiler/constraint"
	"github.com/stackc/stackc/compiler/value"
)

// Type is one resource type.
type Type struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Role    Role   `json:"role"`
	// Extends names a type whose schema this one starts from. To a property that
	// it inherits, it can add only old spellings.
	Extends string `json:"extends"`
	// FoundBy says how an object is found again when the reply to its create is lost.
	FoundBy FoundBy `json:"found_by"`
	// Makes is the kind of thing, such as "neutron.security_group", that an object
	// is under its name. The cloud need not have that name before the deploy.
	Makes string `json:"makes"`
	// Standalone objects live outside the project that a stack is bound to, so
	// they need no login and tie the stack to no cloud.
	Standalone bool `json:"standalone"`

	Properties Properties `json:"properties"`
	// AnyProperty accepts properties that are not listed.
	AnyProperty bool `json:"any_property"`
	// Choices are the rules that span properties.
	Choices []Choice `json:"choices"`
	// Filters are the properties of a lookup. Without any, there is no lookup.
	Filters Properties `json:"filters"`

	// Attributes need not list id, which every type has.
	Attributes map[string]*Attribute `json:"attributes"`
	// AnyAttribute accepts attributes that are not listed.
	AnyAttribute bool `json:"any_attribute"`

	WaitsFor []Wait   `json:"waits_for"`
	Claims   []Claim  `json:"claims"`
	Follows  []Follow `json:"follows"`
	Parts    []Part   `json:"parts"`
	// StandsOn lists the paths that name what an object cannot work without.
	StandsOn []string `json:"stands_on"`
}

// Role says what becomes of a resource of the type.
type Role string

// The roles.
const (
	// CheckedOnly types validate and port, but have no driver.
	CheckedOnly Role = ""
	// Deployed types have a driver.
	Deployed Role = "deployed"
	// Nothing is never created, and each of its attributes is null.
	Nothing Role = "nothing"
	// Constant is never created. Its attribute value is its property value,
	// converted to the param type that its property type names, if any.
	Constant Role = "constant"
	// Config is never created. Its attribute config is text made from its inputs,
	// which a property that TakesConfig gets in place of its id.
	Config Role = "config"
)

// FoundBy is a way to find an object whose id was never recorded.
type FoundBy string

// The ways to find an object again.
const (
	// InState objects exist only in the state, so none can be lost.
	InState FoundBy = ""
	// ByMarker objects carry the marker that was sent with their create.
	ByMarker FoundBy = "marker"
	// ByNewID objects carry no marker. The ids that share the object's natural
	// key are recorded before the create, and the one new id is the object.
	ByNewID FoundBy = "new-id"
)

// DataType is the type of a property or an attribute.
type DataType string

// The data types.
const (
	Any     DataType = ""
	String  DataType = "string"
	Integer DataType = "integer"
	Number  DataType = "number"
	Bool    DataType = "bool"
	List    DataType = "list"
	Map     DataType = "map"
)

// Kind returns the kind of the values of d.
func (d DataType) Kind() value.Kind {
	switch d {
	case String:
		return value.StringKind
	case Integer, Number:
		return value.NumberKind
	case Bool:
		return value.BoolKind
	case List:
		return value.ListKind
	case Map:
		return value.MapKind
	}
	return value.AnyKind
}

// Properties are properties by name.
type Properties map[string]*Property

// Names returns the current spellings, sorted.
func (p Properties) Names() []string { return slices.Sorted(maps.Keys(p)) }

// Find returns the property that has or had that name, with its current name.
func (p Properties) Find(name string) (string, *Property) {
	if property, ok := p[name]; ok {
		return name, property
	}
	for current, property := range p {
		if slices.Contains(property.Was, name) {
			return current, property
		}
	}
	return name, nil
}

// Property is a property, or a field or item of one.
type Property struct {
	Type     DataType    `json:"type"`
	Summary  string      `json:"summary"`
	Required bool        `json:"required"`
	Default  value.Value `json:"default"`
	// Null is what an explicit null stands for. Without it, null means not set.
	Null        value.Value             `json:"null"`
	Constraints []constraint.Constraint `json:"constraints"`
	// Unset is a value, such as false or [], that asks for the same as leaving the property out.
	Unset value.Value `json:"unset"`
	// Items describes each item of a list, or each value of a map without Fields.
	Items *Property `json:"items"`
	// Fields lists the only keys that a map may have.
	Fields  Properties `json:"fields"`
	Choices []Choice   `json:"choices"`
	// Was lists old spellings, which still work.
	Was []string `json:"was"`
	// Secret makes the value secret however it was written.
	Secret bool `json:"secret"`
	// Boot is set if the value is boot data.
	Boot *Boot `json:"boot"`
	// TakesConfig lets the value be the id of a resource whose role is Config.
	TakesConfig bool `json:"takes_config"`

	// Change says how a new value reaches a running object, unless Policy does.
	Change Change  `json:"change"`
	Policy *Policy `json:"policy"`
	// Unsent marks what the driver does not send. Any value but an empty one,
	// the default or one of SentValues is reported before a deploy.
	Unsent     bool          `json:"unsent"`
	SentValues []value.Value `json:"sent_values"`
}

// Change is a way to give a running object a new value of a property.
type Change string

// The ways to make a change.
const (
	Replace Change = ""
	Update  Change = "update"
	Resize  Change = "resize"
	Rebuild Change = "rebuild"
	// Ignore records the new value and sends nothing.
	Ignore Change = "ignore"
	// Forbid refuses the change.
	Forbid Change = "forbid"
)

// Policy lets the template choose the Change through another property. A value
// that is not in Changes means Replace.
type Policy struct {
	Property string            `json:"property"`
	Changes  map[string]Change `json:"changes"`
}

// ChangeFor returns how a change of p is made for an object with these inputs.
func (p *Property) ChangeFor(inputs value.Value) Change {
	if p.Policy == nil {
		return p.Change
	}
	return p.Policy.Changes[inputs.Get(p.Policy.Property).Text()]
}

// Choice limits how many of some sibling properties are set. A name may be a
// dotted path, as for Select.
type Choice struct {
	Of []string `json:"of"`
	// AtLeastOne and AtMostOne together mean exactly one.
	AtLeastOne bool `json:"at_least_one"`
	AtMostOne  bool `json:"at_most_one"`
}

// Attribute is something that can be read from an object, or a part of that.
type Attribute struct {
	Type    DataType `json:"type"`
	Summary string   `json:"summary"`
	// Items describes each item of a list or each value of a map.
	Items  *Attribute `json:"items"`
	Secret bool       `json:"secret"`
	// NeverEmpty promises a string that, like an id, is neither "" nor null.
	NeverEmpty bool `json:"never_empty"`
	// Nullable marks a string that a sound object may lack.
	Nullable bool `json:"nullable"`
	// ChangesWith lists the properties whose change in place may alter it. It
	// survives any other change short of a replacement; "*" stands for all.
	ChangesWith []string `json:"changes_with"`
	// OnDemand marks what is bulky or costs a request of its own. It is fetched
	// only if the template reads it, and never stored.
	OnDemand bool `json:"on_demand"`
}

// ID is the name of the attribute that Heat's get_resource gives.
const ID = "id"

var (
	idAttribute  = &Attribute{Type: String}
	anyAttribute = &Attribute{}
)

// Attribute returns the attribute of that name, or nil.
func (t *Type) Attribute(name string) *Attribute {
	switch attribute, ok := t.Attributes[name]; {
	case ok:
		return attribute
	case name == ID:
		return idAttribute
	case t.AnyAttribute:
		return anyAttribute
	}
	return nil
}

// AttributeNames returns the names of the attributes, sorted, id included.
func (t *Type) AttributeNames() []string {
	names := append(slices.Collect(maps.Keys(t.Attributes)), ID)
	slices.Sort(names)
	return slices.Compact(names)
}

// Wait is an edge that templates do not write: a server on a network must wait
// for that network's subnets.
type Wait struct {
	// Type is the type that is waited for.
	Type string `json:"type"`
	// Mine leads to a value in this resource's inputs. Each path but the last
	// must give the id of another resource, in whose inputs the next starts.
	Mine []string `json:"mine"`
	// Theirs is the path at which a resource of Type must have that same value.
	// Without it, a value at Mine means waiting for every one in the module.
	Theirs string `json:"theirs"`
	// Anywhere, without Theirs, means waiting for every one in the stack instead,
	// but for those that would close a cycle.
	Anywhere bool `json:"anywhere"`
}

// Claim is something that only one object can hold at a time, such as a port.
type Claim struct {
	// What names the thing held, for messages. Claims conflict across types if
	// they agree in What and in every value.
	What string `json:"what"`
	// Each is the list whose every item makes a claim. Without it the object makes one.
	Each string `json:"each"`
	// Paths lead from the item or object to the values that identify the thing.
	// Nothing is claimed if one of them is not set. Where one gives several
	// values, each makes a claim of its own.
	Paths []string `json:"paths"`
	// Also lists properties of the item or object that tell such things apart, set or not.
	Also []string `json:"also"`
	// HandedOver is set if the driver's create takes the thing from the object that
	// it replaces, and gives it back if it fails. That one need not be deleted first.
	HandedOver bool `json:"handed_over"`
}
