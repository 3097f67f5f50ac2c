package nova

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Nova shows a server's addresses from a copy of what Neutron once told it.

// currentAddresses returns a server's addresses under the names that its networks
// have now, and the id of each name. One list of the networks serves every
// server, and one of the ports every server that has an old name.
func (s *Server) currentAddresses(ctx context.Context, server value.Value) (_ value.Value, ids map[string]string, _ error) {
	names, shown := s.objects.Names, value.Map(server.Get("addresses").Entries()...)
	ids, err := names.IDsByName(ctx, openstack.Networks, shown.Keys())
	if err != nil || len(ids) == shown.Len() || s.vendor != nil || !s.objects.Has(openstack.Network) {
		return shown, ids, err
	}
	if _, err := s.macsListed.Do(ctx, s.listMACs); err != nil {
		return shown, ids, err
	}
	current := value.Map()
	for name, entries := range shown.All() {
		for _, entry := range entries.Items() {
			key := name
			if id, known := s.networkOfMAC.Load(entry.Get("OS-EXT-IPS-MAC:mac_addr").Text()); known && ids[name] == "" {
				if network, seen := names.Seen(openstack.Networks, id.(string)); seen { //nolint:forcetypeassert // listMACs stores nothing else
					key = network.Name
				}
			}
			current = current.With(key, value.List(append(slices.Clone(current.Get(key).Items()), entry)...))
		}
	}
	ids, err = names.IDsByName(ctx, openstack.Networks, current.Keys())
	return current, ids, err
}

func (s *Server) listMACs(ctx context.Context) error {
	ports, err := s.listPorts(ctx, url.Values{"tenant_id": {s.objects.Target.ProjectID}, "fields": {"mac_address", "network_id"}})
	for _, port := range ports {
		s.networkOfMAC.Store(port.Get("mac_address").Text(), port.Get("network_id").Text())
	}
	return err
}

// Lags reports whether Nova has yet to learn of the addresses that the server's ports have.
func (s *Server) Lags(ctx context.Context, object driver.Object) (bool, error) {
	if s.vendor != nil {
		return false, nil
	}
	ports, err := s.portsWith(ctx, "device_id", object.ID)
	if err != nil {
		return false, err
	}
	server, err := s.fetch(ctx, object.ID)
	if err != nil || server.IsNull() {
		return false, err
	}
	floating, err := s.floatingAddresses(ctx, ports)
	if err != nil {
		return false, err
	}
	actual := value.List(append(floating, schema.Select(value.List(ports...), "fixed_ips.ip_address")...)...)
	copied := value.List(schema.Select(value.List(server.Get("addresses").Items()...), "addr")...)
	return !openstack.ContainsAll(actual, copied) || !openstack.ContainsAll(copied, actual), nil
}

// floatingAddresses returns those that point at the ports. A cloud may have no such thing.
func (s *Server) floatingAddresses(ctx context.Context, ports []value.Value) (addresses []value.Value, _ error) {
	query, kind := url.Values{}, openstack.FloatingIPs
	for _, port := range ports {
		query.Add("port_id", port.Get("id").Text())
	}
	if len(query) == 0 {
		return nil, nil
	}
	all, err := s.objects.List(ctx, kind.API, rest.Call{What: "list each " + kind.Noun, Path: kind.Path, Query: query, Reply: kind.Plural})
	if _, unknown := rest.Answered(err, http.StatusNotFound); unknown {
		return nil, nil
	}
	for _, floating := range all {
		if slices.Contains(query["port_id"], floating.Get("port_id").Text()) {
			addresses = append(addresses, floating.Get("floating_ip_address"))
		}
	}
	return addresses, err
}
