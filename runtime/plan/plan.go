// Package plan decides what a deploy or a destroy must do, and in what order.
//
// It reads the cloud and changes nothing. Each node of the graph gets an
// operation (decide.go), again if that alters what others read (follow.go). Each
// record that is left over gets a removal (remove.go), the operations are put in
// order (order.go), and whatever would stop the run half way is reported before
// it starts (preflight.go).
package plan

import (
	"slices"
	"time"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/secret"
	"github.com/stackc/stackc/runtime/state"
)

// Plan is a graph of operations with no cycle. Nothing changes it.
type Plan struct {
	// Operations holds every operation after all that it waits for.
	Operations []*Operation
	// Graph is nil for a destroy.
	Graph *graph.Graph
	// Stack is what the template reads as stack.name and so on.
	Stack  graph.Stack
	Target driver.Target
	// Outputs are the outputs as far as they are known beforehand.
	Outputs []graph.Output
	// Safeguards lists the objects that gain or lose @protect or retention.
	Safeguards []graph.Address
	// Withheld lists the recovered objects that would be replaced or rebuilt unasked.
	Withheld []graph.Address
	// Secrets holds the secrets met so far, to be kept out of messages.
	Secrets *secret.Set

	// amended are the records that the refresh, a move or a setting has altered.
	amended []state.Object
	joins   map[string][]string
	// restores is what a rollback returns to.
	restores *state.Snapshot
}

// Action is what an operation does.
type Action string

// The actions that a user is shown.
const (
	Create  Action = "create"
	Update  Action = "update"
	Resize  Action = "resize"
	Rebuild Action = "rebuild"
	// Replace creates the new object. The old one has an operation that is PartOf it.
	Replace Action = "replace"
	Delete  Action = "delete"
	// Forget lets go of an object and leaves it in the cloud.
	Forget Action = "forget"
	// Move gives an object a new address, and sends nothing.
	Move Action = "move"
)

// The actions that change nothing that a user would notice.
const (
	// Keep brings the record of an object up to date.
	Keep Action = "keep"
	// Read finds a lookup that could not be found beforehand.
	Read Action = "read"
	// Reread reads again the attributes of its Subject that other operations alter.
	Reread Action = "reread"
	// Check makes sure of its Subject's inputs before anything is deleted to make way for it.
	Check Action = "check"
	// Join only waits.
	Join Action = "join"
)

// Operation is one step of a plan.
type Operation struct {
	// Index is the operation's place in Plan.Operations.
	Index   int
	Action  Action
	Address graph.Address
	Type    string
	// Reason says why, in a phrase that starts in lower case.
	Reason string
	// Changes lists the properties that differ from the existing object's.
	Changes []Change
	// MovedFrom is the object's old address, if it has been renamed.
	MovedFrom graph.Address
	// Destructive is set if it deletes, replaces, rebuilds or restarts something,
	// and so needs consent.
	Destructive bool
	// PartOf is the Replace whose old object this operation removes.
	PartOf *Operation
	// DeletesFirst is set on a Replace whose old object must go before the new one comes.
	DeletesFirst bool
	// After lists what it waits for.
	After []*Operation

	// The rest is for apply. It holds secrets, marked as such.

	// Node is nil for a removal, a Reread, a Check, and a Join that is not in the graph.
	Node *graph.Node
	// Object is the record to start from. It is not yet in the state if IsNew or IsStray.
	Object  state.Object
	IsNew   bool
	IsStray bool
	// Seen is what the cloud said of Object.
	Seen driver.Observation
	// Inputs are the properties to apply, with unknowns.
	Inputs value.Value
	// Facts are the attributes that will hold afterwards, as far as they are known.
	Facts value.Value
	// Updates are the changes to make in place.
	Updates []driver.Change
	// StillChanging is Object.Changing for afterwards, which only a rollback leaves.
	StillChanging []string
	// Needs is Object.Needs for afterwards.
	Needs []string
	// Supersedes is the token of the object that is deposed once this one is ready.
	Supersedes string
	// Sorting is set to empty a driver.Mailbox, or to discount what it has.
	Sorting *Sorting
	// Displaces is the operation whose object must let go of what this one takes.
	Displaces *Operation
	// Subject is the operation that a Reread or a Check serves.
	Subject *Operation
	// Followed lists the attributes that a Reread is for, and Leaving the ids that
	// they may still list, of objects that are to be deleted.
	Followed, Leaving []string

	links []link
	// disrupts is set if it takes something that works out of service.
	disrupts bool
	// awaitsSignal is set on a delete that comes only after a successor has signalled.
	awaitsSignal bool
	// advice is the driver.User.Advice of what is in the way of a delete.
	advice string
}

// Change is a property that differs. Its values are masked, and fit to be shown.
type Change struct {
	Property string
	How      schema.Change
	// Old and New look the same if only a secret differs, or if Drifted is set.
	// New may hold unknowns.
	Old, New value.Value
	// Drifted is set if the object differs though the template has not changed.
	Drifted bool
}

// Changes returns the operations that a user is shown, in order of address. A
// plan with none must still be applied, since it may alter what is recorded.
func (p *Plan) Changes() []*Operation {
	var changes []*Operation
	for _, op := range p.Operations {
		if op.Visible() && op.PartOf == nil {
			changes = append(changes, op)
		}
	}
	slices.SortStableFunc(changes, func(a, b *Operation) int { return a.Address.Compare(b.Address) })
	return changes
}

// Destructive reports whether the plan needs consent.
func (p *Plan) Destructive() bool {
	return slices.ContainsFunc(p.Operations, func(op *Operation) bool { return op.Destructive })
}

// Visible reports whether the operation does something that a user would notice.
func (op *Operation) Visible() bool {
	return op.Action != Keep && op.Action != Read && op.Action != Join && op.Subject == nil && (op.PartOf == nil || !op.wasGone())
}

// LosesData reports whether what an existing object holds is lost.
func (op *Operation) LosesData() bool {
	return op.Destructive && op.Action != Resize && (op.Action != Replace || !op.Object.Retain)
}

func (op *Operation) creates() bool { return op.Action == Create || op.Action == Replace }

// sendsCreate is false where an earlier run has made the object already.
func (op *Operation) sendsCreate() bool { return op.creates() && op.Object.ID == "" }

// wasGone reports whether the object is known to be no more.
func (op *Operation) wasGone() bool { return op.Seen.Status == driver.Gone && !op.Object.InDoubt() }

// defaultTimeout is Heat's limit for a whole stack.
const defaultTimeout = time.Hour

// Timeout returns how long the operation may take.
func (op *Operation) Timeout() time.Duration {
	if op.Object.Timeout > 0 {
		return op.Object.Timeout
	}
	return defaultTimeout
}

// Begin records what must be known, should the run be cut short, before any operation starts.
func (p *Plan) Begin(e *state.Edit) {
	for _, o := range p.amended {
		e.Put(o)
	}
	if p.Graph == nil {
		return
	}
	if p.restores != nil {
		e.Restore(*p.restores)
		return
	}
	e.Bind(p.Target)
	e.SetParams(p.Graph.Params)
	removed := map[graph.Address][]string{}
	var needs []string
	for _, op := range p.Operations {
		switch n := op.Node; {
		case n == nil:
		case managed(n):
			needs = append(needs, op.Needs...)
		case n.Kind == graph.Group && len(n.Settings.Removed) > 0:
			removed[n.Address] = n.Settings.Removed
		}
	}
	e.PutJoins(state.NeededJoins(p.joins, needs))
	e.SetRemoved(removed)
}

// Options are the choices that a user makes for a deploy.
type Options struct {
	// Replace lists resources, groups or modules to replace whether or not they changed.
	Replace []graph.Address
	// ClearParams lists params that the last deploy was given, and that may return to their defaults.
	ClearParams []string
	// AllowDuplicate goes ahead although the cloud has objects of a stack of this
	// name that the state does not know. They are left alone.
	AllowDuplicate bool
	// ListWithheld makes Plan.Withheld no error, for a plan that is only shown.
	ListWithheld bool
	// Expand compiles the graph again. It is called if the cloud shows members of
	// groups to have failed since they were recorded, as those must be the first to go.
	Expand func(prior func(graph.Address) graph.Membership) (*graph.Graph, diag.List)
}
