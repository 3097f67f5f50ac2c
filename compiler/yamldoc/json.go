package yamldoc

import (
	"encoding/json"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// readJSON reads a file that is known to be valid JSON. YAML would misread its
// exponents and its surrogate pairs.
func (r *reader) readJSON() *Node {
	decoder := json.NewDecoder(strings.NewReader(r.file.Text))
	decoder.UseNumber()
	r.scalars = append(r.scalars, r.file.Range(0, len(r.file.Text)))
	return r.jsonNode(decoder, 0)
}

func (r *reader) jsonNode(decoder *json.Decoder, depth int) *Node {
	text := r.file.Text
	start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n,:"))
	n := &Node{At: r.file.Range(start, start)}
	if r.tooDeep(depth, n.At) {
		return n
	}
	token, _ := decoder.Token() // the text is valid
	n.At.End = int32(decoder.InputOffset())
	switch token := token.(type) {
	case bool:
		n.Scalar = value.Bool(token)
	case string:
		n.Scalar = value.String(token)
	case json.Number:
		n.Scalar = r.number(n, func() (value.Value, error) { return value.ParseNumber(string(token)) })
	case json.Delim:
		r.jsonCollection(decoder, n, token == '{', depth)
		return n
	}
	n.kind = n.Scalar.Kind()
	return n
}

func (r *reader) jsonCollection(decoder *json.Decoder, n *Node, isMap bool, depth int) {
	var fields []Field
	for !r.refused && decoder.More() {
		if item := r.jsonNode(decoder, depth+1); isMap {
			fields = append(fields, r.field(item, r.jsonNode(decoder, depth+1)))
		} else {
			n.Items = append(n.Items, item)
		}
	}
	_, _ = decoder.Token() // the closing bracket
	n.At.End, n.Flow, n.kind = int32(decoder.InputOffset()), true, value.ListKind
	if isMap {
		r.setFields(n, nil, fields)
	}
}
