package docker

import (
	"context"
	"errors"

	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// predecessor is the container that a new one replaces on the same engine. The
// plan deletes it first if it can see them clash. It cannot where a name was
// unknown, where two addresses overlap, or where ports are the host's own, and
// then the old one makes way here. A nil predecessor does nothing.
type predecessor struct {
	engine *engine
	record state.Object
	was    *inspection

	renamed, stopped bool
}

func (d *Docker) predecessor(ctx context.Context, e *engine, object driver.Object) (*predecessor, error) {
	self, _ := d.Stack.Object(object.Marker.Token)
	for _, o := range d.initial {
		if !isContainer(o.Type) {
			continue
		}
		if o, _ = d.Stack.Object(o.Token()); o.Address != self.Address || o.Phase != state.Current || o.Retain {
			continue
		}
		was, err := e.inspect(ctx, o.ID)
		if was == nil {
			return nil, err
		}
		return &predecessor{engine: e, record: o, was: was}, nil
	}
	return nil, nil
}

func (p *predecessor) yieldName(ctx context.Context, name string) error {
	if p == nil || p.was.name() != name {
		return nil
	}
	p.renamed = true
	return p.engine.rename(ctx, p.was.ID, p.record.Name)
}

func (p *predecessor) yieldPorts(ctx context.Context, s *spec) error {
	if p == nil || !p.was.State.Running || !p.clashes(s) {
		return nil
	}
	p.stopped = true
	return p.engine.failure("stop the old container", p.engine.stop(ctx, p.was.ID, graceOf(p.record)))
}

func (p *predecessor) clashes(s *spec) bool {
	held := p.was.NetworkSettings.Ports
	if oldOnHost, newOnHost := p.was.HostConfig.NetworkMode == "host", s.host.NetworkMode == "host"; oldOnHost || newOnHost {
		return (oldOnHost || len(held) > 0) && (newOnHost || len(s.host.PortBindings) > 0)
	}
	taken := map[string]bool{}
	for port, bindings := range held {
		for _, b := range bindings {
			taken[b.HostPort+"/"+string(port.Proto())] = true
		}
	}
	for port, bindings := range s.host.PortBindings {
		for _, b := range bindings {
			if taken[b.HostPort+"/"+string(port.Proto())] {
				return true
			}
		}
	}
	return false
}

// restore puts it back to work after its successor has failed.
func (p *predecessor) restore(ctx context.Context) error {
	if p == nil {
		return nil
	}
	if p.renamed {
		_ = p.engine.rename(ctx, p.was.ID, p.was.name()) // if the successor has the name, the next plan settles that
	}
	if p.stopped {
		if _, err := p.engine.ContainerStart(ctx, p.was.ID, client.ContainerStartOptions{}); err != nil {
			return errors.New(p.engine.failure("start the old container again", err).Error())
		}
	}
	return nil
}
