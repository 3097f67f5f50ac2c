package types

import "strings"

// Alias returns the type that a stock Heat takes name for, which is name itself
// unless its service has been renamed.
func Alias(name string) string {
	if rest, ok := strings.CutPrefix(name, "OS::Quantum"); ok {
		return "OS::Neutron" + rest
	}
	switch name {
	case "OS::Metering::Alarm", "OS::Ceilometer::Alarm", "OS::Ceilometer::CombinationAlarm",
		"OS::Ceilometer::GnocchiResourcesAlarm", "OS::Ceilometer::GnocchiAggregationByMetricsAlarm",
		"OS::Ceilometer::GnocchiAggregationByResourcesAlarm":
		return "OS::Aodh" + name[strings.LastIndex(name, "::"):]
	}
	return name
}
