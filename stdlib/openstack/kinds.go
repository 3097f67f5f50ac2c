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
	// Detailed is set where the list has only names, and one below it the rest.
	Detailed bool
	// IDKey and NameKey replace id and name.
	IDKey, NameKey string
	// Flag, if set, is a key that is true of every object of the kind.
	Flag string
	// OwnFirst settles a name that several projects use in favour of this one.
	OwnFirst bool
}

// The kinds.
var (
	Flavors  = &Kind{Noun: "flavor", API: Compute, Path: []string{"flavors", "detail"}, Plural: "flavors", Few: true}
	KeyPairs = &Kind{Noun: "key pair", API: Compute, Path: []string{"os-keypairs"}, Plural: "keypairs", Singular: "keypair", Few: true, IDKey: "name"}
	Servers  = &Kind{Noun: "server", API: Compute, Path: []string{"servers"}, Plural: "servers", Singular: "server", Detailed: true}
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
	SecurityRules = &Kind{
		Noun: "security group rule", API: Network, Path: []string{"security-group-rules"}, Plural: "security_group_rules", Singular: "security_group_rule",
	}
	FloatingIPs = &Kind{
		Noun: "floating IP", API: Network, Path: []string{"floatingips"}, Plural: "floatingips", Singular: "floatingip", NameKey: "floating_ip_address",
	}
	ExternalNetworks = &Kind{
		Noun: "external network", API: Network, Path: []string{"networks"}, Plural: "networks", Singular: "network", Few: true, Flag: "router:external",
	}

	Volumes     = &Kind{Noun: "volume", API: BlockStorage, Path: []string{"volumes"}, Plural: "volumes", Singular: "volume", Detailed: true}
	Snapshots   = &Kind{Noun: "snapshot", API: BlockStorage, Path: []string{"snapshots"}, Plural: "snapshots", Singular: "snapshot"}
	Backups     = &Kind{Noun: "backup", API: BlockStorage, Path: []string{"backups"}, Plural: "backups", Singular: "backup"}
	VolumeTypes = &Kind{Noun: "volume type", API: BlockStorage, Path: []string{"types"}, Plural: "volume_types", Few: true}

	// CloudNetworks stand in for Networks on Rackspace.
	CloudNetworks = &Kind{Noun: "network", API: Compute, Path: []string{"os-networksv2"}, Plural: "networks", Singular: "network", Few: true, NameKey: "label"}
)

// Constraints are the kinds by the names that an exists constraint gives them.
var Constraints = map[string]*Kind{
	"nova.flavor":              Flavors,
	"nova.keypair":             KeyPairs,
	"nova.server":              Servers,
	"nova.network":             Networks,
	"cinder.volume":            Volumes,
	"cinder.snapshot":          Snapshots,
	"cinder.backup":            Backups,
	"cinder.vtype":             VolumeTypes,
	"glance.image":             Images,
	"neutron.network":          Networks,
	"neutron.external_network": ExternalNetworks,
	"neutron.floatingip":       FloatingIPs,
	"neutron.subnet":           Subnets,
	"neutron.port":             Ports,
	"neutron.router":           Routers,
	"neutron.segment":          Segments,
	"neutron.subnetpool":       SubnetPools,
	"neutron.qos_policy":       QoSPolicies,
	"neutron.security_group":   SecurityGroups,
}

// At returns the path of one object, and of what lies below it.
func (k *Kind) At(id string, below ...string) []string {
	return slices.Concat(k.Path, []string{id}, below)
}
