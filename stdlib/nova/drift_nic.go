package nova

import (
	"cmp"
	"context"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

// driftedNICs judges networks and security_groups. What Nova lists of a server is
// free but vague, so it only raises a suspicion, which the server's ports then settle.
func (s *Server) driftedNICs(ctx context.Context, object driver.Object, seen driver.Observation) (drifted []string, _ error) {
	last, _ := s.objects.Names.Seen(openstack.Servers, object.ID)
	entries := object.Inputs.Get("networks")
	unplugged := openstack.Judgeable(entries) && listsNICs(entries) && s.seemsUnplugged(last.Body, seen, entries)
	groups := s.doubtfulGroups(ctx, last.Body, object.Inputs)
	if !unplugged && groups.Len() == 0 {
		return nil, nil
	}
	attached, err := s.interfaces.Attached(ctx, object.ID)
	if err != nil {
		return nil, err
	}
	if unplugged && s.lacksNIC(ctx, entries, attached) {
		drifted = append(drifted, "networks")
	}
	guarded, _ := s.guardedPorts(ctx, object, attached) // none where a name leads nowhere
	if slices.ContainsFunc(guarded, func(port value.Value) bool { return !openstack.ContainsAll(port.Get(securityGroups), groups) }) {
		drifted = append(drifted, securityGroups)
	}
	return drifted, nil
}

// seemsUnplugged makes no request. It counts NICs, in all and on each network that an entry names.
func (s *Server) seemsUnplugged(server value.Value, seen driver.Observation, entries value.Value) bool {
	// Without MAC addresses, all that a network has counts as one NIC.
	nicsOn := func(addresses value.Value) int {
		macs := map[string]bool{}
		for _, address := range addresses.Items() {
			macs[address.Get("OS-EXT-IPS-MAC:mac_addr").Text()] = true
		}
		return len(macs)
	}
	spare, wantedOn := 0, map[string]int{}
	for _, addresses := range server.Get("addresses").Items() {
		spare += nicsOn(addresses)
	}
	for _, entry := range entries.Items() {
		port, _ := s.objects.Names.Seen(openstack.Ports, entry.Get("port").Text())
		device, portShown := port.Body.Lookup("device_id")
		if portShown && device.Text() != seen.ID {
			return true
		}
		if !portShown || port.Body.Get("fixed_ips").Len() > 0 {
			spare--
		}
		if name := s.networkNameOf(entry); name != "" {
			wantedOn[name]++
		}
	}
	for name, wanted := range wantedOn {
		// Nova may still show a network under a name that it has had.
		shown, named := server.Get("addresses").Lookup(name)
		if named && nicsOn(shown) < wanted || !named && seen.Attributes.Get("networks").Get(name).Len() < wanted {
			return true
		}
	}
	return spare < 0
}

// networkNameOf returns the name of an entry's network, or "" if that would take a request.
func (s *Server) networkNameOf(entry value.Value) string {
	if schema.IsSet(entry.Get("port")) {
		return ""
	}
	subnet, _ := s.objects.Names.Seen(openstack.Subnets, entry.Get("subnet").Text())
	given := cmp.Or(entry.Get("network").Text(), subnet.Body.Get("network_id").Text())
	if network, isID := s.objects.Names.Seen(openstack.Networks, given); isID {
		return network.Name
	}
	return given
}

// lacksNIC takes a name that no longer leads to one object for no proof.
func (s *Server) lacksNIC(ctx context.Context, entries value.Value, attached []value.Value) bool {
	wanted, err := s.resolveNICs(ctx, entries)
	free := slices.Clone(attached)
	return err == nil && slices.ContainsFunc(mostSpecificFirst(wanted), func(n *nic) bool { return take(&free, n.suits).IsNull() })
}

// doubtfulGroups returns the ids of the wanted security groups that some NIC may
// lack. Nova shows only their names, once for each NIC that has them.
func (s *Server) doubtfulGroups(ctx context.Context, server, inputs value.Value) value.Value {
	wanted, entries := inputs.Get(securityGroups), inputs.Get("networks")
	if s.vendor != nil || !openstack.Judgeable(wanted) || entries.HasUnknown() {
		return value.Null
	}
	nics, shown := max(entries.Len(), 1), map[string]int{}
	for _, entry := range entries.Items() {
		if isUnguarded(entry.Get("port_extra_properties")) || entry.Get("allocate_network").Text() == "none" {
			nics--
		}
	}
	for _, group := range server.Get(securityGroups).Items() {
		shown[group.Get("name").Text()]++
	}
	var ids []value.Value
	for _, given := range schema.Select(wanted, "") {
		if shown[given.Text()] >= nics {
			continue
		}
		if group, err := s.objects.Names.Find(ctx, openstack.SecurityGroups, given); err == nil && shown[group.Name] < nics {
			ids = append(ids, value.String(group.ID))
		}
	}
	return value.List(ids...)
}
