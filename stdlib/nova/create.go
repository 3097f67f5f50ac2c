package nova

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// maxUserData is the most bytes that fit Nova's 65535 characters of base64.
const maxUserData = 65535 / 4 * 3

// creation is the request for a new server.
type creation struct {
	names  *openstack.Names
	inputs value.Value
	server openstack.Body
	need   need
}

// Create asks for the server, with the marker in its metadata.
func (s *Server) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	c := creation{names: s.objects.Names, inputs: object.Inputs}
	if s.vendor != nil {
		c.inputs = s.vendor.Defaults(c.inputs)
	}
	if err := c.build(ctx, object); err != nil {
		return driver.Observation{}, err
	}
	var body openstack.Body
	body.Put("server", c.server.Value())
	body.PutSet("os:scheduler_hints", c.inputs.Get("scheduler_hints"))
	created, err := s.versioned(c.need, rest.Call{Body: body.Value(), Quotes: c.inputs.Get("user_data")}, func(call rest.Call) (value.Value, error) {
		return s.objects.Post(ctx, call)
	})
	if err != nil {
		return driver.Observation{}, err
	}
	return driver.Observation{ID: created.Get("id").Text(), Status: driver.Busy, Detail: "BUILD", Marker: object.Marker}, nil
}

func (c *creation) build(ctx context.Context, object driver.Object) error {
	metadata, err := metadataOf(c.inputs)
	if err != nil {
		return err
	}
	userData, err := userDataOf(c.inputs)
	if err != nil {
		return err
	}
	c.server.Put("name", openstack.NameOf(object))
	c.server.Put("metadata", metadata.With(markerKey, value.String(object.Marker.String())))
	c.server.PutSet("user_data", userData)
	for _, keys := range [][2]string{
		{"key_name", "key_name"}, {"availability_zone", "availability_zone"}, {"config_drive", "config_drive"},
		{"admin_pass", "adminPass"}, {"diskConfig", "OS-DCF:diskConfig"},
	} {
		c.server.PutSet(keys[1], c.inputs.Get(keys[0]))
	}
	if tags := c.inputs.Get("tags"); schema.IsSet(tags) {
		c.server.Put("tags", openstack.MergeTags(value.Null, value.Null, tags))
		c.require("tags", tagsOnCreateVersion)
	}
	var files []value.Value
	for path, content := range c.inputs.Get("personality").All() {
		files = append(files, openstack.Wrap("path", value.String(path)).With("contents", encoded(content)))
	}
	c.server.PutSet("personality", value.List(files...))
	for _, add := range []func(context.Context) error{c.addBoot, c.addNetworks, c.addSecurityGroups, c.addDisks} {
		if err := add(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *creation) require(property string, microversion int) {
	if microversion > c.need.microversion {
		c.need = need{property, microversion}
	}
}

// putID adds the id that a name or id stands for, if one is given.
func (c *creation) putID(ctx context.Context, body *openstack.Body, key string, kind *openstack.Kind, reference value.Value) error {
	if !schema.IsSet(reference) {
		return nil
	}
	id, err := c.names.Resolve(ctx, kind, reference)
	body.Put(key, id)
	return err
}

func (c *creation) addBoot(ctx context.Context) error {
	c.server.Put("imageRef", value.String(""))
	return errors.Join(
		c.putID(ctx, &c.server, "flavorRef", openstack.Flavors, c.inputs.Get("flavor")),
		c.putID(ctx, &c.server, "imageRef", openstack.Images, c.inputs.Get("image")),
	)
}

func (c *creation) addNetworks(ctx context.Context) error {
	entries := c.inputs.Get("networks")
	if allocate := schema.Select(entries, "allocate_network"); len(allocate) > 0 {
		if entries.Len() > 1 {
			return errors.New("allocate_network must be the only entry of networks; remove it or the others")
		}
		c.server.Put("networks", allocate[0])
		c.require("allocate_network", allocateVersion)
		return nil
	}
	nics, err := openstack.Each(entries, func(entry value.Value) (value.Value, error) { return c.nic(ctx, entry) })
	if nics.Len() == 0 && c.need.microversion >= allocateVersion {
		// From that version on, leaving the choice to the cloud has to be said.
		nics = value.String("auto")
	}
	c.server.PutSet("networks", nics)
	return err
}

func (c *creation) nic(ctx context.Context, entry value.Value) (value.Value, error) {
	var nic openstack.Body
	nic.PutSet("fixed_ip", entry.Get("fixed_ip"))
	if tag := entry.Get("tag"); schema.IsSet(tag) {
		nic.Put("tag", tag)
		c.require("a tag in networks", deviceTagVersion)
	}
	key, kind, reference := "uuid", openstack.Networks, entry.Get("network")
	if port := entry.Get("port"); schema.IsSet(port) {
		key, kind, reference = "port", openstack.Ports, port
	}
	err := c.putID(ctx, &nic, key, kind, reference)
	return nic.Value(), err
}

// addSecurityGroups needs no look-up: Nova takes a name or an id.
func (c *creation) addSecurityGroups(context.Context) error {
	groups := value.List(schema.Select(c.inputs, "security_groups")...)
	c.server.PutSet("security_groups", groups.MapItems(func(group value.Value) value.Value { return openstack.Wrap("name", group) }))
	return nil
}

// metadataOf returns the template's metadata with every value as a string.
func metadataOf(inputs value.Value) (value.Value, error) {
	metadata := inputs.Get("metadata")
	if _, taken := metadata.Lookup(markerKey); taken {
		return value.Null, fmt.Errorf("the metadata key %q is how stackc knows its servers; use another", markerKey)
	}
	return value.Map(metadata.Entries()...).MapItems(func(item value.Value) value.Value {
		if item.Kind() == value.StringKind {
			return item
		}
		return value.String(string(item.JSON())).SecretIf(item.HasSecret())
	}).SecretIf(metadata.IsSecret()), nil
}

// userDataOf returns the user data as Nova takes it, or null.
func userDataOf(inputs value.Value) (value.Value, error) {
	switch size := len(inputs.Get("user_data").Text()); {
	case size == 0:
		return value.Null, nil
	case size > maxUserData:
		return value.Null, fmt.Errorf("user_data is %d bytes, and Nova takes at most %d; shorten it, or compress large files in it with gzip_base64",
			size, maxUserData)
	}
	return encoded(inputs.Get("user_data")), nil
}

// encoded is always secret: it is of no use in a message, and may well hold a
// password that was never marked as one.
func encoded(text value.Value) value.Value {
	return value.String(base64.StdEncoding.EncodeToString([]byte(text.Text()))).Secret()
}
