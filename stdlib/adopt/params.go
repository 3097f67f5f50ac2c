package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/param"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/orchestration"
)

// Hidden names the params whose values Heat was given and keeps to itself. They are never written down.
type Hidden struct {
	// Params are the top template's.
	Params []string
	// Defaults reach nested templates through parameter_defaults.
	Defaults []string
}

// declared tells of each param whether any template that has it hides it.
type declared map[string]bool

func (d declared) add(template value.Value) {
	for _, section := range []string{"parameters", "Parameters"} {
		for name, decl := range template.Get(section).All() {
			hidden, err := param.Bool.Convert(cmp.Or(decl.Get("hidden"), decl.Get("NoEcho")))
			d[name] = d[name] || err == nil && hidden.Bool()
		}
	}
}

// sortParams parts what Heat was given into the sections of an environment file and the
// rest. It goes by the templates too, since an older Heat masks nothing in an environment.
func (l *Live) sortParams() (params, defaults value.Value, hidden Hidden) {
	top, nested := declared{}, declared{}
	top.add(l.template)
	for name, content := range l.files.All() {
		if content.Kind() == value.MapKind || heat.Classify(content.Text()) == heat.Template {
			template, _ := parse(name, content) // reported if the stack uses it
			nested.add(template)
		}
	}
	var open []value.Entry
	addTop := func(name string, v value.Value) {
		// A nested template's hidden param also masks an open one of its name.
		if v.Text() == orchestration.Masked {
			v = l.Parameters.Get(name)
		}
		if top[name] {
			hidden.Params = append(hidden.Params, name)
		} else {
			open = append(open, value.Entry{Key: name, Value: v})
		}
	}
	given := l.environment.Get("parameters")
	for name, v := range given.All() {
		if _, isTop := top[name]; isTop && !v.IsNull() {
			addTop(name, v)
		}
	}
	var shared []value.Entry
	for name, v := range l.environment.Get("parameter_defaults").All() {
		_, isTop := top[name]
		_, isNested := nested[name]
		switch {
		case v.IsNull():
		case !isNested:
			// One that no template has may still be somebody's password.
			if isTop && given.Get(name).IsNull() {
				addTop(name, v)
			}
		case top[name] || nested[name] || v.Text() == orchestration.Masked:
			hidden.Defaults = append(hidden.Defaults, name)
		default:
			shared = append(shared, value.Entry{Key: name, Value: v})
		}
	}
	slices.Sort(hidden.Params)
	slices.Sort(hidden.Defaults)
	return sorted(open), sorted(shared), hidden
}

// sorted makes the files the same each time, whatever order Heat's database gives.
func sorted(entries []value.Entry) value.Value {
	slices.SortFunc(entries, func(a, b value.Entry) int { return strings.Compare(a.Key, b.Key) })
	return value.Map(entries...)
}
