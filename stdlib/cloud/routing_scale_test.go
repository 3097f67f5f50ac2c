package cloud_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestRemovingAnInterfaceDoesNotReadTheOthers(t *testing.T) {
	// With one port to a page, each port that is read costs a request.
	r, server := simRun(t, sim.Config{PageSize: 1})
	network, router := r.create("OS::Neutron::Net", `{}`), r.create("OS::Neutron::Router", `{}`)
	joined := 0
	removal := func(among int) (requests int) {
		for {
			joined++
			subnet := r.create("OS::Neutron::Subnet", fmt.Sprintf(`{"network": %q, "cidr": "10.9.%d.0/24"}`, network.ID, joined))
			link := r.start(r.object("OS::Neutron::RouterInterface", fmt.Sprintf(`{"router": %q, "subnet": %q}`, router.ID, subnet.ID)))
			if among--; among == 0 {
				before := len(server.Requests())
				must(r.driver(link.Type).Delete(r.Context(), link))
				return len(server.Requests()) - before
			}
		}
	}
	if alone, crowded := removal(1), removal(10); alone == 0 || crowded != alone {
		t.Errorf("removing an interface takes %d requests alone, and %d among ten", alone, crowded)
	}
}

// Each create of a type that has no marker starts with a list, which those that start together share.
func TestAttachmentsShareTheirLists(t *testing.T) {
	const count = 100
	onFakeClock(t, 0, func(s *subject) {
		s.goodRun(fmt.Sprintf(`
group servers: OS::Nova::Server { @count = %d, flavor = "m1.tiny", image = "cirros", networks = [{ allocate_network = "none" }] }
group disks: OS::Cinder::Volume { @count = %[1]d, size = 1 }
group links: OS::Cinder::VolumeAttachment { @count = %[1]d, instance_uuid = servers[index].id, volume_id = disks[index].id }
`, count))
		attached, lists := s.sim.Count(http.MethodPost, "/os-volume_attachments$"), s.sim.Count(http.MethodGet, "/volumes/detail$")
		if attached != count || lists > count/5 {
			s.Errorf("%d attachments took %d lists of volumes", attached, lists)
		}
	})
}
