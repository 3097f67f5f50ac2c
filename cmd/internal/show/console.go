// Package show writes diagnostics, plans and progress for people and for
// programs.
package show

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Console is a stream, with what it can display.
type Console struct {
	io.Writer
	// Size returns the columns and rows of a terminal, and is nil for anything else.
	Size   func() (width, height int)
	Colour bool
}

// NewConsole looks at what w is. Colour and redrawing are for terminals only.
func NewConsole(w io.Writer, getenv func(string) string) Console {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || getenv("TERM") == "dumb" || !enableEscapes(file) {
		return Console{Writer: w}
	}
	return Console{Writer: w, Colour: getenv("NO_COLOR") == "", Size: func() (int, int) {
		width, height, err := term.GetSize(int(file.Fd()))
		if err != nil || width == 0 {
			return 80, 24
		}
		return width, height
	}}
}

// Printf writes formatted text.
func (c Console) Printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

// style is the parameter of an ANSI colour sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (c Console) paint(s style, text string) string {
	if !c.Colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// printable replaces the characters by which text from a file or a cloud could
// take over the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Count returns n with its noun, as in "1 error" and "2 errors".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
