package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
)

// JSON returns v as compact JSON, secrets included, with keys in order. An
// unknown is written "<label>", or {"$unknown":true} if it has no label.
func (v Value) JSON() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	v.writeJSON(&out, func(text string) {
		_ = encoder.Encode(text) // a string always encodes
		out.Truncate(out.Len() - len("\n"))
	})
	return out.Bytes()
}

func (v Value) writeJSON(out *bytes.Buffer, writeString func(string)) {
	switch {
	case v.IsUnknown() && v.Label() == "", v.hasUnlabelledSpan():
		out.WriteString(`{"$unknown":true}`)
	case v.IsUnknown():
		writeString(placeholder(v.Label()))
	case v.kind == BoolKind:
		out.WriteString(strconv.FormatBool(v.Bool()))
	case v.kind == NumberKind:
		out.WriteString(formatNumber(v))
	case v.kind == StringKind:
		writeString(v.Text())
	case v.kind == ListKind || v.kind == MapKind:
		brackets := "[]"
		if v.kind == MapKind {
			brackets = "{}"
		}
		out.WriteByte(brackets[0])
		for i, item := range v.Items() {
			if i > 0 {
				out.WriteByte(',')
			}
			if v.kind == MapKind {
				writeString(v.Keys()[i])
				out.WriteByte(':')
			}
			item.writeJSON(out, writeString)
		}
		out.WriteByte(brackets[1])
	default:
		out.WriteString("null")
	}
}

// MarshalJSON is JSON. It writes secrets as they are: what is to be shown must
// go through Masked first.
func (v Value) MarshalJSON() ([]byte, error) { return v.JSON(), nil }

// UnmarshalJSON is ParseJSON.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = ParseJSON(data)
	return err
}

// ErrNumberRange is the cause when a number cannot be held exactly.
var ErrNumberRange = errors.New("the number is too large: integers have 64 bits")

// ErrNotNumber is the cause when text does not spell a number.
var ErrNotNumber = errors.New("it is not a number")

// ParseNumber reads a decimal number as Python's int and then float do, so
// "010" is 10 and "1e3" is 1000.0. Infinity and NaN are not numbers.
func ParseNumber(text string) (Value, error) {
	text = strings.TrimSpace(text)
	if strings.Trim(text, "0123456789+-._eE") != "" {
		return Null, ErrNotNumber
	}
	// ParseFloat checks that underscores stand only between digits.
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case math.IsInf(f, 0):
		return Null, ErrNumberRange
	case err != nil:
		return Null, ErrNotNumber
	case strings.ContainsAny(text, ".eE"):
		return Float(f), nil
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil {
		return Null, ErrNumberRange
	}
	return Int(n), nil
}
