package sim

import (
	"cmp"
	"net/http"
	"slices"
)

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

func showInterface(c *call, s *server) (reply, *problem) {
	id := c.request.PathValue("port")
	if p := c.ports.get(id); p != nil && p.DeviceID == s.ID {
		return ok(object{"interfaceAttachment": interfaceView(p)})
	}
	return reply{}, notFound("Port %s is not attached", id)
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
		return reply{}, refuse(http.StatusInternalServerError, "Unexpected API Error.")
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

// detachInterface accepts a port that is not attached, as Nova does.
func detachInterface(c *call, s *server) (reply, *problem) {
	if p := c.ready(s, "detach_interface", statusActive, statusShutoff); p != nil {
		return reply{}, p
	}
	for i, n := range s.NICs {
		if n.Port == c.request.PathValue("port") && n.DetachDue.IsZero() {
			s.NICs[i].DetachDue = c.now.Add(c.config.PortLinger)
			c.saveServer(s)
			c.awaitDetach(s, s.NICs[i])
		}
	}
	return reply{status: byDialect(c.Cloud, http.StatusAccepted, http.StatusOK)}, nil
}

func (r *region) awaitDetach(s *server, n nic) {
	r.schedule(n.DetachDue, func() {
		if i := slices.Index(s.NICs, n); i >= 0 {
			r.unplug(n)
			s.NICs = slices.Delete(s.NICs, i, i+1)
			r.saveServer(s)
		}
	})
}
