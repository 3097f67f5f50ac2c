// Package docker has the drivers of containers and images.
//
// Unlike a cloud's, these objects have no one place to be looked for. So each
// record is given its engine's address and id before the create leaves, and the
// drivers read the stack's records to learn where to ask.
package docker

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// The types.
const (
	ContainerType     = "Docker::Container"
	ImageType         = "Docker::Image"
	RegistryImageType = "Docker::RegistryImage"
	HeatContainerType = "DockerInc::Docker::Container"
)

// Options say how engines and registries are reached.
type Options struct {
	// Getenv gives DOCKER_HOST and its kin. If it is nil, no variable is set.
	Getenv func(string) string
	// Transport, if not nil, stands in for the network. It is given the address
	// of an engine, or "" for the registries.
	Transport func(engine string) http.RoundTripper
	// Settle is how long a container must stay up to count as running. The default is half a second.
	Settle    time.Duration
	UserAgent string
	// Debug, if not nil, gets a line for each request.
	Debug io.Writer
}

// Scope is the stack that a run is about.
type Scope struct {
	Stack *state.Stack
	// Graph is nil if the run has no template.
	Graph *graph.Graph
	// Destroying is set if all of the stack is to go, and Recovering if its records were lost.
	Destroying, Recovering bool
}

// Servers tells of the servers that a stack's engines may run on.
type Servers interface {
	// IsServer reports whether a type makes servers.
	IsServer(typeName string) bool
	// At returns the id of the stack's server that has an IP address, or "".
	At(ctx context.Context, ip string) (string, error)
	// Has reports whether a server exists, and whether it has an IP address.
	Has(ctx context.Context, id, ip string) (exists, has bool, err error)
}

// Docker is the engines and registries of one run.
type Docker struct {
	Scope
	options  Options
	servers  Servers
	registry *registry
	// nodes has the template's resources by address, and initial the records as the run found them.
	nodes      map[string]*graph.Node
	initial    []state.Object
	hasServers bool
	// home is the engine of the initial records that name none, or "".
	home string
	// doomed has, by id, the servers whose engines the plan puts an end to.
	doomed map[string]graph.Address

	mu      sync.Mutex
	engines map[string]func() (*engine, error)
	// sightings has each container as it was last seen.
	sightings map[string]sighting
	// successions has what made way for each container that the run has created.
	successions map[string]succession
}

// New touches neither a file nor the network.
func New(options Options, scope Scope, servers Servers) *Docker {
	if options.Getenv == nil {
		options.Getenv = func(string) string { return "" }
	}
	if options.Settle == 0 {
		options.Settle = 500 * time.Millisecond
	}
	d := &Docker{
		Scope: scope, options: options, servers: servers, registry: newRegistry(options), initial: scope.Stack.Objects(),
		nodes: map[string]*graph.Node{}, doomed: map[string]graph.Address{},
		engines: map[string]func() (*engine, error){}, sightings: map[string]sighting{}, successions: map[string]succession{},
	}
	d.home = homeOf(d.initial)
	if scope.Graph != nil {
		for _, n := range scope.Graph.Nodes {
			if n.Kind == graph.Resource {
				d.nodes[n.Address.String()] = n
				d.hasServers = d.hasServers || servers.IsServer(n.Type.Name)
			}
		}
	}
	return d
}

// Drives reports whether a type is one of this package's.
func Drives(typeName string) bool {
	return isContainer(typeName) || typeName == ImageType || typeName == RegistryImageType
}

func isContainer(typeName string) bool {
	return typeName == ContainerType || typeName == HeatContainerType
}

// Driver returns the driver of a type that this package Drives. Generate takes no
// context, so it is ctx that ends its wait for an engine.
func (d *Docker) Driver(ctx context.Context, typeName string) driver.Driver {
	switch typeName {
	case ImageType:
		return images{d, ctx}
	case RegistryImageType:
		return d.registry
	}
	return containers{d, ctx, typeName}
}

func entry(key, text string) value.Entry { return value.Entry{Key: key, Value: value.String(text)} }

func texts(list value.Value) (all []string) {
	for _, item := range list.Items() {
		all = append(all, item.Text())
	}
	return all
}
