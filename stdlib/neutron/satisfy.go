package neutron

import (
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// Satisfies is true of a change that asks for the addresses that the cloud chose.
func (d *Driver) Satisfies(object driver.Object, change driver.Change, seen driver.Observation) bool {
	wanted, actual := object.Inputs.Get(change.Property), seen.Attributes.Get(change.Property)
	switch change.Property {
	case "mac_address", "floating_ip_address":
		return value.Equal(wanted, actual)
	case "fixed_ips":
		return wanted.Len() > 0 && slices.EqualFunc(wanted.Items(), actual.Items(), func(want, have value.Value) bool {
			return value.Equal(want.Get("ip_address"), have.Get("ip_address")) &&
				(!schema.IsSet(want.Get("subnet")) || value.Equal(want.Get("subnet"), have.Get("subnet_id")))
		})
	}
	return false
}
