package cloud_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/cinder"
	"github.com/stackc/stackc/stdlib/nova"
	"github.com/stackc/stackc/stdlib/sim"
)

// Replacements and crashes take the runtime, so the tests of the command have those.
func computeContract(t *testing.T, start func(*testing.T) *run) {
	for name, contract := range map[string]func(*run){
		"key pair": keyPairContract, "server group": serverGroupContract, "volume": volumeContract, "offerings": offeringsContract,
		"server drift": serverDriftContract, "taken address": takenAddressContract,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			contract(start(t))
		})
	}
}

func TestComputeOnSimulator(t *testing.T) {
	for _, config := range []sim.Config{{PageSize: 2, VolumeTime: 5 * time.Millisecond}, {IgnoreFilters: true}} {
		t.Run(fmt.Sprint(config.IgnoreFilters), func(t *testing.T) {
			computeContract(t, func(t *testing.T) *run { r, _ := simRun(t, config); return r })
		})
	}
}

// generated returns an object as the runtime presents it to the create of a Generator.
func (r *run) generated(object driver.Object) driver.Object {
	object.Recorded = must(r.driver(object.Type).(driver.Generator).Generate(object))
	return object
}

func keyPairContract(r *run) {
	name := r.object(netType, `{}`).Name
	pair := r.start(r.generated(r.object(nova.KeyPairType, `{'name': '`+name+`'}`)))
	r.check(pair)
	r.equal("an unsaved key", pair.Recorded.Get("private_key"), `''`)
	public := r.get(pair).Attributes.Get("public_key").Text()
	r.check(r.start(r.generated(r.object(nova.KeyPairType, `{'name': '`+name+` copy', 'public_key': '`+public+`\n'}`))))
	_, err := r.driver(pair.Type).Create(r.Context(), r.generated(pair))
	mentions(r, err, "409", "left alone")
	_, err = r.driver(pair.Type).Create(r.Context(), r.object(pair.Type, `{'name': '`+name+`-bad', 'public_key': 'no key'}`))
	mentions(r, err, "400", "Keypair data is invalid")
}

func serverGroupContract(r *run) {
	for _, properties := range []string{`{}`, `{'policies': ['soft-affinity']}`, `{'rules': {'max_server_per_host': 2}}`} {
		r.check(r.create(nova.ServerGroupType, properties))
	}
	_, err := r.driver(nova.ServerGroupType).Create(r.Context(), r.object(nova.ServerGroupType, `{'policies': ['affinity'], 'rules': {'max_server_per_host': 2}}`))
	mentions(r, err, "400", "Only anti-affinity")
}

func volumeContract(r *run) {
	volume := r.create(cinder.VolumeType, `{'size': 1, 'image': 'cirros', 'description': 'root', 'metadata': {'a': [1]}, 'read_only': true, 'volume_type': '__DEFAULT__'}`)
	r.ok(r.driver(volume.Type).(driver.Finisher).Finish(r.Context(), volume))
	r.check(volume)
	r.equal("created", pick(r.get(volume).Attributes, "size", "bootable", "encrypted", "volume_type", "snapshot_id", "metadata_values"),
		`['1', 'true', 'False', '__DEFAULT__', null, {'a': '[1]', 'readonly': 'True'}]`)
	old := volume
	shown := r.update(&volume, `{'size': 2, 'image': 'cirros', 'name': '`+volume.Name+`-new'}`)
	r.equal("changed", pick(shown, "size", "name", "description"), `[2, '`+volume.Name+`-new', null]`)
	r.equal("metadata", pick(shown.Get("metadata"), "a", "readonly"), `[null, 'False']`)
	if got := r.drift(old); !slices.Equal(got, []string{"description", "metadata"}) {
		r.Errorf("drift from the old properties is %v", got)
	}
	mentions(r, r.driver(old.Type).(driver.Checker).Check(r.Context(), old), "has 2 GB and cannot shrink to 1")
	mentions(r, r.send(old, []driver.Change{{Property: "size", How: "update"}}), "cannot shrink")
	r.ok(r.again().cloud.Exists(r.Context(), "cinder.volume", value.String(volume.Name+"-new")))
	mentions(r, r.cloud.Exists(r.Context(), "cinder.vtype", value.String("__DEFALT__")), `did you mean "__DEFAULT__"`)
	mentions(r, r.cloud.Exists(r.Context(), "cinder.snapshot", value.String(coreosID)), "no snapshot")

	data := r.create(cinder.VolumeType, `{'source_volid': '`+volume.ID+`'}`)
	r.equal("the size of a copy", r.get(data).Attributes.Get("size"), `'2'`)
	booted := r.object(serverType, `{'flavor': 'm1.tiny', 'networks': [{'allocate_network': 'none'}],
		'block_device_mapping': [{'device_name': 'vda', 'volume_id': '`+volume.Name+`-new'}]}`)
	host := r.start(booted)
	if got := r.until(host, driver.Ready).TakesAlong; got == nil || len(got) > 0 {
		r.Errorf("a server that keeps its volume would take along %#v", got)
	}
	if _, err := r.driver(serverType).Create(r.Context(), booted); outcome(err) != driver.InUse {
		r.Errorf("booting from a volume in use gave %v", err)
	}
	attachment := r.create(cinder.AttachmentType, `{'instance_uuid': '`+host.Name+`', 'volume_id': '`+data.Name+`', 'mountpoint': '/dev/vdb'}`)
	r.check(attachment)
	if _, err := r.driver(data.Type).Delete(r.Context(), data); outcome(err) != driver.InUse {
		r.Errorf("deleting an attached volume gave %v", err)
	}
	r.remove(attachment)
	r.equal("after the detach", r.get(data).Attributes.Get("status"), `'available'`)
}

func offeringsContract(r *run) {
	find := func(typeName, filters string) (value.Value, error) {
		seen, err := r.driver(typeName).(driver.Finder).Find(r.Context(), driver.Object{Inputs: parse(filters), Reads: []string{"extra_specs"}})
		return seen.Attributes, err
	}
	r.equal("the smallest that fits", pick(must(find(nova.FlavorType, `{'min_vcpus': 2}`)), "name", "ram", "is_public", "extra_specs"), `['`+smallFlavor+`', 4096, true, {}]`)
	r.equal("by size", must(find(nova.FlavorType, `{'vcpus': 1, 'ram': 512}`)).Get("name"), `'m1.tiny'`)
	_, err := find(nova.FlavorType, `{'vcpus': 1}`)
	mentions(r, err, "more than one flavor")
	r.equal("the image", must(find(nova.ImageType, `{'name': 'coreos', 'visibility': 'public', 'properties': {'min_ram': 0}, 'most_recent': true}`)).Get("id"), `'`+coreosID+`'`)
	_, err = find(nova.ImageType, `{'name': 'coreos', 'tags': ['absent']}`)
	mentions(r, err, "no image matches")
	_, err = find(nova.ImageType, `{'name': 'cores'}`)
	mentions(r, err, `did you mean "coreos"`)
}

func TestNewestImage(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	simulated.Advance(time.Hour)
	r.ok(simulated.Provide("glance.image", "newer"))
	seen := must(r.driver(nova.ImageType).(driver.Finder).Find(t.Context(), driver.Object{Inputs: parse(`{'most_recent': true}`)}))
	r.equal("the newest", seen.Attributes.Get("name"), `'newer'`)
}

func TestVolumeQuota(t *testing.T) {
	r, simulated := simRun(t, sim.Config{Quotas: map[sim.Quota]int{sim.Volumes: 1, sim.Gigabytes: 9, sim.KeyPairs: 2}})
	r.create(cinder.VolumeType, `{'size': 2}`)
	objects := []driver.Object{
		r.object(cinder.VolumeType, `{'size': 3}`), r.object(nova.KeyPairType, `{'name': 'k'}`),
		r.object(serverType, `{'flavor': 'm1.tiny', 'block_device_mapping_v2': [{'image': 'cirros', 'volume_size': 4}]}`),
	}
	if got, want := fmt.Sprint(r.cloud.Quotas(t.Context(), objects)), "[{key pairs 1 2 [0 1 0]} {volumes 1 1 [1 0 1]} {gigabytes of volumes 2 9 [3 0 4]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	_, err := r.driver(cinder.VolumeType).Create(t.Context(), objects[0])
	if mentions(t, err, "413", "VolumeLimitExceeded"); simulated.Count(http.MethodPost, "/volumes$") != 2 {
		t.Error("a full quota was taken for a rate limit")
	}
}

func TestVolumeSourcesAndTypes(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	for _, kind := range []string{"cinder.vtype", "cinder.snapshot", "cinder.backup"} {
		r.ok(simulated.Provide(kind, "theirs"))
	}
	r.check(r.create(cinder.VolumeType, `{'backup_id': 'theirs'}`))
	volume := r.create(cinder.VolumeType, `{'snapshot_id': 'theirs'}`)
	r.equal("type", r.update(&volume, `{'snapshot_id': 'theirs', 'volume_type': 'theirs'}`).Get("volume_type"), `'theirs'`)
}

func TestChangeOfNetworksKeepsWhatItCan(t *testing.T) {
	r, simulated := simRun(t, sim.Config{PortLinger: 5 * time.Millisecond})
	network, _ := r.createNetwork()
	port, theirs := r.create(portType, `{'network': 'private'}`), r.create(portType, `{'network': 'private'}`)
	object := r.object(serverType, server(`, 'networks': [{'network': 'private'}, {'port': '`+port.ID+`'}]`))
	t.Cleanup(func() { r.ok(r.driver(serverType).(driver.Tidier).Tidy(context.Background(), object)) })
	object = r.start(object)
	simulated.Do(sim.Compute, http.MethodPost, "/servers/"+object.ID+"/os-interface", `{"interfaceAttachment": {"port_id": "`+theirs.ID+`"}}`)
	first := simulated.Inventory().Servers[0].PortIDs[0]
	ports := func(networks string) []string {
		r.update(&object, server(`, 'networks': `+networks))
		return simulated.Inventory().Servers[0].PortIDs
	}
	got := ports(`[{'network': '` + network.Name + `'}, {'network': 'private'}]`)
	if len(got) != 3 || !slices.Equal(got[:2], []string{first, theirs.ID}) {
		t.Errorf("the ports are %v, want %s, %s and a new one", got, first, theirs.ID)
	}
	if next := ports(`[{'network': '` + network.ID + `'}, {'port': '` + port.Name + `'}]`); !slices.Equal(next, []string{theirs.ID, got[2], port.ID}) {
		t.Errorf("the ports went from %v to %v", got, next)
	}
	changes := r.change(&object, server(""))
	if mentions(t, r.send(object, changes), "not exactly one network"); len(simulated.Inventory().Servers[0].PortIDs) != 3 {
		t.Error("NICs were detached with nothing to take their place")
	}
}

func TestRackspaceCloudServer(t *testing.T) {
	r, simulated := simRun(t, sim.Config{Dialect: sim.Rackspace, RateLimits: []sim.RateLimit{}})
	network := r.create(cloudNetworkType, `{'label': 'backend', 'cidr': '10.9.0.0/24'}`)
	object := r.start(r.generated(r.object(nova.CloudServerType, server(`, 'save_admin_pass': true`))))
	r.check(object)
	r.equal("privateIPv4", r.get(object).Attributes.Get("privateIPv4"), `'`+simulated.Inventory().Servers[0].Addresses["private"][0]+`'`)
	r.update(&object, `{'flavor': '`+smallFlavor+`', 'image': 'coreos', 'save_admin_pass': true, 'networks': [{'uuid': '`+sim.PublicNet+`'}, {'uuid': 'backend'}]}`)
	if got := simulated.Inventory().Servers[0].NetworkIDs; !slices.Equal(got, []string{sim.PublicNet, network.ID}) {
		t.Errorf("its networks are %v", got)
	}
	withPassword := slices.DeleteFunc(simulated.Requests(), func(request sim.Request) bool {
		return !strings.Contains(string(request.Body), `"adminPass":"`+object.Recorded.Get("admin_pass").Text()+`"`)
	})
	if len(withPassword) != 2 {
		t.Errorf("%d requests had the saved password, want the create and the rebuild", len(withPassword))
	}
	volume := r.create(cinder.VolumeType, `{'size': 75}`)
	r.check(r.create(cinder.AttachmentType, `{'instance_uuid': '`+object.ID+`', 'volume_id': '`+volume.ID+`'}`))
}

// Nova refuses to detach a volume that Cinder is working on. The work may have ended by the time the driver looks.
func TestDetachWaitsForABusyVolume(t *testing.T) {
	for _, c := range []struct{ growing, endsAtOnce bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			r, simulated := simRun(t, sim.Config{})
			host, volume := r.create(serverType, server("")), r.create(cinder.VolumeType, `{'size': 1}`)
			simulated.Configure(func(config *sim.Config) { config.VolumeTime = time.Hour })
			endWork := func() { simulated.Advance(time.Hour) }
			link := r.object(cinder.AttachmentType, `{'instance_uuid': '`+host.ID+`', 'volume_id': '`+volume.ID+`'}`)
			link.ID = must(r.driver(link.Type).Create(t.Context(), link)).ID
			if c.growing {
				endWork()
				changes := r.change(&volume, `{'size': 2}`)
				// It stands for a run that is killed, and so does not wait.
				_ = r.driver(volume.Type).(driver.Updater).Update(t.Context(), volume, changes,
					func(context.Context, func(driver.Observation) bool) (driver.Observation, error) {
						return driver.Observation{}, nil
					})
				r.equal("before the detach", r.get(volume).Attributes.Get("status"), `'extending'`)
			}
			if c.endsAtOnce {
				simulated.Inject(sim.Fault{Method: http.MethodDelete, After: true, Hook: func(sim.Request) { endWork() }})
			}
			if _, err := r.driver(link.Type).Delete(t.Context(), link); outcome(err) != driver.InUse {
				t.Errorf("the runtime would not try again after %v", err)
			}
			endWork()
			simulated.Configure(func(config *sim.Config) { config.VolumeTime = 0 })
			r.remove(link)
			r.equal("after the detach", r.get(volume).Attributes.Get("status"), `'available'`)
		})
	}
}

// 10.9.0.1 is the router's.
func TestAnAddressThatStaysTakenIsRefusedAtOnce(t *testing.T) {
	for name, taker := range map[string]string{
		"a server asks":  `OS::Nova::Server { flavor = "m1.tiny", image = "cirros", networks = [{ network = net.id, fixed_ip = "10.9.0.1" }] }`,
		"it is a secret": `OS::Neutron::Port { network = net.id, fixed_ips = [{ ip_address = secret("10.9.0.1") }] }`,
		"no port has it": `OS::Neutron::Port { network = net.id, fixed_ips = [{ ip_address = "10.9.0.78" }, { ip_address = "10.9.0.78" }] }`,
	} {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, 0, func(s *subject) {
				_, err := s.run(fmt.Sprintf(routedPort, "") + "resource taker: " + strings.Replace(taker, "{", "{ @depends_on = [link],", 1))
				mentions(s, err, "taker", "already")
				if tries := s.sim.Count(http.MethodPost, "/(servers|ports)$") - 1; tries > 2 {
					s.Errorf("it was asked for %d times", tries)
				}
			})
		})
	}
}

// A port can outlive its server, and keep the address that a successor asks for.
func TestAnAddressOfAServerThatIsGoneIsWaitedFor(t *testing.T) {
	for name, c := range map[string]struct{ typeName, properties string }{
		"server":        {serverType, server(`, 'networks': [{'network': 'private', 'fixed_ip': 'IP'}]`)},
		"server's port": {serverType, server(`, 'networks': [{'network': 'private', 'fixed_ip': 'IP', 'port_extra_properties': {'admin_state_up': true}}]`)},
		"port":          {portType, `{'network': 'private', 'fixed_ips': [{'ip_address': 'IP'}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			r, simulated := simRun(t, sim.Config{PortLinger: time.Hour})
			holder := r.createServer(`'networks': [{'network': 'private'}]`)
			address := r.get(holder).Attributes.Get("first_address").Text()
			successor := r.object(c.typeName, strings.Replace(c.properties, "IP", address, 1))
			refusal := func(when string, want driver.Outcome) {
				_, err := r.driver(c.typeName).Create(t.Context(), successor)
				if mentions(t, err, address); outcome(err) != want {
					t.Errorf("%s, the outcome is %d, want %d: %v", when, outcome(err), want, err)
				}
			}
			refusal("while the server runs", driver.Refused)
			r.remove(holder)
			refusal("once it has gone", driver.InUse)
			simulated.Advance(time.Hour)
			r.start(successor)
		})
	}
}
