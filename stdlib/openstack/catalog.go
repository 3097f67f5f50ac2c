package openstack

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// API is a service that a cloud may have.
type API struct {
	// Type is its type in the catalog, and Name what messages call it.
	Type, Name string
	// Version is added to an endpoint that names none.
	Version string
}

// key is how the settings of the service begin.
func (a API) key() string { return strings.ReplaceAll(a.Type, "-", "_") }

// The services.
var (
	Compute = API{Type: "compute", Name: "Nova", Version: "v2.1"}
	Image   = API{Type: "image", Name: "Glance", Version: "v2"}
	Network = API{Type: "network", Name: "Neutron", Version: "v2.0"}

	BlockStorage = API{Type: "block-storage", Name: "Cinder", Version: "v3"}
)

// endpoint is one URL of the catalog.
type endpoint struct {
	service, name, region, face, url string
}

// isRackspaceCompute tells Cloud Servers from the first generation, which has
// the same type, and Rackspace from every other cloud.
func isRackspaceCompute(e endpoint) bool { return e.name == "cloudServersOpenStack" }

// chooseRegion never guesses among several regions.
func (s *Session) chooseRegion() (string, error) {
	var regions []string
	for _, e := range s.identity.catalog {
		if e.region != "" && (e.service == Compute.Type || e.service == Network.Type) {
			regions = append(regions, e.region)
		}
	}
	slices.Sort(regions)
	regions = slices.Compact(regions)
	setting := s.config.Get("region_name")
	chosen := cmp.Or(setting.Text, s.identity.defaultRegion)
	if s.Rackspace {
		chosen = strings.ToUpper(chosen)
	}
	switch {
	case len(regions) == 0 || slices.Contains(regions, chosen):
		return chosen, nil
	case chosen != "":
		return "", setting.Errorf("%s has no region %q, which %s names", s.config.Describe(), chosen, setting.Name).
			WithHint("%s", diag.Suggest(chosen, regions, "regions"))
	case len(regions) > 1:
		return "", setting.Errorf("%s has several regions, and none is chosen", s.config.Describe()).
			WithHint("give --os-region-name or set %s; %s", setting.Name, diag.Choices(regions, "regions"))
	}
	return regions[0], nil
}

func (s *Session) service(api API) (*rest.Service, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if service := s.services[api]; service != nil {
		return service, nil
	}
	address, err := s.config.Override(api.key())
	if address == "" {
		address, err = s.locate(api)
	}
	if err != nil {
		return nil, err
	}
	client := gophercloud.ServiceClient{ProviderClient: s.provider, Type: api.Type, Endpoint: versioned(address, api.Version)}
	s.services[api] = &rest.Service{Name: api.Name, Client: client}
	return s.services[api], nil
}

func (s *Session) locate(api API) (string, error) {
	face := s.config.Interface(api.key())
	for _, e := range s.identity.catalog {
		e = modernised(e)
		inRegion := e.region == s.Target.Region || e.region == ""
		if e.service == api.Type && e.face == face && inRegion && (!s.Rackspace || api != Compute || isRackspaceCompute(e)) {
			return e.url, nil
		}
	}
	override := s.config.Get(api.key() + "_endpoint_override")
	return "", override.Errorf("%s has no %s endpoint for %s in region %q", s.config.Describe(), face, api.Name, s.Target.Region).
		WithHint("choose another with %s, or give its URL in %s", s.config.Get("interface").Name, override.Name)
}

// modernised gives Cinder one type. Rackspace lists only its first API, but also
// serves the second, which the third only adds to.
func modernised(e endpoint) endpoint {
	if e.name == "cloudBlockStorage" {
		e.service, e.url = BlockStorage.Type, strings.Replace(e.url, "/v1/", "/v2/", 1)
	} else if e.service == "volumev3" {
		e.service = BlockStorage.Type
	}
	return e
}

// versioned spares the request that would ask a service for its versions.
func versioned(address, version string) string {
	address = strings.TrimRight(address, "/")
	isVersion := func(segment string) bool {
		return len(segment) > 1 && segment[0] == 'v' && strings.Trim(segment[1:], "0123456789.") == ""
	}
	if parsed, err := url.Parse(address); err == nil && slices.ContainsFunc(strings.Split(parsed.Path, "/"), isVersion) {
		return address + "/"
	}
	return fmt.Sprintf("%s/%s/", address, version)
}
