package port

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// proseWidth is the width of the prose that port lays out itself.
const proseWidth = 96

// comment is a comment of the template, or prose that KDSL has no other place for.
type comment struct {
	at   source.Range
	text string
	// trails is set if it follows something on its line.
	trails bool
}

// attachComments hangs each comment on the node that stood nearest to it. It goes
// by position, after all rewriting, so that no rewrite can lose one.
func attachComments(file *ast.File, document *yamldoc.Document, notes diag.List) {
	slots := findSlots(file)
	var last closingComment
	for _, c := range findComments(document) {
		next := sort.Search(len(slots), func(i int) bool { return slots[i].at.Start >= c.at.Start })
		if c.trails && attachTrailing(c, slots[:next]) || attachToHolder(c, slots, next) {
			continue
		}
		if bracket := cmp.Or(last.continuedBy(c), closingBracket(c, slots, next)); bracket != nil {
			bracket.Closing, bracket.Broken = append(bracket.Closing, c.text), true
			last = closingComment{c.at, bracket, slots[next-1].decl}
			continue
		}
		lines := []string{c.text}
		if !c.trails && isBlank(c.at, +1) {
			lines = append(lines, "")
		}
		if next == len(slots) {
			file.Closing = append(file.Closing, lines...)
			continue
		}
		s := slots[next]
		s.trivia.BlankBefore = s.trivia.BlankBefore || len(s.trivia.Before) == 0 && isBlank(c.at, -1)
		s.addBefore(lines...)
	}
	for i, s := range slots {
		if s.isLine && len(s.trivia.Before) == 0 && (i == 0 || lineOf(slots[i-1].at) < lineOf(s.at)) {
			s.trivia.BlankBefore = isBlank(s.at, -1)
		}
	}
	attachNotes(file, slots, notes)
}

// attachNotes says what has not been carried over, above the line that it was part of.
func attachNotes(file *ast.File, slots []slot, notes diag.List) {
	lines := slices.DeleteFunc(slices.Clone(slots), func(s slot) bool { return !s.isLine })
	said := map[string]bool{}
	for _, note := range notes.Sorted() {
		if said[note.Error()] {
			continue
		}
		said[note.Error()] = true
		heading := "TODO: "
		if note.Code == diag.NoEffect {
			heading = "Left out: "
		}
		line, _ := note.Range.Position()
		text := wrap("# ", fmt.Sprintf("%s%s (line %d of the Heat template).", heading, note.Message, line))
		next := sort.Search(len(lines), func(i int) bool { return lines[i].at.Start > note.Range.Start })
		if s := holderOf(note.Range, lines[:next]); s != nil {
			s.addBefore(text...)
		} else {
			file.Closing = append(file.Closing, text...)
		}
	}
}

// holderOf returns the innermost slot that a place is in, or nil.
func holderOf(at source.Range, earlier []slot) *slot {
	for i := len(earlier) - 1; i >= 0 && earlier[i].decl == earlier[len(earlier)-1].decl; i-- {
		if at.Start < earlier[i].at.End {
			return &earlier[i]
		}
	}
	return nil
}

func (s slot) addBefore(lines ...string) {
	s.trivia.Before = append(s.trivia.Before, lines...)
	s.breakBracket()
}

func (s slot) breakBracket() {
	if s.within != nil {
		s.within.Broken = true
	}
}

// attachTrailing gives a comment to the outermost slot that starts on its line,
// or to one that ends there.
func attachTrailing(c comment, earlier []slot) bool {
	if len(earlier) == 0 {
		return false
	}
	line, first := lineOf(c.at), len(earlier)-1
	for first > 0 && lineOf(earlier[first-1].at) == line {
		first--
	}
	s := earlier[first]
	switch body := bodyOf(s.decl); {
	case s.at.File.Line(int(s.at.End)) == line && s.trivia.After == "":
		s.trivia.After = c.text
		s.breakBracket()
	case lineOf(s.at) < line:
		return false
	case s.within == nil && body != nil:
		body.Opening = c.text
	default:
		s.addBefore(c.text)
	}
	return true
}

// attachToHolder places a comment in a part of the template that has no slot of its
// own: the line of a type, or the inside of a call that has become shorter.
func attachToHolder(c comment, slots []slot, next int) bool {
	s := holderOf(c.at, slots[:next])
	if s == nil || s.within == nil && bodyOf(s.decl) != nil {
		return next > 0 && attachToType(c, slots[next-1].decl)
	}
	if !c.trails && next < len(slots) && slots[next].at.Start < s.at.End {
		return false
	}
	s.addBefore(c.text)
	return true
}

func attachToType(c comment, decl ast.Decl) bool {
	var at source.Range
	switch decl := decl.(type) {
	case *ast.Resource:
		at = decl.Type.At
	case *ast.Param:
		at = decl.Type.At
	}
	if !c.trails || !at.IsValid() || lineOf(at) != lineOf(c.at) || bodyOf(decl).Opening != "" {
		return false
	}
	bodyOf(decl).Opening = c.text
	return true
}

// closingComment is a comment that has been put before a closing bracket.
type closingComment struct {
	at      source.Range
	bracket *ast.Inside
	decl    ast.Decl
}

// continuedBy gives the bracket if c is the next line of the same block of comments.
func (last closingComment) continuedBy(c comment) *ast.Inside {
	if last.bracket == nil || c.trails || lineOf(c.at) != lineOf(last.at)+1 || columnOf(c.at) != columnOf(last.at) {
		return nil
	}
	if columnOf(c.at) == 1 && c.text != "#" && textColumn(c.at) <= columnOf(last.decl.Range()) {
		return nil
	}
	return last.bracket
}

// closingBracket returns the list, the map or the declaration under which a comment
// is indented, if it follows the last thing in that.
func closingBracket(c comment, slots []slot, next int) *ast.Inside {
	if next == 0 || next < len(slots) && len(slots[next].trivia.Before) > 0 {
		return nil
	}
	decl := slots[next-1].decl
	if !c.trails && (next == len(slots) || columnOf(c.at) > indentOf(slots[next].at)) {
		if bracket := bracketInLineWith(c, slots[:next]); bracket != nil {
			return bracket
		}
	}
	body := bodyOf(decl)
	if body == nil || c.at.Start > decl.Range().End && !isIndentedUnder(c.at, decl.Range()) {
		return nil
	}
	// What is indented under a setting's key belongs to the properties above it.
	if next < len(slots) && slots[next].within != nil && (c.trails || !slots[next].isSetting || !isIndentedUnder(c.at, slots[next].at)) {
		return nil
	}
	return &body.Inside
}

// bracketInLineWith returns the list or the map whose last item is indented as c is.
func bracketInLineWith(c comment, earlier []slot) *ast.Inside {
	innermost := earlier[len(earlier)-1]
	for _, s := range slices.Backward(earlier) {
		switch {
		case s.isLine:
			return nil
		case s.at.End < innermost.at.Start:
		case s.isItem && indentOf(s.at) == columnOf(c.at) && strings.HasPrefix(strings.TrimSpace(s.at.File.LineRange(lineOf(s.at)).Text()), "- "),
			!s.isItem && columnOf(s.at) == columnOf(c.at):
			return s.within
		}
	}
	return nil
}

// isIndentedUnder also counts the spaces after the #, for lines that were
// commented out at the margin and directly follow the declaration.
func isIndentedUnder(comment, decl source.Range) bool {
	if columnOf(comment) == 1 && lineOf(comment) == decl.File.Line(int(decl.End))+1 {
		return textColumn(comment) > columnOf(decl)
	}
	return columnOf(comment) > columnOf(decl)
}

// textColumn returns where a line started before it was commented out at the margin.
func textColumn(comment source.Range) int {
	return 1 + len(comment.Text()) - len(strings.TrimLeft(comment.Text(), "# ")) - len("# ")
}

func columnOf(at source.Range) int {
	_, column := at.Position()
	return column
}

// indentOf returns the column at which the line of at starts.
func indentOf(at source.Range) int {
	line := at.File.LineRange(lineOf(at)).Text()
	return 1 + len(line) - len(strings.TrimLeft(line, " "))
}

func lineOf(at source.Range) int { return at.File.Line(int(at.Start)) }

// isBlank reports whether the line above or below at is empty.
func isBlank(at source.Range, direction int) bool {
	return strings.TrimSpace(at.File.LineRange(lineOf(at)+direction).Text()) == ""
}
