package funcs

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func stringFunctions() []*function.Function {
	return []*function.Function{
		{
			Name: "list_join", Summary: "Joins the items of one or more lists, with the separator between them.",
			Params: params(required("separator", stringKind), required("lists")), Variadic: true,
			Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: listJoin,
		},
		{
			Name: "str_split", Summary: "Splits text at each separator, and gives the parts or the one at index.",
			Params: params(required("separator"), required("text", stringKind, nullKind), optional("index")),
			Result: anyKind, Run: strSplit,
		},
		{
			Name: "indent", Summary: "Puts spaces before each line of text but the first.",
			Params: params(required("spaces", numberKind), required("text", stringKind)),
			Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: indent,
		},
		{
			Name: "starts_with", Summary: "Tells whether text starts with the prefix.",
			Params: params(required("text", stringKind), required("prefix", stringKind)),
			Result: boolKind, Run: func(call function.Call) (value.Value, error) {
				return value.Bool(strings.HasPrefix(call.Args[0].Text(), call.Args[1].Text())), nil
			},
		},
	}
}

func listJoin(call function.Call) (value.Value, error) {
	separator, lists := value.Str(call.Args[0]), call.Args[1:]
	size, gap := 0, separator.Size()-itemSize-len(separator.Spans())
	for i, list := range lists {
		if !mayBe(list, listKind) && !isFalsy(list) && !list.IsUnknown() {
			return value.Null, function.Errorf(i+1, "only a list can be joined, not %s", list.Kind()).
				WithHint("put it in brackets to make a list of one")
		}
		for _, item := range list.Items() {
			if item.Kind() == numberKind || item.Kind() == boolKind {
				return value.Null, function.Errorf(i+1, "an item to join cannot be %s", item.Kind()).
					WithHint("put it in quotes, or convert it with to_string")
			}
			size += item.Size() - itemSize - len(item.Spans()) + gap
		}
	}
	if slices.ContainsFunc(lists, value.Value.IsUnknown) {
		return undecided(stringKind, lists...), nil
	}
	if size-gap > value.MaxSize {
		return value.Null, tooLarge()
	}
	// The separators would show the length of a secret list.
	out := builder{at: call.At, hidden: slices.ContainsFunc(lists, value.Value.IsSecret)}
	out.write("")
	var before []value.Span
	for _, list := range lists {
		for _, item := range list.Items() {
			text, err := asText(item, call.At)
			if err != nil {
				return value.Null, err
			}
			out.add(before...)
			out.add(text.Spans()...)
			before = separator.Spans()
		}
	}
	return out.result()
}

func strSplit(call function.Call) (value.Value, error) {
	if call.Args[1].IsNull() {
		return value.Null, nil
	}
	parts, err := split(call.Args[0], call.Args[1].Text())
	if err != nil || len(call.Args) < 3 {
		return value.Strings(parts), err
	}
	index := call.Args[2]
	position, ok := toInt(index)
	if !ok {
		return value.Null, function.Errorf(2, "index must be a whole number, not %s", index).WithHint("the first part is 0, and the last -1")
	}
	part, ok := itemAt(parts, position)
	if !ok {
		count := value.Int(int64(len(parts))).SecretIf(slices.ContainsFunc(call.Args[:2], value.Value.HasSecret))
		return value.Null, function.Errorf(2, "there is no part %s: the number of parts is %s", index, count).
			WithHint("check the separator; the first part is 0, and the last -1")
	}
	return value.String(part), nil
}

func split(separator value.Value, text string) ([]string, error) {
	pieces := strings.SplitSeq(text, separator.Text())
	switch {
	case separator.IsNull():
		// Python also counts the four separator controls as white space.
		pieces = strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f })
	case separator.Text() == "":
		return nil, function.Errorf(0, "separator must be a string that is not empty, not %s", separator).
			WithHint("give the text to split at, or null to split at white space")
	}
	var parts []string
	size := 0
	for part := range pieces {
		if size += itemSize + len(part); size > value.MaxSize {
			return nil, tooLarge()
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func indent(call function.Call) (value.Value, error) {
	if call.Args[0].IsUnknown() {
		return undecided(stringKind, call.Args...), nil
	}
	spaces, err := wholeNumber(call, 0)
	if err != nil {
		return value.Null, err
	}
	if spaces < 0 {
		return value.Null, function.Errorf(0, "spaces cannot be negative").WithHint("give the column at which the text starts")
	}
	text := value.Str(call.Args[1])
	known := flat(text)
	lines := 0
	for range lineStarts(known) {
		lines++
	}
	switch {
	case lines == 0:
		return text.SecretIf(call.Args[0].IsSecret()), nil
	case spaces > int64((value.MaxSize-len(known))/lines):
		return value.Null, tooLarge()
	}
	out := builder{at: call.At, hidden: call.Args[0].IsSecret()}
	e := edit(&out, text)
	e.indent(known, strings.Repeat(" ", int(spaces)))
	e.finish()
	return out.result()
}

// indent puts margin before each line but the first. known is the flat text.
func (e *editor) indent(known, margin string) {
	for start := range lineStarts(known) {
		e.replace(start, start, e.out.own(margin))
	}
}

// lineStarts gives the offset of each line after the first that is not empty.
func lineStarts(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		start := 0
		for line := range strings.Lines(text) {
			if start > 0 && line != "\n" && !yield(start) {
				return
			}
			start += len(line)
		}
	}
}
