package nova

import (
	"cmp"
	"context"
	"net/http"
	"slices"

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
func (s *Server) associate(ctx context.Context, n nic) error {
	if n.floatingIP.IsNull() {
		return nil
	}
	var target openstack.Body
	target.Put("port_id", n.port)
	target.PutSet("fixed_ip_address", n.fixedIP)
	_, err := s.floatingIP(ctx, n, rest.Call{What: "associate", Method: http.MethodPut, Body: openstack.Wrap("floatingip", target.Value())})
	return err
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

// freeFloatingIPs frees those that are no longer wanted.
func (u *update) freeFloatingIPs(ctx context.Context, wanted, held []nic) error {
	for _, old := range held {
		if slices.ContainsFunc(wanted, func(n nic) bool { return value.Equal(n.floatingIP, old.floatingIP) }) {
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
		if err := u.associate(ctx, n); err != nil {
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
