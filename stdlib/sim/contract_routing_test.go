package sim_test

import "fmt"

func checkRouters(c *client) {
	public := c.get(c.neutron + "/networks?router:external=true").text("networks.0.id")
	network, subnet := c.newNetwork("contract", "10.9.0.0/24")
	refused := func(status int, gist, kind, fields string) {
		c.t.Helper()
		c.expect(status, gist, "POST", c.neutron+"/"+kind+"s", `{"`+kind+`":{`+fields+`}}`)
	}
	gateway := `"external_gateway_info":{"network_id":"` + public + `"`
	refused(403, "PolicyNotAuthorized", "router", `"distributed":true`)
	refused(403, "PolicyNotAuthorized", "router", gateway+`,"enable_snat":false}`)
	refused(403, "PolicyNotAuthorized", "router", gateway+`,"enable_snat":true}`)
	refused(403, "PolicyNotAuthorized", "router", gateway+`,"external_fixed_ips":[{"ip_address":"198.18.9.9"}]}`)
	on := `"floating_network_id":"` + public + `"`
	refused(403, "PolicyNotAuthorized", "floatingip", on+`,"floating_ip_address":"198.18.9.9"`)
	refused(400, "name", "floatingip", on+`,"name":"x"`)
	refused(400, "without a port_id", "floatingip", on+`,"fixed_ip_address":"10.9.0.9"`)
	refused(400, "not a valid external network", "floatingip", `"floating_network_id":"`+network+`"`)

	_, port := c.create("port", `"network_id":"`+network+`"`)
	on += `,"port_id":"` + port.text("id") + `"`
	refused(404, "ExternalGatewayForFloatingIPNotFound", "floatingip", on)
	router, made := c.create("router", gateway+`}`)
	made.has("status", "ACTIVE", "external_gateway_info.enable_snat", "true", "routes", "[]")
	link := `{"subnet_id":"` + subnet + `"}`
	own := c.neutron + "/ports/" + c.must(200, "PUT", router+"/add_router_interface", link).text("port_id")
	c.expect(400, "already has a port on subnet", "PUT", router+"/add_router_interface", link)
	c.expect(409, "ServicePortInUse", "DELETE", own, "")
	floating, _ := c.create("floatingip", on)
	refused(409, "FloatingIPPortAlreadyAssociated", "floatingip", on)
	c.expect(409, "RouterExternalGatewayInUseByFloatingIp", "PUT", router, `{"router":{"external_gateway_info":{}}}`)
	c.must(204, "DELETE", c.neutron+"/ports/"+port.text("id"), "")
	c.get(floating).has("floatingip.port_id", "null", "floatingip.router_id", "null")
	c.must(200, "PUT", router+"/remove_router_interface", link)
	c.expect(404, "RouterInterfaceNotFoundForSubnet", "PUT", router+"/remove_router_interface", link)
}

func checkSecurityGroups(c *client) {
	groups, rules := c.neutron+"/security-groups", c.neutron+"/security-group-rules"
	create := func() string {
		id := c.must(201, "POST", groups, `{"security_group":{"name":"contract"}}`).text("security_group.id")
		c.deleteLater(groups + "/" + id)
		return id
	}
	c.expect(409, "SecurityGroupDefaultAlreadyExists", "POST", groups, `{"security_group":{"name":"default"}}`)
	group, remote := create(), create()
	rule := func(fields string) string {
		return fmt.Sprintf(`{"security_group_id":%q,"direction":"ingress",%s}`, group, fields)
	}
	for fields, gist := range map[string]string{
		`"protocol":"pigeon"`:                                    "SecurityGroupRuleInvalidProtocol",
		`"protocol":"ipv6-frag"`:                                 "SecurityGroupEthertypeConflictWithProtocol",
		`"port_range_min":1,"port_range_max":2`:                  "SecurityGroupProtocolRequiredWithPorts",
		`"protocol":"tcp","port_range_min":22`:                   "SecurityGroupInvalidPortRange",
		`"protocol":"icmp","port_range_max":0`:                   "SecurityGroupMissingIcmpType",
		`"protocol":"icmp","port_range_min":256`:                 "SecurityGroupInvalidIcmpValue",
		`"protocol":"gre","port_range_min":1,"port_range_max":2`: "SecurityGroupInvalidProtocolForPort",
	} {
		c.expect(400, gist, "POST", rules, `{"security_group_rule":`+rule(fields)+`}`)
	}
	c.must(201, "POST", rules, `{"security_group_rule":`+rule(`"protocol":"gre","port_range_min":1,"port_range_max":65535`)+`}`)
	c.must(201, "POST", rules, `{"security_group_rule":`+rule(`"remote_ip_prefix":"10.1.2.3"`)+`}`).has("security_group_rule.remote_ip_prefix", "10.1.2.3/32")
	named := rule(`"remote_group_id":"` + remote + `"`)
	id := c.must(201, "POST", rules, `{"security_group_rules":[`+named+`]}`).text("security_group_rules.0.id")
	c.expect(409, "SecurityGroupRuleExists", "POST", rules, `{"security_group_rules":[`+rule(`"protocol":"udp"`)+`,`+named+`]}`)
	c.get(rules+"?protocol=udp&security_group_id="+group).has("security_group_rules", "[]")
	c.must(204, "DELETE", groups+"/"+remote, "")
	c.expect(404, "SecurityGroupRuleNotFound", "GET", rules+"/"+id, "")
}
