package nova

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

const securityGroups = "security_groups"

// isUnguarded reports whether a port has no port security, and so can have no groups.
func isUnguarded(port value.Value) bool {
	return value.Equal(port.Get("port_security_enabled"), value.Bool(false))
}

// guardedPorts returns those of attached that security_groups speaks for: the ones that
// serve an entry of networks which names no port, or that the cloud chose.
func (s *Server) guardedPorts(ctx context.Context, object driver.Object, attached []value.Value) ([]value.Value, error) {
	wasMade := func(port value.Value) bool { return isNovas(port) || isOwnPort(object, port) }
	serves := wasMade
	if entries := object.Inputs.Get("networks"); entries.Len() > 0 && listsNICs(entries) {
		nics, err := s.resolveNICs(ctx, entries)
		if err != nil {
			return nil, err
		}
		free, served := slices.Clone(attached), map[string]bool{}
		for _, n := range mostSpecificFirst(nics) {
			id := take(&free, func(port value.Value) bool { return n.suits(port) && wasMade(port) })
			if id.IsNull() {
				id = take(&free, n.suits)
			}
			served[id.Text()] = n.port.IsNull()
		}
		serves = func(port value.Value) bool { return served[port.Get("id").Text()] }
	}
	return slices.DeleteFunc(slices.Clone(attached), func(port value.Value) bool { return isUnguarded(port) || !serves(port) }), nil
}

// checkRegroup refuses a change of groups where there are no ports to make it on.
func (s *Server) checkRegroup(object driver.Object) error {
	if _, sent := object.Inputs.Lookup(securityGroups); sent && object.ID != "" && s.vendor != nil {
		return errors.New("this cloud cannot change the security_groups of a running server; make a new one with --replace")
	}
	return nil
}

// regroup gives each port the groups that a new server would have, and no others.
func (u *update) regroup(ctx context.Context) error {
	if !u.changed(securityGroups) {
		return nil
	}
	wanted := u.object.Inputs.Get(securityGroups)
	if len(schema.Select(wanted, "")) == 0 {
		wanted = value.Strings([]string{"default"})
	}
	ids, err := u.objects.Names.ResolveAll(ctx, openstack.SecurityGroups, wanted)
	if err != nil {
		return err
	}
	attached, err := u.interfaces.Attached(ctx, u.object.ID)
	if err != nil {
		return err
	}
	guarded, err := u.guardedPorts(ctx, u.object, attached)
	if err != nil {
		return err
	}
	ports := openstack.Collection{Session: u.objects.Session, Kind: openstack.Ports}
	call := rest.Call{What: "set the security groups of", Method: http.MethodPut, Body: openstack.Wrap("port", openstack.Wrap(securityGroups, ids))}
	for _, port := range guarded {
		if _, err := ports.Call(ctx, port.Get("id").Text(), call); err != nil {
			return err
		}
	}
	return nil
}
