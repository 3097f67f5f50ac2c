// Package state remembers what a stack has made, so that nothing is lost or
// built twice however a run ends.
//
// A Stack is the model. It is kept as checksummed records (format.go) in a
// Store, which sees only bytes; Folder is the Store on a local disk, and package
// postgres has the one that a team shares.
package state

import (
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// Phase is an object's place in the life of its address.
type Phase string

// The phases. An address has at most one Current object.
const (
	// Pending objects have been asked for and have not been seen ready.
	Pending Phase = "pending"
	// Current objects are the ones that the template's addresses stand for.
	Current Phase = "current"
	// Deposed objects have been replaced, or their delete has begun.
	Deposed Phase = "deposed"
)

// Object is the record of one object. Its slices and maps are never changed in place.
type Object struct {
	// Marker.Token identifies the record.
	Marker  driver.Marker
	Address graph.Address
	Type    string
	FoundBy schema.FoundBy
	Phase   Phase
	// ID is empty while the create is in doubt.
	ID string
	// Name is the name that it has where the template gives none.
	Name string

	// Inputs are those last applied.
	Inputs Inputs
	// Changing lists the properties whose update began and was not seen to end.
	Changing []string
	// Tried has the driver.Change.Tried of each of those, masked.
	Tried value.Value
	// Note is the driver.Object.Note of those updates.
	Note string
	// Attributes are those last seen, less the ones fetched on demand.
	Attributes value.Value
	// Inherited is the driver.Object.Inherited of one that was taken over.
	Inherited value.Value
	// Claims are fingerprints of what only this object may hold.
	Claims []string
	// Needs lists what must outlive it: the tokens of objects and the ids of joins.
	Needs []string

	Protect bool
	Retain  bool
	Timeout time.Duration

	// Failed is set if it had failed or gone when last seen.
	Failed bool
	// Incomplete is set if its create failed part way, whatever the cloud says of it.
	Incomplete bool
	// Deleting is set on a Deposed object once a delete may have reached the cloud.
	Deleting bool
	// Recovered is set while Inputs are only what a recovery took them to be.
	Recovered bool
	// SentAt is when its create was last sent.
	SentAt time.Time
	// Resent is set if the create was sent again while in doubt, so a twin may appear.
	Resent bool
	// Key is the fingerprint of the natural key of an object found by
	// schema.ByNewID, and Before the fingerprints of the ids that had that key
	// before its create.
	Key    string
	Before []string
}

// Token identifies the object.
func (o Object) Token() string { return o.Marker.Token }

// InCloud reports whether the object lives outside the state.
func (o Object) InCloud() bool { return o.FoundBy != schema.InState }

// InDoubt reports whether it is unknown if the object was ever made.
func (o Object) InDoubt() bool { return o.InCloud() && o.ID == "" }

// MarkedID returns the ID, which is secret if it repeats a secret input.
func (o Object) MarkedID() value.Value {
	return value.String(o.ID).SecretIf(o.Attributes.Get(schema.ID).HasSecret())
}

// Ref returns the object as a driver takes it to read or delete it.
func (o Object) Ref() driver.Object {
	return driver.Object{Type: o.Type, Marker: o.Marker, ID: o.ID, Name: o.Name, Inherited: o.Inherited}
}

// Inputs are an object's properties, in a form that can be compared and shown
// but gives no secret away.
type Inputs struct {
	// Masked is the map of properties, with each secret masked.
	Masked value.Value
	// Fingerprints has an entry for each property that Masked does not give exactly.
	Fingerprints map[string]string
}

// Remnant is what is remembered of an object that the stack has let go of, so
// that its marker is understood if it is met again.
type Remnant struct {
	Token string
	Type  string
	// Retained is the fingerprint of its id, if it was left in the cloud on purpose.
	Retained string
	// Doubt is set if a create that carried the marker may yet take effect.
	Doubt bool
}

// Param is a param as the last deploy had it.
type Param struct {
	// Given is set if the value was supplied, and not the default.
	Given bool
	// Value is null if there is a Fingerprint, as there is for a hidden param.
	Value       value.Value
	Fingerprint string
}

// Output is an output as the last deploy left it.
type Output struct {
	Name        string
	Description string
	// Value has its secrets marked. It is unknown if no deploy has got that far.
	Value value.Value
	// Stale is set if the last deploy did not get that far, and Value is an earlier one's.
	Stale bool
}
