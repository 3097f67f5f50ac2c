package rackspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/netip"
	"slices"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// NetworkType is the name of the type of an isolated network.
const NetworkType = "Rackspace::Cloud::Network"

// Network is the driver of Rackspace::Cloud::Network. Such a network has nowhere
// to carry a marker, so it is known by its label and range.
type Network struct{ openstack.Observed }

var _ interface {
	driver.Driver
	driver.Keyer
} = (*Network)(nil)

// NewNetwork returns the driver.
func NewNetwork(session *openstack.Session) *Network {
	return &Network{openstack.Observed{Collection: openstack.Collection{Session: session, Kind: openstack.CloudNetworks}, Observe: observe}}
}

// NetworkDemand is the limit on isolated networks, which Nova reports.
func NetworkDemand() openstack.Demand {
	return openstack.Demand{
		What: "networks", UsedKey: []string{"totalPrivateNetworksUsed"}, LimitKey: []string{"maxTotalPrivateNetworks"}, Need: openstack.One(NetworkType),
	}
}

// Key returns the natural key of the network that an object asks for.
func (*Network) Key(_ context.Context, object driver.Object) (string, error) {
	return key(object.Inputs), nil
}

// key is a digest because it is stored, and a label may be secret.
func key(network value.Value) string {
	cidr, _ := netip.ParsePrefix(network.Get("cidr").Text())
	return fmt.Sprintf("%x", sha256.Sum256([]byte(cidr.Masked().String()+" "+network.Get("label").Text())))
}

// Create makes the network, which is ready at once.
func (n *Network) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	wanted := openstack.Wrap("label", object.Inputs.Get("label")).With("cidr", object.Inputs.Get("cidr"))
	network, err := n.Post(ctx, rest.Call{Body: openstack.Wrap("network", wanted)})
	if err != nil {
		return driver.Observation{}, err
	}
	return observe(network), nil
}

// List reads the isolated networks.
func (n *Network) List(ctx context.Context) ([]driver.Observation, error) {
	all, err := n.Observed.List(ctx)
	return slices.DeleteFunc(all, func(seen driver.Observation) bool { return seen.ID == PublicNet || seen.ID == ServiceNet }), err
}

// Delete takes a 403 to mean that servers are still on the network: Rackspace
// has no other way to say so.
func (n *Network) Delete(ctx context.Context, object driver.Object) (bool, error) {
	gone, err := n.Remove(ctx, object.ID)
	if failure, forbidden := rest.Answered(err, http.StatusForbidden); forbidden {
		failure.Report.Outcome = driver.InUse
		failure.Report.Message += "; a server is most likely still on it"
	}
	return gone, err
}

func observe(network value.Value) driver.Observation {
	attributes := openstack.Wrap("id", network.Get("id")).With("label", network.Get("label")).With("cidr", network.Get("cidr"))
	return driver.Observation{ID: network.Get("id").Text(), Status: driver.Ready, Key: key(network), Attributes: attributes}
}
