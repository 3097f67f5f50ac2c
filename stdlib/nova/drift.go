package nova

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

// Drifted judges the flavor, the metadata, the name and the tags. The image is
// left out, since its name may have passed to a newer one.
func (s *Server) Drifted(ctx context.Context, object driver.Object, _ driver.Observation) ([]string, error) {
	return s.objects.Drifted(ctx, object,
		openstack.Check{Property: "flavor", Agrees: func(actual, wanted value.Value) bool { return !s.isOtherFlavor(ctx, actual.Get("id"), wanted) }},
		openstack.Check{Property: "metadata", Agrees: openstack.HasMetadata},
		openstack.Check{Property: "name", Agrees: value.Equal},
		openstack.Check{Property: "tags", Agrees: openstack.ContainsAll},
	)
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
