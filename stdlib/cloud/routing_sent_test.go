package cloud_test

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/sim"
)

// linkSamples has the other end of each link, without which its create sends nothing.
var linkSamples = map[string]string{
	interfaceType:       `{'router': 'ID', 'subnet': 'ID'}`,
	gatewayType:         `{'router_id': 'ID', 'network': 'ID'}`,
	associationType:     `{'floatingip_id': 'ID', 'port_id': 'ID'}`,
	novaAssociationType: `{'floating_ip': 'ID', 'server_id': 'ID'}`,
}

// provideLinkEnds makes each sample id that of a floating IP, and of a device with a port.
func (r *run) provideLinkEnds(simulated *sim.Cloud, typeName string) {
	if linkSamples[typeName] == "" && typeName != "OS::Nova::Server" {
		return
	}
	for _, id := range sampleIDs {
		r.ok(simulated.Provide("neutron.floatingip", id))
		r.ok(simulated.Provide("neutron.router", id))
		simulated.Do(sim.Network, http.MethodPost, "/ports", fmt.Sprintf(`{"port": {"network_id": %q, "device_id": %[1]q}}`, id))
	}
}

// withRoutingSamples adds what a sample needs beside it to count.
func withRoutingSamples(typeName string, given value.Value) value.Value {
	if base := linkSamples[typeName]; base != "" {
		return value.Map(append(parse(strings.ReplaceAll(base, "ID", sampleIDs[0])).Entries(), given.Entries()...)...)
	}
	if typeName != groupType || given.Get("rules").IsNull() {
		return given
	}
	return given.With("rules", given.Get("rules").MapItems(func(rule value.Value) value.Value {
		if !rule.Get("remote_group_id").IsNull() || rule.Get("remote_mode").Text() == sampleIDs[0] {
			return rule.With("remote_mode", value.String("remote_group_id"))
		}
		return rule
	}))
}
