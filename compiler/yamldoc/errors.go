package yamldoc

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// cause puts a complaint of the YAML library in the author's terms.
type cause struct {
	complaint, message, hint string
	// atOpening blames the start of what was being read, not the place where reading stopped.
	atOpening bool
}

const (
	quoteIt  = "put the value in quotes"
	lineItUp = "line it up with the entries that it belongs with"
)

var causes = [...]cause{
	{"expected ',' or ']'", "this [ is not closed, or a comma is missing in it", "add the ] or the comma, and quote any item that holds : { or [", true},
	{"expected ',' or '}'", "this { is not closed, or a comma is missing in it", "add the } or the comma, and quote any value that holds : { or [", true},
	{"unexpected end of stream", "this quote is never closed", "add the closing quote", true},
	{"unexpected document indicator", "this quote is never closed", "add the closing quote", true},
	{"could not find expected ':'", "this line is not a key with a value", "write key: value, or indent the line if it continues the one above", true},
	{"expected key", "this does not line up with the keys above it, or follows a value that has ended", lineItUp, false},
	{"expected '-' indicator", "this does not line up with the list items above it", lineItUp, false},
	{"expected <document start>", "this is indented less than the first key of the file", lineItUp, false},
	{"mapping values are not allowed", "a key cannot start here", "check the indentation of this line and the one above; if the colon is part of a value, " + quoteIt, false},
	{"sequence entries are not allowed", "a list item cannot start here", "start it on a line of its own; if the dash is text, " + quoteIt, false},
	{"cannot start any token", "a value without quotes cannot start with this character", quoteIt, false},
	{"expected node content", "a value is missing here", "add it, or close the bracket that is open", false},
	{"escape", "this backslash starts no escape that YAML knows", `write \\, or use single quotes`, false},
	{"hexadecimal", "this backslash starts no escape that YAML knows", `write \\, or use single quotes`, false},
	{"unknown anchor", "this alias names no anchor above it", "define the anchor with & first; if the * is text, " + quoteIt, false},
	{"alphabetic or numeric", "& and * must be followed by the name of an anchor", "if this is text, " + quoteIt, false},
	{"comment or line break", "the text of a block must start on the line after its | or >", "move it there; if the sign is text, " + quoteIt, false},
	{"control characters", "the file has a control character in it", "remove it, or write it as an escape in double quotes", false},
}

func (r *reader) syntaxError(err error) *diag.Diagnostic {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		failure = &yaml.LoadError{Message: err.Error()}
	}
	at := r.place(failure.Mark)
	line := r.file.LineRange(r.file.Line(int(at.Start)))
	indent := strings.TrimSuffix(line.Text(), strings.TrimLeft(line.Text(), " \t"))
	if strings.Contains(failure.Message, "depth") {
		return diag.Errorf(diag.Limit, at, "lists and maps nest deeper than the limit of %d levels", maxDepth)
	}
	if d := r.pastedText(line); d != nil {
		return d
	}
	if opened := r.openBracket(line, failure); opened != nil {
		failure = opened
	}
	for _, c := range causes {
		if !strings.Contains(failure.Message, c.complaint) || strings.Contains(indent, "\t") && !c.atOpening {
			continue
		}
		if c.atOpening && failure.ContextMark.Line > 0 {
			return diag.Errorf(diag.Syntax, r.place(failure.ContextMark), "%s", c.message).
				WithHint("%s", c.hint).WithRelated(at, "reading stopped here")
		}
		return diag.Errorf(diag.Syntax, at, "%s", c.message).WithHint("%s", c.hint)
	}
	if tab := strings.IndexByte(indent, '\t'); tab >= 0 {
		at = r.file.Range(int(line.Start)+tab, int(line.Start)+tab+1)
		return diag.Errorf(diag.Syntax, at, "this line is indented with a tab").WithHint("YAML indents with spaces only")
	}
	return diag.Errorf(diag.Syntax, at, "this is not valid YAML").WithHint("if it is text, %s", quoteIt)
}

// openBracket returns the complaint about a bracket that is still open where reading
// stopped, if that line is written as if none were. The library reads ahead, and so
// stumbles on such a line before it misses the bracket.
func (r *reader) openBracket(line source.Range, failure *yaml.LoadError) *yaml.LoadError {
	_, _, err := (&reader{added: map[int][]int{}}).load(r.file.Text[:line.Start])
	opened, ok := errors.AsType[*yaml.LoadError](err)
	if !ok || !strings.Contains(opened.Message, "expected ','") || strings.Contains(failure.Message, "expected ','") {
		return nil
	}
	indent := func(line source.Range) int { return len(line.Text()) - len(strings.TrimLeft(line.Text(), " ")) }
	if strings.Contains(failure.Message, "are not allowed") || indent(line) <= indent(r.file.LineRange(opened.ContextMark.Line)) {
		return opened
	}
	return nil
}

const noBreakSpace = "\u00a0"

// pastedText looks, on the line where reading stopped and the one above, for what
// comes with text that is copied from a page.
func (r *reader) pastedText(line source.Range) *diag.Diagnostic {
	if strings.HasPrefix(strings.TrimSpace(line.Text()), "```") {
		return diag.Errorf(diag.Syntax, line, "this is the fence of a Markdown code block").WithHint("remove both lines of backticks")
	}
	near := r.file.LineRange(r.file.Line(int(line.Start)) - 1).To(line)
	for _, lead := range []string{":", "-", "\n", "  "} {
		if i := strings.Index(near.Text(), lead+noBreakSpace); i >= 0 {
			start := int(near.Start) + i + len(lead)
			return diag.Errorf(diag.Syntax, r.file.Range(start, start+len(noBreakSpace)), "this is a no-break space, which YAML takes for text").
				WithHint("retype the spaces on this line; text copied from a web page often has these")
		}
	}
	return nil
}

func (r *reader) place(mark yaml.Mark) source.Range {
	start := (&cursor{text: r.file.Text, line: 1, column: 1}).seek(mark.Line, r.column(mark.Line, mark.Column))
	return r.file.Range(start, start)
}
