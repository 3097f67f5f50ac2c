package nova

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
)

// nic is an entry of networks, with ids for its names. What it leaves out is null.
type nic struct {
	port, network, subnet           value.Value
	fixedIP, floatingIP, tag, extra value.Value
	// key tells the port that is made for it from the server's others.
	key string
}

// needsOwnPort reports whether an entry asks for more than Nova can give a port.
func needsOwnPort(entry value.Value) bool {
	has := func(key string) bool { return schema.IsSet(entry.Get(key)) }
	return !has("port") && (has("subnet") || has("port_extra_properties") || has("floating_ip"))
}

// allocation returns what networks leaves to the cloud: auto, none, or "" if it lists NICs.
func allocation(entries value.Value) (string, error) {
	switch allocate := schema.Select(entries, "allocate_network"); {
	case !schema.IsSet(entries):
		return "auto", nil
	case len(allocate) == 0:
		return "", nil
	case entries.Len() > 1 || needsOwnPort(entries.Items()[0]):
		return "", errors.New("allocate_network must be all that networks has; remove it or the rest")
	default:
		return allocate[0].Text(), nil
	}
}

func (n *nic) entry() value.Value {
	return openstack.Wrap("port", n.port).With("network", n.network).With("fixed_ip", n.fixedIP).With("tag", n.tag)
}

func (s *Server) resolveNICs(ctx context.Context, entries value.Value) (nics []nic, err error) {
	nics = make([]nic, entries.Len())
	for i, entry := range entries.Items() {
		if nics[i], err = s.resolveNIC(ctx, entry); err != nil {
			return nil, err
		}
	}
	giveKeys(nics)
	return nics, nil
}

// giveKeys leaves out the place in the list, so that an entry keeps its port when others come and go.
func giveKeys(nics []nic) {
	alike := map[string]int{}
	for i, n := range nics {
		digest := sha256.Sum256(value.List(n.network, n.subnet, n.fixedIP, n.tag, n.extra.SortedKeys()).JSON())
		key := fmt.Sprintf("%x", digest[:4])
		if alike[key]++; alike[key] > 1 {
			key += fmt.Sprint("-", alike[key])
		}
		nics[i].key = key
	}
}

func (s *Server) resolveNIC(ctx context.Context, entry value.Value) (nic, error) {
	get := func(key string) value.Value {
		if v := entry.Get(key); schema.IsSet(v) {
			return v
		}
		return value.Null
	}
	n := nic{fixedIP: get("fixed_ip"), floatingIP: get("floating_ip"), tag: get("tag"), extra: get("port_extra_properties")}
	names := s.objects.Names
	var err error
	if s.vendor != nil && (needsOwnPort(entry) || !n.floatingIP.IsNull()) {
		return n, errors.New("this cloud cannot give a NIC a subnet, a floating_ip or port_extra_properties; name only its network")
	}
	if !n.floatingIP.IsNull() {
		if n.floatingIP, err = names.Resolve(ctx, openstack.FloatingIPs, n.floatingIP); err != nil {
			return n, err
		}
	}
	if port := get("port"); !port.IsNull() {
		n.port, err = names.Resolve(ctx, openstack.Ports, port)
		return n, err
	}
	if network := get("network"); !network.IsNull() {
		n.network, err = names.Resolve(ctx, openstack.Networks, network)
	}
	if subnet := get("subnet"); err == nil && !subnet.IsNull() {
		n.subnet, err = names.Resolve(ctx, openstack.Subnets, subnet)
	}
	if err != nil || !n.network.IsNull() || n.subnet.IsNull() {
		return n, err
	}
	subnet, err := names.Whole(ctx, openstack.Subnets, n.subnet.Text())
	if n.network = subnet.Get("network_id"); err == nil && subnet.IsNull() {
		err = fmt.Errorf("the cloud has no subnet %s; check the name or id", n.subnet)
	}
	return n, err
}
