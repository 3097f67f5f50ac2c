package plan

import (
	"slices"

	"github.com/stackc/stackc/compiler/graph"
)

// StoresSecrets reports whether applying the plan would put a secret, or a digest
// of one, in the state.
func (p *Plan) StoresSecrets() bool {
	if p.Graph == nil {
		return false
	}
	return slices.ContainsFunc(p.Graph.Params, func(param graph.Param) bool { return param.Hidden || param.Value.HasSecret() }) ||
		slices.ContainsFunc(p.Outputs, func(output graph.Output) bool { return output.Value.HasSecret() }) ||
		slices.ContainsFunc(p.Operations, (*Operation).storesSecrets)
}

func (op *Operation) storesSecrets() bool {
	if op.Node == nil || !managed(op.Node) {
		return false
	}
	for _, attribute := range op.Node.Type.Attributes {
		if attribute.Secret && !attribute.OnDemand {
			return true
		}
	}
	return op.Inputs.HasSecret()
}
