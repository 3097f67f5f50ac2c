// Package nova drives Nova's types.
package nova

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// The names of the types of a server. The second is Rackspace's older one.
const (
	ServerType      = "OS::Nova::Server"
	CloudServerType = "Rackspace::Cloud::Server"
)

func isServer(object driver.Object) bool {
	return object.Type == ServerType || object.Type == CloudServerType
}

// Vendor is a cloud whose Nova has no microversions, and ways of its own.
type Vendor interface {
	Interfaces
	// Attachable says why Attach would not take an entry.
	Attachable(entry value.Value) error
	// Defaults returns the inputs of a new server with the vendor's defaults.
	Defaults(inputs value.Value) value.Value
	// Settle returns the status of a server that Nova calls ACTIVE and, unless
	// that is Ready, the reason.
	Settle(server value.Value) (driver.Status, string)
}

// Server is the driver of OS::Nova::Server.
type Server struct {
	objects    openstack.Collection
	vendor     Vendor
	interfaces Interfaces
	ports      driver.Driver
	// portOwners has the description of the own ports of each server that may have any.
	portOwners  sync.Map
	portsListed openstack.Once
	// networkOfMAC has the id of the network of each of the project's ports.
	networkOfMAC sync.Map
	macsListed   openstack.Once
	// tagless is set once the cloud is known to be too old to show tags.
	tagless atomic.Bool
	// deleted has the id of each server that Delete was called for.
	deleted sync.Map
	// leavingSince has the time at which each of those first read DELETED.
	leavingSince sync.Map
}

var _ interface {
	driver.Driver
	driver.Checker
	driver.Drifter
	driver.Lagger
	driver.Listener
	driver.Satisfier
	driver.Tidier
	driver.Updater
} = (*Server)(nil)

// NewServer returns the driver for plain OpenStack. ports is that of OS::Neutron::Port.
func NewServer(session *openstack.Session, ports driver.Driver) *Server {
	s := &Server{objects: openstack.Collection{Session: session, Kind: openstack.Servers}, ports: ports}
	s.interfaces = neutronInterfaces{s}
	return s
}

// NewVendorServer returns the driver for a vendor's cloud.
func NewVendorServer(session *openstack.Session, vendor Vendor) *Server {
	s := &Server{objects: openstack.Collection{Session: session, Kind: openstack.Servers}, vendor: vendor, interfaces: vendor}
	s.tagless.Store(true)
	return s
}

func (s *Server) withDefaults(inputs value.Value) value.Value {
	if s.vendor == nil {
		return inputs
	}
	return s.vendor.Defaults(inputs)
}

// reading makes a read at the version that shows tags, if the cloud has it.
func (s *Server) reading(read func(microversion int) error) error {
	if !s.tagless.Load() {
		err := read(tagsVersion)
		if _, tooNew := rest.Answered(err, http.StatusNotAcceptable); !tooNew {
			return err
		}
		s.tagless.Store(true)
	}
	return read(0)
}

// fetch gives null for a server that is gone.
func (s *Server) fetch(ctx context.Context, id string) (server value.Value, err error) {
	err = s.reading(func(microversion int) error {
		server, err = s.objects.Fetch(ctx, id, microversion)
		return err
	})
	return server, err
}

// Get reads one server. It also finishes a Delete that the cloud made a soft
// one, since such a server holds on to its ports and its quota.
func (s *Server) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	server, err := s.fetch(ctx, object.ID)
	if err != nil {
		return driver.Observation{}, err
	}
	if server.IsNull() {
		return driver.Observation{ID: object.ID, Status: driver.Gone}, nil
	}
	seen, err := s.observe(ctx, server)
	switch {
	case err != nil:
		return driver.Observation{}, err
	case seen.Status == driver.Busy && seen.Detail == softDeleted:
		return s.forceDelete(ctx, seen)
	case seen.Status == driver.Ready || seen.Status == driver.Failed:
		seen.Attributes, err = s.addOnDemand(ctx, server, seen.Attributes, object.Reads)
	}
	return seen, err
}

func (s *Server) forceDelete(ctx context.Context, seen driver.Observation) (driver.Observation, error) {
	err := s.act(ctx, seen.ID, "finish deleting", need{}, openstack.Wrap("forceDelete", value.Null))
	// Where the operator forbids it, the cloud reclaims the server in its own time.
	if _, forbidden := rest.Answered(err, http.StatusForbidden); forbidden || rest.IsGone(err) {
		return driver.Observation{ID: seen.ID, Status: driver.Gone}, nil
	}
	if _, begun := rest.Answered(err, http.StatusConflict); begun {
		return seen, nil
	}
	return seen, err
}

func (s *Server) act(ctx context.Context, id, what string, n need, action value.Value) error {
	_, err := s.call(ctx, id, n, rest.Call{What: what, Method: http.MethodPost, Path: []string{"action"}, Body: action})
	return err
}

func (s *Server) call(ctx context.Context, id string, n need, call rest.Call) (value.Value, error) {
	return n.send(s.objects.Session, call, func(call rest.Call) (value.Value, error) { return s.objects.Call(ctx, id, call) })
}

// List reads all of the project's servers: Nova cannot filter by metadata.
func (s *Server) List(ctx context.Context) ([]driver.Observation, error) {
	var all []value.Value
	err := s.reading(func(microversion int) (err error) {
		all, err = s.objects.All(ctx, microversion)
		return err
	})
	if err != nil {
		return nil, err
	}
	observations := make([]driver.Observation, len(all))
	for i, server := range all {
		if observations[i], err = s.observe(ctx, server); err != nil {
			return nil, err
		}
	}
	return observations, nil
}

// Delete only starts the deletion.
func (s *Server) Delete(ctx context.Context, object driver.Object) (bool, error) {
	last, _ := s.objects.Names.Seen(openstack.Servers, object.ID)
	s.deleted.Store(object.ID, true)
	if last.Body.Get("status").Text() == softDeleted {
		seen, err := s.forceDelete(ctx, driver.Observation{ID: object.ID})
		return seen.Status == driver.Gone, err
	}
	return s.objects.Remove(ctx, object.ID)
}
