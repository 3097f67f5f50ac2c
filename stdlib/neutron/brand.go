package neutron

import (
	"context"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

var _ interface {
	driver.Brander
	driver.Matcher
} = (*Driver)(nil)

// Brand puts the marker before the description, unless that would cut it short. Neutron edits no rule.
func (d *Driver) Brand(ctx context.Context, object driver.Object) (string, error) {
	if d.kind == openstack.SecurityRules {
		return "", nil
	}
	current, err := d.objects.Fetch(ctx, object.ID, 0)
	if err != nil || current.IsNull() || openstack.MarkerInDescription(current).Token != "" {
		return object.ID, err
	}
	description := value.String(object.Marker.String())
	if own := current.Get("description").Text(); own != "" {
		// Nothing here tells whether a hidden param went into it.
		description = value.Spans(value.Span{Text: description.Text() + " "}, value.String(own).Secret().Spans()[0])
	}
	if utf8.RuneCountInString(description.Text()) > maxDescription {
		return "", nil
	}
	keys := openstack.Wrap("description", description)
	if d.kind == openstack.FloatingIPs {
		// Neutron may take any of these that an update leaves out as one to clear.
		for _, key := range []string{"port_id", fixedAddress, "qos_policy_id"} {
			if !current.Get(key).IsNull() {
				keys = keys.With(key, current.Get(key))
			}
		}
	}
	_, err = put(ctx, d.objects, object.ID, "mark", keys)
	return object.ID, err
}

// Match finds the rule that allows the same traffic in the same group.
func (d *Driver) Match(ctx context.Context, object driver.Object, among []driver.Observation) (id, group string, _ error) {
	if d.kind != openstack.SecurityRules {
		return "", "", nil
	}
	r := &request{Driver: d, object: object}
	if err := r.build(ctx); err != nil {
		return "", "", err
	}
	wanted := r.body.Value().With("ethertype", object.Inputs.Get("ethertype")) // a create leaves out the default
	group = wanted.Get("security_group_id").Text()
	for _, seen := range among {
		rule, _ := d.objects.Names.Seen(d.kind, seen.ID)
		if rule.Body.Get("security_group_id").Text() == group && trafficOf(rule.Body) == trafficOf(wanted) {
			return seen.ID, group, nil
		}
	}
	return "", "", nil
}
