package environment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// Given is a value that was supplied for a param, and where.
type Given struct {
	Value value.Value
	Range source.Range

	// parts holds what each file gave, if a merge strategy joined them.
	parts []value.Value
	deep  bool
}

// For returns the value for a param of the named type. A list or JSON that merged
// files give as text is read before it is merged, and a null in a list becomes
// the text None, as in Heat.
func (g Given) For(paramType string) value.Value {
	v := g.merged(paramType)
	if paramType != "list" {
		return v
	}
	return v.MapItems(func(item value.Value) value.Value {
		if item.IsNull() {
			return value.Str(item)
		}
		return item
	})
}

func (g Given) merged(paramType string) value.Value {
	if len(g.parts) < 2 {
		return g.Value
	}
	var merged value.Value
	for _, part := range g.parts {
		merged = merge(merged, readAs(part, paramType), g.deep)
	}
	return merged
}

func readAs(v value.Value, paramType string) value.Value {
	switch {
	case v.Kind() != value.StringKind:
	case paramType == "list" && v.Text() == "":
		return value.List()
	case paramType == "list":
		return value.Strings(strings.Split(v.Text(), ","))
	case paramType == "json":
		if parsed, err := value.ParseJSON([]byte(v.Text())); err == nil {
			return parsed
		}
	}
	return v
}

// strategy says how a param's value in one file meets its value in an earlier one.
type strategy string

const (
	overwrite strategy = "overwrite"
	shallow   strategy = "merge"
	deep      strategy = "deep_merge"
)

func (l *loader) readStrategies(section *yamldoc.Node) map[string]strategy {
	strategies := map[string]strategy{}
	names := []string{string(overwrite), string(shallow), string(deep)}
	for _, field := range l.shape.Fields(section, "parameter_merge_strategies") {
		if name, _ := field.Value.Text(); slices.Contains(names, name) {
			strategies[field.Key] = strategy(name)
		} else {
			l.problems.Errorf(diag.BadEnvironment, field.Value.At, "%s is not a merge strategy", field.Value.Value()).
				WithHint("%s", diag.Suggest(name, names, "strategies"))
		}
	}
	return strategies
}

func (l *loader) give(values map[string]Given, field yamldoc.Field, inFile map[string]strategy) {
	if field.Value.IsNull() {
		return
	}
	first := l.strategies[field.Key]
	how := cmp.Or(inFile[field.Key], first, inFile["default"], overwrite)
	if first != "" && how != first {
		l.problems.Errorf(diag.BadEnvironment, field.KeyAt, "%q has the merge strategy %s here, but %s in an earlier file", field.Key, how, first).
			WithHint("name the strategy in the first file that gives the parameter")
	}
	l.strategies[field.Key] = how
	given := Given{Value: field.Value.Value(), Range: field.At(), deep: how == deep}
	if how != overwrite {
		earlier := values[field.Key]
		given.parts = slices.Concat(earlier.parts, []value.Value{given.Value})
		given.Value = merge(earlier.Value, given.Value, given.deep)
	}
	values[field.Key] = given
}

// merge joins two values of one kind. Otherwise the later one wins.
func merge(earlier, later value.Value, deep bool) value.Value {
	switch kind := later.Kind(); {
	case kind != earlier.Kind():
	case kind == value.StringKind:
		return value.String(earlier.Text() + later.Text())
	case kind == value.ListKind:
		return value.List(slices.Concat(earlier.Items(), later.Items())...)
	case earlier.IsInt() && later.IsInt():
		return value.Int(earlier.Int() + later.Int())
	case kind == value.NumberKind:
		return value.Float(earlier.Float() + later.Float())
	case kind == value.MapKind:
		entries := earlier.Entries()
		for key, item := range later.All() {
			// Inside a map, numbers are replaced, not added.
			if deep && item.Kind() != value.NumberKind {
				item = merge(earlier.Get(key), item, deep)
			}
			if !item.IsNull() {
				entries = append(entries, value.Entry{Key: key, Value: item})
			}
		}
		return value.Map(entries...)
	}
	return later
}
