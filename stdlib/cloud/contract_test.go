package cloud_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/cinder"
	"github.com/stackc/stackc/stdlib/sim"
)

// The contract holds on the simulator and on a real cloud. It needs the images
// cirros and coreos, the key pair lab and the two flavors below.
const (
	smallFlavor = "4 GB General Purpose v1"
	largeFlavor = "8 GB General Purpose v1"
	coreosID    = "3eba4fbb-51da-4233-b699-8a4030561add"
)

func openStackContract(t *testing.T, start func(*testing.T) *run) {
	for name, contract := range map[string]func(*run){
		"network": networkContract, "subnet": subnetContract, "port": portContract, "lookup": lookupContract,
		"in use": inUseContract, "server options": serverOptionsContract, "disks": disksContract, "names": namesContract,
		"server": func(r *run) {
			network, _ := r.createNetwork()
			serverContract(r, network, network.Name)
		},
	} {
		t.Run(name, func(t *testing.T) { contract(start(t)) })
	}
}

func TestContractOnSimulatedOpenStack(t *testing.T) {
	openStackContract(t, func(t *testing.T) *run {
		t.Parallel()
		r, _ := simRun(t, sim.Config{PageSize: 2, Quotas: map[sim.Quota]int{sim.Instances: 10, sim.Cores: 40, sim.RAM: 1 << 16, sim.Networks: 10, sim.Ports: 50}})
		return r
	})
}

func TestContractWhereFiltersAreIgnored(t *testing.T) {
	openStackContract(t, func(t *testing.T) *run {
		t.Parallel()
		r, _ := simRun(t, sim.Config{IgnoreFilters: true})
		return r
	})
}

func TestContractOnSimulatedRackspace(t *testing.T) {
	r, _ := simRun(t, sim.Config{Dialect: sim.Rackspace, PageSize: 2})
	network := r.create(cloudNetworkType, `{'label': 'backend', 'cidr': '10.9.0.7/24'}`)
	r.check(network)
	r.equal("label", r.get(network).Attributes.Get("label"), `'backend'`)
	serverContract(r, network, "backend")
	if _, err := r.driver(cloudNetworkType).Delete(t.Context(), network); outcome(err) != driver.InUse {
		t.Errorf("deleting a network with a server on it gave %v", err)
	}
}

func (r *run) createNetwork() (network, subnet driver.Object) {
	r.Helper()
	network = r.create(netType, `{}`)
	return network, r.create(subnetType, fmt.Sprintf(`{'network': '%s', 'cidr': '10.9.0.0/24'}`, network.ID))
}

func networkContract(r *run) {
	network := r.create(netType, `{'tags': ['b', 'a', 'a'], 'port_security_enabled': false, 'value_specs': {'description': 'ours', 'mtu': 1400}}`)
	r.check(network)
	shown := r.get(network, "show").Attributes.Get("show")
	r.equal("name", shown.Get("name"), `'`+network.Name+`'`)
	r.equal("mtu", shown.Get("mtu"), `1400`)
	r.equal("description", shown.Get("description"), `'`+network.Marker.String()+` ours'`)

	shown = r.update(&network, `{'name': 'stackc test & more', 'admin_state_up': false, 'tags': ['c'], 'value_specs': {'mtu': 1300}}`)
	r.equal("changed", pick(shown, "name", "admin_state_up", "tags", "mtu", "port_security_enabled"), `['stackc test & more', false, ['c'], 1300, true]`)
	r.equal("description", shown.Get("description"), `'`+network.Marker.String()+`'`)

	old := network
	shown = r.update(&network, `{}`)
	r.equal("emptied", pick(shown, "name", "admin_state_up", "tags"), `['`+network.Name+`', true, []]`)
	if got := r.drift(old); !slices.Equal(got, []string{"admin_state_up", "name", "tags"}) {
		r.Errorf("drift from the old properties is %v", got)
	}
}

func pick(v value.Value, keys ...string) value.Value {
	return value.Strings(keys).MapItems(func(key value.Value) value.Value { return v.Get(key.Text()) })
}

func subnetContract(r *run) {
	network := r.create(netType, `{}`)
	with := func(more string) string {
		return fmt.Sprintf(`{'network': '%s', 'cidr': '10.9.0.0/24'%s}`, network.Name, more)
	}
	keys := []string{"gateway_ip", "allocation_pools", "dns_nameservers", "host_routes", "enable_dhcp"}
	subnet := r.create(subnetType, with(`, 'gateway_ip': null, 'enable_dhcp': false, 'dns_nameservers': ['10.0.0.9', '10.0.0.8'], 'tags': ['t'],
		'allocation_pools': [{'start': '10.9.0.10', 'end': '10.9.0.20'}], 'host_routes': [{'destination': '10.8.0.0/16', 'nexthop': '10.9.0.2'}]`))
	r.check(subnet)
	r.equal("created", pick(r.get(subnet).Attributes, keys...), `[null, [{'start': '10.9.0.10', 'end': '10.9.0.20'}],
		['10.0.0.9', '10.0.0.8'], [{'destination': '10.8.0.0/16', 'nexthop': '10.9.0.2'}], false]`)
	r.equal("emptied", pick(r.update(&subnet, with("")), keys...), `['10.9.0.1', [{'start': '10.9.0.2', 'end': '10.9.0.254'}], [], [], true]`)
	r.equal("moved gateway", pick(r.update(&subnet, with(`, 'gateway_ip': '10.9.0.254'`)), keys[:2]...),
		`['10.9.0.254', [{'start': '10.9.0.1', 'end': '10.9.0.253'}]]`)
	r.equal("no gateway", pick(r.update(&subnet, with(`, 'gateway_ip': ''`)), keys[:2]...), `[null, [{'start': '10.9.0.1', 'end': '10.9.0.254'}]]`)

	sixth := fmt.Sprintf(`{'network': '%s', 'cidr': 'fd00:9::/64', 'ip_version': 6, 'dns_nameservers': ['FD00:0::53']`, network.ID)
	subnet = r.create(subnetType, sixth+`, 'gateway_ip': 'fd00:9::9'}`)
	r.equal("the default gateway of IPv6", r.update(&subnet, sixth+`}`).Get("gateway_ip"), `'fd00:9::'`)
}

func portContract(r *run) {
	network, subnet := r.createNetwork()
	with := func(more string) string { return fmt.Sprintf(`{'network': '%s'%s}`, network.ID, more) }
	port := r.create(portType, with(`, 'fixed_ips': [{'subnet_id': '`+subnet.Name+`', 'ip_address': '10.9.0.50'}], 'security_groups': [],
		'mac_address': 'FA:16:3E:00:09:01', 'allowed_address_pairs': [{'ip_address': '10.9.0.99', 'mac_address': ''}], 'tags': ['t']`))
	r.check(port)
	seen := r.get(port, "subnets", "network").Attributes
	address := fmt.Sprintf(`[{'subnet_id': '%s', 'ip_address': '10.9.0.50'}]`, subnet.ID)
	r.equal("created", pick(seen, "fixed_ips", "security_groups"), `[`+address+`, []]`)
	r.equal("subnet", seen.Get("subnets").Items()[0].Get("cidr"), `'10.9.0.0/24'`)
	r.equal("network", seen.Get("network").Get("name"), `'`+network.Name+`'`)

	with = func(more string) string {
		return fmt.Sprintf(`{'network': '%s', 'mac_address': 'FA:16:3E:00:09:01'%s}`, network.ID, more)
	}
	shown := r.update(&port, with(""))
	r.equal("emptied", pick(shown, "fixed_ips", "allowed_address_pairs", "tags"), `[`+address+`, [], []]`)
	defaultGroup := string(shown.Get("security_groups").JSON())
	if shown.Get("security_groups").Len() != 1 {
		r.Errorf("without security_groups the port has %s, want the default group", defaultGroup)
	}
	keys := []string{"port_security_enabled", "security_groups"}
	r.equal("open", pick(r.update(&port, with(`, 'port_security_enabled': false`)), keys...), `[false, []]`)
	r.equal("closed again", pick(r.update(&port, with("")), keys...), `[true, `+defaultGroup+`]`)
	r.equal("by name", r.update(&port, with(`, 'security_groups': ['default', 'default']`)).Get("security_groups"), defaultGroup)
	r.equal("no address", r.update(&port, with(`, 'no_fixed_ips': true, 'security_groups': []`)).Get("fixed_ips"), `[]`)
	if addresses := r.update(&port, with("")).Get("fixed_ips"); addresses.Len() != 1 {
		r.Errorf("without no_fixed_ips the port has %s", addresses)
	}
}

func lookupContract(r *run) {
	network, subnet := r.createNetwork()
	twin := r.create(netType, `{'name': '`+network.Name+`', 'tags': ['x', 'y']}`)
	find := func(typeName, filters string) (driver.Observation, error) {
		return r.driver(typeName).(driver.Finder).Find(r.Context(), driver.Object{Type: typeName, Inputs: parse(filters)})
	}
	_, err := find(netType, `{'name': '`+network.Name+`'}`)
	mentions(r, err, "more than one network", network.ID, twin.ID)
	_, err = find(netType, `{'name': '`+network.Name+`', 'external': true}`)
	mentions(r, err, "no network matches")
	_, err = find(netType, `{'name': '`+network.Name+`x'}`)
	mentions(r, err, `did you mean "`+network.Name+`"`)
	for filters, want := range map[string]driver.Object{
		`{'name': '` + network.Name + `', 'tags': ['y'], 'external': false}`:        twin,
		`{'id': '` + network.ID + `'}`:                                              network,
		`{'network': '` + network.ID + `', 'cidr': '10.9.0.1/24', 'ip_version': 4}`: subnet,
	} {
		if seen, err := find(want.Type, filters); err != nil || seen.Attributes.Get("id").Text() != want.ID {
			r.Errorf("%s found %q, %v", filters, seen.ID, err)
		}
	}
	mentions(r, r.again().cloud.Exists(r.Context(), "neutron.network", value.String(network.Name)), "more than one network", twin.ID)
}

func inUseContract(r *run) {
	network, subnet := r.createNetwork()
	port := r.create(portType, `{'network': '`+network.ID+`'}`)
	for _, object := range []driver.Object{subnet, network} {
		gone, err := r.driver(object.Type).Delete(r.Context(), object)
		mentions(r, err, "409", port.ID+" (not attached)", "(request req-")
		if gone || outcome(err) != driver.InUse {
			r.Errorf("deleting %s in use gave %v, %v", object.Type, gone, outcome(err))
		}
	}
}

func serverContract(r *run, network driver.Object, networkName string) {
	with := func(flavor, image, more string) string {
		return fmt.Sprintf(`{'flavor': '%s', 'image': '%s', 'key_name': 'lab', 'user_data': 'abcd',
			'networks': [{'uuid': '%s', 'fixed_ip': '10.9.0.7'}]%s}`, flavor, image, network.ID, more)
	}
	server := r.create(serverType, with(smallFlavor, "cirros", `, 'metadata': {'role': 'db', 'old key': 'x', 'ports': [1, 2], 'on': true}`))
	r.check(server)
	seen := r.get(server, "show").Attributes
	r.equal("networks", seen.Get("networks"), fmt.Sprintf(`{'%s': ['10.9.0.7'], '%s': ['10.9.0.7']}`, networkName, network.ID))
	r.equal("created", pick(seen, "name", "first_address", "accessIPv4", "accessIPv6"), `['`+server.Name+`', '10.9.0.7', '10.9.0.7', '']`)
	r.equal("metadata", pick(seen.Get("show").Get("metadata"), "role", "ports", "on"), `['db', '[1,2]', 'true']`)

	old := server
	const changed = `, 'name': 'stackc-test-renamed', 'metadata': {'role': 'web'}`
	shown := r.update(&server, with(smallFlavor, "coreos", changed))
	r.equal("changed", pick(shown, "name", "status"), `['stackc-test-renamed', 'ACTIVE']`)
	r.equal("image", shown.Get("image").Get("id"), `'`+coreosID+`'`)
	r.equal("metadata", pick(shown.Get("metadata"), "role", "old key", "ports"), `['web', null, null]`)
	if got := r.drift(old); !slices.Equal(got, []string{"metadata"}) {
		r.Errorf("drift from the old properties is %v", got)
	}

	// A resize ends on the new flavor, or else in an error that says so.
	stale := server
	changes := r.change(&server, with(largeFlavor, "coreos", changed))
	if err := r.send(server, changes); err != nil && r.mayLackRoom {
		mentions(r, err, "kept the old flavor")
		server, stale = stale, server
	} else {
		r.ok(errors.Join(err, r.send(server, changes)))
	}
	r.check(server)
	if got := r.drift(stale); !slices.Equal(got, []string{"flavor"}) || r.get(server).Detail != "ACTIVE" {
		r.Errorf("after the resize it is %s, and drift from the other flavor is %v", r.get(server).Detail, got)
	}
}

func serverOptionsContract(r *run) {
	network, _ := r.createNetwork()
	port := r.create(portType, `{'network': '`+network.ID+`', 'fixed_ips': [{'ip_address': '10.9.0.8'}]}`)
	with := func(more string) string {
		return `{'flavor': 'm1.small', 'image': '` + coreosID + `', 'networks': [{'port': '` + port.Name + `'}], 'config_drive': true,
			'availability_zone': 'nova', 'diskConfig': 'AUTO', 'admin_pass': 'hunter2!', 'user_data_update_policy': 'REBUILD'` + more + `}`
	}
	server := r.create(serverType, with(`, 'tags': ['a'], 'user_data': 'one'`))
	r.check(server)
	seen := r.get(server, "show", "addresses").Attributes
	r.equal("options", pick(seen.Get("show"), "config_drive", "OS-DCF:diskConfig", "tags"), `['True', 'AUTO', ['a']]`)
	address := seen.Get("addresses").Get(network.ID).Items()[0]
	r.equal("address", pick(address, "addr", "port", "version"), `['10.9.0.8', '`+port.ID+`', 4]`)
	r.equal("its subnet", address.Get("subnets").Items()[0].Get("gateway_ip"), `'10.9.0.1'`)
	r.equal("tags", r.update(&server, with(`, 'tags': ['b'], 'user_data': 'two'`)).Get("tags"), `['b']`)
	r.again().check(port)

	bare := r.create(serverType, `{'flavor': 'm1.tiny', 'image': 'cirros', 'networks': [{'allocate_network': 'none'}]}`)
	r.equal("without a network", pick(r.get(bare).Attributes, "networks", "first_address", "accessIPv4"), `[{}, '', '']`)
	grouped := r.create(serverType, `{'flavor': 'm1.tiny', 'image': 'cirros', 'networks': [{'network': '`+network.Name+`'}], 'security_groups': ['default']}`)
	r.equal("groups", r.get(grouped, "show").Attributes.Get("show").Get("security_groups"), `[{'name': 'default'}]`)
}

func disksContract(r *run) {
	const head = `{'flavor': '` + smallFlavor + `', 'networks': [{'allocate_network': 'none'}], `
	fromVolume := r.create(serverType, head+`'block_device_mapping_v2': [{'image_id': 'cirros', 'volume_size': 1, 'delete_on_termination': true}]}`)
	r.check(fromVolume)
	r.equal("the image of a server on a volume", r.get(fromVolume, "show").Attributes.Get("show").Get("image"), `''`)
	withData := r.create(serverType, head+`'image': 'coreos', 'scheduler_hints': {'rack': 'any'}, 'personality': {'/etc/motd': 'hi'},
		'block_device_mapping_v2': [{'image': 'cirros', 'volume_size': 1, 'boot_index': -1, 'delete_on_termination': true}]}`)
	r.equal("the image of a server with a volume", r.get(withData, "show").Attributes.Get("show").Get("image").Get("id"), `'`+coreosID+`'`)

	// As in Heat, the older form boots from vda even beside an image.
	root := r.create(cinder.VolumeType, `{'size': 1, 'image': 'cirros'}`)
	mentions(r, r.refused(serverType, head+`'image': 'coreos', 'block_device_mapping_v2': [{'device_name': 'vda', 'volume_id': '`+root.ID+`'}]}`), "same device name")
	r.create(serverType, head+`'image': 'coreos', 'block_device_mapping': [{'device_name': 'vda', 'volume_id': '`+root.ID+`'}]}`)
	r.equal("the root's device", r.get(root, "show").Attributes.Get("show").Get("attachments").Items()[0].Get("device"), `'/dev/vda'`)
}

func namesContract(r *run) {
	exists := func(kind, name string) error { return r.cloud.Exists(r.Context(), kind, value.String(name)) }
	for _, known := range [][2]string{
		{"nova.flavor", "m1.tiny"}, {"nova.keypair", "lab"}, {"glance.image", "cirros"}, {"glance.image", coreosID},
		{"neutron.network", "private"}, {"neutron.security_group", "default"}, {"trove.flavor", "cannot be checked"},
	} {
		r.ok(exists(known[0], known[1]))
	}
	mentions(r, exists("nova.flavor", "m1.tinny"), `no flavor "m1.tinny"`, `did you mean "m1.tiny"?`)
	mentions(r, exists("nova.keypair", "somebody"), `no key pair "somebody"`, "lab")
	mentions(r, exists("glance.image", "in:cirros,a&b"), "no image", "coreos")
	mentions(r, exists("glance.image", "99999999-9999-9999-9999-999999999999"), "no image")
	mentions(r, exists("neutron.port", "99999999-9999-9999-9999-999999999999"), "no port")

	objects := []driver.Object{r.object(netType, `{}`), r.object(serverType, `{'flavor': '`+smallFlavor+`', 'image': 'cirros', 'networks': [{'network': 'private'}]}`)}
	want := map[string][]int64{"servers": {0, 1}, "cores": {0, 4}, "megabytes of RAM": {0, 4096}, "networks": {1, 0}, "ports": {0, 1}}
	for _, quota := range r.cloud.Quotas(r.Context(), objects) {
		if !slices.Equal(quota.Needs, want[quota.What]) || quota.Limit < quota.Used {
			r.Errorf("quota %+v, want needs of %v", quota, want[quota.What])
		}
	}
}
