// Package cloud ties the drivers together into the driver.Cloud that a stack is
// deployed to.
package cloud

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/cinder"
	"github.com/stackc/stackc/stdlib/heat"
	"github.com/stackc/stackc/stdlib/neutron"
	"github.com/stackc/stackc/stdlib/nova"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/config"
	"github.com/stackc/stackc/stdlib/openstack/rest"
	"github.com/stackc/stackc/stdlib/rackspace"
	"github.com/stackc/stackc/stdlib/swift"
	"github.com/stackc/stackc/stdlib/types"
)

// Options say which cloud to use.
type Options struct {
	// Name is the entry of clouds.yaml, by default OS_CLOUD. Without either,
	// the OS_* variables of an openrc describe the cloud.
	Name   string
	Region string
	// Getenv is usually os.Getenv. If it is nil, no variable is set.
	Getenv func(string) string
	// CloudsYAML, if set, is the whole configuration: no file is searched for
	// and Getenv is not used. Name may be empty if it has only one cloud.
	CloudsYAML string
	// UserAgent defaults to stackc.
	UserAgent string
	// Debug, if not nil, gets a line for each request, with secrets removed.
	Debug io.Writer
	// Dial, if not nil, stands in for the network.
	Dial rest.Dial
}

// Cloud is an OpenStack or Rackspace cloud. It reads its settings and logs in
// when it is first needed. A problem with either is a *diag.Diagnostic.
type Cloud struct {
	options Options

	login   openstack.Once
	session *openstack.Session

	mu      sync.Mutex
	drivers map[string]driver.Driver
}

var _ interface {
	driver.Cloud
	driver.Identifier
} = (*Cloud)(nil)

// New returns a cloud without touching a file or the network.
func New(options Options) *Cloud {
	return &Cloud{options: options, drivers: map[string]driver.Driver{}}
}

func (c *Cloud) open(ctx context.Context) error {
	_, err := c.login.Do(ctx, func(ctx context.Context) error {
		o := c.options
		settings, err := config.Load(config.Selection{Name: o.Name, Region: o.Region, Getenv: o.Getenv, CloudsYAML: o.CloudsYAML})
		if err == nil {
			c.session, err = openstack.Open(ctx, settings, o.Dial, cmp.Or(o.UserAgent, "stackc"), o.Debug)
		}
		return err
	})
	return err
}

// Target logs in and says where objects will be made.
func (c *Cloud) Target(ctx context.Context) (driver.Target, error) {
	if err := c.open(ctx); err != nil {
		return driver.Target{}, err
	}
	return c.session.Target, nil
}

// Session logs in, for a service that no driver stands for.
func (c *Cloud) Session(ctx context.Context) (*openstack.Session, error) {
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	return c.session, nil
}

// Driver returns the one driver of a type.
func (c *Cloud) Driver(ctx context.Context, typeName string) (driver.Driver, error) {
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.drivers[typeName] == nil {
		d, err := newDriver(c.session, typeName)
		if err != nil {
			return nil, err
		}
		c.drivers[typeName] = d
	}
	return c.drivers[typeName], nil
}

func newDriver(session *openstack.Session, typeName string) (driver.Driver, error) {
	if d, err := computeDriver(session, typeName); d != nil || err != nil {
		return d, err
	}
	if d, err := swiftDriver(session, typeName); d != nil || err != nil {
		return d, err
	}
	switch {
	case typeName == rackspace.NetworkType && session.Rackspace:
		return rackspace.NewNetwork(session), nil
	case typeName == rackspace.NetworkType:
		return nil, fmt.Errorf("%s exists only on Rackspace Cloud Servers, which this cloud is not; use %s and %s",
			typeName, neutron.NetType, neutron.SubnetType)
	case neutron.Drives(typeName) && session.Rackspace:
		// Its Neutron keeps no description, so an object whose reply was lost would be orphaned.
		return nil, fmt.Errorf("stackc cannot deploy %s on Rackspace Cloud Servers; use %s", typeName, rackspace.NetworkType)
	case neutron.Drives(typeName):
		return neutron.New(session, types.Registry().Type(typeName)), nil
	}
	return nil, fmt.Errorf("stackc cannot deploy %s", typeName)
}

// Generator returns the generator of a type that lives in the state, or nil.
func (c *Cloud) Generator(typeName string) driver.Generator {
	switch typeName {
	case heat.RandomStringType:
		return heat.RandomString{}
	case heat.DelayType:
		return heat.Delay{}
	case swift.WaitConditionType, swift.SignalType:
		return &swift.Wait{Connect: c.swift}
	}
	return nil
}

// Exists checks that one thing of a kind has that name or id.
func (c *Cloud) Exists(ctx context.Context, kind string, name value.Value) error {
	known := openstack.Constraints[kind]
	if known == nil || !schema.IsSet(name) || name.HasUnknown() {
		return nil
	}
	if err := c.open(ctx); err != nil {
		return err
	}
	if id := name.Text(); c.session.Rackspace && (id == rackspace.PublicNet || id == rackspace.ServiceNet) {
		return nil
	}
	_, err := c.session.Names.Find(ctx, known, name)
	return err
}

// Identify knows no image, since a name may have passed to a newer one.
func (c *Cloud) Identify(ctx context.Context, kind string, name value.Value) string {
	known := openstack.Constraints[kind]
	if known == nil || known == openstack.Images || c.open(ctx) != nil {
		return ""
	}
	id, _ := c.session.Names.Resolve(ctx, known, name) // empty on a failure
	return id.Text()
}

// Quotas asks each service that the objects need something of, all at once.
func (c *Cloud) Quotas(ctx context.Context, objects []driver.Object) []driver.Quota {
	if len(objects) == 0 || c.open(ctx) != nil {
		return nil
	}
	storage := make(chan []driver.Quota, 1)
	go func() { storage <- cinder.Quotas(ctx, c.session, objects, nova.Volumes) }()
	if c.session.Rackspace {
		return append(nova.Quotas(ctx, c.session, objects, rackspace.NetworkDemand()), <-storage...)
	}
	network := make(chan []driver.Quota, 1)
	go func() { network <- neutron.Quotas(ctx, c.session, objects, nova.Ports) }()
	return slices.Concat(nova.Quotas(ctx, c.session, objects), <-network, <-storage)
}

// Schema returns the schema of a type, or nil.
func (c *Cloud) Schema(typeName string) *schema.Type { return types.Registry().Type(typeName) }
