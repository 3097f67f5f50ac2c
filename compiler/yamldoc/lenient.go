package yamldoc

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The YAML library follows YAML 1.2, which forbids a few things that Heat reads
// and templates hold: [-, [a, b]], {get_attr:[a, b]} and "a"# comment. Each is
// mended where the library stops at it, and the text is read again.

// maxReread is how many bytes may be read again in all.
const maxReread = 2 * MaxSize

// dashStandIn takes the place of a lone dash, which is put back from the source.
const dashStandIn = "_"

// load returns the first two documents. With fewer, the error is io.EOF.
func (r *reader) load(text string) (first, second yaml.Node, err error) {
	for reread := 0; ; reread += len(text) {
		first = yaml.Node{}
		loader, _ := yaml.NewLoader(strings.NewReader(text)) // only options can fail
		if err = loader.Load(&first); err == nil {
			err = loader.Load(&second)
		}
		failure, ok := errors.AsType[*yaml.LoadError](err)
		if errors.Is(err, io.EOF) || !ok || reread > maxReread {
			return first, second, err
		}
		if text, ok = r.mend(text, failure); !ok {
			return first, second, err
		}
	}
}

func (r *reader) mend(text string, failure *yaml.LoadError) (mended string, ok bool) {
	at := (&cursor{text: text, line: 1, column: 1}).seek(failure.Mark.Line, failure.Mark.Column)
	before, after := text[:at], text[at:]
	switch {
	case strings.HasPrefix(after, "#") && strings.Contains(failure.Message, "comment"):
		return before + text[lineEnd(text, at):], true
	case strings.HasPrefix(after, "-") && strings.Contains(failure.Message, "cannot start any token"):
		return before + dashStandIn + after[1:], true
	case strings.HasSuffix(before, ":") && strings.Contains(failure.Message, "expected ','") && strings.IndexAny(after, "[{") == 0:
		r.added[failure.Mark.Line] = append(r.added[failure.Mark.Line], failure.Mark.Column)
		return before + " " + after, true
	}
	return text, false
}

// column returns a column of the mended text as one of the file.
func (r *reader) column(line, column int) int {
	original := column
	for _, added := range r.added[line] {
		if added < column {
			original--
		}
	}
	return original
}

// content returns the text of a scalar as Heat reads it.
func (r *reader) content(from *yaml.Node, start int) string {
	if from.Value == dashStandIn && from.Style == 0 && strings.HasPrefix(r.file.Text[start:], "-") {
		return "-"
	}
	return from.Value
}
