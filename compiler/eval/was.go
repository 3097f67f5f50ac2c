package eval

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// maxFormer bounds the addresses that one thing may have had. Each module around
// it that has a @was doubles them.
const maxFormer = 64

// rename is one claim of a @was: that what is now at to was at from.
type rename struct {
	from, to graph.Address
	block    *block
	at       source.Range
}

// renames holds what all the @was settings of a stack say.
type renames struct {
	byFormer map[graph.Address]*rename
	// inward holds the entries of each @was that is a map, in order, and movedIn the
	// former addresses that they give to what is inside a group or a module.
	inward  []*rename
	movedIn map[graph.Address][]graph.Address
	// unsettled holds the addresses inside which it is not known what exists.
	unsettled map[string]bool
}

func (r *renames) unsettle(b *block) {
	if len(r.inward) > 0 {
		r.unsettled[b.scope.address().Child(b.decl.Name.Text).String()] = true
	}
}

// formerAddresses returns where b, which is at address, may have been: under its
// @was, under a former address of the module that it is in, or both.
func (e *evaluator) formerAddresses(b *block, address graph.Address) []graph.Address {
	former := slices.Clone(e.movedIn[address])
	if owner := b.scope.owner; owner != nil {
		for _, scope := range owner.node.Settings.Was {
			former = append(former, scope.Child(b.decl.Name.Text))
		}
	}
	if attr := b.decl.Body.Setting("was"); attr != nil {
		was, known := e.earlySetting(frame{scope: b.scope}, attr.Value, "@was", value.StringKind, value.MapKind)
		if was.Kind() == value.MapKind {
			e.moveIn(b, address, attr.Value, was)
		} else if known {
			former = append(former, e.claim(&rename{to: address, block: b, at: attr.Value.Range()}, was.Text())...)
		}
	}
	if len(former) > maxFormer {
		e.exhaust(diag.Errorf(diag.Limit, b.decl.Name.At, "%s would have more than the limit of %d former addresses", address, maxFormer).
			WithHint("remove each @was, here and on the modules around it, whose rename has been deployed"))
		return nil
	}
	return former
}

// claim completes r with the address that text spells. It returns that address,
// also as it was under each former address of the declaring module.
func (e *evaluator) claim(r *rename, text string) []graph.Address {
	s := r.block.scope
	var err error
	if r.from, err = s.address().Parse(text); err != nil {
		e.report(diag.Errorf(diag.BadValue, r.at, "%v", err).WithHint("give the old name"))
		return nil
	}
	if other := e.byFormer[r.from]; other != nil {
		e.report(diag.Errorf(diag.Duplicate, r.at, "two things cannot both have been %s", r.from).
			WithRelated(other.at, "the other is here").WithHint("remove one of them from @was"))
	}
	if e.byFormer == nil {
		e.renames = renames{byFormer: map[graph.Address]*rename{}, movedIn: map[graph.Address][]graph.Address{}, unsettled: map[string]bool{}}
	}
	e.byFormer[r.from] = r
	former := []graph.Address{r.from}
	if s.owner != nil {
		for _, scope := range s.owner.node.Settings.Was {
			former = append(former, r.from.Moved(s.address(), scope))
		}
	}
	return former
}

// moveIn reads a @was that says where the parts of a group or a module were.
func (e *evaluator) moveIn(b *block, address graph.Address, expr ast.Expr, was value.Value) {
	if t := b.target.Type; b.decl.Kind != ast.Group && t != nil && t != unchecked && t.Role != schema.Nothing {
		e.report(diag.Errorf(diag.WrongType, expr.Range(), "@was can be a map only on a group or a module").WithHint("give the old name as a string"))
		return
	}
	if _, known := e.early(expr, "@was", func() value.Value { return value.List(e.data(frame{scope: b.scope}, expr).Items()...) }); !known {
		return
	}
	for i, entry := range was.Entries() {
		item := expr
		if literal := literalItem(expr, was, i); literal != nil {
			item = literal
		}
		switch to, err := inside(b, address, entry.Key); {
		case err != nil:
			e.report(diag.Errorf(diag.BadValue, item.Range(), "%v", err).WithHint("let the key name something inside %s", address))
		case entry.Value.Kind() != value.StringKind:
			e.wrongType(item, entry.Value, "a former address", "a string")
		default:
			r := &rename{to: to, block: b, at: item.Range()}
			if former := e.claim(r, entry.Value.Text()); former != nil {
				e.inward, e.movedIn[to] = append(e.inward, r), append(e.movedIn[to], former...)
			}
		}
	}
}

// inside returns what a key of b's @was names. In a group that is a member, or
// else a path such as [0].server.
func inside(b *block, address graph.Address, key string) (graph.Address, error) {
	switch {
	case b.decl.Kind != ast.Group:
		return address.Parse(key)
	case strings.HasPrefix(key, "["):
		return graph.Address{}.Parse(address.String() + key)
	}
	return address.Member(key), nil
}

// checkFormerAddresses refuses a @was whose address is still in use, since both
// declarations would lay claim to one object, and one that moves an object to nowhere.
func (e *evaluator) checkFormerAddresses() {
	if len(e.byFormer) == 0 {
		return
	}
	exists := make(map[graph.Address]bool, len(e.nodes))
	for _, node := range e.nodes {
		exists[node.Address] = true
		// A resource may become a part of the group or the module that takes its name.
		if r := e.byFormer[node.Address]; r != nil && (r.to == r.from || !r.from.Contains(r.to)) {
			e.report(diag.Errorf(diag.Duplicate, r.at, "@was names %s, which is still in the stack", node.Address).
				WithRelated(node.Range, "it is declared here").
				WithHint("deploy the rename first, then remove @was and use the name again"))
		}
	}
	for _, r := range e.inward {
		if exists[r.to] || e.isUnsettled(r.to) {
			continue
		}
		d := diag.Errorf(diag.UnknownName, r.at, "there is no %s for %s to become", r.to, r.from).WithHint("correct the key, or remove the entry")
		if r.block.decl.Kind == ast.Group {
			// Other params may give the group that member.
			d.Severity = diag.Warning
		}
		e.report(d)
	}
}

func (r *renames) isUnsettled(address graph.Address) bool {
	text := address.String() + "."
	for i := range text {
		if (text[i] == '.' || text[i] == '[') && r.unsettled[text[:i]] {
			return true
		}
	}
	return false
}
