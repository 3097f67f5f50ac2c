package sim

import (
	"cmp"
	"net/http"
	"strings"
)

type flavor struct {
	ID, Name         string
	RAM, VCPUs, Disk int
}

// class is Rackspace's family of the flavor, such as general1.
func (f *flavor) class() string {
	class, _, found := strings.Cut(f.ID, "-")
	if !found || isUUID(f.ID) {
		return "standard1"
	}
	return class
}

func flavorRoutes() routes {
	return routes{
		"GET /flavors":                     func(c *call) (reply, *problem) { return listFlavors(c, c.flavorSummary) },
		"GET /flavors/detail":              func(c *call) (reply, *problem) { return listFlavors(c, c.flavorDetail) },
		"GET /flavors/{id}":                showFlavor,
		"GET /flavors/{id}/os-extra_specs": showExtraSpecs,
	}
}

func (c *call) flavorSummary(f *flavor) object {
	return object{"id": f.ID, "name": f.Name, "links": c.links("flavors", f.ID)}
}

func (c *call) flavorDetail(f *flavor) object {
	view := c.flavorSummary(f)
	view["ram"], view["vcpus"], view["disk"] = f.RAM, f.VCPUs, f.Disk
	view["swap"], view["rxtx_factor"], view["OS-FLV-EXT-DATA:ephemeral"] = "", 1.0, 0
	if c.rackspace {
		view["OS-FLV-WITH-EXT-SPECS:extra_specs"] = object{"class": f.class()}
		return view
	}
	view["OS-FLV-DISABLED:disabled"], view["os-flavor-access:is_public"] = false, true
	if c.minor >= 61 {
		view["extra_specs"] = object{}
	}
	if c.minor >= 75 {
		view["swap"] = 0
	}
	return view
}

func listFlavors(c *call, view func(*flavor) object) (reply, *problem) {
	found, p := paginate(c, &c.flavors, false, func(*flavor) bool { return true })
	return reply{http.StatusOK, found.body(c, "flavors", func(f *flavor) any { return view(f) })}, p
}

func showFlavor(c *call) (reply, *problem) {
	id := c.request.PathValue("id")
	if f := c.flavors.get(id); f != nil {
		return ok(object{"flavor": c.flavorDetail(f)})
	}
	return reply{}, notFound("Flavor %s could not be found.", id)
}

func showExtraSpecs(c *call) (reply, *problem) {
	_, p := showFlavor(c)
	return reply{http.StatusOK, object{"extra_specs": object{}}}, p
}

// flavorRef finds the flavor that a request names, by id only.
func (r *region) flavorRef(id string) (*flavor, *problem) {
	if f := r.flavors.get(id); f != nil {
		return f, nil
	}
	return nil, badRequest("Flavor %s could not be found.", cmp.Or(id, "''"))
}
