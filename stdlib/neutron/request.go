package neutron

import (
	"cmp"
	"context"
	"fmt"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

// field says how a property is sent.
type field struct {
	// key is Neutron's name for it, if that differs.
	key string
	// refers is the kind of thing that it names, or lists by name.
	refers *openstack.Kind
	// adjusted leaves it to resource.adjust.
	adjusted bool
	// ownDefault is set where the schema's default is not Neutron's.
	ownDefault bool
	// holds, if set, judges drift: it reports whether an object is as the property asks.
	holds func(ctx context.Context, names *openstack.Names, body, wanted value.Value) (bool, error)
	// judgedEmpty is set where even an empty value asks for something.
	judgedEmpty bool
}

// request is the body of a create or an update.
type request struct {
	*Driver
	object  driver.Object
	changes []driver.Change
	// current is the object that an update is for, and null in a create.
	current value.Value
	body    openstack.Body
}

func (r *request) creating() bool { return r.current.IsNull() }

func (r *request) input(property string) value.Value { return r.object.Inputs.Get(property) }

// concerns reports whether the request is a create, or changes one of the properties.
func (r *request) concerns(properties ...string) bool {
	for _, property := range properties {
		if _, changed := openstack.Changed(r.changes, property); changed {
			return true
		}
	}
	return r.creating()
}

func (r *request) build(ctx context.Context) error {
	for _, name := range r.schema.Properties.Names() {
		property := r.schema.Properties[name]
		switch {
		case !r.concerns(name), property.Unsent, r.fields[name].adjusted, name == "tags", name == "value_specs", name == "description":
		case name == "name":
			r.body.Put(name, openstack.NameOf(r.object))
		default:
			if err := r.addProperty(ctx, name, property); err != nil {
				return err
			}
		}
	}
	if r.adjust != nil {
		if err := r.adjust(ctx, r); err != nil {
			return err
		}
	}
	return r.addSpecs()
}

func (r *request) addProperty(ctx context.Context, name string, property *schema.Property) error {
	v, f := r.input(name), r.fields[name]
	switch {
	// A default is Neutron's own too, and a cloud may lack the extension that knows the key.
	case r.creating() && (!schema.IsSet(v) || !f.ownDefault && value.Equal(v, property.Default)):
		return nil
	case !schema.IsSet(v):
		v = emptied(property, f)
	default:
		var err error
		if v, err = r.resolve(ctx, f, v); err != nil {
			return err
		}
	}
	r.body.Put(cmp.Or(f.key, name), v)
	return nil
}

// emptied returns what takes a property away again.
func emptied(property *schema.Property, f field) value.Value {
	switch {
	case property.Type == schema.List:
		return value.List()
	case property.Type == schema.Bool:
		return value.Bool(false)
	case property.Type == schema.String && f.refers == nil:
		return value.String("")
	}
	return value.Null
}

func (d *Driver) resolve(ctx context.Context, f field, v value.Value) (value.Value, error) {
	switch {
	case f.refers == nil:
		return v, nil
	case v.Kind() == value.ListKind:
		return d.objects.Names.ResolveAll(ctx, f.refers, v)
	}
	return d.objects.Names.Resolve(ctx, f.refers, v)
}

// addSpecs merges value_specs into the body. A description among them goes
// after the marker, not in its place.
func (r *request) addSpecs() error {
	specs := r.input("value_specs")
	change, _ := openstack.Changed(r.changes, "value_specs")
	for key, v := range specs.All() {
		switch {
		case key == "tenant_id" || key == "project_id":
			return fmt.Errorf("value_specs cannot choose the project; remove %s from it", key)
		// An update leaves out what is as it was: many keys can be given only in a create.
		case key != "description" && r.concerns("value_specs", key) && (r.creating() || !value.Equal(v, r.current.Get(key)) && !value.Equal(v, change.Prior.Get(key))):
			r.body.Put(key, v)
		}
	}
	switch description := specs.Get("description"); {
	case r.schema.Properties["description"] != nil && r.concerns("description"):
		r.body.Put("description", r.describe(r.input("description")))
	case r.creating(), r.concerns("value_specs") && !value.Equal(description, change.Prior.Get("description")):
		r.body.Put("description", r.describe(description))
	}
	return nil
}

// maxDescription is Neutron's limit, in characters.
const maxDescription = 255

// describe puts the marker first, and cuts short a description that no longer fits.
func (r *request) describe(description value.Value) value.Value {
	marker := r.object.Marker
	if !r.creating() {
		marker = openstack.MarkerInDescription(r.current)
	}
	switch {
	case marker == driver.Marker{}:
		return value.String(description.Text()).SecretIf(description.HasSecret())
	case !schema.IsSet(description):
		return value.String(marker.String())
	}
	head, tail := marker.String()+" ", value.Str(description)
	if room, text := max(0, maxDescription-len(head)), []rune(tail.Text()); len(text) > room {
		if room == 0 {
			return value.String(marker.String())
		}
		tail = value.String(string(text[:room-1]) + "…").SecretIf(tail.HasSecret())
	}
	return value.Spans(append([]value.Span{{Text: head}}, tail.Spans()...)...)
}
