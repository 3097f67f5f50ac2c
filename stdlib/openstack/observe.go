package openstack

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Observed is a Collection that gives a driver its Get, List and Delete.
type Observed struct {
	Collection
	// Observe says what an object's body shows.
	Observe func(body value.Value) driver.Observation
}

// Get reads one object.
func (o Observed) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	body, err := o.Fetch(ctx, object.ID, 0)
	if err != nil || body.IsNull() {
		return driver.Observation{ID: object.ID, Status: driver.Gone}, err
	}
	return o.Shown(body, object.Reads), nil
}

// Shown is Observe with the attribute show, if that is read.
func (o Observed) Shown(body value.Value, reads []string) driver.Observation {
	seen := o.Observe(body)
	if slices.Contains(reads, "show") {
		seen.Attributes = seen.Attributes.With("show", body)
	}
	return seen
}

// List reads all of the project's objects.
func (o Observed) List(ctx context.Context) ([]driver.Observation, error) {
	bodies, err := o.All(ctx, 0)
	observations := make([]driver.Observation, len(bodies))
	for i, body := range bodies {
		observations[i] = o.Observe(body)
	}
	return observations, err
}

// Delete asks for the object to go.
func (o Observed) Delete(ctx context.Context, object driver.Object) (bool, error) {
	return o.Remove(ctx, object.ID)
}

// All reads every object of the project in full.
func (c Collection) All(ctx context.Context, microversion int) ([]value.Value, error) {
	path := c.Kind.Path
	if c.Kind.Detailed {
		path = c.Kind.At("detail")
	}
	bodies, err := c.List(ctx, c.Kind.API, rest.Call{What: "list each " + c.Kind.Noun, Path: path, Microversion: microversion, Reply: c.Kind.Plural})
	if err != nil {
		return nil, err
	}
	for i, body := range bodies {
		bodies[i] = c.Kind.unwrap(body)
	}
	if c.Names.Remember(c.Kind, bodies...); c.Kind.Few {
		c.Names.Complete(c.Kind)
	}
	return bodies, nil
}

// unwrap is for key pairs, which a list wraps one by one.
func (k *Kind) unwrap(body value.Value) value.Value {
	if inner := body.Get(k.Singular); inner.Kind() == value.MapKind {
		return inner
	}
	return body
}

// NotOne is the error of a lookup whose filters found several objects, or none.
func (c Collection) NotOne(ctx context.Context, filters value.Value, found []value.Value) error {
	if len(found) > 1 {
		ids := make([]string, len(found))
		for i, body := range found {
			ids[i] = body.Get("id").Text()
		}
		return fmt.Errorf("more than one %s matches %s; add a filter (%s)", c.Kind.Noun, filters, diag.Choices(ids, "ids"))
	}
	// If the name is what is wrong, its look-up says so with the nearest one.
	if name := filters.Get("name"); schema.IsSet(name) && filters.Len() == 1 {
		if _, err := c.Names.Find(ctx, c.Kind, name); err != nil {
			return err
		}
	}
	return fmt.Errorf("no %s matches %s; check the filters", c.Kind.Noun, filters)
}

// InUseIf has the runtime try again if the cloud refused with that status and those words.
func InUseIf(err error, status int, words string) error {
	if failure, ok := rest.Answered(err, status); ok && strings.Contains(failure.Report.Message, words) {
		failure.Report.Outcome = driver.InUse
	}
	return err
}

// VolumeInUse is InUseIf for a volume that is not yet free, which Nova and Cinder call a bad request.
func VolumeInUse(err error) error { return InUseIf(err, http.StatusBadRequest, "status must be") }
