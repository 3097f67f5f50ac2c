package driver

import (
	"context"
	"strings"
)

// Brander is a Driver that can put a marker on an object that something else made.
type Brander interface {
	// Brand gives the object object.Marker, unless it has a marker, and alters nothing
	// else. It returns the id that the object goes by from then on, or "" if it has
	// no place for a marker. Until that id is recorded, the old one must still work.
	Brand(ctx context.Context, object Object) (id string, _ error)
}

// Matcher is a Driver with objects that Brand cannot mark, and of which there can be no two alike.
type Matcher interface {
	// Match returns the id of the object that object.Inputs describe, if there is
	// one, and of the object that it is part of. among is what List has given.
	Match(ctx context.Context, object Object, among []Observation) (id, owner string, _ error)
}

// latePrefix starts the token of an object that was taken over. No other token has a hyphen.
const latePrefix = "late-"

// Late returns the marker for an object that exists already. Whoever finds it knows
// that the object lacks the other traces of a create, and needs a Heir.
func (m Marker) Late() Marker {
	m.Token = latePrefix + m.Token[min(len(latePrefix), len(m.Token)):] // no longer, as it must fit
	return m
}

// IsLate reports whether a marker came from Late.
func (m Marker) IsLate() bool { return strings.HasPrefix(m.Token, latePrefix) }
