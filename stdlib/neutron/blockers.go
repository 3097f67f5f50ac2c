package neutron

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// portsInUse returns the ports that have id at a dotted path, less those that
// Neutron removes by itself. They only explain or foretell a refusal, so it has no error.
func portsInUse(ctx context.Context, session *openstack.Session, query url.Values, path, id string) []value.Value {
	ports, _ := list(ctx, session, openstack.Ports, query, value.Null)
	return slices.DeleteFunc(ports, func(port value.Value) bool {
		owner := port.Get("device_owner").Text()
		return owner == "network:dhcp" || owner == "network:distributed" ||
			!openstack.Contains(value.List(schema.Select(port, path)...), value.String(id))
	})
}

// Users returns the ports that keep an object from being deleted.
func (d *Driver) Users(ctx context.Context, object driver.Object) (users []driver.User) {
	if d.blockers == nil {
		return nil
	}
	for _, port := range d.blockers(ctx, d.objects.Session, object.ID) {
		// A router's port is not the router's part, but that of a resource of its own.
		users = append(users, driver.User{ID: port.Get("id").Text(), Owner: openstack.ServerOf(port)})
	}
	return users
}

// addressInUse has the runtime try again if an address that r asks for is still that of a server that has gone.
func (r *request) addressInUse(ctx context.Context, err error) error {
	failure, conflict := rest.Answered(err, http.StatusConflict)
	if !conflict || r.kind != openstack.Ports || failure.Kind != "IpAddressAlreadyAllocated" {
		return err
	}
	sent := r.body.Value()
	network := cmp.Or(sent.Get("network_id").Text(), r.current.Get("network_id").Text())
	holders := slices.DeleteFunc(portsInUse(ctx, r.objects.Session, url.Values{"network_id": {network}}, "network_id", network), func(port value.Value) bool {
		return port.Get("id").Text() == r.object.ID ||
			!slices.ContainsFunc(schema.Select(sent, "fixed_ips.ip_address"), func(address value.Value) bool { return hasAddress(port, address) })
	})
	again := !slices.ContainsFunc(holders, func(port value.Value) bool {
		server := openstack.ServerOf(port)
		return server == "" || !r.objects.ServerIsGone(ctx, server)
	})
	if len(holders) == 0 {
		// It has just come free, or its holder is another project's. One more try tells which.
		_, tried := r.unheld.LoadOrStore(r.object.Name, true)
		again = !tried
	}
	if again {
		failure.Report.Outcome = driver.InUse
	}
	return err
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
		case openstack.ServerOf(port) != "":
			described[i] += " (of server " + device + ")"
		case strings.Contains(owner, "router"):
			described[i] += " (of router " + device + ")"
		default:
			described[i] += " (of device " + device + ")"
		}
	}
	return "; " + diag.Choices(described, "ports in the way")
}
