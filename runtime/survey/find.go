package survey

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/secret"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/watch"
)

// Find returns the object that a create in doubt made, or an observation with no
// ID. taken holds the ids that belong to other records.
func Find(stack *state.Stack, listing *watch.Listing, o state.Object, taken map[string]bool) (driver.Observation, error) {
	found := candidates(stack, listing, o, taken)
	switch {
	case len(found) == 0:
		return driver.Observation{}, nil
	case len(found) > 1 && o.FoundBy == schema.ByNewID:
		return driver.Observation{}, fmt.Errorf("the answer to its create was lost, and it could be any of %s, "+
			"which all appeared since; delete those that nothing uses, and run this again", joinIDs(found))
	}
	// Of twins, keep one that works.
	return found[max(0, slices.IndexFunc(found, func(seen driver.Observation) bool { return seen.Status != driver.Failed }))], nil
}

// Identified returns o with the id that its create turned out to give, if any.
func Identified(o state.Object, seen driver.Observation) state.Object {
	if o.ID = seen.ID; o.ID != "" {
		// An id that is the natural key repeats an input.
		secret := len(o.Inputs.Fingerprints) > 0 && strings.Contains(seen.Key, o.ID)
		o.Attributes = o.Attributes.With(schema.ID, value.String(o.ID).SecretIf(secret))
	}
	return o
}

func candidates(stack *state.Stack, listing *watch.Listing, o state.Object, taken map[string]bool) []driver.Observation {
	if o.FoundBy == schema.ByMarker {
		return listing.ByToken(o.Token())
	}
	var found []driver.Observation
	for _, seen := range listing.All {
		wasThere := func(fingerprint string) bool { return stack.Matches(fingerprint, value.String(seen.ID)) }
		if !taken[seen.ID] && stack.Matches(o.Key, value.String(seen.Key)) && !slices.ContainsFunc(o.Before, wasThere) {
			found = append(found, seen)
		}
	}
	return found
}

func joinIDs(objects []driver.Observation) string {
	ids := make([]string, len(objects))
	for i, seen := range objects {
		ids[i] = seen.ID
	}
	return strings.Join(ids, ", ")
}

// Kinship is how an object that no record names is related to the stack.
type Kinship uint8

// The kinships.
const (
	// Twin is made by a create of this stack that was in doubt, and is not wanted.
	Twin Kinship = iota
	// Lookalike may be a twin, but nothing proves it: it has the natural key of an
	// object whose create was resent, or a copy of the marker of one whose was not.
	Lookalike
	// Unrecorded is made by this stack, yet the state has never heard of it.
	Unrecorded
	// OtherCopy belongs to a stack of the same name and another lineage. It is
	// looked for only while this one has nothing in the cloud.
	OtherCopy
)

// Stray is an object that has to do with the stack, and that no record names.
type Stray struct {
	Kinship Kinship
	// Object is enough of a record to delete it by. Its Address is the original's,
	// or else the one in its marker.
	Object state.Object
	Seen   driver.Observation
}

// Strays returns the strays of one type, each confirmed by a Get. objects are
// the stack's records, with the creates in doubt resolved.
func (s *Survey) Strays(typeName string, objects []state.Object) ([]Stray, error) {
	listing, err := s.List(typeName)
	if err != nil {
		return nil, err
	}
	taken, byToken := map[string]bool{}, map[string]*state.Object{}
	for i, o := range objects {
		if o.InCloud() {
			taken[o.ID], byToken[o.Token()] = true, &objects[i]
		}
	}
	var strays []Stray
	add := func(kinship Kinship, seen driver.Observation, original *state.Object) {
		o := state.Object{
			Marker: seen.Marker, Address: MarkedAddress(seen.Marker), Type: typeName, FoundBy: schema.ByMarker,
			Phase: state.Deposed, ID: seen.ID, Failed: seen.Status == driver.Failed,
		}
		if original != nil {
			o.Address = original.Address
		}
		strays = append(strays, Stray{Kinship: kinship, Object: HideID(o, s.stack.Secrets()), Seen: seen})
	}
	remnants := s.stack.Remnants()
	for _, seen := range listing.All {
		if taken[seen.ID] {
			continue
		}
		if kinship, ok := s.kinship(seen, byToken, remnants); ok {
			add(kinship, seen, byToken[seen.Marker.Token])
		}
	}
	for _, o := range objects {
		if o.Type == typeName && o.FoundBy == schema.ByNewID && o.Resent && !o.InDoubt() {
			for _, seen := range candidates(s.stack, listing, o, taken) {
				add(Lookalike, seen, &o)
			}
		}
	}
	return s.confirm(strays)
}

func (s *Survey) kinship(seen driver.Observation, objects map[string]*state.Object, remnants map[string]state.Remnant) (Kinship, bool) {
	original, recorded := objects[seen.Marker.Token]
	remnant, remembered := remnants[seen.Marker.Token]
	switch {
	case seen.Marker.Lineage != s.stack.Lineage():
		return OtherCopy, seen.Marker.Stack == s.stack.Name() && len(objects) == 0
	case recorded && original.InDoubt():
		return 0, false // it is the record's own object, landed late
	case recorded && original.Resent:
		return Twin, true
	case recorded:
		return Lookalike, true
	case remembered:
		return Twin, remnant.Doubt && !s.stack.Matches(remnant.Retained, value.String(seen.ID))
	}
	return Unrecorded, true
}

// HideID is for an object that is known only from the cloud. It makes the id secret
// if that repeats a secret, as it may where the id is the name.
func HideID(o state.Object, secrets *secret.Set) state.Object {
	if secrets.Scrub(o.ID) != o.ID {
		o.Attributes = value.Map().With(schema.ID, value.String(o.ID).Secret())
	}
	return o
}

// confirm drops the strays that a list shows only because it lags behind a delete.
func (s *Survey) confirm(strays []Stray) ([]Stray, error) {
	failures := make([]error, len(strays))
	Each(len(strays), func(i int) { strays[i].Seen, failures[i] = s.Get(strays[i].Object.Ref()) })
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(strays, func(stray Stray) bool { return stray.Seen.Status == driver.Gone }), nil
}

// MarkedAddress returns the address in a marker, which anyone may have written.
func MarkedAddress(marker driver.Marker) graph.Address {
	address, err := graph.Address{}.Parse(marker.Address)
	if err != nil {
		return graph.Address{}.Child("unknown")
	}
	return address
}
