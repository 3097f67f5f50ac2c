package neutron

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

func portAssociation() link {
	return link{
		owner:   end{property: "floatingip_id", kind: openstack.FloatingIPs},
		targets: []end{{property: "port_id", kind: openstack.Ports}},
		inline:  inlinePort,
		find:    findAssociations,
		join: func(ctx context.Context, addresses openstack.Collection, j joint, inputs value.Value) error {
			if err := unassociated(ctx, addresses, j.owner); err != nil {
				return err
			}
			return associate(ctx, addresses, j.owner, j.target, inputs.Get(fixedAddress))
		},
		part: dissociate,
	}
}

// associator is the linker of a floating IP and a port, whose fixed address can change.
type associator struct{ *linker }

var _ interface {
	driver.Drifter
	driver.Keyer
	driver.Updater
} = associator{}

func (a associator) Update(ctx context.Context, object driver.Object, _ []driver.Change, _ driver.Wait) error {
	j, found, err := a.fetch(ctx, object.ID)
	if !found {
		return cmp.Or(err, fmt.Errorf("the association %s no longer exists; deploy again to make a new one", object.ID))
	}
	address, err := addressToKeep(ctx, a.owners.Session, j.shown, object.Inputs.Get(fixedAddress))
	if err != nil {
		return err
	}
	return associate(ctx, a.owners, j.owner, j.target, address)
}

func (a associator) Drifted(ctx context.Context, object driver.Object, seen driver.Observation) ([]string, error) {
	wanted := object.Inputs.Get(fixedAddress)
	if !schema.IsSet(wanted) && isStranded(a.owners.Names, a.Owner(object)) {
		return []string{fixedAddress}, nil
	}
	if !openstack.Judgeable(wanted) {
		return nil, nil
	}
	j, found, err := a.fetch(ctx, seen.ID)
	if !found || shows(j.shown, fixedAddress, wanted) {
		return nil, err
	}
	return []string{fixedAddress}, nil
}

func findAssociations(ctx context.Context, session *openstack.Session, sought joint) (joints []joint, _ error) {
	addresses, err := owned(ctx, session, openstack.FloatingIPs, sought.owner)
	for _, address := range addresses {
		if port := address.Get("port_id").Text(); port != "" {
			joints = append(joints, joint{owner: address.Get("id").Text(), target: port, shown: address})
		}
	}
	return joints, err
}

func unassociated(ctx context.Context, addresses openstack.Collection, id string) error {
	return vacant(ctx, addresses, id, "port_id", "already points at port")
}

func associate(ctx context.Context, addresses openstack.Collection, id, port string, fixed value.Value) error {
	var keys openstack.Body
	keys.Put("port_id", value.String(port))
	keys.PutSet(fixedAddress, fixed)
	_, err := put(ctx, addresses, id, "associate", keys.Value())
	return err
}

func dissociate(ctx context.Context, addresses openstack.Collection, j joint, _ driver.Object) error {
	_, err := put(ctx, addresses, j.owner, "disassociate", openstack.Wrap("port_id", value.Null))
	return err
}

func serverAssociation() link {
	return link{
		owner:   end{property: "floating_ip", kind: openstack.FloatingIPs},
		targets: []end{{property: "server_id", kind: openstack.Servers}},
		inline:  inlinePort,
		find:    findServerAssociations,
		join:    associateServer,
		part:    dissociate,
	}
}

func findServerAssociations(ctx context.Context, session *openstack.Session, sought joint) ([]joint, error) {
	joints, err := findAssociations(ctx, session, sought)
	if len(joints) == 0 {
		return nil, err
	}
	query := url.Values{"fields": {"id", "device_id"}}
	if sought.owner != "" {
		query.Set("id", joints[0].target)
	}
	ports, err := list(ctx, session, openstack.Ports, query, value.Null)
	devices := map[string]string{}
	for _, port := range ports {
		devices[port.Get("id").Text()] = port.Get("device_id").Text()
	}
	for i, j := range joints {
		joints[i].target = devices[j.target]
	}
	return joints, err
}

// associateServer takes the first IPv4 address that a router leads to, from the oldest port on.
func associateServer(ctx context.Context, addresses openstack.Collection, j joint, _ value.Value) error {
	ports, err := list(ctx, addresses.Session, openstack.Ports, url.Values{"device_id": {j.target}}, value.Null)
	if err = cmp.Or(err, unassociated(ctx, addresses, j.owner)); err != nil {
		return err
	}
	ports = slices.DeleteFunc(ports, func(port value.Value) bool { return port.Get("device_id").Text() != j.target })
	slices.SortStableFunc(ports, func(a, b value.Value) int { return cmp.Compare(a.Get("created_at").Text(), b.Get("created_at").Text()) })
	err = fmt.Errorf("server %s has no IPv4 address to point the floating IP at; give it a network", j.target)
	for _, port := range ports {
		for _, fixed := range port.Get("fixed_ips").Items() {
			if address, _ := netip.ParseAddr(fixed.Get("ip_address").Text()); !address.Is4() {
				continue
			}
			err = associate(ctx, addresses, j.owner, port.Get("id").Text(), fixed.Get("ip_address"))
			if _, unreachable := rest.Answered(err, http.StatusNotFound); !unreachable {
				return err
			}
		}
	}
	return err
}
