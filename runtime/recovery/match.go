package recovery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/intake"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/watch"
)

// source is the intake.Source.
func (r *recoverer) source(n *graph.Node, inputs value.Value) (existing intake.Existing, ok bool, err error) {
	object := driver.Object{Type: n.Type.Name, Name: plan.PhysicalName(r.stack.Name(), n.Address), Inputs: inputs}
	if n.Type.FoundBy == schema.InState {
		existing.Recorded, ok, err = r.inState(n, object)
		return existing, ok, err
	}
	listing, err := r.look.List(n.Type.Name)
	if err != nil {
		return existing, false, err
	}
	id, chosen := r.Use[n.Address]
	switch {
	case chosen:
	case n.Type.FoundBy == schema.ByMarker:
		id, err = r.byMarker(n, object, listing)
	default:
		id, err = r.byUse(n, object, listing)
	}
	if id == "" || err != nil {
		return existing, false, err
	}
	if existing, err = r.claim(n, id, listing); err != nil {
		return existing, false, err
	}
	d, err := r.cloud.Driver(r.ctx, n.Type.Name)
	if generator, generates := d.(driver.Generator); generates {
		existing.Recorded, _, err = r.generated(n, generator, object)
	} else if _, given := r.Secrets[n.Address]; given {
		err = errNoSecret
	}
	return existing, true, err
}

// claim gives an object to a resource, unless it is another stack's.
func (r *recoverer) claim(n *graph.Node, id string, listing *watch.Listing) (_ intake.Existing, err error) {
	seen, listed := listing.ByID(id)
	if !listed {
		if seen, err = r.look.Get(driver.Object{Type: n.Type.Name, ID: id}); err != nil {
			return intake.Existing{}, err
		}
		id = cmp.Or(seen.ID, id) // a driver may take a name for it
	}
	marked := seen.Marker.Token != ""
	if _, ours := r.ours[id]; marked && !ours {
		return intake.Existing{}, fmt.Errorf("%s belongs to another stack, %q of lineage %q", id, seen.Marker.Stack, seen.Marker.Lineage)
	}
	if r.taken[id] = true; marked {
		if r.tokens[seen.Marker.Token] { // a copy, and each record needs a token of its own
			return intake.Existing{ID: id}, nil
		}
		r.tokens[seen.Marker.Token] = true
	}
	return intake.Existing{ID: id, Marker: seen.Marker, Foreign: (!marked || seen.Marker.IsLate()) && n.Type.FoundBy == schema.ByMarker}, nil
}

// byMarker returns the id of the object that was made for a resource, if any.
func (r *recoverer) byMarker(n *graph.Node, object driver.Object, listing *watch.Listing) (string, error) {
	var sound, failed []string
	for _, address := range append([]graph.Address{n.Address}, n.Settings.Was...) {
		if address != n.Address && r.declared[address] != nil {
			continue
		}
		for _, found := range r.at[r.asMarked(address)] {
			switch _, ofType := listing.ByID(found.ID); {
			case !ofType || !r.isFree(found.ID):
			case found.Status == driver.Failed:
				failed = append(failed, found.ID)
			default:
				sound = append(sound, found.ID)
			}
		}
	}
	switch {
	case len(sound) > 1:
		return "", ask(n, "several objects were made for it, as by a replacement that did not end; name the one that this template describes", sound)
	case len(sound)+len(failed) > 0:
		return append(sound, failed...)[0], nil
	}
	if id, err := r.byMatch(n, object, listing); id != "" || err != nil {
		return id, err
	}
	var namesakes []string
	for _, seen := range listing.All {
		if seen.Marker.Token == "" && r.isFree(seen.ID) && hasName(object, seen.Attributes.Get("name").Text()) {
			namesakes = append(namesakes, seen.ID)
		}
	}
	return "", ask(n, "no object has its marker, but one without any has its name", namesakes)
}

// byMatch finds a part of an adopted object, where the part could take no marker.
func (r *recoverer) byMatch(n *graph.Node, object driver.Object, listing *watch.Listing) (string, error) {
	d, err := r.cloud.Driver(r.ctx, n.Type.Name)
	matcher, ok := d.(driver.Matcher)
	if !ok || object.Inputs.HasUnknown() {
		return "", err
	}
	id, owner, err := matcher.Match(r.ctx, object, listing.All)
	if seen, _ := listing.ByID(id); id == "" || seen.Marker.Token != "" || !r.isFree(id) {
		return "", err
	}
	if r.ours[owner].Marker.IsLate() {
		return id, nil
	}
	return "", ask(n, "no object has its marker, but one without any is just like it", []string{id})
}

// asMarked returns an address as a marker of this stack has it, which for a long one is a digest.
func (r *recoverer) asMarked(address graph.Address) string {
	return driver.ParseMarker(plan.NewMarker(r.stack.Name(), r.stack.Lineage(), address).String()).Address
}

func hasName(object driver.Object, name string) bool {
	if given := object.Inputs.Get("name"); schema.IsSet(given) {
		return !given.HasUnknown() && given.Text() == name
	}
	return plan.IsGeneratedLike(name, object.Name)
}

// byUse is for a type that has no marker. An object is the resource's if it has the
// natural key, and is also joined to or used by one that has the stack's marker.
func (r *recoverer) byUse(n *graph.Node, object driver.Object, listing *watch.Listing) (string, error) {
	d, err := r.cloud.Driver(r.ctx, n.Type.Name)
	if err != nil {
		return "", err
	}
	traces, err := r.tracesOf(n.Type.Name)
	if err != nil {
		return "", err
	}
	var proven, possible []string
	for _, seen := range listing.All {
		trace, traced := traces[seen.ID]
		if !r.isFree(seen.ID) {
			continue
		}
		if object.Inputs.HasUnknown() {
			if slices.ContainsFunc(trace.Users, r.isOurs) {
				possible = append(possible, seen.ID)
			}
			continue
		}
		// What was generated for the object is taken from the one that it is held against.
		wanted := object
		if wanted.Recorded = seen.Attributes; plan.IsGeneratedLike(trace.Name, object.Name) || r.isNamedByHeat(n, trace) {
			wanted.Name = trace.Name
		}
		switch key, err := d.(driver.Keyer).Key(r.ctx, wanted); {
		case err != nil:
			return "", err
		case key != seen.Key:
		case slices.ContainsFunc(trace.Users, r.isOurs), !traced && slices.ContainsFunc(endsOf(seen), r.isOurs):
			proven = append(proven, seen.ID)
		default:
			possible = append(possible, seen.ID)
		}
	}
	switch len(proven) {
	case 0:
		return "", ask(n, "its type has no marker, and nothing proves that the stack made what looks like it", possible)
	case 1:
		return proven[0], nil
	}
	return "", ask(n, "its type has no marker, and the stack uses several that look like it", proven)
}

// isNamedByHeat reports whether an adopted object uses one with the name that Heat would give
// a resource. Only its end is known: it starts with the name of a nested stack, and may be cut short.
func (r *recoverer) isNamedByHeat(n *graph.Node, trace driver.Trace) bool {
	words := strings.FieldsFunc(n.Address.String(), func(c rune) bool { return strings.ContainsRune(".[]\"`", c) })
	stem := trace.Name[:max(0, strings.LastIndex(trace.Name, "-"))]
	return strings.HasSuffix(stem, "-"+words[len(words)-1]) && slices.ContainsFunc(trace.Users, func(id string) bool { return r.ours[id].Marker.IsLate() })
}

// isFree reports whether no resource has an object yet, as its own or as an external one.
func (r *recoverer) isFree(id string) bool { return !r.taken[id] && !r.external[id] }

func (r *recoverer) isOurs(id string) bool { return r.taken[id] || r.ours[id].ID != "" }

// endsOf returns the ids of what a link joins, such as a server and a volume. Its key is made of them.
func endsOf(link driver.Observation) []string {
	return strings.FieldsFunc(link.Key, func(c rune) bool { return strings.ContainsRune("/:=", c) })
}

// tracesOf returns nil for a type of link.
func (r *recoverer) tracesOf(typeName string) (map[string]driver.Trace, error) {
	d, err := r.cloud.Driver(r.ctx, typeName)
	if tracer, ok := d.(driver.Tracer); ok && r.traces[typeName] == nil {
		r.traces[typeName], err = tracer.Traces(r.ctx)
	}
	return r.traces[typeName], err
}

// ask returns the question of which of ids is a resource's, or nil if there are none.
func ask(n *graph.Node, why string, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	var choices []string
	for _, id := range slices.Sorted(slices.Values(ids)) {
		choices = append(choices, fmt.Sprintf("--use '%s=%s'", n.Address, id))
	}
	return &diag.Diagnostic{
		Severity: diag.Error, Code: diag.Unrecorded, Range: n.Range, Message: n.Address.String() + ": " + why,
		Hint: fmt.Sprintf("pass %s, or --use '%s=' to have a new one made", strings.Join(choices, " or "), n.Address),
	}
}
