//go:build linux

package main

import (
	"encoding/base64"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
)

// floor is the least that a script can do to build the cluster: it logs in, sends each wave of requests at
// once and polls one list. It keeps no state and checks nothing first.
type floor struct {
	client
	minions         int
	network, subnet string
	// servers has the discovery server first.
	servers []string
}

func (b *bench) floor(minions int) deployer {
	f := &floor{minions: minions}
	step := func(work func()) func() sample {
		return func() sample { return timed(func() { f.client = b.logIn(); work() }) }
	}
	return deployer{"Floor script", step(f.create), step(f.noOp), step(f.destroy)}
}

func atOnce(calls ...func()) {
	var group errgroup.Group
	for _, call := range calls {
		group.Go(func() (err error) {
			defer catch(&err)
			call()
			return nil
		})
	}
	check(group.Wait())
}

func (f *floor) create() {
	var flavor, private, address string
	f.servers = make([]string, 3+f.minions)
	boot := func(i int, name string, networks ...string) func() {
		return func() {
			var nics []object
			for _, id := range networks {
				nics = append(nics, object{"uuid": id})
			}
			f.servers[i] = f.call(openstack.Compute, "POST", "servers", object{"server": object{
				"name": name, "imageRef": "3eba4fbb-51da-4233-b699-8a4030561add", "flavorRef": flavor, "key_name": "lab", "networks": nics,
				"config_drive": true, "user_data": base64.StdEncoding.EncodeToString([]byte("join=" + address)),
			}}).Get("server").Get("id").Text()
		}
	}
	atOnce(func() {
		f.network = f.call(openstack.Network, "POST", "networks", object{"network": object{"name": "cluster"}}).Get("network").Get("id").Text()
		f.subnet = f.call(openstack.Network, "POST", "subnets", object{"subnet": object{
			"name": "cluster", "network_id": f.network, "cidr": "192.168.0.0/22", "ip_version": 4,
		}}).Get("subnet").Get("id").Text()
	}, func() {
		atOnce(
			func() { flavor = f.idOf(openstack.Compute, "flavors", "4 GB General Purpose v1") },
			func() { private = f.idOf(openstack.Network, "networks", "private") })
		boot(0, "discovery", private)()
		address = string(f.awaitActive(1)[0].Get("addresses").JSON())
	})
	wave := []func(){boot(1, "overlord", private), boot(2, "master", private, f.network)}
	for i := range f.minions {
		wave = append(wave, boot(3+i, fmt.Sprint("minion-", i), private, f.network))
	}
	atOnce(wave...)
	f.awaitActive(len(f.servers))
}

func (f *floor) idOf(api openstack.API, collection, name string) string {
	all := f.call(api, "GET", collection, nil).Get(collection).Items()
	return all[slices.IndexFunc(all, func(v value.Value) bool { return v.Get("name").Text() == name })].Get("id").Text()
}

func (f *floor) list() []value.Value {
	all := f.call(openstack.Compute, "GET", "servers/detail", nil).Get("servers").Items()
	return slices.DeleteFunc(slices.Clone(all), func(server value.Value) bool { return !slices.Contains(f.servers, server.Get("id").Text()) })
}

func (f *floor) awaitActive(count int) (servers []value.Value) {
	poll(func() bool {
		servers = slices.DeleteFunc(f.list(), func(server value.Value) bool {
			if server.Get("status").Text() == "ERROR" {
				check(fmt.Errorf("a server of the floor script failed: %s", server.Get("fault").JSON()))
			}
			return server.Get("status").Text() != "ACTIVE"
		})
		return len(servers) == count
	})
	return servers
}

func (f *floor) noOp() {
	atOnce(func() { f.list() },
		func() { f.call(openstack.Network, "GET", "networks/"+f.network, nil) },
		func() { f.call(openstack.Network, "GET", "subnets/"+f.subnet, nil) })
}

func (f *floor) destroy() {
	var wave []func()
	for _, id := range f.servers {
		if id != "" {
			wave = append(wave, func() { f.call(openstack.Compute, "DELETE", "servers/"+id, nil) })
		}
	}
	atOnce(wave...)
	poll(func() bool { return len(f.list()) == 0 })
	if f.network != "" {
		f.call(openstack.Network, "DELETE", "networks/"+f.network, nil) // which takes its subnet along
	}
}
