package openstack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Names turns names into ids. It asks the cloud about each at most once, and
// not at all about what a driver has made or seen.
type Names struct {
	session *Session

	mu      sync.Mutex
	indexes map[*Kind]*index
}

// index is what is known of one kind.
type index struct {
	byID   map[string]Named
	byName map[string]map[string]bool
	// asked has the look-up of each name, or under "" the list of all.
	asked map[string]*Once
}

// Named is an object of the cloud.
type Named struct {
	ID, Name string
	// Body is the object as the cloud last showed it. From a look-up in Neutron
	// it has only the id, the name and the project.
	Body value.Value
}

func newNames(session *Session) *Names {
	return &Names{session: session, indexes: map[*Kind]*index{}}
}

// with runs a step on the index of a kind, under the lock.
func (n *Names) with(kind *Kind, step func(*index)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.indexes[kind] == nil {
		n.indexes[kind] = &index{byID: map[string]Named{}, byName: map[string]map[string]bool{}, asked: map[string]*Once{}}
	}
	step(n.indexes[kind])
}

func (n *Names) local(kind *Kind) *Kind {
	if kind == Networks && n.session.Rackspace {
		return CloudNetworks
	}
	return kind
}

// Remember notes objects as the cloud has just shown them.
func (n *Names) Remember(kind *Kind, bodies ...value.Value) {
	n.with(kind, func(i *index) {
		for _, body := range bodies {
			named := Named{ID: body.Get(cmp.Or(kind.IDKey, "id")).Text(), Name: body.Get(cmp.Or(kind.NameKey, "name")).Text(), Body: body}
			// A look-up in Neutron shows less than a read, and must not undo one.
			if known := i.byID[named.ID]; kind.API == Network && known.Name == named.Name && isWhole(known.Body) && !isWhole(body) {
				continue
			}
			i.remove(named.ID)
			if i.byName[named.Name] == nil {
				i.byName[named.Name] = map[string]bool{}
			}
			i.byID[named.ID], i.byName[named.Name][named.ID] = named, true
		}
	})
}

// Complete notes that every object of a kind has been remembered, so that its
// list need not be asked for.
func (n *Names) Complete(kind *Kind) { n.lookUp(kind, "").skip() }

// Forget notes that an object is gone.
func (n *Names) Forget(kind *Kind, id string) { n.with(kind, func(i *index) { i.remove(id) }) }

func (i *index) remove(id string) {
	if named, known := i.byID[id]; known {
		delete(i.byName[named.Name], id)
		delete(i.byID, id)
	}
}

// Seen returns the object with that id as it was last shown, if it has been.
func (n *Names) Seen(kind *Kind, id string) (named Named, known bool) {
	n.with(n.local(kind), func(i *index) { named, known = i.byID[id] })
	return named, known
}

// Whole returns a Neutron object in full, or null if it is gone. It asks only if
// this run has not been shown all of the object.
func (n *Names) Whole(ctx context.Context, kind *Kind, id string) (value.Value, error) {
	named, _ := n.Seen(kind, id)
	if isWhole(named.Body) {
		return named.Body, nil
	}
	return Collection{Session: n.session, Kind: kind}.Fetch(ctx, id, 0)
}

func isWhole(body value.Value) bool {
	_, described := body.Lookup("description")
	return described
}

func (n *Names) called(kind *Kind, name string) (found []Named) {
	n.with(kind, func(i *index) {
		for _, id := range slices.Sorted(maps.Keys(i.byName[name])) {
			found = append(found, i.byID[id])
		}
	})
	return found
}

func (n *Names) lookUp(kind *Kind, name string) (once *Once) {
	if kind.Few {
		name = ""
	}
	n.with(kind, func(i *index) {
		if i.asked[name] == nil {
			i.asked[name] = new(Once)
		}
		once = i.asked[name]
	})
	return once
}

// Resolve returns the id that a name or id stands for, as secret as the name.
// A UUID is taken on trust, since the request that uses it will check it.
func (n *Names) Resolve(ctx context.Context, kind *Kind, reference value.Value) (value.Value, error) {
	text := value.Str(reference).Text()
	if IsUUID(text) && len(n.called(n.local(kind), text)) == 0 {
		return reference, nil
	}
	found, err := n.Find(ctx, kind, reference)
	return value.String(found.ID).SecretIf(reference.HasSecret()), err
}

// Find returns the one object that has that id or name.
func (n *Names) Find(ctx context.Context, kind *Kind, reference value.Value) (Named, error) {
	kind, reference = n.local(kind), value.Str(reference)
	text := reference.Text()
	if text == "" {
		// It would pass for the name of any object that has none.
		return Named{}, fmt.Errorf("the name or id of a %s is empty", kind.Noun)
	}
	if named, known := n.Seen(kind, text); known {
		return named, nil
	}
	for once := n.lookUp(kind, text); ; {
		fresh, err := once.Do(ctx, func(ctx context.Context) error { return n.fetch(ctx, kind, reference) })
		if err != nil {
			return Named{}, err
		}
		if named, known := n.Seen(kind, text); known {
			return named, nil
		}
		if found := n.called(kind, text); len(found) > 0 {
			return n.choose(kind, reference, found)
		}
		// It may be made at any time, so its absence is not kept.
		if once.reset(); fresh {
			return Named{}, n.absent(ctx, kind, reference)
		}
	}
}

// Only returns the one object of a kind, which must be Few, for a property that was left out.
func (n *Names) Only(ctx context.Context, kind *Kind, property string) (only Named, _ error) {
	if _, err := n.lookUp(kind, "").Do(ctx, func(ctx context.Context) error { return n.list(ctx, kind, value.Null) }); err != nil {
		return Named{}, err
	}
	var names []string
	n.with(kind, func(i *index) {
		for _, only = range i.byID {
			names = append(names, rest.Tidy(only.Name))
		}
	})
	switch slices.Sort(names); len(names) {
	case 0:
		return Named{}, fmt.Errorf("the cloud has no %s", kind.Noun)
	case 1:
		return only, nil
	}
	return Named{}, fmt.Errorf("the cloud has more than one %s; set %s (%s)", kind.Noun, property, diag.Choices(names, "names"))
}

// IDsByName returns the id of each of the names that exactly one object has.
// The kind must be Few.
func (n *Names) IDsByName(ctx context.Context, kind *Kind, names []string) (map[string]string, error) {
	ids := map[string]string{}
	if kind = n.local(kind); len(names) == 0 || !n.session.Has(kind.API) {
		return ids, nil
	}
	_, err := n.lookUp(kind, "").Do(ctx, func(ctx context.Context) error { return n.list(ctx, kind, value.Null) })
	for _, name := range names {
		if found := n.called(kind, name); len(found) == 1 {
			ids[name] = found[0].ID
		}
	}
	return ids, err
}

// IsUUID reports whether text has the form of an id.
func IsUUID(text string) bool {
	return len(text) == len(uuid.Nil.String()) && uuid.Validate(text) == nil
}

func (n *Names) fetch(ctx context.Context, kind *Kind, reference value.Value) error {
	if kind.Few {
		return n.list(ctx, kind, value.Null)
	}
	if IsUUID(reference.Text()) {
		body, err := n.session.Do(ctx, kind.API, rest.Call{
			What: "look up " + kind.Noun + " " + reference.String(), Path: kind.At(reference.Text()), Reply: kind.Singular, Quotes: reference,
		})
		if err == nil {
			n.Remember(kind, body)
		}
		if _, missing := rest.Answered(err, http.StatusNotFound); !missing {
			return err
		}
	}
	return n.list(ctx, kind, reference)
}

// list remembers the objects that have a name, or with null all of them. The
// cloud may return others too: they are told apart in the index.
func (n *Names) list(ctx context.Context, kind *Kind, name value.Value) error {
	query, nameKey := url.Values{}, cmp.Or(kind.NameKey, "name")
	// Glance takes what comes before a colon for an operator.
	if !name.IsNull() && (kind.API != Image || !strings.Contains(name.Text(), ":")) {
		query.Set(nameKey, name.Text())
	}
	switch kind.API {
	case Network:
		query["fields"] = []string{"id", nameKey, "tenant_id"}
		if kind.Flag != "" {
			query.Add("fields", kind.Flag)
		}
	case Compute:
		// Nova takes a name for a pattern.
		if query.Has("name") {
			query.Set("name", regexp.QuoteMeta(name.Text()))
		}
	case Image:
		query.Set("limit", "1000") // its pages are otherwise of 25
	}
	bodies, err := n.session.List(ctx, kind.API, rest.Call{
		What: "look up the " + kind.Noun, Path: kind.Path, Query: query, Reply: kind.Plural, Quotes: name,
	})
	for _, body := range bodies {
		if kind.Flag == "" || body.Get(kind.Flag).Bool() {
			n.Remember(kind, kind.unwrap(body))
		}
	}
	return err
}

func (n *Names) choose(kind *Kind, reference value.Value, found []Named) (Named, error) {
	own := slices.DeleteFunc(slices.Clone(found), func(named Named) bool {
		return named.Body.Get("tenant_id").Text() != n.session.Target.ProjectID
	})
	if kind.OwnFirst && len(own) > 0 {
		found = own
	}
	if len(found) == 1 {
		return found[0], nil
	}
	ids := make([]string, len(found))
	for i, named := range found {
		ids[i] = named.ID
	}
	return Named{}, fmt.Errorf("more than one %s is named %s; use an id (%s)", kind.Noun, reference, diag.Choices(ids, "ids"))
}

// absent suggests nothing for a secret, since the nearest name would give it away.
func (n *Names) absent(ctx context.Context, kind *Kind, reference value.Value) error {
	message := fmt.Sprintf("the cloud has no %s %s", kind.Noun, reference)
	if reference.HasSecret() || !kind.Few && n.list(ctx, kind, value.Null) != nil {
		return fmt.Errorf("%s; check the name or id", message)
	}
	var names []string
	n.with(kind, func(i *index) {
		for name, ids := range i.byName {
			if name != "" && len(ids) > 0 {
				names = append(names, rest.Tidy(name))
			}
		}
	})
	slices.Sort(names)
	return fmt.Errorf("%s; %s", message, diag.Suggest(reference.Text(), names, kind.Noun+" names"))
}
