package show

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/schema"
)

// pageWidth is where the reference wraps its prose.
const pageWidth = 80

// paragraph writes text wrapped, with every line indented.
func (c Console) paragraph(indent, text string) {
	line := indent
	for word := range strings.FieldsSeq(text) {
		if line != indent && len(line)+len(word) > pageWidth {
			c.Printf("%s\n", strings.TrimRight(line, " "))
			line = indent
		}
		line += word + " "
	}
	if line != indent {
		c.Printf("%s\n", strings.TrimRight(line, " "))
	}
}

// Index lists names under a heading, one to a line so that they can be searched.
func (c Console) Index(heading string, names []string) {
	c.Printf("%s\n  %s\n\n", c.paint(bold, heading), strings.Join(slices.Sorted(slices.Values(names)), "\n  "))
}

// Code explains a finding's code.
func (c Console) Code(entry diag.Entry) {
	c.Printf("%s\n", c.paint(bold, string(entry.Code)))
	c.paragraph("  ", entry.Meaning)
	c.Printf("\n%s\n", c.paint(bold, "Why it matters"))
	c.paragraph("  ", entry.Why)
	c.Printf("\n%s\n", c.paint(bold, "What to do"))
	c.paragraph("  ", entry.Remedy)
}

// Function explains a function.
func (c Console) Function(f *function.Function) {
	c.Printf("%s\n", c.paint(bold, f.Signature()))
	c.paragraph("  ", f.Summary)
	for _, p := range f.Params {
		kinds := make([]string, len(p.Kinds))
		for i, kind := range p.Kinds {
			kinds[i] = kind.String()
		}
		if len(kinds) > 0 {
			c.Printf("  %s: %s\n", c.paint(cyan, p.Name), strings.Join(kinds, " or "))
		}
	}
}

// Type explains a resource type.
func (c Console) Type(t *schema.Type) {
	c.Printf("%s\n", c.paint(bold, t.Name))
	c.paragraph("  ", t.Summary)
	if t.Role == schema.CheckedOnly {
		c.paragraph("  ", "stackc can check and port this type, but not deploy it.")
	}
	if len(t.Properties) > 0 {
		c.Printf("\n%s\n", c.paint(bold, "Properties"))
		c.properties("  ", t.Properties, t.Role == schema.Deployed)
	}
	if len(t.Filters) > 0 {
		c.Printf("\n%s\n", c.paint(bold, "Filters of a lookup"))
		c.properties("  ", t.Filters, false)
	}
	c.Printf("\n%s\n", c.paint(bold, "Attributes"))
	for _, name := range t.AttributeNames() {
		attribute := t.Attribute(name)
		c.member("  ", name, attribute.Type, marks(map[string]bool{"secret": attribute.Secret}), attribute.Summary)
	}
}

func (c Console) member(indent, name string, dataType schema.DataType, marks []string, text string) {
	c.Printf("%s%s: %s\n", indent, c.paint(cyan, name), strings.Join(append([]string{cmp.Or(string(dataType), "any")}, marks...), ", "))
	c.paragraph(indent+"    ", text)
}

func marks(all map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(mark string) bool { return !all[mark] })
}

func (c Console) properties(indent string, properties schema.Properties, withChanges bool) {
	for _, name := range properties.Names() {
		p := properties[name]
		change := "on change: " + cmp.Or(string(p.Change), "replace")
		if p.Policy != nil {
			change = "on change: as " + p.Policy.Property + " says"
		}
		c.member(indent, name, p.Type, marks(map[string]bool{
			"required": p.Required, "secret": p.Secret, "not deployed": p.Unsent, change: withChanges && !p.Unsent,
		}), p.Describe(""))
		if p.Items != nil {
			p = p.Items
		}
		c.properties(indent+"    ", p.Fields, false)
	}
}
