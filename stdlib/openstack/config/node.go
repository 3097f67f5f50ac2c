package config

import (
	"errors"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// node is a place in a file of settings. It reads every scalar as the text that
// was typed, so that 0123 stays a password. The zero node does not exist.
type node struct {
	// file has its values masked, since a diagnostic may be shown with its line.
	file       *source.File
	key, value *yaml.Node
}

func parse(path string, data []byte) (node, error) {
	file, err := source.Decode(path, data)
	if bad, ok := errors.AsType[*source.EncodingError](err); ok {
		return node{}, diag.Errorf(diag.Encoding, moved(bad.At, masked(bad.At.File)), "the file is not UTF-8 text").WithHint("save it as UTF-8")
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(file.Text), &document) != nil {
		return node{}, syntaxError(file)
	}
	root := node{file: masked(file)}
	if len(document.Content) > 0 {
		root.value = document.Content[0]
	}
	return root, nil
}

// syntaxError borrows the words of the reader of templates.
func syntaxError(file *source.File) error {
	safe := masked(file)
	_, problems := yamldoc.Parse(file)
	for _, problem := range problems {
		if problem.Code == diag.Syntax {
			return diag.Errorf(diag.Syntax, moved(problem.Range, safe), "%s", problem.Message).WithHint("%s", problem.Hint)
		}
	}
	return diag.Errorf(diag.Syntax, safe.Range(0, 0), "this is not valid YAML").WithHint("check its indentation and quotes")
}

// masked returns file with nothing left readable but its layout and the keys
// that are followed by a colon and a space. Columns stay as they were.
func masked(file *source.File) *source.File {
	const keyCharacters = " \t-_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	var text strings.Builder
	for line := range strings.Lines(file.Text) {
		rest := strings.TrimLeft(line, keyCharacters)
		if strings.HasPrefix(rest, ": ") || strings.TrimSuffix(rest, "\n") == ":" {
			rest = rest[1:]
		} else {
			rest = line
		}
		rest = strings.TrimLeft(rest, " \t")
		hidden := strings.TrimSuffix(rest, "\n")
		text.WriteString(line[:len(line)-len(rest)])
		text.WriteString(strings.Repeat(value.Mask[:1], utf8.RuneCountInString(hidden)))
		text.WriteString(rest[len(hidden):])
	}
	return source.NewFile(file.Path, text.String())
}

// moved returns the start of a range in the masked copy of its file.
func moved(at source.Range, to *source.File) source.Range {
	line, column := at.Position()
	return place(to, line, column)
}

func place(file *source.File, line, column int) source.Range {
	whole := file.LineRange(line)
	start := min(int(whole.Start)+max(column-1, 0), int(whole.End))
	return file.Range(start, start)
}

func (n node) exists() bool { return n.value != nil }
func (n node) isMap() bool  { return n.exists() && n.value.Kind == yaml.MappingNode }
func (n node) isNull() bool { return n.exists() && n.value.ShortTag() == "!!null" }

// isMistakenForYAML reports text that, for want of quotes, was read as a list,
// a map, a tag or an anchor.
func (n node) isMistakenForYAML() bool {
	tagged := n.value.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.value.Tag, "!!")
	return n.value.Kind != yaml.ScalarNode || tagged || n.value.Anchor != "" && n.value.Value == ""
}

func (n node) text() string {
	if !n.exists() || n.isNull() {
		return ""
	}
	return n.value.Value
}

func (n node) at() source.Range {
	if !n.exists() {
		return n.file.Range(0, 0)
	}
	return place(n.file, n.value.Line, n.value.Column)
}

func (n node) keyAt() source.Range {
	if n.key == nil {
		return source.Range{}
	}
	return place(n.file, n.key.Line, n.key.Column)
}

func (n node) child(key, item *yaml.Node) node {
	if item.Kind == yaml.AliasNode {
		item = item.Alias
	}
	return node{file: n.file, key: key, value: item}
}

func (n node) items() []node {
	if !n.exists() || n.value.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]node, len(n.value.Content))
	for i, item := range n.value.Content {
		items[i] = n.child(n.key, item)
	}
	return items
}

func (n node) field(key string) node { return n.fields()[key] }

// fields returns the entries of a map, with those that << merges into it.
func (n node) fields() map[string]node {
	fields := map[string]node{}
	n.collect(fields, map[*yaml.Node]bool{})
	return fields
}

// collect adds the entries in order of precedence: the map's own, last first,
// and then the merged ones.
func (n node) collect(fields map[string]node, seen map[*yaml.Node]bool) {
	if !n.isMap() || seen[n.value] {
		return
	}
	seen[n.value] = true
	var merged []node
	for i := len(n.value.Content) - 2; i >= 0; i -= 2 {
		field := n.child(n.value.Content[i], n.value.Content[i+1])
		if key := field.key.Value; key == "<<" {
			merged = append(append(merged, field), field.items()...)
		} else if !fields[key].exists() {
			fields[key] = field
		}
	}
	for _, other := range merged {
		other.collect(fields, seen)
	}
}
