package watch

import (
	"context"

	"github.com/stackc/stackc/runtime/driver"
)

// Listing is the answer to one List, indexed. It leaves out objects that are Gone.
type Listing struct {
	All     []driver.Observation
	byID    map[string]int
	byToken map[string][]driver.Observation
}

// List asks a driver for its objects.
func List(ctx context.Context, d driver.Driver) (*Listing, error) {
	all, err := d.List(ctx)
	if err != nil {
		return nil, err
	}
	l := &Listing{byID: make(map[string]int, len(all)), byToken: make(map[string][]driver.Observation, len(all))}
	for _, seen := range all {
		// Pages can overlap while objects come and go, and a repeat is no twin.
		if _, repeated := l.byID[seen.ID]; repeated || seen.Status == driver.Gone {
			continue
		}
		l.byID[seen.ID] = len(l.All)
		l.All = append(l.All, seen)
		if token := seen.Marker.Token; token != "" {
			l.byToken[token] = append(l.byToken[token], seen)
		}
	}
	return l, nil
}

// ByID returns the object that has an id.
func (l *Listing) ByID(id string) (driver.Observation, bool) {
	if i, ok := l.byID[id]; ok {
		return l.All[i], true
	}
	return driver.Observation{}, false
}

// ByToken returns the objects whose marker has a token.
func (l *Listing) ByToken(token string) []driver.Observation { return l.byToken[token] }
