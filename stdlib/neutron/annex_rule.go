package neutron

import (
	"context"
	"slices"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

var _ driver.Annex = &Driver{}

// Owner is empty for all but a rule, which its group's list can hold too.
func (d *Driver) Owner(object driver.Object) string {
	rule, _ := d.objects.Names.Seen(openstack.SecurityRules, object.ID)
	return rule.Body.Get("security_group_id").Text()
}

// Repeats reports whether a group lists a rule, however it spells it.
func (d *Driver) Repeats(ctx context.Context, object driver.Object, group value.Value) bool {
	rule, _ := d.objects.Names.Seen(openstack.SecurityRules, object.ID)
	return slices.Contains(listedTraffic(ctx, d.objects.Names, rule.Body.Get("security_group_id"), group.Get("rules")), trafficOf(rule.Body))
}

// listedTraffic returns what a group's list allows, less the rules that cannot be made out.
func listedTraffic(ctx context.Context, names *openstack.Names, id, rules value.Value) (all []traffic) {
	for _, rule := range rules.Items() {
		if rule.HasUnknown() {
			continue
		}
		if sent, err := rulesOf(ctx, names, id, value.List(rule)); err == nil {
			all = append(all, trafficOf(sent[0]))
		}
	}
	return all
}

// handedOver returns the ids of the stack's own rules that the group's earlier list repeated.
// Neutron cannot edit a rule, so one that the list has taken over still has its resource's marker.
func handedOver(ctx context.Context, r *request, group, earlier value.Value) (ids []string) {
	var listed []traffic
	for _, rule := range group.Get("security_group_rules").Items() {
		if lineage := openstack.MarkerInDescription(rule).Lineage; lineage == "" || lineage != r.object.Marker.Lineage {
			continue
		}
		if listed == nil {
			listed = listedTraffic(ctx, r.objects.Names, group.Get("id"), earlier)
		}
		if slices.Contains(listed, trafficOf(rule)) {
			ids = append(ids, rule.Get("id").Text())
		}
	}
	return ids
}
