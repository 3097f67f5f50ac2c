package sim_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestServerGetsTheOnlyNetworkAndItsExactUserData(t *testing.T) {
	c := start(t, sim.Config{})
	userData := strings.Repeat("\xff\r\n", 16383)
	url, _ := c.boot(`"user_data":"` + base64.StdEncoding.EncodeToString([]byte(userData)) + `"`)
	c.get(url).has("server.status", "ACTIVE", "server.addresses.private.0.addr", "10.0.0.2")
	server := c.cloud.Inventory().Servers[0]
	equal(t, "user data is exact", string(server.UserData) == userData, true)
	equal(t, "addresses", fmt.Sprint(server.Addresses), "map[private:[10.0.0.2]]")

	c.at("2.57").must(202, "POST", url+"/action", `{"rebuild":{"imageRef":"`+coreos+`","user_data":null}}`)
	equal(t, "user data after a rebuild with null", len(c.cloud.Inventory().Servers[0].UserData), 0)
}

func TestTasksTakeTheirTimeAndCanFail(t *testing.T) {
	c := start(t, sim.Config{
		TaskTime: func(_ sim.Task, s sim.Server) time.Duration { return time.Duration(len(s.Name)) * time.Hour },
		Fail: func(task sim.Task, s sim.Server) string {
			if task == sim.Build && s.Name == "bad" {
				return "No valid host was found."
			}
			return ""
		},
	})
	quick, _ := c.boot(`"name":"a"`)
	bad, _ := c.boot(`"name":"bad"`)
	c.get(quick).has("server.status", "BUILD", "server.addresses", "{}")
	c.expect(409, "vm_state building", "POST", quick+"/metadata", `{"metadata":{}}`)
	c.cloud.Advance(time.Hour)
	equal(t, "statuses, newest first", c.get(c.nova+"/servers/detail").column("servers", "status"), "BUILD ACTIVE")
	c.cloud.Advance(2 * time.Hour)
	c.get(bad).has("server.status", "ERROR", "server.fault.message", "No valid host was found.")
	equal(t, "ports", len(c.cloud.Inventory().Ports), 1)
}

func TestDeleteDuringBuildWins(t *testing.T) {
	c := start(t, sim.Config{BuildTime: time.Hour, DeleteTime: 2 * time.Hour})
	url, _ := c.boot("")
	c.must(204, "DELETE", url, "")
	c.cloud.Advance(time.Hour)
	c.get(url).has("server.status", "BUILD", "server.OS-EXT-STS:task_state", "deleting")
	c.cloud.Advance(time.Hour)
	c.expect(404, "", "GET", url, "")
}

func TestPortsLingerAfterTheirServer(t *testing.T) {
	c := start(t, sim.Config{PortLinger: time.Hour})
	network, _ := c.newNetwork("back", "10.9.0.0/24")
	url, _ := c.boot(`"networks":[{"uuid":"` + network + `"}]`)
	c.must(204, "DELETE", url, "")
	c.expect(404, "", "GET", url, "")
	c.expect(409, "NetworkInUse", "DELETE", c.neutron+"/networks/"+network, "")
	c.cloud.Advance(time.Hour)
	c.expect(204, "", "DELETE", c.neutron+"/networks/"+network, "")
}

func TestDetachTakesTimeAndOutlivesTheProcess(t *testing.T) {
	dir := t.TempDir()
	first := start(t, sim.Config{Dir: dir, PortLinger: time.Hour})
	_, port := first.create("port", `"network_id":"`+first.cloud.Inventory().Networks[0].ID+`"`)
	url, server := first.boot(`"networks":[{"port":"` + port.text("id") + `"}]`)
	first.must(202, "DELETE", url+"/os-interface/"+port.text("id"), "")

	c := start(t, sim.Config{Dir: snapshot(t, dir)})
	equal(t, "device", c.cloud.Inventory().Ports[0].DeviceID, server.text("id"))
	c.cloud.Advance(time.Hour)
	equal(t, "device", c.cloud.Inventory().Ports[0].DeviceID, "")
}

func TestSoftDeleteNeedsForceDelete(t *testing.T) {
	c := start(t, sim.Config{SoftDelete: true})
	url, _ := c.boot("")
	c.must(204, "DELETE", url, "")
	c.get(url).has("server.status", "SOFT_DELETED")
	c.get(c.nova+"/servers").has("servers", "[]")
	c.must(202, "POST", url+"/action", `{"forceDelete":null}`)
	c.expect(404, "", "GET", url, "")
}

func TestResize(t *testing.T) {
	c := start(t, sim.Config{ResizeTime: time.Minute})
	url, _ := c.boot("")
	act := func(status int, body string) { t.Helper(); c.must(status, "POST", url+"/action", body) }
	const grow = `{"resize":{"flavorRef":"2"}}`

	act(202, grow)
	c.get(url).has("server.status", "RESIZE", "server.flavor.id", "1")
	c.settle(url, "VERIFY_RESIZE").has("server.flavor.id", "2")
	act(202, `{"revertResize":null}`)
	c.settle(url, "ACTIVE").has("server.flavor.id", "1")

	c.cloud.Configure(func(config *sim.Config) { config.Fail = func(sim.Task, sim.Server) string { return "no host" } })
	act(202, grow)
	c.settle(url, "ACTIVE").has("server.flavor.id", "1", "server.fault", "absent")

	c.cloud.Configure(func(config *sim.Config) { config.Fail, config.AutoConfirm = nil, time.Minute })
	act(202, `{"os-stop":null}`)
	act(202, grow)
	c.settle(url, "SHUTOFF").has("server.flavor.id", "2")
	c.get(c.nova+"/limits").has("limits.absolute.totalRAMUsed", "2048")
}

func TestQuotas(t *testing.T) {
	c := start(t, sim.Config{Quotas: map[sim.Quota]int{sim.Instances: 1, sim.RAM: 1024, sim.Networks: 1, sim.Ports: 2}})
	url, _ := c.boot("")
	c.expect(403, "Quota exceeded for instances: Requested 1, but already used 1 of 1 instances", "POST", c.nova+"/servers", c.serverBody(""))
	c.expect(403, "Quota exceeded for ram", "POST", url+"/action", `{"resize":{"flavorRef":"2"}}`)
	c.expect(409, "OverQuota", "POST", c.neutron+"/networks", `{"network":{}}`)
	port := `{"network_id":"` + c.cloud.Inventory().Networks[0].ID + `"}`
	c.expect(409, "OverQuota", "POST", c.neutron+"/ports", `{"ports":[`+port+`,`+port+`]}`)
	c.get(c.neutron+"/quotas/"+c.project+"/details").has("quota.port.used", "1", "quota.port.limit", "2", "quota.network.used", "1")
	c.get(c.nova+"/limits").has("limits.absolute.maxTotalInstances", "1", "limits.absolute.totalInstancesUsed", "1", "limits.absolute.maxTotalCores", "-1")
	c.must(204, "DELETE", url, "")
	c.boot("")
}

func TestListsPageAndCanMislead(t *testing.T) {
	c := start(t, sim.Config{PageSize: 2})
	for _, name := range []string{"a", "b", "c", "d"} {
		c.boot(`"name":"` + name + `"`)
	}
	var pages []string
	for url := c.nova + "/servers?limit=9"; url != "absent"; {
		page := c.get(url)
		pages, url = append(pages, page.column("servers", "name")), page.text("servers_links.0.href")
	}
	equal(t, "pages", strings.Join(pages, "|"), "d c|b a|")

	c.cloud.Configure(func(config *sim.Config) {
		config.IgnoreFilters, config.Unlisted = true, func(s sim.Server) bool { return s.Name == "d" }
	})
	equal(t, "servers", c.get(c.nova+"/servers?name=a").column("servers", "name"), "c b")
	c.at("2.69").get(c.nova+"/servers/detail").has("servers.0.status", "UNKNOWN", "servers.0.name", "absent")
	equal(t, "networks", c.get(c.neutron+"/networks?name=none").column("networks", "name"), "private public")
	equal(t, "images", c.get(c.glance+"/images?name=none").column("images", "name"), "coreos cirros")
}

func TestOldNova(t *testing.T) {
	c := start(t, sim.Config{MaxMicroversion: 38})
	c.get(c.nova).has("version.version", "2.38")
	refusal := c.at("2.52").expect(406, "maximum is 2.38", "GET", c.nova+"/servers", "")
	equal(t, "the newer request id", refusal.header.Get("X-Openstack-Request-Id"), "")
}

func fill(tb testing.TB, cloud *sim.Cloud, servers int) {
	for range servers {
		status, body := cloud.Do(sim.Compute, "POST", "/servers", `{"server":{"name":"s","flavorRef":"1","imageRef":"`+coreos+`"}}`)
		if status != 202 {
			tb.Fatalf("create: %d %s", status, body)
		}
	}
}

func TestWorkDoesNotGrowWithTheCloud(t *testing.T) {
	c := start(t, sim.Config{Dir: t.TempDir(), PageSize: 10})
	work := func() float64 {
		return testing.AllocsPerRun(10, func() {
			fill(t, c.cloud, 1)
			c.cloud.Do(sim.Compute, "GET", "/servers/detail", "")
		})
	}
	fill(t, c.cloud, 50)
	small := work()
	fill(t, c.cloud, 1000)
	if large := work(); large > small*1.5 {
		t.Errorf("a create and a page allocate %v times beside 50 servers and %v times beside 1000", small, large)
	}
}

func BenchmarkCreateAndList(b *testing.B) {
	for _, saved := range []bool{false, true} {
		for _, servers := range []int{1000, 10000} {
			b.Run(fmt.Sprintf("saved=%t/servers=%d", saved, servers), func(b *testing.B) {
				for b.Loop() {
					config := sim.Config{PageSize: servers}
					if saved {
						config.Dir = b.TempDir()
					}
					cloud, err := sim.Start(config)
					if err != nil {
						b.Fatal(err)
					}
					fill(b, cloud, servers)
					cloud.Do(sim.Compute, "GET", "/servers/detail", "")
					if err := cloud.Close(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
