package port

import (
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

// maxInterpolated is the length past which one line of text reads better as the
// call that it was.
const maxInterpolated = 120

// joined gives the string that a list_join of strings spells, or nil.
func (d *tidier) joined(join *ast.Call) ast.Expr {
	separator, isConstant := ast.ConstantText(join.Args[0].Value)
	items, isList := join.Args[1].Value.(*ast.List)
	if !isConstant || !isList || len(join.Args) != 2 {
		return nil
	}
	s := &ast.String{Pos: join.Pos}
	for i, item := range items.Items {
		if d.kindOf(item.Value) != value.StringKind {
			return nil
		}
		if i > 0 {
			appendText(s, separator)
		}
		appendValue(s, item.Value)
	}
	return readable(s)
}

// replaced gives the string that a str_replace on one line spells, or nil. A
// script stays a raw block, in which nothing needs an escape.
func (d *tidier) replaced(replace *ast.Call) ast.Expr {
	template, isConstant := ast.ConstantText(replace.Args[0].Value)
	params, isMap := replace.Args[1].Value.(*ast.Map)
	if !isConstant || !isMap || strings.Contains(template, "\n") {
		return nil
	}
	// The function itself says where each value lands, given an unknown for each.
	marks := make([]value.Entry, len(params.Entries))
	for i, entry := range params.Entries {
		if kind := d.kindOf(entry.Value); kind != value.StringKind && kind != value.NumberKind && !isIndex(entry.Value) {
			return nil
		}
		key, _ := ast.ConstantText(entry.Key)
		marks[i] = value.Entry{Key: key, Value: value.Unknown(value.StringKind, strconv.Itoa(i))}
	}
	// The strict form refuses a key that is not used, whose edge would be lost.
	marked, err := d.env.Functions["str_replace_strict"].Apply(function.Call{Args: []value.Value{value.String(template), value.Map(marks...)}})
	if err != nil {
		return nil
	}
	s := &ast.String{Pos: replace.Pos}
	for _, span := range marked.Spans() {
		if i, err := strconv.Atoi(span.Text); !span.Unknown {
			appendText(s, span.Text)
		} else if err == nil {
			appendValue(s, params.Entries[i].Value)
		} else {
			return nil
		}
	}
	return readable(s)
}

func appendText(s *ast.String, more string) {
	if last := len(s.Parts) - 1; last >= 0 && s.Parts[last].Expr == nil {
		s.Parts[last].Text += more
	} else if more != "" {
		s.Parts = append(s.Parts, ast.StringPart{Text: more})
	}
}

func appendValue(s *ast.String, e ast.Expr) {
	switch e := e.(type) {
	case *ast.Literal:
		appendText(s, value.Str(e.Value).Text())
	case *ast.String:
		for _, part := range e.Parts {
			if appendText(s, part.Text); part.Expr != nil {
				s.Parts = append(s.Parts, part)
			}
		}
	default:
		s.Parts = append(s.Parts, ast.StringPart{Expr: e})
	}
}

// readable returns s if it is a block or a line of modest length, and needs no
// escape to tell its own ${ from the shell's.
func readable(s *ast.String) ast.Expr {
	const typicalReference = len("${param.some_name}")
	_, isConstant := s.Constant()
	length := 0
	for _, part := range s.Parts {
		if length += len(part.Text); part.Expr != nil {
			length += typicalReference
		}
		if !isConstant && strings.Contains(part.Text, "${") {
			return nil
		}
	}
	if length > maxInterpolated && !isBlock(s) {
		return nil
	}
	return s
}
