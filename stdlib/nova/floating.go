package nova

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// floatingIP makes a call on the NIC's floating IP.
func (s *Server) floatingIP(ctx context.Context, n nic, call rest.Call) (value.Value, error) {
	call.Reply, call.Quotes = openstack.FloatingIPs.Singular, n.floatingIP
	return openstack.Collection{Session: s.objects.Session, Kind: openstack.FloatingIPs}.Call(ctx, n.floatingIP.Text(), call)
}

// associate points the NIC's floating IP, if it has one, at its port.
func (s *Server) associate(ctx context.Context, object driver.Object, n nic) error {
	if n.floatingIP.IsNull() {
		return nil
	}
	if err := s.checkVacant(ctx, object, n); err != nil {
		return err
	}
	var target openstack.Body
	target.Put("port_id", n.port)
	target.PutSet("fixed_ip_address", n.fixedIP)
	_, err := s.floatingIP(ctx, n, rest.Call{What: "associate", Method: http.MethodPut, Body: openstack.Wrap("floatingip", target.Value())})
	return err
}

// checkVacant fails if the NIC's floating IP is in use elsewhere, from where Neutron would just take it.
func (s *Server) checkVacant(ctx context.Context, object driver.Object, n nic) error {
	floating, err := s.floatingIP(ctx, n, rest.Call{What: "read"})
	id := floating.Get("port_id")
	if err != nil || !schema.IsSet(id) || value.Equal(id, n.port) {
		return err
	}
	port, err := openstack.Collection{Session: s.objects.Session, Kind: openstack.Ports}.Fetch(ctx, id.Text(), 0)
	user := port.Get("device_id").Text()
	// A server that someone deleted leaves its own port behind until its record is tidied.
	leftOver := user == "" && strings.HasPrefix(port.Get("description").Text(), ownPrefix)
	if err != nil || leftOver || user != "" && user == object.ID {
		return err
	}
	return fmt.Errorf("floating IP %s already points at port %s, which stackc leaves alone; remove that first", n.floatingIP, rest.Tidy(id.Text()))
}

// dissociate undoes associate, unless the floating IP has since moved to another port.
func (s *Server) dissociate(ctx context.Context, n nic) error {
	if n.floatingIP.IsNull() || n.port.IsNull() {
		return nil
	}
	floating, err := s.floatingIP(ctx, n, rest.Call{What: "read"})
	if err == nil && value.Equal(floating.Get("port_id"), n.port) {
		_, err = s.floatingIP(ctx, n, rest.Call{What: "free", Method: http.MethodPut, Body: openstack.Wrap("floatingip", openstack.Wrap("port_id", value.Null))})
	}
	if rest.IsGone(err) {
		return nil
	}
	return err
}

// freeFloatingIPs frees those that are no longer wanted where they are.
func (u *update) freeFloatingIPs(ctx context.Context, wanted, held []nic) error {
	for _, old := range held {
		if slices.ContainsFunc(wanted, func(n nic) bool { return value.Equal(n.floatingIP, old.floatingIP) && value.Equal(n.port, old.port) }) {
			continue
		}
		if err := u.dissociate(ctx, old); err != nil {
			return err
		}
	}
	return nil
}

// float associates the wanted floating IPs, and returns once Nova shows the server's addresses as they are.
func (u *update) float(ctx context.Context, wanted []nic) error {
	for _, n := range wanted {
		if err := u.associate(ctx, u.object, n); err != nil {
			return err
		}
	}
	var failure error
	_, err := u.wait(ctx, func(driver.Observation) bool {
		var lags bool
		lags, failure = u.Lags(ctx, u.object)
		return !lags
	})
	return cmp.Or(err, failure)
}
