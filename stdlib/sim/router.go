package sim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
)

const routerInterface = "network:router_interface"

type router struct {
	common
	AdminStateUp bool        `json:"admin_state_up"`
	Status       string      `json:"status"`
	Gateway      *gateway    `json:"external_gateway_info"`
	Routes       []hostRoute `json:"routes"`
	ZoneHints    []string    `json:"availability_zone_hints"`
}

type gateway struct {
	NetworkID string    `json:"network_id"`
	SNAT      bool      `json:"enable_snat"`
	FixedIPs  []fixedIP `json:"external_fixed_ips"`
}

func newRouter(m common) *router {
	return &router{common: m, AdminStateUp: true, Status: statusActive, Routes: []hostRoute{}, ZoneHints: []string{}}
}

func routerRoutes(r *region) routes {
	k := collection[router, *router]{
		singular: "router", title: "Router", table: &r.routers, defaults: *newRouter(common{}),
		mutable:  []string{"admin_state_up", "external_gateway_info", "routes"},
		fixed:    []string{"availability_zone_hints"},
		reserved: []string{"distributed", "ha"},
		add: func(x *router, given attributes) *problem {
			p := r.moveGateway(newRouter(x.common), x, given)
			if p == nil {
				r.routers.put(x.ID, x)
			}
			return p
		},
		update: r.moveGateway,
		remove: r.removeRouter,
	}
	all := k.routes()
	all["PUT /routers/{id}/add_router_interface"] = k.withRow(interfaceAction(r.addInterface))
	all["PUT /routers/{id}/remove_router_interface"] = k.withRow(interfaceAction(r.removeInterface))
	return all
}

// moveGateway gives next the gateway that it asks for, in place of that of x.
func (r *region) moveGateway(x, next *router, given attributes) *problem {
	if given["external_gateway_info"] == nil {
		return nil
	}
	var asked attributes
	_ = json.Unmarshal(given["external_gateway_info"], &asked) // overlay has read it as a gateway
	for _, reserved := range []string{"enable_snat", "external_fixed_ips"} {
		if asked[reserved] != nil {
			return errPolicy("create_router:external_gateway_info:" + reserved)
		}
	}
	wanted := cmp.Or(next.Gateway, &gateway{}).NetworkID
	if x.Gateway != nil && x.Gateway.NetworkID == wanted {
		next.Gateway = x.Gateway
		return nil
	}
	if r.floatingIPs.find(func(f *floatingIP) bool { return textOf(f.RouterID) == x.ID }) != nil && x.Gateway != nil {
		return conflict("Gateway cannot be updated for router %s, since a gateway to external network %s is required by one or more floating IPs.",
			x.ID, x.Gateway.NetworkID).as("RouterExternalGatewayInUseByFloatingIp")
	}
	if next.Gateway = nil; wanted != "" {
		n, p := r.externalNetwork(wanted, "router")
		if p != nil {
			return p
		}
		next.Gateway = &gateway{NetworkID: n.ID, SNAT: true}
		if next.Gateway.FixedIPs, p = r.anyAddresses(n); p != nil {
			return p
		}
	}
	if x.Gateway != nil {
		r.disclaim(x.gatewayPort())
	}
	if next.Gateway != nil {
		r.claim(next.gatewayPort())
	}
	return nil
}

func (r *region) externalNetwork(id, kind string) (*network, *problem) {
	switch n := r.networks.get(id); {
	case !isUUID(id):
		return nil, badRequest("Invalid input for network_id. Reason: '%s' is not a valid UUID.", id)
	case n == nil:
		return nil, errMissing("Network", id)
	case !n.External:
		return nil, errBad(kind, "Network "+id+" is not a valid external network")
	default:
		return n, nil
	}
}

func errBad(kind, reason string) *problem {
	return badRequest("Bad %s request: %s.", kind, reason).as("BadRequest")
}

func (x *router) gatewayPort() *port {
	return hiddenPort(x.ID, x.Gateway.NetworkID, x.Gateway.FixedIPs...)
}

// hiddenPort holds addresses of an external network. Only an administrator could
// see it, so it is in no table.
func hiddenPort(device, network string, addresses ...fixedIP) *port {
	return &port{common: common{ID: device}, MAC: device, DeviceID: device, NetworkID: network, FixedIPs: addresses}
}

func (r *region) removeRouter(x *router) *problem {
	if len(r.interfacesOf(x)) > 0 {
		return conflict("Router %s still has ports", x.ID).as("RouterInUse")
	}
	if x.Gateway != nil {
		r.disclaim(x.gatewayPort())
	}
	r.routers.remove(x.ID)
	return nil
}

func (r *region) interfacesOf(x *router) (ports []*port) {
	for _, p := range r.ports.all() {
		if p.DeviceID == x.ID && p.DeviceOwner == routerInterface {
			ports = append(ports, p)
		}
	}
	return ports
}

func (p *port) isOn(subnet string) bool {
	return slices.ContainsFunc(p.FixedIPs, func(ip fixedIP) bool { return ip.SubnetID == subnet })
}

// wantedInterface is the body of both actions on a router's interfaces.
type wantedInterface struct {
	Subnet string `json:"subnet_id"`
	Port   string `json:"port_id"`
}

func interfaceAction(act func(*router, wantedInterface) (*port, *problem)) func(*call, *router) (reply, *problem) {
	return func(c *call, x *router) (reply, *problem) {
		var want wantedInterface
		if json.Unmarshal(c.body, &want) != nil || want == (wantedInterface{}) {
			return reply{}, errBad("router", "Either subnet_id or port_id must be specified")
		}
		p, refusal := act(x, want)
		if refusal != nil {
			return reply{}, refusal
		}
		return reply{http.StatusOK, object{
			"id": x.ID, "tenant_id": x.ProjectID, "port_id": p.ID, "network_id": p.NetworkID, "subnet_id": p.FixedIPs[0].SubnetID,
		}}, nil
	}
}

func (r *region) addInterface(x *router, want wantedInterface) (*port, *problem) {
	p, refusal := r.interfacePort(want)
	if refusal != nil {
		return nil, refusal
	}
	s := r.subnets.get(p.FixedIPs[0].SubnetID)
	for _, other := range r.interfacesOf(x) {
		for _, ip := range other.FixedIPs {
			if ip.SubnetID == s.ID {
				return nil, errBad("router", "Router already has a port on subnet "+s.ID)
			}
			if cidr := r.subnets.get(ip.SubnetID).CIDR; cidr.Overlaps(s.CIDR) {
				return nil, errBad("router", "Cidr "+s.CIDR.String()+" of subnet "+s.ID+" overlaps with cidr "+cidr.String()+" of subnet "+ip.SubnetID)
			}
		}
	}
	if want.Port == "" {
		if s.taken[*s.Gateway] != nil {
			return nil, conflict("IP address %s already allocated in subnet %s", s.Gateway, s.ID).as("IpAddressAlreadyAllocated")
		}
		_, _ = p.settleMAC(r.networks.get(s.NetworkID)), r.settlePort(p) // a blank port passes both
		r.claim(p)
	}
	r.bind(p, x.ID, routerInterface, portDown)
	return p, nil
}

// interfacePort returns the port that was named, or a new one with the subnet's gateway address.
func (r *region) interfacePort(want wantedInterface) (*port, *problem) {
	switch p, s := r.ports.get(want.Port), r.subnets.get(want.Subnet); {
	case want.Port != "" && want.Subnet != "":
		return nil, errBad("router", "Cannot specify both subnet-id and port-id")
	case want.Port != "" && p == nil:
		return nil, errMissing("Port", want.Port)
	case p != nil && p.DeviceID != "":
		return nil, conflict("Unable to complete operation on port %s for network %s. Port already has an attached device %s.", p.ID, p.NetworkID, p.DeviceID).as("PortInUse")
	case p != nil && len(p.FixedIPs) == 0:
		return nil, errBad("router", "Router port must have at least one fixed IP")
	case p != nil:
		return p, nil
	case s == nil:
		return nil, errMissing("Subnet", want.Subnet)
	case s.Gateway == nil:
		return nil, errBad("router", "Subnet for router interface must have a gateway IP")
	default:
		return &port{common: r.newCommon(), NetworkID: s.NetworkID, AdminStateUp: true, VNICType: "normal", FixedIPs: []fixedIP{{s.ID, *s.Gateway}}}, nil
	}
}

// removeInterface deletes the port, even one that was passed in.
func (r *region) removeInterface(x *router, want wantedInterface) (*port, *problem) {
	ports := r.interfacesOf(x)
	i := slices.IndexFunc(ports, func(p *port) bool { return p.ID == want.Port || p.isOn(want.Subnet) })
	switch {
	case i < 0 && want.Port != "":
		return nil, notFound("Router %s does not have an interface with id %s", x.ID, want.Port).as("RouterInterfaceNotFound")
	case i < 0:
		return nil, notFound("Router %s has no interface on subnet %s", x.ID, want.Subnet).as("RouterInterfaceNotFoundForSubnet")
	}
	p := ports[i]
	s := r.subnets.get(p.FixedIPs[0].SubnetID)
	if r.floatingIPs.find(func(f *floatingIP) bool { return textOf(f.RouterID) == x.ID && s.CIDR.Contains(*f.FixedAddress) }) != nil {
		return nil, conflict("Router interface for subnet %s on router %s cannot be deleted, as it is required by one or more floating IPs.", s.ID, x.ID).as("RouterInterfaceInUseByFloatingIP")
	}
	r.removePort(p)
	return p, nil
}
