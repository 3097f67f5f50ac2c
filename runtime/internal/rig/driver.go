package rig

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

type typeDriver struct {
	*Cloud
	typeName string
}

func (d typeDriver) observe(id string, reads []string) driver.Observation {
	o := d.objects[id]
	if o == nil {
		return driver.Observation{ID: id, Status: driver.Gone}
	}
	seen := driver.Observation{ID: id, Marker: o.Marker, Key: o.Inputs.Get("label").Text(), Status: driver.Ready, Detail: "ACTIVE"}
	switch {
	case o.deleting || time.Now().Before(o.readyAt):
		seen.Status, seen.Detail = driver.Busy, "BUSY"
		return seen
	case o.Broken:
		seen.Status, seen.Detail = driver.Failed, "ERROR: no valid host"
	}
	name := o.Inputs.Get("name")
	if name.IsNull() {
		name = value.String(o.Name)
	}
	entries := []value.Entry{{Key: "id", Value: value.String(id)}, {Key: "name", Value: name}, {Key: "ip", Value: value.String("ip-of-" + id)}}
	if slices.Contains(reads, "console") {
		entries = append(entries, value.Entry{Key: "console", Value: value.String("console-of-" + id)})
	}
	seen.Attributes = value.Map(entries...)
	return seen
}

func (d typeDriver) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	// A create that lands late must not write to what has been returned.
	answer := make(chan driver.Observation, 1)
	err := d.call(ctx, "create", object, func(fault Fault) error {
		if err := d.admit(object); err != nil {
			return err
		}
		o := &Object{Type: d.typeName, Name: object.Name, Inputs: object.Inputs.Public(), Broken: fault.Breaks}
		if types().Type(d.typeName).FoundBy == schema.ByMarker {
			o.Marker = driver.ParseMarker(object.Marker.String())
		}
		if d.typeName == server {
			o.readyAt = time.Now().Add(d.BuildTime)
		}
		d.insert(o)
		seen := d.observe(o.ID, nil)
		if d.typeName == server {
			seen.Attributes = seen.Attributes.With("password", value.String("password-of-"+o.ID))
		}
		answer <- seen
		return nil
	})
	if err != nil {
		return driver.Observation{}, err
	}
	return <-answer, nil
}

func (d typeDriver) Get(ctx context.Context, object driver.Object) (seen driver.Observation, err error) {
	err = d.call(ctx, "get", object, func(Fault) error {
		seen = d.observe(object.ID, object.Reads)
		return nil
	})
	return seen, err
}

func (d typeDriver) List(ctx context.Context) (all []driver.Observation, err error) {
	err = d.call(ctx, "list", driver.Object{Type: d.typeName}, func(Fault) error {
		for id, o := range d.objects {
			if o.Type == d.typeName && !d.Unlisted {
				all = append(all, d.observe(id, nil))
			}
		}
		return nil
	})
	return all, err
}

func (d typeDriver) Delete(ctx context.Context, object driver.Object) (gone bool, err error) {
	err = d.call(ctx, "delete", object, func(Fault) error {
		switch o := d.objects[object.ID]; {
		case o != nil && d.users[o.ID] > 0:
			return &driver.Error{Outcome: driver.InUse, Message: o.ID + " is in use", RequestID: "req-5"}
		case o != nil && d.typeName == server && d.DeleteTime > 0:
			o.deleting = true
			time.AfterFunc(d.DeleteTime, func() { d.Remove(object.ID) })
		default:
			d.remove(object.ID)
			gone = true
		}
		return nil
	})
	return gone, err
}

func (d typeDriver) Update(ctx context.Context, object driver.Object, changes []driver.Change, _ driver.Wait) error {
	return d.call(ctx, "update", object, func(fault Fault) error {
		o := d.objects[object.ID]
		if o == nil {
			return ErrRefused
		}
		if err := d.admit(object); err != nil {
			return err
		}
		d.account(o, -1)
		for _, change := range changes {
			o.Inputs = o.Inputs.With(change.Property, object.Inputs.Get(change.Property).Public())
			if change.How != schema.Update {
				o.readyAt, o.Broken = time.Now().Add(d.BuildTime), fault.Breaks
			}
		}
		d.account(o, 1)
		return nil
	})
}

func (d typeDriver) Key(_ context.Context, object driver.Object) (string, error) {
	return object.Inputs.Get("label").Text(), nil
}

func (d typeDriver) Drifted(_ context.Context, object driver.Object, seen driver.Observation) ([]string, error) {
	if name := object.Inputs.Get("name"); schema.IsSet(name) && !name.HasUnknown() && !value.Equal(name, seen.Attributes.Get("name")) {
		return []string{"name"}, nil
	}
	return nil, nil
}

func (d typeDriver) Find(ctx context.Context, object driver.Object) (seen driver.Observation, err error) {
	err = d.call(ctx, "find", object, func(Fault) error {
		for id, o := range d.objects {
			if o.Type == d.typeName && value.Equal(o.Inputs.Get("name"), object.Inputs.Get("name")) {
				seen = d.observe(id, nil)
				return nil
			}
		}
		return errors.New("nothing matches")
	})
	return seen, err
}
