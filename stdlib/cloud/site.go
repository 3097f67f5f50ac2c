package cloud

import (
	"context"
	"slices"
	"sync"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/nova"
)

// Site is all that one stack is deployed to: a cloud, and the Docker engines that
// its records and its template name.
type Site struct {
	*Cloud
	// Rename, if not nil, gives the name that the stack is to know its cloud by.
	Rename func(driver.Target) driver.Target

	scope   docker.Scope
	changes bool
	docker  func() *docker.Docker
}

// Site returns the cloud together with a stack's engines. With changes, the
// stack is open for writing.
func (c *Cloud) Site(scope docker.Scope, options docker.Options, changes bool) *Site {
	options.UserAgent, options.Debug = c.options.UserAgent, c.options.Debug
	s := &Site{Cloud: c, scope: scope, changes: changes}
	s.docker = sync.OnceValue(func() *docker.Docker { return docker.New(options, scope, servers{c, scope.Stack}) })
	return s
}

func (s *Site) isStandalone(typeName string) bool {
	t := s.Schema(typeName)
	return t != nil && t.Standalone
}

// Target logs in, unless the stack has only standalone things. Those alone bind it to no cloud.
func (s *Site) Target(ctx context.Context) (driver.Target, error) {
	stack := s.scope.Stack
	if stack == nil {
		return s.login(ctx)
	}
	standalone := stack.Has(func(o state.Object) bool { return s.isStandalone(o.Type) })
	bound := stack.Has(func(o state.Object) bool { return o.InCloud() && !s.isStandalone(o.Type) || docker.OnServer(o) })
	wanted := false
	for _, remnant := range stack.Remnants() {
		standalone = standalone || s.isStandalone(remnant.Type)
	}
	if g := s.scope.Graph; g != nil {
		wanted = g.ReadsProject
		for _, n := range g.Nodes {
			if n.Kind == graph.Lookup || n.Kind == graph.Resource && n.Type.FoundBy != schema.InState {
				standalone, wanted = standalone || n.Type.Standalone, wanted || !n.Type.Standalone
			}
		}
	}
	alone := standalone && !bound && !wanted
	if alone && !s.scope.Recovering { // which looks in the cloud too, if there is one
		return stack.Target(), nil
	}
	target, err := s.login(ctx)
	switch {
	case alone && err != nil:
		return stack.Target(), nil //nolint:nilerr // It needs no cloud.
	case err != nil || bound || !stack.InCloud():
	case s.changes:
		// The runtime takes any object for a sign that the stack is bound already.
		stack.Stage(func(e *state.Edit) { e.Bind(target) })
	default:
		return stack.Target(), nil
	}
	return target, err
}

func (s *Site) login(ctx context.Context) (driver.Target, error) {
	target, err := s.Cloud.Target(ctx)
	if s.Rename != nil {
		target = s.Rename(target)
	}
	return target, err
}

// Driver logs in only for a type of the cloud.
func (s *Site) Driver(ctx context.Context, typeName string) (driver.Driver, error) {
	if docker.Drives(typeName) && s.scope.Stack != nil {
		return s.docker().Driver(ctx, typeName), nil
	}
	return s.Cloud.Driver(ctx, typeName)
}

// Plan plans the deploy of the template in scope. outer is s, or a cloud that wraps it.
func (s *Site) Plan(ctx context.Context, outer driver.Cloud, options plan.Options) (*plan.Plan, diag.List) {
	deploy := func(options plan.Options) (*plan.Plan, diag.List) {
		return plan.Deploy(ctx, outer, s.scope.Stack, s.scope.Graph, options)
	}
	if !s.scope.Stack.Has(docker.OnServer) {
		return deploy(options)
	}
	return s.docker().Plan(options, deploy)
}

// Quotas logs in only for objects of the cloud.
func (s *Site) Quotas(ctx context.Context, objects []driver.Object) []driver.Quota {
	if !slices.ContainsFunc(objects, func(o driver.Object) bool { return !s.isStandalone(o.Type) }) {
		return nil
	}
	return s.Cloud.Quotas(ctx, objects)
}

// servers is docker.Servers.
type servers struct {
	cloud *Cloud
	stack *state.Stack
}

func (servers) IsServer(typeName string) bool {
	return typeName == nova.ServerType || typeName == nova.CloudServerType
}

func (s servers) At(ctx context.Context, ip string) (string, error) {
	// The cloud is asked, since a record may be older than the floating address.
	own := slices.DeleteFunc(s.stack.Objects(), func(o state.Object) bool {
		return !s.IsServer(o.Type) || o.InDoubt() || o.Phase == state.Deposed
	})
	if len(own) == 0 {
		return "", nil
	}
	d, err := s.cloud.Driver(ctx, nova.ServerType)
	if err != nil {
		return "", err
	}
	all, err := d.List(ctx)
	for _, seen := range all {
		if hasAddress(seen, ip) && slices.ContainsFunc(own, func(o state.Object) bool { return o.ID == seen.ID }) {
			return seen.ID, nil
		}
	}
	return "", err
}

func (s servers) Has(ctx context.Context, id, ip string) (exists, has bool, _ error) {
	d, err := s.cloud.Driver(ctx, nova.ServerType)
	if err != nil {
		return false, false, err
	}
	seen, err := d.Get(ctx, driver.Object{Type: nova.ServerType, ID: id})
	return seen.Status != driver.Gone, hasAddress(seen, ip), err
}

func hasAddress(server driver.Observation, ip string) bool {
	addresses := value.List(server.Attributes.Get("networks"), server.Attributes.Get("accessIPv4"), server.Attributes.Get("accessIPv6"))
	return slices.ContainsFunc(slices.Collect(addresses.Walk()), func(v value.Value) bool { return v.Text() == ip })
}
