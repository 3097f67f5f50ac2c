package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// document is one parsed file.
type document struct {
	file     *source.File
	body     *hclsyntax.Body
	tokens   []token
	comments []comment
}

// token takes an eighth of the memory of HCL's.
type token struct {
	kind       hclsyntax.TokenType
	start, end int32
}

func lex(text []byte) []token {
	found, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // the parser reports the same
	tokens := make([]token, len(found))
	for i, t := range found {
		tokens[i] = token{t.Type, int32(t.Range.Start.Byte), int32(t.Range.End.Byte)}
	}
	return tokens
}

func (d *document) spanOf(t token) source.Range {
	return d.span(hcl.Range{Start: hcl.Pos{Byte: int(t.start)}, End: hcl.Pos{Byte: int(t.end)}})
}

func (d *document) textOf(t token) string { return d.spanOf(t).Text() }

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
	d.tokens = lex(text)
	if problem := d.checkLimits(); problem != nil {
		problems.Add(problem)
		return nil
	}
	names := d.maskLegacy(text)
	parsed, found := hclsyntax.ParseConfig(text, file.Path, hcl.InitialPos)
	d.body, d.comments = parsed.Body.(*hclsyntax.Body), d.findComments()
	isRepeat := func(problem *hcl.Diagnostic) bool { return problem.Summary == "Attribute redefined" }
	if mistakes := slices.DeleteFunc(slices.Clone(found), isRepeat); len(mistakes) > 0 {
		d.reportSyntax(mistakes, problems)
		return nil
	}
	unmask(d.body, names)
	for _, repeat := range found {
		at := *repeat.Subject
		d.reportRepeatedAttribute(cmp.Or(names[at.Start.Byte], d.span(at).Text()), at, problems)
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

func isLayout(t hclsyntax.TokenType) bool {
	return t == hclsyntax.TokenNewline || t == hclsyntax.TokenComment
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
