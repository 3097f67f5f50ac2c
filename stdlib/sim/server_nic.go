package sim

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"slices"
	"time"
)

// nic ties a port to a server. A port that Nova made goes with the server; one
// that was passed in outlives it.
type nic struct {
	Port       string
	MadeByNova bool
	// DetachDue is when the detach in hand ends, if there is one.
	DetachDue time.Time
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
