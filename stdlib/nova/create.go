package nova

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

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
	driver *Server
	object driver.Object
	inputs value.Value
	server openstack.Body
	need   need
}

// Create asks for the server, with the marker in its metadata.
func (s *Server) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	c := creation{driver: s, object: object, inputs: s.withDefaults(object.Inputs)}
	if err := c.build(ctx); err != nil {
		return driver.Observation{}, err
	}
	var body openstack.Body
	body.Put("server", c.server.Value())
	body.PutSet("os:scheduler_hints", c.inputs.Get("scheduler_hints"))
	var requestID string
	created, err := c.need.post(ctx, s.objects, rest.Call{RequestID: &requestID, Body: body.Value(), Quotes: c.inputs.Get("user_data")})
	if err != nil {
		return driver.Observation{}, s.addressInUse(ctx, portInUse(openstack.VolumeInUse(err)))
	}
	return driver.Observation{ID: created.Get("id").Text(), Status: driver.Busy, Detail: "BUILD", RequestID: requestID, Marker: object.Marker}, nil
}

// addressInUse has the runtime try again if a fixed_ip is still that of a server that has gone.
func (s *Server) addressInUse(ctx context.Context, err error) error {
	failure, refused := rest.Answered(err, http.StatusBadRequest)
	if !refused {
		return err
	}
	_, holder, _ := strings.Cut(failure.Report.Message, "is already in use on instance ")
	if holder == "" || !s.objects.ServerIsGone(ctx, holder) {
		return err
	}
	// Nova calls a router an instance too.
	ports, _ := s.portsWith(ctx, "device_id", holder)
	if len(ports) == 0 || openstack.ServerOf(ports[0]) != "" {
		failure.Report.Outcome = driver.InUse
	}
	return err
}

func (c *creation) build(ctx context.Context) error {
	metadata, err := openstack.MarkedMetadata(c.object)
	if err != nil {
		return err
	}
	userData, err := userDataOf(c.inputs)
	if err != nil {
		return err
	}
	c.server.Put("name", openstack.NameOf(c.object))
	c.server.Put("metadata", metadata)
	c.server.PutSet("user_data", userData)
	for _, keys := range [][2]string{
		{"key_name", "key_name"}, {"availability_zone", "availability_zone"}, {"config_drive", "config_drive"},
		{"admin_pass", "adminPass"}, {"diskConfig", "OS-DCF:diskConfig"},
	} {
		c.server.PutSet(keys[1], c.inputs.Get(keys[0]))
	}
	if tags := c.inputs.Get("tags"); schema.IsSet(tags) {
		c.server.Put("tags", openstack.MergeTags(value.Null, driver.Change{}, tags))
		c.require("tags", tagsOnCreateVersion)
	}
	c.server.PutSet("personality", personalityOf(c.inputs))
	for _, add := range []func(context.Context) error{c.addBoot, c.addSecurityGroups, c.addDisks, c.addNetworks} {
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
	id, err := c.driver.objects.Names.Resolve(ctx, kind, reference)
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

// addNetworks makes ports, so it comes after all else that can fail.
func (c *creation) addNetworks(ctx context.Context) error {
	entries := c.inputs.Get("networks")
	switch how, err := allocation(entries); {
	case err != nil:
		return err
	case how != "":
		if schema.IsSet(entries) {
			c.require("allocate_network", allocateVersion)
		}
		// From that version on, leaving the choice to the cloud has to be said.
		if c.need.microversion >= allocateVersion {
			c.server.Put("networks", value.String(how))
		}
		return nil
	}
	nics, err := c.driver.resolveNICs(ctx, entries)
	if err != nil {
		return err
	}
	var portless []*nic
	for i, entry := range entries.Items() {
		if needsOwnPort(entry) {
			portless = append(portless, &nics[i])
		}
	}
	if err := c.driver.providePorts(ctx, c.object, portless); err != nil {
		return err
	}
	requests := make([]value.Value, len(nics))
	for i, n := range nics {
		// Before the boot, so that the guest can be reached as soon as it is up.
		if err := c.driver.associate(ctx, c.object, n); err != nil {
			return err
		}
		requests[i] = c.nicRequest(n)
	}
	c.server.Put("networks", value.List(requests...))
	return nil
}

func (c *creation) nicRequest(n nic) value.Value {
	var request openstack.Body
	if request.PutSet("port", n.port); n.port.IsNull() {
		request.Put("uuid", n.network)
		request.PutSet("fixed_ip", n.fixedIP)
	}
	if request.PutSet("tag", n.tag); !n.tag.IsNull() {
		c.require("a tag in networks", deviceTagVersion)
	}
	return request.Value()
}

// addSecurityGroups needs no look-up: Nova takes a name or an id.
func (c *creation) addSecurityGroups(context.Context) error {
	groups := value.List(schema.Select(c.inputs, "security_groups")...)
	c.server.PutSet("security_groups", groups.MapItems(func(group value.Value) value.Value { return openstack.Wrap("name", group) }))
	return nil
}

// personalityOf returns the files to inject as Nova takes them.
func personalityOf(inputs value.Value) value.Value {
	var files []value.Value
	for path, content := range inputs.Get("personality").All() {
		files = append(files, openstack.Wrap("path", value.String(path)).With("contents", encoded(content)))
	}
	return value.List(files...)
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
