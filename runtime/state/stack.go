package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/secret"
)

// Stack is the state of one stack. It is safe for concurrent use.
type Stack struct {
	keeper keeper
	key    *dataKey
	// found is the header that Read met, and zero if it met none.
	found storedHeader

	mu       sync.Mutex
	header   storedHeader
	objects  map[string]Object
	joins    map[string][]string
	remnants map[string]Remnant
	removed  map[graph.Address][]string
	params   map[string]Param
	outputs  []Output
	traces   []secret.Trace
	origin   Origin
	journal
}

// Read returns a stack as it is now, even while a deploy changes it. One that
// does not exist is empty. key is the value of KeyVariable, and may be empty.
func Read(ctx context.Context, store Store, name, key string) (*Stack, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	s := &Stack{
		keeper:  newKeeper(store, key),
		key:     newDataKey(nil),
		header:  storedHeader{Format: formatVersion, Stack: name, Lineage: uuid.NewString()},
		objects: map[string]Object{}, joins: map[string][]string{}, remnants: map[string]Remnant{},
		params:  map[string]Param{},
		journal: journal{sums: map[string]uint64{}},
	}
	if s.keeper.given != "" {
		// A mistyped key must not wait to be noticed until the first secret is made.
		if _, _, err := s.keeper.load(nil); err != nil {
			return nil, err
		}
	}
	records, err := store.Read(ctx, name)
	if err == nil && records != nil {
		err = s.decode(records)
		s.found = s.header
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Open is Read for a run that changes the stack, which is locked until Close.
// Nothing is stored until something changes.
func Open(ctx context.Context, store Store, name, key string) (*Stack, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	writer, err := store.Lock(ctx, name)
	if err != nil {
		return nil, err
	}
	s, err := Read(ctx, store, name, key)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	s.attach(writer)
	return s, nil
}

// Name returns the stack's name.
func (s *Stack) Name() string { return s.header.Stack }

// Lineage tells this stack from any other of the same name. It is stack.id.
func (s *Stack) Lineage() string { return s.header.Lineage }

// MadeFrom returns where the template was that gave the stack its first objects, if that is known.
func (s *Stack) MadeFrom() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.header.MadeFrom
}

// NoteMadeFrom sets MadeFrom, which is stored only if something else changes.
func (s *Stack) NoteMadeFrom(place string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.header.MadeFrom = place
}

// Serial counts the writes.
func (s *Stack) Serial() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.header.Serial
}

// Exists reports whether the stack has ever been deployed. It still exists,
// with no objects, once it has been destroyed.
func (s *Stack) Exists() bool { return s.Serial() > 0 }

// Target returns what the stack is bound to. It is zero if it has never needed a cloud.
func (s *Stack) Target() driver.Target {
	s.mu.Lock()
	defer s.mu.Unlock()
	return driver.Target{Cloud: s.header.Cloud, ProjectID: s.header.Project, Region: s.header.Region}
}

// InCloud reports whether any object lives outside the state.
func (s *Stack) InCloud() bool { return s.Has(Object.InCloud) }

// Has reports whether any object matches. The test must not use the stack.
func (s *Stack) Has(matches func(Object) bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.objects {
		if matches(o) {
			return true
		}
	}
	return false
}

// Len returns the number of Objects, without copying and sorting them.
func (s *Stack) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.objects)
}

// CheckTarget refuses any other target than the one that the stack's objects are in.
func (s *Stack) CheckTarget(target driver.Target) error {
	bound := s.Target()
	if bound == target || !s.InCloud() {
		return nil
	}
	what, theirs, ours := "region", bound.Region, target.Region
	if bound.Cloud != target.Cloud {
		what, theirs, ours = "cloud", bound.Cloud, target.Cloud
	} else if bound.ProjectID != target.ProjectID {
		what, theirs, ours = "project", bound.ProjectID, target.ProjectID
	}
	return fmt.Errorf("stack %q is deployed in the %s %q, but these credentials are for the %s %q; "+
		"use the credentials it was deployed with, or name another stack with --stack", s.Name(), what, theirs, what, ours)
}

// Objects returns every object, in order of address and then of age.
func (s *Stack) Objects() []Object {
	s.mu.Lock()
	// Objects are large, so it is pointers that are sorted.
	order := make([]*Object, 0, len(s.objects))
	for _, o := range s.objects {
		order = append(order, &o)
	}
	s.mu.Unlock()
	slices.SortFunc(order, func(a, b *Object) int {
		if a.Address != b.Address {
			return a.Address.Compare(b.Address)
		}
		return cmp.Or(a.SentAt.Compare(b.SentAt), cmp.Compare(a.Token(), b.Token()))
	})
	objects := make([]Object, len(order))
	for i, o := range order {
		objects[i] = *o
	}
	return objects
}

// Object returns the object that has a token.
func (s *Stack) Object(token string) (Object, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, ok := s.objects[token]
	return o, ok
}

// Joins returns what each join needs, by its id.
func (s *Stack) Joins() map[string][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.joins)
}

// Remnants returns the remnants by token.
func (s *Stack) Remnants() map[string]Remnant {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.remnants)
}

// Params returns the params of the last deploy by name.
func (s *Stack) Params() map[string]Param {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.params)
}

// GivenParams returns the values that the last deploy was given, for
// --existing. Hidden ones are not stored, and are left out.
func (s *Stack) GivenParams() map[string]value.Value {
	given := map[string]value.Value{}
	for name, param := range s.Params() {
		if param.Given && param.Fingerprint == "" {
			given[name] = param.Value
		}
	}
	return given
}

// Outputs returns the outputs in the template's order.
func (s *Stack) Outputs() []Output {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outputs
}

// Prior returns what the compiler needs to know of each group.
func (s *Stack) Prior() func(graph.Address) graph.Membership { return s.PriorOf(s.Objects()) }

// PriorOf is Prior for a fresher view of the Objects. A member is whatever has
// objects, so membership is right wherever a run was cut short.
func (s *Stack) PriorOf(objects []Object) func(graph.Address) graph.Membership {
	healthy := map[graph.Address]bool{}
	for _, o := range objects {
		healthy[o.Address] = healthy[o.Address] || o.Phase != Deposed && !o.Failed && !o.Incomplete && !o.InDoubt()
	}
	groups := map[graph.Address][]graph.Member{}
	places := map[graph.Address]int{}
	for _, o := range objects {
		for group, key := range o.Address.Memberships() {
			address := group.Member(key)
			if _, ok := places[address]; !ok {
				places[address] = len(groups[group])
				groups[group] = append(groups[group], graph.Member{Key: key})
			}
			member := &groups[group][places[address]]
			member.Failed = member.Failed || !healthy[o.Address]
			if address == o.Address && (member.ID == "" || o.Phase == Current) {
				member.ID = o.ID
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	removed := s.removed
	return func(group graph.Address) graph.Membership {
		return graph.Membership{Members: groups[group], Removed: removed[group]}
	}
}
