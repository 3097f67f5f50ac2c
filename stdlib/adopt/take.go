package adopt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/intake"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/stdlib/heat"
	"github.com/stackc/stackc/stdlib/nova"
	"github.com/stackc/stackc/stdlib/swift"
)

// Request is what Take needs beside the stack.
type Request struct {
	*Ported
	// Params has a value for each of Hidden.Params.
	Params map[string]compiler.Given
	// TrustHidden goes ahead with hidden values that Heat's records do not bear out.
	TrustHidden bool
}

// Take drafts the state of the stack, in the place of any that it had, and returns the
// plan that a deploy would then have, with its warnings. An error may be a diag.List.
func (l *Live) Take(ctx context.Context, cloud driver.Cloud, stack *state.Stack, request Request) (*plan.Plan, diag.List, error) {
	origin, at := l.origin(), map[graph.Address]resource{}
	for _, r := range l.all {
		at[r.address] = r
	}
	attributes, err := l.readAttributes(ctx)
	if err != nil {
		return nil, nil, err
	}
	expand := func(prior func(graph.Address) graph.Membership) (*graph.Graph, diag.List) {
		return request.Program.Expand(compiler.Options{
			Mode: compiler.Deploy, StackName: stack.Name(), Params: request.Params, Identities: origin.Identities(), Prior: prior,
		})
	}
	g, problems := expand(func(group graph.Address) graph.Membership { return membership(at[group], attributes[group]) })
	if g == nil {
		return nil, nil, problems
	}
	if err := l.checkAlike(g, at); err != nil {
		return nil, nil, err
	}
	hides := len(request.Hidden.Defaults) > 0 || slices.ContainsFunc(g.Params, func(p graph.Param) bool { return p.Hidden })
	if origin.Stamps, err = l.client.Stamps(ctx, l.Ref, stack, hides); err != nil {
		return nil, nil, err
	}

	earlier := stack.Objects()
	stack.Draft(func(e *state.Edit) {
		for _, o := range earlier {
			e.Remove(o.Token())
		}
		e.SetLineage(l.ID) // which is stack.id, as servers may have been told it
		e.SetOrigin(origin)
	})
	result, problems := intake.Take(ctx, cloud, stack, survey.New(ctx, cloud, stack), g, func(n *graph.Node, _ value.Value) (intake.Existing, bool, error) {
		existing, err := existing(n.Type, at[n.Address], attributes[n.Address])
		return existing, true, err
	})
	if result == nil {
		return nil, nil, problems
	}
	if err := checkNoneMissing(result.Missing); err != nil {
		return nil, nil, err
	}
	if !request.TrustHidden {
		if err := l.confirm(ctx, result.Plan.Operations, g.Requirements, at, request); err != nil {
			return nil, nil, err
		}
	}
	stack.Draft(result.Record)

	if g, problems = expand(stack.Prior()); g == nil {
		return nil, nil, problems
	}
	next, problems := plan.Deploy(ctx, cloud, stack, g, plan.Options{Expand: expand})
	return next, problems, problems.Err()
}

func (l *Live) origin() state.Origin {
	origin := state.Origin{Name: l.Name, ID: l.ID, Nested: map[graph.Address]state.NestedStack{}}
	for _, r := range l.all {
		if r.Nested.ID != "" {
			origin.Nested[r.address] = state.NestedStack(r.Nested)
		}
	}
	return origin
}

func checkNoneMissing(nodes []*graph.Node) error {
	var missing []string
	advice := "Have Heat make them again: stack check, and then stack update --existing."
	for _, n := range nodes {
		if missing = append(missing, n.Address.String()); n.Type.Name == nova.KeyPairType {
			advice = "Only the user who made a key pair can see it. For what has been deleted, run stack check and then stack update --existing."
		}
	}
	return refusal("Heat lists resources that are not in the cloud", missing, advice)
}

// onlyInHeat names, by type, the attributes that the cloud does not show.
var onlyInHeat = map[string][]string{
	groupType:               {"removed_rsrc_list"},
	heat.RandomStringType:   {"value"},
	nova.KeyPairType:        {"public_key", "private_key"},
	swift.WaitHandleType:    {"curl_cli", "endpoint", "signal", "token"},
	swift.SignalHandleType:  {"curl_cli", "endpoint", "token"},
	swift.WaitConditionType: {"data"},
	swift.SignalType:        {"data"},
}

func (l *Live) readAttributes(ctx context.Context) (map[graph.Address]value.Value, error) {
	read, failures := make([]value.Value, len(l.all)), make([]error, len(l.all))
	survey.Each(len(l.all), func(i int) {
		if names := onlyInHeat[l.all[i].typeName]; names != nil {
			read[i], failures[i] = l.client.Attributes(ctx, l.all[i].Resource, names...)
		}
	})
	attributes := map[graph.Address]value.Value{}
	for i, r := range l.all {
		attributes[r.address] = read[i]
	}
	return attributes, cmp.Or(failures...)
}

func membership(group resource, attributes value.Value) (m graph.Membership) {
	if group.Resource == nil {
		return m
	}
	for _, member := range group.Members {
		m.Members = append(m.Members, graph.Member{Key: member.Name, ID: member.PhysicalID})
	}
	for _, key := range attributes.Get("removed_rsrc_list").Items() {
		m.Removed = append(m.Removed, value.Str(key).Text())
	}
	return m
}

func existing(t *schema.Type, r resource, attributes value.Value) (intake.Existing, error) {
	found := intake.Existing{ID: r.PhysicalID, Foreign: true, Recorded: value.Map()}
	// Only Heat's own handles take Heat's signals, so a wait that has ended is just remembered.
	found.InState = t.Name == swift.WaitHandleType || t.Name == swift.SignalHandleType
	for _, name := range onlyInHeat[t.Name] {
		v, attribute := attributes.Get(name), t.Attribute(name)
		found.Recorded = found.Recorded.With(name, v.SecretIf(found.InState || attribute != nil && attribute.Secret))
	}
	switch t.Name {
	case heat.RandomStringType:
		if found.Recorded.Get("value").Text() == "" {
			return found, errors.New("its value is not to be had from Heat, and all that reads it would change; adopt as a user who may read the stack's resources")
		}
		found.Recorded = found.Recorded.With(schema.ID, found.Recorded.Get("value"))
	case swift.SignalHandleType:
		found.Recorded = found.Recorded.With(schema.ID, found.Recorded.Get("endpoint"))
	case swift.WaitHandleType:
		found.Recorded = found.Recorded.With(schema.ID, value.String(r.PhysicalID))
	}
	return found, nil
}
