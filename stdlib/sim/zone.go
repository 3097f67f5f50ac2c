package sim

func listZones(c *call) (reply, *problem) {
	view := func(name string) object {
		return object{"zoneName": name, "zoneState": object{"available": true}, "hosts": nil}
	}
	views := []object{view(zone)}
	for _, provided := range c.zones.all() {
		if provided.Name != zone {
			views = append(views, view(provided.Name))
		}
	}
	return ok(object{"availabilityZoneInfo": views})
}
