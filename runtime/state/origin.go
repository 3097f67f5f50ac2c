package state

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/stackc/stackc/compiler/graph"
)

// Origin is the Heat stack that a stack was adopted from.
type Origin struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Nested has the stack that Heat made for each group and module.
	Nested map[graph.Address]NestedStack `json:"nested,omitempty"`
	// Stamps has, by id, how that stack and each nested one stood when it was adopted.
	Stamps map[string]Stamp `json:"stamps,omitempty"`
	// Released is set once Heat has let go of the objects.
	Released bool `json:"released,omitempty"`
}

// Stamp tells whether a Heat stack has changed.
type Stamp struct {
	// Updated is Heat's time of its last update, if it has had one.
	Updated string `json:"updated,omitempty"`
	// Content is a Fingerprint of what a release leaves as it is.
	Content string `json:"content"`
}

// NestedStack is a stack inside an Origin.
type NestedStack struct {
	Name string `json:"name"`
	ID   string `json:"id"`
}

// Identities returns what the template and its modules knew themselves as in Heat.
func (o Origin) Identities() map[graph.Address]graph.Stack {
	identities := map[graph.Address]graph.Stack{{}: {Name: o.Name, ID: o.ID}}
	for address, nested := range o.Nested {
		identities[address] = graph.Stack{Name: nested.Name, ID: nested.ID}
	}
	return identities
}

// Origin returns where the stack was adopted from. Its ID is empty if it never
// was, or has been destroyed since.
func (s *Stack) Origin() Origin {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.origin
}

// SetOrigin records where the stack was adopted from.
func (e *Edit) SetOrigin(origin Origin) {
	e.s.origin = origin
	put(e.s, originKey, origin)
}

// SetLineage makes a stack with no objects carry on the one that had a lineage.
func (e *Edit) SetLineage(lineage string) {
	if e.s.header.Lineage != lineage {
		e.s.header.Lineage = lineage
		e.s.touch()
	}
}

// Draft changes a stack that came from Read, in memory alone, so that the result
// can be tried out before Commit stores it.
func (s *Stack) Draft(edit func(*Edit)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&Edit{s})
	s.last = nil // there is no write to wait for
}

// Commit locks a stack until Close, and stores all its drafts or none. It refuses
// if the store has had a write since Read.
func (s *Stack) Commit(ctx context.Context) error {
	store := s.keeper.store
	writer, err := store.Lock(ctx, s.Name())
	if err != nil {
		return err
	}
	_, stored, err := readVerified(ctx, store, s.Name())
	if err == nil && !reflect.DeepEqual(stored, s.found) { // a rekey or an import may keep the serial
		err = fmt.Errorf("%s has changed meanwhile, so nothing was stored; run this again", describe(store, s.Name()))
	}
	if err != nil {
		return errors.Join(err, writer.Close())
	}
	return s.saveDrafts(writer)
}

func (s *Stack) saveDrafts(writer Writer) error {
	s.mu.Lock()
	s.writer, s.last = writer, s.next
	s.mu.Unlock()
	return s.Save(func(*Edit) {})
}
