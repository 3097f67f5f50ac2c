package nova

import (
	"context"
	"net/http"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// addOnDemand adds those of the costly attributes that the template reads.
func (s *Server) addOnDemand(ctx context.Context, server, attributes value.Value, reads []string) (value.Value, error) {
	if slices.Contains(reads, "show") {
		attributes = attributes.With("show", server)
	}
	if slices.Contains(reads, "addresses") {
		addresses, err := s.addresses(ctx, server)
		if err != nil {
			return value.Null, err
		}
		attributes = attributes.With("addresses", addresses)
	}
	if slices.Contains(reads, "console_urls") {
		consoles, err := s.consoles(ctx, server.Get("id").Text())
		return attributes.With("console_urls", consoles), err
	}
	return attributes, nil
}

// addresses adds to each of Nova's entries what Heat does: the id of its port,
// and its network and subnets in full.
func (s *Server) addresses(ctx context.Context, server value.Value) (value.Value, error) {
	byName, ids, err := s.currentAddresses(ctx, server)
	if err != nil {
		return value.Null, err
	}
	var ports []value.Value
	if s.vendor == nil && byName.Len() > 0 {
		if ports, err = s.portsWith(ctx, "device_id", server.Get("id").Text()); err != nil {
			return value.Null, err
		}
	}
	var extended openstack.Body
	for name, entries := range byName.All() {
		entries, err := openstack.Each(value.List(ipv4First(entries)...), func(entry value.Value) (value.Value, error) {
			return s.withPort(ctx, entry, ports)
		})
		if err != nil {
			return value.Null, err
		}
		extended.Put(name, entries)
	}
	return alsoByID(extended.Value(), ids), nil
}

func (s *Server) withPort(ctx context.Context, entry value.Value, ports []value.Value) (value.Value, error) {
	i := slices.IndexFunc(ports, func(port value.Value) bool {
		return value.Equal(port.Get("mac_address"), entry.Get("OS-EXT-IPS-MAC:mac_addr")) &&
			openstack.Contains(value.List(schema.Select(port, "fixed_ips.ip_address")...), entry.Get("addr"))
	})
	if i < 0 {
		return entry.With("port", value.Null), nil
	}
	network, err := s.objects.Names.Whole(ctx, openstack.Networks, ports[i].Get("network_id").Text())
	if err != nil {
		return value.Null, err
	}
	subnets, err := openstack.Each(ports[i].Get("fixed_ips"), func(address value.Value) (value.Value, error) {
		return s.objects.Names.Whole(ctx, openstack.Subnets, address.Get("subnet_id").Text())
	})
	return entry.With("port", ports[i].Get("id")).With("network", network).With("subnets", subnets), err
}

// consoles asks for each type of console, and leaves out those that are refused.
func (s *Server) consoles(ctx context.Context, id string) (value.Value, error) {
	var urls openstack.Body
	for _, console := range [][2]string{{"vnc", "novnc"}, {"spice", "spice-html5"}, {"serial", "serial"}} {
		kind := openstack.Wrap("type", value.String(console[1]))
		call := rest.Call{
			What: "open a console of", Method: http.MethodPost, Repeatable: true, Path: []string{"remote-consoles"}, Reply: "remote_console",
			Body: openstack.Wrap("remote_console", kind.With("protocol", value.String(console[0]))), Microversion: consolesVersion,
		}
		reply, err := s.objects.Call(ctx, id, call)
		if err == nil {
			urls.Put(console[1], reply.Get("url").Secret())
		} else if !rest.IsDeclined(err) {
			return value.Null, err
		}
	}
	return urls.Value(), nil
}
