// Package orchestration is the client of Heat's API, by which a live stack is
// taken over.
package orchestration

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// API is Heat.
var API = openstack.API{Type: "orchestration", Name: "Heat", Version: "v1"}

// Masked is what Heat shows in the place of a hidden parameter.
const Masked = "******"

// Client talks to the Heat of a session's project.
type Client struct{ Session *openstack.Session }

// Ref names a stack as the paths of the API do.
type Ref struct{ Name, ID string }

// Path returns the path of the stack, and of what lies below it.
func (r Ref) Path(below ...string) []string {
	return slices.Concat([]string{"stacks", r.Name, r.ID}, below)
}

// Status is an action and how far it has got, such as UPDATE_COMPLETE.
type Status string

// Complete reports whether the action has ended well.
func (s Status) Complete() bool { return strings.HasSuffix(string(s), "_COMPLETE") }

// Action returns the first word, such as UPDATE.
func (s Status) Action() string {
	action, _, _ := strings.Cut(string(s), "_")
	return action
}

// Stack is a stack as Heat shows it.
type Stack struct {
	Ref
	Status Status
	Reason string
	// Updated is the time of its last update, if it has had one.
	Updated string
	// Parent is the id of the stack that it is nested in, if any.
	Parent string
	// Parameters maps each name to a string, which is Masked for a hidden one.
	Parameters value.Value
	// Outputs maps each name to its value, less those that Heat cannot compute.
	// They may repeat a hidden parameter.
	Outputs value.Value
}

// Find returns the stack that has a name or an id. By its id, Heat also shows
// one that has been deleted.
func (c Client) Find(ctx context.Context, nameOrID string) (Stack, error) {
	body, err := c.Session.Do(ctx, API, rest.Call{What: "read the Heat stack", Path: []string{"stacks", nameOrID}, Reply: "stack"})
	if rest.IsGone(err) {
		return Stack{}, fmt.Errorf("Heat has no stack %q in this project; %s", nameOrID, c.suggest(ctx, nameOrID)) //nolint:staticcheck // Heat is a name.
	}
	var outputs []value.Entry
	for _, output := range body.Get("outputs").Items() {
		if output.Get("output_error").IsNull() {
			outputs = append(outputs, value.Entry{Key: output.Get("output_key").Text(), Value: output.Get("output_value")})
		}
	}
	return Stack{
		Ref:    Ref{Name: body.Get("stack_name").Text(), ID: body.Get("id").Text()},
		Status: Status(body.Get("stack_status").Text()), Reason: body.Get("stack_status_reason").Text(),
		Parent: body.Get("parent").Text(), Parameters: body.Get("parameters"), Outputs: value.Map(outputs...),
		Updated: body.Get("updated_time").Text(),
	}, err
}

func (c Client) suggest(ctx context.Context, name string) string {
	stacks, _ := c.Session.List(ctx, API, rest.Call{What: "list the Heat stacks", Path: []string{"stacks"}, Reply: "stacks"}) // only for a hint
	if len(stacks) == 0 {
		return "check the cloud, the project and the region"
	}
	names := make([]string, len(stacks))
	for i, stack := range stacks {
		names[i] = stack.Get("stack_name").Text()
	}
	return diag.Suggest(name, names, "stacks")
}

// Template returns a stack's template, without its comments.
func (c Client) Template(ctx context.Context, stack Ref) (value.Value, error) {
	return c.part(ctx, stack, "template")
}

// Environment returns a stack's environment files and parameters, merged into
// one. The hidden parameters of its own template are Masked.
func (c Client) Environment(ctx context.Context, stack Ref) (value.Value, error) {
	return c.part(ctx, stack, "environment")
}

// Files maps the name of each file that came with a stack to its text. Among
// them may be the environment files, with nothing masked.
func (c Client) Files(ctx context.Context, stack Ref) (value.Value, error) {
	return c.part(ctx, stack, "files")
}

func (c Client) part(ctx context.Context, stack Ref, name string) (value.Value, error) {
	return c.Session.Do(ctx, API, rest.Call{What: "read the Heat stack's " + name, Path: stack.Path(name), Reply: rest.Whole})
}

// Resource is one resource of a stack.
type Resource struct {
	// Stack is the one that it is directly in.
	Stack Ref
	// Type is as the template writes it.
	Name, Type string
	// PhysicalID is in Heat's own form for the type, and may be empty.
	PhysicalID string
	Status     Status
	// Nested is the stack of a group or a nested template, and otherwise zero.
	Nested Ref
	// Members are the resources of Nested.
	Members []*Resource
}

// Resources returns a stack's resources in order of name, each with its members
// to any depth. One whose condition is false is not among them.
func (c Client) Resources(ctx context.Context, stack Ref) ([]*Resource, error) {
	// A stack is listed on its own, because Heat cuts a list of nested ones short without saying so.
	bodies, err := c.Session.List(ctx, API, rest.Call{What: "list the Heat stack's resources", Path: stack.Path("resources"), Reply: "resources"})
	if err != nil {
		return nil, err
	}
	var nested errgroup.Group
	resources := make([]*Resource, len(bodies))
	for i, body := range bodies {
		r := &Resource{
			Stack: stack, Name: body.Get("resource_name").Text(), Type: body.Get("resource_type").Text(),
			PhysicalID: body.Get("physical_resource_id").Text(), Nested: nestedStack(body),
			Status: Status(body.Get("resource_status").Text()),
		}
		if resources[i] = r; r.Nested.ID != "" {
			nested.Go(func() (err error) {
				r.Members, err = c.Resources(ctx, r.Nested)
				return err
			})
		}
	}
	err = nested.Wait()
	slices.SortFunc(resources, func(a, b *Resource) int { return strings.Compare(a.Name, b.Name) })
	return resources, err
}

// nestedStack takes only the name and the id from a link, whose host may be wrong behind a proxy.
func nestedStack(resource value.Value) Ref {
	for _, link := range resource.Get("links").Items() {
		address, err := url.Parse(link.Get("href").Text())
		if err != nil || link.Get("rel").Text() != "nested" {
			continue
		}
		_, tail, _ := strings.Cut(address.Path, "/stacks/")
		if slash := strings.LastIndex(tail, "/"); slash > 0 {
			return Ref{Name: tail[:slash], ID: tail[slash+1:]}
		}
	}
	return Ref{}
}

// Attributes returns a map that has the named attributes of a resource, with no secret marked.
func (c Client) Attributes(ctx context.Context, r *Resource, names ...string) (value.Value, error) {
	body, err := c.Session.Do(ctx, API, rest.Call{
		What: "read the Heat resource " + r.Name, Path: r.Stack.Path("resources", r.Name), Query: url.Values{"with_attr": names}, Reply: "resource",
	})
	return body.Get("attributes"), err
}

// Applied returns the properties that a resource was last created or updated with,
// hidden values included and unmarked. It is null if Heat has purged that event.
func (c Client) Applied(ctx context.Context, r *Resource) (value.Value, error) {
	call := rest.Call{
		What: "read the events of the Heat resource " + r.Name, Path: r.Stack.Path("resources", r.Name, "events"),
		Query: url.Values{"sort_dir": {"desc"}}, Reply: "events",
	}
	events, err := c.Session.List(ctx, API, call)
	latest := slices.IndexFunc(events, func(event value.Value) bool {
		status := event.Get("resource_status").Text()
		return event.Get("physical_resource_id").Text() == r.PhysicalID && (status == "CREATE_COMPLETE" || status == "UPDATE_COMPLETE")
	})
	if latest >= 0 {
		var event value.Value
		call.Path, call.Query, call.Reply = append(call.Path, events[latest].Get("id").Text()), nil, "event"
		if event, err = c.Session.Do(ctx, API, call); err == nil {
			return event.Get("resource_properties"), nil
		}
	}
	if rest.IsGone(err) {
		return value.Null, nil
	}
	return value.Null, err
}

// IsHalfReleased reports whether a release has altered the stack that has an
// environment, so that its template is no longer the user's.
func IsHalfReleased(environment value.Value) bool { return (&level{environment: environment}).signed() }
