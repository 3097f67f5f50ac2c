// Package render writes a graph as JSON: what a deploy would send, as far as
// that is known offline.
package render

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
)

// groupType is Heat's name for a group.
const groupType = "OS::Heat::ResourceGroup"

// JSON returns the resources by address, and the outputs.
func JSON(g *graph.Graph, showSecrets bool) []byte {
	nodes := slices.DeleteFunc(slices.Clone(g.Nodes), func(node *graph.Node) bool { return node.Kind == graph.Join })
	slices.SortFunc(nodes, byAddress)
	resources := make([]value.Entry, len(nodes))
	for i, node := range nodes {
		resources[i] = value.Entry{Key: node.Address.String(), Value: describe(node)}
	}
	outputs := make([]value.Entry, len(g.Outputs))
	for i, output := range g.Outputs {
		outputs[i] = value.Entry{Key: output.Name, Value: output.Value}
	}
	document := value.Map(
		value.Entry{Key: "resources", Value: value.Map(resources...)},
		value.Entry{Key: "outputs", Value: value.Map(outputs...)},
	)
	if !showSecrets {
		document = document.Masked()
	}
	var out bytes.Buffer
	_ = json.Indent(&out, document.JSON(), "", "  ") // what Value.JSON writes is valid
	return append(out.Bytes(), '\n')
}

func byAddress(a, b *graph.Node) int { return a.Address.Compare(b.Address) }

func describe(node *graph.Node) value.Value {
	typeName := node.TypeName
	if node.Kind == graph.Group {
		typeName = groupType
	}
	entries := []value.Entry{
		{Key: "type", Value: value.String(typeName)},
		{Key: "properties", Value: node.Written},
		{Key: "depends_on", Value: addresses(node.WaitsFor())},
	}
	add := func(present bool, key string, v value.Value) {
		if present {
			entries = append(entries, value.Entry{Key: key, Value: v})
		}
	}
	settings := node.Settings
	add(node.Kind == graph.Group || node.Kind == graph.Module, "members", addresses(node.Members))
	add(node.Kind == graph.Lookup, "lookup", value.Bool(true))
	add(settings.ExternalID != "", "external_id", value.String(settings.ExternalID))
	add(settings.Retain, "deletion_policy", value.String("Retain"))
	add(!settings.Metadata.IsNull(), "metadata", settings.Metadata)
	return value.Map(entries...)
}

func addresses(nodes []*graph.Node) value.Value {
	texts := make([]string, len(nodes))
	for i, node := range slices.SortedFunc(slices.Values(nodes), byAddress) {
		texts[i] = node.Address.String()
	}
	return value.Strings(texts)
}
