package orchestration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// signature is a pattern of resource names that matches none. It shows a later run
// that an update was a release's.
const signature = "[]]stackc release"

// spelling has the keys of one syntax of template.
type spelling struct{ resources, properties, policy string }

func spellingOf(template value.Value) spelling {
	if template.Get("heat_template_version").IsNull() {
		return spelling{"Resources", "Properties", "DeletionPolicy"}
	}
	return spelling{"resources", "properties", "deletion_policy"}
}

func definitionOf(template value.Value, name string) value.Value {
	return template.Get(spellingOf(template).resources).Get(name)
}

func policyOf(template value.Value, name string) value.Value {
	return definitionOf(template, name).Get(spellingOf(template).policy)
}

// retaining returns a template in which the resources named have the policy Retain.
func retaining(template value.Value, names []string) value.Value {
	keys := spellingOf(template)
	definitions := template.Get(keys.resources).Entries()
	for i, definition := range definitions {
		if _, found := slices.BinarySearch(names, definition.Key); found {
			definitions[i].Value = definition.Value.With(keys.policy, value.String("Retain"))
		}
	}
	return template.With(keys.resources, value.Map(definitions...))
}

// restricting returns an environment that forbids Heat to replace any resource in l,
// or to update any but those of its own that are allowed. Groups and nested templates
// are left out, as any update updates them.
func restricting(top *level, allowed []string) value.Value {
	forbid := func(actions ...string) value.Value {
		return value.Map().With("restricted_actions", value.Strings(actions))
	}
	var rules func(*level) value.Value
	rules = func(l *level) value.Value {
		var entries []value.Entry
		for _, r := range l.resources {
			rule := forbid("update", "replace")
			if _, found := slices.BinarySearch(allowed, r.Name); found && l == top {
				rule = forbid("replace")
			}
			if child, nested := l.nested[r.Name]; !nested {
				entries = append(entries, value.Entry{Key: pattern(r.Name), Value: rule})
			} else if child != nil {
				entries = append(entries, value.Entry{Key: pattern(r.Name), Value: rules(child)})
			}
		}
		return value.Map(entries...)
	}
	return value.Map().With("resource_registry", value.Map().With("resources", rules(top).With(signature, forbid("replace"))))
}

// pattern returns the shell pattern that matches one name, and that Heat takes for no keyword.
func pattern(name string) string {
	if name == "hooks" || name == "restricted_actions" {
		return "[" + name[:1] + "]" + name[1:]
	}
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(name)
}

func (l *level) rules() value.Value { return l.environment.Get("resource_registry").Get("resources") }

// signed reports whether a release has updated l, and no full update has followed.
func (l *level) signed() bool { return !l.rules().Get(signature).IsNull() }

// typeOf follows the registry from a resource's type to the one that does the work.
func (l *level) typeOf(r *Resource) string {
	registry := l.environment.Get("resource_registry")
	name := r.Type
	for range registry.Len() + 1 { // Heat refuses a loop
		next := name
		for from, to := range registry.All() {
			if prefix, glob := strings.CutSuffix(from, "*"); glob && strings.HasPrefix(name, prefix) {
				next = strings.Replace(to.Text(), "*", name[len(prefix):], 1)
			}
		}
		for _, exact := range []value.Value{registry.Get(name), l.rules().Get(r.Name).Get(name)} {
			if exact.Text() != "" {
				next = exact.Text()
			}
		}
		if next == name {
			break
		}
		name = next
	}
	return name
}

// isHeats reports whether a type stands for nothing but Heat's own bookkeeping.
func isHeats(typeName string) bool {
	name, ok := strings.CutPrefix(typeName, "OS::Heat::")
	return ok && slices.Contains([]string{
		"CloudConfig", "Delay", "MultipartMime", "None", "RandomString", "SoftwareConfig", "StructuredConfig", "Value",
		"SwiftSignal", "SwiftSignalHandle", "WaitCondition", "WaitConditionHandle",
	}, name)
}

// kept returns, in order, the names of the resources directly in l that Heat must not delete.
func (l *level) kept() (names []string) {
	for _, resource := range l.resources {
		external := !definitionOf(l.template, resource.Name).Get("external_id").IsNull()
		if resource.Nested.ID == "" && !external && !isHeats(l.typeOf(resource)) {
			names = append(names, resource.Name)
		}
	}
	return names
}

// exposed returns, in order, those of kept that the template does not say to retain.
func (l *level) exposed() []string {
	return slices.DeleteFunc(l.kept(), func(name string) bool { return strings.EqualFold(policyOf(l.template, name).Text(), "Retain") })
}

// spares reports whether deleting l would leave what is directly in it. A resource
// goes by the last template that reached it, which is the stack's only if that was applied in full.
func (l *level) spares() bool {
	return len(l.kept()) == 0 || len(l.exposed()) == 0 && (l.status == created || l.status == updated)
}

// waves splits exposed so that each resource comes after those whose attributes reach it.
func (l *level) waves() (waves [][]string) {
	depths := map[string]int{}
	var depth func(name string) int
	depth = func(name string) int {
		if _, known := depths[name]; !known {
			depths[name] = 0 // a branch that a condition rules out may hold a loop
			for _, source := range l.readBy(name) {
				depths[name] = max(depths[name], depth(source)+1)
			}
		}
		return depths[name]
	}
	byDepth := map[int][]string{}
	for _, name := range l.exposed() {
		byDepth[depth(name)] = append(byDepth[depth(name)], name)
	}
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		waves = append(waves, byDepth[depth])
	}
	return waves
}

// readBy returns the resources of which one may read an attribute.
func (l *level) readBy(name string) (sources []string) {
	for part := range definitionOf(l.template, name).Walk() {
		for _, function := range []string{"get_attr", "Fn::GetAtt"} {
			switch arguments := part.Get(function).Items(); {
			case len(arguments) == 0:
			case arguments[0].Kind() == value.StringKind:
				sources = append(sources, arguments[0].Text())
			default: // the name is computed, so it could be any
				return l.template.Get(spellingOf(l.template).resources).Keys()
			}
		}
	}
	return sources
}

// describe names some resources of l, for a line of progress.
func (l *level) describe(names []string) string {
	if len(names) == 1 {
		return l.path + names[0]
	}
	return fmt.Sprintf("%s%s and %d more", l.path, names[0], len(names)-1)
}
