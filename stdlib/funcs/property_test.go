package funcs_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/funcs"
)

// forEachCall runs check on seeded arguments for every function.
func forEachCall(t *testing.T, check func(t *testing.T, g generator, name string, args []value.Value)) {
	for name := range funcs.All() {
		t.Run(name, func(t *testing.T) {
			g := newGenerator(1)
			s, ok := g.signatures()[name]
			if !ok {
				t.Fatal("the generator has no signature for it")
			}
			for i := 0; i < 1000 && !t.Failed(); i++ {
				check(t, g, name, g.arguments(s))
			}
		})
	}
}

// disguise hides parts of a value. It gives the value as the plan sees it, and
// as the deploy does. A labelled unknown comes true as its label in capitals:
// like an id, that needs no escaping and holds no placeholder. One without a
// label can be anything.
func (g generator) disguise(v value.Value) (planned, actual value.Value) {
	label := fmt.Sprintf("x%dx", g.IntN(3))
	id, text := strings.ToUpper(label), []rune(v.Text())
	switch choice := g.IntN(10); {
	case choice == 0 && !v.IsNull():
		return value.Unknown(v.Kind(), ""), v
	case choice == 1:
		return value.Unknown(value.AnyKind, ""), v
	case choice <= 3 && v.Kind() == value.StringKind:
		cut := g.IntN(len(text) + 1)
		before, after := string(text[:cut]), string(text[cut:])
		return value.Spans(value.Span{Text: before}, value.Span{Text: label, Unknown: true}, value.Span{Text: after}), value.String(before + id + after)
	}
	var actuals []value.Value
	planned = v.MapItems(func(item value.Value) value.Value {
		planned, actual := g.disguise(item)
		actuals = append(actuals, actual)
		return planned
	})
	return planned, v.MapItems(func(value.Value) (item value.Value) {
		item, actuals = actuals[0], actuals[1:]
		return item
	})
}

// agrees reports whether actual is a way for planned to come true.
func agrees(planned, actual value.Value) bool {
	switch {
	case planned.IsUnknown() && planned.Label() == "":
		return planned.Kind() == value.AnyKind || planned.Kind() == actual.Kind() || actual.IsNull()
	case planned.IsUnknown() && strings.Contains(planned.Label(), "."):
		return true // a path into an id, which the tables cover
	case planned.Kind() != actual.Kind():
		return false
	case planned.Kind() == value.StringKind && planned.HasUnknown():
		pattern := "(?s)^"
		for _, span := range planned.Spans() {
			switch {
			case !span.Unknown:
				pattern += regexp.QuoteMeta(span.Text)
			case span.Text == "" && strings.HasSuffix(pattern, ": "):
				// YAML needs the space to parse, but starts a list or a map on the next line.
				pattern = strings.TrimSuffix(pattern, " ") + "[ \n].*"
			case span.Text == "":
				pattern += ".*"
			default:
				pattern += strings.ToUpper(span.Text)
			}
		}
		return regexp.MustCompile(pattern + "$").MatchString(actual.Text())
	case planned.HasUnknown():
		return slices.Equal(planned.Keys(), actual.Keys()) && slices.EqualFunc(planned.Items(), actual.Items(), agrees)
	}
	return string(planned.JSON()) == string(actual.JSON())
}

func TestUnknownsAgreeWithWhatTheyBecome(t *testing.T) {
	forEachCall(t, func(t *testing.T, g generator, name string, args []value.Value) {
		planned := make([]value.Value, len(args))
		for i := range args {
			planned[i], args[i] = g.disguise(args[i])
		}
		early, earlyErr := apply(t, name, planned...)
		late, lateErr := apply(t, name, args...)
		if lateErr == nil && (earlyErr != nil || !agrees(early, late)) {
			t.Errorf("%s gave %s (%q), %v\nbut %s gave %s", value.List(planned...).JSON(), early.JSON(), early.Text(), earlyErr, value.List(args...).JSON(), late.JSON())
		}
	})
}

// marker is in every secret, and nowhere else.
const marker = "XYZZY"

func (g generator) hide(v value.Value) value.Value {
	text := []rune(v.Text())
	switch choice := g.IntN(8); {
	case choice == 0 && v.Kind() == value.MapKind:
		return v.With(marker, value.String(marker)).Secret()
	case choice == 0:
		return v.Secret()
	case choice <= 2 && v.Kind() == value.StringKind:
		cut := g.IntN(len(text) + 1)
		return value.Spans(value.Span{Text: string(text[:cut])}, value.Span{Text: string(text[cut:]) + marker, Secret: true})
	}
	return v.MapItems(g.hide)
}

func TestSecretsStayHiddenAndChangeNothing(t *testing.T) {
	forEachCall(t, func(t *testing.T, g generator, name string, args []value.Value) {
		hidden := value.List(args...).MapItems(g.hide)
		result, err := apply(t, name, hidden.Items()...)
		visible := string(result.Masked().JSON())
		if failure, ok := errors.AsType[*function.Error](err); ok {
			visible = failure.Message + failure.Hint
		}
		if strings.Contains(visible, marker) && name != "public" {
			t.Errorf("%s shows a secret: %s", hidden.JSON(), visible)
		}
		plain, plainErr := apply(t, name, hidden.Public().Items()...)
		if (err == nil) != (plainErr == nil) || string(result.JSON()) != string(plain.JSON()) {
			t.Errorf("%s gave %s, %v with secrets, but %s, %v without", hidden.JSON(), result.JSON(), err, plain.JSON(), plainErr)
		}
	})
}
