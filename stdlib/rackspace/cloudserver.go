package rackspace

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/nova"
	"github.com/stackc/stackc/stdlib/openstack"
)

// CloudServer is the driver of Rackspace::Cloud::Server: a server with three more attributes.
type CloudServer struct {
	*nova.Server
	session *openstack.Session
}

var _ interface {
	driver.Driver
	driver.Generator
	driver.Updater
} = CloudServer{}

// NewCloudServer returns the driver.
func NewCloudServer(session *openstack.Session) CloudServer {
	return CloudServer{NewServer(session), session}
}

// Generate chooses the password that is to be saved. The cloud would show its
// own choice only in the reply to the create, which may be lost.
func (CloudServer) Generate(object driver.Object) (value.Value, error) {
	password := ""
	if object.Inputs.Get("save_admin_pass").Bool() {
		password = rand.Text()
	}
	return openstack.Wrap("admin_pass", value.String(password).Secret()), nil
}

func withPassword(object driver.Object) driver.Object {
	if saved := object.Recorded.Get("admin_pass"); schema.IsSet(saved) {
		object.Inputs = object.Inputs.With("admin_pass", saved)
	}
	return object
}

// Create asks for the server.
func (s CloudServer) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	return s.Server.Create(ctx, withPassword(object))
}

// Update keeps the saved password through a rebuild.
func (s CloudServer) Update(ctx context.Context, object driver.Object, changes []driver.Change, wait driver.Wait) error {
	return s.Server.Update(ctx, withPassword(object), changes, wait)
}

// Get reads one server, and its image if distro is read.
func (s CloudServer) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	seen, err := s.Server.Get(ctx, object)
	if seen = extended(seen); err != nil || seen.Attributes.IsNull() || !slices.Contains(object.Reads, "distro") {
		return seen, err
	}
	server, _ := s.session.Names.Seen(openstack.Servers, seen.ID)
	var image value.Value
	if id := server.Body.Get("image").Get("id").Text(); id != "" {
		image, err = openstack.Collection{Session: s.session, Kind: openstack.Images}.Fetch(ctx, id, 0)
	}
	seen.Attributes = seen.Attributes.With("distro", image.Get("os_distro"))
	return seen, err
}

// List reads all of the account's servers.
func (s CloudServer) List(ctx context.Context) ([]driver.Observation, error) {
	all, err := s.Server.List(ctx)
	for i, seen := range all {
		all[i] = extended(seen)
	}
	return all, err
}

func extended(seen driver.Observation) driver.Observation {
	if seen.Attributes.IsNull() {
		return seen
	}
	private := value.String("")
	if addresses := seen.Attributes.Get("networks").Get("private").Items(); len(addresses) > 0 {
		private = addresses[0]
	}
	seen.Attributes = seen.Attributes.With("PrivateIp", private).With("PublicIp", seen.Attributes.Get("accessIPv4"))
	// The password is only in the state.
	seen.Attributes = seen.Attributes.With("privateIPv4", private).With("admin_pass", value.Null)
	return seen
}
