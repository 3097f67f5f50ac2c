package simulation

import (
	"context"
	"net/http"
	"slices"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/nova"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/swift"
)

// AwaitsGuest reports whether a plan waits for a guest. None boots in the
// simulator, so a Site plays the guest, through the simulated cloud.
func AwaitsGuest(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Changes(), func(op *plan.Operation) bool {
		return op.Node != nil && (op.Type == swift.WaitConditionType || op.Type == swift.SignalType || nova.AwaitedText(op.Inputs) != "")
	})
}

// Generator adds a guest to each wait.
func (s *Site) Generator(typeName string) driver.Generator {
	generator := s.Cloud.Generator(typeName)
	if wait, ok := generator.(*swift.Wait); ok {
		return signalledWait{wait, s.server}
	}
	return generator
}

// Driver adds a guest to each server.
func (s *Site) Driver(ctx context.Context, typeName string) (driver.Driver, error) {
	d, err := s.Site.Driver(ctx, typeName)
	if server, ok := d.(*nova.Server); ok {
		return talkingServer{server, s.server}, nil
	}
	return d, err
}

type signalledWait struct {
	*swift.Wait
	cloud *sim.Cloud
}

func (w signalledWait) Listen(ctx context.Context, object driver.Object) (driver.Observation, error) {
	for {
		seen, err := w.Wait.Listen(ctx, object)
		if err != nil || seen.Status != driver.Busy {
			return seen, err
		}
		path := "/" + swift.HandleContainer(object.Inputs.Get("handle").Text()) + "/signal"
		if status, _ := w.cloud.Do(sim.ObjectStore, http.MethodPut, path, ""); status != http.StatusCreated {
			return seen, nil
		}
	}
}

type talkingServer struct {
	*nova.Server
	cloud *sim.Cloud
}

func (s talkingServer) Listen(ctx context.Context, object driver.Object) (driver.Observation, error) {
	s.cloud.WriteConsole(object.ID, nova.AwaitedText(object.Inputs)+"\n")
	return s.Server.Listen(ctx, object)
}
