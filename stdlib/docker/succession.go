package docker

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// succession is a container's taking over from the others of its address on the
// same engine. They make way here, and are deleted only once it runs, so that a
// version that cannot start leaves the one before it at work.
type succession struct {
	engine       *engine
	predecessors []*predecessor
}

// predecessor is the container that is being replaced, or one that a failed run left.
type predecessor struct {
	record state.Object
	was    *inspection

	renamed, stopped bool
}

func (d *Docker) succession(ctx context.Context, e *engine, object driver.Object) (succession, error) {
	self, _ := d.Stack.Object(object.Marker.Token)
	all := succession{engine: e}
	for _, o := range d.initial {
		if !isContainer(o.Type) || o.Token() == object.Marker.Token {
			continue
		}
		if o, _ = d.Stack.Object(o.Token()); o.Address != self.Address || o.ID == "" || o.Retain {
			continue
		}
		was, err := e.inspect(ctx, o.ID)
		if err != nil {
			return all, err
		}
		if was != nil {
			all.predecessors = append(all.predecessors, &predecessor{record: o, was: was})
		}
	}
	return all, nil
}

func (s succession) freeName(ctx context.Context, name string) error {
	for _, p := range s.predecessors {
		if p.was.name() == name {
			p.renamed = true
			return s.engine.rename(ctx, p.was.ID, p.record.Name)
		}
	}
	return nil
}

// stopRivals stops those that cannot run beside a container that is about to start.
// To give a name is to ask for only one at a time.
func (s succession) stopRivals(ctx context.Context, host *container.HostConfig) error {
	for _, p := range s.predecessors {
		if p.was.State.Running && (p.renamed || p.sharesPort(host) || p.sharesData(host)) {
			p.stopped = true
			if err := s.engine.stop(ctx, p.was.ID, graceOf(p.record)); err != nil {
				return s.engine.failure("stop the old container", err)
			}
		}
	}
	return nil
}

func (p *predecessor) sharesPort(host *container.HostConfig) bool {
	held := p.was.NetworkSettings.Ports
	if oldOnHost, newOnHost := p.was.HostConfig.NetworkMode == "host", host.NetworkMode == "host"; oldOnHost || newOnHost {
		return (oldOnHost || len(held) > 0) && (newOnHost || len(host.PortBindings) > 0)
	}
	taken := map[string]bool{}
	for port, bindings := range held {
		for _, b := range bindings {
			taken[b.HostPort+"/"+string(port.Proto())] = true
		}
	}
	for port, bindings := range host.PortBindings {
		for _, b := range bindings {
			if taken[b.HostPort+"/"+string(port.Proto())] {
				return true
			}
		}
	}
	return false
}

// sharesData reports whether both could write to one place, which would ruin a database.
func (p *predecessor) sharesData(host *container.HostConfig) bool {
	theirs := writable(p.was.HostConfig)
	return slices.ContainsFunc(writable(host), func(a string) bool {
		return slices.ContainsFunc(theirs, func(b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) })
	})
}

// writable returns the paths, volumes and containers outside a container that it may write to, each with a final slash.
func writable(host *container.HostConfig) (places []string) {
	for _, mount := range slices.Concat(host.Binds, host.VolumesFrom) {
		if parts := strings.Split(mount, ":"); !slices.Contains(strings.Split(parts[len(parts)-1], ","), "ro") {
			places = append(places, strings.TrimRight(parts[0], "/")+"/")
		}
	}
	for _, device := range host.Devices {
		if strings.Contains(device.CgroupPermissions, "w") {
			places = append(places, device.PathOnHost+"/")
		}
	}
	return places
}

// undo puts them back to work after their successor has failed. That has no id if it was never made, or has gone.
func (s succession) undo(ctx context.Context, successor driver.Object) error {
	var failures []error
	for _, p := range s.predecessors {
		if p.renamed {
			if successor.ID != "" {
				failures = append(failures, s.engine.rename(ctx, successor.ID, successor.Name))
			}
			failures = append(failures, s.engine.rename(ctx, p.was.ID, p.was.name()))
		}
		if p.stopped && p.record.Phase == state.Current {
			var err error
			if successor.ID != "" { // the engine may be restarting it, or only the answer to its start was lost
				err = s.engine.stop(ctx, successor.ID, int(successor.Inputs.Get(graceProperty).Int()))
			}
			if err == nil {
				_, err = s.engine.ContainerStart(ctx, p.was.ID, client.ContainerStartOptions{})
			}
			failures = append(failures, s.engine.failure("start the old container again", err))
		}
	}
	return asRefused(errors.Join(failures...))
}

// reinstate puts back to work what made way for a container that a rollback has removed.
func (d *Docker) reinstate(ctx context.Context, removedID string) error {
	d.mu.Lock()
	s := d.successions[removedID]
	d.mu.Unlock()
	revived := succession{engine: s.engine}
	for _, p := range s.predecessors {
		if o, _ := d.Stack.Object(p.record.Token()); o.Phase == state.Current && !o.Deleting {
			revived.predecessors = append(revived.predecessors, p)
		}
	}
	return revived.undo(ctx, driver.Object{})
}
