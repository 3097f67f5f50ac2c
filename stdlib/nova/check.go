package nova

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// maxMetadata is the most characters in a key or a value of metadata.
const maxMetadata = 255

var zones = &openstack.Kind{
	Noun: "availability zone", API: openstack.Compute, Path: []string{"os-availability-zone"}, Plural: "availabilityZoneInfo",
	Few: true, IDKey: "zoneName", NameKey: "zoneName",
}

// Check looks for what Nova would refuse, and the schema cannot say.
func (s *Server) Check(ctx context.Context, object driver.Object) error {
	problems := []error{
		checkMetadata(object), checkGroupHint(object.Inputs), s.checkBootOrder(object.Inputs),
		s.checkRegroup(object), s.checkZone(ctx, object.Inputs.Get("availability_zone")),
	}
	if !object.Inputs.Get("user_data").HasUnknown() {
		_, err := userDataOf(object.Inputs)
		problems = append(problems, err)
	}
	if entries := object.Inputs.Get("networks"); !entries.IsUnknown() {
		_, err := allocation(entries)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func checkMetadata(object driver.Object) error {
	metadata, err := openstack.MarkedMetadata(object)
	for key, text := range metadata.All() {
		given := object.Inputs.Get("metadata")
		name := value.String(key).SecretIf(given.IsSecret())
		switch {
		case key == "" || utf8.RuneCountInString(key) > maxMetadata:
			return fmt.Errorf("a key of metadata must be from 1 to %d characters long, not %s", maxMetadata, name)
		case !given.Get(key).HasUnknown() && utf8.RuneCountInString(text.Text()) > maxMetadata:
			return fmt.Errorf("the value of %s in metadata is longer than the %d characters that Nova takes; put it in user_data", name, maxMetadata)
		}
	}
	return err
}

func (s *Server) checkZone(ctx context.Context, zone value.Value) error {
	// An administrator may add a host after a colon, and leave the zone out.
	name, _, _ := strings.Cut(zone.Text(), ":")
	if name == "" || zone.HasUnknown() || s.vendor != nil {
		return nil
	}
	_, err := s.objects.Names.Find(ctx, zones, value.String(name).SecretIf(zone.HasSecret()))
	if _, unlisted := errors.AsType[*rest.Failure](err); unlisted {
		return nil
	}
	return err
}

// Satisfies is true of a change of networks that only pins NICs to the addresses
// that they have, or lets go of such pins.
func (s *Server) Satisfies(object driver.Object, change driver.Change, seen driver.Observation) bool {
	return change.Property == "networks" && slices.EqualFunc(change.Prior.Items(), object.Inputs.Get("networks").Items(), func(old, entry value.Value) bool {
		if value.Equal(old, entry) {
			return true
		}
		address, has := entry.Get("fixed_ip"), seen.Attributes.Get("networks").Get(entry.Get("network").Text())
		return !needsOwnPort(entry) && value.Equal(old.With("fixed_ip", value.Null), entry.With("fixed_ip", value.Null)) &&
			(!schema.IsSet(address) || openstack.Contains(has, address))
	})
}
