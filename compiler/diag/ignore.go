package diag

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/source"
)

// ignoreMarker starts a comment that silences warnings. Such comments are found
// in the text and not in a tree, so that they work alike in KDSL, in YAML and in
// the scripts and units inside them.
const ignoreMarker = "stackc:ignore"

// ignoreComment is one such comment.
type ignoreComment struct {
	marker source.Range
	codes  []source.Range
	// alone is set if nothing else is on its line, so that it is for the line below.
	alone bool
}

// ignoreComments returns the comments of a file by line.
func ignoreComments(file *source.File) map[int]ignoreComment {
	comments := map[int]ignoreComment{}
	for from := 0; ; {
		found := strings.Index(file.Text[from:], ignoreMarker)
		if found < 0 {
			return comments
		}
		start := from + found
		number := file.Line(start)
		line := file.LineRange(number)
		from = int(line.End)
		lead := strings.TrimRight(file.Text[line.Start:start], " \t")
		if before := strings.TrimRight(lead, "#;/"); before != lead {
			marker := file.Range(start, start+len(ignoreMarker))
			comments[number] = ignoreComment{marker, codesIn(file.Range(int(marker.End), from)), strings.TrimSpace(before) == ""}
		}
	}
}

// codesIn returns the first word, and each further one that is a code, or looks
// like one and follows a comma. The rest is the author's reason.
func codesIn(rest source.Range) []source.Range {
	var codes []source.Range
	isGap := func(r rune) bool { return strings.ContainsRune(" \t\r,:=[]()\"'", r) }
	for word := range strings.FieldsFuncSeq(rest.Text(), isGap) {
		gap, _, _ := strings.Cut(rest.Text(), word)
		if _, known := Explain(Code(word)); codes != nil && !known && (!strings.Contains(gap, ",") || !strings.Contains(word, "-")) {
			break
		}
		start := int(rest.Start) + len(gap)
		codes = append(codes, rest.File.Range(start, start+len(word)))
		rest.Start = int32(start + len(word))
	}
	return codes
}

// CheckIgnores reports the stackc:ignore comments of a file that name no code.
func CheckIgnores(file *source.File) List {
	var problems List
	for _, comment := range ignoreComments(file) {
		if comment.codes == nil {
			problems.Warnf(BadIgnore, comment.marker, "this comment does not say which warning to silence").
				WithHint("add the warning's code, as in %s %s", ignoreMarker, UnusedParam)
		}
		for _, code := range comment.codes {
			if _, known := Explain(Code(code.Text())); known {
				continue
			}
			d := problems.Warnf(BadIgnore, code, "there is no code %q, so this silences nothing", code.Text())
			if d.Hint = "use the code that stands in brackets after the warning"; len(problems) <= maxListed {
				if near := Nearest(code.Text(), Codes()); near != "" {
					d.WithHint("did you mean %q?", near)
				}
			}
		}
	}
	return problems
}

// ignoreIndex holds the comments of each file that has been asked about.
type ignoreIndex map[*source.File]map[int]ignoreComment

// find returns the place where a comment names d's code: on d's line, or among
// the comments that stand alone right above it.
func (x ignoreIndex) find(d *Diagnostic) (source.Range, bool) {
	file := d.Range.File
	if file == nil {
		return source.Range{}, false
	}
	if x[file] == nil {
		x[file] = ignoreComments(file)
	}
	if len(x[file]) == 0 {
		return source.Range{}, false
	}
	own := file.Line(int(d.Range.Start))
	for line := own; line == own || x[file][line].alone && own-line <= maxListed; line-- {
		codes := x[file][line].codes
		if i := slices.IndexFunc(codes, func(code source.Range) bool { return code.Text() == string(d.Code) }); i >= 0 {
			return codes[i], true
		}
	}
	return source.Range{}, false
}
