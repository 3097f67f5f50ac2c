package orchestration

import (
	"context"
	"slices"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// Heat remembers a resource's attributes until it next updates that resource, which
// setting a policy does. What it then reads may differ, if only through the stack's own
// doing: a floating IP comes first in its server's addresses, and has no port there.
// Whatever reads such a value would be changed. So the rehearsal asks, in an output, for
// the value of each get_attr, and later updates take those values from a parameter.

// pinName is the name of that output and of that parameter. Both map the JSON of a
// get_attr's arguments to its value, so the user's template can always be had back.
const pinName = "stackc release"

// rewriteProperties replaces each map in the resources' properties for which change returns ok.
// The rest of a definition is left, as Heat compares that by working out the old one again.
func rewriteProperties(template value.Value, change func(resource string, call value.Value) (_ value.Value, ok bool)) value.Value {
	definitions := template.Get("resources").Entries()
	for i, definition := range definitions {
		var rewrite func(value.Value) value.Value
		rewrite = func(v value.Value) value.Value {
			if v.Len() == 0 {
				return v
			}
			if changed, ok := change(definition.Key, v); ok {
				return changed
			}
			return v.MapItems(rewrite)
		}
		if properties := definition.Value.Get("properties"); properties.Len() > 0 {
			definitions[i].Value = definition.Value.With("properties", rewrite(properties))
		}
	}
	if len(definitions) == 0 {
		return template
	}
	return template.With("resources", value.Map(definitions...))
}

// readings returns, by its key, each get_attr whose value a policy could change.
func (l *level) readings() value.Value {
	exists, refreshed := map[string]bool{}, l.exposed()
	calls := map[string]bool{}
	var entries []value.Entry
	for _, r := range l.resources {
		exists[r.Name] = true
	}
	rewriteProperties(l.template, func(reader string, call value.Value) (value.Value, bool) {
		arguments := call.Get("get_attr")
		if call.Len() != 1 || arguments.Len() == 0 || !exists[reader] {
			return call, false
		}
		_, isRefreshed := slices.BinarySearch(refreshed, arguments.Items()[0].Text())
		// These two are secrets, which a template must not hold. Without a name, all are read.
		isSecret := arguments.Len() == 1 || slices.Contains([]string{"private_key", "os_collect_config"}, arguments.Items()[1].Text())
		if !isRefreshed || isSecret {
			return call, false
		}
		if key := string(arguments.JSON()); !calls[key] {
			calls[key], entries = true, append(entries, value.Entry{Key: key, Value: call})
		}
		return call, true
	})
	return value.Map(entries...)
}

// asking returns l's template with the output that tells its readings.
func (l *level) asking() value.Value {
	if readings := l.readings(); l.pins.IsNull() && readings.Len() > 0 {
		return withOwn(l.template, "outputs", value.Map().With("value", readings))
	}
	return l.template
}

// readPins notes the answer to asking. If Heat has none, the release goes on without.
func (r *Release) readPins(ctx context.Context, l *level) error {
	if !l.pins.IsNull() || l.readings().Len() == 0 {
		return nil
	}
	output, err := r.Session.Do(ctx, API, rest.Call{What: "read an output of " + l.Name, Path: l.Path("outputs", pinName), Reply: "output"})
	if output.Get("output_error").IsNull() {
		l.pins = output.Get("output_value")
	}
	return err
}

// pinning returns a template in which each get_attr that pins has a value for gives that.
func pinning(template, pins value.Value) value.Value {
	if pins.Len() == 0 {
		return template
	}
	template = rewriteProperties(template, func(_ string, call value.Value) (value.Value, bool) {
		key := string(call.Get("get_attr").JSON())
		_, pinned := pins.Lookup(key)
		return value.Map().With("get_param", value.Strings([]string{pinName, key})), pinned && call.Len() == 1
	})
	return withOwn(template, "parameters", value.Map().With("type", value.String("json")).With("hidden", value.Bool(true)).With("default", pins))
}

// unpinned undoes asking and pinning.
func unpinned(sent value.Value) (template, pins value.Value) {
	template = rewriteProperties(sent, func(_ string, call value.Value) (value.Value, bool) {
		path := call.Get("get_param").Items()
		if len(path) != 2 || path[0].Text() != pinName {
			return call, false
		}
		arguments, err := value.ParseJSON([]byte(path[1].Text()))
		return value.Map().With("get_attr", arguments), err == nil
	})
	return withoutOwn(withoutOwn(template, "outputs"), "parameters"), sent.Get("parameters").Get(pinName).Get("default")
}

func withOwn(template value.Value, section string, entry value.Value) value.Value {
	return template.With(section, value.Map(template.Get(section).Entries()...).With(pinName, entry))
}

// withoutOwn also drops a section that is empty, since withOwn leaves no trace of whether there was one.
func withoutOwn(template value.Value, section string) value.Value {
	without := func(v value.Value, key string) value.Value {
		return value.Map(slices.DeleteFunc(v.Entries(), func(e value.Entry) bool { return e.Key == key })...)
	}
	if others := without(template.Get(section), pinName); others.Len() > 0 {
		return template.With(section, others)
	}
	return without(template, section)
}
