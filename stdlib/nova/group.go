package nova

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// ServerGroupType is the name of the type of a server group.
const ServerGroupType = "OS::Nova::ServerGroup"

var serverGroups = &openstack.Kind{
	Noun: "server group", API: openstack.Compute, Path: []string{"os-server-groups"}, Plural: "server_groups", Singular: "server_group",
}

// ServerGroup is the driver of OS::Nova::ServerGroup. A group has nowhere to
// carry a marker, so it is known by its name and policy.
type ServerGroup struct{ openstack.Observed }

var _ interface {
	driver.Driver
	driver.Keyer
} = ServerGroup{}

// NewServerGroup returns the driver.
func NewServerGroup(session *openstack.Session) ServerGroup {
	return ServerGroup{openstack.Observed{Collection: openstack.Collection{Session: session, Kind: serverGroups}, Observe: observeGroup}}
}

// groupKey is a digest because it is stored, and a name may be secret.
func groupKey(name, policies value.Value) string {
	return fmt.Sprintf("%x", sha256.Sum256(value.List(name, policies).JSON()))
}

func observeGroup(group value.Value) driver.Observation {
	return driver.Observation{
		ID: group.Get("id").Text(), Status: driver.Ready, Key: groupKey(group.Get("name"), group.Get("policies")),
		Attributes: openstack.Wrap("id", group.Get("id")),
	}
}

// Key returns the natural key of the group that an object asks for.
func (ServerGroup) Key(_ context.Context, object driver.Object) (string, error) {
	return groupKey(openstack.NameOf(object), object.Inputs.Get("policies")), nil
}

// Create makes the group, which is ready at once.
func (g ServerGroup) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	policies, rules := object.Inputs.Get("policies"), object.Inputs.Get("rules")
	policy, wanted := policies.Items()[0], openstack.Wrap("name", openstack.NameOf(object)) // the schema allows exactly one
	var n need
	if strings.HasPrefix(policy.Text(), "soft-") {
		n = need{"a soft policy", softPolicyVersion}
	}
	if schema.IsSet(rules.Get("max_server_per_host")) {
		wanted, n = wanted.With("policy", policy).With("rules", rules), need{"rules", groupRulesVersion}
	} else {
		wanted = wanted.With("policies", policies)
	}
	group, err := n.post(ctx, g.Collection, rest.Call{Body: openstack.Wrap("server_group", wanted)})
	if err != nil {
		return driver.Observation{}, err
	}
	return observeGroup(group.With("policies", policies)), nil
}
