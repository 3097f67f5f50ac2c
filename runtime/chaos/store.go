package chaos

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/stackc/stackc/runtime/state"
)

// Store is a state.Store in memory, with no lock.
type Store struct {
	// Fault may fail a write. With lands, it is made all the same.
	Fault func() (lands bool, err error)
	// Lapsed, if not nil, is why a writer's lock has ended without its being told.
	Lapsed error

	mu     sync.Mutex
	stacks map[string]state.Records
	key    string
}

func (s *Store) String() string { return "memory" }

// Stacks implements state.Store.
func (s *Store) Stacks(context.Context) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.stacks)), nil
}

// Read implements state.Store.
func (s *Store) Read(_ context.Context, stack string) (state.Records, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.stacks[stack]), nil
}

// Key implements state.Store.
func (s *Store) Key(generate func() (string, error)) (_ string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.key == "" && generate != nil {
		s.key, err = generate()
	}
	return s.key, err
}

// SetKey implements state.Store.
func (s *Store) SetKey(key string) error { return s.write(func() { s.key = key }) }

// Lock implements state.Store.
func (s *Store) Lock(_ context.Context, stack string) (state.Writer, error) {
	return writer{s, stack}, nil
}

// Backup returns a store with what this one has now.
func (s *Store) Backup() *Store {
	s.mu.Lock()
	defer s.mu.Unlock()
	backup := &Store{stacks: map[string]state.Records{}, key: s.key}
	for name, records := range s.stacks {
		backup.stacks[name] = maps.Clone(records)
	}
	return backup
}

type writer struct {
	*Store
	stack string
}

func (w writer) Write(changes state.Records) error {
	return w.write(func() {
		if w.stacks[w.stack] == nil {
			w.stacks[w.stack] = state.Records{}
		}
		for key, record := range changes {
			if w.stacks[w.stack][key] = record; record == nil {
				delete(w.stacks[w.stack], key)
			}
		}
	})
}

func (w writer) Replace(records state.Records) error {
	return w.write(func() { w.stacks[w.stack] = maps.Clone(records) })
}

func (writer) OnLoss(func(error)) {}

func (w writer) Confirm() error { return w.Lapsed }

func (writer) Close() error { return nil }

func (s *Store) write(change func()) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Fault != nil {
		var lands bool
		if lands, err = s.Fault(); err != nil && !lands {
			return err
		}
	}
	if s.stacks == nil {
		s.stacks = map[string]state.Records{}
	}
	change()
	return err
}
