package cloud_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stackc/stackc/stdlib/sim"
)

const routedPort = `
resource net: OS::Neutron::Net {}
resource routed: OS::Neutron::Subnet { network = net.id, cidr = "10.9.0.0/24" }
resource router: OS::Neutron::Router { external_gateway_info = { network = "public" } }
resource link: OS::Neutron::RouterInterface { router = router.id, subnet = routed.id }
resource port: OS::Neutron::Port { network = net.id, fixed_ips = [%s] }
`

// floatingTarget returns the fixed address of the one floating IP.
func (s *subject) floatingTarget() string {
	var listed struct {
		FloatingIPs []struct {
			Address string `json:"fixed_ip_address"`
		}
	}
	if _, reply := s.sim.Do(sim.Network, http.MethodGet, "/floatingips", ""); json.Unmarshal(reply, &listed) != nil || len(listed.FloatingIPs) != 1 {
		s.Fatalf("the floating IPs are %s", reply)
	}
	return listed.FloatingIPs[0].Address
}

func TestAFloatingIPFollowsItsPortsAddress(t *testing.T) {
	const (
		floating   = `resource f: OS::Neutron::FloatingIP { floating_network = "public"`
		associated = floating + "}\nresource both: OS::Neutron::FloatingIPAssociation { floatingip_id = f.id"
		pinned     = ", fixed_ip_address = port.fixed_ips[0].ip_address"
	)
	for name, c := range map[string]struct {
		joined  string
		deploys int
	}{
		"port_id": {floating, 2}, "association": {associated, 2}, "pinned": {floating + pinned, 1}, "pinned association": {associated + pinned, 1},
	} {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, 0, func(s *subject) {
				for _, address := range []string{"10.9.0.11", "10.9.0.12"} {
					template := fmt.Sprintf(routedPort, `{ ip_address = "`+address+`" }`) + c.joined + ", port_id = port.id }"
					for range c.deploys {
						s.goodRun(template)
					}
					if got, left := s.floatingTarget(), s.goodRun(template).Changes(); got != address || len(left) > 0 {
						s.Errorf("on a port with %s it points at %s, and %d changes are left", address, got, len(left))
					}
				}
			})
		})
	}
}
