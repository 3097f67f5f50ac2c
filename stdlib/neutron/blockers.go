package neutron

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// portsInUse returns the ports that have id at a dotted path, less those that
// Neutron removes by itself. It only adds to an error, so it has none of its own.
func portsInUse(ctx context.Context, session *openstack.Session, query url.Values, path, id string) []value.Value {
	ports, _ := list(ctx, session, openstack.Ports, query, value.Null)
	return slices.DeleteFunc(ports, func(port value.Value) bool {
		owner := port.Get("device_owner").Text()
		return owner == "network:dhcp" || owner == "network:distributed" ||
			!openstack.Contains(value.List(schema.Select(port, path)...), value.String(id))
	})
}

// describeBlockers gives ids and not names, which may be secret.
func describeBlockers(ports []value.Value) string {
	if len(ports) == 0 {
		return ""
	}
	described := make([]string, len(ports))
	for i, port := range ports {
		owner, device := port.Get("device_owner").Text(), rest.Tidy(port.Get("device_id").Text())
		switch described[i] = port.Get("id").Text(); {
		case device == "":
			described[i] += " (not attached)"
		case strings.HasPrefix(owner, "compute:"):
			described[i] += " (of server " + device + ")"
		case strings.Contains(owner, "router"):
			described[i] += " (of router " + device + ")"
		default:
			described[i] += " (of device " + device + ")"
		}
	}
	return "; " + diag.Choices(described, "ports in the way")
}
