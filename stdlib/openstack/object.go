package openstack

import (
	"context"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// Body is a JSON object being put together for a request. Its values keep
// their secrecy, which is how they are kept out of errors and the log.
type Body struct{ entries []value.Entry }

// Put adds a key, or replaces its value.
func (b *Body) Put(key string, v value.Value) {
	b.entries = append(b.entries, value.Entry{Key: key, Value: v})
}

// PutSet is Put for a value that says anything.
func (b *Body) PutSet(key string, v value.Value) {
	if schema.IsSet(v) {
		b.Put(key, v)
	}
}

// Value returns the object.
func (b *Body) Value() value.Value { return value.Map(slices.Clone(b.entries)...) }

// Wrap returns the object that has one key.
func Wrap(key string, v value.Value) value.Value { return value.Map(value.Entry{Key: key, Value: v}) }

// NameOf returns the name that an object is to have.
func NameOf(object driver.Object) value.Value {
	if name := object.Inputs.Get("name"); schema.IsSet(name) {
		return name
	}
	return value.String(object.Name)
}

// Each returns the list of what convert makes of each item.
func Each(list value.Value, convert func(value.Value) (value.Value, error)) (value.Value, error) {
	items := make([]value.Value, list.Len())
	for i, item := range list.Items() {
		var err error
		if items[i], err = convert(item); err != nil {
			return value.Null, err
		}
	}
	return value.List(items...), nil
}

// ResolveAll is Resolve for a list. An object named twice is listed once, and
// an empty name is left out.
func (n *Names) ResolveAll(ctx context.Context, kind *Kind, references value.Value) (value.Value, error) {
	var ids []value.Value
	for _, reference := range schema.Select(references, "") {
		id, err := n.Resolve(ctx, kind, reference)
		if err != nil {
			return value.Null, err
		}
		if !Contains(value.List(ids...), id) {
			ids = append(ids, id)
		}
	}
	return value.List(ids...), nil
}

// Contains reports whether a list has an item.
func Contains(list, item value.Value) bool {
	return slices.ContainsFunc(list.Items(), func(other value.Value) bool { return value.Equal(item, other) })
}

// ContainsAll reports whether a list has every item of another.
func ContainsAll(list, items value.Value) bool {
	return !slices.ContainsFunc(items.Items(), func(item value.Value) bool { return !Contains(list, item) })
}

// MergeTags returns the wanted tags, each once, with those of the current ones
// that the template did not put there.
func MergeTags(current value.Value, change driver.Change, wanted value.Value) value.Value {
	prior := value.List(change.SentAmong(current.Items())...)
	foreign := slices.DeleteFunc(slices.Clone(current.Items()), func(tag value.Value) bool { return Contains(prior, tag) })
	var tags []value.Value
	for _, tag := range slices.Concat(wanted.Items(), foreign) {
		if !Contains(value.List(tags...), tag) {
			tags = append(tags, tag)
		}
	}
	return value.List(tags...)
}

// Changed returns the change of a property, if there is one.
func Changed(changes []driver.Change, property string) (driver.Change, bool) {
	i := slices.IndexFunc(changes, func(change driver.Change) bool { return change.Property == property && change.How != schema.Ignore })
	if i < 0 {
		return driver.Change{}, false
	}
	return changes[i], true
}

// Judgeable reports whether drift can be told for a property with that value.
func Judgeable(v value.Value) bool { return schema.IsSet(v) && !v.HasUnknown() }
