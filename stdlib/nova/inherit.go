package nova

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

var _ driver.Heir = (*Server)(nil)

// heatsPortName ends the name of a port that Heat made for an entry of networks.
var heatsPortName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-port-\d+$`) })

// Inherit finds the ports that stand for the server's own. Heat lists them nowhere,
// and Nova would leave them behind. The result maps the id of each to its nic.key.
func (s *Server) Inherit(ctx context.Context, object driver.Object, owns func(id string) bool) (value.Value, error) {
	entries := object.Inputs.Get("networks")
	if s.vendor != nil || !slices.ContainsFunc(entries.Items(), needsOwnPort) {
		return value.Null, nil
	}
	nics, err := s.resolveNICs(ctx, entries)
	if err != nil {
		return value.Null, err
	}
	free, err := s.interfaces.Attached(ctx, object.ID)
	free = slices.DeleteFunc(free, func(port value.Value) bool { return owns(port.Get("id").Text()) })
	inherited := value.Map()
	for _, n := range mostSpecificFirst(nics) {
		// Only a subnet makes Heat make the port. For the rest it leaves that to Nova.
		port := take(&free, func(port value.Value) bool {
			isHeats := heatsPortName().MatchString(port.Get("name").Text())
			return n.suits(port) && (!n.port.IsNull() || isHeats && (!n.subnet.IsNull() || !n.extra.IsNull()))
		})
		if port.IsNull() {
			port = take(&free, func(port value.Value) bool { return n.suits(port) && isNovas(port) })
		}
		if n.port.IsNull() && !port.IsNull() && !cmp.Or(n.subnet, n.extra, n.floatingIP).IsNull() {
			inherited = inherited.With(port.Text(), value.String(n.key))
		}
	}
	return inherited, err
}

// isMadeFor reports whether a port is the server's own one for a NIC.
func isMadeFor(object driver.Object, port value.Value, n nic) bool {
	// Only the end of its name counts, as the start is lost with the state.
	made := port.Get("description").Text() == ownDescription(object) && strings.HasSuffix(port.Get("name").Text(), ownName(driver.Object{}, n))
	return made || port.Get("name").Text() == ownName(object, n) || object.Inherited.Get(port.Get("id").Text()).Text() == n.key
}

// ownPorts returns the ports that the server has been given or has inherited, and that still exist.
func (s *Server) ownPorts(ctx context.Context, object driver.Object) ([]value.Value, error) {
	ports, err := s.portsWith(ctx, "description", ownDescription(object))
	for _, id := range object.Inherited.Keys() {
		if err != nil {
			break
		}
		var port value.Value
		if port, err = (openstack.Collection{Session: s.objects.Session, Kind: openstack.Ports}).Fetch(ctx, id, 0); !port.IsNull() {
			ports = append(ports, port)
		}
	}
	return ports, err
}
