package adopt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/stdlib/orchestration"
)

const groupType = "OS::Heat::ResourceGroup"

// resource is one of Heat's, at the address that stackc has for it.
type resource struct {
	*orchestration.Resource
	address graph.Address
	// typeName is what the registry makes of its type, and is empty for a nested template.
	typeName string
}

// walk lists resources, and what is in those that are groups and nested templates.
// names are those of the templates around them, and group that of their group, if any.
func walk(settings *environment.Environment, resources []*orchestration.Resource, in graph.Address, names []string, group string) (all []resource) {
	for _, r := range resources {
		found, path := resource{Resource: r, address: in.Child(r.Name)}, append(slices.Clip(names), cmp.Or(group, r.Name))
		if group != "" {
			found.address = in.Member(r.Name)
		}
		if target, isTemplate := settings.Resolve(r.Type, path); !isTemplate && !heat.NamesTemplate(target) {
			found.typeName = target
		}
		switch all = append(all, found); found.typeName {
		case "":
			all = append(all, walk(settings, r.Members, found.address, path, "")...)
		case groupType:
			all = append(all, walk(settings, r.Members, found.address, names, r.Name)...)
		}
	}
	return all
}

// checkResources refuses what stackc could not look after.
func (l *Live) checkResources(types *schema.Registry, settings *environment.Environment) error {
	l.all = walk(settings, l.resources, graph.Address{}, nil, "")
	var unmanaged, unsound []string
	for _, r := range l.all {
		// What is standalone lives on a host of its own, where Heat's id proves nothing.
		if t := types.Type(r.typeName); r.typeName != "" && r.typeName != groupType && (t == nil || t.Role == schema.CheckedOnly || t.Standalone) {
			unmanaged = append(unmanaged, fmt.Sprintf("%s (%s)", r.address, r.typeName))
		}
		if action := r.Status.Action(); !r.Status.Complete() || action == "INIT" || action == "DELETE" {
			unsound = append(unsound, fmt.Sprintf("%s is %s", r.address, r.Status))
		}
	}
	return cmp.Or(
		refusal("the Heat stack has resources of types that stackc cannot manage", unmanaged, "Move them to a Heat stack of their own first."),
		refusal("the Heat stack has resources that are not complete", unsound, "Mend them with a stack update first."),
	)
}

// checkAlike refuses a graph that has other resources than Heat has.
func (l *Live) checkAlike(g *graph.Graph, at map[graph.Address]resource) error {
	var odd []string
	declared := map[graph.Address]bool{}
	for _, n := range g.Nodes {
		if declared[n.Address] = true; n.Kind == graph.Resource && at[n.Address].Resource == nil {
			odd = append(odd, n.Address.String()+" is only in the template")
		}
	}
	for _, r := range l.all {
		if !declared[r.address] {
			odd = append(odd, r.address.String()+" is only in Heat")
		}
	}
	return refusal("the template, with these params, does not give the resources that Heat has", odd,
		"Check the hidden params that a condition or a count reads, or bring Heat up to date with a stack update.")
}
