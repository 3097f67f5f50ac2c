package rig

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// Cloud is a driver.Cloud in memory. Like a real one it refuses to refer to what
// is not there, to hand out a claim twice and to delete what is in use. Its
// exported fields are set between runs.
type Cloud struct {
	Where driver.Target
	// BuildTime and DeleteTime apply to servers. All else is immediate.
	BuildTime, DeleteTime time.Duration
	// Latency is how long each call takes, half before it has its effect and half after.
	Latency time.Duration
	// MaxServers is the quota, if it is not zero.
	MaxServers int64
	// Missing lists the names that Exists does not find.
	Missing []string
	// Unlisted hides every object from List.
	Unlisted bool
	// Fault chooses what goes wrong with a call. It is called with the cloud locked.
	Fault func(Call) Fault

	mu      sync.Mutex
	objects map[string]*Object
	// users counts the objects that refer to each id, and holders has who has each claim.
	users   map[string]int
	holders map[string]string
	calls   []Call
	serial  int
	peak    int
}

// Call is a request to the cloud.
type Call struct {
	// Verb is login, exists, quotas, create, get, list, update, delete or find.
	Verb   string
	Object driver.Object
}

// Fault is what goes wrong with a call. The zero Fault is nothing.
type Fault struct {
	// Err is returned. The call has no effect, unless Lands is set.
	Err error
	// Lands lets the call take effect all the same, after Delay.
	Lands bool
	Delay time.Duration
	// Breaks makes the object fail.
	Breaks bool
}

// Object is an object in the cloud.
type Object struct {
	ID, Type, Name string
	Marker         driver.Marker
	Inputs         value.Value
	Broken         bool

	readyAt  time.Time
	deleting bool
}

// Errors for a Fault.
var (
	ErrRefused = &driver.Error{Message: "the cloud said no", RequestID: "req-1"}
	ErrInDoubt = &driver.Error{Outcome: driver.InDoubt, Message: "the cloud is unavailable", RequestID: "req-2"}
)

// call runs effect, with the cloud locked, as far as the fault for it allows.
func (c *Cloud) call(ctx context.Context, verb string, object driver.Object, effect func(Fault) error) error {
	if err := driver.Patience(ctx).Err(); err != nil {
		return err
	}
	time.Sleep(c.Latency / 2)
	defer time.Sleep(c.Latency / 2)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = append(c.calls, Call{verb, object})
	var fault Fault
	if c.Fault != nil {
		fault = c.Fault(Call{verb, object})
	}
	switch {
	case fault.Err == nil:
		return effect(fault)
	case fault.Lands && fault.Delay == 0:
		_ = effect(fault) // its answer is lost
	case fault.Lands:
		time.AfterFunc(fault.Delay, func() { c.locked(func() { _ = effect(fault) }) })
	}
	return fault.Err
}

func (c *Cloud) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

// Target implements driver.Cloud.
func (c *Cloud) Target(ctx context.Context) (driver.Target, error) {
	return c.Where, c.call(ctx, "login", driver.Object{}, func(Fault) error { return nil })
}

// Driver implements driver.Cloud.
func (c *Cloud) Driver(_ context.Context, typeName string) (driver.Driver, error) {
	if slices.Contains(c.Missing, typeName) {
		return nil, fmt.Errorf("this cloud has no %s", typeName)
	}
	return typeDriver{c, typeName}, nil
}

// Generator implements driver.Cloud.
func (c *Cloud) Generator(typeName string) driver.Generator {
	if typeName != "T::Random" {
		return nil
	}
	return generator{}
}

type generator struct{}

func (generator) Generate(driver.Object) (value.Value, error) {
	return value.Map(value.Entry{Key: "value", Value: value.String("generated" + rand.Text()).Secret()}), nil
}

// Exists implements driver.Cloud.
func (c *Cloud) Exists(ctx context.Context, kind string, name value.Value) error {
	return c.call(ctx, "exists", driver.Object{Name: name.Text()}, func(Fault) error {
		if slices.Contains(c.Missing, name.Text()) {
			return fmt.Errorf("there is no %s named %q", kind, name.Text())
		}
		return nil
	})
}

// Quotas implements driver.Cloud.
func (c *Cloud) Quotas(ctx context.Context, objects []driver.Object) (quotas []driver.Quota) {
	_ = c.call(ctx, "quotas", driver.Object{}, func(Fault) error {
		if c.MaxServers == 0 {
			return nil
		}
		quotas = []driver.Quota{{What: "servers", Used: int64(c.users[server]), Limit: c.MaxServers, Needs: make([]int64, len(objects))}}
		for i, object := range objects {
			if object.Type == server {
				quotas[0].Needs[i] = 1
			}
		}
		return nil
	})
	return quotas
}

const server = "T::Server"

// Objects returns a copy of what the cloud holds, oldest first.
func (c *Cloud) Objects() (objects []Object) {
	c.locked(func() {
		for _, id := range slices.Sorted(maps.Keys(c.objects)) {
			objects = append(objects, *c.objects[id])
		}
	})
	return objects
}

// Add makes an object behind stackc's back, and returns its id.
func (c *Cloud) Add(o Object) string {
	c.locked(func() { c.insert(&o) })
	return o.ID
}

// Edit changes an object behind stackc's back.
func (c *Cloud) Edit(id string, edit func(*Object)) { c.locked(func() { edit(c.objects[id]) }) }

// Remove deletes an object behind stackc's back.
func (c *Cloud) Remove(id string) { c.locked(func() { c.remove(id) }) }

// PeakServers returns the most servers that there have been at once.
func (c *Cloud) PeakServers() (peak int) {
	c.locked(func() { peak = c.peak })
	return peak
}

// TakeCalls returns the calls since the last time, with those of the verbs only if any are given.
func (c *Cloud) TakeCalls(verbs ...string) (calls []Call) {
	c.locked(func() { calls, c.calls = c.calls, nil })
	return slices.DeleteFunc(calls, func(call Call) bool { return verbs != nil && !slices.Contains(verbs, call.Verb) })
}

func (c *Cloud) insert(o *Object) {
	c.serial++
	o.ID = fmt.Sprintf("id-%06d", c.serial)
	c.objects[o.ID] = o
	c.account(o, 1)
	c.peak = max(c.peak, c.users[server])
}

func (c *Cloud) remove(id string) {
	if o := c.objects[id]; o != nil {
		c.account(o, -1)
		delete(c.objects, id)
	}
}

func (c *Cloud) account(o *Object, sign int) {
	for _, id := range append(references(o.Inputs), o.Type) {
		c.users[id] += sign
	}
	for _, claim := range claims(o.Type, o.Inputs) {
		if c.holders[claim] = o.ID; sign < 0 {
			delete(c.holders, claim)
		}
	}
}

func references(inputs value.Value) []string {
	return slices.DeleteFunc([]string{inputs.Get("network").Text(), inputs.Get("port").Text()},
		func(id string) bool { return !strings.HasPrefix(id, "id-") })
}

func claims(typeName string, inputs value.Value) (all []string) {
	for _, held := range types().Type(typeName).Holds(inputs) {
		all = append(all, held.What+string(value.List(held.Values...).JSON()))
	}
	return all
}

func (c *Cloud) admit(object driver.Object) error {
	if object.Inputs.HasUnknown() {
		panic("an unknown was sent for " + object.Marker.Address)
	}
	for _, id := range references(object.Inputs) {
		if c.objects[id] == nil {
			return &driver.Error{Message: id + " does not exist", RequestID: "req-3"}
		}
	}
	for _, claim := range claims(object.Type, object.Inputs) {
		if holder := c.holders[claim]; holder != "" && holder != object.ID {
			return &driver.Error{Message: holder + " has that already", RequestID: "req-4"}
		}
	}
	return nil
}

// Schema returns nil: no type here has parts or stands on anything.
func (c *Cloud) Schema(string) *schema.Type { return nil }
