package param

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// Rejoin returns a list as a module's list param receives it. Heat joins the items
// with commas and splits them again, so "a,b" is two items, null is "" and [""] is
// empty. A list that holds lists or maps has no such text, and stays as it is.
func Rejoin(list value.Value) value.Value {
	if list.Depth() > 1 {
		return list
	}
	items, secret := make([]value.Value, 0, list.Len()), list.IsSecret()
	for _, item := range list.Items() {
		pieces := splitItem(item)
		items, secret = append(items, pieces...), secret || len(pieces) > 1 && item.HasSecret()
	}
	if len(items) == 1 && items[0].Kind() == value.StringKind && items[0].Text() == "" {
		return value.List().SecretIf(list.HasSecret())
	}
	return value.List(items...).SecretIf(secret)
}

// splitItem splits at the commas that are known.
func splitItem(item value.Value) []value.Value {
	if item.IsNull() {
		return []value.Value{value.String("")}
	}
	if !slices.ContainsFunc(item.Spans(), func(s value.Span) bool { return !s.Unknown && strings.Contains(s.Text, ",") }) {
		return []value.Value{item}
	}
	var pieces []value.Value
	var spans []value.Span
	for _, span := range item.Spans() {
		for i := strings.IndexByte(span.Text, ','); i >= 0 && !span.Unknown; i = strings.IndexByte(span.Text, ',') {
			before, rest := span.Cut(i)
			pieces, spans = append(pieces, value.Spans(append(spans, before)...)), nil
			_, span = rest.Cut(len(","))
		}
		spans = append(spans, span)
	}
	return append(pieces, value.Spans(spans...))
}

// SpellMaps returns a list of maps as a nested Heat template receives it, with an
// item such as .member.0.key=value for each entry. Any other list stays as it is.
func SpellMaps(list value.Value) value.Value {
	if slices.ContainsFunc(list.Items(), func(item value.Value) bool { return item.Kind() != value.MapKind || item.IsUnknown() }) {
		return list
	}
	var items []value.Value
	for i, item := range list.Items() {
		for key, v := range item.All() {
			name := value.Span{Text: fmt.Sprintf(".member.%d.%s=", i, key), Secret: item.IsSecret()}
			items = append(items, value.Spans(append([]value.Span{name}, value.Str(v).Spans()...)...))
		}
	}
	return value.List(items...).SecretIf(list.IsSecret())
}
