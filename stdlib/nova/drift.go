package nova

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

// imageID is recorded among a server's attributes, though no template can read it.
const imageID = "image_id"

// Drifted judges the flavor, the image, the metadata, the name, the tags, the NICs
// and their security groups.
func (s *Server) Drifted(ctx context.Context, object driver.Object, seen driver.Observation) ([]string, error) {
	drifted, err := s.objects.Drifted(ctx, object,
		openstack.Check{Property: "flavor", Agrees: func(actual, wanted value.Value) bool { return !s.isOtherFlavor(ctx, actual.Get("id"), wanted) }},
		openstack.Check{Property: "image", Agrees: func(actual, wanted value.Value) bool {
			return !s.wasRebuilt(ctx, actual.Get("id"), object.Recorded.Get(imageID), wanted)
		}},
		openstack.Check{Property: "metadata", Agrees: openstack.HasMetadata},
		openstack.Check{Property: "name", Agrees: value.Equal},
		openstack.Check{Property: "tags", Agrees: openstack.ContainsAll},
	)
	if err != nil {
		return nil, err
	}
	unwired, err := s.driftedNICs(ctx, object, seen)
	return append(drifted, unwired...), err
}

// wasRebuilt goes by the recorded image, since a name may have passed to a newer one.
func (s *Server) wasRebuilt(ctx context.Context, id, recorded, wanted value.Value) bool {
	if id.Text() == "" || recorded.Text() == "" || value.Equal(id, recorded) {
		return false
	}
	image, err := s.objects.Names.Resolve(ctx, openstack.Images, wanted)
	return err == nil && !value.Equal(id, image)
}

// isOtherFlavor is false if the server's flavor is no longer listed: operators
// edit a flavor by making a new one of the same name.
func (s *Server) isOtherFlavor(ctx context.Context, id, wanted value.Value) bool {
	if value.Equal(id, wanted) {
		return false
	}
	flavor, err := s.objects.Names.Find(ctx, openstack.Flavors, wanted)
	actual, listed := s.objects.Names.Seen(openstack.Flavors, id.Text())
	return err == nil && listed && actual.ID != flavor.ID
}
