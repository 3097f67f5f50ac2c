package docker

import (
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/plan"
)

// Plan plans a deploy that also makes anew whatever is on a server that it replaces
// or rebuilds. The planner cannot see that where the server keeps its address.
func (d *Docker) Plan(options plan.Options, deploy func(plan.Options) (*plan.Plan, diag.List)) (*plan.Plan, diag.List) {
	p, problems := deploy(options)
	if p == nil {
		return nil, problems
	}
	for _, op := range p.Operations {
		if d.servers.IsServer(op.Type) && op.Object.ID != "" && (op.Action == plan.Rebuild || op.Action == plan.Delete) {
			d.doomed[op.Object.ID] = op.Address
		}
	}
	uprooted := map[graph.Address]graph.Address{}
	options.Replace = slices.Clone(options.Replace)
	for _, op := range p.Operations {
		server, doomed := d.doomed[placeIn(op.Object.Attributes).server]
		if doomed && Drives(op.Type) && (op.Action == plan.Keep || op.Action == plan.Move || op.Action == plan.Update) {
			uprooted[op.Address], options.Replace = server, append(options.Replace, op.Address)
		}
	}
	if len(uprooted) == 0 {
		return p, problems
	}
	if p, problems = deploy(options); p == nil {
		return nil, problems
	}
	for _, op := range p.Operations {
		if server, ok := uprooted[op.Address]; ok && op.Action == plan.Replace {
			op.Reason = "its engine goes with the old " + server.String()
		}
	}
	return p, problems
}
