package driver

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// Cloud is everything that a stack is deployed to. Like a Driver, it is safe
// for concurrent use.
type Cloud interface {
	// Target logs in if need be and says where objects will be made.
	Target(ctx context.Context) (Target, error)
	// Driver returns the driver of a type, or why this cloud cannot have it.
	Driver(ctx context.Context, typeName string) (Driver, error)
	// Generator returns what stands in for the driver of a type that is found by
	// schema.InState, and nil for any other type.
	Generator(typeName string) Generator
	// Schema returns the schema of a recorded type, or nil.
	Schema(typeName string) *schema.Type
	// Exists checks a graph.Requirement. It passes a kind that it cannot check.
	Exists(ctx context.Context, kind string, name value.Value) error
	// Quotas says how much objects would need of each limited thing. It leaves
	// out what it cannot find out, and what is unlimited.
	Quotas(ctx context.Context, objects []Object) []Quota
}

// Target is what a stack's state is bound to.
type Target struct {
	// Cloud identifies the cloud: its identity endpoint, without an API version.
	Cloud     string
	ProjectID string
	Region    string
}

// Quota is one limit of the project.
type Quota struct {
	// What is a plural, such as "servers" or "cores".
	What        string
	Used, Limit int64
	// Needs has what each of the objects asked about would take, in their order.
	Needs []int64
}

// Object is a resource as the runtime presents it to a driver.
type Object struct {
	Type   string
	Marker Marker
	// ID is empty until the object has been created.
	ID string
	// Name is the name to give it where the template gives none.
	Name string
	// Inputs are its checked properties. They may hold unknowns only in Quotas,
	// Check and Drifted, and they are null in Get and Delete, which must work from the
	// ID alone.
	Inputs value.Value
	// Reads lists the attributes that the template reads.
	Reads []string
	// Recorded has the attributes in the state, for Create, Update and Drifted. A Driver
	// that is also a Generator finds here what it generated, which is durable
	// before the first create leaves.
	Recorded value.Value
	// Inherited is what a Heir noted when the object was taken over. It holds no secret.
	Inherited value.Value
	// Note is what the driver has noted during a change that has not ended, and SetNote
	// makes another durable. They are for Update and Listen, and hold no secret.
	Note    string
	SetNote func(string) error
}

// Status is how far along an object is.
type Status uint8

// The statuses.
const (
	// Busy objects are being built, changed or deleted.
	Busy Status = iota
	Ready
	// Failed objects exist, and must be deleted, but will never be Ready.
	Failed
	Gone
)

// Observation is what the cloud says of an object.
type Observation struct {
	ID     string
	Status Status
	// Detail is the cloud's own word for the status, such as BUILD, followed for
	// a Failed object by its reason.
	Detail string
	// RequestID is that of a Create, where the object can still fail afterwards.
	RequestID string
	// Marker is zero if the object has none.
	Marker Marker
	// Key is the natural key of an object that is found by schema.ByNewID.
	Key string
	// TakesAlong has the id of each schema.Part that a delete of the object would
	// delete too. It is nil, and not just empty, if the cloud does not say.
	TakesAlong []string
	// Attributes is a map that has at least id, unless the object is Busy or
	// Gone. Only Get must give those that are OnDemand, and only if they are read.
	Attributes value.Value
}

// Driver manages the objects of one type that live in a cloud.
type Driver interface {
	// Create sends one request that carries the marker, and returns as soon as
	// the id is known. If a later step fails, it returns the id with the error.
	Create(ctx context.Context, object Object) (Observation, error)
	// Get reads one object. That it is not there is the status Gone, not an error.
	Get(ctx context.Context, object Object) (Observation, error)
	// List reads, in as few requests as it can, every object of the type that
	// stackc may have made in this project. It may return others too, and that
	// an object is missing from it proves nothing.
	List(ctx context.Context) ([]Observation, error)
	// Delete asks for the object to go, and reports whether it is gone already.
	Delete(ctx context.Context, object Object) (gone bool, err error)
}

// Generator makes objects that live only in the state, or the secrets of one in a cloud.
type Generator interface {
	// Generate returns the attributes of a new object, with secrets marked.
	Generate(object Object) (value.Value, error)
}

// Keyer is a Driver whose type is found by schema.ByNewID.
type Keyer interface {
	// Key returns the Observation.Key that the object will have. It changes nothing,
	// but may look up the id of what the inputs name.
	Key(ctx context.Context, object Object) (string, error)
}

// Updater is a Driver whose type has properties that change in place.
type Updater interface {
	// Update makes the changes, to the values in object.Inputs. Sending it again
	// after a crash at any point must be safe. The runtime waits for the object
	// to be Ready afterwards; steps that need a wait between them use wait.
	Update(ctx context.Context, object Object, changes []Change, wait Wait) error
}

// Change is a property that must take a new value.
type Change struct {
	Property string
	How      schema.Change
	// Prior is the value last applied, with each secret in it masked.
	Prior value.Value
	// Tried is what unfinished updates have sent since, if the value is a map or a list.
	Tried value.Value
	// Scrub masks each secret that the stack has or had. It may be nil.
	Scrub func(string) string
}

// SentAmong returns those of an object's tags or keys that are the stack's to
// remove. One that Sent has only in masked form is returned as a secret.
func (c Change) SentAmong(present []value.Value) (own []value.Value) {
	sent := c.Sent()
	names := slices.Concat(sent.Items(), value.Strings(sent.Keys()).Items())
	wasSent := func(text string) bool {
		return slices.ContainsFunc(names, func(name value.Value) bool { return name.Text() == text })
	}
	// A recorded attribute is secret as a whole, so Scrub may hide more than Sent does.
	fits := func(text string) bool {
		return slices.ContainsFunc(names, func(name value.Value) bool {
			public := strings.Split(name.Text(), value.Mask)
			return len(public) > 1 && strings.HasPrefix(text, public[0]) && strings.HasSuffix(text, public[len(public)-1])
		})
	}
	allMasked := c.Prior.Text() == value.Mask
	for _, name := range present {
		if text := name.Text(); wasSent(text) {
			own = append(own, name)
		} else if c.Scrub != nil {
			if masked := c.Scrub(text); masked != text && (allMasked || wasSent(masked) || masked == value.Mask && fits(text)) {
				own = append(own, name.Secret())
			}
		}
	}
	return own
}

// Sent returns a map or a list with all that Prior and Tried have: whatever of
// it the object has is the stack's to remove.
func (c Change) Sent() value.Value {
	if c.Tried.Kind() == value.ListKind {
		added := slices.DeleteFunc(slices.Clone(c.Tried.Items()), func(item value.Value) bool {
			return slices.ContainsFunc(c.Prior.Items(), func(prior value.Value) bool { return value.Equal(prior, item) })
		})
		return value.List(slices.Concat(c.Prior.Items(), added)...)
	}
	sent := c.Prior
	for key, v := range c.Tried.All() {
		sent = sent.With(key, v)
	}
	return sent
}

// Wait returns once a Get of the object has given an observation that done
// accepts. It fails if the object fails or goes first.
type Wait func(ctx context.Context, done func(Observation) bool) (Observation, error)

// Drifter is a Driver that can tell when an object was edited behind its back.
type Drifter interface {
	// Drifted lists the properties in which seen differs from object.Inputs. It
	// judges only those that are set and known.
	Drifted(ctx context.Context, object Object, seen Observation) ([]string, error)
}

// Finder is a Driver whose type has a lookup.
type Finder interface {
	// Find returns the one object that the filters in object.Inputs select.
	Find(ctx context.Context, object Object) (Observation, error)
}

// Error is a request that failed.
type Error struct {
	Outcome Outcome
	// Message says what was asked and gives the cloud's own answer.
	Message   string
	RequestID string
	// RetryAfter is how long the cloud asked to be left alone, if it did.
	RetryAfter time.Duration
}

// Outcome is what became of a failed request.
type Outcome uint8

// The outcomes. Any error that is not an *Error counts as Refused, so a driver
// must return InDoubt even for a context that ended while a request was out.
const (
	// Refused requests changed nothing.
	Refused Outcome = iota
	// InDoubt requests may have taken effect.
	InDoubt
	// InUse requests changed nothing, but may succeed once other objects are gone.
	InUse
)

func (e *Error) Error() string {
	if e.RequestID == "" {
		return e.Message
	}
	return e.Message + " (request " + e.RequestID + ")"
}
