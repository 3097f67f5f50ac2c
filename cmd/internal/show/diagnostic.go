package show

import (
	"errors"
	"strconv"
	"strings"

	"github.com/hashicorp/go-multierror"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// maxExcerpt is how many characters of a line are quoted.
const maxExcerpt = 120

// Error writes each of the errors that err holds.
func (c Console) Error(err error) {
	switch err := err.(type) { //nolint:errorlint // an error that wraps these has words of its own
	case *multierror.Error:
		for _, each := range err.Errors {
			c.Error(each)
		}
	case diag.List:
		c.Diagnostics(err)
	case *diag.Diagnostic:
		c.Diagnostics(diag.List{err})
	default:
		if list, ok := errors.AsType[diag.List](err); ok && strings.HasSuffix(err.Error(), list.Error()) {
			c.Printf("%s %s\n", c.paint(red, "error:"), printable(strings.TrimSuffix(err.Error(), list.Error())))
			c.Diagnostics(list)
			return
		}
		c.Printf("%s %s\n", c.paint(red, "error:"), printable(err.Error()))
	}
}

// Diagnostics writes each with its place in the form that editors follow, the
// source line, and what to do.
func (c Console) Diagnostics(diags diag.List) {
	for _, d := range diags {
		colour := red
		if d.Severity == diag.Warning {
			colour = yellow
		}
		c.Printf("%s%s %s %s\n", c.place(d.Range), c.paint(colour, d.Severity.String()+":"),
			printable(d.Message), c.paint(faint, "["+string(d.Code)+"]"))
		if !d.Private {
			c.excerpt(d.Range, colour)
		}
		for _, related := range d.Related {
			c.Printf("  %s%s %s\n", c.place(related.Range), c.paint(cyan, "note:"), printable(related.Message))
			if !d.Private {
				c.excerpt(related.Range, cyan)
			}
		}
		if d.Hint != "" {
			c.Printf("  %s %s\n", c.paint(green, "help:"), printable(d.Hint))
		}
	}
}

func (c Console) place(at source.Range) string {
	if !at.IsValid() {
		return ""
	}
	return c.paint(bold, printable(at.String())+":") + " "
}

// excerpt quotes the first line of at, with carets under it.
func (c Console) excerpt(at source.Range, colour style) {
	if !at.IsValid() || at.File.Private {
		return
	}
	number := at.File.Line(int(at.Start))
	line, text := at.File.LineRange(number), at.File.Text
	if cut := secretStart(at.File, number); cut < line.End {
		// From here on the line is a text of its own, which ends in a mask.
		text = text[line.Start:cut] + value.Mask
		at.Start, at.End = min(at.Start, cut)-line.Start, at.End-line.Start
		line.Start, line.End = 0, int32(len(text))
	}
	end := max(at.Start, min(at.End, line.End))
	// Only so much of a long line is looked at, however many errors are on it.
	clip := func(from, to int32) []rune {
		return []rune(printable(strings.ReplaceAll(strings.ToValidUTF8(text[from:to], ""), "\t", "    ")))
	}
	before := clip(max(line.Start, at.Start-2*maxExcerpt), at.Start)
	marked, after := clip(at.Start, min(end, at.Start+4*maxExcerpt)), clip(end, min(line.End, end+4*maxExcerpt))
	if len(before)+len(marked)+len(after) > maxExcerpt && len(before) > maxExcerpt/2 {
		before = append([]rune("..."), before[len(before)-maxExcerpt/2:]...)
	}
	shown := append(append(before[:len(before):len(before)], marked...), after...)
	if len(shown) > maxExcerpt {
		shown = append(shown[:maxExcerpt], []rune("...")...)
	}
	gutter := strings.Repeat(" ", len(strconv.Itoa(number)))
	carets := strings.Repeat("^", max(1, min(len(marked), maxExcerpt-len(before))))
	c.Printf("  %s %s\n", c.paint(faint, strconv.Itoa(number)+" |"), string(shown))
	c.Printf("  %s %s%s\n", c.paint(faint, gutter+" |"), strings.Repeat(" ", len(before)), c.paint(colour, carets))
}
