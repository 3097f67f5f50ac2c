package port

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// proseWidth is the width of the comments that port writes itself.
const proseWidth = 96

// slot is a place in the tree that can hold comments.
type slot struct {
	at     source.Range
	trivia *ast.Trivia
	// within is the bracket around it, or nil for a declaration.
	within *ast.Inside
	// decl is the declaration that it is or is in.
	decl ast.Decl
	// isLine is set if it has a line of its own in any layout.
	isLine    bool
	isSetting bool
}

// comment is a comment of the template, or prose that KDSL has no other place for.
type comment struct {
	at   source.Range
	text string
	// trails is set if it follows something on its line.
	trails bool
}

// attachComments hangs each comment on the node that stood nearest to it. It goes
// by position, after all rewriting, so that no rewrite can lose one.
func attachComments(file *ast.File, document *yamldoc.Document) {
	slots := findSlots(file)
	for _, c := range findComments(document) {
		next := sort.Search(len(slots), func(i int) bool { return slots[i].at.Start >= c.at.Start })
		if c.trails && attachTrailing(c, slots[:next]) || attachClosing(c, slots, next) {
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

// attachClosing keeps a comment that is indented under a declaration, but follows
// the last thing in it, inside that declaration's braces.
func attachClosing(c comment, slots []slot, next int) bool {
	if next == 0 {
		return false
	}
	decl := slots[next-1].decl
	body := bodyOf(decl)
	if body == nil || c.at.Start > decl.Range().End && !isIndentedUnder(c.at, decl.Range()) {
		return false
	}
	if next < len(slots) {
		// What is indented under a setting's key belongs to the properties above it.
		s := slots[next]
		if len(s.trivia.Before) > 0 || s.within != nil && (!s.isSetting || !isIndentedUnder(c.at, s.at)) {
			return false
		}
	}
	body.Closing = append(body.Closing, c.text)
	return true
}

// isIndentedUnder also counts the spaces after the #, for lines that were
// commented out at the margin and directly follow the declaration.
func isIndentedUnder(comment, decl source.Range) bool {
	_, column := comment.Position()
	_, declColumn := decl.Position()
	if column == 1 && lineOf(comment) == decl.File.Line(int(decl.End))+1 {
		column += len(comment.Text()) - len(strings.TrimLeft(comment.Text(), "# ")) - len("# ")
	}
	return column > declColumn
}

func lineOf(at source.Range) int { return at.File.Line(int(at.Start)) }

// isBlank reports whether the line above or below at is empty.
func isBlank(at source.Range, direction int) bool {
	return strings.TrimSpace(at.File.LineRange(lineOf(at)+direction).Text()) == ""
}

func findSlots(file *ast.File) []slot {
	var f slotFinder
	for _, f.decl = range file.Decls {
		switch decl := f.decl.(type) {
		case *ast.Attribute:
			f.add(slot{at: decl.At, trivia: &decl.Trivia, isLine: true})
		case *ast.Let:
			f.add(slot{at: decl.At, trivia: &decl.Trivia, isLine: true})
			f.expr(decl.Value)
		case *ast.Param:
			f.block(decl.At, &decl.Trivia, &decl.Body)
		case *ast.Resource:
			f.block(decl.At, &decl.Trivia, &decl.Body)
		case *ast.Output:
			f.block(decl.At, &decl.Trivia, &decl.Body)
		}
	}
	slices.SortStableFunc(f.slots, func(a, b slot) int { return cmp.Compare(a.at.Start, b.at.Start) })
	return f.slots
}

type slotFinder struct {
	slots []slot
	decl  ast.Decl
}

// add leaves out what an alias has brought in, whose comments stay at the anchor.
func (f *slotFinder) add(s slot) {
	if whole := f.decl.Range(); s.at.Start >= whole.Start && s.at.Start <= whole.End {
		s.decl = f.decl
		f.slots = append(f.slots, s)
	}
}

func (f *slotFinder) block(at source.Range, trivia *ast.Trivia, body *ast.Body) {
	f.add(slot{at: at, trivia: trivia, isLine: true})
	for _, item := range body.Items {
		switch item := item.(type) {
		case *ast.Attribute:
			f.add(slot{at: item.At, trivia: &item.Trivia, within: &body.Inside, isLine: true, isSetting: item.IsSetting})
			f.expr(item.Value)
		case *ast.Constraint:
			f.add(slot{at: item.At, trivia: &item.Trivia, within: &body.Inside, isLine: true})
			f.expr(item.Rule)
		}
	}
}

func (f *slotFinder) expr(e ast.Expr) {
	switch e := e.(type) {
	case *ast.String:
		return
	case *ast.List:
		for i := range e.Items {
			f.add(slot{at: e.Items[i].Value.Range(), trivia: &e.Items[i].Trivia, within: &e.Inside})
		}
	case *ast.Map:
		for i, entry := range e.Entries {
			at := entry.Key.Range()
			at.End = max(at.End, entry.Value.Range().End)
			f.add(slot{at: at, trivia: &e.Entries[i].Trivia, within: &e.Inside})
		}
	case *ast.Call:
		for i, arg := range e.Args {
			if s, ok := arg.Value.(*ast.String); ok && isBlock(s) {
				f.add(slot{at: s.At, trivia: &e.Args[i].Trivia, within: &e.Inside})
			}
		}
	}
	ast.EachChild(e, f.expr)
}

func findComments(document *yamldoc.Document) []comment {
	var comments []comment
	for _, at := range document.Comments() {
		before := at.File.Text[at.File.LineRange(lineOf(at)).Start:at.Start]
		comments = append(comments, comment{at, strings.TrimRight(at.Text(), " \t"), strings.Trim(before, " \t-") != ""})
	}
	addProse := func(at source.Range, prose string) {
		for _, line := range wrap(prose) {
			comments = append(comments, comment{at: at, text: line})
		}
	}
	root := document.Root
	if resources := cmp.Or(root.Get("resources"), root.Get("Resources")); resources != nil {
		for _, r := range resources.Fields {
			addProse(r.KeyAt, prose(r.Value.Get("description"))+prose(r.Value.Get("Description")))
		}
	}
	if groups := root.Get("parameter_groups"); groups != nil {
		for _, group := range groups.Items {
			addProse(group.At, describeGroup(group))
		}
	}
	slices.SortStableFunc(comments, func(a, b comment) int { return cmp.Compare(a.at.Start, b.at.Start) })
	return comments
}

func prose(n *yamldoc.Node) string {
	if n.IsNull() {
		return ""
	}
	return strings.TrimSpace(value.Str(n.Value()).Text())
}

func describeGroup(group *yamldoc.Node) string {
	heading := "Parameter group"
	if label := prose(group.Get("label")); label != "" {
		heading += ` "` + label + `"`
	}
	if description := prose(group.Get("description")); description != "" {
		heading += " (" + description + ")"
	}
	var names []string
	for _, name := range group.Get("parameters").Items {
		names = append(names, prose(name))
	}
	return heading + ": " + strings.Join(names, ", ")
}

// wrap turns prose into comment lines.
func wrap(prose string) []string {
	var lines []string
	for _, word := range strings.Fields(prose) {
		if len(lines) == 0 || len(lines[len(lines)-1])+len(word) >= proseWidth {
			lines = append(lines, "#")
		}
		lines[len(lines)-1] += " " + word
	}
	return lines
}
