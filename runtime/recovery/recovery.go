// Package recovery rebuilds a stack's lost state from its template and the markers
// in the cloud. It only reads the cloud, and it never guesses: where nothing proves
// which object is a resource's, it asks.
package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/intake"
	"github.com/stackc/stackc/runtime/secret"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// Fate is what becomes of the stack's objects that no resource stands for.
type Fate string

// The fates. With neither, there must be no such object.
const (
	// Keep leaves them in the cloud, outside the stack.
	Keep Fate = "keep"
	// Delete records them as replaced, for the next deploy or destroy to delete.
	Delete Fate = "delete"
)

// Options are what the user knows and the cloud does not.
type Options struct {
	// Types are searched besides the template's, where the cloud has them.
	Types []string
	// Expand compiles the template. It reports its own problems, and then fails.
	Expand func(prior func(graph.Address) graph.Membership) (*graph.Graph, error)
	// Lineage picks one of several stacks of the same name.
	Lineage string
	// Use has the id of a resource's object, or "" if it has none.
	Use map[graph.Address]string
	// Secrets has what a resource generated.
	Secrets   map[graph.Address]string
	Leftovers Fate
}

// Found is an object in the cloud.
type Found struct {
	Type string
	driver.Observation
}

// Report says what a recovery got back.
type Report struct {
	Graph *graph.Graph
	// Recovered counts the resources that have their object.
	Recovered int
	// Missing have no object, and Lost had a generated secret.
	Missing, Lost []*graph.Node
	// Leftovers are the stack's, and no resource stands for them.
	Leftovers []Found
	// Unclaimed have no marker, and of the stack only leftovers use them.
	Unclaimed []Found
	Warnings  diag.List
	// Secrets must scrub whatever is shown of a Found: the id of some objects is their name.
	Secrets *secret.Set
}

type recoverer struct {
	Options
	ctx   context.Context
	cloud driver.Cloud
	stack *state.Stack
	look  *survey.Survey

	report Report
	// ours has the objects that carry the stack's marker, by id, and at has them by the address in it.
	ours map[string]Found
	at   map[string][]Found
	// declared has the template's resources, and taken the ids that they have been given.
	declared map[graph.Address]*graph.Node
	taken    map[string]bool
	// external has the ids that the template uses without owning them.
	external map[string]bool
	traces   map[string]map[string]driver.Trace
	// tokens has those that a record has been given.
	tokens map[string]bool
}

// Draft drafts the records of a stack that came from state.Read. Those of an
// earlier recovery give way, unless a deploy has built on them.
func Draft(ctx context.Context, cloud driver.Cloud, stack *state.Stack, options Options) (*Report, error) {
	earlier := stack.Objects()
	if slices.ContainsFunc(earlier, func(o state.Object) bool { return !o.Recovered }) {
		return nil, fmt.Errorf("stack %s has its state; if that is an old copy, recover into another place with --state", stack.Name())
	}
	stack.Draft(func(e *state.Edit) {
		for _, o := range earlier {
			e.Remove(o.Token())
		}
	})
	r := &recoverer{
		Options: options, ctx: ctx, cloud: cloud, stack: stack, look: survey.New(ctx, cloud, stack),
		taken: map[string]bool{}, tokens: map[string]bool{}, traces: map[string]map[string]driver.Trace{},
	}
	r.report.Secrets = &secret.Set{}
	for _, text := range options.Secrets {
		r.report.Secrets.Add(value.String(text).Secret())
	}
	if err := r.run(); err != nil {
		return nil, err
	}
	return &r.report, nil
}

func (r *recoverer) run() error {
	// The first graph only names the types: the members of its groups are in the cloud.
	if err := r.expand(nil); err != nil {
		return err
	}
	if err := r.logIn(); err != nil {
		return err
	}
	if err := r.search(); err != nil {
		return err
	}
	if err := r.expand(r.members()); err != nil {
		return err
	}
	if err := r.checkChoices(); err != nil {
		return err
	}
	result, problems := intake.Take(r.ctx, r.cloud, r.stack, r.look, r.report.Graph, r.source)
	if result == nil {
		return problems
	}
	r.report.Warnings, r.report.Secrets = append(r.report.Warnings, problems...), result.Plan.Secrets
	for _, n := range result.Missing {
		if r.Use[n.Address] != "" {
			return fmt.Errorf("--use: the project has no %s with the id given for %s", n.Type.Name, n.Address)
		}
		if !slices.Contains(r.report.Lost, n) {
			r.report.Missing = append(r.report.Missing, n)
		}
	}
	if err := r.findLeftovers(); err != nil {
		return r.report.Secrets.ScrubError(err)
	}
	for i := range result.Plan.Operations {
		result.Plan.Operations[i].Object.Recovered = true
	}
	r.report.Recovered = len(r.declared) - len(result.Missing)
	leftovers := r.leftoverRecords(result.Plan)
	r.stack.Draft(func(e *state.Edit) {
		for _, o := range leftovers {
			if r.Leftovers == Keep {
				e.Forget(o)
			} else {
				e.Put(o)
			}
		}
		result.Record(e)
	})
	return nil
}

// logIn leaves the project out of it if the template has nothing there.
func (r *recoverer) logIn() error {
	inProject := func(n *graph.Node) bool { return n.Type.FoundBy != schema.InState && !n.Type.Standalone }
	if !slices.ContainsFunc(slices.Collect(maps.Values(r.declared)), inProject) {
		r.Types = nil
		return nil
	}
	target, err := r.cloud.Target(r.ctx)
	if err != nil {
		return err
	}
	return r.stack.CheckTarget(target)
}

func (r *recoverer) expand(members []state.Object) (err error) {
	if r.report.Graph, err = r.Expand(r.stack.PriorOf(members)); err != nil {
		return err
	}
	for _, param := range r.report.Graph.Params {
		r.report.Secrets.Add(param.Value)
	}
	r.declared, r.external = map[graph.Address]*graph.Node{}, map[string]bool{}
	for _, n := range r.report.Graph.Nodes {
		if id := n.Settings.ExternalID; id != "" {
			r.external[id] = true
		} else if n.Kind == graph.Resource {
			r.declared[n.Address] = n
		}
	}
	return nil
}

// members returns enough of a record for each object to tell which members the groups have.
func (r *recoverer) members() (objects []state.Object) {
	used := map[string]bool{}
	for address, id := range r.Use {
		if used[id] = true; id != "" {
			objects = append(objects, state.Object{Address: address, ID: id, Phase: state.Current})
		}
	}
	for _, found := range r.sorted() {
		if !used[found.ID] {
			objects = append(objects, state.Object{
				Address: survey.MarkedAddress(found.Marker), ID: found.ID, Phase: state.Current, Failed: found.Status == driver.Failed,
			})
		}
	}
	return objects
}

// checkChoices refuses a choice that would have no effect, or two that clash.
func (r *recoverer) checkChoices() error {
	var names []string
	for address := range r.declared {
		names = append(names, address.String())
	}
	slices.Sort(names)
	var problems []error
	for _, address := range slices.Concat(slices.Collect(maps.Keys(r.Use)), slices.Collect(maps.Keys(r.Secrets))) {
		if r.declared[address] == nil {
			problems = append(problems, fmt.Errorf("the template makes no resource %s; %s", address, diag.Suggest(address.String(), names, "resources")))
		}
	}
	for address, id := range r.Use {
		if n := r.declared[address]; n != nil && n.Type.FoundBy == schema.InState {
			problems = append(problems, fmt.Errorf("--use: %s has no object in the cloud; a generated value goes in --secret-file", address))
		}
		if r.taken[id] && id != "" {
			problems = append(problems, fmt.Errorf("--use gives %s to two resources", id))
		}
		r.taken[id] = true
	}
	return errors.Join(problems...)
}
