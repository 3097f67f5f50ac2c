package state

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// NewKeyVariable names the environment variable that holds the key to change to.
const NewKeyVariable = "STACKC_NEW_STATE_KEY"

// Rekey seals every stack in a store under newKey, or with none under a new key
// of the store's own, and returns the names of those that have secrets. oldKey is
// the value of KeyVariable.
//
// All stacks gain the new key before any loses an old one. So wherever it is cut
// short, one of the two opens them all, and running it again finishes the change.
func Rekey(ctx context.Context, store Store, oldKey, newKey string) (_ []string, err error) {
	next := newKeeper(store, newKey)
	next.variable = NewKeyVariable
	if err := next.checkCanSeal(); err != nil {
		return nil, err
	}
	generated := next.given == ""
	if generated {
		if next.given, err = GenerateKey(); err != nil {
			return nil, err
		}
	} else if _, _, err := next.load(nil); err != nil {
		return nil, err
	}
	names, err := store.Stacks(ctx)
	if err != nil {
		return nil, err
	}
	var stacks []resealing
	var sealed []string
	for _, name := range names {
		r := resealing{store: store}
		if r.writer, err = store.Lock(ctx, name); err != nil {
			return nil, err
		}
		defer r.writer.Close() //nolint:errcheck // the lock ends with the process anyway
		if err := r.prepare(ctx, name, newKeeper(store, oldKey), next); err != nil {
			return nil, err
		}
		if r.next != nil {
			stacks, sealed = append(stacks, r), append(sealed, name)
		}
	}
	for _, r := range stacks {
		// A key that an earlier rekey added may be the only one that the user has now.
		if err := r.write(r.header.Key, append(r.header.OtherKeys, r.next)); err != nil {
			return nil, err
		}
	}
	if now, err := store.Stacks(ctx); err != nil || !slices.Equal(now, names) {
		return nil, errors.Join(err, fmt.Errorf("a stack was added to %s meanwhile, so the old key stays; run this again", store))
	}
	if generated {
		if err := store.SetKey(next.given); err != nil {
			return nil, fmt.Errorf("cannot save the new key: %w", err)
		}
	}
	for _, r := range stacks {
		if err := r.write(r.next, nil); err != nil {
			return nil, err
		}
	}
	if !generated && !next.shared() {
		err = store.SetKey("")
	}
	return sealed, err
}

// resealing is one locked stack during a Rekey.
type resealing struct {
	store   Store
	writer  Writer
	records Records
	header  storedHeader
	// next is its data key under the new key, and nil if it has no secrets.
	next []byte
}

func (r *resealing) prepare(ctx context.Context, name string, old, next keeper) (err error) {
	if r.records, r.header, err = readVerified(ctx, r.store, name); err != nil || r.header.Key == nil {
		return err
	}
	key := openAny(r.header, old, newKeeper(r.store, ""), next)
	if key == nil {
		_, err = old.unwrap(r.header) // for its words
		return err
	}
	r.next, err = next.wrap(key)
	return err
}

// write replaces the whole stack, so that no page with an old seal stays behind.
// The serial stands, since the stack has not changed.
func (r resealing) write(key []byte, others [][]byte) error {
	r.header.Key, r.header.OtherKeys = key, others
	r.records[headerKey], _ = frame(headerKey, r.header)
	if err := r.writer.Replace(r.records); err != nil {
		return fmt.Errorf("cannot save the state in %s: %w; run this again to finish changing the key", r.store, err)
	}
	return nil
}
