package sim

import (
	"cmp"
	"time"
)

// The metadata that Rackspace writes to a server once it is ACTIVE.
const (
	serviceLevelKey = "rax_service_level_automation"
	rackConnectKey  = "rackconnect_automation_status"
)

func (r *region) startAutomation(s *server) {
	r.setAccessAddresses(s)
	if r.config.ServiceLevel != Never {
		s.Metadata[serviceLevelKey] = "In Progress"
	}
	if r.config.RackConnect != "" {
		s.Metadata[rackConnectKey] = "DEPLOYING"
	}
	s.AutomationDue = r.now.Add(r.config.AutomationTime)
	r.awaitAutomation(s)
}

func (r *region) awaitAutomation(s *server) {
	r.schedule(s.AutomationDue, func() {
		if s.AutomationDue = (time.Time{}); s.Status != statusDeleted {
			r.finishAutomation(s)
		}
	})
}

func (r *region) finishAutomation(s *server) {
	if r.config.ServiceLevel != Never {
		s.Metadata[serviceLevelKey] = cmp.Or(r.config.ServiceLevel, "Complete")
	}
	if r.config.RackConnect != "" {
		s.Metadata[rackConnectKey] = r.config.RackConnect
	}
	switch r.config.RackConnect {
	case "UNPROCESSABLE":
		s.Metadata["rackconnect_unprocessable_reason"] = "The server's image is not supported."
	case "DEPLOYED":
		r.changePublicAddress(s)
	}
	r.saveServer(s)
}

func (r *region) changePublicAddress(s *server) {
	for _, p := range r.portsOf(s) {
		if p.NetworkID != PublicNet {
			continue
		}
		if addresses, refusal := r.anyAddresses(r.networks.get(PublicNet)); refusal == nil {
			r.disclaim(p)
			p.FixedIPs = addresses
			r.claim(p)
			r.ports.put(p.ID, p)
		}
	}
	r.setAccessAddresses(s)
}

func (r *region) setAccessAddresses(s *server) {
	for _, p := range r.portsOf(s) {
		for _, ip := range p.FixedIPs {
			switch {
			case p.NetworkID != PublicNet:
			case ip.Address.Is4():
				s.AccessIPv4 = ip.Address.String()
			default:
				s.AccessIPv6 = ip.Address.String()
			}
		}
	}
}
