package nova

import (
	"context"
	"net/http"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Interfaces is a cloud's way to change the NICs of a running server.
type Interfaces interface {
	// Attached returns the NICs in the shape of Neutron's ports.
	Attached(ctx context.Context, server string) ([]value.Value, error)
	// Attach takes an entry of networks that has ids for names.
	Attach(ctx context.Context, server string, entry value.Value) error
	// Detach only starts the work.
	Detach(ctx context.Context, server, port string) error
}

// neutronInterfaces are the Interfaces of plain OpenStack.
type neutronInterfaces struct{ *Server }

func (i neutronInterfaces) Attached(ctx context.Context, server string) ([]value.Value, error) {
	return i.portsWith(ctx, "device_id", server)
}

func (i neutronInterfaces) Attach(ctx context.Context, server string, entry value.Value) error {
	body, n := openstack.Wrap("port_id", entry.Get("port")), need{}
	if tag := entry.Get("tag"); !tag.IsNull() {
		body, n = body.With("tag", tag), need{"a tag in networks", attachTagVersion}
	}
	_, err := i.call(ctx, server, n, rest.Call{
		What: "attach a NIC to", Method: http.MethodPost, Path: []string{"os-interface"}, Body: openstack.Wrap("interfaceAttachment", body),
	})
	return portInUse(err)
}

func (i neutronInterfaces) Detach(ctx context.Context, server, port string) error {
	_, err := i.objects.Call(ctx, server, rest.Call{What: "detach a NIC from", Method: http.MethodDelete, Path: []string{"os-interface", port}})
	return err
}

// portInUse allows for ports outliving their last server for a moment.
func portInUse(err error) error { return openstack.InUseIf(err, http.StatusConflict, "still in use") }
