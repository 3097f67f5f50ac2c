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
	"github.com/stackc/stackc/runtime/survey"
)

// No cloud shows user data, so a mistyped password would go into the state as the
// truth, and the right one would later replace each server that has it. But Heat's
// events keep the properties that each resource was given, secrets included.

// confirm refuses hidden values that are not known to be the ones that Heat used.
func (l *Live) confirm(ctx context.Context, g *graph.Graph, at map[graph.Address]resource, request Request) error {
	names := slices.Concat(request.Hidden.Params, request.Hidden.Defaults)
	if len(names) == 0 {
		return nil
	}
	// Heat may have put an id in the place of such a name.
	lookedUp := map[string]bool{}
	for _, r := range g.Requirements {
		lookedUp[r.Name.Text()] = true
	}
	doubts, failures := make([]string, len(g.Nodes)), make([]error, len(g.Nodes))
	survey.Each(len(g.Nodes), func(i int) {
		n := g.Nodes[i]
		isSent := n.Kind == graph.Resource && n.Settings.ExternalID == "" || n.Kind == graph.Inert && n.Type.Role == schema.Config
		if !isSent || at[n.Address].Resource == nil || len(secretsIn(n.Written, lookedUp)) == 0 {
			return
		}
		var applied value.Value
		applied, failures[i] = l.client.Applied(ctx, at[n.Address].Resource)
		doubts[i] = doubt(n, applied, lookedUp)
	})
	doubts = slices.DeleteFunc(doubts, func(text string) bool { return text == "" })
	return cmp.Or(cmp.Or(failures...), refusal("Heat's records do not bear out what was given for "+strings.Join(names, ", "), doubts,
		"Give the values that the stack was last updated with. If you are sure of them, pass --trust-hidden."))
}

// doubt says why a node's secrets may not be those that Heat applied, or is empty.
func doubt(n *graph.Node, applied value.Value, lookedUp map[string]bool) string {
	if applied.Len() == 0 {
		return fmt.Sprintf("%s: Heat no longer has the event that would tell", n.Address)
	}
	matches := fits
	if slices.ContainsFunc(n.Deps, readsComposed) {
		matches = holdsSecrets
	}
	for property, written := range n.Written.All() {
		// Heat may have the property under a newer name.
		theirs := slices.Collect(cmp.Or(applied.Get(property), applied).Walk())
		for _, ours := range secretsIn(written, lookedUp) {
			if !slices.ContainsFunc(theirs, func(v value.Value) bool { return isScalar(v) && matches(ours, value.Str(v).Text()) }) {
				return fmt.Sprintf("%s: Heat gave it another %s", n.Address, property)
			}
		}
	}
	return ""
}

// readsComposed reports whether an edge may bring text that Heat lays out in a way of its own.
func readsComposed(e graph.Edge) bool {
	return e.To.Type != nil && slices.Contains(e.To.Reads, "config") &&
		(e.To.Type.Name == "OS::Heat::CloudConfig" || e.To.Type.Name == "OS::Heat::MultipartMime")
}

func isScalar(v value.Value) bool {
	return v.Kind() == value.StringKind || v.Kind() == value.NumberKind || v.Kind() == value.BoolKind
}

func isKnownSecret(span value.Span) bool { return span.Secret && !span.Unknown }

// secretsIn returns, as text, the parts of v that hold a secret which is known offline.
func secretsIn(v value.Value, lookedUp map[string]bool) (texts []value.Value) {
	for part := range v.Walk() {
		if isScalar(part) && part.HasSecret() && !part.IsUnknown() {
			if text := value.Str(part); slices.ContainsFunc(text.Spans(), isKnownSecret) && !lookedUp[text.Text()] {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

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
