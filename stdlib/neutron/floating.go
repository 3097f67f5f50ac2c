package neutron

import (
	"context"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

// The names of the types of a floating IP. Nova's is an older form.
const (
	FloatingIPType     = "OS::Neutron::FloatingIP"
	NovaFloatingIPType = "OS::Nova::FloatingIP"
)

const fixedAddress = "fixed_ip_address"

func floatingIP() resource {
	return resource{
		kind: openstack.FloatingIPs,
		fields: map[string]field{
			"floating_network": {key: "floating_network_id", refers: openstack.ExternalNetworks},
			"floating_subnet":  {key: "subnet_id", refers: openstack.Subnets},
			"port_id":          {refers: openstack.Ports},
			fixedAddress:       {adjusted: true},
		},
		adjust: func(ctx context.Context, r *request) error {
			if !r.concerns("port_id", fixedAddress) {
				return nil
			}
			// Neutron reads the two as a pair.
			r.body.PutSet(fixedAddress, r.input(fixedAddress))
			return r.addProperty(ctx, "port_id", r.schema.Properties["port_id"])
		},
		watched: []string{fixedAddress, "port_id"},
		steady:  true,
	}
}

// floater is the driver of floating IPs, which can trade ports.
type floater struct{ *Driver }

var _ driver.Displacer = floater{}

func (f floater) Displace(ctx context.Context, object driver.Object, holder string) error {
	port, err := f.objects.Names.Resolve(ctx, openstack.Ports, object.Inputs.Get("port_id"))
	if err != nil {
		return err
	}
	current, err := f.objects.Fetch(ctx, holder, 0)
	if err != nil || current.Get("port_id").Text() != port.Text() {
		return err
	}
	return dissociate(ctx, f.objects, joint{owner: holder}, object)
}

func novaFloatingIP() resource {
	return resource{
		kind:   openstack.FloatingIPs,
		fields: map[string]field{"pool": {key: "floating_network_id", refers: openstack.ExternalNetworks}},
		adjust: func(ctx context.Context, r *request) error {
			if schema.IsSet(r.input("pool")) {
				return nil
			}
			only, err := r.objects.Names.Only(ctx, openstack.ExternalNetworks, "pool")
			r.body.Put("floating_network_id", value.String(only.ID))
			return err
		},
		shownAs: map[string]string{"ip": "floating_ip_address", "pool": "floating_network_id"},
		steady:  true,
	}
}
