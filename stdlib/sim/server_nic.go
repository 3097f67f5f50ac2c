package sim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
)

// nic ties a port to a server. A port that Nova made goes with the server; one
// that was passed in outlives it.
type nic struct {
	Port       string
	MadeByNova bool
}

// wantedNIC is an entry of a create's networks.
type wantedNIC struct {
	Network string     `json:"uuid"`
	Port    string     `json:"port"`
	FixedIP netip.Addr `json:"fixed_ip"`
}

// wantedNICs checks a create's networks, or chooses them if it has none.
func (c *call) wantedNICs(raw json.RawMessage) ([]wantedNIC, *problem) {
	var wanted []wantedNIC
	var p *problem
	switch word := string(raw); {
	case c.minor >= 37 && raw == nil:
		return nil, badRequest("Invalid input for field/attribute server. 'networks' is a required property")
	case c.minor >= 37 && word == `"none"`:
		return nil, nil
	case raw != nil && (c.minor < 37 || word != `"auto"`):
		p = unmarshal("networks", raw, &wanted)
	}
	if p == nil && len(wanted) == 0 {
		wanted, p = c.defaultNICs()
	}
	newPorts := 0
	for i, want := range wanted {
		p = cmp.Or(p, c.checkNIC(want))
		if want.Port == "" {
			newPorts++
		} else if slices.Contains(wanted[:i], want) {
			p = cmp.Or(p, badRequest("Port ID '%s' is specified multiple times", want.Port))
		}
	}
	if c.exceeds(Ports, newPorts) {
		p = cmp.Or(p, c.overQuota("Maximum number of ports exceeded"))
	}
	return wanted, cmp.Or(p, c.checkRequiredNetworks(wanted))
}

func (r *region) defaultNICs() ([]wantedNIC, *problem) {
	if r.rackspace {
		return []wantedNIC{{Network: PublicNet}, {Network: ServiceNet}}, nil
	}
	var wanted []wantedNIC
	for id, n := range r.networks.all() {
		if n.ProjectID != r.project {
			continue
		}
		if wanted = append(wanted, wantedNIC{Network: id}); len(wanted) > 1 {
			return nil, conflict("Multiple possible networks found, use a Network ID to be more specific.")
		}
	}
	return wanted, nil
}

func (r *region) checkNIC(want wantedNIC) *problem {
	if want.Port != "" {
		switch p := r.ports.get(want.Port); {
		case want.FixedIP.IsValid():
			return badRequest("Specified Fixed IP '%s' cannot be used with port '%s': the two cannot be specified together.", want.FixedIP, want.Port)
		case p == nil:
			return badRequest("Port id %s could not be found.", want.Port)
		case p.DeviceID != "":
			return conflict("Port %s is still in use.", p.ID)
		case len(p.FixedIPs) == 0:
			return badRequest("Port %s requires a FixedIP in order to be used.", p.ID)
		}
		return nil
	}
	switch n := r.networks.get(want.Network); {
	case !isUUID(want.Network):
		return badRequest("Bad networks format: network uuid is not in proper format (%s)", want.Network)
	case n == nil:
		return badRequest("Network %s could not be found.", want.Network)
	case len(n.Subnets) == 0:
		return badRequest("Network %s requires a subnet in order to boot instances on.", n.ID)
	default:
		if s := r.subnetHolding(n, want.FixedIP); s != nil && s.taken[want.FixedIP] != nil {
			return badRequest("Fixed IP address %s is already in use on instance %s.", want.FixedIP, s.taken[want.FixedIP].DeviceID)
		}
	}
	return nil
}

// plug gives the server a NIC that checkNIC has passed. Security groups go only on a new port.
func (r *region) plug(s *server, want wantedNIC, groups []string) (*port, *problem) {
	p := r.ports.get(want.Port)
	if p == nil {
		p = &port{common: r.newCommon(), NetworkID: want.Network, AdminStateUp: true, SecurityGroups: groups}
		if want.FixedIP.IsValid() {
			p.FixedIPs = []fixedIP{{Address: want.FixedIP}}
		}
		if refusal := r.addPort(p, nil); refusal != nil {
			return nil, refusal
		}
	}
	r.bind(p, s.ID, "compute:"+zone, statusActive)
	s.NICs = append(s.NICs, nic{Port: p.ID, MadeByNova: want.Port == ""})
	return p, nil
}

func (r *region) bind(p *port, device, owner, status string) {
	p.DeviceID, p.DeviceOwner, p.Status = device, owner, status
	p.revise(r.now)
	r.ports.put(p.ID, p)
}

func (r *region) unplug(n nic) {
	switch p := r.ports.get(n.Port); {
	case p == nil:
	case n.MadeByNova:
		r.removePort(p)
	default:
		r.bind(p, "", "", portDown)
	}
}

func (r *region) unplugAll(s *server) {
	for _, n := range s.NICs {
		r.unplug(n)
	}
	s.NICs = nil
}

// portsOf skips a port that was deleted from under the server.
func (r *region) portsOf(s *server) []*port {
	var ports []*port
	for _, n := range s.NICs {
		if p := r.ports.get(n.Port); p != nil {
			ports = append(ports, p)
		}
	}
	return ports
}

func interfaceRoutes() routes {
	return routes{
		"GET /servers/{id}/os-interface":           withServer(listInterfaces),
		"POST /servers/{id}/os-interface":          withServer(attachInterface),
		"GET /servers/{id}/os-interface/{port}":    withServer(showInterface),
		"DELETE /servers/{id}/os-interface/{port}": withServer(detachInterface),
	}
}

func interfaceView(p *port) object {
	return object{"net_id": p.NetworkID, "port_id": p.ID, "mac_addr": p.MAC, "port_state": p.Status, "fixed_ips": p.FixedIPs}
}

// listInterfaces is in no useful order, as in Nova.
func listInterfaces(c *call, s *server) (reply, *problem) {
	views := []object{}
	for _, p := range slices.Backward(c.visiblePorts(s)) {
		views = append(views, interfaceView(p))
	}
	return ok(object{"interfaceAttachments": views})
}

func (c *call) attachedPort(s *server) (*port, *problem) {
	id := c.request.PathValue("port")
	if p := c.ports.get(id); p != nil && p.DeviceID == s.ID {
		return p, nil
	}
	return nil, notFound("Port %s is not attached", id)
}

func showInterface(c *call, s *server) (reply, *problem) {
	attached, p := c.attachedPort(s)
	if p != nil {
		return reply{}, p
	}
	return ok(object{"interfaceAttachment": interfaceView(attached)})
}

func attachInterface(c *call, s *server) (reply, *problem) {
	var given struct {
		Network  string    `json:"net_id"`
		Port     string    `json:"port_id"`
		FixedIPs []fixedIP `json:"fixed_ips"`
	}
	if p := c.decodeFields("interfaceAttachment", map[string]span{"net_id": {}, "port_id": {}, "fixed_ips": {}, "tag": {since: 49}}, &given); p != nil {
		return reply{}, p
	}
	want := wantedNIC{Network: given.Network, Port: given.Port}
	if len(given.FixedIPs) > 0 {
		want.FixedIP = given.FixedIPs[0].Address
	}
	switch {
	case want.Network != "" && want.Port != "":
		return reply{}, badRequest("Must not input both network_id and port_id")
	case want.Port != "" && c.ports.get(want.Port) == nil:
		return reply{}, notFound("Port id %s could not be found.", want.Port)
	case want.Network != "" && c.networks.get(want.Network) == nil:
		return reply{}, notFound("Network %s could not be found.", want.Network)
	}
	attached, p := c.attach(s, want)
	if p != nil {
		return reply{}, p
	}
	return ok(object{"interfaceAttachment": interfaceView(attached)})
}

func (c *call) attach(s *server, want wantedNIC) (*port, *problem) {
	if p := cmp.Or(c.ready(s, "attach_interface", statusActive, statusShutoff), c.checkNIC(want)); p != nil {
		return nil, p
	}
	attached, p := c.plug(s, want, nil)
	if p != nil {
		return nil, badRequest("%s", p.message)
	}
	c.saveServer(s)
	return attached, nil
}

func detachInterface(c *call, s *server) (reply, *problem) {
	attached, p := c.attachedPort(s)
	if p = cmp.Or(c.ready(s, "detach_interface", statusActive, statusShutoff), p); p != nil {
		return reply{}, p
	}
	if i := slices.IndexFunc(s.NICs, func(n nic) bool { return n.Port == attached.ID }); i >= 0 {
		c.unplug(s.NICs[i])
		s.NICs = slices.Delete(s.NICs, i, i+1)
		c.saveServer(s)
	}
	return reply{status: byDialect(c.Cloud, http.StatusAccepted, http.StatusOK)}, nil
}
