package diagram

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// Lengths are in pixels, for the page's monospaced font.
const (
	letterWidth, padding = 7.3, 10.0
	boxHeight, laneGap   = 40.0, 12.0
	columnGap            = 64.0
	// maxLetters is the most that a line of a box shows.
	maxLetters = 44
	// sweeps is how often the columns are put in order, forth and back in turn.
	sweeps = 9
	// kinship is how far a box is drawn towards the rest of its module.
	kinship = 0.98
)

// slot is a place in a column: a box, or a lane by which the arrows from one box pass through.
type slot struct {
	column int
	// y is of its middle.
	y, height   float64
	left, right []*slot
	// kin are the boxes of its module, if it is in one.
	kin []*slot
}

type column struct {
	x, width float64
	slots    []*slot
}

// layout places a diagram in columns, so that arrows run from left to right and pass between boxes.
type layout struct {
	columns []column
	boxes   []*slot
	// routes holds the slots that each arrow joins, from the left.
	routes        [][]*slot
	width, height float64
}

func (d *Diagram) layout() *layout {
	l := &layout{}
	for i, at := range d.columns() {
		l.boxes = append(l.boxes, l.add(at, boxHeight))
		letters := max(breadth(d.Boxes[i].title()), breadth(d.Boxes[i].Type))
		l.columns[at].width = max(l.columns[at].width, float64(letters)*letterWidth+2*padding)
	}
	modules := map[string][]*slot{}
	for i, box := range d.Boxes {
		if dot := strings.LastIndex(box.Name, "."); dot >= 0 {
			modules[box.Name[:dot]] = append(modules[box.Name[:dot]], l.boxes[i])
		}
	}
	for _, kin := range modules {
		for _, s := range kin {
			s.kin = kin
		}
	}
	lanes := map[*slot][]*slot{}
	for _, arrow := range d.Arrows {
		from, to := l.boxes[min(arrow.From, arrow.To)], l.boxes[max(arrow.From, arrow.To)]
		lane := lanes[from]
		if lane == nil {
			lane = []*slot{from}
		}
		for len(lane) < to.column-from.column {
			next := l.add(from.column+len(lane), 0)
			join(lane[len(lane)-1], next)
			lane = append(lane, next)
		}
		lanes[from], lane = lane, slices.Clip(lane[:to.column-from.column])
		join(lane[len(lane)-1], to)
		l.routes = append(l.routes, append(lane, to))
	}
	l.place()
	return l
}

// breadth is how many letters' room a line of a box takes. A Chinese or Japanese one takes two.
func breadth(line string) (letters int) {
	for _, r := range shortened(line) {
		letters++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			letters++
		}
	}
	return letters
}

// columns puts each box after all that it waits for. One that others wait for then moves up to the first of them.
func (d *Diagram) columns() []int {
	later := make([][]int, len(d.Boxes))
	for _, arrow := range d.Arrows {
		first := min(arrow.From, arrow.To)
		later[first] = append(later[first], max(arrow.From, arrow.To))
	}
	at := make([]int, len(d.Boxes))
	for box := range at {
		for _, next := range later[box] {
			at[next] = max(at[next], at[box]+1)
		}
	}
	for box, next := range slices.Backward(later) {
		if len(next) > 0 {
			at[box] = at[slices.MinFunc(next, func(a, b int) int { return at[a] - at[b] })] - 1
		}
	}
	return at
}

func (l *layout) add(at int, height float64) *slot {
	for len(l.columns) <= at {
		l.columns = append(l.columns, column{})
	}
	s := &slot{column: at, height: height}
	l.columns[at].slots = append(l.columns[at].slots, s)
	return s
}

func join(left, right *slot) {
	left.right, right.left = append(left.right, right), append(right.left, left)
}

func (l *layout) place() {
	for sweep := range sweeps {
		for i := range l.columns {
			if sweep%2 == 0 {
				l.columns[i].settle(func(s *slot) []*slot { return s.left }, func(s *slot) []*slot { return s.right })
			} else {
				l.columns[len(l.columns)-1-i].settle(func(s *slot) []*slot { return s.right }, func(s *slot) []*slot { return s.left })
			}
		}
	}
	var top, bottom float64
	for i := range l.columns {
		c := &l.columns[i]
		c.x, l.width = l.width, l.width+c.width+columnGap
		top, bottom = min(top, c.slots[0].y), max(bottom, c.slots[len(c.slots)-1].y)
	}
	for _, c := range l.columns {
		for _, s := range c.slots {
			s.y += boxHeight/2 - top
		}
	}
	l.width, l.height = max(l.width-columnGap, 0), bottom-top+boxHeight
}

// settle moves each slot as near to the mean of its neighbours on one side, or
// else on the other, as the rest of the column allows.
func (c *column) settle(side, otherSide func(*slot) []*slot) {
	for _, s := range c.slots {
		neighbours := side(s)
		if len(neighbours) == 0 {
			neighbours = otherSide(s)
		}
		if len(neighbours) > 0 {
			s.y = middle(neighbours)
		}
	}
	pulled := make([]float64, len(c.slots))
	for i, s := range c.slots {
		if pulled[i] = s.y; s.kin != nil {
			pulled[i] += kinship * (middle(s.kin) - s.y)
		}
	}
	for i, s := range c.slots {
		s.y = pulled[i]
	}
	slices.SortStableFunc(c.slots, func(a, b *slot) int { return cmp.Compare(a.y, b.y) })
	c.spread()
}

func middle(slots []*slot) (y float64) {
	for _, s := range slots {
		y += s.y / float64(len(slots))
	}
	return y
}

// spread makes a pile of the slots that would overlap, which lies where they want to on average.
func (c *column) spread() {
	type pile struct {
		slots       []*slot
		top, height float64
	}
	var piles []pile
	for i, s := range c.slots {
		p := pile{c.slots[i : i+1], s.y - s.height/2, s.height + laneGap}
		for len(piles) > 0 && piles[len(piles)-1].top+piles[len(piles)-1].height > p.top {
			above := piles[len(piles)-1]
			a, b := float64(len(above.slots)), float64(len(p.slots))
			p = pile{above.slots[:len(above.slots)+len(p.slots)], (a*above.top + b*(p.top-above.height)) / (a + b), above.height + p.height}
			piles = piles[:len(piles)-1]
		}
		piles = append(piles, p)
	}
	for _, p := range piles {
		for _, s := range p.slots {
			s.y, p.top = p.top+s.height/2, p.top+s.height+laneGap
		}
	}
}

// shortened keeps the end of a long name, which is what tells it from its neighbours.
func shortened(text string) string {
	if runes := []rune(text); len(runes) > maxLetters {
		text = "…" + string(runes[len(runes)-maxLetters+1:])
	}
	return text
}
