package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
)

// compare gives "" or the first way in which a graph differs from Heat's answer.
func compare(g *graph.Graph, want value.Value) string {
	nodes := map[string]*graph.Node{}
	for _, node := range g.Nodes {
		if node.Kind != graph.Join {
			nodes[address(node)] = node
		}
	}
	resources := want.Get("resources")
	if got, want := slices.Sorted(maps.Keys(nodes)), slices.Sorted(slices.Values(resources.Keys())); !slices.Equal(got, want) {
		return fmt.Sprintf("the addresses are %q, want %q", got, want)
	}
	for name, entry := range resources.All() {
		node := nodes[name]
		if node.Kind == graph.Group {
			continue
		}
		difference := compareValues(name, asHeatHasThem(node.Written, entry.Get("properties")), withoutNulls(entry.Get("properties")))
		if metadata, ok := entry.Lookup("metadata"); ok {
			difference = cmp.Or(difference, compareValues(name+" metadata", node.Settings.Metadata, metadata))
		}
		if difference != "" {
			return difference
		}
	}
	var outputs []value.Entry
	for _, output := range g.Outputs {
		outputs = append(outputs, value.Entry{Key: output.Name, Value: output.Value})
	}
	return cmp.Or(compareValues("outputs", value.Map(outputs...), want.Get("outputs")), compareEdges(nodes, resources))
}

func address(node *graph.Node) string { return strings.ReplaceAll(node.Address.String(), "`", "") }

// asHeatHasThem drops the user_data_format that spells out Heat's default.
func asHeatHasThem(written, want value.Value) value.Value {
	if want.Get("user_data_format").IsNull() && written.Get("user_data_format").Text() == "HEAT_CFNTOOLS" {
		written = written.With("user_data_format", value.Null)
	}
	return withoutNulls(written)
}

func withoutNulls(properties value.Value) value.Value {
	return value.Map(slices.DeleteFunc(properties.Entries(), func(e value.Entry) bool { return e.Value.IsNull() })...)
}

// compareValues compares byte for byte, but takes anything where Heat cannot tell.
func compareValues(where string, got, want value.Value) string {
	if _, unknown := want.Lookup("$unknown"); unknown {
		return ""
	}
	switch isCollection := want.Len() > 0 && got.Kind() == want.Kind() && got.Len() == want.Len(); {
	case isCollection && want.Kind() == value.ListKind:
		for i, item := range want.Items() {
			if difference := compareValues(fmt.Sprintf("%s[%d]", where, i), got.Items()[i], item); difference != "" {
				return difference
			}
		}
	case isCollection:
		for key, item := range want.All() {
			if _, ok := got.Lookup(key); !ok {
				return fmt.Sprintf("%s lacks %s", where, key)
			}
			if difference := compareValues(where+"."+key, got.Get(key), item); difference != "" {
				return difference
			}
		}
	default:
		a, b := string(got.JSON()), string(want.JSON())
		same := 0
		for same < min(len(a), len(b)) && a[same] == b[same] {
			same++
		}
		if from := max(0, same-40); a != b {
			return fmt.Sprintf("%s is %.120s, want %.120s", where, a[from:], b[from:])
		}
	}
	return ""
}

// set holds addresses.
type set map[string]bool

// compareEdges compares what each resource ends up waiting for. stackc may wait
// for more than Heat only through implicit edges, which it also draws across
// groups and modules.
func compareEdges(nodes map[string]*graph.Node, resources value.Value) string {
	heat := heatEdges(resources)
	for _, name := range resources.Keys() {
		if !isLeaf(nodes[name]) {
			continue
		}
		want, explicit, all := set{}, set{}, set{}
		reach(name, heat, want)
		walk(nodes[name], false, map[*graph.Node]bool{}, explicit)
		walk(nodes[name], true, map[*graph.Node]bool{}, all)
		for _, other := range resources.Keys() {
			switch {
			case !isLeaf(nodes[other]):
			case want[other] && !all[other]:
				return fmt.Sprintf("%s does not wait for %s", name, other)
			case explicit[other] && !want[other]:
				return fmt.Sprintf("%s waits for %s", name, other)
			}
		}
	}
	return ""
}

func isLeaf(node *graph.Node) bool {
	return node.Kind != graph.Group && node.Kind != graph.Module && node.Kind != graph.Join
}

// heatEdges returns what each address waits for directly. A container has a start,
// which its members wait for, and itself waits for its members.
func heatEdges(resources value.Value) map[string][]string {
	edges := map[string][]string{}
	for name, entry := range resources.All() {
		start := "start of " + name
		edges[name] = append(edges[name], start)
		for _, other := range slices.Concat(entry.Get("depends_on").Items(), entry.Get("implicit_depends_on").Items()) {
			edges[start] = append(edges[start], other.Text())
		}
		for _, member := range entry.Get("members").Items() {
			edges[name] = append(edges[name], member.Text())
			edges["start of "+member.Text()] = append(edges["start of "+member.Text()], start)
		}
	}
	return edges
}

func reach(from string, edges map[string][]string, found set) {
	for _, next := range edges[from] {
		if !found[next] {
			found[next] = true
			reach(next, edges, found)
		}
	}
}

func walk(from *graph.Node, implicit bool, seen map[*graph.Node]bool, found set) {
	for _, edge := range from.Deps {
		if !seen[edge.To] && (implicit || !edge.Implicit) {
			seen[edge.To], found[address(edge.To)] = true, true
			walk(edge.To, implicit, seen, found)
		}
	}
}
