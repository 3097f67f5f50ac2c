package yamldoc

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
)

func (r *reader) scalar(from *yaml.Node, n *Node) {
	text, start := r.file.Text, int(n.At.Start)
	body := start
	from.Value = r.content(from, start)
	switch {
	case from.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		n.At.End = int32(quotedEnd(text, start))
	case from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		// The header's line may hold a comment.
		body = lineEnd(text, start)
		n.At.End = int32(unquotedEnd(text, body, from.Value))
		if from.Style&yaml.LiteralStyle != 0 {
			n.Line = int32(r.file.Line(start)) + 1
		}
	default:
		n.At.End = int32(unquotedEnd(text, start, from.Value))
	}
	if body < int(n.At.End) {
		r.scalars = append(r.scalars, r.file.Range(body, int(n.At.End)))
	}
	n.Scalar = r.scalarValue(from, n)
	n.kind = n.Scalar.Kind()
	n.size += len(from.Value)
}

func (r *reader) scalarValue(from *yaml.Node, n *Node) value.Value {
	tag := ""
	if from.Style&yaml.TaggedStyle != 0 {
		tag = from.Tag
	}
	switch {
	case tag == "!!str", tag == "!!timestamp", tag == "" && from.Style != 0:
		return value.String(from.Value)
	case tag == "!!float":
		return value.Float(r.number(n, func() (value.Value, error) { return value.ParseNumber(from.Value) }).Float())
	case tag == "", tag == "!!int", tag == "!!bool", tag == "!!null":
		return r.number(n, func() (value.Value, error) { return plainValue(from.Value) })
	}
	r.unknownTag(tag, n.At)
	return value.Null
}

// number reports a scalar that spells a number which stackc cannot hold.
func (r *reader) number(n *Node, parse func() (value.Value, error)) value.Value {
	v, err := parse()
	if err != nil {
		r.problems.Errorf(diag.BadValue, n.At, "%s", err).WithHint("put it in quotes if it is text")
	}
	return v
}

var errNotFinite = errors.New("a number must be finite")

// The forms that YAML 1.1 reads as numbers, less their sign.
var (
	integerForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(0b[01_]+|0[0-7_]*|0x[0-9a-fA-F_]+|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)
	})
	floatForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(([0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?|[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*)$`)
	})
)

// plainValue reads a scalar without quotes by the rules of YAML 1.1.
func plainValue(text string) (value.Value, error) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return value.Null, nil
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return value.Bool(true), nil
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return value.Bool(false), nil
	}
	sign, digits := int64(1), strings.TrimPrefix(text, "+")
	if text[0] == '-' {
		sign, digits = -1, text[1:]
	}
	switch {
	case digits == "" || digits[0] != '.' && (digits[0] < '0' || digits[0] > '9'):
	case strings.EqualFold(digits, ".inf"), strings.EqualFold(text, ".nan"):
		return value.Null, errNotFinite
	case integerForm().MatchString(digits):
		n, err := parseInteger(strings.ReplaceAll(digits, "_", ""))
		return value.Int(sign * n), err
	case floatForm().MatchString(digits) && (digits[0] != '.' || digits == text):
		f, err := parseFloat(strings.ReplaceAll(digits, "_", ""))
		return value.Float(float64(sign) * f), err
	}
	return value.String(text), nil
}

// parseInteger reads any base, where 1:30 is in base 60.
func parseInteger(digits string) (int64, error) {
	first, rest, _ := strings.Cut(digits, ":")
	n, err := strconv.ParseInt(first, 0, 64)
	if err != nil {
		return 0, value.ErrNumberRange
	}
	for _, part := range strings.FieldsFunc(rest, func(r rune) bool { return r == ':' }) {
		if n >= math.MaxInt64/60 {
			return 0, value.ErrNumberRange
		}
		digit, _ := strconv.Atoi(part) // the form has checked it
		n = n*60 + int64(digit)
	}
	return n, nil
}

func parseFloat(digits string) (float64, error) {
	var f float64
	for part := range strings.SplitSeq(digits, ":") {
		digit, _ := strconv.ParseFloat(part, 64) // too large gives infinity
		f = f*60 + digit
	}
	if math.IsInf(f, 0) {
		return 0, errNotFinite
	}
	return f, nil
}
