package eval

import (
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
)

// checkClaims reports two resources that need the same port, address or the
// like, of which the cloud would refuse the second.
func (e *evaluator) checkClaims() {
	holders := map[string]*graph.Node{}
	for _, r := range e.referents {
		inst := r.instance
		if inst == nil || inst.node.Kind != graph.Resource || inst.node.Settings.ExternalID != "" || inst.isUncertain() {
			continue
		}
		for _, held := range inst.node.Type.Holds(inst.node.Inputs) {
			key, certain := claimKey(held)
			if first := holders[key]; !certain || first == nil || first == inst.node {
				holders[key] = inst.node
				continue
			}
			first := holders[key]
			e.refuseDeploy(diag.Errorf(diag.ClaimConflict, inst.node.Range, "%s and %s both need the %s %s, which only one can have",
				first.Address, inst.node.Address, held.What, held.Values[len(held.Values)-1]).
				WithRelated(first.Range, "%s is declared here", first.Address).WithHint("give each its own"))
		}
	}
}

func claimKey(held schema.Held) (key string, certain bool) {
	parts := []string{held.What}
	for _, v := range held.Values {
		if parts = append(parts, sameness(v)); parts[len(parts)-1] == "" {
			return "", false
		}
	}
	return strings.Join(parts, "\x00"), true
}
