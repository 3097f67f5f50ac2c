package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/runtime/watch"
)

const (
	// searchTime is how long a create in doubt is looked for before it is taken not to have happened.
	searchTime = 10 * time.Second
	// staleAfter is the age at which an intent's request cannot still be on its way.
	staleAfter = 10 * time.Minute
)

// create makes the object, or carries on from wherever an earlier run got to.
func (t *task) create() error {
	// One that a rollback left pending has its value, which is in use.
	if !t.object.InCloud() && t.op.IsNew {
		return t.generate()
	}
	seen := t.op.Seen
	var err error
	if t.object.InDoubt() {
		if seen, err = t.send(); err != nil {
			return err
		}
	}
	if seen, err = t.awaitBuild(seen); err != nil {
		return err
	}
	if err := t.finishBuild(); err != nil {
		return err
	}
	if !t.restarts() {
		if seen.Attributes, err = t.listen(seen.Attributes); err != nil {
			return err
		}
	}
	if t.op.Updates == nil {
		t.settle(t.op.Node.Settings.IgnoreChanges)
	}
	t.learn(seen)
	if err := t.promote(); err != nil || t.op.Updates == nil {
		return err
	}
	return t.update(seen)
}

// generate makes an object that lives in the state. Nothing can use its secret
// until the operation ends, by when the secret is durable.
func (t *task) generate() error {
	generator := t.cloud.Generator(t.op.Type)
	if generator == nil {
		return errors.New("stackc cannot deploy " + t.op.Type)
	}
	attributes, err := generator.Generate(t.request())
	if err != nil {
		return err
	}
	if err := t.pause(t.inputs, false); err != nil {
		return err
	}
	if attributes, err = t.listen(attributes); err != nil {
		return err
	}
	if _, ok := attributes.Lookup(schema.ID); !ok {
		attributes = attributes.With(schema.ID, value.String(t.object.Name))
	}
	t.settle(nil)
	t.learn(driver.Observation{Attributes: attributes})
	return t.promote()
}

// promote makes the object the current one at its address, and deposes the old one in the same write.
func (t *task) promote() error {
	t.object.Phase, t.object.Failed = state.Current, false
	if !t.object.Resent {
		t.object.Key, t.object.Before = "", nil
	}
	return t.save(func(e *state.Edit) {
		e.Depose(t.op.Supersedes)
		e.Put(t.object)
	})
}

func (t *task) awaitBuild(seen driver.Observation) (driver.Observation, error) {
	err := t.checkHealth(seen)
	if err == nil && !isReady(seen) {
		t.observe(seen)
		seen, err = t.await(t.waits, watch.Built, isReady)
	}
	if err != nil {
		return seen, err
	}
	for _, name := range survey.OnDemand(t.op.Node.Type, t.op.Node.Reads) {
		if _, ok := seen.Attributes.Lookup(name); !ok {
			return t.await(t.waits, watch.Changed, isReady) // which ends on a Get
		}
	}
	return seen, nil
}

// send gets the object an id. While a create is in doubt it looks for the object,
// and only then sends the create again, with the same marker.
func (t *task) send() (driver.Observation, error) {
	if err := t.prepare(); err != nil {
		return driver.Observation{}, err
	}
	unlock, err := t.lockKey()
	if err != nil {
		return driver.Observation{}, err
	}
	defer unlock()
	inDoubt := !t.op.IsNew
	var failure error
	for sends := 0; ; sends++ {
		if inDoubt {
			if seen, err := t.search(); err != nil || seen.ID != "" {
				return seen, err
			}
		}
		if sends == maxSends {
			return driver.Observation{}, fmt.Errorf("%w; it may yet appear, and the next run will look for it", failure)
		}
		if sends > 0 && outcome(failure) != driver.InDoubt {
			// A resend can be refused because the first create did arrive, hence the search above.
			return driver.Observation{}, failure
		}
		if err := t.intend(inDoubt); err != nil {
			return driver.Observation{}, err
		}
		var seen driver.Observation
		if seen, failure = t.post(); seen.ID != "" {
			return seen, failure
		}
		if inDoubt = inDoubt || outcome(failure) == driver.InDoubt; !inDoubt {
			if t.tidy() == nil { // or else the record leads the next run to what is left
				t.stack.Stage(func(e *state.Edit) { e.Remove(t.object.Token()) })
			}
			return seen, failure
		}
		t.object.SentAt = time.Now() // it may have queued for long since the intent
	}
}

// post sends the create, and again for as long as something that it needs is in use.
func (t *task) post() (seen driver.Observation, err error) {
	refusal := t.retry(false, func() error {
		if seen, err = t.driver.Create(t.requests, t.request()); seen.ID != "" {
			return nil
		}
		return err
	})
	if seen.ID == "" {
		return seen, refusal
	}
	t.object.Incomplete, t.requestID = err != nil, seen.RequestID
	t.identify(seen)
	return seen, err
}

// intend makes it durable that a create is about to leave.
func (t *task) intend(again bool) error {
	if err := context.Cause(t.waits); err != nil {
		return err
	}
	if again {
		t.object.Resent = true
		t.doubt()
	} else {
		t.settle(nil)
		if err := t.noteNamesakes(); err != nil {
			return err
		}
	}
	t.object.SentAt = time.Now()
	return t.record()
}

// identify records the id, and whatever else only this answer may give. It need
// not wait for the disk: the intent that is there already leads to the object.
func (t *task) identify(seen driver.Observation) {
	t.object = survey.Identified(t.object, seen)
	if n := t.op.Node; n != nil && seen.Attributes.Len() > 0 {
		seen.Attributes = seen.Attributes.With(schema.ID, t.object.MarkedID())
		t.object.Attributes = survey.Storable(n.Type, survey.Attributes(n.Type, seen, t.inputs, t.object.Attributes))
	}
	t.plan.Secrets.Add(t.object.Attributes)
	t.stack.Stage(func(e *state.Edit) { e.Put(t.object) })
}

// search looks for the object of a create in doubt, and records it if it is found.
func (t *task) search() (found driver.Observation, _ error) {
	t.progress("looking for the result of a create that was not answered")
	patience := searchTime
	if time.Since(t.object.SentAt) > staleAfter {
		patience = 0
	}
	var ambiguity error
	err := t.watcher.Search(t.waits, patience, func(listing *watch.Listing) bool {
		found, ambiguity = survey.Find(t.stack, listing, t.object, t.takenIDs())
		return found.ID != "" || ambiguity != nil
	})
	if found.ID != "" {
		t.identify(found)
		return found, nil
	}
	return found, cmp.Or(err, ambiguity)
}

func (t *task) takenIDs() map[string]bool {
	taken := map[string]bool{}
	if t.object.FoundBy == schema.ByNewID {
		for _, o := range t.stack.Objects() {
			taken[o.ID] = true
		}
	}
	return taken
}

// noteNamesakes records the ids that have the natural key of an object with no
// marker, so that its own can be told as the one that is new.
func (t *task) noteNamesakes() error {
	key, keyed, err := t.naturalKey()
	if !keyed {
		return err
	}
	listing, err := t.watcher.Fresh(t.waits)
	if err != nil {
		return err
	}
	fingerprint := func(text string) string {
		return t.stack.Fingerprint(value.String(text).SecretIf(t.inputs.HasSecret()))
	}
	t.object.Key = fingerprint(key.key)
	for _, seen := range listing.All {
		if seen.Key == key.key {
			t.object.Before = append(t.object.Before, fingerprint(seen.ID))
		}
	}
	return nil
}

type naturalKey struct{ typeName, key string }

func (t *task) naturalKey() (_ naturalKey, keyed bool, _ error) {
	keyer, ok := t.driver.(driver.Keyer)
	if !ok || t.object.FoundBy != schema.ByNewID {
		return naturalKey{}, false, nil
	}
	key, err := keyer.Key(t.waits, t.request())
	return naturalKey{t.op.Type, key}, err == nil, err
}

// lockKey lets one create at a time use a natural key, or there would be no telling their objects apart.
func (t *task) lockKey() (unlock func(), _ error) {
	key, keyed, err := t.naturalKey()
	if !keyed {
		return func() {}, err
	}
	t.mu.Lock()
	if t.keys[key] == nil {
		t.keys[key] = make(chan struct{}, 1)
	}
	turn := t.keys[key]
	t.mu.Unlock()
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-t.waits.Done():
		return nil, context.Cause(t.waits)
	}
}
