package neutron

import (
	"context"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

var _ driver.Annex = &linker{}

// inline is how an owner's own properties make a link.
type inline struct {
	// property is the path in its inputs that names a thing of kind, and shown the path at which Neutron has its id.
	property, shown string
	kind            *openstack.Kind
}

var (
	inlinePort    = &inline{"port_id", "port_id", openstack.Ports}
	inlineGateway = &inline{gatewayInfo + ".network", gatewayInfo + ".network_id", openstack.ExternalNetworks}
)

// Owner is empty for a link that only a resource of its own can make.
func (l *linker) Owner(object driver.Object) string {
	if l.inline == nil {
		return ""
	}
	owner, _, _ := strings.Cut(object.ID, ":")
	return owner
}

// Repeats goes by the owner as the cloud shows it, since a link to a server does not name the port.
func (l *linker) Repeats(ctx context.Context, object driver.Object, owner value.Value) bool {
	named := schema.Select(owner, l.inline.property)
	if len(named) == 0 || !openstack.Judgeable(named[0]) {
		return false
	}
	id, err := l.owners.Names.Resolve(ctx, l.inline.kind, named[0])
	body, _ := l.owners.Names.Whole(ctx, l.owners.Kind, l.Owner(object)) // without it, nothing is certain
	return err == nil && openstack.Contains(value.List(schema.Select(body, l.inline.shown)...), id)
}
