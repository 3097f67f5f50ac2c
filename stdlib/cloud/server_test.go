package cloud_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/sim"
)

func server(more string) string {
	return `{'flavor': '` + smallFlavor + `', 'image': 'cirros'` + more + `}`
}

func TestEachNameIsLookedUpOnce(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	network, _ := r.createNetwork()
	object := r.object(serverType, server(`, 'networks': [{'network': 'private'}, {'network': '`+network.ID+`'}]`))
	d := r.driver(serverType)
	simulated.ClearRequests()
	const servers = 50
	var group sync.WaitGroup
	for range servers {
		group.Go(func() {
			if _, err := d.Create(t.Context(), object); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	all := must(d.List(t.Context()))
	// The flavors, the image, the networks and the one list.
	if got := simulated.Count(http.MethodGet, ""); got != 4 || len(simulated.Requests()) != servers+4 {
		t.Errorf("%d reads among %d requests, want 4 and a create for each server", got, len(simulated.Requests()))
	}
	for _, seen := range all {
		must(d.Delete(t.Context(), driver.Object{ID: seen.ID}))
	}
}

func TestFailedLookUpIsNotKept(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	for _, kind := range []string{"nova.flavor", "glance.image"} {
		name := value.String("later")
		simulated.Inject(sim.Fault{Method: http.MethodGet, Status: http.StatusForbidden})
		mentions(t, r.cloud.Exists(t.Context(), kind, name), "403")
		mentions(t, r.cloud.Exists(t.Context(), kind, name), "the cloud has no")
		r.ok(simulated.Provide(kind, "later"))
		r.ok(r.cloud.Exists(t.Context(), kind, name))
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	var log strings.Builder
	r, simulated := simRun(t, sim.Config{})
	r.options.Debug = &log
	r = r.again()
	shown := r.cloud.Exists(t.Context(), "glance.image", value.String("cirroz").Secret()).Error()
	object := r.object(serverType, server(`, 'user_data': 'unmarked', 'admin_pass': 'hunter2'`))
	object.Inputs = object.Inputs.With("metadata", value.Map(value.Entry{Key: "k", Value: value.String(strings.Repeat("s3cr3t", 50)).Secret()}))
	_, err := r.driver(serverType).Create(t.Context(), object)
	mentions(t, err, "too long")
	if strings.Contains(shown, "cirr") {
		t.Errorf("%s gives the name away", shown)
	}
	shown += err.Error() + log.String()
	for _, secret := range []string{"cirroz", "s3cr3t", "hunter2", "unmarked", "dW5tYXJrZWQ", simulated.Credentials().Password, "gAAAAA"} {
		if strings.Contains(shown, secret) {
			t.Errorf("%s is in %s", secret, shown)
		}
	}
}

func TestLostReplyIsInDoubtAndTheMarkerFindsTheServer(t *testing.T) {
	for _, fault := range []sim.Fault{{Drop: true}, {Truncate: true}, {Status: http.StatusGatewayTimeout}} {
		r, simulated := simRun(t, sim.Config{})
		fault.Method, fault.Path, fault.After = http.MethodPost, "/servers$", true
		simulated.Inject(fault)
		object := r.object(serverType, server(""))
		_, err := r.driver(serverType).Create(t.Context(), object)
		all := must(r.driver(serverType).List(t.Context()))
		if outcome(err) != driver.InDoubt || len(all) != 1 || all[0].Marker != object.Marker {
			t.Errorf("%+v gave %v and %+v", fault, err, all)
		}
	}
}

func TestFailedTaggingStillGivesTheID(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	simulated.Inject(sim.Fault{Path: "/tags$", Status: http.StatusForbidden})
	object := r.object(netType, `{'tags': ['a']}`)
	seen, err := r.driver(netType).Create(t.Context(), object)
	mentions(t, err, "cannot tag the network")
	if object.ID = seen.ID; !slices.Equal(r.drift(object), []string{"tags"}) {
		t.Errorf("the missing tags of %q go unnoticed", seen.ID)
	}
}

func TestUserData(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	for _, text := range []string{"abcd", "#!/bin/sh\r\n\xff\x00é", strings.Repeat("x", 49149)} {
		object := r.object(serverType, server(""))
		object.Inputs = object.Inputs.With("user_data", value.String(text))
		r.start(object)
		if all := simulated.Inventory().Servers; string(all[len(all)-1].UserData) != text {
			t.Errorf("%.20q arrived as %.20q", text, all[len(all)-1].UserData)
		}
	}
	_, err := r.driver(serverType).Create(t.Context(), r.object(serverType, server(`, 'user_data': '`+strings.Repeat("x", 49150)+`'`)))
	mentions(t, err, "user_data is 49150 bytes", "at most 49149")
}

func TestServerFailures(t *testing.T) {
	failing := sim.Build
	r, simulated := simRun(t, sim.Config{Fail: func(task sim.Task, _ sim.Server) string {
		return map[sim.Task]string{failing: "No valid host was found."}[task]
	}})
	if seen := r.until(r.start(r.object(serverType, server(""))), driver.Failed); seen.Detail != "ERROR: No valid host was found" {
		t.Errorf("a failed build reads %q", seen.Detail)
	}
	simulated.Configure(func(*sim.Config) { failing = sim.Resize })
	object := r.create(serverType, server(""))
	changes := r.change(&object, `{'flavor': '`+largeFlavor+`', 'image': 'cirros'}`)
	mentions(t, r.send(object, changes), "kept the old flavor")
}

func TestResizeLeftUnconfirmedIsFinished(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	object := r.create(serverType, server(""))
	simulated.Do(sim.Compute, http.MethodPost, "/servers/"+object.ID+"/action", `{"resize": {"flavorRef": "general1-8"}}`)
	r.equal("status", r.update(&object, `{'flavor': '`+largeFlavor+`', 'image': 'cirros'}`).Get("status"), `'ACTIVE'`)
	if actions := simulated.Count(http.MethodPost, "/action$"); actions != 1 {
		t.Errorf("%d actions, want only the confirmation", actions)
	}
}

func TestAnotherSpellingChangesNothing(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	object := r.create(serverType, `{'flavor': '`+smallFlavor+`', 'image': 'coreos'}`)
	r.update(&object, `{'flavor': 'general1-4', 'image': '`+coreosID+`'}`)
	if actions := simulated.Count(http.MethodPost, "/action$"); actions != 0 {
		t.Errorf("%d actions, want none", actions)
	}
}

func TestUpdatesKeepWhatOthersAdded(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	object := r.create(serverType, server(`, 'metadata': {'a': '1'}, 'tags': ['a']`))
	simulated.Do(sim.Compute, http.MethodPost, "/servers/"+object.ID+"/metadata", `{"metadata": {"theirs": "x"}}`)
	theirs := object
	r.update(&theirs, server(`, 'metadata': {'a': '1'}, 'tags': ['a', 'theirs']`))
	r.check(object)
	shown := r.update(&object, server(""))
	r.equal("metadata", shown.Get("metadata"), fmt.Sprintf(`{'stackc': '%s', 'theirs': 'x'}`, object.Marker))
	r.equal("tags", shown.Get("tags"), `['theirs']`)
}

func TestDeleting(t *testing.T) {
	r, simulated := simRun(t, sim.Config{SoftDelete: true})
	r.remove(r.create(serverType, server("")))
	theirs := r.create(serverType, server(""))
	simulated.Do(sim.Compute, http.MethodDelete, "/servers/"+theirs.ID, "")
	r.until(theirs, driver.Failed)
	r.remove(theirs)
	if left := simulated.Inventory(); len(left.Servers)+len(left.Ports) > 0 {
		t.Errorf("soft deletion left %+v", left)
	}

	simulated.Configure(func(c *sim.Config) { c.SoftDelete, c.DeleteTime = false, time.Hour })
	slow := r.create(serverType, server(""))
	if gone := must(r.driver(serverType).Delete(t.Context(), slow)); gone || r.get(slow).Status != driver.Busy {
		t.Errorf("a server that is being deleted reads %+v", r.get(slow))
	}
	simulated.Advance(time.Hour)
	r.until(slow, driver.Gone)
}

func TestOldNova(t *testing.T) {
	r, simulated := simRun(t, sim.Config{MaxMicroversion: 12})
	r.check(r.create(serverType, server("")))
	_, err := r.driver(serverType).Create(t.Context(), r.object(serverType, server(`, 'tags': ['a']`)))
	mentions(t, err, "tags needs version 2.52")
	if servers := simulated.Inventory().Servers; len(servers) != 1 {
		t.Errorf("there are %d servers", len(servers))
	}
}

func TestRackspaceServer(t *testing.T) {
	r, simulated := simRun(t, sim.Config{Dialect: sim.Rackspace, RackConnect: "DEPLOYED", AutomationTime: time.Minute})
	r.ok(r.cloud.Exists(t.Context(), "neutron.network", value.String(sim.ServiceNet)))
	objects := []driver.Object{r.start(r.object(serverType, server(`, 'user_data': 'x'`))), r.start(r.object(serverType, server("")))}
	if seen := r.get(objects[0]); seen.Status != driver.Busy || !strings.Contains(seen.Detail, "RackConnect") {
		t.Errorf("during automation it reads %+v", seen)
	}
	simulated.Advance(time.Minute)
	for i, actual := range simulated.Inventory().Servers {
		r.check(objects[i])
		seen := r.get(objects[i]).Attributes
		r.equal("the first public address", seen.Get("networks").Get("public").Items()[0], `'`+actual.AccessIPv4+`'`)
		r.equal("accessIPv4", seen.Get("accessIPv4"), `'`+actual.AccessIPv4+`'`)
		if !slices.Equal(actual.NetworkIDs, []string{sim.PublicNet, sim.ServiceNet}) || actual.ConfigDrive != (i == 0) {
			t.Errorf("server %d is %+v", i, actual)
		}
	}
	_, err := r.driver(serverType).Create(t.Context(), r.object(serverType, server(`, 'tags': ['a']`)))
	mentions(t, err, "tags needs")

	simulated.Configure(func(c *sim.Config) { c.AutomationTime, c.ServiceLevel = 0, "Build Error" })
	r.until(r.start(r.object(serverType, server(""))), driver.Failed)
}

func TestQuotas(t *testing.T) {
	r, simulated := simRun(t, sim.Config{Dialect: sim.Rackspace})
	r.create(serverType, server(""))
	unknown := r.object(serverType, server(""))
	unknown.Inputs = unknown.Inputs.With("flavor", value.Unknown(value.StringKind, "x.y"))
	objects := []driver.Object{r.object(serverType, server("")), unknown, r.object(cloudNetworkType, `{'label': 'abc', 'cidr': '10.0.0.0/24'}`)}
	got := fmt.Sprint(r.cloud.Quotas(t.Context(), objects), simulated.Count("", "/limits$"))
	if want := "[{servers 1 100 [1 1 0]} {megabytes of RAM 4096 131072 [4096 0 0]} {networks 0 10 [0 0 1]}] 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	r, simulated = simRun(t, sim.Config{Quotas: map[sim.Quota]int{sim.Instances: 5, sim.Ports: 7}})
	simulated.Inject(sim.Fault{Path: "/limits$", Status: http.StatusForbidden})
	objects = []driver.Object{r.object(serverType, server(`, 'networks': [{'network': 'a'}, {'port': 'b'}]`)), r.object(portType, `{'network': 'a'}`)}
	if got := fmt.Sprint(r.cloud.Quotas(t.Context(), objects)); got != "[{ports 0 7 [1 1]}]" {
		t.Errorf("without Nova's report, got %s", got)
	}
}
