package terraform

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	ctylib "github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/stdlib"
)

var expressions = flag.Int("expressions", 1500, "how many generated expressions to compare with HCL's evaluator")

var library = stdlib.Env()

// portText ports main.tf, which may read boot.sh.
func portText(text string) (port.Result, diag.List) {
	env := library
	env.ReadFile = func(path string) ([]byte, error) {
		if data, ok := map[string]string{"main.tf": text, "boot.sh": "#!/bin/sh\n", "logo.png": "\x89PNG"}[path]; ok {
			return []byte(data), nil
		}
		return nil, fs.ErrNotExist
	}
	return port.Terraform(env, []string{"main.tf"}, "main", nil, nil)
}

func compile(result port.Result, params map[string]compiler.Given) (*graph.Graph, diag.List) {
	env := library
	env.ReadFile = result.ReadFile
	return compiler.Compile(env, result.Files[0].Path, nil, compiler.Options{Mode: compiler.Validate, Params: params})
}

const variables = `
variable "n"       { default = 7 }
variable "minus"   { default = -3 }
variable "half"    { default = 1.5 }
variable "yes"     { default = true }
variable "no"      { default = false }
variable "s"       { default = "a-b" }
variable "digits"  { default = "12" }
variable "one"     { default = "1" }
variable "off"     { default = "false" }
variable "none"    { default = null }
variable "no_size" {
  type     = number
  default  = null
  nullable = true
}
variable "no_tags" {
  type    = set(string)
  default = null
}
variable "roles" {
  type    = map(set(string))
  default = { web = ["a", 1, "1"] }
}
variable "names" {
  type    = list(string)
  default = ["x", 2, true, "", "x"]
}
variable "sizes" {
  type    = list(number)
  default = [3, "1", 2]
}
variable "ports" {
  type    = map(number)
  default = { b = 2, a = "1" }
}
variable "hosts" {
  type    = list(object({ name = string, up = bool }))
  default = [{ name = 1, up = "true" }, { name = "db", up = false }]
}
`

func judge() *hcl.EvalContext {
	s, n := cty.StringVal, cty.NumberIntVal
	host := func(name string, up bool) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"name": s(name), "up": cty.BoolVal(up)})
	}
	return &hcl.EvalContext{
		Variables: map[string]cty.Value{"var": cty.ObjectVal(map[string]cty.Value{
			"n": n(7), "minus": n(-3), "half": cty.NumberFloatVal(1.5), "yes": cty.True, "no": cty.False,
			"s": s("a-b"), "digits": s("12"), "one": s("1"), "off": s("false"),
			"none": cty.NullVal(cty.String), "no_size": cty.NullVal(cty.Number), "no_tags": cty.NullVal(cty.Set(cty.String)),
			"roles": cty.MapVal(map[string]cty.Value{"web": cty.SetVal([]cty.Value{s("a"), s("1")})}),
			"names": cty.ListVal([]cty.Value{s("x"), s("2"), s("true"), s(""), s("x")}),
			"sizes": cty.ListVal([]cty.Value{n(3), n(1), n(2)}),
			"ports": cty.MapVal(map[string]cty.Value{"a": n(1), "b": n(2)}),
			"hosts": cty.ListVal([]cty.Value{host("1", true), host("db", false)}),
		})},
		// Terraform takes these from cty as they are, or adds cases that are not tested here.
		Functions: map[string]function.Function{
			"abs": ctylib.AbsoluteFunc, "ceil": ctylib.CeilFunc, "floor": ctylib.FloorFunc, "min": ctylib.MinFunc, "max": ctylib.MaxFunc,
			"compact": ctylib.CompactFunc, "concat": ctylib.ConcatFunc, "contains": ctylib.ContainsFunc, "distinct": ctylib.DistinctFunc,
			"element": ctylib.ElementFunc, "flatten": ctylib.FlattenFunc, "format": ctylib.FormatFunc, "join": ctylib.JoinFunc,
			"jsondecode": ctylib.JSONDecodeFunc, "jsonencode": ctylib.JSONEncodeFunc, "keys": ctylib.KeysFunc, "values": ctylib.ValuesFunc, "length": ctylib.LengthFunc,
			"lookup": ctylib.LookupFunc, "merge": ctylib.MergeFunc, "range": ctylib.RangeFunc, "replace": ctylib.ReplaceFunc,
			"split": ctylib.SplitFunc, "tostring": ctylib.MakeToFunc(cty.String), "tonumber": ctylib.MakeToFunc(cty.Number),
			"tobool": ctylib.MakeToFunc(cty.Bool), "tolist": ctylib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
			"toset": ctylib.MakeToFunc(cty.Set(cty.DynamicPseudoType)), "tomap": ctylib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		},
	}
}

func decode(t *testing.T, data []byte) (decoded any) {
	t.Helper()
	if err := json.Unmarshal(data, &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

// terraformValue returns what HCL makes of an expression, unless it finds an error in it.
func terraformValue(t *testing.T, expression string) (any, bool) {
	t.Helper()
	parsed, problems := hclsyntax.ParseExpression([]byte(expression+"\n"), "", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatalf("%s: %v", expression, problems)
	}
	v, problems := parsed.Value(judge())
	if problems.HasErrors() || !v.IsWhollyKnown() {
		return nil, false
	}
	data, err := ctyjson.SimpleJSONValue{Value: v}.MarshalJSON()
	if err != nil {
		return nil, false
	}
	return decode(t, data), true
}

// compare fails if the port has another value, and returns the reasons if there is no port.
func compare(t *testing.T, expression string, want any) diag.List {
	t.Helper()
	result, problems := portText(variables + "output \"o\" {\n  value = " + expression + "\n}\n")
	if problems.HasErrors() {
		return problems
	}
	g, problems := compile(result, nil)
	if problems.HasErrors() {
		t.Fatalf("%s: %v", expression, problems)
	}
	if diff := cmp.Diff(want, decode(t, g.Outputs[0].Value.JSON())); diff != "" {
		_, ported, _ := strings.Cut(string(result.Files[0].Data), "output o")
		t.Errorf("%s became%s(-Terraform +port):\n%s", expression, ported, diff)
	}
	return nil
}

func TestExpressionsKeepTheirMeaning(t *testing.T) {
	for _, expression := range []string{
		`"${var.yes}/${var.no}/${var.n}/${var.half}/${1.50}/${1e3}/${2.0}"`, `"${var.n}"`, `"${"${var.yes}"}"`,
		`"$${a} %%{b} $$ $a \\ \" \t \u00e9 '''"`, `"$${${var.s}}"`, `"${"$"}{a}"`, `"a ${~ var.s ~} b"`,
		"<<EOT\n  a ${var.n}\n\n$${b} \\n \"\"\"\nEOT", "<<-EOT\n    a\n      ${var.yes}\n    EOT", "<<EOT\nEOT",
		`"%{ if var.yes }a%{ else }b%{ endif }%{ if var.off }c%{ endif }"`, `"%{ for i, n in var.sizes }${i}=${n},%{ endfor }"`,
		`var.digits + 1`, `"5" * "2"`, `var.digits < "9"`, `-var.digits`, `1 - (2 - var.n)`, `(1 + var.n) * 2`, `var.n / 2`, `"x${8 / 2}"`,
		`var.minus % 2`, `var.n % var.minus`, `-7 % -2`, `floor(var.minus / 2)`, `ceil(var.n / 2)`, `abs(var.minus)`, `min(3, var.n, "2")`, `max(var.minus, 0)`,
		`var.one ? "a" : "b"`, `!var.off`, `"true" && var.yes`, `var.yes ? 1 : "a"`, `var.no ? "a" : var.yes`, `var.yes ? null : 1`,
		`tostring(var.yes ? null : true)`, `var.yes ? [1] : ["a", "b"]`, `var.yes ? var.sizes : var.names`, `var.no ? var.names : []`,
		`var.yes ? { a = 1 } : { a = "x" }`, `var.yes ? var.ports : { z = "x" }`, `var.s == null`, `(var.n == 7) == var.yes`,
		`var.names`, `var.sizes`, `var.ports`, `var.hosts`, `var.names["1"]`, `var.names.0`, `var.ports["a"]`, `{ 1 = "a" }[1]`,
		`{ (var.s) = 1, "k${var.n}" = 2, for_ = 3, null = 4 }`, `var.hosts[*].name`, `var.hosts.*.up[1]`, `var.s[*]`,
		`[for i, index in var.sizes : "${i}:${index}" if index > 1]`, `{ for k, v in var.ports : k => "${v}!" }`,
		`{ for h in var.hosts : h.up => h.name }`, `[for item in var.sizes : join(item, var.sizes)]`,
		`join(",", var.sizes)`, `join("", [true, 1], var.names)`, `split("-", var.s)`, `split(",", "")`, `replace(var.s, "-", 1)`,
		`format("%s=%d%%", var.yes, var.digits)`, `concat(var.names, [1])`, `compact(var.names)`, `distinct(var.names)`, `distinct([1, "1"])`,
		`element(var.names, var.n)`, `element(var.sizes, 0)`, `flatten([var.names, ["a"]])`, `contains(var.names, "2")`,
		`contains(keys(var.ports), "a")`, `length(values(var.ports))`, `length(toset(var.names))`, `length(var.names) > 0`,
		`lookup(var.ports, "z", "9")`, `lookup({ a = 1 }, "z", "9")`, `merge(var.ports, { a = "x" })`, `tolist([1, "a"])`, `tomap({ a = true, b = "x" })`,
		`range(3)`, `range(var.minus)`, `range(var.n, 4)`, `range(0, 7, 3)`, `jsondecode("{\"a\": [1]}").a[0]`, `tonumber(var.digits)`,
		`jsondecode("1") + jsondecode("\"2\"")`, `tobool(var.off)`,
		`var.none`, `var.none == null ? "a" : "${var.none}!"`, `tostring(var.no_size)`, `var.no_size != null ? var.no_size + 1 : 0`, `var.no_tags == null`,
		`var.none[*]`, `(var.yes ? var.s : null)[*]`, `compact([var.none, "a"])`, `toset(var.no ? var.names : null) == null`, `length(var.roles.web)`,
		`jsonencode({ z = [1.0, 1.5, 1e18, null, var.none], "é<" = var.hosts, B = var.ports })`, `jsonencode(var.n * 2)`, `jsonencode({})`,
		`jsonencode("<a&b> \"\\/ \u0000\u0008\u000c\t\n\u001f\u007f é \u2028\u2029 😀")`, `jsonencode(jsondecode("[1.0, 1e3, 1e-5, 1e21]"))`,
	} {
		want, ok := terraformValue(t, expression)
		if !ok {
			t.Errorf("HCL refuses %s", expression)
		} else if problems := compare(t, expression, want); problems != nil {
			t.Errorf("%s: %v", expression, problems)
		}
	}
}

func TestOrderAndRepeatsOfASetAreKeptOrRefused(t *testing.T) {
	for _, expression := range []string{
		`join(",", [keys(var.ports), ["z"]][var.n - 7])`, `join(",", lookup({ a = keys(var.ports) }, var.yes ? "a" : "b", []))`,
		`merge(var.ports, { z = keys(var.ports) })`, `[for x in [keys(var.ports), ["z"]] : x[0]]`, `{ (var.s) = values(var.ports), z = 1 }`,
		`var.yes ? [keys(var.ports), jsondecode("[]")] : []`, `jsonencode({ a = keys(var.ports) })`, `concat([keys(var.ports)], var.hosts)`,
		`length(var.yes ? ["a", "a"] : toset(["b"]))`,
	} {
		if want, ok := terraformValue(t, expression); ok {
			_ = compare(t, expression, want) // a refusal will do
		} else {
			t.Errorf("HCL refuses %s", expression)
		}
	}
}

// forms has, for each kind of value, first the simple expressions and then those
// with a place for another. Many places take a kind that needs a conversion.
var forms = map[string][2][]string{
	"N": {
		{"0", "2", "5", "-4", "2.5", "var.n", "var.minus", "var.half", "var.digits", `"3"`, "var.ports.b"},
		{
			"(<N> + <N>)", "(<N> - <N>)", "(<N> * <N>)", "(<N> % 3)", "(<N> % var.minus)", "(<N> / 4)", "(- <N>)", "floor(<N> / 2)", "ceil(<N> / -2)",
			"abs(<N>)", "min(<N>, <N>)", "max(<N>, <N>)", "length(<L>)", "(<B> ? <N> : <N>)", "lookup(var.ports, <S>, <N>)", "tonumber(<N>)",
		},
	},
	"B": {
		{"true", "false", "var.yes", "var.no", "var.one", "var.off", `"true"`},
		{"(<B> && <B>)", "(<B> || <B>)", "!<B>", "(<N> < <N>)", "(<N> >= <N>)", "(<S> == <S>)", "(<N> != <N>)", "(<B> == <B>)", "contains(<L>, <S>)", "(<B> ? <B> : <B>)"},
	},
	"S": {
		{`"a"`, `""`, `"$${x}"`, "var.s", "var.digits", "var.n", "var.yes", "var.hosts[1].name"},
		{
			`"${<S>}-${<N>}"`, `"${<B>}."`, `"${<S>}"`, `"%{ if <B> }${<N>}%{ endif }"`, "(<B> ? <S> : <N>)", "(<B> ? <B> : <S>)", "tostring((<B> ? null : <S>))",
			"join(<S>, <L>)", "element(<L>, 4)", "<L>[0]", `format("%s:%s", <S>, <B>)`, `replace(<S>, "a", <S>)`, "{ a = <S>, b = <N> }.a",
			`{ a = <S>, b = <B> }[(<B> ? "a" : "b")]`, "lookup({ a = <B> }, <S>, <N>)",
			"(var.none == null ? <S> : var.none)", "jsonencode({ b = <S>, a = [<N>, <L>] })",
		},
	},
	"L": {
		{"var.names", "var.sizes", "[]", `["a", 1]`, "var.hosts[*].up", "keys(var.ports)"},
		{
			"[<S>, <S>]", "[<N>]", "[<B>, <N>]", "concat(<L>, <L>)", "compact(<L>)", "distinct(<L>)", "tolist(<L>)", "(<B> ? <L> : <L>)", `split("-", <S>)`,
			`[for x in <L> : "${x}!"]`, "[for i, x in <L> : x if i != 1]", "flatten([<L>, <L>])", "[<L>, <L>][(<B> ? 0 : 1)]",
		},
	},
}

var place = regexp.MustCompile(`<[NBSL]>`)

func generate(random *rand.Rand, kind string, depth int) string {
	choices := forms[kind][min(1, random.IntN(2*depth+1))]
	return place.ReplaceAllStringFunc(choices[random.IntN(len(choices))], func(inner string) string {
		return generate(random, inner[1:2], depth-1)
	})
}

// hasNegativeZero reports whether a part of an expression is a zero that HCL
// writes as -0, which docs/terraform.md lists as a difference.
func hasNegativeZero(expression string) (found bool) {
	parsed, _ := hclsyntax.ParseExpression([]byte(expression), "", hcl.InitialPos)
	context := judge()
	_ = hclsyntax.VisitAll(parsed, func(node hclsyntax.Node) hcl.Diagnostics {
		if part, ok := node.(hclsyntax.Expression); ok {
			v, _ := part.Value(context)
			found = found || v.Type() == cty.Number && v.IsKnown() && !v.IsNull() && v.AsBigFloat().String() == "-0"
		}
		return nil
	})
	return found
}

func TestGeneratedExpressionsKeepTheirMeaningOrAreRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sound, ported int
	for i := range *expressions {
		expression := generate(random, "NBSL"[i%4:][:1], 3)
		if want, ok := terraformValue(t, expression); ok && !hasNegativeZero(expression) {
			if sound++; compare(t, expression, want) == nil {
				ported++
			}
		}
	}
	report := fmt.Sprintf("HCL gives a value for %d of %d expressions, and %d of those are ported", sound, *expressions, ported)
	if t.Log(report); ported < sound*2/3 || sound < *expressions/2 {
		t.Error("too few are compared")
	}
}
