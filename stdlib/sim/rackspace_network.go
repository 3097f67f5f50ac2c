package sim

import (
	"net/http"
	"net/netip"
	"slices"
	"unicode/utf8"
)

// The ids of the networks that Rackspace gives every account.
const (
	PublicNet  = "00000000-0000-0000-0000-000000000000"
	ServiceNet = "11111111-1111-1111-1111-111111111111"
)

// cloudNetworkRoutes are Rackspace's extensions of Nova, over the same rows as Neutron.
func cloudNetworkRoutes() routes {
	return routes{
		"GET /os-networksv2":         listCloudNetworks,
		"POST /os-networksv2":        createCloudNetwork,
		"GET /os-networksv2/{id}":    showCloudNetwork,
		"DELETE /os-networksv2/{id}": deleteCloudNetwork,

		"GET /servers/{id}/os-virtual-interfacesv2":           withServer(listVirtualInterfaces),
		"POST /servers/{id}/os-virtual-interfacesv2":          withServer(addVirtualInterface),
		"DELETE /servers/{id}/os-virtual-interfacesv2/{port}": withServer(detachInterface),
	}
}

func (r *region) cloudNetworkView(n *network) object {
	view := object{"id": n.ID, "label": n.Name}
	if !n.Shared && len(n.Subnets) > 0 {
		view["cidr"] = r.subnets.get(n.Subnets[0]).CIDR
	}
	return view
}

func listCloudNetworks(c *call) (reply, *problem) {
	var views []object
	for _, n := range c.networks.all() {
		views = append(views, c.cloudNetworkView(n))
	}
	return ok(object{"networks": views})
}

// cloudNetwork finds an isolated network. PublicNet and ServiceNet are listed but cannot be read.
func (c *call) cloudNetwork() (*network, *problem) {
	if n := c.networks.get(c.request.PathValue("id")); n != nil && !n.Shared {
		return n, nil
	}
	return nil, notFound("Network not found")
}

func showCloudNetwork(c *call) (reply, *problem) {
	n, p := c.cloudNetwork()
	if p != nil {
		return reply{}, p
	}
	return ok(object{"network": c.cloudNetworkView(n)})
}

func createCloudNetwork(c *call) (reply, *problem) {
	var given struct{ Label, CIDR string }
	if p := c.decode("network", &given); p != nil {
		return reply{}, p
	}
	cidr, err := netip.ParsePrefix(given.CIDR)
	switch length := utf8.RuneCountInString(given.Label); {
	case length < 3 || length > 64:
		return reply{}, badRequest("Network label must be 3 to 64 characters long")
	case err != nil:
		return reply{}, badRequest("CIDR is malformed")
	case cidr.Addr().BitLen()-cidr.Bits() < 2:
		return reply{}, badRequest("Requested network does not contain enough (2+) usable hosts")
	case c.exceeds(Networks, 1):
		return reply{}, badRequest("Quota exceeded, too many networks.")
	}
	m := c.newCommon()
	m.Name = given.Label
	n := c.addNetwork(m)
	c.addPlainSubnet(n, c.newCommon(), cidr.Masked())
	return ok(object{"network": c.cloudNetworkView(n)})
}

func deleteCloudNetwork(c *call) (reply, *problem) {
	n, p := c.cloudNetwork()
	if p != nil {
		return reply{}, p
	}
	if c.removeNetwork(n) != nil {
		return reply{}, forbidden("Network %s has active ports, cannot delete", n.ID)
	}
	return reply{http.StatusAccepted, "202 Accepted\n\nThe request is accepted for processing.\n\n   "}, nil
}

// checkRequiredNetworks holds RackConnect and Managed accounts to both of Rackspace's networks.
func (r *region) checkRequiredNetworks(wanted []wantedNIC) *problem {
	if !r.rackspace || !r.config.Managed && r.config.RackConnect == "" {
		return nil
	}
	for _, id := range []string{PublicNet, ServiceNet} {
		if !slices.ContainsFunc(wanted, func(want wantedNIC) bool { return want.Network == id }) {
			return badRequest("Networks (%s) required but missing", id)
		}
	}
	return nil
}

func (r *region) virtualInterfaces(ports ...*port) (reply, *problem) {
	views := []object{}
	for _, p := range ports {
		var addresses []object
		for _, ip := range p.FixedIPs {
			addresses = append(addresses, object{"address": ip.Address, "network_id": p.NetworkID, "network_label": r.networks.get(p.NetworkID).Name})
		}
		views = append(views, object{"id": p.ID, "mac_address": p.MAC, "ip_addresses": addresses})
	}
	return ok(object{"virtual_interfaces": views})
}

func listVirtualInterfaces(c *call, s *server) (reply, *problem) {
	return c.virtualInterfaces(c.visiblePorts(s)...)
}

func addVirtualInterface(c *call, s *server) (reply, *problem) {
	var given struct {
		Network string `json:"network_id"`
	}
	if p := c.decode("virtual_interface", &given); p != nil {
		return reply{}, p
	}
	attached, p := c.attach(s, wantedNIC{Network: given.Network})
	if p != nil {
		return reply{}, p
	}
	return c.virtualInterfaces(attached)
}
