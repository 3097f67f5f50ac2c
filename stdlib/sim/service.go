package sim

import (
	"net/http"
	"strings"
)

// Service is one of the cloud's APIs, named by its type in the catalog.
type Service string

// The services.
const (
	Identity Service = "identity"
	Compute  Service = "compute"
	Image    Service = "image"
	Network  Service = "network"
	Volume   Service = "volumev3"
)

// routes maps a method and a path, as in "GET /servers/{id}", to a handler.
type routes map[string]func(*call) (reply, *problem)

// endpoint is a service in a region.
type endpoint struct {
	*region
	service Service
}

// root is the path under which the endpoint lists its versions.
func (e endpoint) root() string {
	if e.rackspace && e.service != Identity {
		return "/" + string(e.service) + "/" + strings.ToLower(e.name)
	}
	return "/" + string(e.service)
}

// versioned is the path of the one version that the endpoint serves.
func (e endpoint) versioned() string {
	return e.root() + map[Service]string{
		Identity:    byDialect(e.Cloud, "/v3", "/v2.0"),
		Compute:     byDialect(e.Cloud, "/v2.1", "/v2"),
		Image:       "/v2",
		Network:     "/v2.0",
		ObjectStore: "/v1/AUTH_" + e.project,
		Volume:      byDialect(e.Cloud, "/v3", "/v2"),
	}[e.service]
}

// base is the path that the service's routes are relative to.
func (e endpoint) base() string {
	if e.rackspace && e.service == Compute || e.service == Volume {
		return e.versioned() + "/" + e.project
	}
	return e.versioned()
}

// Endpoint returns the URL in the default region to which paths such as
// /servers, /networks and /images are added.
func (c *Cloud) Endpoint(service Service) string {
	return c.url + endpoint{c.home(), service}.base()
}

func (c *Cloud) mountServices() {
	endpoint{c.home(), Identity}.mount(byDialect(c,
		routes{"POST /auth/tokens": keystoneLogin},
		routes{"POST /tokens": rackspaceLogin},
	))
	for _, r := range c.regions {
		compute := []routes{serverRoutes(), metadataRoutes(), flavorRoutes(), keyPairRoutes(), attachmentRoutes(), {"GET /limits": showLimits}}
		network := []routes{networkCollection(r).routes(), subnetCollection(r).routes(), portCollection(r).routes(), securityGroupCollection(r).routes()}
		if c.rackspace {
			compute = append(compute, cloudNetworkRoutes())
		} else {
			compute = append(compute, tagRoutes("/servers/{id}", withServer(serverTags)), interfaceRoutes(), serverGroupRoutes())
			compute = append(compute, routes{"GET /os-availability-zone": listZones})
			network = append(network, networkQuotaRoutes(), routerRoutes(r), floatingIPCollection(r).routes(), securityRuleCollection(r).routes())
		}
		endpoint{r, Compute}.mount(compute...)
		endpoint{r, Network}.mount(network...)
		endpoint{r, Volume}.mount(volumeRoutes(r)...)
		endpoint{r, Image}.mount(imageRoutes())
		endpoint{r, ObjectStore}.mountSwift()
	}
}

func (e endpoint) mount(groups ...routes) {
	for _, group := range groups {
		for pattern, handle := range group {
			method, path, _ := strings.Cut(pattern, " ")
			e.mux.Handle(method+" "+e.base()+path, route{e, handle, e.service == Identity})
		}
	}
	for _, end := range []string{"", "/{$}"} {
		e.mux.Handle("GET "+e.root()+end, route{e, listVersions, true})
		if e.service == Identity || e.service == Compute {
			e.mux.Handle("GET "+e.versioned()+end, route{e, showVersion, true})
		}
	}
	e.mux.Handle(e.root()+"/", route{e, noSuchPath, e.service == Identity})
}

func noSuchPath(*call) (reply, *problem) { return reply{}, errNoSuchPath() }

func errNoSuchPath() *problem {
	return &problem{status: http.StatusNotFound, kind: plainText, message: "The resource could not be found."}
}

func (c *call) version() object {
	version := object{"status": "CURRENT", "links": []link{{"self", c.url + c.versioned() + "/"}}}
	switch c.service {
	case Identity:
		version["id"], version["status"] = byDialect(c.Cloud, "v3.14", "v2.0"), "stable"
	case Compute:
		version["id"] = byDialect(c.Cloud, "v2.1", "v2")
		if !c.rackspace {
			version["min_version"], version["version"] = "2.1", microversion(c.maxMicroversion())
		}
	case Image:
		version["id"] = "v2.15"
	case Network:
		version["id"] = "v2.0"
	}
	return version
}

func showVersion(c *call) (reply, *problem) { return ok(object{"version": c.version()}) }

func listVersions(c *call) (reply, *problem) {
	versions := []object{c.version()}
	switch c.service {
	case Identity:
		return reply{http.StatusMultipleChoices, object{"versions": object{"values": versions}}}, nil
	case Image:
		return reply{http.StatusMultipleChoices, object{"versions": versions}}, nil
	}
	return ok(object{"versions": versions})
}
