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
		adjust:  addTarget,
		watched: []string{fixedAddress, "port_id"},
		steady:  true,
	}
}

// addTarget sends the port and the fixed address together, since Neutron reads them as a pair.
func addTarget(ctx context.Context, r *request) error {
	if r.concerns("port_id") {
		r.body.PutSet(fixedAddress, r.input(fixedAddress))
		return r.addProperty(ctx, "port_id", r.schema.Properties["port_id"])
	}
	// It stays on the port that it has, which under @ignore_changes may not be the template's.
	port := r.current.Get("port_id")
	if !r.concerns(fixedAddress) || !schema.IsSet(port) {
		return nil
	}
	address, err := addressToKeep(ctx, r.objects.Session, r.current, r.input(fixedAddress))
	r.body.Put("port_id", port)
	r.body.PutSet(fixedAddress, address)
	return err
}

// addressToKeep returns wanted, or else the fixed address of a floating IP if its port
// still has that. Null leaves the choice to Neutron, which makes none among several.
func addressToKeep(ctx context.Context, session *openstack.Session, floating, wanted value.Value) (value.Value, error) {
	if schema.IsSet(wanted) {
		return wanted, nil
	}
	port, err := openstack.Collection{Session: session, Kind: openstack.Ports}.Fetch(ctx, floating.Get("port_id").Text(), 0)
	if !hasAddress(port, floating.Get(fixedAddress)) {
		return value.Null, err
	}
	return floating.Get(fixedAddress), nil
}

func hasAddress(port, address value.Value) bool {
	return openstack.Contains(value.List(schema.Select(port, "fixed_ips.ip_address")...), address)
}

// isStranded reports whether a floating IP was seen to point at an address that its
// port has given up. Neutron leaves it there, where it reaches nothing.
func isStranded(names *openstack.Names, id string) bool {
	floating, _ := names.Seen(openstack.FloatingIPs, id)
	port, _ := names.Seen(openstack.Ports, floating.Body.Get("port_id").Text())
	return port.Body.Get("fixed_ips").Len() > 0 && !hasAddress(port.Body, floating.Body.Get(fixedAddress))
}

// floater is the driver of floating IPs, which can trade ports.
type floater struct{ *Driver }

var _ driver.Displacer = floater{}

func (f floater) Drifted(ctx context.Context, object driver.Object, seen driver.Observation) ([]string, error) {
	drifted, err := f.Driver.Drifted(ctx, object, seen)
	if schema.IsSet(object.Inputs.Get("port_id")) && !schema.IsSet(object.Inputs.Get(fixedAddress)) && isStranded(f.objects.Names, seen.ID) {
		drifted = append(drifted, fixedAddress)
	}
	return drifted, err
}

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
