package secret

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// Beside returns old, which is masked as it was recorded, fit to be compared with
// current.Masked(). What has become secret since is masked in old too. Nothing
// else is, since a mask on one side of a diff and its text on the other is a leak.
func Beside(old, current value.Value) value.Value {
	if !current.HasSecret() {
		return old
	}
	c := comparison{shown: linesOf(current.Masked()), masked: map[string]string{}}
	recorded := linesOf(old)
	for v := range current.Walk() {
		if v.Kind() != value.StringKind && v.IsSecret() && !recorded[value.Mask] {
			c.fresh.Add(v)
		}
		for _, line := range secretLines(v) {
			if masked := line.Masked().Text(); !recorded[masked] {
				c.masked[line.Text()] = masked
				c.fresh.Add(line)
			}
		}
	}
	shown := textOf(current.Masked())
	for secret, forms := range c.fresh.forms {
		c.fresh.forms[secret] = slices.DeleteFunc(forms, func(f form) bool { return f.isIn(shown) })
	}
	return c.mask(old, current)
}

type comparison struct {
	// shown has the lines of the current value, masked.
	shown map[string]bool
	// masked has the form to show of each line that has a mask for the first time.
	masked map[string]string
	// fresh has the secrets of those lines, but for any that are shown elsewhere anyway.
	fresh Set
}

func (c *comparison) mask(old, current value.Value) value.Value {
	switch {
	case value.Equal(old, current):
		return current.Masked()
	case old.Kind() == value.StringKind:
		lines := strings.Split(old.Text(), "\n")
		for i, line := range lines {
			if masked, ok := c.masked[line]; ok && !c.shown[line] {
				lines[i] = masked
			}
		}
		return value.String(c.fresh.Scrub(strings.Join(lines, "\n")))
	case old.Kind() == value.MapKind && !slices.ContainsFunc(old.Keys(), c.fresh.repeatedBy):
		entries := old.Entries()
		for i, entry := range entries {
			entries[i].Value = c.mask(entry.Value, current.Get(entry.Key))
		}
		return value.Map(entries...)
	case old.Kind() == value.ListKind:
		return old.MapItems(func(item value.Value) value.Value { return c.mask(item, value.Null) })
	}
	return c.fresh.Mark(old).Masked()
}

// secretLines returns the lines of a string that hold a secret. No line ends inside one.
func secretLines(v value.Value) (lines []value.Value) {
	if !v.HasSecret() {
		return nil
	}
	var line []value.Span
	end := func() {
		if whole := value.Spans(line...); whole.HasSecret() {
			lines = append(lines, whole)
		}
		line = nil
	}
	for _, span := range v.Spans() {
		if span.Secret || span.Unknown {
			line = append(line, span)
			continue
		}
		for i, text := range strings.Split(span.Text, "\n") {
			if i > 0 {
				end()
			}
			line = append(line, value.Span{Text: text})
		}
	}
	end()
	return lines
}

// textOf returns every string in v, each on lines of its own.
func textOf(v value.Value) string {
	var text strings.Builder
	for part := range v.Walk() {
		text.WriteString(part.Text() + "\n")
	}
	return text.String()
}

func linesOf(v value.Value) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.SplitSeq(textOf(v), "\n") {
		lines[line] = true
	}
	return lines
}
