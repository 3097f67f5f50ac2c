package neutron

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

var _, _ driver.Heir = (*Driver)(nil), (*linker)(nil)

// Inherit returns the ids of the rules that a security group has from its list. They
// lack the description listedRule, yet must go when the list no longer has them.
func (d *Driver) Inherit(ctx context.Context, object driver.Object, _ func(string) bool) (value.Value, error) {
	if object.Type != SecurityGroupType {
		return value.Null, nil
	}
	group, err := d.objects.Names.Whole(ctx, d.kind, object.ID)
	if err != nil {
		return value.Null, err
	}
	wanted, err := rulesOf(ctx, d.objects.Names, group.Get("id"), object.Inputs.Get("rules"))
	listed := map[traffic]bool{}
	for _, rule := range wanted {
		listed[trafficOf(rule)] = true
	}
	var ids []value.Value
	for _, rule := range group.Get("security_group_rules").Items() {
		if listed[trafficOf(rule)] {
			ids = append(ids, rule.Get("id"))
		}
	}
	return value.List(ids...), err
}

// ownsPort is the key, in what a router's interface inherits, that says its port is the stack's.
const ownsPort = "owns_port"

// Inherit tells whether the port of a router's interface is the stack's, as its marker would.
func (l *linker) Inherit(ctx context.Context, object driver.Object, owns func(string) bool) (value.Value, error) {
	j, err := l.wanted(ctx, object.Inputs)
	if j.role != "port_id" || !owns(j.target) {
		return value.Null, err
	}
	return openstack.Wrap(ownsPort, value.Bool(true)), nil
}
