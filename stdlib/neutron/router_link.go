package neutron

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

func routerInterface() link {
	act := func(ctx context.Context, routers openstack.Collection, j joint, call rest.Call) error {
		call.Method, call.Body = http.MethodPut, openstack.Wrap(j.role, value.String(j.target))
		_, err := routers.Call(ctx, j.owner, call)
		return err
	}
	return link{
		owner:   end{property: "router", kind: openstack.Routers},
		targets: []end{{"port", openstack.Ports, "port_id"}, {"subnet", openstack.Subnets, "subnet_id"}},
		find:    findInterfaces,
		join: func(ctx context.Context, routers openstack.Collection, j joint, _ value.Value) error {
			return act(ctx, routers, j, rest.Call{What: "add an interface to", Path: []string{"add_router_interface"}, Creates: true})
		},
		part: func(ctx context.Context, routers openstack.Collection, j joint, object driver.Object) error {
			if made := openstack.MarkerInDescription(j.shown); j.role == "port_id" && made.Lineage != object.Marker.Lineage && !object.Inherited.Get(ownsPort).Bool() {
				return fmt.Errorf("removing the interface would make Neutron delete port %s, which this stack did not make; "+
					"remove it from the router yourself, or give the interface the @deletion_policy retain", j.target)
			}
			return act(ctx, routers, j, rest.Call{What: "remove an interface from", Path: []string{"remove_router_interface"}})
		},
	}
}

// findInterfaces gives each port of a router as a link to the port, and as one to each of its subnets.
// It asks only for the ports that match as much of sought as is set.
func findInterfaces(ctx context.Context, session *openstack.Session, sought joint) (joints []joint, _ error) {
	owners := []string{"network:router_interface", "network:router_interface_distributed", "network:ha_router_replicated_interface"}
	query := url.Values{"device_owner": owners}
	if sought.owner != "" {
		query.Set("device_id", sought.owner)
	}
	switch sought.role {
	case "port_id":
		query.Set("id", sought.target)
	case "subnet_id":
		query.Set("fixed_ips", "subnet_id="+sought.target)
	}
	ports, err := list(ctx, session, openstack.Ports, query, value.Null)
	for _, port := range ports {
		if !slices.Contains(owners, port.Get("device_owner").Text()) {
			continue
		}
		owner := port.Get("device_id").Text()
		joints = append(joints, joint{owner, "port_id", port.Get("id").Text(), port})
		for _, address := range port.Get("fixed_ips").Items() {
			joints = append(joints, joint{owner, "subnet_id", address.Get("subnet_id").Text(), port})
		}
	}
	return joints, err
}

func routerGateway() link {
	return link{
		owner:   end{property: "router_id", kind: openstack.Routers},
		targets: []end{{property: "network", kind: openstack.ExternalNetworks}},
		inline:  inlineGateway,
		find: func(ctx context.Context, session *openstack.Session, sought joint) (joints []joint, _ error) {
			routers, err := owned(ctx, session, openstack.Routers, sought.owner)
			for _, router := range routers {
				if network := router.Get(gatewayInfo).Get("network_id").Text(); network != "" {
					joints = append(joints, joint{owner: router.Get("id").Text(), target: network, shown: router})
				}
			}
			return joints, err
		},
		join: func(ctx context.Context, routers openstack.Collection, j joint, _ value.Value) error {
			if err := vacant(ctx, routers, j.owner, gatewayInfo+".network_id", "already has a gateway on network"); err != nil {
				return err
			}
			_, err := put(ctx, routers, j.owner, "set the gateway of", openstack.Wrap(gatewayInfo, openstack.Wrap("network_id", value.String(j.target))))
			return err
		},
		part: func(ctx context.Context, routers openstack.Collection, j joint, _ driver.Object) error {
			_, err := put(ctx, routers, j.owner, "remove the gateway of", openstack.Wrap(gatewayInfo, value.Map()))
			return err
		},
	}
}
