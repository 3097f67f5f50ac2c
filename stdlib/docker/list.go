package docker

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/survey"
)

// List returns the containers of every stack of this name, from each engine that
// the stack uses. An engine with a create in doubt must answer, or that create
// would be taken never to have happened.
func (c containers) List(ctx context.Context) ([]driver.Observation, error) {
	places := c.placesToList()
	keys := slices.Collect(maps.Keys(places))
	lists, failures := make([][]driver.Observation, len(keys)), make([]error, len(keys))
	survey.Each(len(keys), func(i int) {
		var err error
		if lists[i], err = c.listAt(ctx, keys[i]); places[keys[i]] {
			failures[i] = err
		}
	})
	return slices.Concat(lists...), errors.Join(failures...)
}

// placesToList maps each to whether it has a create in doubt.
func (c containers) placesToList() map[place]bool {
	places, recorded := map[place]bool{}, map[string]bool{}
	others := c.greeted()
	for _, o := range c.Stack.Objects() {
		switch at := placeIn(o.Attributes); {
		case Drives(o.Type) && at.address != "":
			places[at], recorded[at.address] = places[at] || o.Type == c.typeName && o.InDoubt(), true
		case o.Type == c.typeName:
			if address, err := dockerHost(c.options); err == nil && address != "" {
				others = append(others, address)
			}
		}
	}
	for _, n := range c.nodes {
		if !Drives(n.Type.Name) {
			continue
		}
		if at, err := c.placeFor(n.Type.Name, n.Inputs); err == nil { // Check reports it
			others = append(others, at.address)
		}
	}
	for _, address := range others {
		if !recorded[address] {
			places[place{address: address}] = false
		}
	}
	return places
}

func (c containers) listAt(ctx context.Context, at place) ([]driver.Observation, error) {
	e, at, err := c.reach(ctx, at)
	if e == nil {
		return nil, err
	}
	reading, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	all, err := e.ContainerList(reading, client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", typeLabel+"="+c.typeName)})
	if err != nil {
		return nil, e.failure("list the containers", err)
	}
	var ids []string
	for _, summary := range all.Items {
		if markerIn(summary.Labels, summary.ImageID).Stack == c.Stack.Name() {
			ids = append(ids, summary.ID)
		}
	}
	seen, failures := make([]driver.Observation, len(ids)), make([]error, len(ids))
	survey.Each(len(ids), func(i int) {
		// Its record may know of a server that this place does not.
		seen[i], failures[i] = c.look(ctx, e, at, driver.Object{ID: ids[i]})
		if o, ok := c.Stack.Object(seen[i].Marker.Token); ok {
			seen[i].Attributes = seen[i].Attributes.With("engine_server", o.Attributes.Get("engine_server"))
		}
	})
	return seen, errors.Join(failures...)
}
