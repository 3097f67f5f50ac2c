package sim

import (
	"slices"
	"strings"
	"time"
)

type image struct {
	ID, Name string
	Created  time.Time
}

func imageRoutes() routes {
	return routes{"GET /images": listImages, "GET /images/{id}": showImage}
}

func (c *call) imageView(i *image) any {
	view := object{
		"id": i.ID, "name": i.Name, "status": "active", "visibility": "public", "protected": false, "os_hidden": false,
		"disk_format": "raw", "container_format": "bare", "size": 1024, "min_ram": 0, "min_disk": 0, "tags": []string{},
		"owner": operator, "created_at": stamp(i.Created), "updated_at": stamp(i.Created),
		"self": "/v2/images/" + i.ID, "file": "/v2/images/" + i.ID + "/file", "schema": "/v2/schemas/image",
	}
	if c.rackspace {
		view["flavor_classes"] = "*,!onmetal"
	}
	return view
}

func showImage(c *call) (reply, *problem) {
	id := c.request.PathValue("id")
	if i := c.images.get(id); i != nil {
		return ok(c.imageView(i))
	}
	return reply{}, notFound("No image found with ID %s", id)
}

func listImages(c *call) (reply, *problem) {
	passes := func(key, value string) bool {
		want := c.query.Get(key)
		if choices, several := strings.CutPrefix(want, "in:"); several {
			return slices.Contains(strings.Split(choices, ","), value)
		}
		return want == "" || want == value
	}
	found, p := paginate(c, &c.images, true, func(i *image) bool {
		return c.config.IgnoreFilters || passes("name", i.Name) && passes("id", i.ID) && passes("status", "active")
	})
	if p != nil {
		return reply{}, p
	}
	body := object{"images": found.views(c.imageView), "first": "/v2/images", "schema": "/v2/schemas/images"}
	if found.next != "" {
		body["next"] = "/v2/images?" + found.next
	}
	return ok(body)
}
