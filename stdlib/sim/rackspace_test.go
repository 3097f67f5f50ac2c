package sim_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestRackspaceIdentity(t *testing.T) {
	c := start(t, sim.Config{Dialect: sim.Rackspace, Managed: true})
	tokens := c.entry.Auth["auth_url"] + "/tokens"
	password := `{"auth":{"passwordCredentials":{"username":"demo","password":"` + c.cloud.Credentials().Password + `"}`
	access := c.must(200, "POST", tokens, password+`,"tenantId":"`+c.project+`"}}`).at("access")
	access.has("user.RAX-AUTH:defaultRegion", "DFW", "user.roles.1.name", "rax_managed", "serviceCatalog.0.endpoints.0.region", "absent")
	equal(t, "types", access.column("serviceCatalog", "type"), "compute compute image network volume object-store")
	equal(t, "regions", access.column("serviceCatalog.1.endpoints", "region"), "IAD DFW ORD")
	c.expect(400, "not both", "POST", tokens, password+`,"tenantId":"1","tenantName":"1"}}`)
	c.expect(401, "Tenant", "POST", tokens, password+`,"tenantId":"1"}}`)
	c.expect(401, "", "POST", tokens, `{"auth":{"RAX-KSKEY:apiKeyCredentials":{"username":"demo","apiKey":"wrong"}}}`).has("unauthorized.code", "401")
	c.expect(404, "", "GET", access.text("serviceCatalog.0.endpoints.0.publicURL")+"/servers", "")

	c.boot("")
	c.get(access.text("serviceCatalog.1.endpoints.0.publicURL")+"/servers").has("servers", "[]")
	equal(t, "region", c.cloud.Inventory().Servers[0].Region, "DFW")
}

func TestRackspaceServers(t *testing.T) {
	c := start(t, sim.Config{Dialect: sim.Rackspace})
	first, _ := c.at("2.200").boot(`"tags":["dropped"],"flavorRef":"general1-2"`)
	c.boot("")
	list := c.must(203, "GET", c.nova+"/servers/detail", "")
	equal(t, "request ids", list.header.Get("X-Compute-Request-Id") != "" && list.header.Get("X-Openstack-Request-Id") == "", true)
	equal(t, "first public versions", list.column("servers", "addresses.public.0.version"), "4 6")
	list.at("servers.1").has("accessIPv4", "198.18.0.2", "addresses.public.1.addr", "198.18.0.2", "tags", "absent",
		"addresses.private", `[{"addr":"10.176.0.2","version":4}]`, "metadata.rax_service_level_automation", "Complete")

	c.expect(404, "", "GET", first+"/os-interface", "")
	c.expect(403, "resizeNotAllowed", "POST", first+"/action", `{"resize":{"flavorRef":"general1-1"}}`)
	c.expect(400, "boot from a volume", "POST", c.nova+"/servers", c.serverBody(`"flavorRef":"compute1-4"`))
	c.expect(413, "exceeds 40", "POST", c.nova+"/servers", c.serverBody(metadataOf(41))).has("overLimit.retryAt", "absent")
	c.must(202, "POST", first+"/action", `{"rebuild":{"imageRef":"`+coreos+`","user_data":"aGk="}}`)
	equal(t, "user data after a rebuild", len(c.cloud.Inventory().Servers[0].UserData), 0)
	c.get(c.nova+"/flavors/general1-4").has("flavor.OS-FLV-WITH-EXT-SPECS:extra_specs.class", "general1")
	c.get(c.glance+"/images?name=coreos").has("images.0.id", coreos)
}

func TestRackspaceNetworks(t *testing.T) {
	c := start(t, sim.Config{Dialect: sim.Rackspace, Quotas: map[sim.Quota]int{sim.Networks: 2}})
	networks := c.nova + "/os-networksv2"
	const body = `{"network":{"label":"backend","cidr":"192.168.3.0/24"}}`
	id := c.must(200, "POST", networks, body).text("network.id")
	c.expect(400, "CIDR is malformed", "POST", networks, `{"network":{"label":"backend","cidr":"wide"}}`)
	c.expect(400, "does not contain enough", "POST", networks, `{"network":{"label":"backend","cidr":"10.0.0.0/31"}}`)
	twin := c.must(200, "POST", networks, body).text("network.id")
	c.expect(400, "too many networks", "POST", networks, body)
	list := c.get(networks)
	equal(t, "labels", list.column("networks", "label"), "public private backend backend")
	equal(t, "CIDRs", list.column("networks", "cidr"), "absent absent 192.168.3.0/24 192.168.3.0/24")
	c.expect(404, "", "GET", networks+"/"+sim.PublicNet, "")
	c.get(c.nova+"/limits").has("limits.absolute.totalPrivateNetworksUsed", "2", "limits.absolute.maxTotalRAMSize", "131072")

	url, _ := c.boot(`"networks":[{"uuid":"` + id + `"}]`)
	c.get(url).has("server.addresses", `{"backend":[{"addr":"192.168.3.2","version":4}]}`, "server.accessIPv4", "")
	interfaces := url + "/os-virtual-interfacesv2"
	added := c.must(200, "POST", interfaces, `{"virtual_interface":{"network_id":"`+twin+`"}}`).text("virtual_interfaces.0.id")
	equal(t, "interfaces", c.get(interfaces).column("virtual_interfaces", "ip_addresses.0.network_id"), id+" "+twin)
	c.must(200, "DELETE", interfaces+"/"+added, "")
	c.expect(202, "202 Accepted", "DELETE", networks+"/"+twin, "")
	c.expect(403, "forbidden", "DELETE", networks+"/"+id, "")
	c.must(204, "DELETE", url, "")
	c.must(202, "DELETE", networks+"/"+id, "")
	c.expect(404, "", "GET", networks+"/"+id, "")

	c.expect(400, "description", "POST", c.neutron+"/networks", `{"network":{"description":"marker"}}`)
	c.expect(400, "40", "POST", c.neutron+"/networks", `{"network":{"name":"`+strings.Repeat("n", 41)+`"}}`)
	_, made := c.create("network", `"name":"newer"`)
	made.has("tags", "absent")
	c.get(networks+"/"+made.text("id")).has("network.label", "newer")
}

func TestRackConnectChangesThePublicAddress(t *testing.T) {
	c := start(t, sim.Config{Dialect: sim.Rackspace, RackConnect: "DEPLOYED", ServiceLevel: sim.Never, BuildTime: time.Hour, AutomationTime: time.Hour})
	c.expect(400, sim.ServiceNet, "POST", c.nova+"/servers", c.serverBody(`"networks":[{"uuid":"`+sim.PublicNet+`"}]`))
	url, _ := c.boot("")
	c.get(url).has("server.metadata", "{}", "server.accessIPv4", "")
	c.expect(409, "buildInProgress", "POST", url+"/action", `{"resize":{"flavorRef":"general1-2"}}`)
	c.cloud.Advance(time.Hour)
	c.get(url).has("server.metadata", `{"rackconnect_automation_status":"DEPLOYING"}`, "server.accessIPv4", "198.18.0.2")
	c.cloud.Advance(time.Hour)
	c.get(url).has("server.metadata", `{"rackconnect_automation_status":"DEPLOYED"}`, "server.accessIPv4", "198.18.0.3")
}

func TestRackspaceRateLimit(t *testing.T) {
	c := start(t, sim.Config{Dialect: sim.Rackspace, Quotas: map[sim.Quota]int{sim.Networks: -1}})
	create := func(status int) answer {
		t.Helper()
		return c.must(status, "POST", c.nova+"/os-networksv2", `{"network":{"label":"backend","cidr":"10.9.0.0/24"}}`)
	}
	for range 100 {
		create(200)
	}
	c.cloud.Advance(time.Hour)
	refusal := create(413)
	retryAt, err := time.Parse(time.RFC3339, refusal.text("overLimit.retryAt"))
	equal(t, "retryAt is hours away", err == nil && time.Until(retryAt) > 20*time.Hour, true)
	equal(t, "Retry-After is hours in seconds", len(refusal.header.Get("Retry-After")), 5)
	c.get(c.nova+"/limits").has("limits.rate.3.limit.0.remaining", "0", "limits.rate.3.limit.0.unit", "DAY")
	c.cloud.Advance(23 * time.Hour)
	c.token = c.cloud.Token()
	create(200)
}
