package sim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

// runContract checks what holds for the simulator and a real OpenStack alike.
// Where the two differ, the simulator is wrong.
func runContract(t *testing.T, connect func(*testing.T) *client) {
	for name, check := range map[string]func(*client){
		"identity": checkIdentity, "versions": checkVersions, "fixtures": checkFixtures, "errors": checkErrors,
		"networks": checkNetworks, "subnets": checkSubnets, "ports": checkPorts, "bulk": checkBulk,
		"routers": checkRouters, "security groups": checkSecurityGroups,
		"refused servers": checkRefusedServers, "server life": checkServerLife,
		"server changes": checkServerChanges, "failed build": checkFailedBuild,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(connect(t))
		})
	}
}

func TestContractOnSimulator(t *testing.T) {
	runContract(t, func(t *testing.T) *client {
		return start(t, sim.Config{BuildTime: time.Minute, DeleteTime: time.Minute, ResizeTime: time.Minute})
	})
}

func checkIdentity(c *client) {
	auth := c.entry.Auth
	tokens := auth["auth_url"] + "/auth/tokens"
	c.expect(401, `"Unauthorized"`, "POST", tokens, c.passwordLogin("wrong")).has("error.code", "401")
	user := c.must(201, "POST", tokens, c.passwordLogin(auth["password"])).at("token.user")
	login := func(user, scope string) string {
		return fmt.Sprintf(`{"auth":{"identity":{"methods":["password"],"password":{"user":{%s,"password":%q}}}%s}}`, user, auth["password"], scope)
	}
	byID := fmt.Sprintf(`"id":%q`, user.text("id"))
	byName := fmt.Sprintf(`"name":%q`, user.text("name"))
	scope := func(project string) string { return `,"scope":{"project":{` + project + `}}` }
	c.expect(201, "catalog", "POST", tokens, login(byID, scope(`"id":"`+c.project+`"`)))
	c.expect(201, "catalog", "POST", tokens, login(byName+`,"domain":{"id":"`+user.text("domain.id")+`"}`, scope(`"id":"`+c.project+`"`)))
	c.expect(400, "domain", "POST", tokens, login(byName, ""))
	c.expect(401, "", "POST", tokens, login(byName+`,"domain":{"name":"elsewhere"}`, ""))
	c.expect(400, "domain", "POST", tokens, login(byID, scope(`"name":"`+auth["project_name"]+`"`)))
	c.expect(401, "", "POST", tokens, login(byID, scope(`"id":"other"`)))
	c.expect(404, "Application Credential", "POST", tokens,
		`{"auth":{"identity":{"methods":["application_credential"],"application_credential":{"id":"none","secret":"x"}}}}`)
	c.expect(400, "", "POST", tokens, `{"auth":{}}`)

	c.token = "stale"
	c.expect(401, "requires authentication", "GET", c.nova+"/servers", "").has("error.code", "401")
	c.expect(401, "requires authentication", "GET", c.neutron+"/networks", "").has("error.code", "401")
	c.expect(401, "401 Unauthorized", "GET", c.glance+"/images", "")
}

func checkVersions(c *client) {
	c.expect(300, "/v3/", "GET", strings.TrimSuffix(c.entry.Auth["auth_url"], "/v3"), "").has("versions.values.0.status", "stable")
	c.expect(300, "/v2/", "GET", strings.TrimSuffix(c.glance, "v2"), "").has("versions.0.status", "CURRENT")
	c.get(strings.TrimSuffix(c.neutron, "v2.0")).has("versions.0.id", "v2.0")
	c.get(c.nova+"/").has("version.id", "v2.1", "version.min_version", "2.1", "version.version", "2.93")
	equal(c.t, "default version", c.get(c.nova+"/flavors").header.Get("OpenStack-API-Version"), "compute 2.1")
	equal(c.t, "latest version", c.at("latest").get(c.nova+"/flavors").header.Get("X-OpenStack-Nova-API-Version"), "2.93")
	c.at("2.200").expect(406, "maximum is 2.93", "GET", c.nova+"/servers", "").has("computeFault.code", "406")
	c.at("x").expect(400, "invalid format", "GET", c.nova+"/servers", "")
	c.at("2.74").expect(200, "servers", "GET", c.nova+"/servers?colour=red", "")
	c.at("2.75").expect(400, "colour", "GET", c.nova+"/servers?colour=red", "")
}

func checkFixtures(c *client) {
	c.get(c.nova+"/flavors/general1-4").has("flavor.name", "4 GB General Purpose v1", "flavor.ram", "4096", "flavor.vcpus", "4", "flavor.swap", "")
	c.at("2.75").get(c.nova+"/flavors/1").has("flavor.swap", "0")
	equal(c.t, "flavors", c.get(c.nova+"/flavors/detail").column("flavors", "id"), "1 2 general1-4 general1-8")
	c.expect(404, "m1.tiny", "GET", c.nova+"/flavors/m1.tiny", "")
	c.get(c.glance+"/images?name=coreos").has("images.0.id", coreos, "images.0.status", "active", "images.1", "absent", "next", "absent")
	c.get(c.glance+"/images?name=core").has("images", "[]")
	c.get(c.glance+"/images/"+coreos).has("name", "coreos")
	next := c.get(c.glance + "/images?limit=1").text("next")
	equal(c.t, "images on the next page", len(c.get(strings.TrimSuffix(c.glance, "/v2")+next).list("images")), 1)
	c.get(c.nova+"/os-keypairs/lab").has("keypair.name", "lab", "keypair.type", "absent")
	c.at("2.2").expect(200, `"ssh"`, "GET", c.nova+"/os-keypairs", "")
	public := c.get(c.neutron + "/networks?router:external=true")
	public.has("networks.0.name", "public", "networks.0.shared", "false", "networks.1", "absent")
	c.expect(404, "SubnetNotFound", "GET", c.neutron+"/subnets/"+public.text("networks.0.subnets.0"), "")
	c.expect(403, "PolicyNotAuthorized", "DELETE", c.neutron+"/networks/"+public.text("networks.0.id"), "")
	c.expect(403, "not allowed to create port", "POST", c.neutron+"/ports", `{"port":{"network_id":"`+public.text("networks.0.id")+`"}}`)
	group := c.get(c.neutron + "/security-groups?name=default").text("security_groups.0.id")
	c.expect(200, `"egress"`, "GET", c.neutron+"/security-groups/"+group, "")
	c.get(c.nova+"/limits").has("limits.rate", "[]", "limits.absolute.maxServerMeta", "128")
	c.expect(200, `"used"`, "GET", c.neutron+"/quotas/"+c.project+"/details.json", "")
	c.expect(403, "", "GET", c.neutron+"/quotas/other/details.json", "")
}

func checkErrors(c *client) {
	nova := c.expect(404, "could not be found", "GET", c.nova+"/servers/"+absentID, "")
	nova.has("itemNotFound.code", "404")
	neutron := c.expect(404, absentID, "GET", c.neutron+"/networks/"+absentID, "")
	neutron.has("NeutronError.type", "NetworkNotFound", "NeutronError.detail", "")
	glance := c.expect(404, "No image found with ID cirros", "GET", c.glance+"/images/cirros", "")
	for _, r := range []answer{nova, neutron, glance} {
		equal(c.t, "request id of "+r.body, strings.HasPrefix(r.header.Get("X-Openstack-Request-Id"), "req-"), true)
	}
	equal(c.t, "Nova's own request id", nova.header.Get("X-Compute-Request-Id"), nova.header.Get("X-Openstack-Request-Id"))
	c.expect(404, "404 Not Found", "GET", c.nova+"/os-networksv2", "")
	c.expect(404, "HTTPNotFound", "GET", c.neutron+"/nothing", "")
	c.expect(404, "SecurityGroupNotFound", "GET", c.neutron+"/security-groups/"+absentID, "")
	c.expect(404, "Keypair none not found", "GET", c.nova+"/os-keypairs/none", "")
	c.expect(400, "marker", "GET", c.nova+"/servers?marker="+absentID, "")
	c.expect(400, "date-time", "GET", c.nova+"/servers?changes-since=then", "")
	c.expect(400, "regex", "GET", c.nova+"/servers?name=(", "")
	c.expect(400, "badRequest", "POST", c.nova+"/servers", "{")
	c.expect(400, "invalid attribute for filtering", "GET", c.neutron+"/networks?colour=red", "")
}
