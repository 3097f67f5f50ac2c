package neutron

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

// Find checks each filter again, since Neutron may ignore one without a word.
func (d *Driver) Find(ctx context.Context, object driver.Object) (driver.Observation, error) {
	var wanted openstack.Body
	for name, v := range object.Inputs.All() {
		if !schema.IsSet(v) {
			continue
		}
		v, err := d.resolve(ctx, d.fields[name], v)
		if err != nil {
			return driver.Observation{}, err
		}
		wanted.Put(cmp.Or(d.fields[name].key, name), v)
	}
	filters, query := wanted.Value(), url.Values{}
	for key, v := range filters.All() {
		if v.Kind() != value.ListKind {
			query.Set(key, canonical(value.Str(v).Text(), key))
		}
	}
	bodies, err := list(ctx, d.objects.Session, d.kind, query, filters)
	if err != nil {
		return driver.Observation{}, err
	}
	d.objects.Names.Remember(d.kind, bodies...)
	bodies = slices.DeleteFunc(bodies, func(body value.Value) bool { return !showsAll(body, filters) })
	if len(bodies) != 1 {
		return driver.Observation{}, d.objects.NotOne(ctx, object.Inputs, bodies)
	}
	return d.observeInFull(ctx, bodies[0], object.Reads)
}

// Drifted judges the watched properties, unless value_specs has the last word on one.
func (d *Driver) Drifted(ctx context.Context, object driver.Object, seen driver.Observation) ([]string, error) {
	body, err := d.objects.Names.Whole(ctx, d.kind, seen.ID)
	if err != nil || body.IsNull() {
		return nil, err
	}
	specs := object.Inputs.Get("value_specs")
	var drifted []string
	for _, name := range d.watched {
		wanted := object.Inputs.Get(name)
		judgeable := openstack.Judgeable(wanted) || d.fields[name].judgedEmpty && !wanted.HasUnknown()
		if !judgeable || specs.IsUnknown() || !specs.Get(name).IsNull() {
			continue
		}
		// A name that no longer leads to one object is no proof of drift.
		if holds, err := d.holds(ctx, body, name, wanted); err == nil && !holds {
			drifted = append(drifted, name)
		}
	}
	return drifted, nil
}

func (d *Driver) holds(ctx context.Context, body value.Value, name string, wanted value.Value) (bool, error) {
	f := d.fields[name]
	if f.holds != nil {
		return f.holds(ctx, d.objects.Names, body, wanted)
	}
	if _, shown := body.Lookup(name); !shown {
		return true, nil
	}
	wanted, err := d.resolve(ctx, f, wanted)
	return shows(body, name, wanted), err
}

func showsAll(body, wanted value.Value) bool {
	return !slices.ContainsFunc(wanted.Entries(), func(e value.Entry) bool { return !shows(body, e.Key, e.Value) })
}

// shows reports whether an object has the wanted value for a key. It may have
// more tags and security groups, which others are free to add.
func shows(body value.Value, key string, wanted value.Value) bool {
	actual := body.Get(key)
	if key == "tags" || key == "security_groups" {
		return openstack.ContainsAll(actual, wanted)
	}
	if wanted.Kind() == value.ListKind {
		return slices.EqualFunc(actual.Items(), wanted.Items(), func(a, b value.Value) bool { return same(a, b, key) })
	}
	return same(actual, wanted, key)
}

func same(a, b value.Value, key string) bool {
	return value.Equal(a, b) || a.Kind() == value.StringKind && canonical(a.Text(), key) == canonical(b.Text(), key)
}

// canonical spells an address or a range as Neutron does.
func canonical(text, key string) string {
	if prefix, err := netip.ParsePrefix(text); err == nil && key == "cidr" {
		return prefix.Masked().String()
	}
	if address, err := netip.ParseAddr(text); err == nil && key != "name" {
		return address.String()
	}
	return text
}
