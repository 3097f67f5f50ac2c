// Package survey holds the records of a stack against what its cloud has. It
// only reads.
package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/go-multierror"
	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/secret"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/watch"
)

// Survey is one look at a cloud: each type is listed at most once. It is safe
// for concurrent use.
type Survey struct {
	ctx   context.Context
	cloud driver.Cloud
	stack *state.Stack

	mu    sync.Mutex
	lists map[string]*list
}

type list struct {
	done    chan struct{}
	listing *watch.Listing
	err     error
}

// New starts a survey whose requests end with ctx.
func New(ctx context.Context, cloud driver.Cloud, stack *state.Stack) *Survey {
	return &Survey{ctx: ctx, cloud: cloud, stack: stack, lists: map[string]*list{}}
}

// List returns the listing of a type.
func (s *Survey) List(typeName string) (*watch.Listing, error) {
	s.mu.Lock()
	l, asked := s.lists[typeName]
	if !asked {
		l = &list{done: make(chan struct{})}
		s.lists[typeName] = l
	}
	s.mu.Unlock()
	if !asked {
		var d driver.Driver
		if d, l.err = s.cloud.Driver(s.ctx, typeName); l.err == nil {
			l.listing, l.err = watch.List(s.ctx, d)
		}
		close(l.done)
	}
	<-l.done
	return l.listing, l.err
}

// Get reads one object.
func (s *Survey) Get(object driver.Object) (driver.Observation, error) {
	d, err := s.cloud.Driver(s.ctx, object.Type)
	if err != nil {
		return driver.Observation{}, err
	}
	return d.Get(s.ctx, object)
}

// Entry is a recorded object with what the cloud says of it now.
type Entry struct {
	// Object has the ID of a create in doubt if that was found, and Failed is up to date.
	Object state.Object
	// Seen has the status Gone also for a create in doubt that was not found.
	Seen driver.Observation
}

// maxReads bounds the goroutines that wait for a driver, which limits the requests itself.
const maxReads = 64

// Each calls read for 0 to n-1, concurrently.
func Each(n int, read func(i int)) {
	var group errgroup.Group
	group.SetLimit(maxReads)
	for i := range n {
		group.Go(func() error { read(i); return nil })
	}
	_ = group.Wait() // no call fails
}

// Refresh looks at every recorded object.
func (s *Survey) Refresh() ([]Entry, error) {
	objects := s.stack.Objects()
	entries := make([]Entry, len(objects))
	byType := map[string][]*Entry{}
	for i, o := range objects {
		entries[i] = Entry{Object: o, Seen: driver.Observation{Status: driver.Ready, Attributes: o.Attributes}}
		if o.InCloud() {
			byType[o.Type] = append(byType[o.Type], &entries[i])
		}
	}
	var types multierror.Group
	for typeName, ofType := range byType {
		types.Go(func() error { return s.refreshType(typeName, ofType) })
	}
	return entries, errors.Join(types.Wait().WrappedErrors()...)
}

func (s *Survey) refreshType(typeName string, entries []*Entry) error {
	listing, err := s.List(typeName)
	if err != nil {
		return err
	}
	if err := s.resolve(listing, entries); err != nil {
		return err
	}
	var unsettled []*Entry
	for _, e := range entries {
		seen, listed := listing.ByID(e.Object.ID)
		switch {
		case e.Object.InDoubt():
			e.Seen = driver.Observation{Status: driver.Gone}
		case listed && seen.Status != driver.Failed:
			e.Seen, e.Object.Failed = seen, false
		default: // neither absence nor failure is taken from a list
			unsettled = append(unsettled, e)
		}
	}
	failures := make([]error, len(unsettled))
	Each(len(unsettled), func(i int) {
		e := unsettled[i]
		if e.Seen, failures[i] = s.Get(e.Object.Ref()); failures[i] != nil {
			failures[i] = fmt.Errorf("%s: %w", e.Object.Address, failures[i])
		}
		e.Object.Failed = e.Seen.Status == driver.Failed || e.Seen.Status == driver.Gone
	})
	return errors.Join(failures...)
}

// resolve gives an id to each create in doubt that the listing shows.
func (s *Survey) resolve(listing *watch.Listing, entries []*Entry) error {
	taken := map[string]bool{}
	var doubtful []*Entry
	for _, e := range entries {
		if taken[e.Object.ID] = true; e.Object.InDoubt() {
			doubtful = append(doubtful, e)
		}
	}
	// The latest create knew the most ids beforehand, and so has the fewest candidates.
	slices.SortFunc(doubtful, func(a, b *Entry) int { return b.Object.SentAt.Compare(a.Object.SentAt) })
	for _, e := range doubtful {
		seen, err := Find(s.stack, listing, e.Object, taken)
		if err != nil {
			return fmt.Errorf("%s: %w", e.Object.Address, err)
		}
		e.Object, taken[seen.ID] = Identified(e.Object, seen), true
	}
	return nil
}

// Status returns the recorded objects with a fresh look at the cloud. Attributes
// and details are masked, and so is an ID that is secret. A stack with no object
// in a cloud does not log in.
func Status(ctx context.Context, cloud driver.Cloud, stack *state.Stack) ([]Entry, error) {
	if stack.InCloud() {
		target, err := cloud.Target(ctx)
		if err == nil {
			err = stack.CheckTarget(target)
		}
		if err != nil {
			return nil, err
		}
	}
	entries, err := New(ctx, cloud, stack).Refresh()
	secrets := stack.Secrets()
	for _, e := range entries {
		secrets.Add(e.Object.Attributes)
	}
	if err != nil {
		return nil, secrets.ScrubError(err)
	}
	for i := range entries {
		o, seen := &entries[i].Object, &entries[i].Seen
		o.ID = o.MarkedID().Masked().Text()
		// Only the recorded attributes have their secrets marked.
		o.Attributes = o.Attributes.Masked()
		seen.ID, seen.Key, seen.Attributes = o.ID, "", value.Null
		if seen.Status == driver.Failed {
			seen.Detail = secrets.Scrub(seen.Detail)
		}
	}
	return entries, nil
}

// Attributes returns what a template may read of an object. Each secret is
// marked: by the schema, or because it repeats a secret in the inputs or in what
// was recorded. An observation without attributes gives the recorded ones.
func Attributes(t *schema.Type, seen driver.Observation, inputs, recorded value.Value) value.Value {
	if seen.Attributes.Len() == 0 {
		return recorded
	}
	var secrets secret.Set
	secrets.Add(inputs, recorded)
	hasSecret := inputs.HasSecret() || recorded.HasSecret()
	entries := seen.Attributes.Entries()
	for i, entry := range entries {
		if attribute := t.Attribute(entry.Key); attribute != nil && attribute.Secret {
			entries[i].Value = entry.Value.Secret()
		} else if hasSecret {
			entries[i].Value = secrets.Mark(entry.Value)
		}
	}
	attributes := value.Map(entries...)
	// A cloud shows some secrets only once, in the answer to the create.
	for name, v := range recorded.All() {
		if attribute := t.Attribute(name); attribute != nil && attribute.Secret && attributes.Get(name).IsNull() {
			attributes = attributes.With(name, v)
		}
	}
	return attributes
}

// OnDemand returns those of reads that only a Get gives.
func OnDemand(t *schema.Type, reads []string) []string {
	return slices.DeleteFunc(slices.Clone(reads), func(name string) bool { return !isOnDemand(t, name) })
}

func isOnDemand(t *schema.Type, name string) bool {
	attribute := t.Attribute(name)
	return attribute != nil && attribute.OnDemand
}

// Storable returns attributes less those that are never stored.
func Storable(t *schema.Type, attributes value.Value) value.Value {
	return value.Map(slices.DeleteFunc(attributes.Entries(), func(e value.Entry) bool { return isOnDemand(t, e.Key) })...)
}

// Facts returns the attributes of a ready object for a graph.Pass: one that is
// read and that the object lacks is null, and not unknown.
func Facts(attributes value.Value, reads []string) value.Value {
	for _, name := range reads {
		if _, ok := attributes.Lookup(name); !ok {
			attributes = attributes.With(name, value.Null)
		}
	}
	return attributes
}
