// Package review is what validate does beyond compiling: it warns of unused
// params and committed secrets, and takes a file together with those around it.
//
// A hook is handed only the files that changed, yet a nested template makes
// sense only with its parent, and a template with its environment file. So these
// are looked for nearby, and only when a finding hangs on them.
package review

import (
	"slices"
	"sync"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
)

// Reviewer checks files one by one. It is safe for concurrent use.
type Reviewer struct {
	neighbourhood
}

// New returns a Reviewer for a run over files.
func New(env compiler.Env, files []string) *Reviewer {
	env.Sources = &compiler.Sources{}
	r := &Reviewer{neighbourhood{env: env}}
	r.run = sync.OnceValue(func() *shelf { return r.shelve(files) })
	return r
}

// Params gives the values that the command line has for a template.
type Params func(*compiler.Program) map[string]compiler.Given

// Template checks a template. If settings is nil, the types and the values for
// nested templates that it lacks are taken from the environment files nearby.
func (r *Reviewer) Template(path string, settings *environment.Environment, params Params) diag.List {
	c := r.compile(path, settings, params)
	if settings == nil {
		c = r.withNearbyEnvironments(path, c, params)
	}
	if c.program == nil {
		return c.diags
	}
	for _, d := range c.diags {
		// Heat would fetch it, so the template is sound as far as can be told.
		if d.Code == diag.RemoteFile {
			d.Severity, d.BarsDeploy = diag.Warning, true
		}
	}
	top := c.program.Top()
	found := slices.Concat(c.diags, secretDefaults(top))
	if settings != nil {
		found = append(found, secretValues(settings, func(name string) bool { return hides(top, name) })...)
	}
	if c.readWhole {
		found = append(found, r.unusedParams(top)...)
	}
	return found
}

// compilation is one attempt at a template.
type compilation struct {
	program *compiler.Program
	diags   diag.List
	// readWhole is set if no mistake can have hidden the use of a param.
	readWhole bool
}

func (r *Reviewer) compile(path string, settings *environment.Environment, params Params) compilation {
	program, loaded := compiler.Load(r.env, path, settings)
	if program == nil {
		return compilation{diags: loaded}
	}
	options := compiler.Options{Mode: compiler.Validate}
	if params != nil {
		options.Params = params(program)
	}
	_, expanded := program.Expand(options)
	misread := func(d *diag.Diagnostic) bool { return d.Severity == diag.Error || d.Code == diag.UnknownParam }
	return compilation{program, slices.Concat(loaded, expanded), !slices.ContainsFunc(loaded, misread)}
}
