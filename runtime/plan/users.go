package plan

import (
	"cmp"
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/survey"
)

// findUsers returns, for each delete, the operations on the stack's own objects
// that the cloud says are in its way. A destroy asks only if something is to stay.
func (p *planner) findUsers(removals []*Operation) map[*Operation][]*Operation {
	if len(removals) == 0 || p.Graph == nil && !slices.ContainsFunc(removals, func(op *Operation) bool { return op.Action == Forget }) {
		return nil
	}
	found := make([][]driver.User, len(removals))
	survey.Each(len(removals), func(i int) {
		if op := removals[i]; op.Action == Delete && op.Object.InCloud() && op.Seen.Status != driver.Gone {
			if host, ok := driverAs[driver.Host](p.ctx, p.cloud, op.Type); ok {
				found[i] = host.Users(p.ctx, op.Object.Ref())
			}
		}
	})
	byID := map[string]*Operation{}
	for _, e := range p.entries {
		if e.Object.ID != "" {
			byID[e.Object.ID] = p.ofToken[e.Object.Token()]
		}
	}
	users := map[*Operation][]*Operation{}
	for i, op := range removals {
		for _, user := range found[i] {
			if own := ownUser(user, op, byID); own != nil {
				users[op], op.advice = append(users[op], own), user.Advice
			}
		}
	}
	p.addRetainedUsers(removals, users)
	return users
}

// ownUser returns the operation that stands for a user of what removal deletes, if there is one.
func ownUser(user driver.User, removal *Operation, byID map[string]*Operation) *Operation {
	own := cmp.Or(byID[user.ID], byID[user.Owner])
	if user.Through == nil {
		return own
	}
	leaving := false
	for _, id := range append([]string{user.ID}, user.Through...) {
		switch op := byID[id]; {
		case op == nil:
		case op.Action == Delete:
			return op
		default:
			own, leaving = cmp.Or(own, op), leaving || op.Updates != nil && op.leaves(removal)
		}
	}
	if leaving {
		return nil // there is no telling where to
	}
	return own
}

// leaves reports whether op's changes may take its resource off the object that
// removal deletes: they are to a property that names it, or that makes claims.
func (op *Operation) leaves(removal *Operation) bool {
	return slices.ContainsFunc(op.Changes, func(change Change) bool {
		startsThere := func(path string) bool { return head(path) == change.Property }
		wasNamed := func(name string) bool { return mentions(change.Old, name) }
		return slices.ContainsFunc(removal.names(), wasNamed) || slices.ContainsFunc(op.Node.Type.Claims, func(claim schema.Claim) bool {
			return startsThere(claim.Each) || claim.Each == "" && slices.ContainsFunc(claim.Paths, startsThere)
		})
	})
}

// refuseInUse reports each delete that one of the stack's own objects would block.
func (p *planner) refuseInUse(removals []*Operation, users map[*Operation][]*Operation, early map[*Operation]bool) {
	for _, op := range removals {
		var blockers []string
		hint := "keep it, or move what uses it elsewhere first"
		for _, user := range users[op] {
			// Nothing can move to a successor that comes only after this has gone.
			if user.Action == Delete || user.Updates != nil && user.leaves(op) && (!early[op] || op.PartOf == nil) {
				continue
			}
			if user.Action == Forget {
				blockers = append(blockers, "the retained "+user.Address.String())
				hint = `deploy it with @deletion_policy = "retain" too, or let go of it with: stackc state forget '` + op.Address.String() + "'"
				continue
			}
			if blockers = append(blockers, user.Address.String()); user.Node != nil {
				outermost := user.Node
				for outermost.Parent != nil && !outermost.Parent.Address.Contains(op.Address) {
					outermost = outermost.Parent
				}
				hint = cmp.Or(op.advice, "undo the change, or replace what uses it too, as with --replace "+outermost.Address.String())
			}
		}
		if blockers == nil {
			continue
		}
		at, fate := op.fate()
		p.errorf(diag.InUse, at, "%s cannot be %s while it is used by %s", op.Address, fate, listSome(blockers)).hint("%s", hint)
	}
}
