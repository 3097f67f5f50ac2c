package recovery

import (
	"errors"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

var errNoSecret = errors.New("--secret-file names it, but it generates no secret")

// inState returns the attributes of a resource that lived in the state alone, if they can be had.
func (r *recoverer) inState(n *graph.Node, object driver.Object) (_ value.Value, ok bool, _ error) {
	if object.Inputs.HasUnknown() {
		return value.Null, false, nil
	}
	generator := r.cloud.Generator(n.Type.Name)
	attributes, whole, err := r.generated(n, generator, object)
	if listener, listens := generator.(driver.Listener); listens && err == nil {
		seen, err := listener.Listen(r.ctx, object)
		return seen.Attributes, seen.Status == driver.Ready, err
	}
	return attributes, whole, err
}

// generated returns the secrets that a resource generated: the user's copy, or else
// blanks. A trial run of the generator tells which attributes those are.
func (r *recoverer) generated(n *graph.Node, generator driver.Generator, object driver.Object) (_ value.Value, whole bool, _ error) {
	trial, err := generator.Generate(object)
	if err != nil {
		return value.Null, false, err
	}
	text, given := r.Secrets[n.Address]
	secrets, generates := value.Map(), false
	for name, v := range trial.All() {
		if v.HasSecret() && v.Text() != "" {
			secrets, generates = secrets.With(name, value.String(text).Secret()), true
		} else if v.Text() == "" {
			secrets = secrets.With(name, v)
		}
	}
	switch {
	case given && !generates:
		return value.Null, false, errNoSecret
	case generates && !given:
		r.report.Lost = append(r.report.Lost, n)
	}
	return secrets, given == generates, nil
}
