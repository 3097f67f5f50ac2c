package yamldoc

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

const (
	// MaxSize is the size in bytes of the largest document: eight times what
	// Heat takes unless its operator says otherwise.
	MaxSize = 4 << 20
	// maxDepth leaves room for the levels that functions add when they are lowered.
	maxDepth = value.MaxDepth / 2
	// nodeSize is what a node counts for, beside its text, when an alias repeats it.
	nodeSize = 8
)

// Document is a file that has been read.
type Document struct {
	// Root is null for a file with nothing in it.
	Root *Node
	// scalars holds, in order, every stretch in which a # starts no comment.
	scalars []source.Range
	file    *source.File
}

// Parse reads a file as JSON or, failing that, as YAML. With an error among the
// diagnostics there is no document.
func Parse(file *source.File) (*Document, diag.List) { return parse(file, file.Text) }

// ParseTemplate is Parse for a template. The Heat client trims a template before
// it reads it, so a block at the very end has no final newline.
func ParseTemplate(file *source.File) (*Document, diag.List) {
	return parse(file, strings.TrimRightFunc(file.Text, unicode.IsSpace))
}

func parse(file *source.File, text string) (*Document, diag.List) {
	r := &reader{file: file, cursor: cursor{text: file.Text, line: 1, column: 1}}
	r.added, r.anchors = map[int][]int{}, map[*yaml.Node]*Node{}
	var root *Node
	switch {
	case len(file.Text) > MaxSize:
		r.problems.Errorf(diag.Limit, file.Range(0, 0), "the file is larger than the limit of %d MiB", MaxSize>>20).
			WithHint("move large values to files of their own and read them with get_file")
	case json.Valid([]byte(file.Text)):
		root = r.readJSON()
	default:
		root = r.readYAML(text)
	}
	if r.problems.HasErrors() {
		return nil, r.problems
	}
	return &Document{Root: root, scalars: r.scalars, file: file}, r.problems
}

// Comments returns each comment, from its # to the end of its line, in order.
func (d *Document) Comments() []source.Range {
	var comments []source.Range
	text, offset := d.file.Text, 0
	for _, scalar := range append(d.scalars, d.file.Range(len(text), len(text))) {
		for offset < int(scalar.Start) {
			skip := strings.IndexByte(text[offset:scalar.Start], '#')
			if skip < 0 {
				break
			}
			start := offset + skip
			offset = lineEnd(text, start)
			comments = append(comments, d.file.Range(start, offset))
		}
		offset = max(offset, int(scalar.End))
	}
	return comments
}

type reader struct {
	file     *source.File
	problems diag.List
	cursor   cursor
	scalars  []source.Range
	// added holds, by line, the columns at which mending has put a space.
	added map[int][]int
	// anchors holds each anchored node once it is complete.
	anchors map[*yaml.Node]*Node
	// repeated is the size of all that aliases have repeated so far.
	repeated int
	// refused is set once a limit is passed, so that it is reported once.
	refused bool
}

func (r *reader) readYAML(text string) *Node {
	first, second, err := r.load(text)
	switch {
	case err == nil:
		start := r.cursor.seek(second.Line, second.Column)
		r.problems.Errorf(diag.Syntax, r.file.Range(start, start), "a second YAML document starts here").
			WithHint("keep one document to a file")
	case !errors.Is(err, io.EOF):
		r.problems.Add(r.syntaxError(err))
	case len(first.Content) > 0:
		return r.convert(first.Content[0], 0)
	}
	return &Node{At: r.file.Range(0, 0)}
}

func (r *reader) convert(from *yaml.Node, depth int) *Node {
	start := r.cursor.seek(from.Line, r.column(from.Line, from.Column))
	if from.Kind == yaml.AliasNode {
		return r.alias(from, r.file.Range(start, min(start+len("*")+len(from.Value), len(r.file.Text))), depth)
	}
	if from.Anchor != "" || from.Style&yaml.TaggedStyle != 0 {
		start = skipProperties(r.file.Text, start)
	}
	n := &Node{At: r.file.Range(start, start), size: nodeSize}
	switch {
	case r.tooDeep(depth, n.At):
	case from.Kind == yaml.ScalarNode:
		r.scalar(from, n)
	default:
		r.collection(from, n, depth)
	}
	if from.Anchor != "" {
		r.anchors[from] = n
	}
	return n
}

func (r *reader) alias(from *yaml.Node, at source.Range, depth int) *Node {
	target := r.anchors[from.Alias]
	if target == nil {
		r.refuse(at, "the alias *%s stands inside what it repeats, which would never end", from.Value)
		return &Node{At: at}
	}
	if r.repeated += target.size; r.repeated > MaxSize {
		r.refuse(at, "aliases make the document larger than the limit of %d MiB", MaxSize>>20)
	}
	if r.tooDeep(depth+target.depth, at) {
		return &Node{At: at}
	}
	n := *target
	n.At = at
	return &n
}

func (r *reader) tooDeep(depth int, at source.Range) bool {
	if depth > maxDepth {
		r.refuse(at, "lists and maps nest deeper than the limit of %d levels", maxDepth)
	}
	return r.refused
}

func (r *reader) refuse(at source.Range, format string, args ...any) {
	if !r.refused {
		r.problems.Errorf(diag.Limit, at, format, args...)
	}
	r.refused = true
}

func (r *reader) collection(from *yaml.Node, n *Node, depth int) {
	children := make([]*Node, len(from.Content))
	for i, child := range from.Content {
		children[i] = r.convert(child, depth+1)
		n.size += children[i].size
		n.depth = max(n.depth, children[i].depth+1)
		n.At.End = max(n.At.End, children[i].At.End)
	}
	if n.Flow = from.Style&yaml.FlowStyle != 0; n.Flow {
		n.At.End = int32(flowEnd(r.file.Text, int(n.At.Start), int(n.At.End)))
	}
	if from.Style&yaml.TaggedStyle != 0 && from.Tag != "!!map" && from.Tag != "!!seq" {
		r.unknownTag(from.Tag, n.At)
	}
	if from.Kind == yaml.SequenceNode {
		n.kind, n.Items = value.ListKind, children
		return
	}
	var merged, own []Field
	for i := 0; i < len(children); i += 2 {
		if key := from.Content[i]; key.Value == "<<" && key.Style == 0 {
			merged = append(merged, r.mergedFields(children[i+1])...)
		} else {
			own = append(own, r.field(children[i], children[i+1]))
		}
	}
	r.setFields(n, merged, own)
}

// mergedFields returns what a << brings in, the fields that win coming last.
func (r *reader) mergedFields(from *Node) []Field {
	var fields []Field
	for i := range from.Items {
		fields = append(fields, r.mergedFields(from.Items[len(from.Items)-1-i])...)
	}
	if from.kind != value.MapKind && from.kind != value.ListKind && !r.refused {
		r.problems.Errorf(diag.Syntax, from.At, "<< merges maps, and this is %s", from.kind)
	}
	return append(fields, from.Fields...)
}

func (r *reader) field(key, item *Node) Field {
	text, ok := key.Text()
	switch {
	case key.kind == value.MapKind || key.kind == value.ListKind:
		r.problems.Errorf(diag.Syntax, key.At, "%s cannot be a key", key.kind).
			WithHint("put text that starts with { or [ in quotes")
	case !ok:
		text = string(key.Scalar.JSON())
	}
	return Field{Key: text, KeyAt: key.At, Value: item}
}

// setFields makes n a map in which a repeated key keeps its first place and its
// last value. Overriding a merged field is what merging is for; repeating one
// of the map's own is a slip.
func (r *reader) setFields(n *Node, merged, own []Field) {
	n.kind = value.MapKind
	places := make(map[string]int, len(own))
	for i, field := range append(merged, own...) {
		place, seen := places[field.Key]
		if !seen {
			places[field.Key] = len(n.Fields)
			n.Fields = append(n.Fields, field)
			continue
		}
		if first := n.Fields[place].KeyAt; i >= len(merged) && first.Start >= n.At.Start && !r.refused {
			r.problems.Warnf(diag.Duplicate, field.KeyAt, "the key %q is given twice, and only this one counts", field.Key).
				WithRelated(first, "this one is ignored").WithHint("remove one of them")
		}
		n.Fields[place] = field
	}
}

func (r *reader) unknownTag(tag string, at source.Range) {
	r.problems.Errorf(diag.Syntax, at, "Heat does not read the YAML tag %s", tag).
		WithHint("write a function as a map, such as {Ref: name}, and put text that starts with ! in quotes")
}
