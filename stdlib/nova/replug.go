package nova

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// replug makes a change of networks. A NIC that suits an entry stays, and so
// does one that the template never had. Each new NIC is made as a port first, so
// that a second try knows it, and it gets the server's security groups.
func (u *update) replug(ctx context.Context) error {
	change, changed := openstack.Changed(u.changes, "networks")
	if !changed {
		return nil
	}
	attached, err := u.interfaces.Attached(ctx, u.object.ID)
	if err != nil {
		return err
	}
	if listsNICs(change.Prior) && listsNICs(change.Sent()) {
		change.Prior = change.Sent()
	}
	held, chosen := u.heldNICs(ctx, change.Prior, attached)
	wanted, unchanged, err := u.wantedNICs(ctx, chosen)
	if err != nil || unchanged {
		return err
	}
	missing, surplus := u.compareNICs(wanted, held, attached)
	for _, n := range missing {
		if u.vendor != nil {
			if err := u.vendor.Attachable(n.entry()); err != nil {
				return err
			}
		}
	}
	// A second try could not tell which floating IP a detached port had, so these go first.
	if err := u.freeFloatingIPs(ctx, wanted, held); err != nil {
		return err
	}
	if err := u.detach(ctx, surplus); err != nil {
		return err
	}
	if err := u.attach(ctx, wanted, missing); err != nil {
		return err
	}
	return u.float(ctx, wanted)
}

// listsNICs reports whether entries name their NICs, and leave no choice to the cloud.
func listsNICs(entries value.Value) bool {
	how, err := allocation(entries)
	return entries.Kind() == value.ListKind && how == "" && err == nil
}

// heldNICs returns the prior entries that are attached, each with its port, and
// whether it was the cloud that chose them.
func (u *update) heldNICs(ctx context.Context, prior value.Value, attached []value.Value) (held []nic, chosen bool) {
	prior = u.withDefaults(openstack.Wrap("networks", prior)).Get("networks")
	how, _ := allocation(prior) // it was applied, so it is sound
	if how != "" || prior.Kind() != value.ListKind {
		// The cloud chose them, or they are secret: any NIC may be the template's.
		if how != "none" {
			for _, port := range attached {
				held = append(held, nic{port: port.Get("id"), network: port.Get("network_id")})
			}
		}
		return held, how == "auto"
	}
	for _, entry := range prior.Items() {
		n, err := u.resolveNIC(ctx, entry)
		if err != nil && needsOwnPort(entry) {
			continue // its port is known by its description
		} else if err != nil {
			// It is secret, or its name has changed: it is whichever NIC the others leave.
			n = nic{tag: n.tag}
		}
		held = append(held, n)
	}
	giveKeys(held)
	free := slices.Clone(attached)
	for _, n := range mostSpecificFirst(held) {
		// Of the ports that suit it, the one made for it is the one, and then one that Nova made.
		port := take(&free, func(port value.Value) bool { return isMadeFor(u.object, port, *n) })
		if vague := !n.network.IsNull() && n.fixedIP.IsNull(); port.IsNull() {
			port = take(&free, func(port value.Value) bool {
				return n.suits(port) && !isOwnPort(u.object, port) && (!vague || isNovas(port))
			})
		}
		n.port = port
	}
	return slices.DeleteFunc(held, func(n nic) bool { return n.port.IsNull() }), false
}

// wantedNICs makes the cloud's choice for it, if need be, so that nothing is
// detached before it is known that there is one.
func (u *update) wantedNICs(ctx context.Context, wereChosen bool) (_ []nic, unchanged bool, _ error) {
	entries := u.withDefaults(u.object.Inputs).Get("networks")
	switch how, err := allocation(entries); {
	case err != nil || how == "none":
		return nil, false, err
	case how == "auto" && wereChosen:
		return nil, true, nil
	case how == "auto":
		networks, err := openstack.Collection{Session: u.objects.Session, Kind: openstack.Networks}.All(ctx, 0)
		networks = slices.DeleteFunc(networks, func(network value.Value) bool {
			return !network.Get("shared").Bool() && network.Get("tenant_id").Text() != u.objects.Target.ProjectID
		})
		if len(networks) != 1 {
			return nil, false, cmp.Or(err, errors.New("there is not exactly one network to choose for the server; list its NICs in networks"))
		}
		entries = value.List(openstack.Wrap("network", networks[0].Get("id")))
	}
	nics, err := u.resolveNICs(ctx, entries)
	return nics, false, err
}

// compareNICs gives each wanted NIC the attached port that serves for it, if
// any. It returns those that have none, and the template's ports that are left over.
func (u *update) compareNICs(wanted, held []nic, attached []value.Value) (missing []*nic, surplus []value.Value) {
	before := map[string]nic{}
	for _, n := range held {
		before[n.port.Text()] = n
	}
	free, served := slices.Clone(attached), map[*nic]bool{}
	for _, n := range mostSpecificFirst(wanted) {
		port := take(&free, func(port value.Value) bool {
			if isOwnPort(u.object, port) {
				return n.port.IsNull() && isMadeFor(u.object, port, *n)
			}
			old, wasHeld := before[port.Get("id").Text()]
			if !n.suits(port) || wasHeld && !value.Equal(old.tag, n.tag) {
				return false
			}
			// What Nova made serves an entry that names no port. On a vendor's cloud, all are such.
			return !n.port.IsNull() || u.vendor != nil || wasHeld && !old.network.IsNull() && n.extra.IsNull()
		})
		if served[n] = !port.IsNull(); served[n] {
			n.port = port
		}
	}
	for i := range wanted {
		if !served[&wanted[i]] {
			missing = append(missing, &wanted[i])
		}
	}
	return missing, slices.DeleteFunc(free, func(port value.Value) bool {
		_, wasHeld := before[port.Get("id").Text()]
		return !wasHeld && !isOwnPort(u.object, port)
	})
}

// isNovas tells a port that Nova made from one that someone made and attached.
func isNovas(port value.Value) bool {
	return port.Get("name").Text()+port.Get("description").Text() == ""
}

// suits reports whether a port is all that the NIC says of it.
func (n *nic) suits(port value.Value) bool {
	has := func(path string, wanted value.Value) bool {
		if address, err := netip.ParseAddr(wanted.Text()); err == nil {
			wanted = value.String(address.String())
		}
		return wanted.IsNull() || openstack.Contains(value.List(schema.Select(port, path)...), wanted)
	}
	return has("id", n.port) && has("network_id", n.network) && has("fixed_ips.subnet_id", n.subnet) && has("fixed_ips.ip_address", n.fixedIP)
}

// mostSpecificFirst keeps an entry that any port would suit from taking the only one that suits another.
func mostSpecificFirst(nics []nic) []*nic {
	vagueness := func(n *nic) int {
		return slices.IndexFunc([]value.Value{n.port, n.fixedIP, n.subnet, n.network, value.Bool(true)}, schema.IsSet)
	}
	order := make([]*nic, len(nics))
	for i := range nics {
		order[i] = &nics[i]
	}
	slices.SortStableFunc(order, func(a, b *nic) int { return vagueness(a) - vagueness(b) })
	return order
}

// take removes the first port that fits, and returns its id, or null.
func take(ports *[]value.Value, fits func(value.Value) bool) value.Value {
	i := slices.IndexFunc(*ports, fits)
	if i < 0 {
		return value.Null
	}
	id := (*ports)[i].Get("id")
	*ports = slices.Delete(*ports, i, i+1)
	return id
}

// detach returns once the ports are off the server, so that their addresses are free.
func (u *update) detach(ctx context.Context, ports []value.Value) error {
	if len(ports) == 0 {
		return nil
	}
	for _, port := range ports {
		if err := u.interfaces.Detach(ctx, u.object.ID, port.Get("id").Text()); err != nil && !rest.IsGone(err) {
			return err
		}
	}
	var failure error
	_, err := u.wait(ctx, func(driver.Observation) bool {
		var attached []value.Value
		attached, failure = u.interfaces.Attached(ctx, u.object.ID)
		ids := value.List(schema.Select(value.List(attached...), "id")...)
		return failure != nil || !slices.ContainsFunc(ports, func(port value.Value) bool { return openstack.Contains(ids, port.Get("id")) })
	})
	return cmp.Or(err, failure)
}

// attach first deletes the own ports that are no longer wanted, since a new one may need an address of theirs.
func (u *update) attach(ctx context.Context, wanted []nic, missing []*nic) error {
	if u.vendor == nil {
		if err := u.removeOwnPorts(ctx, u.object, wanted); err != nil {
			return err
		}
		portless := slices.DeleteFunc(slices.Clone(missing), func(n *nic) bool { return !n.port.IsNull() })
		if err := u.providePorts(ctx, u.object, portless); err != nil {
			return err
		}
	}
	for _, n := range missing {
		if err := u.interfaces.Attach(ctx, u.object.ID, n.entry()); err != nil {
			return err
		}
	}
	return nil
}
