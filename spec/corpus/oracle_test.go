//go:build oracle

package corpus

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib"
)

const casesPerFunction = 150

type (
	object = map[string]any
	array  = []any
)

// request is one line for heat-oracle eval.
type request struct {
	Version    string `json:"version"`
	Expr       any    `json:"expr"`
	Params     object `json:"params"`
	Conditions object `json:"conditions,omitempty"`
	CFNConds   object `json:"Conditions,omitempty"`
	Mappings   object `json:"Mappings,omitempty"`
}

func (r request) isCFN() bool { return r.Version < "2013" }

// template returns the template in which the oracle evaluates the request, with
// the expression as its one output.
func (r request) template() []byte {
	types := map[string][2]string{"text": {"string", "String"}, "n": {"number", "Number"}, "flag": {"boolean", "Boolean"}}
	params := object{}
	for name, v := range r.Params {
		kind, ok := types[name]
		if !ok {
			kind = [2]string{"json", "Json"}
		}
		if params[name] = (object{"type": kind[0], "default": v}); r.isCFN() {
			params[name] = object{"Type": kind[1], "Default": v}
		}
	}
	body := object{"heat_template_version": r.Version, "parameters": params, "outputs": object{"o": object{"value": r.Expr}}}
	if r.isCFN() {
		key := map[string]string{"2010-09-09": "AWSTemplateFormatVersion", "2012-12-12": "HeatTemplateFormatVersion"}[r.Version]
		body = object{key: r.Version, "Parameters": params, "Mappings": r.Mappings, "Outputs": object{"o": object{"Value": r.Expr}}}
	}
	for section, conditions := range map[string]object{"conditions": r.Conditions, "Conditions": r.CFNConds} {
		if conditions != nil {
			body[section] = conditions
		}
	}
	data, _ := json.Marshal(body) // it is plain data
	return data
}

func TestOracleAgreesOnFunctionsInEveryVersion(t *testing.T) {
	g := &generator{Rand: rand.New(rand.NewPCG(1, 2))}
	var requests []request
	var input bytes.Buffer
	for _, f := range g.functions() {
		for range casesPerFunction {
			requests = append(requests, g.request(f))
			if err := json.NewEncoder(&input).Encode(requests[len(requests)-1]); err != nil {
				t.Fatal(err)
			}
		}
	}
	oracle := exec.Command(shared.Path(t, "oracle/heat-oracle"), "eval")
	oracle.Stdin = &input
	output, err := oracle.Output()
	answers := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	if err != nil || len(answers) != len(requests) {
		t.Fatalf("the oracle gave %d answers to %d requests: %v", len(answers), len(requests), err)
	}

	env, refused := stdlib.Env(), 0
	for i, r := range requests {
		answer, err := value.ParseJSON(answers[i])
		if err != nil {
			t.Fatal(err)
		}
		env.ReadFile = func(string) ([]byte, error) { return r.template(), nil }
		compiled, problems := compile(env, "t.json", nil, compiler.Options{Mode: compiler.Render})
		want, hasValue := answer.Lookup("value")
		difference := firstError(problems)
		switch {
		case !hasValue && problems.HasErrors():
			refused++
			continue
		case !hasValue:
			difference = "gives " + string(compiled.Outputs[0].Value.JSON())
		case !problems.HasErrors():
			difference = compareValues("it", compiled.Outputs[0].Value, want)
		}
		if difference != "" {
			expr, _ := json.Marshal(r.Expr)
			t.Errorf("%s %s: %s; Heat: %.200s", r.Version, expr, difference, answers[i])
		}
	}
	t.Logf("%d calls, of which both refuse %d", len(requests), refused)
}

var versions = array{
	"2010-09-09", "2012-12-12", "2013-05-23", "2014-10-16", "2015-04-30", "2015-10-15",
	"2016-04-08", "2016-10-14", "2017-02-24", "2017-09-01", "2018-03-02", "2018-08-31", "2021-04-16",
}

type generator struct {
	*rand.Rand
	version string
}

// intrinsic makes arguments for one function, mostly in versions[from:to].
type intrinsic struct {
	name     string
	from, to int
	args     func() any
}

func (g *generator) request(f intrinsic) request {
	if g.version = g.pick(versions[f.from:f.to]...).(string); g.IntN(5) == 0 {
		g.version = g.pick(versions...).(string)
	}
	r := request{Version: g.version, Expr: object{f.name: f.args()}, Params: object{
		"text": "a,b", "n": 1, "flag": true, "items": array{"a", "b"}, "table": object{"a": array{"x", "y"}, "b": "z"},
	}}
	if g.IntN(3) == 0 {
		r.Expr = array{r.Expr, object{"k": r.Expr}}
	}
	switch {
	case r.Version == "2010-09-09":
		r.CFNConds = object{"yes": object{"Fn::Equals": array{g.param("n"), 1}}, "no": false}
	case r.Version >= "2016-10-14":
		r.Conditions = object{"yes": object{"equals": array{g.param("n"), 1}}, "no": false}
	}
	if r.isCFN() {
		r.Mappings = object{"m": object{"a": object{"a": 1, "b": array{"x"}}, "b": object{"a": "y"}}}
	}
	return r
}

func (g *generator) pick(choices ...any) any { return choices[g.IntN(len(choices))] }

func (g *generator) param(name string) any {
	if g.version < "2013" {
		return object{"Ref": name}
	}
	return object{"get_param": name}
}

// mostly gives the sound argument, or now and then one of any kind.
func (g *generator) mostly(sound any) any {
	if g.IntN(8) > 0 {
		return sound
	}
	return g.any()
}

func (g *generator) any() any {
	return g.pick(nil, true, 0, 2, 1.5, "", "a", array{}, array{"a", 1}, object{"a": "é", "b": nil},
		g.param("text"), g.param("n"), g.param("flag"), g.param("items"), g.param("table"))
}

func (g *generator) word() any {
	return g.mostly(g.pick("a", "b", "ab", ",", "a,b,,c", "1", g.param("text")))
}

func (g *generator) list() any {
	return g.mostly(g.pick(array{g.word(), g.word()}, array{g.word()}, g.param("items")))
}

func (g *generator) table() any {
	return g.mostly(g.pick(object{"a": g.word(), "ab": g.word()}, object{"b": g.any()}))
}

func (g *generator) index() any { return g.mostly(g.pick(0, 1, -1, 5, "1", "a", g.param("n"))) }

func (g *generator) condition(depth int) any {
	names := array{"equals", "not", "and", "or"}
	if g.version < "2013" {
		names = array{"Fn::Equals", "Fn::Not", "Fn::And", "Fn::Or"}
	}
	switch name := g.pick(names...).(string); {
	case depth == 0 || g.IntN(3) == 0:
		return g.pick("yes", "no", true, false, g.param("flag"))
	case name == names[0]:
		return object{name: array{g.any(), g.any()}}
	case name == "not":
		return object{name: g.condition(depth - 1)}
	case name == "Fn::Not":
		return object{name: array{g.condition(depth - 1)}}
	default:
		return object{name: array{g.condition(depth - 1), g.condition(depth - 1)}}
	}
}

func (g *generator) choice() any {
	return g.pick(array{g.condition(2), g.any(), g.any()}, array{g.condition(2), g.any(), g.any()}, array{g.condition(2), g.any()})
}

func (g *generator) query() any {
	return object{
		"data": object{"m": g.param("table"), "l": g.param("items"), "s": g.pick("", "a", "ab"), "n": g.IntN(3)},
		"expression": g.pick("$.data.m.containsKey('a')", "not $.data.m.containsKey(\"c\")", "$.data.s.startsWith('a')",
			"$.data.s != '' and $.data.l.select({'port' => $}) or []", "$.data.l.where($ != 'a').len() = $.data.n",
			"$.data.m.a[1]", "$.data.n >= 1 and $.data.s = 'a' or $.data.n < 1", "[$.data.l.len(), null, 1.5]", "$.data.m.keys()"),
	}
}

func (g *generator) functions() []intrinsic {
	last := len(versions)
	replace := func() any { return object{"template": g.word(), "params": g.table()} }
	lists := func() any {
		return g.pick(array{g.list(), g.list()}, array{}, object{"if": array{true, array{g.list()}, nil}})
	}
	return []intrinsic{
		{"get_param", 2, last, func() any {
			return array{g.pick("table", "items"), g.pick("a", "c", 0, "1", -1, 9), g.index()}[:1+g.IntN(3)]
		}},
		{"str_replace", 2, 7, replace},
		{"str_replace_strict", 7, last, replace},
		{"str_replace_vstrict", 8, last, replace},
		{"list_join", 2, 7, func() any { return array{g.word(), g.list(), g.list()}[:2+g.IntN(2)] }},
		{"repeat", 4, last, func() any {
			return object{"for_each": object{"a": g.list(), "x": g.list()}, "template": g.pick("a-x", object{"a": array{"x"}}), "permutations": g.IntN(2) == 0}
		}},
		{"digest", 4, last, func() any { return array{g.pick("md5", "sha256", "nope"), g.word()} }},
		{"str_split", 5, last, func() any { return array{g.word(), g.word(), g.index()}[:2+g.IntN(2)] }},
		{"map_merge", 6, last, func() any {
			return g.pick(array{g.table(), g.table()}, array{}, object{"if": array{true, array{g.table()}, nil}})
		}},
		{"map_replace", 7, last, func() any { return array{g.table(), object{"keys": object{"a": "c"}, "values": g.table()}} }},
		{"filter", 8, last, func() any { return array{g.list(), g.list()} }},
		{"list_concat", 9, last, lists},
		{"list_concat_unique", 9, last, lists},
		{"contains", 9, last, func() any { return array{g.word(), g.list()} }},
		{"make_url", 9, last, func() any { return object{"scheme": "http", "host": g.word(), "path": g.word()} }},
		{"if", 7, last, g.choice},
		{"yaql", 7, last, g.query},
		{"Ref", 0, 3, func() any { return g.pick("text", "table", "nothing", "AWS::Region") }},
		{"Fn::If", 0, 1, g.choice},
		{"Fn::FindInMap", 0, 2, func() any { return array{g.pick("m", "m", "other"), g.pick("a", "b", "c"), g.pick("a", "b")} }},
		{"Fn::Select", 0, 5, func() any { return array{g.index(), g.pick(g.list(), g.table(), `["x", "y"]`, `{"a": 1}`, "")} }},
		{"Fn::Join", 0, 3, func() any { return array{g.word(), g.list()} }},
		{"Fn::Split", 0, 3, func() any { return array{g.word(), g.word()} }},
		{"Fn::Replace", 0, 3, func() any { return array{g.table(), g.word()} }},
		{"Fn::Base64", 0, 3, g.word},
		{"Fn::MemberListToMap", 0, 3, func() any {
			entry := func() any {
				return g.mostly(g.pick(".member.0.K=a", ".member.0.V=b=c", ".member.10.K=d", ".member.10.V=", "x=y"))
			}
			return array{g.mostly("K"), "V", array{entry(), entry(), entry(), entry()}}
		}},
	}
}
