package diagram

import (
	"fmt"
	"strings"
	"unicode"
)

// Formats holds the ways to write a diagram, by name.
var Formats = map[string]func(*Diagram) string{"dot": (*Diagram).dot, "mermaid": (*Diagram).mermaid, "html": (*Diagram).html}

const criticalColour = "#c2410c"

func (d *Diagram) dot() string {
	var out strings.Builder
	critical := fmt.Sprintf(`color="%s", penwidth=2.5`, criticalColour)
	fmt.Fprintf(&out, "digraph \"%s\" {\n  rankdir=LR\n  node [shape=box, style=rounded, fontname=\"sans-serif\"]\n", forDOT(d.Title))
	for i, box := range d.Boxes {
		fmt.Fprintf(&out, `  n%d [label="%s\n%s"`, i, forDOT(box.title()), forDOT(box.Type))
		if box.Critical {
			out.WriteString(", " + critical)
		}
		out.WriteString("]\n")
	}
	for _, arrow := range d.Arrows {
		fmt.Fprintf(&out, "  n%d -> n%d", arrow.From, arrow.To)
		if arrow.Critical {
			out.WriteString(" [" + critical + "]")
		}
		out.WriteString("\n")
	}
	return out.String() + "}\n"
}

// forDOT escapes the content of a label, in which Graphviz also reads HTML's entities.
func forDOT(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(oneLine(text))
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func (d *Diagram) mermaid() string {
	var out strings.Builder
	fmt.Fprintf(&out, "flowchart LR\n  classDef critical stroke:%s,stroke-width:3px\n", criticalColour)
	for i, box := range d.Boxes {
		fmt.Fprintf(&out, `  n%d["%s<br>%s"]`, i, forMermaid(box.title()), forMermaid(box.Type))
		if box.Critical {
			out.WriteString(":::critical")
		}
		out.WriteString("\n")
	}
	for _, arrow := range d.Arrows {
		line := "-->"
		if arrow.Critical {
			line = "==>"
		}
		fmt.Fprintf(&out, "  n%d %s n%d\n", arrow.From, line, arrow.To)
	}
	return out.String()
}

// forMermaid spells by number whatever Mermaid could read as its own syntax, as Markdown or as HTML.
func forMermaid(text string) string {
	var out strings.Builder
	runes := []rune(oneLine(text))
	for i, r := range runes {
		inWord := r == '_' && i > 0 && i < len(runes)-1 && unicode.IsLetter(runes[i-1]) && unicode.IsLetter(runes[i+1])
		// A lone colon can name an icon.
		inType := r == ':' && (i > 0 && runes[i-1] == ':' || i < len(runes)-1 && runes[i+1] == ':')
		if unicode.IsLetter(r) || unicode.IsDigit(r) || i > 0 && strings.ContainsRune(" ./-×", r) || inWord || inType {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
