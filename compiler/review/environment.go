package review

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
)

// maxRounds bounds how often a template is compiled with further environment
// files, each of which may lead to a template that needs another.
const maxRounds = 4

// withNearbyEnvironments compiles a template again with the environment files
// that supply what it lacks.
func (r *Reviewer) withNearbyEnvironments(path string, c compilation, params Params) compilation {
	var used []string
	alone := c.diags
	for range maxRounds {
		before := len(used)
		for _, d := range c.diags {
			if file := r.supplier(path, d, used); file != "" && !slices.Contains(used, file) {
				// The first to be found is the nearest, and wins by coming last.
				used = slices.Insert(used, 0, file)
			}
		}
		if len(used) == before {
			break
		}
		settings, _ := environment.Load(r.env.ReadFile, used) // their faults are reported when they are checked
		// These are for one top template, which need not be this one.
		settings.Parameters = nil
		c = r.compile(path, settings, params)
	}
	if used != nil {
		softenGuesses(c.diags, alone, used)
	}
	return c
}

// softenGuesses makes warnings of the errors that a template does not have
// alone, since the environment files that it was given may be the wrong ones.
func softenGuesses(found, alone diag.List, used []string) {
	type finding struct {
		file   string
		offset int32
		code   diag.Code
	}
	certain := map[finding]bool{}
	for _, d := range alone {
		certain[finding{d.File(), d.Range.Start, d.Code}] = true
	}
	for _, d := range found {
		if d.Severity == diag.Error && !certain[finding{d.File(), d.Range.Start, d.Code}] {
			d.Severity = diag.Warning
			d.Hint = strings.TrimPrefix(d.Hint+"; this assumes the environment "+strings.Join(used, " and ")+", and -e chooses another", "; ")
		}
	}
}

// supplier returns an environment file near path that has what d misses, or "".
// It prefers one that is in use already.
func (r *Reviewer) supplier(path string, d *diag.Diagnostic, used []string) string {
	var supplies func(*environment.Environment) bool
	switch name := strings.Trim(d.Range.Text(), `"'`); {
	case d.Code == diag.MissingProperty && len(d.Related) > 0:
		param := strings.Trim(d.Related[0].Range.Text(), "\"'`")
		supplies = func(e *environment.Environment) bool { return !e.Defaults[param].Value.IsNull() }
	case d.Code == diag.UnknownType || d.Code == diag.RemoteFile ||
		d.Code == diag.NotDeployable && strings.Contains(name, "::") && r.env.Types.Type(name) == nil:
		supplies = func(e *environment.Environment) bool { return e.Maps(name) }
	default:
		return ""
	}
	found := ""
	for _, s := range r.near(path) {
		for _, file := range s.environments {
			if supplies(file.settings()) && (found == "" || slices.Contains(used, file.path)) {
				found = file.path
			}
		}
	}
	return found
}

// Environment checks an environment file, by itself and against the templates near it.
func (r *Reviewer) Environment(path string) diag.List {
	settings, found := environment.Load(r.env.ReadFile, []string{path})
	shelves := r.near(path)
	isHidden := func(name string) bool {
		return slices.ContainsFunc(shelves, func(s *shelf) bool {
			return slices.ContainsFunc(s.mentioning(name), func(t *neighbour) bool { return t.module() != nil && hides(t.module(), name) })
		})
	}
	found = append(found, secretValues(settings, isHidden)...)
	for _, template := range settings.Templates() {
		if environment.IsURL(template.Path) {
			continue
		}
		if _, err := r.env.ReadFile(template.Path); err != nil {
			found.Warnf(diag.UnreadableFile, template.At, "cannot read %s: %v", template.Path, err).
				WithHint("correct the path, which starts from the folder of the environment file")
		}
	}
	if found.HasErrors() {
		return found
	}
	return append(found, r.misfits(path, settings, bestFits(settings, shelves))...)
}

// bestFits returns the templates that declare the most of an environment's
// parameters, which must be more than half.
func bestFits(settings *environment.Environment, shelves []*shelf) []*neighbour {
	var best []*neighbour
	most := len(settings.Parameters)/2 + 1
	for _, s := range shelves {
		declared := map[*neighbour]int{}
		for name := range settings.Parameters {
			for _, t := range s.mentioning(name) {
				if t.module() != nil && t.module().Params.Get(name) != nil {
					declared[t]++
				}
			}
		}
		for _, t := range s.templates {
			if declared[t] > most {
				best, most = nil, declared[t]
			}
			if declared[t] == most {
				best = append(best, t)
			}
		}
	}
	return best
}

// misfits returns what is wrong with an environment's values for the template
// that they suit best. That it is meant for it is a guess, so these are warnings.
func (r *Reviewer) misfits(path string, settings *environment.Environment, templates []*neighbour) diag.List {
	var fewest diag.List
	for _, t := range templates {
		found := slices.DeleteFunc(r.compile(t.path, settings, nil).diags, func(d *diag.Diagnostic) bool {
			return filepath.Clean(d.File()) != filepath.Clean(path)
		})
		if len(found) == 0 {
			return nil
		}
		if fewest == nil || len(found) < len(fewest) {
			fewest = found
		}
	}
	for _, d := range fewest {
		d.Severity = diag.Warning
	}
	return fewest
}
