package graph

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAddressSurvivesPrinting(t *testing.T) {
	name := rapid.StringMatching("[^`]+")
	rapid.Check(t, func(t *rapid.T) {
		a := Address{}.Child(name.Draw(t, "group")).Member(rapid.String().Draw(t, "key")).Child(name.Draw(t, "resource"))
		if parsed, err := (Address{}).Parse(a.String()); err != nil || parsed != a {
			t.Fatalf("%s came back as %s, %v", a, parsed, err)
		}
	})
}

func TestParseRefusesMalformedAddresses(t *testing.T) {
	for _, text := range []string{"", "a.", "a..b", "a[", "a[0]b", `a["x]`, "[0]", "a]", "`a"} {
		if a, err := (Address{}).Parse(text); err == nil {
			t.Errorf("%q gave %s", text, a)
		}
	}
}

func TestAddressOrderAndContainment(t *testing.T) {
	g := Address{}.Child("g")
	sorted := []Address{g, g.Member("2"), g.Member("2").Child("a"), g.Member("10"), Address{}.Child("gg")}
	if !slices.IsSortedFunc(sorted, Address.Compare) {
		t.Errorf("%v is not in order", sorted)
	}
	if !g.Contains(sorted[2]) || g.Contains(sorted[4]) || g.Member("1").Contains(sorted[3]) {
		t.Error("containment goes by prefix alone")
	}
}
