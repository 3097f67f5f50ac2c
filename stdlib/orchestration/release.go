package orchestration

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/watch"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Release makes Heat forget a stack and leave what it made.
//
// Heat spares a resource whose deletion policy is Retain. On a group or a nested
// template, that would leave the nested stack behind, still able to delete its
// servers. So the policy goes on each real resource, by an update of the very stack
// that it is in: parents first, since updating one writes its children anew.
//
// Any update makes Heat work out every property again, and act on a difference. Its
// preview cannot tell whether there is one, so the update is rehearsed: sent with no
// change, and with an environment that forbids Heat to touch a resource. Setting a
// policy also makes Heat read that resource's attributes afresh. So the policies go
// out in waves, each of which is the rehearsal for the resources that read its own,
// and what those read is pinned to what it was.
//
// Each step can be told from what Heat shows, so a Release keeps no record.
type Release struct {
	Client
	// State is the stack that was adopted. Its Origin says which to release.
	State *state.Stack
	// Progress is told of each step. It must be safe for concurrent use.
	Progress func(string)

	// top is nil if the stack is gone.
	top *level
}

// maxUpdates is how many of a stack's nested stacks are dealt with at once.
const maxUpdates = 4

// level is a stack or a nested one, as it stands with nothing in progress.
type level struct {
	Ref
	// path leads to it from the top, and ends in a dot unless it is empty.
	path                  string
	status                Status
	reason, updatedAt     string
	template, environment value.Value
	// pins has the values that a release has pinned. template is without them.
	pins value.Value
	// files is null for a nested stack.
	files     value.Value
	snapshots int
	resources []*Resource
	// nested is by the name of the resource, and has nil for one that has been deleted.
	nested map[string]*level
}

// all returns l and every stack in it, parents first.
func (l *level) all() []*level {
	levels := []*level{l}
	for _, r := range l.resources {
		if child := l.nested[r.Name]; child != nil {
			levels = append(levels, child.all()...)
		}
	}
	return levels
}

// Check reads the stack and refuses one that cannot be released safely. It changes
// nothing, and returns how many stacks Heat has to forget, which is 0 if it has none left.
func (r *Release) Check(ctx context.Context) (stacks int, err error) {
	origin := r.State.Origin()
	if r.top, err = r.read(ctx, Ref{Name: origin.Name, ID: origin.ID}); err != nil || r.top == nil {
		return 0, err
	}
	return len(r.top.all()), r.refusal(r.top)
}

// Run releases the stack that Check has passed.
func (r *Release) Run(ctx context.Context) error {
	ctx = driver.WithPermit(ctx, r.State.ConfirmLock)
	// The user may have taken long to agree.
	if stacks, err := r.Check(ctx); err != nil || stacks == 0 {
		return err
	}
	if err := r.retain(ctx, r.top, false); err != nil {
		return halfReleased(explain(err), r.top)
	}
	if stacks, err := r.Check(ctx); err != nil || stacks == 0 {
		return err
	}
	for _, l := range r.top.all() {
		if !l.spares() {
			return fmt.Errorf("Heat does not show that it would keep all that is in %s, so nothing was deleted; run this again", l.Name) //nolint:staticcheck // Heat is a name
		}
	}
	return r.remove(ctx, r.top, true)
}

func (r *Release) read(ctx context.Context, stack Ref) (*level, error) {
	top, err := r.readLevel(ctx, stack, "")
	if err != nil || top == nil {
		return nil, err
	}
	if top.files, err = r.Files(ctx, stack); err != nil {
		return nil, err
	}
	resources, err := r.Resources(ctx, stack)
	if err != nil {
		return nil, err
	}
	return top, r.readNested(ctx, top, resources)
}

func (r *Release) readNested(ctx context.Context, l *level, resources []*Resource) error {
	l.resources, l.nested = resources, map[string]*level{}
	children := make([]*level, len(resources))
	var reads errgroup.Group
	reads.SetLimit(maxUpdates)
	for i, resource := range resources {
		if resource.Nested.ID == "" {
			continue
		}
		reads.Go(func() (err error) {
			if children[i], err = r.readLevel(ctx, resource.Nested, l.path+resource.Name+"."); children[i] == nil {
				return err
			}
			// It may have been busy when its parent was listed.
			if slices.ContainsFunc(resource.Members, func(member *Resource) bool { return !member.Status.Complete() }) {
				if resource.Members, err = r.Resources(ctx, resource.Nested); err != nil {
					return err
				}
			}
			return r.readNested(ctx, children[i], resource.Members)
		})
	}
	err := reads.Wait()
	for i, resource := range resources {
		if resource.Nested.ID != "" {
			l.nested[resource.Name] = children[i]
		}
	}
	return err
}

// readLevel returns nil for a stack that is gone.
func (r *Release) readLevel(ctx context.Context, stack Ref, path string) (_ *level, err error) {
	l := &level{Ref: stack, path: path}
	if err = r.settle(ctx, l, true); err != nil || l.status == deleted {
		return nil, err
	}
	if l.template, err = r.Template(ctx, stack); err != nil {
		return nil, err
	}
	l.template, l.pins = unpinned(l.template)
	if l.environment, err = r.Environment(ctx, stack); err != nil {
		return nil, err
	}
	snapshots, err := r.part(ctx, stack, "snapshots")
	if err != nil {
		return nil, err
	}
	l.snapshots = snapshots.Get("snapshots").Len()
	return l, nil
}

const (
	created      Status = "CREATE_COMPLETE"
	updated      Status = "UPDATE_COMPLETE"
	updateFailed Status = "UPDATE_FAILED"
	deleted      Status = "DELETE_COMPLETE"
)

// settle waits until l has nothing in progress, and notes its status. With announce,
// it says so if it has to wait.
func (r *Release) settle(ctx context.Context, l *level, announce bool) error {
	_, err := watch.Poll(ctx, func() (driver.Observation, error) {
		body, err := r.Session.Do(ctx, API, rest.Call{
			What: "read the Heat stack", Path: l.Path(), Query: map[string][]string{"resolve_outputs": {"false"}}, Reply: "stack",
		})
		l.status, l.reason = Status(body.Get("stack_status").Text()), rest.Tidy(body.Get("stack_status_reason").Text())
		l.updatedAt = body.Get("updated_time").Text()
		// A 404 from anything but Heat would pass for a release.
		if failure, gone := rest.Answered(err, http.StatusNotFound); gone && failure.Kind == "EntityNotFound" {
			l.status, err = deleted, nil
		}
		if string(l.status) == l.status.Action()+"_IN_PROGRESS" {
			return driver.Observation{Status: driver.Busy}, err
		}
		return driver.Observation{Status: driver.Ready}, err
	}, func(driver.Observation) {
		if announce {
			r.Progress(fmt.Sprintf("waiting for %s, which is %s", l.Name, l.status))
		}
		announce = false
	})
	return err
}

// retain sees to it that l, and each stack in it, would spare what is held.
// rewritten is set if an update of a parent has just tried l and written it anew.
func (r *Release) retain(ctx context.Context, l *level, rewritten bool) error {
	if waves := l.waves(); len(waves) > 0 || !rewritten && !l.spares() {
		if rewritten {
			l.pins = value.Null // they went with the old template
		}
		if !rewritten || l.readings().Len() > 0 {
			if err := r.rehearse(ctx, l); err != nil {
				return err
			}
		}
		template := l.template
		for _, wave := range waves {
			r.Progress("setting the deletion policy Retain on " + l.describe(wave))
			template = retaining(template, wave)
			if err := r.update(ctx, l, template, restricting(l, wave)); err != nil {
				return err
			}
		}
		rewritten = true
	}
	return l.eachNested(func(_ string, child *level) error { return r.retain(ctx, child, rewritten) })
}

// rehearse proves that an update of l has nothing left to change, and finds what to pin.
func (r *Release) rehearse(ctx context.Context, l *level) error {
	r.Progress("making sure that an update of " + l.Name + " changes nothing")
	rules := restricting(l, nil)
	if l.signed() && l.status != updated {
		// Some policies may not have arrived, so what the last update allowed stays allowed.
		rules = value.Map()
	}
	if err := r.update(ctx, l, l.asking(), rules); err != nil {
		return err
	}
	return r.readPins(ctx, l)
}

func (l *level) eachNested(do func(name string, child *level) error) error {
	var group errgroup.Group
	group.SetLimit(maxUpdates)
	for name, child := range l.nested {
		if child != nil {
			group.Go(func() error { return do(name, child) })
		}
	}
	return group.Wait()
}

// update uses PATCH, which keeps the files and the parameters, hidden ones too. A
// rollback would be an update that nothing restricts.
func (r *Release) update(ctx context.Context, l *level, template, environment value.Value) error {
	body := value.Map().With("template", pinning(template, l.pins)).With("environment", environment).With("disable_rollback", value.Bool(true))
	return r.change(ctx, l, rest.Call{What: "update the Heat stack " + l.Name, Method: http.MethodPatch, Body: body, Unlogged: true}, updated)
}

// remove deletes l if asked to, and before that each stack in it that deleting its parent might leave behind.
func (r *Release) remove(ctx context.Context, l *level, itself bool) error {
	err := l.eachNested(func(name string, child *level) error {
		return r.remove(ctx, child, !policyOf(l.template, name).IsNull())
	})
	if err != nil || !itself {
		return err
	}
	r.Progress("deleting Heat's record of " + l.Name)
	return r.change(ctx, l, rest.Call{What: "delete the Heat stack " + l.Name, Method: http.MethodDelete}, deleted)
}

func (r *Release) change(ctx context.Context, l *level, call rest.Call, goal Status) error {
	call.Path = l.Path()
	if _, err := r.Session.Do(ctx, API, call); err != nil && (goal != deleted || !rest.IsGone(err)) {
		return err
	}
	err := r.settle(ctx, l, false)
	if err == nil && l.status != goal {
		err = fmt.Errorf("cannot %s: it is %s: %s", call.What, l.status, l.reason)
	}
	return err
}
