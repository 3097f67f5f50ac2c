package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// names returns what inputs may call op's object.
func (op *Operation) names() []string {
	o := op.Object
	names := []string{o.ID, o.Attributes.Get(schema.ID).Text(), o.Attributes.Get("name").Text(), o.Inputs.Masked.Get("name").Text()}
	return slices.Compact(slices.DeleteFunc(names, func(name string) bool { return name == "" || strings.Contains(name, value.Mask) }))
}

// deletes reports whether op deletes something that exists.
func (op *Operation) deletes() bool { return op.Action == Delete && op.Seen.Status != driver.Gone }

// checkParts reports what each delete would take with it or leave behind.
func (p *planner) checkParts(removals []*Operation) {
	wanted := map[string]map[string]*Operation{}
	for _, op := range removals {
		t := p.cloud.Schema(op.Type)
		if t == nil || !op.deletes() {
			continue
		}
		refused := map[*Operation]bool{}
		for _, part := range t.Parts {
			p.warnLeftBehind(op, part)
			names := namedToGo(op, part)
			if len(names)+len(op.Seen.TakesAlong) == 0 {
				continue
			}
			if wanted[part.Type] == nil {
				wanted[part.Type] = p.stillWanted(part)
			}
			for _, name := range p.takenAlong(op, part, names, wanted[part.Type]) {
				if keeper := wanted[part.Type][name]; keeper != nil && !refused[keeper] {
					refused[keeper] = true
					p.refuseTakenAlong(op, keeper, part, name)
				}
			}
		}
	}
}

func (p *planner) warnLeftBehind(op *Operation, part schema.Part) {
	for _, item := range schema.Select(op.Object.Inputs.Masked, part.Each) {
		if !item.Get(part.DeletedIf).Bool() && slices.ContainsFunc(part.MadeFrom, func(field string) bool { return schema.IsSet(item.Get(field)) }) {
			at, fate := op.fate()
			p.warnf(diag.LeftBehind, at, "%s is to be %s, and the %s that the cloud made for it stays behind, in no stack", op.Address, fate, part.What).
				hint("delete it by hand if it is not wanted; one with %s = true goes by itself", part.DeletedIf)
		}
	}
}

// namedToGo returns the recorded names of the existing things that may go with op's
// object. What is secret is masked, and counts unless the cloud says that nothing goes.
func namedToGo(op *Operation, part schema.Part) (names []string) {
	if op.Seen.TakesAlong != nil && len(op.Seen.TakesAlong) == 0 {
		return nil
	}
	for _, item := range schema.Select(op.Object.Inputs.Masked, part.Each) {
		name, goes := item.Get(part.Named).Text(), item.Get(part.DeletedIf)
		if item.Text() == value.Mask {
			names = append(names, value.Mask)
		} else if name != "" && (goes.Bool() || goes.Text() == value.Mask) {
			names = append(names, name)
		}
	}
	return names
}

// takenAlong returns the ids of what goes with op's object or, where the cloud does
// not say, every spelling of the recorded names. A secret one is known by its claim.
func (p *planner) takenAlong(op *Operation, part schema.Part, names []string, wanted map[string]*Operation) (spellings []string) {
	if op.Seen.TakesAlong != nil {
		return op.Seen.TakesAlong
	}
	for _, name := range names {
		if !strings.Contains(name, value.Mask) {
			spellings = append(spellings, p.spellings(part, value.String(name))...)
			continue
		}
		for _, other := range slices.Sorted(maps.Keys(wanted)) {
			claim := claimValue(schema.Held{What: part.What, Values: []value.Value{value.String(other)}})
			if slices.ContainsFunc(op.Object.Claims, func(held string) bool { return p.stack.Matches(held, claim) }) {
				spellings = append(spellings, other)
			}
		}
	}
	return spellings
}

// spellings returns a name of a part, and its id if that can be found.
func (p *planner) spellings(part schema.Part, name value.Value) []string {
	if id := p.identify(p.cloud.Schema(part.Type).Makes, name); id != "" {
		return []string{name.Text(), id}
	}
	return []string{name.Text()}
}

// stillWanted returns, by name and id, the things of a part's kind that must outlast
// the plan, each with the operation that keeps it or else one that needs it.
func (p *planner) stillWanted(part schema.Part) map[string]*Operation {
	wanted := map[string]*Operation{}
	for _, op := range p.ofNode {
		if op.Node.Kind != graph.Resource {
			continue
		}
		if op.Type == part.Type && !managed(op.Node) {
			wanted[op.Node.Settings.ExternalID] = op
		}
		for _, held := range op.Node.Type.Holds(op.Inputs) {
			if name := held.Values[0]; held.What == part.What && !name.HasUnknown() {
				for _, spelling := range p.spellings(part, name) {
					wanted[spelling] = op
				}
			}
		}
	}
	for _, op := range p.ofToken {
		if op.Type != part.Type || op.Action != Delete {
			continue
		}
		// Its name may pass to a successor.
		for _, name := range op.names() {
			delete(wanted, name)
		}
	}
	for _, op := range p.ofToken {
		if op.Type == part.Type && op.Action != Delete {
			// The record lacks a name that is secret.
			for _, name := range append(op.names(), op.Inputs.Get("name").Text()) {
				wanted[name] = op
			}
		}
	}
	delete(wanted, "")
	return wanted
}

func (p *planner) refuseTakenAlong(op, keeper *Operation, part schema.Part, name string) {
	what := "the " + part.What + " " + p.Secrets.Scrub(name) + ", which " + keeper.Address.String() + " needs"
	hint := "keep " + op.Address.String() + " as it is, or copy the " + part.What + " and name the copy"
	if keeper.Type == part.Type {
		what = keeper.Address.String() + ", which is to stay"
		hint = "keep or retain " + op.Address.String() + "; or, if the data may be lost, remove or replace " + keeper.Address.String() + " too"
	}
	at, fate := op.fate()
	p.errorf(diag.TakenAlong, at, "%s cannot be %s: its %s would also delete %s", op.Address, fate, part.DeletedIf, what).hint("%s", hint)
}

// fate says what a delete means for its resource, and where that is declared.
func (op *Operation) fate() (source.Range, string) {
	if op.PartOf != nil {
		return op.PartOf.Node.Range, "replaced"
	}
	return source.Range{}, "deleted"
}

// addRetainedUsers counts each object that is left in the cloud among the users of what it stands on.
func (p *planner) addRetainedUsers(removals []*Operation, users map[*Operation][]*Operation) {
	standers := map[string][]*Operation{}
	for _, op := range removals {
		if t := p.cloud.Schema(op.Type); t != nil && op.Action == Forget {
			for _, path := range t.StandsOn {
				for _, name := range schema.Select(op.Object.Inputs.Masked, path) {
					standers[name.Text()] = append(standers[name.Text()], op)
				}
			}
		}
	}
	for _, op := range removals {
		for _, name := range op.names() {
			for _, user := range standers[name] {
				// Objects of different types may share a name.
				if op.deletes() && (name == op.Object.ID || slices.Contains(user.Object.Needs, op.Object.Token())) {
					users[op] = append(users[op], user)
				}
			}
		}
	}
}

// spareParts makes each new object stay whose delete would take with it something
// that the rollback does not mean to delete.
func (r *rollback) spareParts(stays map[string]bool) {
	var going []*Operation
	goes := map[[2]string]bool{}
	for _, op := range r.failed.Operations {
		if e := r.now[op.Object.Token()]; e != nil && op.IsNew && !stays[e.Object.Token()] && e.Seen.Status != driver.Gone {
			made := &Operation{Type: op.Type, Object: e.Object, Seen: e.Seen}
			going = append(going, made)
			for _, name := range made.names() {
				goes[[2]string{op.Type, name}] = true
			}
		}
	}
	for _, op := range going {
		t := r.cloud.Schema(op.Type)
		if t == nil {
			continue
		}
		for _, part := range t.Parts {
			for _, name := range namedToGo(op, part) {
				if !goes[[2]string{part.Type, name}] {
					stays[op.Object.Token()] = true
					r.note(op.Object.Address, "the new one stays, since deleting it would also delete the %s %s", part.What, name)
				}
			}
		}
	}
}
