package types

// ExistsKinds returns the names of Heat's custom constraints, formats included,
// and of three that Heat lacks: availability_zone, neutron.external_network and neutron.floatingip.
func ExistsKinds() []string {
	return []string{
		"availability_zone",
		"barbican.container", "barbican.secret", "blazar.reservation", "cinder.backup", "cinder.qos_specs",
		"cinder.snapshot", "cinder.volume", "cinder.vtype", "cron_expression", "designate.zone", "dns_domain",
		"dns_name", "expiration", "glance.image", "ip_addr", "ip_or_cidr", "ironic.node", "ironic.portgroup",
		"iso_8601", "keystone.domain", "keystone.group", "keystone.project", "keystone.region", "keystone.role",
		"keystone.service", "keystone.user", "mac_addr", "magnum.cluster_template", "manila.share_network",
		"manila.share_snapshot", "manila.share_type", "mistral.workflow", "monasca.notification", "net_cidr",
		"neutron.address_scope", "neutron.flow_classifier", "neutron.lb.provider", "neutron.lbaas.listener",
		"neutron.lbaas.loadbalancer", "neutron.lbaas.pool", "neutron.lbaas.provider", "neutron.network",
		"neutron.external_network", "neutron.floatingip",
		"neutron.port", "neutron.port_pair", "neutron.port_pair_group", "neutron.qos_policy", "neutron.router",
		"neutron.security_group", "neutron.segment", "neutron.subnet", "neutron.subnetpool", "neutron.taas.tap_flow",
		"neutron.taas.tap_service", "nova.flavor", "nova.host", "nova.keypair", "nova.network", "nova.server",
		"octavia.flavor", "octavia.flavorprofile", "octavia.l7policy", "octavia.listener", "octavia.loadbalancer",
		"octavia.pool", "rel_dns_name", "sahara.cluster", "sahara.cluster_template", "sahara.data_source",
		"sahara.image", "sahara.job_binary", "sahara.job_type", "sahara.plugin", "senlin.cluster", "senlin.policy",
		"senlin.policy_type", "senlin.profile", "senlin.profile_type", "test_constr", "timezone", "trove.flavor",
		"zaqar.queue",
	}
}
