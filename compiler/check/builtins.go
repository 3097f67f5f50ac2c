package check

import (
	"maps"
	"sync"

	"github.com/stackc/stackc/compiler/function"
)

// Builtins describes the calls that the evaluator handles itself, because they
// read names or files or leave arguments unevaluated.
func Builtins() map[string]*function.Function { return maps.Clone(builtins()) }

var builtins = sync.OnceValue(func() map[string]*function.Function {
	all := map[string]*function.Function{}
	add := func(summary, name string, params ...string) {
		all[name] = signature(name, params...)
		all[name].Summary = summary
	}
	add("Reads an attribute of a resource, as resource.attribute does, or all of them.", "get_attr", "resource", "[attribute]", "[path...]")
	add("Gives the id of a resource.", "get_resource", "resource")
	add("Lists the ids of a group's members, as get_resource gives them.", "get_refs", "group")
	add("Gives null if a path leads nowhere in a value that is known before the deploy.", "or_null", "path")
	add("Reads a key of a map, or of each map in a list.", "pluck", "from", "key")
	add("Reads a param, as param.name does.", "get_param", "name", "[path...]")
	add("Gives the content of a file, whose path starts from the template's folder.", "get_file", "path")
	add("Chooses a value, as condition ? then : else does. Without else, the property or item is left out.", "if", "condition", "then", "[else]")
	add("Tells whether all the conditions are true.", "and", "condition", "conditions...")
	add("Tells whether any of the conditions is true.", "or", "condition", "conditions...")
	add("Tells whether the condition is false.", "not", "condition")
	add("Stands for a YAQL query that has no form in KDSL. It validates, but cannot be deployed.", "yaql", "expression", "[data]")
	add("Stands for Heat's view of the parent's resource. It validates, but cannot be deployed.", "resource_facade", "part")
	add("Marks a part of a Heat template that has no form in KDSL. It validates, but cannot be deployed.", "unsupported", "what")
	return all
})
