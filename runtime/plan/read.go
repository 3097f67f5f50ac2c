package plan

import (
	"context"
	"errors"
	"fmt"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// reading is the answer for a lookup or an @external_id.
type reading struct {
	made bool
	seen driver.Observation
	err  error
}

// readAhead makes, side by side, the reads that deciding would make one by one.
func (p *planner) readAhead() {
	p.reads = make([]reading, len(p.Graph.Nodes))
	var reads []func()
	for _, n := range p.Graph.Nodes {
		switch {
		case !inCloud(n):
		case managed(n):
			if len(survey.OnDemand(n.Type, n.Reads)) > 0 {
				reads = append(reads, func() { p.readOnDemand(n) })
			}
		case n.Kind == graph.Resource || !n.Inputs.HasUnknown():
			reads = append(reads, func() { p.read(n, n.Inputs) })
		}
	}
	survey.Each(len(reads), func(i int) { reads[i]() })
}

func (p *planner) readOnDemand(n *graph.Node) {
	for _, e := range p.at[n.Address] {
		if e.Object.Phase == state.Deposed || e.Seen.Status != driver.Ready || e.Object.Type != n.Type.Name {
			continue
		}
		object := e.Object.Ref()
		object.Reads = n.Reads
		if seen, err := p.survey.Get(object); err != nil {
			p.cloudFailure(n.Range, n.Address.String(), err)
		} else {
			e.Seen = seen
		}
	}
}

func (p *planner) read(n *graph.Node, inputs value.Value) reading {
	r := &p.reads[n.Index]
	if r.made {
		return *r
	}
	r.made = true
	if n.Kind == graph.Lookup {
		r.seen, r.err = Lookup(p.ctx, p.cloud, n, inputs)
		return *r
	}
	r.seen, r.err = p.survey.Get(driver.Object{Type: n.Type.Name, ID: n.Settings.ExternalID, Reads: n.Reads})
	if r.err == nil && r.seen.Status == driver.Gone {
		r.err = fmt.Errorf("its @external_id is %q, and this project has no %s with that id", n.Settings.ExternalID, n.Type.Name)
	}
	return *r
}

// Lookup finds the object that a lookup's known inputs select.
func Lookup(ctx context.Context, cloud driver.Cloud, n *graph.Node, inputs value.Value) (driver.Observation, error) {
	d, err := cloud.Driver(ctx, n.Type.Name)
	if err != nil {
		return driver.Observation{}, err
	}
	finder, ok := d.(driver.Finder)
	if !ok {
		return driver.Observation{}, errors.New("stackc cannot look up " + n.Type.Name + " in this cloud")
	}
	return finder.Find(ctx, driver.Object{Type: n.Type.Name, Inputs: inputs, Reads: n.Reads})
}

// decideRead plans a lookup or an @external_id. afterChange is set if something
// that it depends on is still to be made or changed.
func (p *planner) decideRead(op *Operation, afterChange bool) {
	n := op.Node
	if !inCloud(n) {
		p.errorf(diag.BadDeclaration, n.Range, "%s cannot have an @external_id, since %s exists only in a stack's state", n.Address, op.Type).
			hint("pass the value in as a param")
		return
	}
	canWait := n.Kind == graph.Lookup && afterChange
	if canWait && op.Inputs.HasUnknown() {
		op.Action = Read
		return
	}
	switch r := p.read(n, op.Inputs); {
	case r.err != nil && canWait:
		op.Action = Read
	case r.err != nil:
		p.cloudFailure(n.Range, n.Address.String(), r.err).d.Code = diag.NotInCloud
	default:
		p.learn(op, r.seen, survey.Attributes(n.Type, r.seen, op.Inputs, value.Null))
	}
}

// learn sets the facts of an object that exists.
func (p *planner) learn(op *Operation, seen driver.Observation, attributes value.Value) {
	p.Secrets.Add(attributes)
	op.Facts = survey.Facts(attributes, op.Node.Reads)
	if seen.Status == driver.Busy && op.Facts.Len() > attributes.Len() {
		p.errorf(diag.CloudFailure, op.Node.Range, "%s is busy (%s), and does not show all that the template reads of it", op.Address, seen.Detail).
			hint("try again when it has settled")
	}
}
