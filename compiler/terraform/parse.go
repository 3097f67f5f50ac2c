package terraform

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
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

// document is one parsed file.
type document struct {
	file     *source.File
	body     *hclsyntax.Body
	tokens   hclsyntax.Tokens
	comments []comment
}

func (d *document) span(r hcl.Range) source.Range {
	end := min(r.End.Byte, len(d.file.Text))
	return d.file.Range(min(r.Start.Byte, end), end)
}

// parse returns nil if the file cannot be understood.
func parse(file *source.File, problems *diag.List) *document {
	if len(file.Text) > maxSize {
		problems.Errorf(diag.Limit, source.Range{}, "%s is larger than the limit of %d MiB for a Terraform file", file.Path, maxSize>>20).
			WithHint("split it, or move long texts into files that it reads with file(...)").Path = file.Path
		return nil
	}
	// HCL would take all that follows one in a comment for part of that comment.
	if at := strings.IndexByte(file.Text, '\r'); at >= 0 {
		problems.Errorf(diag.Syntax, file.Range(at, at+1), "this is a carriage return without a line feed").
			WithHint("save the file with LF or CRLF line ends")
		return nil
	}
	// A heredoc or a comment may end on a last line that has no line end.
	d, text := &document{file: file}, []byte(file.Text+"\n")
	d.tokens, _ = hclsyntax.LexConfig(text, file.Path, hcl.InitialPos) // the parser reports the same
	if problem := d.checkLimits(); problem != nil {
		problems.Add(problem)
		return nil
	}
	parsed, found := hclsyntax.ParseConfig(text, file.Path, hcl.InitialPos)
	d.body, d.comments = parsed.Body.(*hclsyntax.Body), findComments(file, d.tokens)
	isRepeat := func(problem *hcl.Diagnostic) bool { return problem.Summary == "Attribute redefined" }
	if mistakes := slices.DeleteFunc(slices.Clone(found), isRepeat); len(mistakes) > 0 {
		d.reportSyntax(mistakes, problems)
		return nil
	}
	for _, repeat := range found {
		d.reportRepeatedAttribute(*repeat.Subject, problems)
	}
	return d
}

func opens(t hclsyntax.TokenType) bool {
	switch t {
	case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc,
		hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return true
	}
	return false
}

func closes(t hclsyntax.TokenType) bool {
	switch t {
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc,
		hclsyntax.TokenTemplateSeqEnd:
		return true
	}
	return false
}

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

func isLayout(t hclsyntax.TokenType) bool {
	return t == hclsyntax.TokenNewline || t == hclsyntax.TokenComment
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

func (n *nesting) add(token hclsyntax.Token) *level {
	t, top := token.Type, &n.levels[len(n.levels)-1]
	followsValue := closes(n.previous) || n.previous == hclsyntax.TokenIdent || n.previous == hclsyntax.TokenNumberLit
	switch word := string(token.Bytes); {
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
		if isLayout(token.Type) {
			continue
		}
		switch top, at := n.add(token), d.span(token.Range); {
		case top.depth > maxNesting:
			return diag.Errorf(diag.Limit, at, "this nests deeper than the limit of %d levels", maxNesting).
				WithHint("each bracket and each operator of a chain is a level; move a part into locals")
		case top.pieces > maxStringPieces:
			return diag.Errorf(diag.Limit, at, "this string has more than the limit of %d lines and $ or %% signs", maxStringPieces).
				WithHint("move the text into a file, and read it with file(...)")
		case token.Type == hclsyntax.TokenNumberLit && !isModest(string(token.Bytes)):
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

// reportSyntax reports the first mistake of each line; the others follow from it.
func (d *document) reportSyntax(mistakes hcl.Diagnostics, problems *diag.List) {
	lines := map[int]bool{}
	for _, mistake := range mistakes {
		var at hcl.Range
		if mistake.Subject != nil {
			at = *mistake.Subject
		}
		if lines[at.Start.Line] || len(lines) == maxSyntaxErrors {
			continue
		}
		lines[at.Start.Line] = true
		hint := mistake.Detail
		switch character, _ := utf8.DecodeRuneInString(d.span(at).Text()); {
		case mistake.Summary == "Invalid character" && !unicode.IsPrint(character):
			hint = fmt.Sprintf("remove the invisible character %U, which may have come with copied text", character)
		case mistake.Summary == "Invalid expression":
			hint = "write a value here, such as a string in double quotes"
		case hint == "" || strings.Contains(hint, "token") || strings.Contains(hint, "parse"):
			hint = "correct it, so that terraform validate accepts it"
		}
		problems.Errorf(diag.Syntax, d.span(at), "%s", sentence(mistake.Summary)).WithHint("%s", sentence(hint))
	}
}

// sentence gives HCL's words the form of a diagnostic's.
func sentence(text string) string {
	text = strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ".")
	return strings.ToLower(text[:1]) + text[1:]
}

// tokenAt returns the position of the first token that starts at or after offset.
func (d *document) tokenAt(offset int) int {
	return sort.Search(len(d.tokens), func(i int) bool { return d.tokens[i].Range.Start.Byte >= offset })
}

// reportRepeatedAttribute judges an attribute that the parser has passed over.
func (d *document) reportRepeatedAttribute(name hcl.Range, problems *diag.List) {
	body := d.body
	for {
		i := sort.Search(len(body.Blocks), func(i int) bool { return body.Blocks[i].Range().End.Byte > name.Start.Byte })
		if i == len(body.Blocks) || body.Blocks[i].Range().Start.Byte > name.Start.Byte {
			break
		}
		body = body.Blocks[i].Body
	}
	first := body.Attributes[d.span(name).Text()]
	start := d.tokenAt(name.End.Byte)
	for d.tokens[start].Type != hclsyntax.TokenEqual {
		start++
	}
	end := start + 1
	for depth := 0; end < len(d.tokens)-1; end++ {
		switch token := d.tokens[end]; {
		case opens(token.Type):
			depth++
		case closes(token.Type):
			depth--
		}
		if token := d.tokens[end]; depth == 0 && isLayout(token.Type) && strings.HasSuffix(string(token.Bytes), "\n") {
			break
		}
	}
	same := sameWords(d.tokensIn(hcl.Range{Start: first.EqualsRange.End, End: first.SrcRange.End}), d.tokens[start+1:end])
	reportRepeat(problems, first.Name, d.span(first.NameRange), d.span(name), same)
}

func (d *document) tokensIn(r hcl.Range) hclsyntax.Tokens {
	return d.tokens[d.tokenAt(r.Start.Byte):d.tokenAt(r.End.Byte)]
}

// sameWords compares two values as they are written, layout and quotes aside.
func sameWords(a, b hclsyntax.Tokens) bool {
	next := func(tokens *hclsyntax.Tokens) (word string, ok bool) {
		for len(*tokens) > 0 {
			token := (*tokens)[0]
			*tokens = (*tokens)[1:]
			if t := token.Type; !isLayout(t) && t != hclsyntax.TokenOQuote && t != hclsyntax.TokenCQuote {
				return string(token.Bytes), true
			}
		}
		return "", false
	}
	for {
		x, more := next(&a)
		if y, alsoMore := next(&b); x != y || !more || !alsoMore {
			return x == y && more == alsoMore
		}
	}
}

func reportRepeat(problems *diag.List, name string, first, second source.Range, same bool) {
	if same {
		problems.Warnf(diag.Duplicate, second, "%s is set twice to the same value", name).
			WithHint("the port sets it once").WithRelated(first, "it is first set here")
	} else {
		problems.Errorf(diag.Duplicate, second, "%s is set twice, to different values", name).
			WithHint("remove one of the two").WithRelated(first, "it is first set here")
	}
}
