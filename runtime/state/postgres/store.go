// Package postgres is the state.Store that a team shares, in one PostgreSQL database.
//
// A Store has one connection. Its locks are that session's advisory locks and its
// writes go through that session, so no write can land after its lock has gone.
package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/stackc/stackc/runtime/state"
)

// Store implements state.Store. It is safe for concurrent use.
type Store struct {
	session
	// held has the stacks that it has locked, since a session is never refused its own lock.
	held map[string]*state.LockedError
	// laidOut is set once the tables have been seen.
	laidOut bool
}

// New returns the store at a URL, and connects when it is first used. What the
// URL leaves out comes from the PG variables and .pgpass, as it does for psql.
func New(url string) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	s := &Store{session: session{config: config, lease: defaultLease}, held: map[string]*state.LockedError{}}
	s.alive, s.end = context.WithCancelCause(context.Background())
	return s, nil
}

// String returns the URL without its user, password or settings.
func (s *Store) String() string { return address(s.config) }

// Key implements state.Store.
func (*Store) Key(func() (string, error)) (string, error) { return "", state.ErrKeyless }

// SetKey implements state.Store.
func (*Store) SetKey(string) error { return state.ErrKeyless }

// Stacks implements state.Store.
func (s *Store) Stacks(ctx context.Context) ([]string, error) {
	found, err := s.read(ctx, sql(`SELECT DISTINCT stack FROM stackc.records`))
	var names []string
	for _, row := range found {
		names = append(names, string(row[0]))
	}
	slices.Sort(names) // the database's order depends on its locale
	return names, err
}

// Read implements state.Store. One statement sees one snapshot.
func (s *Store) Read(ctx context.Context, stack string) (state.Records, error) {
	found, err := s.read(ctx, sql(`SELECT key, record FROM stackc.records WHERE stack = $1`, stack))
	if len(found) == 0 {
		return nil, err
	}
	records := make(state.Records, len(found))
	for _, row := range found {
		records[string(row[0])] = row[1]
	}
	return records, nil
}

// read finds nothing in a database that has no tables yet.
func (s *Store) read(ctx context.Context, query statement) (found rows, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ready, err := s.hasLayout(ctx)
	if ready {
		found, err = s.run(ctx, bulkTimeout, query)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the state in %s: %w", s, err)
	}
	return found, nil
}
