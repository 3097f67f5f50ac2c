package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/stdlib"
)

func TestWasMovesInward(t *testing.T) {
	g := mustCompile(t, `
		group web: OS::Neutron::Net { @count = 2, @was = { "0" = "web" } }
		resource db: "lib/host.kdsl" { @was = { server = "old.server" }, name = "db" }
		group hosts: "lib/host.kdsl" { @each = ["a", "b"], @was = { a = "first", '["b"].token' = "token" }, name = key }
	`, compiler.Options{})
	for address, want := range map[string]string{
		"web[0]": "[web]", "web[1]": "[]", "db.server": "[old.server]", "db.token": "[]",
		`hosts["a"].server`: "[first.server]", `hosts["b"].token`: "[token]", `hosts["b"].server`: "[]",
	} {
		if got := fmt.Sprint(nodeAt(t, g, address).Settings.Was); got != want {
			t.Errorf("%s was %s, want %s", address, got, want)
		}
	}
}

func TestFormerAddressesAreBounded(t *testing.T) {
	env := stdlib.Env()
	env.ReadFile = func(path string) ([]byte, error) {
		if len(path) > 30 {
			return nil, nil
		}
		return fmt.Appendf(nil, `resource m: "./x%s" { @was = "old" }`, path), nil
	}
	if _, diags := compiler.Compile(env, "x.kdsl", nil, compiler.Options{}); len(diags) != 1 || !strings.Contains(diags[0].Message, "64 former addresses") {
		t.Errorf("got %v", diags)
	}
}
