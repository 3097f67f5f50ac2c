package plan

import (
	"net/netip"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
)

// Claims returns the fingerprints of what an object with these known inputs holds.
func Claims(stack *state.Stack, t *schema.Type, inputs value.Value) []string {
	var claims []string
	for _, held := range t.Holds(inputs) {
		claims = append(claims, stack.Fingerprint(claimValue(held)))
	}
	return claims
}

// ClaimsOn returns those claims of the objects yet to be made that name one of ids.
// It stands in for the Claims of a link between ids whose inputs are not known.
func (p *Plan) ClaimsOn(stack *state.Stack, ids []string) (claims []string) {
	for _, op := range p.Operations {
		if op.Action != Create {
			continue
		}
		for _, held := range op.Node.Type.Holds(op.Inputs) {
			named := slices.ContainsFunc(held.Values, func(v value.Value) bool { return slices.Contains(ids, v.Text()) })
			if claim := claimValue(held); named && !claim.HasUnknown() {
				claims = append(claims, stack.Fingerprint(claim))
			}
		}
	}
	return claims
}

func claimValue(held schema.Held) value.Value {
	return value.List(append([]value.Value{value.String(held.What)}, held.Values...)...)
}

// wants returns what op's object will hold, by every fingerprint that it may
// have. What is still unknown is new, so nobody has it.
func (p *planner) wants(op *Operation) map[string]schema.Held {
	wanted := map[string]schema.Held{}
	for _, held := range op.Node.Type.Holds(op.Inputs) {
		if v := claimValue(held); !v.HasUnknown() {
			for _, fingerprint := range p.stack.Fingerprints(v) {
				wanted[fingerprint] = held
			}
		}
	}
	return wanted
}

// givers finds the operations that give up what others want.
type givers struct {
	byClaim map[string][]*Operation
	// byType and bySuccessor have the removals alone.
	byType      map[string][]*Operation
	bySuccessor map[*Operation]*Operation
}

func (p *planner) givers(removals []*Operation) givers {
	g := givers{byClaim: map[string][]*Operation{}, byType: map[string][]*Operation{}, bySuccessor: map[*Operation]*Operation{}}
	give := func(op *Operation, kept map[string]schema.Held) {
		for _, claim := range op.Object.Claims {
			if _, ok := kept[claim]; !ok {
				g.byClaim[claim] = append(g.byClaim[claim], op)
			}
		}
	}
	for _, op := range removals {
		if !op.wasGone() {
			give(op, nil)
			g.byType[op.Type], g.bySuccessor[op.PartOf] = append(g.byType[op.Type], op), op
		}
	}
	for _, op := range p.ofNode {
		if op.Updates != nil {
			give(op, p.wants(op))
		}
	}
	return g
}

// of returns the operations that must give way before taker can hold something:
// those that claimed it or a range that overlaps it, and a predecessor that the
// cloud gave it to unasked.
func (g givers) of(taker *Operation, claim string, held schema.Held) []*Operation {
	found := slices.Clone(g.byClaim[claim])
	if old := g.bySuccessor[taker]; old != nil && old.shows(held) {
		found = append(found, old)
	}
	if _, isRange := rangeOf(held); isRange {
		for _, old := range g.byType[taker.Type] {
			if slices.ContainsFunc(taker.Node.Type.Holds(old.Object.Inputs.Masked), func(had schema.Held) bool { return overlap(held, had) }) {
				found = append(found, old)
			}
		}
	}
	return slices.DeleteFunc(found, func(old *Operation) bool {
		return held.HandedOver && taker.sendsCreate() && old.PartOf == taker && old.Action == Delete && old.Type == taker.Type
	})
}

// shows reports whether op's object is seen to have something. The last value is
// the thing itself, and any others say where it is.
func (op *Operation) shows(held schema.Held) bool {
	last := len(held.Values) - 1
	return mentions(op.Seen.Attributes, held.Values[last].Text()) && !slices.ContainsFunc(held.Values[:last], func(v value.Value) bool {
		return !v.IsNull() && !mentions(value.List(op.Seen.Attributes, op.Object.Inputs.Masked), v.Text())
	})
}

// mentions reports whether text is a string or a key anywhere in v.
func mentions(v value.Value, text string) bool {
	for part := range v.Walk() {
		if text != "" && (part.Text() == text || slices.Contains(part.Keys(), text)) {
			return true
		}
	}
	return false
}

func rangeOf(held schema.Held) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(held.Values[len(held.Values)-1].Text())
	return prefix, err == nil
}

func overlap(a, b schema.Held) bool {
	first, _ := rangeOf(a)
	second, _ := rangeOf(b)
	return a.What == b.What && first.Overlaps(second) && slices.EqualFunc(a.Values[:len(a.Values)-1], b.Values[:len(b.Values)-1], value.Equal)
}
