package openstack

import (
	"context"
	"net/http"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// BrandMetadata is the driver.Brander of a kind whose marker is in its metadata.
func (c Collection) BrandMetadata(ctx context.Context, object driver.Object) (string, error) {
	current, err := c.Fetch(ctx, object.ID, 0)
	if err != nil || current.IsNull() || MarkerIn(current).Token != "" {
		return object.ID, err
	}
	if _, taken := current.Get("metadata").Lookup(MarkerKey); taken {
		return "", nil
	}
	_, err = c.Call(ctx, object.ID, rest.Call{
		What: "mark", Method: http.MethodPost, Repeatable: true, Path: []string{"metadata"},
		Body: Wrap("metadata", Wrap(MarkerKey, value.String(object.Marker.String()))),
	})
	return object.ID, err
}

// SawUnmarked reports whether the cloud has shown this run an object that has no
// marker, and a name that fits. It makes no request.
func (n *Names) SawUnmarked(fits func(name string) bool) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, index := range n.indexes {
		for _, named := range index.byID {
			if fits(named.Name) && MarkerIn(named.Body).Token == "" && MarkerInDescription(named.Body).Token == "" {
				return true
			}
		}
	}
	return false
}
