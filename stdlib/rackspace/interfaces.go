package rackspace

import (
	"context"
	"errors"
	"net/http"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

const interfacesPath = "os-virtual-interfacesv2"

// Attached returns a server's virtual interfaces in the shape of Neutron's ports.
func (v vendor) Attached(ctx context.Context, server string) ([]value.Value, error) {
	all, err := v.servers.Call(ctx, server, rest.Call{What: "list the NICs of", Path: []string{interfacesPath}, Reply: "virtual_interfaces"})
	return all.MapItems(func(nic value.Value) value.Value {
		for _, network := range schema.Select(nic, "ip_addresses.network_id") {
			nic = nic.With("network_id", network)
		}
		return nic.With("fixed_ips", nic.Get("ip_addresses").MapItems(func(ip value.Value) value.Value { return openstack.Wrap("ip_address", ip.Get("address")) }))
	}).Items(), err
}

// Attach adds a virtual interface.
func (v vendor) Attach(ctx context.Context, server string, entry value.Value) error {
	_, err := v.servers.Call(ctx, server, rest.Call{
		What: "attach a NIC to", Method: http.MethodPost, Path: []string{interfacesPath},
		Body: openstack.Wrap("virtual_interface", openstack.Wrap("network_id", entry.Get("network"))),
	})
	return err
}

// Attachable refuses all but a bare network, which is all that Attach can send.
func (vendor) Attachable(entry value.Value) error {
	if schema.IsSet(entry.Get("port")) || schema.IsSet(entry.Get("fixed_ip")) || schema.IsSet(entry.Get("tag")) {
		return errors.New("on Rackspace, a NIC that is added to a running server can name only its network; make a new server with --replace")
	}
	return nil
}

// Detach removes a virtual interface.
func (v vendor) Detach(ctx context.Context, server, nic string) error {
	_, err := v.servers.Call(ctx, server, rest.Call{What: "detach a NIC from", Method: http.MethodDelete, Path: []string{interfacesPath, nic}})
	return err
}
