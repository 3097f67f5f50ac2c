package graph

import (
	"slices"
	"testing"
)

func TestEnclosingStopsOnlyBetweenSteps(t *testing.T) {
	var root Address
	module := root.Child("a.b")
	member := module.Member(`x].[y`)
	group := member.Child("c")
	want := []Address{root, module, member, group, group.Member("10")}
	for i, address := range want {
		if got := slices.Collect(address.Enclosing()); !slices.Equal(got, want[:i+1]) {
			t.Errorf("%s is in %v, want %v", address, got, want[:i+1])
		}
	}
}
