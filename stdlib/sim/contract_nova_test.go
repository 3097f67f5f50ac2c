package sim_test

import (
	"crypto/rand"
	"fmt"
	"strings"
)

func metadataOf(items int) string {
	pairs := make([]string, items)
	for i := range pairs {
		pairs[i] = fmt.Sprintf(`"k%d":"v"`, i)
	}
	return `"metadata":{` + strings.Join(pairs, ",") + `}`
}

func checkRefusedServers(c *client) {
	network, _ := c.newNetwork("contract", "10.9.0.0/24")
	_, empty := c.create("network", `"name":"contract"`)
	c.create("port", `"network_id":"`+network+`","fixed_ips":[{"ip_address":"10.9.0.7"}]`)
	on := `"networks":[{"uuid":"` + network + `"}],`
	for _, test := range []struct {
		version      string
		status       int
		gist, fields string
	}{
		{"", 409, "Multiple possible networks", ``},
		{"2.37", 400, "'networks' is a required property", ``},
		{"2.36", 400, "networks", `"networks":"none"`},
		{"", 400, "requires a subnet", `"networks":[{"uuid":"` + empty.text("id") + `"}]`},
		{"", 400, "could not be found", `"networks":[{"uuid":"` + absentID + `"}]`},
		{"", 400, "could not be found", `"networks":[{"port":"` + absentID + `"}]`},
		{"", 400, "not in proper format", `"networks":[{"uuid":"private"}]`},
		{"", 400, "already in use", `"networks":[{"uuid":"` + network + `","fixed_ip":"10.9.0.7"}]`},
		{"", 400, "imageRef", on + `"imageRef":"cirros"`},
		{"", 400, "Can not find requested image", on + `"imageRef":"` + absentID + `"`},
		{"", 400, "imageRef", on + `"imageRef":""`},
		{"", 400, "Flavor m1.tiny could not be found", on + `"flavorRef":"m1.tiny"`},
		{"", 400, "Invalid key_name", on + `"key_name":"none"`},
		{"", 400, "key_name", on + `"key_name":null`},
		{"", 400, "security_group", on + `"security_groups":[{"name":"none"}]`},
		{"", 400, "availability zone", on + `"availability_zone":"none"`},
		{"", 400, "name", on + `"name":" padded"`},
		{"", 400, "too long", on + `"name":"` + strings.Repeat("n", 256) + `"`},
		{"", 400, "too long", on + `"user_data":"` + strings.Repeat("QUFB", 16384) + `"`},
		{"", 400, "base64", on + `"user_data":"plain"`},
		{"", 400, "a/b", on + `"metadata":{"a/b":"c"}`},
		{"", 400, "Invalid input", on + `"metadata":{"a":1}`},
		{"", 400, "too long", on + `"metadata":{"a":"` + strings.Repeat("v", 256) + `"}`},
		{"", 403, "exceeds 128", on + metadataOf(129)},
		{"2.51", 400, "'tags' was unexpected", on + `"tags":["a"]`},
		{"2.52", 400, "a,b", on + `"tags":["a,b"]`},
		{"2.18", 400, "'description' was unexpected", on + `"description":"d"`},
		{"2.57", 400, "'personality' was unexpected", on + `"personality":[]`},
	} {
		r := c.at(test.version).do("POST", c.nova+"/servers", c.serverBody(test.fields))
		if r.status == 202 {
			c.deleteLater(c.nova + "/servers/" + r.text("server.id"))
		}
		if r.status != test.status || !strings.Contains(r.body, test.gist) {
			c.t.Errorf("%.200s: got %d %.300s, want %d with %q", test.fields, r.status, r.body, test.status, test.gist)
		}
	}
}

func checkServerLife(c *client) {
	name := "contract-" + rand.Text()
	network, _ := c.newNetwork(name, "10.9.0.0/24")
	portURL, port := c.create("port", `"network_id":"`+network+`","security_groups":[],"fixed_ips":[{"ip_address":"10.9.0.7"}]`)
	onPort := `"networks":[{"port":"` + port.text("id") + `"}`
	url, made := c.at("2.52").boot(`"name":"` + name + `","tags":["a"],"metadata":{"k":"v"},"key_name":"lab","config_drive":true,` +
		`"user_data":"aGk=","security_groups":[{"name":"default"}],` + onPort + `,{"uuid":"` + network + `","fixed_ip":"10.9.0.8"}]`)
	id := made.text("id")
	made.has("status", "absent", "addresses", "absent")
	c.until(url, func(r answer) bool {
		if r.text("server.status") == "BUILD" {
			r.has("server.addresses", "{}")
		}
		return r.text("server.status") != "BUILD"
	})
	server := c.settle(url, "ACTIVE").at("server")
	server.has("accessIPv4", "", "flavor.id", "1", "image.id", coreos, "metadata", `{"k":"v"}`, "key_name", "lab", "config_drive", "True",
		"tags", "absent", "OS-EXT-SRV-ATTR:user_data", "absent", "fault", "absent", "OS-EXT-STS:vm_state", "active", "tenant_id", c.project,
		"addresses."+name+".0.OS-EXT-IPS:type", "fixed", "addresses."+name+".0.OS-EXT-IPS-MAC:mac_addr", port.text("mac_address"))
	equal(c.t, "addresses", server.column("addresses."+name, "addr"), "10.9.0.7 10.9.0.8")
	c.at("2.47").get(url).has("server.flavor.id", "absent", "server.flavor.original_name", "m1.tiny", "server.tags", `["a"]`, "server.description", "null")
	c.get(portURL).has("port.device_id", id, "port.device_owner", "compute:nova", "port.security_groups", "[]")
	c.expect(409, "still in use", "POST", c.nova+"/servers", c.serverBody(onPort+"]"))

	list := c.nova + "/servers/detail?name=" + name[4:30]
	listed := func(c *client, query, want string) {
		c.t.Helper()
		equal(c.t, "list with "+query, c.get(list+query).column("servers", "status"), want)
	}
	listed(c, "&status=active&flavor=1&image="+coreos, "ACTIVE")
	listed(c, "&status=ERROR", "")
	listed(c, "&ip=10.9.0.8", "ACTIVE")
	listed(c, "&tags=b", "ACTIVE")
	listed(c.at("2.26"), "&tags=a,b", "")
	listed(c.at("2.26"), "&tags-any=a,b", "ACTIVE")
	listed(c, "&changes-since=2999-01-01T00:00:00Z", "")
	listed(c, "&changes-since="+c.get(url).text("server.updated"), "ACTIVE")
	c.get(c.get(list+"&limit=1").text("servers_links.0.href")).has("servers", "[]", "servers_links", "absent")

	c.expect(204, "", "DELETE", url, "")
	c.until(url, func(r answer) bool {
		if !gone(r) && r.text("server.status") != "DELETED" {
			r.has("server.status", "ACTIVE", "server.OS-EXT-STS:task_state", "deleting")
		}
		return gone(r)
	})
	c.expect(404, "", "DELETE", url, "")
	listed(c, "", "")
	listed(c, "&changes-since="+server.text("created"), "DELETED")
	c.get(c.neutron+"/ports?fields=id&fields=device_id&network_id="+network).has("ports", `[{"device_id":"","id":"`+port.text("id")+`"}]`)
}

func checkServerChanges(c *client) {
	url, _ := c.at("2.37").boot(`"networks":"none","min_count":1,"max_count":1,"metadata":{"a":"1"}`)
	c.settle(url, "ACTIVE").has("server.addresses", "{}")
	c.expect(200, "", "PUT", url, `{"server":{"name":"renamed"}}`).has("server.name", "renamed")
	c.expect(400, "unexpected", "PUT", url, `{"server":{"metadata":{}}}`)
	c.expect(200, "", "POST", url+"/metadata", `{"metadata":{"b":"2"}}`).has("metadata", `{"a":"1","b":"2"}`)
	c.expect(200, "", "PUT", url+"/metadata", `{"metadata":{"c":"3"}}`).has("metadata", `{"c":"3"}`)
	c.expect(200, "", "PUT", url+"/metadata/d", `{"meta":{"d":"4"}}`).has("meta", `{"d":"4"}`)
	c.expect(204, "", "DELETE", url+"/metadata/c", "")
	c.expect(404, "not found", "DELETE", url+"/metadata/c", "")
	c.expect(404, "", "PUT", url+"/tags", `{"tags":["a"]}`)
	c.at("2.26").expect(200, "", "PUT", url+"/tags", `{"tags":["a"]}`)
	c.at("2.26").expect(201, "", "PUT", url+"/tags/b", "")
	c.at("2.26").expect(204, "", "PUT", url+"/tags/b", "")
	c.at("2.26").expect(204, "", "DELETE", url+"/tags/a", "")
	c.at("2.26").get(url).has("server.tags", `["b"]`, "server.metadata", `{"d":"4"}`)
	checkActions(c, url)
	checkInterfaces(c, url)
	c.expect(202, "", "POST", url+"/action", `{"lock":null}`)
	c.expect(409, "is locked", "DELETE", url, "")
	c.expect(202, "", "POST", url+"/action", `{"unlock":null}`)
	c.expect(202, "", "POST", url+"/action", `{"forceDelete":null}`)
	c.until(url, gone)
}

func checkActions(c *client, url string) {
	action := url + "/action"
	c.expect(400, "must change flavor", "POST", action, `{"resize":{"flavorRef":"1"}}`)
	c.expect(409, "vm_state active", "POST", action, `{"confirmResize":null}`)
	c.expect(400, "no such action", "POST", action, `{"dance":null}`)
	c.must(202, "POST", action, `{"resize":{"flavorRef":"2"}}`)
	resized := c.until(url, func(r answer) bool { return r.text("server.OS-EXT-STS:task_state") == "null" })
	// A cloud with no second host goes back to the old flavor without a word.
	if resized.text("server.status") == "ACTIVE" {
		resized.has("server.flavor.id", "1", "server.fault", "absent")
	} else {
		resized.has("server.status", "VERIFY_RESIZE", "server.flavor.id", "2")
		c.must(204, "POST", action, `{"confirmResize":null}`)
		c.settle(url, "ACTIVE").has("server.flavor.id", "2")
	}

	cirros := c.get(c.glance + "/images?name=cirros").text("images.0.id")
	rebuild := `{"rebuild":{"imageRef":"` + cirros + `","key_name":"lab","user_data":"aGk="}}`
	c.at("2.56").expect(400, "'user_data' was unexpected", "POST", action, rebuild)
	c.at("2.57").must(202, "POST", action, rebuild).has("server.status", "REBUILD", "server.image.id", cirros)
	c.settle(url, "ACTIVE").has("server.key_name", "lab", "server.metadata", `{"d":"4"}`)
}

func checkInterfaces(c *client, url string) {
	network, _ := c.newNetwork("contract", "10.9.0.0/24")
	interfaces := url + "/os-interface"
	c.expect(404, "could not be found", "POST", interfaces, `{"interfaceAttachment":{"port_id":"`+absentID+`"}}`)
	c.expect(500, "Unexpected API Error", "POST", interfaces, `{"interfaceAttachment":{"net_id":"`+absentID+`"}}`)
	attached := c.must(200, "POST", interfaces, `{"interfaceAttachment":{"net_id":"`+network+`","fixed_ips":[{"ip_address":"10.9.0.9"}]}}`)
	port := attached.text("interfaceAttachment.port_id")
	c.get(interfaces).has("interfaceAttachments.0.port_id", port, "interfaceAttachments.0.net_id", network)
	c.get(url).has("server.addresses.contract.0.addr", "10.9.0.9")
	c.expect(409, "still in use", "POST", interfaces, `{"interfaceAttachment":{"port_id":"`+port+`"}}`)
	c.expect(404, "", "GET", interfaces+"/"+absentID, "")
	c.expect(202, "", "DELETE", interfaces+"/"+absentID, "")
	c.expect(202, "", "DELETE", interfaces+"/"+port, "")
	c.until(c.neutron+"/ports/"+port, gone)
	c.get(interfaces).has("interfaceAttachments", "[]")
}

// checkFailedBuild boots on the external network, which Nova accepts and then cannot do.
func checkFailedBuild(c *client) {
	public := c.get(c.neutron + "/networks?name=public").text("networks.0.id")
	url, _ := c.boot(`"networks":[{"uuid":"` + public + `"}]`)
	failed := c.settle(url, "ERROR")
	failed.has("server.fault.code", "500", "server.addresses", "{}")
	equal(c.t, failed.text("server.fault.message"), strings.Contains(failed.body, "Failed to allocate the network(s)"), true)
	c.expect(409, "invalid state for 'rebuild'", "POST", url+"/action", `{"rebuild":{"imageRef":"`+coreos+`"}}`)
	c.expect(409, "vm_state error", "POST", url+"/metadata", `{"metadata":{}}`)
	c.expect(204, "", "DELETE", url, "")
	c.until(url, gone)
}
