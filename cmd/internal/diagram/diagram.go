// Package diagram draws what in a stack waits for what, as DOT, Mermaid or HTML.
//
// The members of a group share one box, and an arrow is left out where others
// imply it. No value of a property is drawn, so a diagram holds no secret.
package diagram

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
)

const (
	// readable is the most boxes for which modules are opened.
	readable = 300
	// MaxBoxes is the most that are drawn.
	MaxBoxes = 2000
)

// Diagram is a stack, folded for the eye.
type Diagram struct {
	Title string
	// Boxes are in an order in which they could be built.
	Boxes  []Box
	Arrows []Arrow
	// Critical lists the boxes of the chain that is expected to take longest.
	Critical []int
}

// Box is one declaration.
type Box struct {
	// Name is an address with [*] for the key of any member.
	Name, Type string
	// Count is how many resources or modules it stands for.
	Count    int
	Critical bool
}

// Arrow says that the box To waits for the box From. It points to an earlier box
// only between groups whose members wait for each other's.
type Arrow struct {
	From, To int
	Critical bool
}

// New folds a graph.
func New(title string, g *graph.Graph) (*Diagram, error) {
	f := fold(g, 0)
	for depth := 1; f.hidesMore; depth++ {
		opened := fold(g, depth)
		if len(opened.boxes) > readable {
			break
		}
		f = opened
	}
	if len(f.boxes) > MaxBoxes {
		return nil, fmt.Errorf("the template declares %d resources, and a diagram holds at most %d; gather them in groups or modules, or read depends_on in the output of stackc render",
			len(f.boxes), MaxBoxes)
	}
	d := &Diagram{Title: title, Boxes: f.boxes}
	for _, n := range criticalPath(g) {
		if box := f.boxOf[n.Index]; box != none && !d.Boxes[box].Critical {
			d.Boxes[box].Critical, d.Critical = true, append(d.Critical, box)
		}
	}
	d.connect(f.awaited(g))
	return d, nil
}

// connect adds the arrows of the critical path, and those that no others imply.
func (d *Diagram) connect(awaited []big.Int) {
	before := map[int]int{}
	for i := 1; i < len(d.Critical); i++ {
		before[d.Critical[i]] = d.Critical[i-1]
	}
	// implied holds, for each box, all the earlier ones that lead to it.
	implied := make([]big.Int, len(d.Boxes))
	for to := range d.Boxes {
		first := len(d.Arrows)
		for from := awaited[to].BitLen() - 1; from >= 0; from-- {
			previous, onPath := before[to]
			critical := onPath && previous == from
			if from == to || awaited[to].Bit(from) == 0 || implied[to].Bit(from) == 1 && !critical {
				continue
			}
			d.Arrows = append(d.Arrows, Arrow{from, to, critical})
			if from < to {
				implied[to].Or(&implied[to], &implied[from]).SetBit(&implied[to], from, 1)
			}
		}
		slices.Reverse(d.Arrows[first:])
	}
}

// title is the first line of a box.
func (b Box) title() string {
	if b.Count == 1 && !strings.Contains(b.Name, anyKey) {
		return b.Name
	}
	return fmt.Sprintf("%s ×%d", strings.TrimSuffix(b.Name, anyKey), b.Count)
}
