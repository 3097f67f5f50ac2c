package recovery

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/survey"
)

// templateTypes returns, in order, the types that the template makes and that are found in one way.
func (r *recoverer) templateTypes(by schema.FoundBy) []string {
	types := map[string]bool{}
	for _, n := range r.declared {
		if n.Type.FoundBy == by {
			types[n.Type.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(types))
}

// search finds the objects whose marker has the stack's name, and takes on their lineage.
func (r *recoverer) search() error {
	types := r.templateTypes(schema.ByMarker)
	needed := len(types)
	for _, name := range r.Types {
		if t := r.cloud.Schema(name); t.FoundBy == schema.ByMarker && !t.Standalone && !slices.Contains(types, name) {
			if _, absent := r.cloud.Driver(r.ctx, name); absent == nil {
				types = append(types, name)
			}
		}
	}
	survey.Each(len(types), func(i int) { _, _ = r.look.List(types[i]) }) // failures are met again below
	lineages := map[string]map[string]Found{}
	for i, name := range types {
		listing, err := r.look.List(name)
		if err != nil && i < needed {
			return err
		} else if err != nil {
			r.report.Warnings = append(r.report.Warnings, &diag.Diagnostic{
				Severity: diag.Warning, Code: diag.CloudFailure, Message: fmt.Sprintf("any %s that the stack once had was not found: %v", name, err),
			})
			continue
		}
		for _, seen := range listing.All {
			lineage := seen.Marker.Lineage
			if seen.Marker.Stack != r.stack.Name() || seen.Status == driver.Gone {
				continue
			}
			if lineages[lineage] == nil {
				lineages[lineage] = map[string]Found{}
			}
			// Two types may list one object, and the template's comes first.
			if _, listed := lineages[lineage][seen.ID]; !listed {
				lineages[lineage][seen.ID] = Found{name, seen}
			}
		}
	}
	lineage, err := r.chooseLineage(lineages)
	if err != nil {
		return err
	}
	r.ours, r.at = lineages[lineage], map[string][]Found{}
	for _, found := range r.sorted() {
		r.at[found.Marker.Address] = append(r.at[found.Marker.Address], found)
	}
	r.stack.Draft(func(e *state.Edit) { e.SetLineage(lineage) })
	return nil
}

func (r *recoverer) chooseLineage(lineages map[string]map[string]Found) (string, error) {
	all := slices.Sorted(maps.Keys(lineages))
	switch {
	case len(all) == 0:
		return "", fmt.Errorf("nothing in this project has the marker of a stack %q; check --stack, the cloud and the region. "+
			"What Heat still owns has no marker: use stackc adopt for that", r.stack.Name())
	case lineages[r.Lineage] != nil:
		return r.Lineage, nil
	case r.Lineage == "" && len(all) == 1:
		return all[0], nil
	}
	var lines strings.Builder
	for _, lineage := range all {
		objects := slices.SortedFunc(maps.Values(lineages[lineage]), byAddress)
		fmt.Fprintf(&lines, "\n  --lineage %q", lineage)
		for _, found := range objects[:min(len(objects), 3)] {
			fmt.Fprintf(&lines, "\n      %s", found)
		}
		if len(objects) > 3 {
			fmt.Fprintf(&lines, "\n      and %d more", len(objects)-3)
		}
	}
	return "", fmt.Errorf("say which stack named %q is yours; the project has:%s", r.stack.Name(), r.report.Secrets.Scrub(lines.String()))
}

func (r *recoverer) sorted() []Found { return slices.SortedFunc(maps.Values(r.ours), byAddress) }

func byAddress(a, b Found) int {
	return cmp.Or(strings.Compare(a.Marker.Address, b.Marker.Address), strings.Compare(a.ID, b.ID))
}

// String leaves out the object's name, which may hold a secret that is no longer known as one.
func (f Found) String() string {
	text := f.Type + " " + f.ID
	if f.Marker.Token != "" {
		text += ", made as " + survey.MarkedAddress(f.Marker).String()
	}
	if f.Status == driver.Failed {
		text += ", failed"
	}
	return text
}
