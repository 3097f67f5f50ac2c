package nova

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// The types that can be looked up, but not made.
const (
	FlavorType = "OS::Nova::Flavor"
	ImageType  = "OS::Glance::Image"
)

// offering is what the drivers share of things that an operator offers to boot with.
type offering struct{ openstack.Observed }

// newOffering takes the attributes' names, each with its key in the API.
func newOffering(session *openstack.Session, kind *openstack.Kind, attributes [][2]string) offering {
	observe := func(body value.Value) driver.Observation {
		var shown openstack.Body
		for _, names := range append([][2]string{{"id", "id"}, {"name", "name"}}, attributes...) {
			shown.Put(names[0], body.Get(names[1]))
		}
		return driver.Observation{ID: body.Get("id").Text(), Status: driver.Ready, Attributes: shown.Value()}
	}
	return offering{openstack.Observed{Collection: openstack.Collection{Session: session, Kind: kind}, Observe: observe}}
}

// Create always fails. The compiler lets no template get this far.
func (o offering) Create(context.Context, driver.Object) (driver.Observation, error) {
	return driver.Observation{}, errors.New("stackc can only look up the " + o.Kind.Noun)
}

// choose returns the one body that passes every filter or, if rank is not nil,
// the one of those that comes strictly first. A cloud may ignore filters, so all are checked here.
func (o offering) choose(ctx context.Context, object driver.Object, bodies []value.Value, rank func(a, b value.Value) int) (driver.Observation, error) {
	bodies = slices.DeleteFunc(bodies, func(body value.Value) bool {
		return slices.ContainsFunc(object.Inputs.Entries(), func(filter value.Entry) bool { return !passes(body, filter.Key, filter.Value) })
	})
	if rank != nil && len(bodies) > 1 {
		best := slices.MinFunc(bodies, rank)
		bodies = slices.DeleteFunc(bodies, func(body value.Value) bool { return rank(body, best) > 0 })
	}
	if len(bodies) != 1 {
		return driver.Observation{}, o.NotOne(ctx, object.Inputs, bodies)
	}
	return o.Shown(bodies[0], object.Reads), nil
}

func passes(body value.Value, filter string, wanted value.Value) bool {
	switch key, isMinimum := strings.CutPrefix(filter, "min_"); {
	case !schema.IsSet(wanted) || filter == "most_recent":
		return true
	case isMinimum:
		return body.Get(key).Int() >= wanted.Int()
	case filter == "tags":
		return openstack.ContainsAll(body.Get(filter), wanted)
	case filter == "properties":
		return openstack.HasMetadata(body, wanted)
	}
	return value.Equal(body.Get(filter), wanted)
}

// Flavor looks up an OS::Nova::Flavor.
type Flavor struct{ offering }

var _ driver.Finder = Flavor{}

// NewFlavor returns the driver.
func NewFlavor(session *openstack.Session) Flavor {
	return Flavor{newOffering(session, openstack.Flavors, [][2]string{
		{"vcpus", "vcpus"}, {"ram", "ram"}, {"disk", "disk"}, {"is_public", "os-flavor-access:is_public"},
	})}
}

// Find takes the smallest flavor that fits, if a filter is a minimum.
func (f Flavor) Find(ctx context.Context, object driver.Object) (driver.Observation, error) {
	flavors, err := f.All(ctx, 0)
	if err != nil {
		return driver.Observation{}, err
	}
	var rank func(a, b value.Value) int
	if slices.ContainsFunc(object.Inputs.Keys(), func(filter string) bool { return strings.HasPrefix(filter, "min_") }) {
		rank = func(a, b value.Value) int {
			by := func(key string) int { return cmp.Compare(a.Get(key).Int(), b.Get(key).Int()) }
			return cmp.Or(by("vcpus"), by("ram"), by("disk"))
		}
	}
	seen, err := f.choose(ctx, object, flavors, rank)
	if err != nil || !slices.Contains(object.Reads, "extra_specs") {
		return seen, err
	}
	specs, err := f.Do(ctx, openstack.Compute, rest.Call{
		What: "read the flavor's extra specs", Path: []string{"flavors", seen.ID, "os-extra_specs"}, Reply: "extra_specs",
	})
	seen.Attributes = seen.Attributes.With("extra_specs", specs)
	return seen, err
}

// Image looks up an OS::Glance::Image.
type Image struct{ offering }

var _ driver.Finder = Image{}

// NewImage returns the driver.
func NewImage(session *openstack.Session) Image {
	return Image{newOffering(session, openstack.Images, nil)}
}

// Find considers only the images that can be booted.
func (i Image) Find(ctx context.Context, object driver.Object) (driver.Observation, error) {
	filters, query := object.Inputs, url.Values{"status": {"active"}, "limit": {"1000"}}
	for _, key := range []string{"id", "name", "owner", "visibility"} {
		// Glance takes what comes before a colon for an operator.
		if text := filters.Get(key).Text(); text != "" && !strings.Contains(text, ":") {
			query.Set(key, text)
		}
	}
	images, err := i.Session.List(ctx, openstack.Image, rest.Call{What: "list the images", Path: i.Kind.Path, Query: query, Reply: i.Kind.Plural, Quotes: filters})
	if err != nil {
		return driver.Observation{}, err
	}
	var rank func(a, b value.Value) int
	if filters.Get("most_recent").Bool() {
		rank = func(a, b value.Value) int { return cmp.Compare(b.Get("created_at").Text(), a.Get("created_at").Text()) }
	}
	return i.choose(ctx, object, slices.DeleteFunc(images, func(image value.Value) bool { return image.Get("status").Text() != "active" }), rank)
}
