package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

func (p *planner) preflight() {
	p.guardRecovered()
	var checks sync.WaitGroup
	checks.Go(p.checkRequirements)
	checks.Go(p.checkQuotas)
	checks.Go(p.checkInputs)
	strays := p.findStrays()
	p.checkNames() // after the lists that finding strays has read
	checks.Wait()
	p.settleStrays(strays)
}

func (p *planner) checkParams(hasObjects bool) {
	recorded := p.stack.Params()
	var names []string
	for _, param := range p.Graph.Params {
		p.Secrets.Add(param.Value)
		names = append(names, param.Name)
		switch last, ok := recorded[param.Name]; {
		case !ok:
		case last.Given && !param.Given && !slices.Contains(p.options.ClearParams, param.Name):
			keep := "keep the old value with --existing"
			if last.Fingerprint != "" {
				keep = "it is hidden, so its value was not stored: give it again"
			}
			p.errorf(diag.ForgottenParam, param.Range, "the last deploy was given the param %s, and this one is not", param.Name).
				hint("%s, or return to the default with --clear-parameter %s", keep, param.Name)
		case param.Immutable && hasObjects && !p.stack.SameParam(last, param.Value):
			p.errorf(diag.ImmutableParam, param.Range, "the param %s is immutable, and its value is not the one that the stack was deployed with", param.Name).
				hint("give it the old value, or deploy another stack with --stack")
		}
	}
	for _, name := range p.options.ClearParams {
		if _, known := recorded[name]; !known && !slices.Contains(names, name) {
			p.errorf(diag.UnknownParam, source.Range{}, "--clear-parameter names %q, which is not a param", name).
				hint("%s", diag.Suggest(name, names, "params"))
		}
	}
}

type requirementKey struct{ kind, name string }

// require starts to check a requirement, once for each name, and returns the way to the answer.
func (p *planner) require(r graph.Requirement) func() error {
	key := requirementKey{r.Kind, r.Name.Text()}
	if p.exists[key] == nil {
		var err error
		done := make(chan struct{})
		p.exists[key] = func() error { <-done; return err }
		p.background.Go(func() {
			defer close(done)
			err = p.cloud.Exists(p.ctx, r.Kind, r.Name)
		})
	}
	return p.exists[key]
}

// requireAhead starts on the requirements of what has never been made, which the
// plan will need whatever the refresh finds.
func (p *planner) requireAhead(objects []state.Object) {
	made := map[graph.Address]bool{}
	for _, o := range objects {
		made[o.Address] = true
	}
	for _, r := range p.Graph.Requirements {
		if r.Node == nil && len(objects) == 0 || r.Node != nil && managed(r.Node) && !made[r.Node.Address] {
			p.require(r)
		}
	}
}

// checkRequirements checks the names that the plan will send. One that only
// existing objects were made from, such as a retired image, need not exist still.
func (p *planner) checkRequirements() {
	if p.Graph == nil {
		return
	}
	sends := slices.ContainsFunc(p.ofNode, func(op *Operation) bool { return op.creates() || op.Updates != nil })
	var needed []graph.Requirement
	for _, r := range p.Graph.Requirements {
		if r.Node == nil && (sends || len(p.entries) == 0) || r.Node != nil && p.ofNode[r.Node.Index].needs(r.Name) {
			p.require(r)
			needed = append(needed, r)
		}
	}
	// A name that a param gives is reported at the param, and not at each use too.
	atParam := map[requirementKey]bool{}
	for _, r := range needed {
		key := requirementKey{r.Kind, r.Name.Text()}
		atParam[key] = atParam[key] || r.Node == nil
	}
	for _, r := range needed {
		err := p.require(r)()
		if err == nil || r.Node != nil && atParam[requirementKey{r.Kind, r.Name.Text()}] {
			continue
		}
		if r.Node == nil && len(p.entries) > 0 && !slices.ContainsFunc(p.ofNode, func(op *Operation) bool { return op.sends(r.Name) }) {
			continue
		}
		d := p.cloudFailure(r.Range, "", err).d
		if d.Code = diag.NotInCloud; r.Message != "" {
			d.Message, d.Hint = r.Message, d.Message
		}
	}
}

// needs reports whether op depends on a name that its node requires.
func (op *Operation) needs(name value.Value) bool {
	return op.sendsCreate() || op.Node.Kind == graph.Lookup || op.sends(name)
}

// sends reports whether a name is in what op sends.
func (op *Operation) sends(name value.Value) bool {
	for v := range op.Sent(op.Inputs).Walk() {
		if strings.Contains(v.Text(), name.Text()) {
			return true
		}
	}
	return false
}

func (p *planner) findStrays() []survey.Stray {
	objects, external := p.objects(), p.externalIDs()
	var all []survey.Stray
	for _, typeName := range slices.Sorted(maps.Keys(p.inUse)) {
		strays, err := p.survey.Strays(typeName, objects)
		if err != nil {
			if d := p.cloudFailure(source.Range{}, "", err).d; !p.inUse[typeName] {
				d.Severity = diag.Warning
			}
		}
		all = append(all, strays...)
	}
	return slices.DeleteFunc(all, func(s survey.Stray) bool { return external[externalID{s.Object.Type, s.Object.ID}] })
}

func (p *planner) settleStrays(strays []survey.Stray) {
	remove := func(s survey.Stray, reason string) *Operation {
		return p.add(&Operation{
			Action: Delete, Address: s.Object.Address, Type: s.Object.Type, Reason: reason, Object: s.Object, Seen: s.Seen, IsStray: true,
		})
	}
	var unrecorded, others []string
	for _, s := range strays {
		name := fmt.Sprintf("%s (%s)", s.Object.Address, p.Secrets.Scrub(s.Object.ID))
		switch {
		case s.Kinship == survey.Twin:
			remove(s, "it is a duplicate, from a create that took effect late")
		case s.Kinship == survey.Lookalike:
			p.warnf(diag.Unrecorded, source.Range{}, "%s may be a duplicate, but nothing proves that stackc made it", name).
				hint("delete it yourself if nothing uses it")
		case s.Kinship == survey.Unrecorded && p.Graph == nil:
			remove(s, "this stack made it, though its state has no record of it").Destructive = true
		case s.Kinship == survey.Unrecorded:
			unrecorded = append(unrecorded, name)
		case p.Graph != nil:
			others = append(others, name)
		}
	}
	p.refuseDuplicate(diag.Unrecorded, unrecorded, "this stack made objects that its state has no record of",
		"the state is out of date: use its newest copy, or delete them")
	p.refuseDuplicate(diag.OtherCopy, others, fmt.Sprintf("the project already has a stack named %q, whose state is somewhere else", p.Stack.Name),
		"point --state at that state, rebuild it with stackc recover if it is lost, or choose another name with --stack")
}

func (p *planner) refuseDuplicate(code diag.Code, names []string, message, hint string) {
	if len(names) == 0 {
		return
	}
	if p.options.AllowDuplicate {
		p.warnf(code, source.Range{}, "%s: %s", message, listSome(names))
	} else {
		p.errorf(code, source.Range{}, "%s: %s", message, listSome(names)).hint("%s; --allow-duplicate deploys beside them", hint)
	}
}
