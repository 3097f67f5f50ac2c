package swift

import (
	"context"
	"net/http"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

var _ driver.Brander = (*Container)(nil)

// Brand adds a header, and so gives the container the id that goes with it.
func (c *Container) Brand(ctx context.Context, object driver.Object) (string, error) {
	name, header, err := c.fetch(ctx, object)
	if header == nil {
		return object.ID, err
	}
	if markerIn(header).Token == "" {
		call := rest.Call{What: "mark the container", Method: http.MethodPost, Repeatable: true, Path: []string{name}}
		_, _, err = c.account.Exchange(ctx, call, map[string]string{markerHeader: object.Marker.String()})
	}
	return name + "/" + object.Marker.Token, err
}
