package recovery

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// findLeftovers finds the stack's objects that no resource took. One may be what a
// replacement left, or what the stack retained on purpose, so its fate is the user's choice.
func (r *recoverer) findLeftovers() error {
	left := map[string]bool{}
	for _, found := range r.sorted() {
		if !r.isFree(found.ID) {
			continue
		}
		// A list may lag behind a delete.
		seen, err := r.look.Get(driver.Object{Type: found.Type, ID: found.ID})
		if err != nil {
			return err
		}
		if seen.Status != driver.Gone {
			r.report.Leftovers, left[found.ID] = append(r.report.Leftovers, found), true
		}
	}
	if len(left) == 0 {
		return nil
	}
	if err := r.findUnmarked(left); err != nil || r.Leftovers != "" {
		return err
	}
	var lines strings.Builder
	for _, found := range r.report.Leftovers {
		lines.WriteString("\n  " + found.String())
	}
	return errors.New("the stack made objects that no resource of this template stands for:" + lines.String() +
		"\nFirst check that the template and the params are those of the last deploy, and give one that was renamed to its resource " +
		"with --use ADDRESS=ID. Then pass --leftovers=keep to leave them outside the stack, or --leftovers=delete for the next deploy to delete them")
}

// findUnmarked adds the links that would keep a leftover from being deleted, and notes what else only leftovers use.
func (r *recoverer) findUnmarked(left map[string]bool) error {
	isLeft := func(id string) bool { return left[id] }
	for _, typeName := range r.templateTypes(schema.ByNewID) {
		listing, err := r.look.List(typeName)
		if err != nil {
			return err
		}
		traces, err := r.tracesOf(typeName)
		if err != nil {
			return err
		}
		for _, seen := range listing.All {
			switch trace, traced := traces[seen.ID]; {
			case !r.isFree(seen.ID):
			case !traced && slices.ContainsFunc(endsOf(seen), isLeft):
				r.report.Leftovers, r.taken[seen.ID] = append(r.report.Leftovers, Found{typeName, seen}), true
			case slices.ContainsFunc(trace.Users, isLeft) && !slices.ContainsFunc(trace.Users, func(id string) bool { return !left[id] }):
				r.report.Unclaimed = append(r.report.Unclaimed, Found{typeName, seen})
			}
		}
	}
	return nil
}

// leftoverRecords returns a deposed record of each leftover. It needs what its
// resource does, in the old copy too, so that deletes come in order.
func (r *recoverer) leftoverRecords(assumed *plan.Plan) []state.Object {
	ops, byID := map[graph.Address]*plan.Operation{}, map[string]state.Object{}
	for _, op := range assumed.Operations {
		ops[op.Address], byID[op.Object.ID] = op, op.Object
	}
	var records []state.Object
	older := map[string][]string{}
	for _, found := range r.report.Leftovers {
		t := r.cloud.Schema(found.Type)
		o := state.Object{
			Marker: found.Marker, Address: survey.MarkedAddress(found.Marker), Type: t.Name, FoundBy: t.FoundBy, ID: found.ID,
			Phase: state.Deposed, Failed: found.Status == driver.Failed, Recovered: true, Attributes: value.Map(),
		}
		o = survey.HideID(o, r.report.Secrets)
		if t.FoundBy == schema.ByNewID {
			o.Address, o.Needs = r.firstOfType(t.Name), tokensOf(byID, endsOf(found.Observation))
			o.Claims = assumed.ClaimsOn(r.stack, endsOf(found.Observation))
		} else if op := ops[o.Address]; op != nil && op.Type == t.Name {
			o.Needs, o.Retain = op.Needs, op.Node.Settings.Retain
		}
		if o.Token() == "" || r.tokens[o.Token()] {
			o.Marker = plan.NewMarker(r.stack.Name(), r.stack.Lineage(), o.Address)
		}
		if op := ops[o.Address]; op != nil && t.FoundBy == schema.ByMarker {
			older[op.Object.Token()] = append(older[op.Object.Token()], o.Token())
		}
		records, byID[o.ID], r.tokens[o.Token()] = append(records, o), o, true
	}
	for i, o := range records {
		for _, need := range o.Needs {
			records[i].Needs = slices.Concat(records[i].Needs, older[need])
		}
	}
	return records
}

// firstOfType gives a link an address to be shown under, as it carries none.
func (r *recoverer) firstOfType(typeName string) graph.Address {
	addresses := slices.SortedFunc(maps.Keys(r.declared), graph.Address.Compare)
	return addresses[slices.IndexFunc(addresses, func(a graph.Address) bool { return r.declared[a].Type.Name == typeName })]
}

func tokensOf(byID map[string]state.Object, ids []string) (tokens []string) {
	for _, id := range ids {
		if o, ok := byID[id]; ok {
			tokens = append(tokens, o.Token())
		}
	}
	return tokens
}
