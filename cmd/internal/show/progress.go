package show

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/apply"
)

const (
	redrawEvery = 100 * time.Millisecond
	// remindEvery is how often plain output says what is still under way, since
	// CI systems end a job that stays silent.
	remindEvery = 30 * time.Second
)

// Progress shows the events of a run. On a terminal, what is under way and what
// is waiting stand in a block at the bottom, which is redrawn. Elsewhere each
// event is a line. It is safe for concurrent use.
type Progress struct {
	console Console
	start   time.Time
	stop    chan struct{}
	ticking sync.WaitGroup

	mu sync.Mutex
	// running and waiting hold the latest event of each operation, by its index.
	running, waiting map[int]apply.Event
	ended            map[apply.EventKind]int
	finished         map[graph.Address]bool
	// lines are not yet written, and drawn is the height of the block on screen.
	lines []string
	drawn int
	// skips has the lines that have told of a skip.
	skips map[string]bool
}

// StartProgress shows progress on c until Close.
func StartProgress(c Console) *Progress {
	p := &Progress{
		console: c, start: time.Now(), stop: make(chan struct{}),
		running: map[int]apply.Event{}, waiting: map[int]apply.Event{}, ended: map[apply.EventKind]int{},
		finished: map[graph.Address]bool{}, skips: map[string]bool{},
	}
	interval, tick := redrawEvery, p.redraw
	if c.Size == nil {
		interval, tick = remindEvery, p.remind
	}
	p.ticking.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				tick()
			case <-p.stop:
				return
			}
		}
	})
	return p
}

// Close removes the block, and returns how many operations ended in each way.
func (p *Progress) Close() map[apply.EventKind]int {
	close(p.stop)
	p.ticking.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.draw(nil)
	return p.ended
}

// Note shows a line that is not an event.
func (p *Progress) Note(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(p.console.paint(yellow, text))
}

// Event shows e.
func (p *Progress) Event(e apply.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.waiting, e.Operation)
	switch e.Kind {
	case apply.Waiting:
		p.waiting[e.Operation] = e
	case apply.Progress:
		p.running[e.Operation] = e
	case apply.Started:
		if p.running[e.Operation] = e; p.console.Size == nil {
			p.print(printable(e.Address.String()) + ": " + wordsFor(e.Action).doing)
		}
	default:
		delete(p.running, e.Operation)
		p.ended[e.Kind]++
		p.finished[e.Address] = true
		// Both halves of a replacement are skipped in the same words.
		line := printable(e.Address.String()) + ": " + p.outcome(e)
		if !p.skips[line] {
			p.print(line)
		}
		if e.Kind == apply.Skipped {
			p.skips[line] = true
		}
	}
}

func (p *Progress) outcome(e apply.Event) string {
	c, w := p.console, wordsFor(e.Action)
	switch {
	case e.Kind == apply.Failed:
		return c.paint(red, "failed") + " after " + Duration(e.Elapsed) + ": " + printable(e.Detail)
	case e.Kind == apply.Skipped && e.Elapsed > 0:
		return c.paint(yellow, "left "+w.doing) + ": " + printable(e.Detail)
	case e.Kind == apply.Skipped && slices.Contains(e.On, e.Address):
		return c.paint(yellow, "the old one is kept") + ", since its replacement failed"
	case e.Kind == apply.Skipped:
		return c.paint(yellow, "skipped") + ": " + printable(e.Detail)
	case e.ID == "" || e.ID == value.Mask:
		return c.paint(green, w.done) + " in " + Duration(e.Elapsed)
	}
	return c.paint(green, w.done) + " in " + Duration(e.Elapsed) + " " + c.paint(faint, "("+printable(e.ID)+")")
}

func (p *Progress) print(line string) {
	if p.lines = append(p.lines, line); p.console.Size == nil {
		p.draw(nil)
	}
}

// draw writes the pending lines, and block in place of the last one.
func (p *Progress) draw(block []string) {
	var text strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&text, "\r\x1b[%dA\x1b[J", p.drawn)
	}
	for _, line := range slices.Concat(p.lines, block) {
		text.WriteString(line + "\n")
	}
	if p.lines, p.drawn = nil, len(block); text.Len() > 0 {
		p.console.Printf("%s", text.String())
	}
}

func (p *Progress) remind() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if running := inOrder(p.running); len(running) > 0 {
		p.print(p.tally() + "; the longest is " + printable(describeRunning(running[0])))
	}
}

func (p *Progress) tally() string {
	text := fmt.Sprintf("%d done, %d under way, %d waiting", p.ended[apply.Done], len(p.running), len(p.waiting))
	if failed := p.ended[apply.Failed]; failed > 0 {
		text += fmt.Sprintf(", %d failed", failed)
	}
	return text + " after " + Duration(time.Since(p.start))
}

func (p *Progress) redraw() {
	const mostRows = 16
	p.mu.Lock()
	defer p.mu.Unlock()
	width, height := p.console.Size()
	// The block must fit, with room to spare, for the cursor to find its top again.
	rows := max(2, min(mostRows, height/2))
	running := section(inOrder(p.running), rows-min(len(p.waiting), rows/3), describeRunning)
	waiting := section(inOrder(p.waiting), rows-len(running), p.describeWaiting)
	var block []string
	add := func(s style, lines ...string) {
		for _, line := range lines {
			block = append(block, p.console.paint(s, clip(printable(line), width-1)))
		}
	}
	add(cyan, running...)
	add(faint, waiting...)
	add(bold, p.tally())
	p.draw(block)
}

// inOrder returns events with those that started first in front.
func inOrder(events map[int]apply.Event) []apply.Event {
	return slices.SortedFunc(maps.Values(events), func(a, b apply.Event) int {
		if order := startOf(a).Compare(startOf(b)); order != 0 && a.Kind != apply.Waiting {
			return order
		}
		return a.Operation - b.Operation
	})
}

func startOf(e apply.Event) time.Time { return e.Time.Add(-e.Elapsed).Truncate(redrawEvery) }

// section describes as many events as fit in rows.
func section(events []apply.Event, rows int, describe func(apply.Event) string) []string {
	var lines []string
	for i, e := range events {
		if left := len(events) - i; i >= rows-1 && left > 1 {
			return append(lines, fmt.Sprintf("  and %d more", left))
		}
		lines = append(lines, "  "+describe(e))
	}
	return lines
}

func describeRunning(e apply.Event) string {
	text := fmt.Sprintf("%s: %s for %s", e.Address, wordsFor(e.Action).doing, Duration(e.Elapsed+time.Since(e.Time)))
	if e.Detail != "" {
		text += " (" + e.Detail + ")"
	}
	return text
}

func (p *Progress) describeWaiting(e apply.Event) string {
	var names []string
	for _, address := range e.On {
		if !p.finished[address] {
			names = append(names, address.String())
		}
	}
	if names == nil {
		return e.Address.String() + ": waiting"
	}
	return e.Address.String() + ": waiting for " + strings.Join(names, ", ")
}

// clip makes text one line of at most width characters.
func clip(text string, width int) string {
	runes := []rune(strings.NewReplacer("\n", " ", "\t", " ").Replace(text))
	if len(runes) <= width {
		return string(runes)
	}
	return string(runes[:max(0, width-1)]) + "…"
}

// Duration returns d as precisely as a person cares for.
func Duration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// JSONLine writes v on one line.
func (c Console) JSONLine(v any) {
	_ = json.NewEncoder(c).Encode(v) // only a failed write can fail, and it has nowhere to be reported
}
