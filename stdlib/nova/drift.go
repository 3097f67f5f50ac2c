package nova

import (
	"context"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
)

// Drifted judges the flavor, the metadata, the name and the tags. The image is
// left out, since its name may have passed to a newer one.
func (s *Server) Drifted(ctx context.Context, object driver.Object, seen driver.Observation) ([]string, error) {
	last, _ := s.objects.Names.Seen(servers, seen.ID)
	server := last.Body
	if server.Get("status").IsNull() {
		var err error
		if server, err = s.fetch(ctx, seen.ID); err != nil || server.IsNull() {
			return nil, err
		}
	}
	checks := []struct {
		property string
		differs  func(actual, wanted value.Value) bool
	}{
		{"flavor", func(actual, wanted value.Value) bool { return s.isOtherFlavor(ctx, actual.Get("id"), wanted) }},
		{"metadata", lacksMetadata},
		{"name", func(actual, wanted value.Value) bool { return !value.Equal(actual, wanted) }},
		{"tags", func(actual, wanted value.Value) bool { return !openstack.ContainsAll(actual, wanted) }},
	}
	var drifted []string
	for _, check := range checks {
		actual, wanted := server.Get(check.property), object.Inputs.Get(check.property)
		if !actual.IsNull() && openstack.Judgeable(wanted) && check.differs(actual, wanted) {
			drifted = append(drifted, check.property)
		}
	}
	return drifted, nil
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

func lacksMetadata(actual, wanted value.Value) bool {
	for key, item := range wanted.All() {
		shown := actual.Get(key)
		if item.Kind() != value.StringKind && !shown.IsNull() {
			// Heat spaces its JSON differently.
			if parsed, err := value.ParseJSON([]byte(shown.Text())); err == nil {
				shown = parsed
			}
		}
		if !value.Equal(shown, item) {
			return true
		}
	}
	return false
}
