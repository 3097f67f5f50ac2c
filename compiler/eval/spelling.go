package eval

import "github.com/stackc/stackc/compiler/diag"

// slip is a name that is not among a module's params or outputs.
type slip struct {
	name string
	// first stands for the list of choices.
	first *string
}

// nearest is diag.Nearest for lists as long as a template cares to make them. It
// looks once for each name, and gives up after diag.MaxSuggestions names.
func (r *reporter) nearest(name string, choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	key := slip{name, &choices[0]}
	near, known := r.meant[key]
	if !known && len(r.meant) < diag.MaxSuggestions {
		near = diag.Nearest(name, choices)
		r.meant[key] = near
	}
	return near
}

// suggest is diag.Suggest, within the bounds of nearest.
func (r *reporter) suggest(name string, choices []string, plural string) string {
	if near := r.nearest(name, choices); near != "" {
		return diag.Suggest(name, []string{near}, plural)
	}
	return diag.Choices(choices, plural)
}
