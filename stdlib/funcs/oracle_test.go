//go:build oracle

package funcs_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/spec/shared"
)

const callsPerFunction = 400

// heatForms gives the way to write each function's call in a template.
var heatForms = map[string]func(args []value.Value) value.Value{
	"str_replace":         named("str_replace", "template", "params"),
	"str_replace_strict":  named("str_replace_strict", "template", "params"),
	"str_replace_vstrict": named("str_replace_vstrict", "template", "params"),
	"repeat":              named("repeat", "for_each", "template", "permutations"),
	"list_join":           listed("list_join"),
	"str_split":           listed("str_split"),
	"digest":              listed("digest"),
	"map_merge":           listed("map_merge"),
	"map_replace":         listed("map_replace"),
	"filter":              listed("filter"),
	"list_concat":         listed("list_concat"),
	"list_concat_unique":  listed("list_concat_unique"),
	"contains":            listed("contains"),
	"equals":              listed("equals"),
	"select":              listed("Fn::Select"),
	"member_list_to_map":  listed("Fn::MemberListToMap"),
	"make_url":            alone("make_url"),
	"merge_all":           alone("map_merge"),
	"flatten":             alone("list_concat"),
	"get": func(args []value.Value) value.Value {
		return one("get_param", value.List(append([]value.Value{value.String("p"), value.String("v")}, args[1].Items()...)...))
	},
}

func one(key string, v value.Value) value.Value { return value.Map(value.Entry{Key: key, Value: v}) }

func alone(name string) func([]value.Value) value.Value {
	return func(args []value.Value) value.Value { return one(name, args[0]) }
}

func listed(name string) func([]value.Value) value.Value {
	return func(args []value.Value) value.Value { return one(name, value.List(args...)) }
}

func named(name string, keys ...string) func([]value.Value) value.Value {
	return func(args []value.Value) value.Value {
		m := value.Map()
		for i, arg := range args {
			m = m.With(keys[i], arg)
		}
		return one(name, m)
	}
}

// differences are deliberate. In each, stackc refuses a call that Heat answers.
var differences = []struct {
	function, reason string
	applies          func(args []value.Value) bool
}{
	{
		"digest", "blake2b, blake2s, md5-sha1, ripemd160 and sm3 depend on how the Python under Heat was built, and Go's standard library lacks them",
		func(args []value.Value) bool { return args[0].Text() == "sm3" },
	},
	{
		"merge_all", `Heat takes the empty string for an empty list of maps`,
		func(args []value.Value) bool { return args[0].Kind() == value.StringKind },
	},
	{
		"member_list_to_map", "Heat takes any empty string or map for an empty list of members",
		func(args []value.Value) bool { return args[2].Kind() != value.ListKind },
	},
}

type trial struct {
	function string
	args     []value.Value
}

func (c trial) request() []byte {
	request := one("version", value.String("2021-04-16")).With("expr", heatForms[c.function](c.args))
	switch c.function {
	case "select", "member_list_to_map":
		request = request.With("version", value.String("2013-05-23"))
	case "get":
		request = request.With("params", one("p", one("v", c.args[0])))
	}
	return append(request.JSON(), '\n')
}

// TestAgreesWithOracle takes another seed from STACKC_TEST_SEED.
func TestAgreesWithOracle(t *testing.T) {
	seed, _ := strconv.ParseUint(os.Getenv("STACKC_TEST_SEED"), 10, 64)
	g := newGenerator(seed)
	var trials []trial
	var requests []byte
	for _, name := range slices.Sorted(maps.Keys(heatForms)) {
		for range callsPerFunction {
			args := g.arguments(g.signatures()[name])
			if name == "get" {
				args = []value.Value{args[0], value.List(args[1].Items()...), value.String("")}
			}
			trials = append(trials, trial{name, args})
			requests = append(requests, trials[len(trials)-1].request()...)
		}
	}
	oracle := exec.CommandContext(t.Context(), shared.Path(t, "oracle/heat-oracle"), "eval")
	oracle.Stdin = bytes.NewReader(requests)
	out, err := oracle.Output()
	answers := slices.Collect(bytes.Lines(out))
	if err != nil || len(answers) != len(trials) {
		t.Fatalf("the oracle gave %d of %d answers: %v", len(answers), len(trials), err)
	}
	values := map[string]int{}
	for i, c := range trials {
		answer, err := value.ParseJSON(answers[i])
		if err != nil {
			t.Fatal(err)
		}
		if c.compare(t, answer) {
			values[c.function]++
		}
	}
	t.Logf("of %d calls each, those that gave a value: %v", callsPerFunction, values)
	for name := range heatForms {
		if values[name] < callsPerFunction/20 {
			t.Errorf("%s gave a value only %d times, which shows too little", name, values[name])
		}
	}
}

// compare reports whether both sides gave a value.
func (c trial) compare(t *testing.T, answer value.Value) bool {
	got, err := apply(t, c.function, c.args...)
	want, succeeded := answer.Lookup("value")
	for _, d := range differences {
		if d.function == c.function && err != nil && d.applies(c.args) {
			return false
		}
	}
	// As JSON, 1 differs from 1.0 and the order of keys does not count.
	if succeeded != (err == nil) || succeeded && !value.Equal(mustApply(t, "to_json", got), mustApply(t, "to_json", want)) {
		t.Errorf("%s%s = %s, %v; Heat gives %s", c.function, value.List(c.args...).JSON(), got.JSON(), err, answer.JSON())
	}
	return succeeded
}
