package cloud_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

const routedPort = `
resource net: OS::Neutron::Net {}
resource routed: OS::Neutron::Subnet { network = net.id, cidr = "10.9.0.0/24" }
resource unrouted: OS::Neutron::Subnet { network = net.id, cidr = "10.8.0.0/24" }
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
	for name, joined := range map[string]string{
		"port_id": `resource f: OS::Neutron::FloatingIP { floating_network = "public", port_id = port.id }`,
		"association": `resource f: OS::Neutron::FloatingIP { floating_network = "public" }
resource both: OS::Neutron::FloatingIPAssociation { floatingip_id = f.id, port_id = port.id }`,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSubject(t, 0)
				defer time.Sleep(time.Hour)
				with := func(addresses ...string) string {
					entries := ""
					for _, address := range addresses {
						entries += fmt.Sprintf("{ ip_address = %q },", address)
					}
					return fmt.Sprintf(routedPort, entries) + joined
				}
				deploy := func(want string, addresses ...string) {
					t.Helper()
					s.goodRun(with(addresses...))
					if got, left := s.floatingTarget(), s.goodRun(with(addresses...)).Changes(); got != want || len(left) > 0 {
						t.Errorf("on a port with %v it points at %s, and %d changes are left", addresses, got, len(left))
					}
				}
				rollBack := func(template string) {
					t.Helper()
					if _, err := s.process(t.Context(), nil, template, true); err == nil {
						t.Fatal("the deploy was meant to fail")
					}
				}
				deploy("10.9.0.11", "10.9.0.11")
				deploy("10.9.0.12", "10.9.0.12")
				deploy("10.9.0.12", "10.9.0.13", "10.9.0.12")
				deploy("10.9.0.13", "10.9.0.13")

				// A rollback moves the port alone. What that leaves is drift.
				rollBack(with("10.9.0.14") + `
resource bad: OS::Neutron::Port { network = net.id, name = f.fixed_ip_address, fixed_ips = [{ ip_address = "10.9.0.1" }] }`)
				if got := s.floatingTarget(); got != "10.9.0.14" {
					t.Errorf("before the repair it points at %s", got)
				}
				deploy("10.9.0.13", "10.9.0.13")

				rollBack(with("10.8.0.11"))
				for _, op := range s.goodRun(with("10.9.0.13")).Changes() {
					if op.Address.String() == "port" {
						t.Error("a floating IP that could not move kept its port from being rolled back")
					}
				}
			})
		})
	}
}
