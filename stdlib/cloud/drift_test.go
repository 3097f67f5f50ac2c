package cloud_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
	"github.com/stackc/stackc/stdlib/sim"
)

// stranger makes a call on an object as someone else would.
func (r *run) stranger(kind *openstack.Kind, id string, call rest.Call) value.Value {
	r.Helper()
	body, err := openstack.Collection{Session: must(r.again().cloud.Session(r.Context())), Kind: kind}.Call(r.Context(), id, call)
	r.ok(err)
	return body
}

// createServer also removes the ports that were made for the server.
func (r *run) createServer(more string) driver.Object {
	r.Helper()
	object := r.object(serverType, `{'flavor': 'm1.tiny', 'image': 'cirros', `+more+`}`)
	r.Cleanup(func() { r.ok(r.driver(serverType).(driver.Tidier).Tidy(context.Background(), object)) })
	object = r.start(object)
	r.until(object, driver.Ready)
	return object
}

// portOn returns the id of the server's port on a network.
func (r *run) portOn(server, network driver.Object) string {
	r.Helper()
	for _, nic := range r.stranger(openstack.Servers, server.ID, rest.Call{Path: []string{"os-interface"}, Reply: "interfaceAttachments"}).Items() {
		if nic.Get("net_id").Text() == network.ID {
			return nic.Get("port_id").Text()
		}
	}
	r.Fatal("the server has no NIC on the network")
	return ""
}

func (r *run) unplug(server, network driver.Object) {
	r.Helper()
	r.stranger(openstack.Servers, server.ID, rest.Call{Method: http.MethodDelete, Path: []string{"os-interface", r.portOn(server, network)}})
	_, err := r.wait(server)(r.Context(), func(seen driver.Observation) bool { return seen.Attributes.Get("networks").Get(network.ID).IsNull() })
	r.ok(err)
}

// repairs requires that a new run finds drift in one property, and that an update ends it.
func (r *run) repairs(object driver.Object, property string) {
	r.Helper()
	plan := r.again()
	must(plan.driver(portType).List(r.Context())) // as for a stack that has ports
	if got := plan.drift(object); !slices.Equal(got, []string{property}) {
		r.Fatalf("drift is %v, want %s", got, property)
	}
	how := r.cloud.Schema(object.Type).Properties[property].ChangeFor(object.Inputs)
	if how != schema.Update {
		r.Fatalf("setting %s back would %s the object", property, how)
	}
	r.ok(r.send(object, []driver.Change{{Property: property, How: how, Prior: object.Inputs.Get(property)}}))
	r.again().check(object)
}

func serverDriftContract(r *run) {
	network, subnet := r.createNetwork()
	group, other := r.create(groupType, `{}`), r.create(groupType, `{}`)
	nics := `'networks': [{'network': 'private'}, {'subnet': '` + subnet.ID + `'}]`
	server := r.createServer(nics + `, 'security_groups': ['` + group.ID + `']`)
	port := r.portOn(server, network)
	r.again().check(server)

	r.unplug(server, network)
	if r.repairs(server, "networks"); r.portOn(server, network) != port {
		r.Error("the NIC came back with another port, and so another address")
	}

	setGroups := func(ids ...string) {
		r.stranger(openstack.Ports, port, rest.Call{Method: http.MethodPut, Body: openstack.Wrap("port", openstack.Wrap("security_groups", value.Strings(ids)))})
	}
	groups := func() value.Value {
		return r.stranger(openstack.Ports, port, rest.Call{Reply: "port"}).Get("security_groups")
	}
	setGroups(group.ID, other.ID)
	r.again().check(server)
	setGroups(other.ID)
	r.repairs(server, "security_groups")
	r.equal("the groups that were set back", groups(), `['`+group.ID+`']`)
	r.equal("no groups", r.update(&server, `{'flavor': 'm1.tiny', 'image': 'cirros', `+nics+`}`).Get("security_groups").Items()[0], `{'name': 'default'}`)
}

// takenAddressContract has a server ask for a floating IP that someone is using.
func takenAddressContract(r *run) {
	port := r.create(portType, `{'network': 'private'}`)
	floating := r.create(floatingType, `{'floating_network': 'public', 'port_id': '`+port.ID+`'}`)
	properties := `{'flavor': 'm1.tiny', 'image': 'cirros', 'networks': [{'network': 'private', 'floating_ip': '` + floating.ID + `'}]}`
	object, d := r.object(serverType, properties), r.driver(serverType)
	r.Cleanup(func() { r.ok(d.(driver.Tidier).Tidy(context.Background(), object)) })
	seen, err := d.Create(r.Context(), object)
	if object.ID = seen.ID; object.ID != "" {
		r.remove(object)
	}
	mentions(r, err, "already points at port "+port.ID)
	r.equal("its port", r.get(floating).Attributes.Get("port_id"), `'`+port.ID+`'`)
}

func TestANICThatWasSwappedIsDrift(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	network, _ := r.createNetwork()
	port := r.create(portType, `{'network': '`+network.ID+`'}`)
	for _, entry := range []string{`{'network': '` + network.Name + `'}`, `{'network': '` + network.ID + `'}`, `{'port': '` + port.ID + `'}`} {
		theirs := r.create(portType, `{'network': 'private'}`)
		server := r.createServer(`'networks': [{'network': 'private'}, ` + entry + `]`)
		r.unplug(server, network)
		r.stranger(openstack.Servers, server.ID, rest.Call{
			Method: http.MethodPost, Path: []string{"os-interface"}, Body: parse(`{'interfaceAttachment': {'port_id': '` + theirs.ID + `'}}`),
		})
		r.repairs(server, "networks")
		r.equal("the stranger's port", r.get(theirs).Attributes.Get("device_id"), `'`+server.ID+`'`)
	}
}

func TestAFloatingIPIsTakenFromThePortOfAServerThatIsGone(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	floating := r.create(floatingType, `{'floating_network': 'public'}`)
	nics := `'networks': [{'network': 'private', 'floating_ip': '` + floating.ID + `'}]`
	r.remove(r.createServer(nics))
	r.equal("its successor's address", r.get(r.createServer(nics)).Attributes.Get("accessIPv4"), string(r.get(floating).Attributes.Get("floating_ip_address").JSON()))
}

func TestANICWithNoAddressIsNoDrift(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	port := r.create(portType, `{'network': 'private'}`)
	server := r.createServer(`'networks': [{'network': 'private'}, {'port': '` + port.ID + `'}]`)
	r.update(&port, `{'network': 'private', 'no_fixed_ips': true}`)
	r.again().check(server)
}

func TestAFloatingIPMovesBetweenAServersNICs(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	one, two := r.create(portType, `{'network': 'private'}`), r.create(portType, `{'network': 'private'}`)
	floating := r.create(floatingType, `{'floating_network': 'public'}`)
	with := `, 'floating_ip': '` + floating.ID + `'`
	nics := func(first, second string) string {
		return `'networks': [{'port': '` + one.ID + `'` + first + `}, {'port': '` + two.ID + `'` + second + `}]`
	}
	server := r.createServer(nics(with, ""))
	r.update(&server, `{'flavor': 'm1.tiny', 'image': 'cirros', `+nics("", with)+`}`)
	r.equal("its port", r.get(floating).Attributes.Get("port_id"), `'`+two.ID+`'`)
}
