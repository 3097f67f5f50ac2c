package types

import "strings"

// ExistsKinds returns the names of Heat's custom constraints, which are the
// arguments of the constraint exists: kinds of thing in a cloud, and formats.
func ExistsKinds() []string {
	return strings.Fields(`
		barbican.container barbican.secret blazar.reservation cinder.backup cinder.qos_specs cinder.snapshot
		cinder.volume cinder.vtype cron_expression designate.zone dns_domain dns_name expiration glance.image ip_addr
		ip_or_cidr ironic.node ironic.portgroup iso_8601 keystone.domain keystone.group keystone.project
		keystone.region keystone.role keystone.service keystone.user mac_addr magnum.cluster_template
		manila.share_network manila.share_snapshot manila.share_type mistral.workflow monasca.notification net_cidr
		neutron.address_scope neutron.flow_classifier neutron.lb.provider neutron.lbaas.listener
		neutron.lbaas.loadbalancer neutron.lbaas.pool neutron.lbaas.provider neutron.network neutron.port
		neutron.port_pair neutron.port_pair_group neutron.qos_policy neutron.router neutron.security_group
		neutron.segment neutron.subnet neutron.subnetpool neutron.taas.tap_flow neutron.taas.tap_service nova.flavor
		nova.host nova.keypair nova.network nova.server octavia.flavor octavia.flavorprofile octavia.l7policy
		octavia.listener octavia.loadbalancer octavia.pool rel_dns_name sahara.cluster sahara.cluster_template
		sahara.data_source sahara.image sahara.job_binary sahara.job_type sahara.plugin senlin.cluster senlin.policy
		senlin.policy_type senlin.profile senlin.profile_type test_constr timezone trove.flavor zaqar.queue`)
}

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
