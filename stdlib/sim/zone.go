package sim

func listZones(*call) (reply, *problem) {
	return ok(object{"availabilityZoneInfo": []object{{"zoneName": zone, "zoneState": object{"available": true}, "hosts": nil}}})
}
