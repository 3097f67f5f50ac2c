package sim

import (
	"maps"
	"slices"
	"strings"
)

type network struct {
	common
	AdminStateUp bool     `json:"admin_state_up"`
	Status       string   `json:"status"`
	MTU          int      `json:"mtu"`
	Subnets      []string `json:"subnets"`
	Shared       bool     `json:"shared"`
	External     bool     `json:"router:external"`
	PortSecurity bool     `json:"port_security_enabled"`
	ZoneHints    []string `json:"availability_zone_hints"`

	// ports holds the ids of the network's ports, by MAC address.
	ports map[string]string
}

func defaultNetwork() network {
	return network{AdminStateUp: true, Status: statusActive, MTU: 1450, Subnets: []string{}, PortSecurity: true, ZoneHints: []string{}}
}

func networkCollection(r *region) collection[network, *network] {
	return collection[network, *network]{
		singular: "network", title: "Network", table: &r.networks, defaults: defaultNetwork(),
		mutable:  []string{"admin_state_up", "mtu", "port_security_enabled"},
		fixed:    []string{"availability_zone_hints"},
		reserved: []string{"shared", "router:external", "provider:network_type", "provider:physical_network", "provider:segmentation_id"},
		shown:    func(n *network) bool { return n.Shared || n.External },
		add: func(n *network, _ attributes) *problem {
			p := r.checkNetwork(n)
			if p == nil {
				r.networks.put(n.ID, n)
			}
			return p
		},
		update: func(n, next *network, _ attributes) *problem {
			next.ports = n.ports
			return r.checkNetwork(next)
		},
		remove: r.removeNetwork,
	}
}

func (r *region) checkNetwork(n *network) *problem {
	switch limit := defaultNetwork().MTU; {
	case r.rackspace && len(n.Name) > 40:
		return errInput("'%s' exceeds maximum length of 40", n.Name)
	case n.MTU > limit:
		return errInput("Requested MTU is too big, maximum is %d", limit)
	}
	return nil
}

// removeNetwork takes the network's subnets with it.
func (r *region) removeNetwork(n *network) *problem {
	if len(n.ports) > 0 {
		return conflict("Unable to complete operation on network %s. There are one or more ports still in use on the network, id for these ports is: %s.",
			n.ID, strings.Join(slices.Sorted(maps.Values(n.ports)), ",")).as("NetworkInUse")
	}
	for _, id := range n.Subnets {
		r.subnets.remove(id)
	}
	r.networks.remove(n.ID)
	return nil
}
