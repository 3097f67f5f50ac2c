package openstack

import (
	"slices"

	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Kind is a kind of thing that templates refer to by name or id.
type Kind struct {
	// Noun is what messages call one.
	Noun string
	API  API
	// Path leads to the list. Plural and Singular are the keys of the replies.
	Path             []string
	Plural, Singular string
	// Few is set where one list of them all is cheaper than a request for each name.
	Few bool
	// IDKey and NameKey replace id and name.
	IDKey, NameKey string
	// OwnFirst settles a name that several projects use in favour of this one.
	OwnFirst bool
}

// The kinds.
var (
	Flavors  = &Kind{Noun: "flavor", API: Compute, Path: []string{"flavors", "detail"}, Plural: "flavors", Few: true}
	KeyPairs = &Kind{Noun: "key pair", API: Compute, Path: []string{"os-keypairs"}, Plural: "keypairs", Singular: "keypair", Few: true, IDKey: "name"}
	Images   = &Kind{Noun: "image", API: Image, Path: []string{"images"}, Plural: "images", Singular: rest.Whole}

	Networks       = &Kind{Noun: "network", API: Network, Path: []string{"networks"}, Plural: "networks", Singular: "network", Few: true}
	Subnets        = &Kind{Noun: "subnet", API: Network, Path: []string{"subnets"}, Plural: "subnets", Singular: "subnet"}
	Ports          = &Kind{Noun: "port", API: Network, Path: []string{"ports"}, Plural: "ports", Singular: "port"}
	Routers        = &Kind{Noun: "router", API: Network, Path: []string{"routers"}, Plural: "routers", Singular: "router"}
	Segments       = &Kind{Noun: "segment", API: Network, Path: []string{"segments"}, Plural: "segments", Singular: "segment"}
	SubnetPools    = &Kind{Noun: "subnet pool", API: Network, Path: []string{"subnetpools"}, Plural: "subnetpools", Singular: "subnetpool"}
	QoSPolicies    = &Kind{Noun: "QoS policy", API: Network, Path: []string{"qos", "policies"}, Plural: "policies", Singular: "policy"}
	SecurityGroups = &Kind{
		Noun: "security group", API: Network, Path: []string{"security-groups"}, Plural: "security_groups", Singular: "security_group", OwnFirst: true,
	}

	// CloudNetworks stand in for Networks on Rackspace.
	CloudNetworks = &Kind{Noun: "network", API: Compute, Path: []string{"os-networksv2"}, Plural: "networks", Singular: "network", Few: true, NameKey: "label"}
)

// Constraints are the kinds by the names that an exists constraint gives them.
var Constraints = map[string]*Kind{
	"nova.flavor":            Flavors,
	"nova.keypair":           KeyPairs,
	"nova.network":           Networks,
	"glance.image":           Images,
	"neutron.network":        Networks,
	"neutron.subnet":         Subnets,
	"neutron.port":           Ports,
	"neutron.router":         Routers,
	"neutron.segment":        Segments,
	"neutron.subnetpool":     SubnetPools,
	"neutron.qos_policy":     QoSPolicies,
	"neutron.security_group": SecurityGroups,
}

// At returns the path of one object, and of what lies below it.
func (k *Kind) At(id string, below ...string) []string {
	return slices.Concat(k.Path, []string{id}, below)
}
