package docker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// place is where an object is, as its attributes record it.
type place struct {
	address, engineID string
	// server is the id of the stack's server that runs the engine, if one does.
	server string
}

func placeIn(attributes value.Value) place {
	return place{attributes.Get("engine").Text(), attributes.Get("engine_id").Text(), attributes.Get("engine_server").Text()}
}

func (p place) attributes(more ...value.Entry) value.Value {
	return value.Map(append(more, entry("engine", p.address), entry("engine_id", p.engineID), entry("engine_server", p.server))...)
}

// OnServer reports whether it takes the stack's cloud to tell what has become of an object.
func OnServer(o state.Object) bool { return Drives(o.Type) && placeIn(o.Attributes).server != "" }

func engineProperty(typeName string) string {
	if typeName == HeatContainerType {
		return "docker_endpoint"
	}
	return "engine"
}

// addressFor returns the engine on which a new object is to be made.
func (d *Docker) addressFor(typeName string, inputs value.Value) (string, error) {
	property := engineProperty(typeName)
	if given := inputs.Get(property); schema.IsSet(given) {
		return tidy(given.Text()), nil
	}
	address, err := dockerHost(d.options)
	if err != nil {
		return "", err
	}
	// A shell that points elsewhere must not split the stack, or move what it replaces.
	switch home := d.home; {
	case home != "" && (address == "" || address == home):
		return home, nil
	case home != "":
		return "", fmt.Errorf("this stack uses the Docker engine at %s, but DOCKER_HOST is %s; set it back, or move the resource on purpose by giving it %s", home, address, property)
	case address == "":
		return "", fmt.Errorf("no Docker engine is named; set DOCKER_HOST, such as to unix:///var/run/docker.sock, or give the resource %s", property)
	}
	return address, nil
}

func dockerHost(o Options) (string, error) {
	address := tidy(o.Getenv("DOCKER_HOST"))
	if address == "" || strings.HasPrefix(address, "unix://") || strings.HasPrefix(address, "tcp://") && !strings.Contains(address, "@") {
		return address, nil
	}
	return "", errors.New("DOCKER_HOST must be tcp://HOST:PORT or unix://PATH; to reach an engine by SSH, forward its socket with ssh -L")
}

// homeOf returns the engine that DOCKER_HOST named when the objects were made, or "".
func homeOf(objects []state.Object) string {
	for _, o := range objects {
		at := placeIn(o.Attributes)
		if Drives(o.Type) && at.address != "" && !schema.IsSet(o.Inputs.Masked.Get(engineProperty(o.Type))) {
			return at.address
		}
	}
	return ""
}

func tidy(address string) string { return strings.TrimSuffix(strings.TrimSpace(address), "/") }

// settle finds the place of a new object, and returns it as attributes.
func (d *Docker) settle(ctx context.Context, object driver.Object) (*engine, value.Value, error) {
	address, err := d.addressFor(object.Type, object.Inputs)
	if err != nil {
		return nil, value.Null, err
	}
	e, err := d.await(ctx, address, object)
	if err != nil {
		return nil, value.Null, err
	}
	at := place{address: address, engineID: e.id}
	if d.mayBeBooting(address) {
		if at.server, err = d.servers.At(ctx, hostOf(address)); err != nil {
			return nil, value.Null, err
		}
	}
	secret := object.Inputs.Get(engineProperty(object.Type)).HasSecret()
	return e, at.attributes().With("engine", value.String(address).SecretIf(secret)), nil
}

// Satisfies lets a template name the engine that an object is on already.
func (d *Docker) Satisfies(object driver.Object, change driver.Change, seen driver.Observation) bool {
	if change.Property != engineProperty(object.Type) {
		return false
	}
	address, err := d.addressFor(object.Type, object.Inputs)
	return err == nil && address == placeIn(seen.Attributes).address
}

// placeOf returns where an object must be asked for. DOCKER_HOST has a say only
// for one that the stack did not make.
func (d *Docker) placeOf(object driver.Object) (place, error) {
	o, recorded := d.Stack.Object(object.Marker.Token)
	recorded = recorded && (o.ID == "" || o.ID == object.ID)
	if at := placeIn(o.Attributes); recorded && at.address != "" {
		return at, nil
	}
	if last, ok := d.sighting(object.ID); ok {
		return last.at, nil
	}
	if recorded { // as a leftover that a recovery found
		return place{}, errors.New("its record names no engine, and none of the stack's has it; set DOCKER_HOST to its engine, or drop the record with stackc state forget")
	}
	if object.Inputs.Len() > 0 {
		return d.placeFor(object.Type, object.Inputs)
	}
	for _, n := range d.nodes {
		if n.Type.Name == object.Type && n.Settings.ExternalID == object.ID {
			return d.placeFor(object.Type, n.Inputs)
		}
	}
	return d.placeFor(object.Type, value.Null)
}

func (d *Docker) placeFor(typeName string, inputs value.Value) (place, error) {
	if property := engineProperty(typeName); inputs.Get(property).HasUnknown() {
		return place{}, fmt.Errorf("the %s of an object that exists already must be known before the deploy; pass it in as a param", property)
	}
	address, err := d.addressFor(typeName, inputs)
	return place{address: address}, err
}

// locate returns the engine of an object, which is nil if it has gone with its server.
func (d *Docker) locate(ctx context.Context, object driver.Object) (*engine, place, error) {
	at, err := d.placeOf(object)
	if err != nil {
		return nil, at, err
	}
	return d.reach(ctx, at)
}

// reach returns the very engine that a place was recorded on. What any other
// engine lacks is no proof that an object has gone.
func (d *Docker) reach(ctx context.Context, at place) (*engine, place, error) {
	e, err := d.engine(ctx, at.address)
	if err == nil && (at.engineID == "" || at.engineID == e.id || d.stillHolds(ctx, e, at)) {
		at.engineID = e.id
		return e, at, nil
	}
	if ctx.Err() != nil || err != nil && !isSilence(err) {
		return nil, at, errors.Join(err, ctx.Err())
	}
	if gone, err := d.wentWithServer(ctx, at, err == nil); gone || err != nil {
		return nil, at, err
	}
	if err == nil {
		err = fmt.Errorf("the Docker engine at %s has the id %s, and is not the one that this stack used (%s)", at.address, e.id, at.engineID)
	}
	return nil, at, fmt.Errorf("%w; if that engine is gone for good, drop the records of what it had with stackc state forget", err)
}

// stillHolds recognises by its containers an engine whose id an upgrade has changed.
func (d *Docker) stillHolds(ctx context.Context, e *engine, at place) bool {
	for _, o := range d.initial {
		if isContainer(o.Type) && o.ID != "" && placeIn(o.Attributes).engineID == at.engineID {
			if found, _ := e.inspect(ctx, o.ID); found != nil {
				return true
			}
		}
	}
	return false
}

// wentWithServer reports whether an engine that is not at its address has ended
// with its server, or is about to. usurped is set if another answers there.
func (d *Docker) wentWithServer(ctx context.Context, at place, usurped bool) (bool, error) {
	if at.server == "" {
		return false, nil
	}
	if _, doomed := d.doomed[at.server]; doomed || d.Stack.Has(func(o state.Object) bool {
		return o.ID == at.server && !o.Retain && (d.Destroying || o.Phase == state.Deposed)
	}) {
		return true, nil
	}
	// If the other engine is on the same server, that was rebuilt.
	exists, hasAddress, err := d.servers.Has(ctx, at.server, hostOf(at.address))
	return err == nil && (!exists || usurped && hasAddress), err
}
