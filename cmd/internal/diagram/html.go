package diagram

import (
	_ "embed"
	"fmt"
	"html"
	"strings"
)

//go:embed page.html
var page string

func (d *Diagram) html() string {
	var path []string
	for _, box := range d.Critical {
		path = append(path, fmt.Sprintf(`<a href="#n%d">%s</a>`, box, html.EscapeString(d.Boxes[box].title())))
	}
	if len(path) == 0 {
		path = []string{"none, since the stack is empty"}
	}
	return strings.NewReplacer("{{title}}", html.EscapeString(d.Title), "{{path}}", strings.Join(path, " → "), "{{svg}}", d.svg()).Replace(page)
}

func (d *Diagram) svg() string {
	const margin = 4
	l := d.layout()
	var out strings.Builder
	fmt.Fprintf(&out, `<svg width="%.0f" height="%.0f" viewBox="-%d -%[3]d %.0[1]f %.0[2]f">`+"\n", l.width+2*margin, l.height+2*margin, margin)
	out.WriteString(`<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto-start-reverse">` +
		`<path d="M0 0L8 4L0 8z" fill="context-stroke"/></marker>` + "\n")
	// The critical arrows go last, to lie on top.
	for _, critical := range []bool{false, true} {
		for i, arrow := range d.Arrows {
			if arrow.Critical == critical {
				l.drawArrow(&out, arrow, l.routes[i])
			}
		}
	}
	for i, box := range d.Boxes {
		at := l.columns[l.boxes[i].column]
		fmt.Fprintf(&out, `<g id="n%d" class="%s" tabindex="0" transform="translate(%.0f %.0f)"><title>%s</title>`,
			i, class("box", box.Critical), at.x, l.boxes[i].y-boxHeight/2, html.EscapeString(box.Name+": "+box.Type))
		if box.Count > 1 {
			fmt.Fprintf(&out, `<rect x="3" y="3" width="%.0f" height="%.0f" rx="5"/>`, at.width, boxHeight)
		}
		fmt.Fprintf(&out, `<rect width="%.0f" height="%.0f" rx="5"/><text x="%.0f" y="17">%s</text><text class="type" x="%.0[3]f" y="32">%[5]s</text></g>`+"\n",
			at.width, boxHeight, padding, html.EscapeString(shortened(box.title())), html.EscapeString(shortened(box.Type)))
	}
	return out.String() + "</svg>"
}

func (l *layout) drawArrow(out *strings.Builder, arrow Arrow, route []*slot) {
	end := "end"
	if arrow.From > arrow.To {
		end = "start"
	}
	first := l.columns[route[0].column]
	fmt.Fprintf(out, `<path class="%s" data-from="n%d" data-to="n%d" marker-%s="url(#head)" d="M%.0f %.0f`,
		class("arrow", arrow.Critical), arrow.From, arrow.To, end, first.x+first.width, route[0].y)
	for i, s := range route[1:] {
		at := l.columns[s.column]
		fmt.Fprintf(out, "C%.0f %.0f %.0[1]f %.0[3]f %.0f %.0[3]f", at.x-columnGap/2, route[i].y, s.y, at.x)
		if s.height == 0 {
			fmt.Fprintf(out, "h%.0f", at.width)
		}
	}
	out.WriteString("\"/>\n")
}

func class(name string, critical bool) string {
	if critical {
		return name + " critical"
	}
	return name
}
