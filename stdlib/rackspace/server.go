// Package rackspace has what sets Rackspace's older cloud apart: its isolated
// networks, and what it does to servers.
package rackspace

import (
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/nova"
	"github.com/stackc/stackc/stdlib/openstack"
)

// The networks that every account has.
const (
	PublicNet  = "00000000-0000-0000-0000-000000000000"
	ServiceNet = "11111111-1111-1111-1111-111111111111"
)

// automationPatience is how long after a server's last change an automation may
// take to start. One that never does must not hold a deploy up for ever.
const automationPatience = 10 * time.Minute

// automation is work that Rackspace does on a server after it is ACTIVE, and
// reports in its metadata.
type automation struct {
	name, key string
	// role marks the accounts whose servers always get it.
	role            string
	working, failed string
}

var automations = [...]automation{
	{name: "RackConnect", key: "rackconnect_automation_status", role: "rack_connect", working: "DEPLOYING", failed: "FAILED"},
	{name: "Rackspace's set-up", key: "rax_service_level_automation", role: "rax_managed", working: "In Progress", failed: "Build Error"},
}

// vendor is the nova.Vendor of Rackspace.
type vendor struct{ servers openstack.Collection }

// NewServer returns the driver of OS::Nova::Server on Rackspace.
func NewServer(session *openstack.Session) *nova.Server {
	return nova.NewVendorServer(session, vendor{openstack.Collection{Session: session, Kind: openstack.Servers}})
}

// Defaults names both standard networks, since Rackspace's documents disagree
// on what a server gets without any, and adds the drive that user data comes on.
func (vendor) Defaults(inputs value.Value) value.Value {
	if !schema.IsSet(inputs.Get("networks")) {
		standard := value.Strings([]string{PublicNet, ServiceNet})
		inputs = inputs.With("networks", standard.MapItems(func(id value.Value) value.Value { return openstack.Wrap("network", id) }))
	}
	if schema.IsSet(inputs.Get("user_data")) {
		inputs = inputs.With("config_drive", value.Bool(true))
	}
	return inputs
}

// Settle waits for the automations. RackConnect changes the public address.
func (v vendor) Settle(server value.Value) (driver.Status, string) {
	updated, _ := time.Parse(time.RFC3339, server.Get("updated").Text())
	for _, a := range automations {
		switch state := server.Get("metadata").Get(a.key).Text(); {
		case state == a.failed:
			return driver.Failed, a.name + " failed (" + a.key + " is " + state + ")"
		case state == a.working, state == "" && v.servers.HasRole(a.role) && time.Since(updated) < automationPatience:
			return driver.Busy, "waiting for " + a.name
		}
	}
	return driver.Ready, ""
}
