package nova

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// A server's own ports are those that the driver makes for it. They are not in
// the state: each has the server's token in its description, and the token is
// durable before any is made. That is no marker, or they would pass for strays.

const ownPrefix = "stackc-server:"

func ownDescription(object driver.Object) string { return ownPrefix + object.Marker.Token }

func isOwnPort(object driver.Object, port value.Value) bool {
	return port.Get("description").Text() == ownDescription(object) || !object.Inherited.Get(port.Get("id").Text()).IsNull()
}

func ownName(object driver.Object, n nic) string { return object.Name + "-port-" + n.key }

func (s *Server) listPorts(ctx context.Context, query url.Values) ([]value.Value, error) {
	return s.objects.List(ctx, openstack.Network, rest.Call{What: "list the server's ports", Path: openstack.Ports.Path, Query: query, Reply: "ports"})
}

// portsWith checks its filter again, since Neutron may ignore it.
func (s *Server) portsWith(ctx context.Context, key, text string) ([]value.Value, error) {
	ports, err := s.listPorts(ctx, url.Values{key: {text}})
	return slices.DeleteFunc(ports, func(port value.Value) bool { return port.Get(key).Text() != text }), err
}

// providePorts gives each of nics its own port: the one that an earlier try made, or else a new one.
func (s *Server) providePorts(ctx context.Context, object driver.Object, nics []*nic) error {
	if len(nics) == 0 {
		return nil
	}
	s.portOwners.Store(ownDescription(object), true)
	made, err := s.ownPorts(ctx, object)
	if err != nil {
		return err
	}
	for _, n := range nics {
		if i := slices.IndexFunc(made, func(port value.Value) bool { return isMadeFor(object, port, *n) }); i >= 0 {
			n.port = made[i].Get("id")
		} else if n.port, err = s.makePort(ctx, object, *n); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) makePort(ctx context.Context, object driver.Object, n nic) (value.Value, error) {
	specs := n.extra.Get("value_specs")
	if schema.IsSet(specs.Get("name")) || schema.IsSet(specs.Get("description")) {
		return value.Null, errors.New("stackc knows a NIC's port by its name and description, so value_specs cannot set them; " +
			"declare an OS::Neutron::Port and pass it as port")
	}
	inputs := n.extra.With("network", n.network).
		With("fixed_ips", value.List(openstack.Wrap("subnet", n.subnet).With("ip_address", n.fixedIP))).
		With("value_specs", specs.With("description", value.String(ownDescription(object))))
	if groups := object.Inputs.Get(securityGroups); schema.IsSet(groups) && !isUnguarded(n.extra) {
		inputs = inputs.With(securityGroups, groups)
	}
	seen, err := s.ports.Create(ctx, driver.Object{Name: ownName(object, n), Inputs: inputs})
	return value.String(seen.ID), err
}

// removeOwnPorts deletes all but those that keep has, or will be given again. One that has since been given to another server stays.
func (s *Server) removeOwnPorts(ctx context.Context, object driver.Object, keep []nic) error {
	ports, err := s.ownPorts(ctx, object)
	for _, port := range ports {
		kept := slices.ContainsFunc(keep, func(n nic) bool {
			return value.Equal(n.port, port.Get("id")) || n.port.IsNull() && isMadeFor(object, port, n)
		})
		if user := port.Get("device_id").Text(); err == nil && !kept && (user == "" || user == object.ID) {
			_, err = s.ports.Delete(ctx, driver.Object{ID: port.Get("id").Text()})
		}
	}
	return err
}

// Tidy deletes a server's own ports, and frees the floating IPs that it put on other ports.
func (s *Server) Tidy(ctx context.Context, object driver.Object) error {
	if s.vendor != nil || !s.objects.Has(openstack.Network) {
		return nil
	}
	entries := object.Inputs.Get("networks")
	for _, entry := range entries.Items() {
		if !schema.IsSet(entry.Get("port")) || !schema.IsSet(entry.Get("floating_ip")) {
			continue
		}
		// A port that is gone has let go of its floating IP.
		if n, gone := s.resolveNIC(ctx, entry); gone == nil {
			if err := s.dissociate(ctx, n); err != nil {
				return err
			}
		}
	}
	if !slices.ContainsFunc(entries.Items(), needsOwnPort) && object.Inherited.Len() == 0 {
		if owns, err := s.ownsPorts(ctx, object); err != nil || !owns {
			return err
		}
	}
	return s.removeOwnPorts(ctx, object, nil)
}

// ownsPorts is for a server that a change of networks may have given some. One request serves all servers.
func (s *Server) ownsPorts(ctx context.Context, object driver.Object) (bool, error) {
	_, err := s.portsListed.Do(ctx, func(ctx context.Context) error {
		ports, err := s.listPorts(ctx, url.Values{"tenant_id": {s.objects.Target.ProjectID}, "fields": {"id", "description"}})
		for _, port := range ports {
			if description := port.Get("description").Text(); strings.HasPrefix(description, ownPrefix) {
				s.portOwners.Store(description, true)
			}
		}
		return err
	})
	_, owns := s.portOwners.Load(ownDescription(object))
	return owns, err
}
