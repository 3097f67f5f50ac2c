package neutron

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// link describes a type that only joins two objects, an owner and a target. It
// has no place for a marker, so its id names both and is its natural key. A link
// whose owner has come to point elsewhere is gone, and is then left alone.
type link struct {
	owner end
	// targets are alternatives, of which the template gives one.
	targets []end
	// inline is set where the owner's own properties can make the same link, and templates often do both.
	inline *inline
	// find returns the link that is sought, or with no owner all links. It may return others too.
	find func(ctx context.Context, session *openstack.Session, sought joint) ([]joint, error)
	// join and part are given the collection of the owner. part is called only for a link that is there.
	join func(ctx context.Context, owners openstack.Collection, j joint, inputs value.Value) error
	part func(ctx context.Context, owners openstack.Collection, j joint, object driver.Object) error
}

// end is a property that names one side of a link.
type end struct {
	property string
	kind     *openstack.Kind
	// role tells alternatives apart in an id, and is the key that Neutron knows the target by.
	role string
}

// joint is one link.
type joint struct {
	owner, role, target string
	// shown is the object in which the cloud shows it.
	shown value.Value
}

// id has the form that Heat gives the links of a router.
func (j joint) id() string {
	if j.role == "" {
		return j.owner + ":" + j.target
	}
	return j.owner + ":" + j.role + "=" + j.target
}

// borrowed ends the id of a link that was there already, and so stays when its resource goes.
const borrowed = ":borrowed"

func observeLink(id string) driver.Observation {
	return driver.Observation{ID: id, Key: id, Status: driver.Ready, Attributes: openstack.Wrap(schema.ID, value.String(id))}
}

// links has each type by name.
var links = map[string]func() link{
	"OS::Neutron::RouterInterface":       routerInterface,
	"OS::Neutron::RouterGateway":         routerGateway,
	"OS::Neutron::FloatingIPAssociation": portAssociation,
	"OS::Nova::FloatingIPAssociation":    serverAssociation,
}

// linker is the driver of one type of link.
type linker struct {
	link
	owners openstack.Collection
}

var _ interface {
	driver.Driver
	driver.Host
	driver.Keyer
} = (*linker)(nil)

// wanted returns the link that inputs ask for, with ids for the names of both ends.
func (l *linker) wanted(ctx context.Context, inputs value.Value) (joint, error) {
	var target end
	for _, target = range l.targets {
		if schema.IsSet(inputs.Get(target.property)) {
			break
		}
	}
	var ids [2]string
	for i, e := range []end{l.owner, target} {
		name := inputs.Get(e.property)
		if !schema.IsSet(name) {
			return joint{}, fmt.Errorf("%s is empty; give it the name or id of a %s", e.property, e.kind.Noun)
		}
		id, err := l.owners.Names.Resolve(ctx, e.kind, name)
		if err != nil {
			return joint{}, err
		}
		ids[i] = id.Text()
	}
	return joint{owner: ids[0], role: target.role, target: ids[1]}, nil
}

func (l *linker) Key(ctx context.Context, object driver.Object) (string, error) {
	j, err := l.wanted(ctx, object.Inputs)
	return j.id(), err
}

func (l *linker) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	j, err := l.wanted(ctx, object.Inputs)
	if err != nil {
		return driver.Observation{}, err
	}
	if l.inline != nil {
		there, found, err := l.fetch(ctx, j.id())
		if err != nil {
			return driver.Observation{}, err
		}
		if fixed := object.Inputs.Get(fixedAddress); found && (!schema.IsSet(fixed) || shows(there.shown, fixedAddress, fixed)) {
			return observeLink(j.id() + borrowed), nil
		}
	}
	if err := l.join(ctx, l.owners, j, object.Inputs); err != nil {
		return driver.Observation{}, err
	}
	return observeLink(j.id()), nil
}

func (l *linker) fetch(ctx context.Context, id string) (_ joint, found bool, err error) {
	id = strings.TrimSuffix(id, borrowed)
	owner, other, _ := strings.Cut(id, ":")
	role, target, _ := strings.Cut(other, "=")
	joints, err := l.find(ctx, l.owners.Session, joint{owner: owner, role: role, target: target})
	for _, j := range joints {
		if j.id() == id {
			return j, true, nil
		}
	}
	return joint{}, false, err
}

func (l *linker) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	j, found, err := l.fetch(ctx, object.ID)
	if !found {
		return driver.Observation{ID: object.ID, Status: driver.Gone}, err
	}
	seen := observeLink(object.ID)
	seen.Attributes = seen.Attributes.With("show", j.shown)
	return seen, nil
}

func (l *linker) List(ctx context.Context) ([]driver.Observation, error) {
	joints, err := l.find(ctx, l.owners.Session, joint{})
	observations := make([]driver.Observation, len(joints))
	for i, j := range joints {
		observations[i] = observeLink(j.id())
	}
	return observations, err
}

func (l *linker) Delete(ctx context.Context, object driver.Object) (bool, error) {
	if strings.HasSuffix(object.ID, borrowed) {
		return true, nil
	}
	j, found, err := l.fetch(ctx, object.ID)
	if found {
		err = l.part(ctx, l.owners, j, object)
	}
	if err == nil || rest.IsGone(err) {
		return true, nil
	}
	return false, markInUse(err, nil)
}

// owned returns the object that has an id, if it is there, or with "" all of its kind.
func owned(ctx context.Context, session *openstack.Session, kind *openstack.Kind, id string) ([]value.Value, error) {
	if id == "" {
		return list(ctx, session, kind, nil, value.Null)
	}
	body, err := openstack.Collection{Session: session, Kind: kind}.Fetch(ctx, id, 0)
	if body.IsNull() {
		return nil, err
	}
	return []value.Value{body}, err
}

// vacant fails if the owner has something at a path, which a new link would take from whoever put it there.
func vacant(ctx context.Context, owners openstack.Collection, id, path, complaint string) error {
	owner, err := owners.Names.Whole(ctx, owners.Kind, id) // as Create has just read it
	if held := schema.Select(owner, path); len(held) > 0 {
		return fmt.Errorf("%s %s %s %s, which stackc leaves alone; remove that first", owners.Kind.Noun, id, complaint, rest.Tidy(held[0].Text()))
	}
	return err
}

// put changes some keys of an object.
func put(ctx context.Context, objects openstack.Collection, id, verb string, keys value.Value) (value.Value, error) {
	body, err := objects.Call(ctx, id, rest.Call{
		What: verb, Method: http.MethodPut, Body: openstack.Wrap(objects.Kind.Singular, keys), Reply: objects.Kind.Singular,
	})
	if err == nil {
		objects.Names.Remember(objects.Kind, body)
	}
	return body, err
}
