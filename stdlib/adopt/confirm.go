package adopt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/survey"
)

// No cloud shows user data, so a mistyped password would go into the state as the
// truth, and the right one would later replace each server that has it. But Heat's
// events keep the properties that each resource was given, secrets included.

// confirm refuses hidden values that are not known to be the ones that Heat used.
func (l *Live) confirm(ctx context.Context, operations []*plan.Operation, requirements []graph.Requirement, at map[graph.Address]resource, request Request) error {
	names := slices.Concat(request.Hidden.Params, request.Hidden.Defaults)
	if len(names) == 0 {
		return nil
	}
	// Heat may have put an id in the place of such a name.
	lookedUp := map[string]bool{}
	for _, r := range requirements {
		lookedUp[r.Name.Text()] = true
	}
	doubts, failures := make([]string, len(operations)), make([]error, len(operations))
	survey.Each(len(operations), func(i int) {
		n, written := operations[i].Node, asWritten(operations[i])
		isSent := n.Kind == graph.Resource && n.Settings.ExternalID == "" || n.Kind == graph.Inert && n.Type.Role == schema.Config
		if !isSent || at[n.Address].Resource == nil || !(judge{lookedUp: lookedUp}).concerns(written) {
			return
		}
		var applied value.Value
		applied, failures[i] = l.client.Applied(ctx, at[n.Address].Resource)
		doubts[i] = doubt(n, written, applied, lookedUp)
	})
	doubts = slices.DeleteFunc(doubts, func(text string) bool { return text == "" })
	return cmp.Or(cmp.Or(failures...), refusal("Heat's records do not bear out what was given for "+strings.Join(names, ", "), doubts,
		"Give the values that the stack was last updated with. If you are sure of them, pass --trust-hidden."))
}

// asWritten returns a node's properties as Heat has them. Text in which a function has
// mixed a secret with an unknown is filled in, unless it may be a config, of which Heat has the id.
func asWritten(op *plan.Operation) value.Value {
	written := op.Node.Written
	if slices.ContainsFunc(op.Node.Deps, func(e graph.Edge) bool { return e.To.Type != nil && e.To.Type.Role == schema.Config }) {
		return written
	}
	for property, v := range op.Node.Written.All() {
		if known := op.Inputs.Get(property); v.IsUnknown() && known.HasSecret() && known.Kind() == value.StringKind {
			written = written.With(property, known)
		}
	}
	return written
}

// doubt says why a node's secrets may not be those that Heat applied, or is empty.
func doubt(n *graph.Node, written, applied value.Value, lookedUp map[string]bool) string {
	if applied.Len() == 0 {
		return fmt.Sprintf("%s: Heat no longer has the event that would tell", n.Address)
	}
	j := judge{lookedUp, fits}
	if slices.ContainsFunc(n.Deps, readsComposed) {
		j.matches = holdsSecrets
	}
	for property, ours := range written.All() {
		if !j.agreesAt(property, ours, applied) {
			return fmt.Sprintf("%s: Heat gave it another %s", n.Address, property)
		}
	}
	return ""
}

// judge compares those parts of two values that hold a secret which is known offline.
type judge struct {
	lookedUp map[string]bool
	matches  func(ours value.Value, text string) bool
}

func (j judge) concerns(v value.Value) bool {
	switch {
	case !v.HasSecret() || v.IsUnknown():
		return false
	case v.Kind().IsScalar():
		text := value.Str(v)
		return slices.ContainsFunc(text.Spans(), isKnownSecret) && !j.lookedUp[text.Text()]
	}
	return v.IsSecret() || slices.ContainsFunc(v.Items(), j.concerns)
}

func (j judge) agrees(ours, theirs value.Value) bool {
	switch {
	case !j.concerns(ours):
		return true
	case ours.Kind().IsScalar():
		return theirs.Kind().IsScalar() && j.matches(value.Str(ours), value.Str(theirs).Text())
	case ours.Kind() == value.ListKind:
		return slices.EqualFunc(ours.Items(), theirs.Items(), j.agrees)
	}
	return (!ours.IsSecret() || ours.Len() == theirs.Len()) &&
		!slices.ContainsFunc(ours.Entries(), func(e value.Entry) bool { return !j.agreesAt(e.Key, e.Value, theirs) })
}

// agreesAt allows for Heat having a property under a newer name.
func (j judge) agreesAt(key string, ours, theirs value.Value) bool {
	if v, ok := theirs.Lookup(key); ok || !j.concerns(ours) {
		return j.agrees(ours, v)
	}
	return slices.ContainsFunc(theirs.Items(), func(v value.Value) bool { return j.agrees(ours, v) })
}

// readsComposed reports whether an edge may bring text that Heat lays out in a way of its own.
func readsComposed(e graph.Edge) bool {
	return e.To.Type != nil && slices.Contains(e.To.Reads, "config") &&
		(e.To.Type.Name == "OS::Heat::CloudConfig" || e.To.Type.Name == "OS::Heat::MultipartMime")
}

func isKnownSecret(span value.Span) bool { return span.Secret && !span.Unknown }

// fits reports whether text is ours, with anything in the place of each unknown.
func fits(ours value.Value, text string) bool {
	pieces := []*strings.Builder{{}}
	for _, span := range ours.Spans() {
		if span.Unknown {
			pieces = append(pieces, &strings.Builder{})
		} else {
			pieces[len(pieces)-1].WriteString(span.Text)
		}
	}
	text, ok := strings.CutPrefix(text, pieces[0].String())
	if len(pieces) == 1 {
		return ok && text == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		var found bool
		_, text, found = strings.Cut(text, piece.String())
		ok = ok && found
	}
	return ok && strings.HasSuffix(text, pieces[len(pieces)-1].String())
}

func holdsSecrets(ours value.Value, text string) bool {
	return !slices.ContainsFunc(ours.Spans(), func(span value.Span) bool { return isKnownSecret(span) && !strings.Contains(text, span.Text) })
}
