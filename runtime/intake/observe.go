package intake

import (
	"fmt"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/runtime/watch"
)

// observe reads an object, with a request of its own only where the list of its type will not do.
func (t *taker) observe(of *schema.Type, object driver.Object) (driver.Observation, error) {
	listing, err := t.look.List(object.Type)
	if err != nil {
		return driver.Observation{}, err
	}
	seen, listed := listing.ByID(object.ID)
	if !listed && of.FoundBy == schema.ByNewID {
		if seen, err = t.byKey(listing, object); err != nil {
			return seen, err
		}
		object.ID, listed = seen.ID, seen.ID != ""
	}
	switch {
	case object.ID == "":
		return driver.Observation{Status: driver.Gone}, nil
	case listed && seen.Status == driver.Ready && len(survey.OnDemand(of, object.Reads)) == 0:
		return seen, nil
	}
	return t.look.Get(object)
}

// byKey returns the one object with the natural key that no earlier resource has, if any.
func (t *taker) byKey(listing *watch.Listing, object driver.Object) (found driver.Observation, _ error) {
	d, err := t.cloud.Driver(t.ctx, object.Type)
	keyer, ok := d.(driver.Keyer)
	if !ok || object.Inputs.HasUnknown() {
		return found, err
	}
	key, err := keyer.Key(t.ctx, object)
	if err != nil {
		return found, err
	}
	var ids []string
	for _, seen := range listing.All {
		// Only a key that is the id proves that an object which has gone under another id is this one.
		if seen.Key == key && !t.taken[[2]string{object.Type, seen.ID}] && (object.ID == "" || seen.ID == key) {
			found, ids = seen, append(ids, seen.ID)
		}
	}
	if len(ids) > 1 {
		return found, fmt.Errorf("it could be any of %s; delete those that nothing uses, and run this again", strings.Join(ids, ", "))
	}
	return found, nil
}
