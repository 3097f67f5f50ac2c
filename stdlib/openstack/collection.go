package openstack

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Collection makes the requests that every kind of object takes alike, and
// tells Names what they show.
type Collection struct {
	*Session
	Kind *Kind
}

// Post creates an object. call needs only a Body, and perhaps a Microversion.
func (c Collection) Post(ctx context.Context, call rest.Call) (value.Value, error) {
	call.What, call.Method, call.Path, call.Reply = "create the "+c.Kind.Noun, http.MethodPost, c.Kind.Path, c.Kind.Singular
	body, err := c.Do(ctx, c.Kind.API, call)
	if err != nil {
		return value.Null, err
	}
	if body.Get(cmp.Or(c.Kind.IDKey, "id")).Text() == "" {
		return value.Null, &driver.Error{Outcome: driver.InDoubt, Message: c.Kind.API.Name + " took the " + c.Kind.Noun + " but gave no id for it"}
	}
	c.Names.Remember(c.Kind, body)
	return body, nil
}

// Fetch reads an object, or gives null if it is gone.
func (c Collection) Fetch(ctx context.Context, id string, microversion int) (value.Value, error) {
	body, err := c.Call(ctx, id, rest.Call{What: "read", Microversion: microversion, Reply: c.Kind.Singular})
	switch {
	case rest.IsGone(err):
		c.Names.Forget(c.Kind, id)
		return value.Null, nil
	case err == nil:
		c.Names.Remember(c.Kind, body)
	}
	return body, err
}

// Remove deletes an object, and reports whether it was gone before.
func (c Collection) Remove(ctx context.Context, id string) (wasGone bool, err error) {
	_, err = c.Call(ctx, id, rest.Call{What: "delete", Method: http.MethodDelete})
	if err == nil || rest.IsGone(err) {
		c.Names.Forget(c.Kind, id)
		return err != nil, nil
	}
	return false, err
}

// Call makes a call on one object. Its What is the verb alone, and its Path
// starts below the object.
func (c Collection) Call(ctx context.Context, id string, call rest.Call) (value.Value, error) {
	call.What += " the " + c.Kind.Noun
	if id == "" {
		// The request would go to the whole collection.
		return value.Null, errors.New("cannot " + call.What + ": it has no id")
	}
	call.Path = c.Kind.At(id, call.Path...)
	return c.Do(ctx, c.Kind.API, call)
}

// Vanished is the error for an object that went while it was being changed.
func (c Collection) Vanished(id string) error {
	return errors.New(c.Kind.Noun + " " + id + " no longer exists; deploy again to make a new one")
}
