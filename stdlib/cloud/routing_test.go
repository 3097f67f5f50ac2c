package cloud_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/config"
	"github.com/stackc/stackc/stdlib/sim"
)

const (
	routerType          = "OS::Neutron::Router"
	interfaceType       = "OS::Neutron::RouterInterface"
	gatewayType         = "OS::Neutron::RouterGateway"
	floatingType        = "OS::Neutron::FloatingIP"
	associationType     = "OS::Neutron::FloatingIPAssociation"
	novaFloatingType    = "OS::Nova::FloatingIP"
	novaAssociationType = "OS::Nova::FloatingIPAssociation"

	toPublic = `'external_gateway_info': {'network': 'public'}`
)

// routingContract needs one external network, named public, and a network named private with a router to it.
func routingContract(t *testing.T, start func(*testing.T) *run) {
	for name, contract := range map[string]func(*run){
		"router": routerContract, "floating IP": floatingContract, "server's floating IP": serverFloatingContract,
		"security group": securityGroupContract, "security rule": securityRuleContract,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			contract(start(t))
		})
	}
}

func TestRoutingOnSimulator(t *testing.T) {
	for name, settings := range map[string]sim.Config{"small pages": {PageSize: 2}, "filters ignored": {IgnoreFilters: true}} {
		t.Run(name, func(t *testing.T) {
			routingContract(t, func(t *testing.T) *run {
				r, _ := simRun(t, settings)
				return r
			})
		})
	}
}

// refused returns the error of a create that must make nothing.
func (r *run) refused(typeName, properties string) error {
	r.Helper()
	object := r.object(typeName, properties)
	seen, err := r.driver(typeName).Create(r.Context(), object)
	if object.ID = seen.ID; object.ID != "" {
		r.remove(object)
		r.Fatalf("%s %s was made: %v", typeName, properties, err)
	}
	return err
}

// borrow declares a link that is there already, which must outlast its resource.
func (r *run) borrow(typeName, properties string) {
	r.Helper()
	object, d := r.object(typeName, properties), r.driver(typeName)
	object.ID = must(d.Create(r.Context(), object)).ID
	if gone := must(d.Delete(r.Context(), object)); !gone || r.get(object).Status != driver.Ready {
		r.Errorf("%s did not stay", object.ID)
	}
}

func (r *run) inUse(object driver.Object, parts ...string) {
	r.Helper()
	_, err := r.driver(object.Type).Delete(r.Context(), object)
	if mentions(r, err, parts...); outcome(err) != driver.InUse {
		r.Errorf("%v does not count as in use", err)
	}
}

func routerContract(r *run) {
	router := r.create(routerType, `{'tags': ['t'], `+toPublic+`}`)
	r.check(router)
	public := r.get(router).Attributes.Get("external_gateway_info").Get("network_id").Text()
	gateway := `{'router_id': '` + router.Name + `', 'network_id': 'public'}`
	r.borrow(gatewayType, gateway)
	mentions(r, r.refused(routerType, `{'external_gateway_info': {'network': 'private'}}`), `no external network "private"`, "public")

	old := router
	shown := r.update(&router, `{'admin_state_up': false}`)
	r.equal("changed", pick(shown, "admin_state_up", "external_gateway_info", "tags"), `[false, null, []]`)
	if got := r.drift(old); !slices.Equal(got, []string{"admin_state_up", "external_gateway_info", "tags"}) {
		r.Errorf("drift from the old properties is %v", got)
	}
	link := r.create(gatewayType, gateway)
	r.check(link)
	r.equal("the gateway's id", value.String(link.ID), `'`+router.ID+":"+public+`'`)
	r.remove(link)

	network, subnet := r.createNetwork()
	bySubnet := r.create(interfaceType, `{'router_id': '`+router.Name+`', 'subnet_id': '`+subnet.Name+`'}`)
	r.check(bySubnet)
	r.equal("its address", r.get(bySubnet, "show").Attributes.Get("show").Get("fixed_ips").Items()[0].Get("ip_address"), `'10.9.0.1'`)
	r.inUse(router, "(of router "+router.ID+")")
	r.remove(bySubnet)

	port := r.create(portType, `{'network': '`+network.ID+`'}`)
	byPort := r.create(interfaceType, `{'router': '`+router.ID+`', 'port': '`+port.ID+`'}`)
	r.check(byPort)
	stranger := byPort
	stranger.Marker.Lineage = "another"
	_, err := r.driver(interfaceType).Delete(r.Context(), stranger)
	mentions(r, err, "would make Neutron delete port "+port.ID)
}

func floatingContract(r *run) {
	network, subnet := r.createNetwork()
	one := r.create(portType, `{'network': '`+network.ID+`', 'fixed_ips': [{'ip_address': '10.9.0.11'}]}`)
	two := r.create(portType, `{'network': '`+network.ID+`', 'fixed_ips': [{'ip_address': '10.9.0.21'}, {'ip_address': '10.9.0.22'}]}`)
	with := func(more string) string { return `{'floating_network_id': 'public'` + more + `}` }
	router := r.create(routerType, `{`+toPublic+`}`)
	link := r.create(interfaceType, `{'router': '`+router.ID+`', 'subnet': '`+subnet.ID+`'}`)

	floating := r.create(floatingType, with(`, 'port_id': '`+one.Name+`'`))
	r.check(floating)
	keys := []string{"port_id", "fixed_ip_address", "router_id"}
	r.equal("created", pick(r.get(floating).Attributes, keys...), fmt.Sprintf(`['%s', '10.9.0.11', '%s']`, one.ID, router.ID))
	r.inUse(link, "floating IPs")
	r.update(&one, `{'network': '`+network.ID+`', 'fixed_ips': [{'ip_address': '10.9.0.12'}]}`)
	r.equal("after its port's change of address", r.get(floating).Attributes.Get("fixed_ip_address"), `'10.9.0.11'`)
	r.ok(r.send(floating, []driver.Change{{Property: "fixed_ip_address", How: "update"}}))
	r.equal("pointed afresh", pick(r.get(floating).Attributes, keys[:2]...), `['`+one.ID+`', '10.9.0.12']`)
	to := func(port driver.Object, more string) string {
		return fmt.Sprintf(`{'floatingip_id': '%s', 'port_id': '%s'%s}`, r.get(floating).Attributes.Get("floating_ip_address").Text(), port.ID, more)
	}
	mentions(r, r.refused(associationType, to(two, "")), "already points at port "+one.ID)
	r.borrow(associationType, to(one, ""))
	old := floating
	r.equal("moved", pick(r.update(&floating, with(`, 'port_id': '`+two.ID+`', 'fixed_ip_address': '10.9.0.22'`)), keys[:2]...), `['`+two.ID+`', '10.9.0.22']`)
	if got := r.drift(old); !slices.Equal(got, []string{"port_id"}) {
		r.Errorf("drift from the old properties is %v", got)
	}
	r.ok(r.send(old, []driver.Change{{Property: "fixed_ip_address", How: "update"}}))
	r.equal("when a change of port is ignored", pick(r.get(floating).Attributes, keys[:2]...), `['`+two.ID+`', '10.9.0.22']`)
	r.equal("freed", pick(r.update(&floating, with("")), keys...), `[null, null, null]`)

	association := r.create(associationType, to(two, `, 'fixed_ip_address': '10.9.0.21'`))
	r.equal("changed", r.update(&association, to(two, `, 'fixed_ip_address': '10.9.0.22'`)).Get("fixed_ip_address"), `'10.9.0.22'`)
	r.remove(association)
	r.create(associationType, to(one, ""))
	r.remove(association)
	r.equal("what an old association leaves", r.get(floating).Attributes.Get("port_id"), `'`+one.ID+`'`)
}

func serverFloatingContract(r *run) {
	unrouted, _ := r.createNetwork()
	server := r.create(serverType, `{'flavor': 'm1.tiny', 'image': 'cirros', 'networks': [{'network': '`+unrouted.ID+`'}, {'network': 'private'}]}`)
	floating := r.create(novaFloatingType, `{}`)
	r.check(floating)
	address := r.get(floating).Attributes.Get("ip")
	association := r.create(novaAssociationType, `{'floating_ip': '`+floating.ID+`', 'server_id': '`+server.ID+`'}`)
	r.check(association)
	// Nova hears of it a moment later.
	seen, err := r.wait(server)(r.Context(), func(seen driver.Observation) bool { return value.Equal(seen.Attributes.Get("accessIPv4"), address) })
	r.ok(err)
	r.equal("the second address", seen.Attributes.Get("networks").Get("private").Items()[1], string(address.JSON()))
	r.remove(association)

	next := r.create(novaFloatingType, `{'pool': 'public'}`)
	r.equal("pool", r.get(next).Attributes.Get("pool"), string(r.get(floating).Attributes.Get("pool").JSON()))
	r.create(novaAssociationType, `{'floating_ip': '`+next.ID+`', 'server_id': '`+server.Name+`'}`)
}

func TestAnInterfaceWhoseReplyIsLostIsInDoubt(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	_, subnet := r.createNetwork()
	router := r.create(routerType, `{}`)
	simulated.Inject(sim.Fault{Method: http.MethodPut, Path: "add_router_interface", Times: 1, Status: http.StatusBadGateway, After: true})
	object := r.object(interfaceType, `{'router': '`+router.ID+`', 'subnet': '`+subnet.ID+`'}`)
	if _, err := r.driver(interfaceType).Create(r.Context(), object); outcome(err) != driver.InDoubt {
		t.Errorf("got %v, want a create in doubt", err)
	}
	object.ID = router.ID + ":subnet_id=" + subnet.ID
	r.check(object)
	r.remove(object)
}

func TestAGatewayDoesNotDisplaceAnother(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	r.ok(simulated.Provide("neutron.external_network", "other"))
	router := r.create(routerType, `{`+toPublic+`}`)
	mentions(r, r.refused(gatewayType, `{'router_id': '`+router.ID+`', 'network': 'other'}`), "already has a gateway on network")
}

func TestAFloatingIPNeedsAPoolAmongSeveral(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	r.ok(simulated.Provide("neutron.external_network", "other"))
	mentions(r, r.refused(novaFloatingType, `{}`), "more than one external network; set pool", "other", "public")
	if address := r.get(r.create(novaFloatingType, `{'pool': 'other'}`)).Attributes.Get("ip").Text(); !strings.HasPrefix(address, "100.") {
		t.Errorf("the address %s is not from that pool", address)
	}
}

func TestAnEmptyNameIsNotThatOfAnUnnamedObject(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	simulated.Do(sim.Network, http.MethodPost, "/networks", `{"network": {}}`)
	session := must(openstack.Open(r.Context(), must(config.Load(config.Selection{CloudsYAML: simulated.CloudsYAML()})), nil, "test", nil))
	_, err := session.Names.Resolve(r.Context(), openstack.Networks, value.String(""))
	mentions(r, err, "is empty")
}

func TestQuotasOfRoutingTypes(t *testing.T) {
	r, _ := simRun(t, sim.Config{Quotas: map[sim.Quota]int{sim.Routers: 1, sim.FloatingIPs: 2, sim.SecurityGroups: 3, sim.SecurityRules: 9}})
	got := fmt.Sprint(r.cloud.Quotas(r.Context(), []driver.Object{
		r.object(routerType, `{}`), r.object(floatingType, `{'floating_network': 'public'}`), r.object(novaFloatingType, `{}`),
		r.object(groupType, `{'rules': [{'protocol': 'tcp'}, {'protocol': '6'}, {'direction': 'egress'}, {'remote_mode': 'remote_group_id'}]}`),
		r.object(ruleType, `{'security_group': 'default'}`),
	}))
	const want = "[{routers 0 1 [1 0 0 0 0]} {floating IPs 0 2 [0 1 1 0 0]} {security groups 1 3 [0 0 0 1 0]} {security group rules 2 9 [0 0 0 4 1]}]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
