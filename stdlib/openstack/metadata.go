package openstack

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// MarkerKey is the key of a server's or a volume's metadata that holds its marker.
const MarkerKey = "stackc"

// MarkerIn returns the marker in an object's metadata.
func MarkerIn(body value.Value) driver.Marker {
	return driver.ParseMarker(body.Get("metadata").Get(MarkerKey).Text())
}

// MarkerInDescription returns the marker that a Neutron object's description starts with.
func MarkerInDescription(body value.Value) driver.Marker {
	marker, _, _ := strings.Cut(body.Get("description").Text(), " ")
	return driver.ParseMarker(marker)
}

// MarkedMetadata returns the metadata of a create.
func MarkedMetadata(object driver.Object) (value.Value, error) {
	metadata, err := metadataOf(object.Inputs)
	return metadata.With(MarkerKey, value.String(object.Marker.String())), err
}

// metadataOf returns the template's metadata with every value as a string.
func metadataOf(inputs value.Value) (value.Value, error) {
	metadata := inputs.Get("metadata")
	if _, taken := metadata.Lookup(MarkerKey); taken {
		return value.Null, fmt.Errorf("the metadata key %q is how stackc knows what it made; use another", MarkerKey)
	}
	return value.Map(metadata.Entries()...).MapItems(func(item value.Value) value.Value {
		if item.Kind() == value.StringKind {
			return item
		}
		return value.String(string(item.JSON())).SecretIf(item.HasSecret())
	}).SecretIf(metadata.IsSecret()), nil
}

// SetMetadata makes a change of metadata, if there is one. It touches only the
// keys that the template has or had: the marker, and what others wrote, stay.
func (c Collection) SetMetadata(ctx context.Context, object driver.Object, changes []driver.Change, current value.Value) error {
	change, changed := Changed(changes, "metadata")
	wanted, err := metadataOf(object.Inputs)
	if !changed || err != nil {
		return err
	}
	for _, name := range change.SentAmong(value.Strings(current.Get("metadata").Keys()).Items()) {
		key := name.Text()
		if _, kept := wanted.Lookup(key); kept || key == MarkerKey {
			continue
		}
		call := rest.Call{What: "remove metadata from", Method: http.MethodDelete, Path: []string{"metadata", key}, Quotes: name}
		if _, err := c.Call(ctx, object.ID, call); err != nil && !rest.IsGone(err) {
			return err
		}
	}
	if wanted.Len() == 0 {
		return nil
	}
	_, err = c.Call(ctx, object.ID, rest.Call{
		What: "set the metadata of", Method: http.MethodPost, Repeatable: true, Path: []string{"metadata"}, Body: Wrap("metadata", wanted),
	})
	return err
}

// HasMetadata reports whether actual has every wanted key, with its value.
func HasMetadata(actual, wanted value.Value) bool {
	for key, item := range wanted.All() {
		shown := actual.Get(key)
		if item.Kind() != value.StringKind && !shown.IsNull() {
			// Heat spaces its JSON differently.
			if parsed, err := value.ParseJSON([]byte(shown.Text())); err == nil {
				shown = parsed
			}
		}
		if !value.Equal(shown, item) {
			return false
		}
	}
	return true
}

// Check tells whether an object shows a property as the template has it.
type Check struct {
	Property string
	Agrees   func(actual, wanted value.Value) bool
}

// Drifted lists the checks that an object fails, as it was last shown in full.
func (c Collection) Drifted(ctx context.Context, object driver.Object, checks ...Check) ([]string, error) {
	last, _ := c.Names.Seen(c.Kind, object.ID)
	body := last.Body
	if body.Get("status").IsNull() {
		var err error
		if body, err = c.Fetch(ctx, object.ID, 0); err != nil {
			return nil, err
		}
	}
	var drifted []string
	for _, check := range checks {
		wanted := object.Inputs.Get(check.Property)
		if actual, shown := body.Lookup(check.Property); shown && Judgeable(wanted) && !check.Agrees(actual, wanted) {
			drifted = append(drifted, check.Property)
		}
	}
	return drifted, nil
}
