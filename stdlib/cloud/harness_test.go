package cloud_test

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/types"
)

const (
	serverType       = "OS::Nova::Server"
	netType          = "OS::Neutron::Net"
	subnetType       = "OS::Neutron::Subnet"
	portType         = "OS::Neutron::Port"
	cloudNetworkType = "Rackspace::Cloud::Network"
)

// run stands in for one run of the runtime.
type run struct {
	*testing.T
	cloud *cloud.Cloud
	// options give a second run, which knows nothing yet.
	options cloud.Options
	poll    time.Duration
	// mayLackRoom is set for a real cloud, which with one host cannot resize.
	mayLackRoom bool
}

func newRun(t *testing.T, options cloud.Options, poll time.Duration) *run {
	return &run{T: t, cloud: cloud.New(options), options: options, poll: poll}
}

func (r *run) again() *run { return newRun(r.T, r.options, r.poll) }

func startSim(t *testing.T, config sim.Config) *sim.Cloud {
	t.Helper()
	simulated := must(sim.Start(config))
	t.Cleanup(func() { _ = simulated.Close() })
	return simulated
}

func simRun(t *testing.T, config sim.Config) (*run, *sim.Cloud) {
	t.Helper()
	simulated := startSim(t, config)
	return newRun(t, cloud.Options{CloudsYAML: simulated.CloudsYAML()}, time.Millisecond), simulated
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// parse reads JSON in which ' stands for ".
func parse(text string) value.Value {
	return must(value.ParseJSON([]byte(strings.ReplaceAll(text, "'", `"`))))
}

func (r *run) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *run) equal(what string, got value.Value, want string) {
	r.Helper()
	if !value.Equal(got, parse(want)) {
		r.Errorf("%s is %s, want %s", what, got.JSON(), want)
	}
}

func mentions(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func outcome(err error) driver.Outcome {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure.Outcome
	}
	return driver.Refused
}

func (r *run) driver(typeName string) driver.Driver {
	r.Helper()
	d, err := r.cloud.Driver(context.Background(), typeName)
	r.ok(err)
	return d
}

func (r *run) conform(typeName string, properties value.Value) value.Value {
	r.Helper()
	conformed := types.Registry().Type(typeName).Conform(properties)
	if len(conformed.Problems) > 0 {
		r.Fatalf("%s: %+v", typeName, conformed.Problems)
	}
	return conformed.Inputs
}

func (r *run) object(typeName, properties string) driver.Object {
	r.Helper()
	token := strings.ToLower(rand.Text())
	return driver.Object{
		Type: typeName, Name: "stackc-test-" + token[:8], Inputs: r.conform(typeName, parse(properties)),
		Marker: driver.Marker{Token: token, Lineage: "lineage", Stack: "a stack", Address: "things[0]"},
	}
}

// start creates an object that is deleted when the test ends.
func (r *run) start(object driver.Object) driver.Object {
	r.Helper()
	seen, err := r.driver(object.Type).Create(r.Context(), object)
	if object.ID = seen.ID; object.ID != "" {
		r.Cleanup(func() { r.remove(object) })
	}
	r.ok(err)
	return object
}

func (r *run) create(typeName, properties string) driver.Object {
	r.Helper()
	object := r.start(r.object(typeName, properties))
	r.until(object, driver.Ready)
	return object
}

func (r *run) get(object driver.Object, reads ...string) driver.Observation {
	r.Helper()
	seen, err := r.driver(object.Type).Get(context.Background(), driver.Object{Type: object.Type, ID: object.ID, Reads: reads})
	r.ok(err)
	return seen
}

func (r *run) wait(object driver.Object) driver.Wait {
	return func(_ context.Context, done func(driver.Observation) bool) (seen driver.Observation, _ error) {
		for range 1000 {
			switch seen = r.get(object); {
			case done(seen):
				return seen, nil
			case seen.Status == driver.Failed || seen.Status == driver.Gone:
				return seen, errors.New("the wait ended with " + seen.Detail)
			}
			time.Sleep(r.poll)
		}
		return seen, errors.New("still " + seen.Detail)
	}
}

func (r *run) until(object driver.Object, status driver.Status) driver.Observation {
	r.Helper()
	seen, err := r.wait(object)(context.Background(), func(seen driver.Observation) bool { return seen.Status == status })
	r.ok(err)
	return seen
}

// change gives the object new properties, as a plan would.
func (r *run) change(object *driver.Object, properties string) []driver.Change {
	r.Helper()
	t, prior := types.Registry().Type(object.Type), object.Inputs
	object.Inputs = r.conform(object.Type, parse(properties))
	var changes []driver.Change
	for _, name := range t.Properties.Names() {
		if value.Equal(prior.Get(name), object.Inputs.Get(name)) {
			continue
		}
		change := driver.Change{Property: name, How: t.Properties[name].ChangeFor(object.Inputs), Prior: prior.Get(name).Masked()}
		if changes = append(changes, change); change.How == schema.Replace {
			r.Fatalf("%s cannot change in place", name)
		}
	}
	return changes
}

func (r *run) send(object driver.Object, changes []driver.Change) error {
	return r.driver(object.Type).(driver.Updater).Update(r.Context(), object, changes, r.wait(object))
}

// update sends its changes twice, as a crash would have it, and returns the
// object as the API then shows it.
func (r *run) update(object *driver.Object, properties string) value.Value {
	r.Helper()
	changes := r.change(object, properties)
	for range 2 {
		r.ok(r.send(*object, changes))
		r.until(*object, driver.Ready)
	}
	r.again().check(*object)
	return r.get(*object, "show").Attributes.Get("show")
}

func (r *run) drift(object driver.Object) []string {
	r.Helper()
	drifter, ok := r.driver(object.Type).(driver.Drifter)
	if !ok {
		return nil
	}
	drifted, err := drifter.Drifted(r.Context(), object, r.get(object))
	r.ok(err)
	return drifted
}

// check holds a ready object to what every driver promises.
func (r *run) check(object driver.Object) {
	r.Helper()
	t, d := types.Registry().Type(object.Type), r.driver(object.Type)
	all, err := d.List(r.Context())
	r.ok(err)
	var listed []driver.Observation
	for _, seen := range all {
		keyer, keyed := d.(driver.Keyer)
		if t.FoundBy == schema.ByMarker && seen.Marker == object.Marker || keyed && seen.Key == must(keyer.Key(r.Context(), object)) {
			listed = append(listed, seen)
		}
	}
	if len(listed) != 1 || listed[0].ID != object.ID || listed[0].Status != driver.Ready {
		r.Fatalf("looking for %s %s found %+v", object.Type, object.ID, listed)
	}
	seen := r.get(object, t.AttributeNames()...)
	for _, name := range t.AttributeNames() {
		attribute := t.Attribute(name)
		got, given := seen.Attributes.Lookup(name)
		if !given || !got.IsNull() && got.Kind() != attribute.Type.Kind() {
			r.Errorf("attribute %s of %s is %s, want %s", name, object.Type, got, attribute.Type)
		}
		if inList := listed[0].Attributes.Get(name); !attribute.OnDemand && !value.Equal(got, inList) {
			r.Errorf("attribute %s of %s is %s, but %s in a list", name, object.Type, got, inList)
		}
	}
	if drifted := r.drift(object); len(drifted) > 0 {
		r.Errorf("%s has drifted in %v", object.Type, drifted)
	}
}

// remove deletes by id alone, and then once more.
func (r *run) remove(object driver.Object) {
	r.Helper()
	d, bare := r.driver(object.Type), driver.Object{Type: object.Type, ID: object.ID, Marker: object.Marker}
	_, err := d.Delete(context.Background(), bare)
	for tries := 0; outcome(err) == driver.InUse && tries < 100; tries++ {
		time.Sleep(r.poll)
		_, err = d.Delete(context.Background(), bare)
	}
	r.ok(err)
	r.until(object, driver.Gone)
	// Nova shows a server as DELETED, and takes a delete, for a moment before its 404.
	for range 10 {
		gone, err := d.Delete(context.Background(), bare)
		if r.ok(err); gone {
			return
		}
		time.Sleep(r.poll)
	}
	r.Errorf("deleting %s again never says that it is gone", object.Type)
}
