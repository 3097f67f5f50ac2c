package plan

import (
	"fmt"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// place gives each entry its address and settings in the graph, following @was.
func (p *planner) place() {
	p.at, p.movedFrom = map[graph.Address][]*survey.Entry{}, map[graph.Address]graph.Address{}
	for i := range p.entries {
		e := &p.entries[i]
		p.at[e.Object.Address] = append(p.at[e.Object.Address], e)
	}
	p.declared = make(map[graph.Address]*graph.Node, len(p.nodes()))
	for _, n := range p.nodes() {
		if n.Kind != graph.Join {
			p.declared[n.Address] = n
		}
	}
	for _, n := range p.nodes() {
		if !managed(n) {
			continue
		}
		if len(p.at[n.Address]) == 0 {
			p.move(n)
		}
		for _, e := range p.at[n.Address] {
			if o := &e.Object; o.Phase != state.Deposed {
				o.Protect, o.Retain, o.Timeout = n.Settings.Protect, n.Settings.Retain, n.Settings.Timeout
			}
		}
	}
	for _, n := range p.nodes() {
		p.warnIfWasSingle(n)
	}
}

// warnIfWasSingle points out a group or a module whose @was names one object, of
// which it cannot tell what part that has become.
func (p *planner) warnIfWasSingle(n *graph.Node) {
	for _, was := range n.Settings.Was {
		if (n.Kind == graph.Group || n.Kind == graph.Module) && len(p.at[was]) > 0 && p.declared[was] == nil {
			p.warnf(diag.Renamed, n.Range, "%s says that it was %s, which is a single resource and is not kept", n.Address, was).
				hint("say which member or part it has become, with @was = { KEY = %q }", was)
		}
	}
}

func (p *planner) move(n *graph.Node) {
	for _, was := range n.Settings.Was {
		if len(p.at[was]) == 0 {
			continue
		}
		if other := p.declared[was]; other != nil && managed(other) {
			p.warnf(diag.Renamed, n.Range, "%s says that it was %s, which is still declared and keeps its object", n.Address, was).
				hint("to rename it, deploy once without a resource at %s", was)
			continue
		}
		for _, e := range p.at[was] {
			e.Object.Address = n.Address
		}
		p.at[n.Address], p.movedFrom[n.Address] = p.at[was], was
		delete(p.at, was)
		return
	}
}

// suggestRenames points out each create that looks like something being deleted.
func (p *planner) suggestRenames() {
	// Pairing by type alone would be quadratic, so only a few of a kind are tried.
	const tries = 8
	leaving := map[string][]*Operation{}
	for _, op := range p.Operations {
		if op.Action == Delete && op.Destructive && op.Object.Phase == state.Current && p.declared[op.Address] == nil {
			leaving[op.Type] = append(leaving[op.Type], op)
		}
	}
	for _, op := range p.ofNode {
		if op.Action != Create || len(p.at[op.Address]) > 0 {
			continue
		}
		olds := leaving[op.Type]
		for i, old := range olds[:min(len(olds), tries)] {
			if p.looksLike(op, old.Object) && p.suggest(op.Node, old.Address) {
				copy(olds[1:], olds[:i])
				leaving[op.Type] = olds[1:]
				break
			}
		}
	}
}

// looksLike reports whether nothing that is known of op's inputs differs from old's.
func (p *planner) looksLike(op *Operation, old state.Object) bool {
	for _, name := range p.differences(op.Node.Type, old.Inputs, op.Inputs) {
		if !op.Inputs.Get(name).HasUnknown() || old.Inputs.Masked.Get(name).IsNull() {
			return false
		}
	}
	return true
}

// suggest names the outermost declaration whose rename explains the pair.
func (p *planner) suggest(n *graph.Node, old graph.Address) bool {
	was := old.String()
	for n.Parent != nil {
		outer, ok := strings.CutSuffix(was, strings.TrimPrefix(n.Address.String(), n.Parent.Address.String()))
		if !ok {
			break
		}
		n, was = n.Parent, outer
	}
	// A @was names only what is in its own module, so it goes on the innermost
	// declaration from which both addresses can be seen.
	for declared := n; declared != nil; declared = declared.Parent {
		scope := declared.Parent
		relative, visible := was, true
		if scope != nil {
			relative, visible = strings.CutPrefix(was, scope.Address.String()+".")
		}
		hint := fmt.Sprintf("if it was renamed, add @was = %q and it will be kept", relative)
		switch {
		case !visible:
			continue
		case declared == n.Parent && declared.Kind == graph.Group:
			hint = fmt.Sprintf("if it was moved, add @was = { %q = %q } to %s and it will be kept", n.Key, relative, declared.Address)
		case declared != n:
			inner := strings.TrimPrefix(strings.TrimPrefix(n.Address.String(), declared.Address.String()), ".")
			hint = fmt.Sprintf("if it was moved, add @was = { %q = %q } to %s and it will be kept", inner, relative, declared.Address)
		}
		p.warnf(diag.Renamed, declared.Range, "%s is to be created, and %s, which looks the same, to be deleted", n.Address, was).hint("%s", hint)
		return true
	}
	return false
}
