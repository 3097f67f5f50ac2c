// Package openstack is what the drivers of an OpenStack or Rackspace cloud
// share: the login, the services of the catalog, and names turned into ids.
package openstack

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack/config"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Session is a login to one project in one region. It logs in again when its
// token runs out, and is safe for concurrent use.
type Session struct {
	Target driver.Target
	// Rackspace is set on Rackspace's older cloud, the one with Identity v2.
	Rackspace bool
	Names     *Names

	config   *config.Config
	provider *gophercloud.ProviderClient
	identity identity

	mu       sync.Mutex
	services map[API]*rest.Service
}

// Open logs in. If debug is not nil, it gets a line for each request.
func Open(ctx context.Context, settings *config.Config, dial rest.Dial, userAgent string, debug io.Writer) (*Session, error) {
	credentials, err := settings.Credentials()
	if err != nil {
		return nil, err
	}
	tlsConfig, err := settings.TLS()
	if err != nil {
		return nil, err
	}
	s := &Session{config: settings, provider: rest.NewProvider(tlsConfig, dial, userAgent, debug), services: map[API]*rest.Service{}}
	keystone := newKeystone(s.provider, settings, credentials)
	if s.identity, err = keystone.logIn(ctx); err != nil {
		return nil, err
	}
	s.provider.SetToken(s.identity.token)
	s.provider.ReauthFunc = func(ctx context.Context) error {
		renewed, err := keystone.logIn(ctx)
		if err == nil {
			s.provider.SetToken(renewed.token)
		}
		return err
	}
	s.Rackspace = credentials.APIKey != "" || slices.ContainsFunc(s.identity.catalog, isRackspaceCompute)
	s.Target = driver.Target{Cloud: credentials.Base, ProjectID: s.identity.projectID}
	s.Names = newNames(s)
	if s.Target.Region, err = s.chooseRegion(); err != nil {
		return nil, err
	}
	return s, nil
}

// HasRole reports whether the user has that role in the project.
func (s *Session) HasRole(name string) bool { return slices.Contains(s.identity.roles, name) }

// Has reports whether the cloud has a service in this region.
func (s *Session) Has(api API) bool {
	_, err := s.service(api)
	return err == nil
}

// Do makes a call to a service.
func (s *Session) Do(ctx context.Context, api API, call rest.Call) (value.Value, error) {
	service, err := s.service(api)
	if err != nil {
		return value.Null, err
	}
	return service.Do(ctx, call)
}

// List makes a call to a service, and follows the reply through its pages.
func (s *Session) List(ctx context.Context, api API, call rest.Call) ([]value.Value, error) {
	service, err := s.service(api)
	if err != nil {
		return nil, err
	}
	return service.List(ctx, call)
}
