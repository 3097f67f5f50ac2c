package diagram

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/stdlib"
)

const part = `
param network: string {}
resource port: OS::Neutron::Port { network = param.network }
resource server: OS::Nova::Server { flavor = "f", image = "i", networks = [{ port = port.id }] }
`

func compile(t *testing.T, text string) *graph.Graph {
	t.Helper()
	env := stdlib.Env()
	env.ReadFile = func(path string) ([]byte, error) {
		return []byte(map[string]string{"top.kdsl": text, "part.kdsl": part}[path]), nil
	}
	g, problems := compiler.Compile(env, "top.kdsl", nil, compiler.Options{Mode: compiler.Render})
	if g == nil {
		t.Fatal(problems)
	}
	return g
}

func draw(t *testing.T, text string) *Diagram {
	t.Helper()
	d, err := New("top", compile(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func numbered(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format+"\n", i)
	}
	return all.String()
}

func TestArrows(t *testing.T) {
	const net = "resource net: OS::Neutron::Net {}\n"
	for name, test := range map[string]struct{ text, want string }{
		"what others imply is left out": {net + `
			resource b: OS::Neutron::Net { name = net.id }
			resource c: OS::Neutron::Net { name = net.id, @depends_on = [b] }`, "b => c, net => b"},
		"a group of modules is opened and folded": {net + `
			group web: "part.kdsl" { @count = 30, network = net.id }
			resource last: OS::Neutron::Net { @depends_on = [web] }`,
			"net => web[*].port ×30, web[*].port ×30 => web[*].server ×30, web[*].server ×30 => last"},
		"two servers outlast four networks": {net + `
			resource b: OS::Neutron::Net { name = net.id }
			resource c: OS::Neutron::Net { name = b.id }
			resource one: OS::Nova::Server { flavor = "f", image = "i", networks = [{ network = "n" }] }
			resource two: OS::Nova::Server { flavor = "f", image = "i", networks = [{ network = c.id }], name = one.id }`,
			"b -> c, c -> two, net -> b, one => two"},
		"groups may wait for each other": {`
			group a: OS::Neutron::Net { @count = 4, name = index == 0 ? "a" : b[index - 1].id }
			group b: OS::Neutron::Net { @count = 4, name = a[index].id }`, "a ×4 => b ×4, b ×4 -> a ×4"},
	} {
		t.Run(name, func(t *testing.T) {
			d := draw(t, test.text)
			var got []string
			for _, arrow := range d.Arrows {
				got = append(got, d.Boxes[arrow.From].title()+map[bool]string{true: " => ", false: " -> "}[arrow.Critical]+d.Boxes[arrow.To].title())
			}
			if slices.Sort(got); strings.Join(got, ", ") != test.want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), test.want)
			}
			d.html()
		})
	}
}

func TestModulesStayClosedWhereThereWouldBeTooMuch(t *testing.T) {
	for modules, want := range map[int]int{readable / 2: readable, readable/2 + 1: readable/2 + 1} {
		if d := draw(t, numbered(modules, `resource m%d: "part.kdsl" { network = "n" }`)); len(d.Boxes) != want {
			t.Errorf("%d modules gave %d boxes, not %d", modules, len(d.Boxes), want)
		}
	}
	if _, err := New("top", compile(t, numbered(MaxBoxes+1, "resource r%d: OS::Neutron::Net {}"))); err == nil {
		t.Error("too many boxes were drawn")
	}
}

func TestNothingOverlaps(t *testing.T) {
	d := draw(t, "resource net: OS::Neutron::Net {}\n"+numbered(66, `
		resource m%d: "part.kdsl" { network = net.id }
		resource ip%[1]d: OS::Neutron::Net { @depends_on = [m%[1]d, far] }`)+"resource far: OS::Neutron::Net {}\n"+
		"resource near: OS::Neutron::Net { name = far.id }")
	l := d.layout()
	for _, c := range l.columns {
		for i, s := range c.slots {
			if i > 0 && math.Round(s.y-c.slots[i-1].y-(s.height+c.slots[i-1].height)/2) < laneGap {
				t.Errorf("two slots of column %d overlap", s.column)
			}
			if s.y-s.height/2 < -0.5 || s.y+s.height/2 > l.height+0.5 {
				t.Errorf("a slot at %.0f is off a page of %.0f", s.y, l.height)
			}
		}
	}
	for _, route := range l.routes {
		for i, s := range route {
			if s.column != route[0].column+i {
				t.Fatal("an arrow skips a column, and so may cross a box")
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "</text><script>a & \"b\" \\N {{path}} #35; `c` *d* fa:fa-x\n"
	d := &Diagram{Title: name, Boxes: []Box{{Name: name, Type: "A::B_c", Count: 1}}, Critical: []int{0}}
	if page := d.html(); strings.Count(page, "<script>") != 1 || strings.Count(page, "Critical path") != 1 {
		t.Errorf("the name is markup in %s", page)
	}
	var texts []string
	for decoder := xml.NewDecoder(strings.NewReader(d.svg())); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
	if !slices.Contains(texts, name+": A::B_c") {
		t.Errorf("the picture lacks the name: %q", texts)
	}
	for format, want := range map[string]string{
		"dot":     "[label=\"</text><script>a &amp; \\\"b\\\" \\\\N {{path}} #35; `c` *d* fa:fa-x \\nA::B_c\"]",
		"mermaid": `["#60;/text#62;#60;script#62;a #38; #34;b#34; #92;N #123;#123;path#125;#125; #35;35#59; #96;c#96; #42;d#42; fa#58;fa-x <br>A::B_c"]`,
	} {
		if got := Formats[format](d); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s:\n%s", format, want, got)
		}
	}
}

func TestBoxesFitWideLetters(t *testing.T) {
	for name, letters := range map[string]float64{"abcd": 4, "éèêë": 4, "日本語x": 7, strings.Repeat("a", 100): maxLetters} {
		d := &Diagram{Boxes: []Box{{Name: name, Count: 1}}}
		if got := (d.layout().columns[0].width - 2*padding) / letterWidth; math.Round(got) != letters {
			t.Errorf("%s has room for %.1f letters, not %.0f", name, got, letters)
		}
	}
}
