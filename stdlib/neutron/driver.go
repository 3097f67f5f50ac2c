// Package neutron drives Neutron's types. They differ so little that one driver
// serves them all: a type is its schema and a small description of what does not
// map straight from a property to a key of the same name. A second driver serves
// the types that only link two objects.
package neutron

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// resource describes one type.
type resource struct {
	kind *openstack.Kind
	// fields are the properties and filters that are not sent as they are.
	fields map[string]field
	// adjust, if set, finishes a request whose keys depend on one another.
	adjust func(context.Context, *request) error
	// after, if set, sends what the create or update that gave body could not carry.
	after func(ctx context.Context, r *request, body value.Value) error
	// shownAs has Neutron's name for each attribute where that differs.
	shownAs map[string]string
	// steady objects are ready whatever their status, which tells of something else.
	steady bool
	// onDemand gives the attributes that cost requests of their own.
	onDemand map[string]reader
	// watched are the properties that the cloud shows as they were sent, and
	// never changes by itself.
	watched []string
	// blockers, if set, returns the ports that keep an object from being deleted.
	blockers func(ctx context.Context, session *openstack.Session, id string) []value.Value
}

// reader gives an attribute of the object that it is shown.
type reader func(context.Context, *openstack.Session, value.Value) (value.Value, error)

// resources has each type by name.
var resources = map[string]func() resource{
	NetType:            network,
	SubnetType:         subnet,
	PortType:           port,
	RouterType:         router,
	FloatingIPType:     floatingIP,
	NovaFloatingIPType: novaFloatingIP,
	SecurityGroupType:  securityGroup,
	SecurityRuleType:   securityRule,
}

// Driver is the driver of one Neutron type.
type Driver struct {
	resource
	objects openstack.Collection
	schema  *schema.Type
	// made holds the id of each object whose Create got its reply.
	made sync.Map
	// unheld holds the name of each port that was refused an address that no port was seen to have.
	unheld sync.Map
}

var _ interface {
	driver.Driver
	driver.Drifter
	driver.Finder
	driver.Finisher
	driver.Host
	driver.Satisfier
	driver.Updater
} = (*Driver)(nil)

// Drives reports whether a type is one of this package's.
func Drives(typeName string) bool { return resources[typeName] != nil || links[typeName] != nil }

// New returns the driver of a type that this package Drives.
func New(session *openstack.Session, t *schema.Type) driver.Driver {
	if describe := links[t.Name]; describe != nil {
		l := &linker{link: describe()}
		if l.owners = (openstack.Collection{Session: session, Kind: l.owner.kind}); t.Properties[fixedAddress] != nil {
			return associator{l}
		}
		return l
	}
	r := resources[t.Name]()
	d := &Driver{resource: r, objects: openstack.Collection{Session: session, Kind: r.kind}, schema: t}
	if t.Name == FloatingIPType {
		return floater{d}
	}
	return d
}

// Create sends the marker as the description.
func (d *Driver) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	r := &request{Driver: d, object: object}
	if err := r.build(ctx); err != nil {
		return driver.Observation{}, err
	}
	body, err := d.objects.Post(ctx, rest.Call{Body: openstack.Wrap(d.kind.Singular, r.body.Value())})
	if err != nil {
		return driver.Observation{}, r.addressInUse(ctx, err)
	}
	d.made.Store(body.Get("id").Text(), true)
	return d.observe(body), d.followUp(ctx, r, body)
}

// Finish sends what Create never got to, for an object that was found by its marker.
func (d *Driver) Finish(ctx context.Context, object driver.Object) error {
	var changes []driver.Change
	for _, name := range []string{"rules", "tags"} {
		if schema.IsSet(object.Inputs.Get(name)) {
			changes = append(changes, driver.Change{Property: name, How: schema.Update})
		}
	}
	if _, made := d.made.Load(object.ID); made || changes == nil {
		return nil
	}
	return d.Update(ctx, object, changes, nil)
}

// followUp sends what takes requests of its own.
func (d *Driver) followUp(ctx context.Context, r *request, body value.Value) error {
	if change, changed := openstack.Changed(r.changes, "tags"); changed || r.creating() && schema.IsSet(r.input("tags")) {
		if err := d.putTags(ctx, body, openstack.MergeTags(body.Get("tags"), change, r.input("tags"))); err != nil {
			return err
		}
	}
	if d.after == nil {
		return nil
	}
	return d.after(ctx, r, body)
}

func (d *Driver) putTags(ctx context.Context, body, tags value.Value) error {
	_, err := d.objects.Call(ctx, body.Get("id").Text(), rest.Call{
		What: "tag", Method: http.MethodPut, Path: []string{"tags"}, Body: openstack.Wrap("tags", tags),
	})
	if err == nil {
		d.objects.Names.Remember(d.kind, body.With("tags", tags.Public()))
	}
	return err
}

// Get reads one object.
func (d *Driver) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	body, err := d.objects.Fetch(ctx, object.ID, 0)
	if err != nil {
		return driver.Observation{}, err
	}
	if body.IsNull() {
		return driver.Observation{ID: object.ID, Status: driver.Gone}, nil
	}
	return d.observeInFull(ctx, body, object.Reads)
}

// List leaves out other projects, which an administrator would otherwise get,
// unless the type can be made for one.
func (d *Driver) List(ctx context.Context) ([]driver.Observation, error) {
	query := url.Values{}
	if d.schema.Properties["tenant_id"] == nil {
		query.Set("tenant_id", d.objects.Target.ProjectID)
	}
	bodies, err := list(ctx, d.objects.Session, d.kind, query, value.Null)
	if err != nil {
		return nil, err
	}
	if d.objects.Names.Remember(d.kind, bodies...); len(query) == 0 {
		d.objects.Names.Complete(d.kind)
	}
	observations := make([]driver.Observation, len(bodies))
	for i, body := range bodies {
		observations[i] = d.observe(body)
	}
	return observations, nil
}

func list(ctx context.Context, session *openstack.Session, kind *openstack.Kind, query url.Values, quotes value.Value) ([]value.Value, error) {
	return session.List(ctx, kind.API, rest.Call{
		What: "list each " + kind.Noun, Path: kind.Path, Query: query, Reply: kind.Plural, Quotes: quotes,
	})
}

// Update reads the object first, since what a removed property goes back to
// can depend on it.
func (d *Driver) Update(ctx context.Context, object driver.Object, changes []driver.Change, _ driver.Wait) error {
	current, err := d.objects.Fetch(ctx, object.ID, 0)
	if err != nil {
		return err
	}
	if current.IsNull() {
		return d.objects.Vanished(object.ID)
	}
	r := &request{Driver: d, object: object, changes: changes, current: current}
	if err := r.build(ctx); err != nil {
		return err
	}
	if r.body.Value().Len() > 0 {
		if current, err = put(ctx, d.objects, object.ID, "update", r.body.Value()); err != nil {
			return r.addressInUse(ctx, markInUse(err, nil))
		}
	}
	return d.followUp(ctx, r, current)
}

// Delete is done when Neutron answers.
func (d *Driver) Delete(ctx context.Context, object driver.Object) (bool, error) {
	_, err := d.objects.Remove(ctx, object.ID)
	return err == nil, markInUse(err, func() []value.Value {
		if d.blockers == nil {
			return nil
		}
		return d.blockers(ctx, d.objects.Session, object.ID)
	})
}

// markInUse marks an error that may pass once other objects are gone, and adds
// the ports in the way if there is a means to list them.
func markInUse(err error, blockers func() []value.Value) error {
	failure, conflict := rest.Answered(err, http.StatusConflict)
	// A router's own port stays in use for as long as it exists.
	if conflict && strings.Contains(failure.Kind, "InUse") && failure.Kind != "ServicePortInUse" {
		if failure.Report.Outcome = driver.InUse; blockers != nil {
			failure.Report.Message += describeBlockers(blockers())
		}
	}
	return err
}

func (d *Driver) observe(body value.Value) driver.Observation {
	seen := driver.Observation{ID: body.Get("id").Text(), Status: driver.Ready, Detail: body.Get("status").Text(), Marker: openstack.MarkerInDescription(body)}
	switch {
	case d.steady:
	case seen.Detail == "BUILD":
		seen.Status = driver.Busy
	case seen.Detail == "ERROR":
		seen.Status = driver.Failed
	}
	var attributes openstack.Body
	for _, name := range d.schema.AttributeNames() {
		if !d.schema.Attribute(name).OnDemand {
			attributes.Put(name, body.Get(cmp.Or(d.shownAs[name], name)))
		}
	}
	seen.Attributes = attributes.Value()
	return seen
}

func (d *Driver) observeInFull(ctx context.Context, body value.Value, reads []string) (driver.Observation, error) {
	seen := d.observe(body)
	for _, name := range d.schema.AttributeNames() {
		if !d.schema.Attribute(name).OnDemand || !slices.Contains(reads, name) {
			continue
		}
		attribute := body.Get(name)
		if name == "show" {
			attribute = body
		} else if read := d.onDemand[name]; read != nil {
			var err error
			if attribute, err = read(ctx, d.objects.Session, body); err != nil {
				return driver.Observation{}, fmt.Errorf("cannot read attribute %s: %w", name, err)
			}
		}
		seen.Attributes = seen.Attributes.With(name, attribute)
	}
	return seen, nil
}
