package neutron

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

// Users returns the floating IPs for whose sake Neutron keeps a router's interface or gateway.
func (l *linker) Users(ctx context.Context, object driver.Object) (users []driver.User) {
	if l.owner.kind != openstack.Routers || strings.HasSuffix(object.ID, borrowed) {
		return nil
	}
	router, _, _ := strings.Cut(object.ID, ":")
	// What cannot be read here is left for the delete to report.
	addresses, _ := list(ctx, l.owners.Session, openstack.FloatingIPs, url.Values{"router_id": {router}}, value.Null)
	for _, address := range addresses {
		id, portID := address.Get("id").Text(), address.Get("port_id").Text()
		if portID == "" || address.Get("router_id").Text() != router {
			continue
		}
		port, _ := l.owners.Names.Whole(ctx, openstack.Ports, portID)
		if !l.carries(ctx, object.ID, address, port) {
			continue
		}
		server := port.Get("device_id").Text()
		users = append(users, driver.User{
			ID:      id,
			Through: []string{joint{owner: id, target: portID}.id(), joint{owner: id, target: server}.id(), portID, server},
			Advice:  "undo the change, or take the floating IP off its port: in an earlier deploy, or with --replace for its association",
		})
	}
	return users
}

// carries reports whether a floating IP of the router goes by way of one of its links.
func (l *linker) carries(ctx context.Context, id string, address, port value.Value) bool {
	role, target, isInterface := strings.Cut(id, "=")
	if !isInterface {
		return true
	}
	subnets := []string{target}
	if strings.HasSuffix(role, ":port_id") {
		own, _ := l.owners.Names.Whole(ctx, openstack.Ports, target)
		for _, fixed := range own.Get("fixed_ips").Items() {
			subnets = append(subnets, fixed.Get("subnet_id").Text())
		}
	}
	return slices.ContainsFunc(port.Get("fixed_ips").Items(), func(fixed value.Value) bool {
		return value.Equal(fixed.Get("ip_address"), address.Get(fixedAddress)) && slices.Contains(subnets, fixed.Get("subnet_id").Text())
	})
}
