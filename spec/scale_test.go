package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
)

func numbered(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, format+"\n", i, i-1)
	}
	return text.String()
}

// shapes are templates of about n resources that are easily made quadratic.
var shapes = map[string]func(n int) string{
	"flat": func(n int) string {
		return numbered(n, `resource r%d: OS::Nova::Server { name = "s%d", flavor = "f", image = "i" }`)
	},
	"chain": func(n int) string {
		return "resource r0: OS::Neutron::Net {}\n" + numbered(n, "resource r%d: OS::Neutron::Net { name = r%d.id }")
	},
	"lets": func(n int) string {
		return fmt.Sprintf("output last { value = l%d }\nlet l0 = 0\n", n) + numbered(n, "let l%d = l%d + 1")
	},
	"group reads group": func(n int) string {
		return fmt.Sprintf(`
			group a: OS::Neutron::Net { @count = %[1]d }
			group b: OS::Neutron::Net {
			  @count      = %[1]d
			  @depends_on = [for m in a if true: m]
			  name        = "${index}${length([for m in a: m.id])}"
			  value_specs = { peers = a.id }
			}`, n/2)
	},
	"members read members": func(n int) string {
		return fmt.Sprintf(`
			group a: OS::Neutron::Net { @count = %[1]d, name = index == 0 ? "first" : b[index - 1].id }
			group b: OS::Neutron::Net { @each = a, name = value.id }`, n/2)
	},
	"members read unknown members": func(n int) string {
		return fmt.Sprintf(`
			group a: OS::Neutron::Net { @count = %[1]d }
			group b: OS::Neutron::Net { @count = %[1]d, name = a[a[index].name].id }
			group c: OS::Neutron::Net { @count = %[1]d, name = values(a)[a[index].mtu].id }`, n/2)
	},
	"members read a value": func(n int) string {
		return fmt.Sprintf(`
			resource names: OS::Heat::Value { type = "comma_delimited_list", value = range(%[1]d) }
			group a: OS::Neutron::Net { @count = %[1]d, name = names.value[index] }`, n)
	},
	"members search a list": func(n int) string {
		return fmt.Sprintf(`
			let names = [for i in range(%[1]d): "name-${i}"]
			group a: OS::Neutron::Net { @each = names, shared = contains(key, names) }`, n)
	},
	"a secret chooses a shared list": func(n int) string {
		return fmt.Sprintf(`
			let names = [for i in range(%[1]d): "name-${i}"]
			group a: OS::Neutron::Net { @count = %[1]d, value_specs = { names = secret(index) < 0 ? [] : names } }`, n)
	},
	"modules share a list": func(n int) string {
		return fmt.Sprintf(`
			let names = [for i in range(%[1]d): "name-${i}"]
			group a: "lib/listed.kdsl" { @count = %[1]d, names = names, position = index }`, n/2)
	},
	"subnets and ports": func(n int) string {
		return fmt.Sprintf(`
			group subnets: OS::Neutron::Subnet { @count = %[1]d, network = "n", cidr = cidr_subnet("10.0.0.0/8", 16, index) }
			group ports: OS::Neutron::Port { @count = %[1]d, network = "n" }`, n/2)
	},
	"modules": func(n int) string {
		return numbered(n/2, `resource m%d: "lib/host.kdsl" { name = "h%d" }`)
	},
}

// compileAndEvaluate does all that the compiler does for a deploy.
func compileAndEvaluate(t testing.TB, text string) (edges int) {
	g := mustCompile(t, text, compiler.Options{})
	pass := g.Begin(graph.Stack{}, func(*graph.Node) value.Value { return value.Null })
	for _, node := range g.Nodes {
		if edges += len(node.Deps); node.Kind == graph.Resource {
			if _, err := pass.Inputs(node); err != nil {
				t.Fatal(err)
			}
		}
	}
	return edges
}

func TestWorkGrowsWithTheTemplate(t *testing.T) {
	const small, large, allowed = 200, 2000, 12
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			measure := func(n int) (edges int, allocations float64) {
				text := shape(n)
				allocations = testing.AllocsPerRun(1, func() { edges = compileAndEvaluate(t, text) })
				return edges, allocations
			}
			smallEdges, smallAllocations := measure(small)
			largeEdges, largeAllocations := measure(large)
			if largeEdges > allowed*smallEdges || largeAllocations > allowed*smallAllocations {
				t.Errorf("ten times the resources take %d edges against %d, and %.0f allocations against %.0f",
					largeEdges, smallEdges, largeAllocations, smallAllocations)
			}
		})
	}
}

func TestEndlessWorkIsRefused(t *testing.T) {
	_, diags := compile("let r = range(1000)\noutput a { value = [for a in r: [for b in r: [for c in r if a + b + c < 0: 0]]] }", compiler.Options{})
	if len(diags) != 1 || !strings.Contains(diags[0].Message, "more work") {
		t.Errorf("got %v", diags)
	}
}

func TestReadingAnArgumentCountsAsWork(t *testing.T) {
	_, diags := compile(`
		let text = base64(to_json(range(200000)))
		output a { value = [for i in range(10000): contains("#${i}", text)] }`, compiler.Options{})
	if len(diags) != 1 || !strings.Contains(diags[0].Message, "more work") {
		t.Errorf("got %v", diags)
	}
}

func BenchmarkCompile10000(b *testing.B) {
	for name, shape := range shapes {
		text := shape(10_000)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustCompile(b, text, compiler.Options{})
			}
		})
	}
}
