package syntax

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/value"
)

// number parses a number with any minus sign, without which the most negative
// integer could not be written.
func (p *parser) number() ast.Expr {
	first := p.next()
	digits, spelling := first.Value, first.Value
	if first.Value == "-" {
		digits = p.next().Value
		spelling += digits
	}
	pos := p.since(first)
	v, err := parseNumber(spelling, digits)
	switch {
	case errors.Is(err, errLeadingZero):
		d := p.report(pos.At, "a number cannot start with 0")
		if rest := strings.TrimLeft(digits, "0_"); rest != "" && len(rest) <= maxQuoted && strings.Trim(rest, "01234567") == "" {
			d.WithHint(`write 0o%[1]s for an octal number, %[1]s for a decimal one, or "%s" for text such as a file mode`, rest, digits)
		} else {
			d.WithHint("drop the zero, or put quotes around it if it is text")
		}
	case errors.Is(err, strconv.ErrRange):
		p.report(pos.At, "this number is too large").
			WithHint("integers run from %d to %d; put quotes around it if it is text", math.MinInt64, math.MaxInt64)
	case err != nil:
		p.fail(pos.At, "this is not a number").WithHint(`put quotes around text, as in "10m" or "10.0.0.1"`)
	default:
		return &ast.Literal{Pos: pos, Value: v, Spelling: spelling}
	}
	return &ast.Bad{Pos: pos}
}

var errLeadingZero = errors.New("leading zero")

// parseNumber converts spelling, which is digits after any sign.
func parseNumber(spelling, digits string) (value.Value, error) {
	isPrefixed := strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0o")
	switch {
	case isPrefixed:
	case strings.Trim(digits, "0123456789_.eE+-") != "":
		return value.Null, strconv.ErrSyntax
	case len(digits) > 1 && digits[0] == '0' && (isDigit(digits[1]) || digits[1] == '_'):
		return value.Null, errLeadingZero
	case strings.ContainsAny(digits, ".eE"):
		f, err := strconv.ParseFloat(spelling, 64)
		return value.Float(f), err
	}
	n, err := strconv.ParseInt(spelling, 0, 64)
	return value.Int(n), err
}
