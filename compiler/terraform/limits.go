package terraform

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackc/stackc/compiler/diag"
)

// The limits. HCL's parser recurses once for each level, and joins the pieces of
// a string in time that grows with the square of their number.
const (
	maxSize         = 1 << 20
	maxNesting      = 100
	maxStringPieces = 5000
	maxDigits       = 100
	maxSyntaxErrors = 20
)

// chains reports whether t makes the expression that it stands in one level deeper.
func chains(t hclsyntax.TokenType) bool {
	switch t {
	case hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenBang,
		hclsyntax.TokenQuestion, hclsyntax.TokenDot:
		return true
	}
	return false
}

// level is an open bracket or string.
type level struct {
	// base is the depth of an item in it, and depth that of the item so far.
	base, depth int
	pieces      int
}

// nesting follows the depth to which the parser would recurse.
type nesting struct {
	levels   []level
	previous hclsyntax.TokenType
}

func (n *nesting) add(t hclsyntax.TokenType, word string) *level {
	top := &n.levels[len(n.levels)-1]
	followsValue := closes(n.previous) || n.previous == hclsyntax.TokenIdent || n.previous == hclsyntax.TokenNumberLit
	switch {
	case n.previous == hclsyntax.TokenTemplateControl && len(n.levels) > 1:
		if text := &n.levels[len(n.levels)-2]; word == "if" || word == "for" {
			text.depth++
		} else if word == "endif" || word == "endfor" {
			text.depth = max(text.base, text.depth-1)
		}
	case chains(t), t == hclsyntax.TokenOBrack && followsValue:
		top.depth++
	case t == hclsyntax.TokenComma, followsValue && (t == hclsyntax.TokenIdent || t == hclsyntax.TokenOQuote):
		top.depth = top.base
	case t == hclsyntax.TokenStringLit, t == hclsyntax.TokenQuotedLit:
		top.pieces++
	}
	if opens(t) {
		n.levels = append(n.levels, level{base: top.depth + 1, depth: top.depth + 1})
	} else if closes(t) && len(n.levels) > 1 {
		n.levels = n.levels[:len(n.levels)-1]
	}
	n.previous = t
	return &n.levels[len(n.levels)-1]
}

func (d *document) checkLimits() *diag.Diagnostic {
	n := nesting{levels: []level{{}}}
	for _, token := range d.tokens {
		if isLayout(token.kind) {
			continue
		}
		switch top, at := n.add(token.kind, d.textOf(token)), d.spanOf(token); {
		case top.depth > maxNesting:
			return diag.Errorf(diag.Limit, at, "this nests deeper than the limit of %d levels", maxNesting).
				WithHint("each bracket and each operator of a chain is a level; move a part into locals")
		case top.pieces > maxStringPieces:
			return diag.Errorf(diag.Limit, at, "this string has more than the limit of %d lines and $ or %% signs", maxStringPieces).
				WithHint("move the text into a file, and read it with file(...)")
		case token.kind == hclsyntax.TokenNumberLit && !isModest(at.Text()):
			return diag.Errorf(diag.Limit, at, "this number has more than the limit of %d digits", maxDigits).WithHint("put it in quotes")
		}
	}
	return nil
}

// isModest reports whether a number is quick to spell out.
func isModest(number string) bool {
	_, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	power, _ := strconv.Atoi(exponent) // out of range, it is the nearest int
	return len(number) <= maxDigits && -maxDigits <= power && power <= maxDigits
}
