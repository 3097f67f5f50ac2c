package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/runtime/watch"
)

// check looks for what would make an operation fail, while nothing has been deleted for it.
func (t *task) check() error {
	op := t.op.Subject
	if !op.Node.Inputs.HasUnknown() {
		return nil // the plan has checked it all
	}
	// Some facts may be still to come, and the run's own pass would remember them as unknown.
	known, err := t.plan.Graph.Begin(t.plan.Stack, t.factsOf).Inputs(op.Node)
	if err != nil {
		return fmt.Errorf("nothing was deleted for it, because of this:\n%w", err)
	}
	t.plan.Secrets.Add(known)
	err = op.CheckInputs(t.patience, t.cloud, known)
	for _, named := range op.Node.Type.Conform(op.Sent(known)).References {
		if err == nil && op.Node.Inputs.Get(named.At[0]).HasUnknown() && !t.madeByStack(named) {
			err = t.cloud.Exists(t.patience, named.Kind, named.Name)
		}
	}
	if err != nil {
		return fmt.Errorf("%w; nothing was deleted for it", err)
	}
	return nil
}

// madeByStack reports whether a name is one that the cloud need not have yet.
func (r *run) madeByStack(named schema.Reference) bool {
	return slices.ContainsFunc(r.plan.Operations, func(op *plan.Operation) bool {
		return op.IsNew && op.Node.Type.Makes == named.Kind && value.Equal(op.Inputs.Get("name"), named.Name)
	})
}

// reread takes in the attributes that the changes to other objects have altered.
func (t *task) reread() error {
	op := t.op.Subject
	n, facts := op.Node, t.factsOf(op.Node)
	object := driver.Object{Type: op.Type, ID: facts.Get(schema.ID).Text(), Reads: t.op.Followed}
	d, err := t.cloud.Driver(t.patience, op.Type)
	if err != nil {
		return err
	}
	if err := t.catchUp(d, object); err != nil {
		return err
	}
	seen, err := t.run.watcher(op.Type, d).Until(t.patience, watch.Wait{
		Goal: watch.Changed, Object: object, Seen: func(driver.Observation) {},
		Ends: func(seen driver.Observation) bool { return seen.Status != driver.Busy || seen.Attributes.Len() > 0 },
	})
	if err != nil || seen.Status == driver.Gone {
		return cmp.Or(err, errors.New("it has disappeared from the cloud"))
	}
	attributes := survey.Attributes(n.Type, seen, t.plan.WithFormer(t.stack, op.Object, op.Inputs, seen), facts)
	for _, name := range t.op.Followed {
		v := attributes.Get(name)
		if v.Kind() == value.ListKind {
			leaving := func(item value.Value) bool { return slices.Contains(t.op.Leaving, item.Text()) }
			v = value.List(slices.DeleteFunc(slices.Clone(v.Items()), leaving)...).SecretIf(v.IsSecret())
		}
		facts = facts.With(name, v)
	}
	t.setFacts(n, facts)
	t.beginPass()
	return nil
}

// maxLag is longer than Nova takes to notice by itself that a port has changed.
const maxLag = 2 * time.Minute

var errLag = fmt.Errorf("after %v the cloud still shows it as it was before this deploy; run this again once that has passed", maxLag)

func (t *task) catchUp(d driver.Driver, object driver.Object) error {
	lagger, ok := d.(driver.Lagger)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(t.patience, maxLag, errLag)
	defer cancel()
	_, err := watch.Poll(ctx, func() (driver.Observation, error) {
		if lags, err := lagger.Lags(ctx, object); lags || err != nil {
			return driver.Observation{Status: driver.Busy}, err
		}
		return driver.Observation{Status: driver.Ready}, nil
	}, func(driver.Observation) {})
	return err
}
