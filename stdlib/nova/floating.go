package nova

import (
	"context"
	"net/http"
	"slices"
	"time"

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

// associate points the NIC's floating IP at its port, and returns the address, or null if it has none.
func (s *Server) associate(ctx context.Context, n nic) (value.Value, error) {
	if n.floatingIP.IsNull() {
		return value.Null, nil
	}
	var target openstack.Body
	target.Put("port_id", n.port)
	target.PutSet("fixed_ip_address", n.fixedIP)
	floating, err := s.floatingIP(ctx, n, rest.Call{What: "associate", Method: http.MethodPut, Body: openstack.Wrap("floatingip", target.Value())})
	return floating.Get("floating_ip_address"), err
}

// dissociate undoes associate, unless the floating IP has since moved to another port.
func (s *Server) dissociate(ctx context.Context, n nic) (value.Value, error) {
	if n.floatingIP.IsNull() || n.port.IsNull() {
		return value.Null, nil
	}
	floating, err := s.floatingIP(ctx, n, rest.Call{What: "read"})
	if err == nil && value.Equal(floating.Get("port_id"), n.port) {
		_, err = s.floatingIP(ctx, n, rest.Call{What: "free", Method: http.MethodPut, Body: openstack.Wrap("floatingip", openstack.Wrap("port_id", value.Null))})
	}
	if rest.IsGone(err) {
		return value.Null, nil
	}
	return floating.Get("floating_ip_address"), err
}

// floatingLag is how long Nova is given to hear of a floating IP. On some clouds it never does.
const floatingLag = 15 * time.Second

// freeFloatingIPs returns the addresses of those that are no longer wanted.
func (u *update) freeFloatingIPs(ctx context.Context, wanted, held []nic) (freed []string, _ error) {
	for _, old := range held {
		if slices.ContainsFunc(wanted, func(n nic) bool { return value.Equal(n.floatingIP, old.floatingIP) }) {
			continue
		}
		address, err := u.dissociate(ctx, old)
		if err != nil {
			return nil, err
		}
		freed = append(freed, address.Text())
	}
	return freed, nil
}

// float associates the floating IPs, and returns once the server shows them, and not those freed.
func (u *update) float(ctx context.Context, wanted []nic, freed []string) error {
	expected := map[string]bool{}
	for _, address := range freed {
		expected[address] = false
	}
	for _, n := range wanted {
		address, err := u.associate(ctx, n)
		if err != nil {
			return err
		}
		expected[address.Text()] = true
	}
	delete(expected, "")
	start := time.Now()
	_, err := u.wait(ctx, func(seen driver.Observation) bool {
		shown := value.List(schema.Select(value.List(seen.Attributes.Get("networks").Items()...), "")...)
		for address, there := range expected {
			if openstack.Contains(shown, value.String(address)) != there {
				return time.Since(start) > floatingLag
			}
		}
		return true
	})
	return err
}
