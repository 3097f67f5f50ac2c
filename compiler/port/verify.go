package port

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// compiled is one version of the stack.
type compiled struct {
	settings *environment.Environment
	params   map[string]compiler.Given
	graph    *graph.Graph
}

// compile needs no param to have a value, so that any template can be ported.
func compile(env compiler.Env, path string, environments []string, params map[string]compiler.Given) (compiled, diag.List) {
	// A fault in boot data is ported as it is, and left for validate to report.
	env.Inspections = nil
	c := compiled{params: params}
	var problems diag.List
	if c.settings, problems = environment.Load(env.ReadFile, environments); problems.HasErrors() {
		return c, problems
	}
	c.graph, problems = compiler.Compile(env, path, c.settings, compiler.Options{Mode: compiler.Validate, Params: params, Ported: true})
	return c, problems
}

// verify compiles the port from the files that are to be written, and compares it
// with the original. It does so again with a sample for each required param,
// since one without a value leaves counts, conditions and text unknown.
func (p *porter) verify(path string, environments []string) {
	inPort := p.env
	inPort.ReadFile = p.result.ReadFile
	versions := []compiled{p.original}
	// A sample may break a constraint, and then there is nothing to compare.
	if params := withSamples(p.original); len(params) > len(p.original.params) {
		if sampled, problems := compile(p.env, path, environments, params); !problems.HasErrors() {
			versions = append(versions, sampled)
		}
	}
	for _, original := range versions {
		ported, problems := compile(inPort, p.result.Files[0].Path, p.result.Environments, original.params)
		if at := slices.IndexFunc(problems, func(d *diag.Diagnostic) bool { return d.Severity == diag.Error }); at >= 0 {
			p.differs(source.Range{}, "the port would not compile: %s", problems[at].Error())
			return
		}
		if !p.compare(original.graph, ported.graph) {
			return
		}
	}
}

func withSamples(c compiled) map[string]compiler.Given {
	params := map[string]compiler.Given{}
	maps.Copy(params, c.params)
	for _, param := range c.graph.Params {
		sample, ok := map[value.Kind]value.Value{
			value.StringKind: value.String(param.Name),
			value.NumberKind: value.Int(2),
			value.BoolKind:   value.Bool(true),
			value.ListKind:   value.Strings([]string{param.Name + "0", param.Name + "1"}),
		}[param.Value.Kind()]
		if ok && param.Value.IsUnknown() {
			params[param.Name] = compiler.Given{Value: sample}
		}
	}
	return params
}

func (p *porter) differs(at source.Range, format string, args ...any) {
	p.problems.Errorf(diag.NotPorted, at, format, args...).
		WithHint("nothing is written; the Heat template itself can still be validated and deployed")
}

// compare reports the first difference between two graphs, and whether there is none.
func (p *porter) compare(original, ported *graph.Graph) bool {
	want, got := describe(original), describe(ported)
	for i, part := range want {
		if i == len(got) || got[i].name != part.name || got[i].content != part.content {
			p.differs(part.at, "the port would differ from the original in %s", part.name)
			return false
		}
	}
	if len(got) > len(want) {
		p.differs(source.Range{}, "the port would add %s", got[len(want)].name)
	}
	return len(got) == len(want)
}

// part is one thing that both versions must agree in. Its content may be secret.
type part struct {
	name, content string
	at            source.Range
}

func describe(g *graph.Graph) []part {
	var parts []part
	add := func(name string, at source.Range, content ...any) {
		parts = append(parts, part{name, fmt.Sprintln(content...), at})
	}
	// What is masked tells whether both keep the same secrets.
	exact := func(v value.Value) string { return string(v.JSON()) + string(v.Masked().JSON()) }
	for _, param := range g.Params {
		add("the parameter "+param.Name, param.Range, exact(param.Value), param.Immutable)
	}
	nodes := slices.DeleteFunc(slices.Clone(g.Nodes), func(n *graph.Node) bool { return n.Kind == graph.Join })
	slices.SortFunc(nodes, func(a, b *graph.Node) int { return a.Address.Compare(b.Address) })
	for _, node := range nodes {
		name, typeName := node.Address.String(), ""
		if node.Type != nil {
			typeName = node.Type.Name
		}
		add(name, node.Range, node.Kind, typeName, exact(node.Settings.Metadata),
			node.Settings.Retain, node.Settings.ExternalID, node.Settings.Batch, node.Settings.Removed)
		add("what "+name+" waits for", node.Range, dependencies(node, map[*graph.Node]bool{}))
		for property, v := range node.Written.All() {
			add("the property "+property+" of "+name, node.Range, exact(v))
		}
	}
	for _, output := range g.Outputs {
		add("the output "+output.Name, source.Range{}, exact(output.Value))
	}
	return parts
}

// dependencies returns the addresses that a node waits for, looking through joins.
func dependencies(node *graph.Node, seen map[*graph.Node]bool) []string {
	var addresses []string
	for _, edge := range node.Deps {
		if seen[edge.To] {
			continue
		}
		if seen[edge.To] = true; edge.To.Kind == graph.Join {
			addresses = append(addresses, dependencies(edge.To, seen)...)
		} else {
			addresses = append(addresses, edge.To.Address.String())
		}
	}
	slices.Sort(addresses)
	return addresses
}
