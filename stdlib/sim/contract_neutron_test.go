package sim_test

import (
	"crypto/rand"
	"fmt"
	"strings"
)

func checkNetworks(c *client) {
	marker := rand.Text()
	url, made := c.create("network", `"name":"contract","description":"`+marker+`"`)
	made.has("status", "ACTIVE", "admin_state_up", "true", "subnets", "[]", "tags", "[]", "project_id", c.project, "mtu", "1450", "shared", "false")
	c.create("network", `"name":"contract","shared":false,"tenant_id":"`+c.project+`","description":"`+marker+`"`)
	refused := func(status int, gist, fields string) {
		c.t.Helper()
		c.expect(status, gist, "POST", c.neutron+"/networks", `{"network":{`+fields+`}}`)
	}
	refused(400, "tags", `"tags":["a"]`)
	refused(400, "Unrecognized attribute", `"colour":"red"`)
	refused(400, "not allowed in POST", `"status":"DOWN"`)
	refused(400, "255", `"description":"`+strings.Repeat("x", 256)+`"`)
	refused(400, "perhaps", `"admin_state_up":"perhaps"`)
	refused(403, "PolicyNotAuthorized", `"shared":true`)
	refused(403, "PolicyNotAuthorized", `"provider:network_type":"vxlan"`)

	c.expect(200, "", "PUT", url, `{"network":{"name":"renamed","admin_state_up":false}}`).
		has("network.name", "renamed", "network.admin_state_up", "false", "network.description", marker)
	c.expect(400, "read-only", "PUT", url, `{"network":{"status":"DOWN"}}`)
	c.expect(200, "", "PUT", url+"/tags", `{"tags":["a"]}`).has("tags", `["a"]`)
	c.expect(201, "", "PUT", url+"/tags/b", "")
	c.expect(204, "", "DELETE", url+"/tags/a", "")
	c.expect(404, "", "DELETE", url+"/tags/a", "")

	list := c.neutron + "/networks?description=" + marker
	equal(c.t, "networks with the marker", len(c.get(list).list("networks")), 2)
	c.get(list+"&tags=b&fields=name&fields=tags").has("networks", `[{"name":"renamed","tags":["b"]}]`)
	c.get(list+"&not-tags=b&fields=name").has("networks", `[{"name":"contract"}]`)
	c.get(list+"&admin_state_up=False&fields=name").has("networks", `[{"name":"renamed"}]`)
	c.get(list+"&name=rename").has("networks", "[]")
	equal(c.t, "networks with either name", len(c.get(list+"&name=renamed&name=contract").list("networks")), 2)
	first := c.get(list + "&limit=1")
	first.has("networks.1", "absent", "networks_links.0.rel", "next")
	second := c.get(first.text("networks_links.0.href"))
	equal(c.t, "pages differ", second.text("networks.0.id") != first.text("networks.0.id") && len(second.list("networks")) == 1, true)

	c.expect(204, "", "DELETE", url, "")
	c.expect(404, "NetworkNotFound", "DELETE", url, "")
}

func checkSubnets(c *client) {
	networkURL, network := c.create("network", `"name":"contract"`)
	on := `"network_id":"` + network.text("id") + `",`
	url, made := c.create("subnet", on+`"ip_version":4,"cidr":"10.9.0.5/24"`)
	made.has("cidr", "10.9.0.0/24", "gateway_ip", "10.9.0.1", "allocation_pools", `[{"end":"10.9.0.254","start":"10.9.0.2"}]`,
		"enable_dhcp", "true", "dns_nameservers", "[]", "host_routes", "[]", "ipv6_ra_mode", "null")
	c.get(networkURL).has("network.subnets.0", made.text("id"))
	_, made = c.create("subnet", on+`"ip_version":4,"cidr":"10.9.1.0/24","gateway_ip":null`)
	made.has("gateway_ip", "null", "allocation_pools", `[{"end":"10.9.1.254","start":"10.9.1.1"}]`)
	_, made = c.create("subnet", on+`"ip_version":4,"cidr":"10.9.2.0/24","gateway_ip":"10.9.2.254"`)
	made.has("allocation_pools", `[{"end":"10.9.2.253","start":"10.9.2.1"}]`)
	_, made = c.create("subnet", on+`"ip_version":6,"cidr":"fd00:9::/64"`)
	made.has("gateway_ip", "fd00:9::", "allocation_pools", `[{"end":"fd00:9::ffff:ffff:ffff:ffff","start":"fd00:9::1"}]`)
	_, made = c.create("subnet", on+`"ip_version":4,"cidr":"10.9.4.0/24","allocation_pools":[]`)
	made.has("allocation_pools", `[{"end":"10.9.4.254","start":"10.9.4.2"}]`)

	refused := func(status int, gist, fields string) {
		c.t.Helper()
		c.expect(status, gist, "POST", c.neutron+"/subnets", `{"subnet":{`+on+fields+`}}`)
	}
	const fresh = `"ip_version":4,"cidr":"10.9.3.0/24",`
	refused(400, "overlaps", `"ip_version":4,"cidr":"10.9.0.128/25"`)
	refused(400, "wide", `"ip_version":4,"cidr":"wide"`)
	refused(400, "ip_version", `"cidr":"10.9.3.0/24"`)
	refused(400, "ip_version", `"ip_version":6,"cidr":"10.9.3.0/24"`)
	refused(400, "DHCP", `"ip_version":4,"cidr":"10.9.3.0/31"`)
	refused(400, "dns_nameservers", fresh+`"dns_nameservers":["a name"]`)
	refused(400, "OutOfBoundsAllocationPool", fresh+`"allocation_pools":[{"start":"10.9.3.9","end":"10.9.3.255"}]`)
	refused(400, "InvalidAllocationPool", fresh+`"allocation_pools":[{"start":"10.9.3.9","end":"10.9.3.5"}]`)
	refused(409, "GatewayConflictWithAllocationPools", fresh+`"allocation_pools":[{"start":"10.9.3.1","end":"10.9.3.9"}]`)
	refused(409, "OverlappingAllocationPools", fresh+`"allocation_pools":[{"start":"10.9.3.2","end":"10.9.3.9"},{"start":"10.9.3.9","end":"10.9.3.20"}]`)

	c.expect(200, "", "PUT", url, `{"subnet":{"dns_nameservers":["10.9.0.9","10.9.0.8"],"gateway_ip":null}}`).
		has("subnet.dns_nameservers", `["10.9.0.9","10.9.0.8"]`, "subnet.gateway_ip", "null", "subnet.allocation_pools.0.start", "10.9.0.2")
	c.expect(409, "GatewayConflictWithAllocationPools", "PUT", url, `{"subnet":{"gateway_ip":"10.9.0.50"}}`)
	c.expect(400, "read-only attribute cidr", "PUT", url, `{"subnet":{"cidr":"10.8.0.0/24"}}`)
	c.get(c.neutron+"/subnets?fields=cidr&ip_version=6&network_id="+network.text("id")).has("subnets", `[{"cidr":"fd00:9::/64"}]`)
	c.expect(204, "", "DELETE", networkURL, "")
	c.expect(404, "SubnetNotFound", "GET", url, "")
}

func checkPorts(c *client) {
	network, subnet := c.newNetwork("contract", "10.9.0.0/29")
	on := `"network_id":"` + network + `"`
	url, made := c.create("port", on+`,"fixed_ips":[{"ip_address":"10.9.0.4"}],"tags":["dropped"],"allowed_address_pairs":[{"ip_address":"10.7.0.0/24"}]`)
	made.has("status", "DOWN", "device_id", "", "fixed_ips.0.subnet_id", subnet, "tags", "[]", "binding:vnic_type", "normal",
		"security_groups.0", c.get(c.neutron+"/security-groups?name=default").text("security_groups.0.id"),
		"allowed_address_pairs.0.mac_address", made.text("mac_address"))
	refused := func(status int, gist, fields string) {
		c.t.Helper()
		c.expect(status, gist, "POST", c.neutron+"/ports", `{"port":{`+on+fields+`}}`)
	}
	refused(409, "IpAddressAlreadyAllocated", `,"fixed_ips":[{"ip_address":"10.9.0.4"}]`)
	refused(400, "InvalidIpForNetwork", `,"fixed_ips":[{"ip_address":"10.8.0.4"}]`)
	refused(400, "InvalidIpForSubnet", `,"fixed_ips":[{"subnet_id":"`+subnet+`","ip_address":"10.8.0.4"}]`)
	refused(404, "SecurityGroupNotFound", `,"security_groups":["`+absentID+`"]`)
	refused(400, "default", `,"security_groups":["default"]`)
	refused(409, "MacAddressInUse", `,"mac_address":"`+made.text("mac_address")+`"`)
	refused(400, "PortSecurityAndIPRequired", `,"port_security_enabled":false,"security_groups":`+made.text("security_groups"))
	c.expect(404, "NetworkNotFound", "POST", c.neutron+"/ports", `{"port":{"network_id":"`+absentID+`"}}`)
	_, bare := c.create("port", on+`,"fixed_ips":[],"port_security_enabled":false`)
	bare.has("fixed_ips", "[]", "security_groups", "[]")

	c.expect(200, "", "PUT", url, `{"port":{"fixed_ips":[{"subnet_id":"`+subnet+`"}]}}`).has("port.fixed_ips.0.ip_address", "10.9.0.4")
	c.expect(200, "", "PUT", url, `{"port":{"name":"moved","fixed_ips":[{"ip_address":"10.9.0.5"}]}}`).has("port.fixed_ips.0.ip_address", "10.9.0.5")
	c.expect(409, "PortSecurityPortHasSecurityGroup", "PUT", url, `{"port":{"port_security_enabled":false,"allowed_address_pairs":[]}}`)
	c.expect(400, "read-only", "PUT", url, `{"port":{`+on+`}}`)
	c.get(c.neutron+"/ports?fields=name&fixed_ips=ip_address%3D10.9.0.5&fixed_ips=subnet_id%3D"+subnet).has("ports", `[{"name":"moved"}]`)

	// The pool is .2 to .6, and the update gave .4 back.
	seen := map[string]bool{"10.9.0.5": true}
	for range 4 {
		_, p := c.create("port", on)
		seen[p.text("fixed_ips.0.ip_address")] = true
	}
	equal(c.t, "addresses", fmt.Sprint(seen), "map[10.9.0.2:true 10.9.0.3:true 10.9.0.4:true 10.9.0.5:true 10.9.0.6:true]")
	refused(409, "IpAddressGenerationFailure", "")
	c.expect(409, "SubnetInUse", "DELETE", c.neutron+"/subnets/"+subnet, "")
	c.expect(409, made.text("id"), "DELETE", c.neutron+"/networks/"+network, "").has("NeutronError.type", "NetworkInUse")
}

func checkBulk(c *client) {
	network, _ := c.newNetwork("contract", "10.9.0.0/24")
	port := func(name, group string) string {
		return fmt.Sprintf(`{"network_id":%q,"name":%q,"security_groups":[%s]}`, network, name, group)
	}
	c.expect(404, "SecurityGroupNotFound", "POST", c.neutron+"/ports", `{"ports":[`+port("a", "")+`,`+port("b", `"`+absentID+`"`)+`]}`)
	c.get(c.neutron+"/ports?network_id="+network).has("ports", "[]")
	made := c.must(201, "POST", c.neutron+"/ports", `{"ports":[`+port("a", "")+`,`+port("b", "")+`]}`)
	for _, p := range made.list("ports") {
		c.deleteLater(c.neutron + "/ports/" + p.text("id"))
	}
	equal(c.t, "ports made", made.column("ports", "name"), "a b")
}
