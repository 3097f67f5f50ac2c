package terraform

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// maskLegacy rewrites in text what a block of Terraform 0.11 may have and HCL no
// longer reads: a name that is quoted or has dots, and a comma that ends a line.
// Every byte keeps its place. It returns the names by the offsets of their masks.
func (d *document) maskLegacy(text []byte) map[int]string {
	names, masks := map[int]string{}, map[string]string{}
	blocks, brackets := 0, 0
	for i, t := range d.tokens {
		before := d.kindAt(i - 1)
		switch {
		case brackets == 0 && t.kind == hclsyntax.TokenOBrace && (before == hclsyntax.TokenIdent || before == hclsyntax.TokenCQuote):
			blocks++
		case brackets == 0 && t.kind == hclsyntax.TokenCBrace:
			blocks--
		case brackets > 0 || blocks <= 0:
			brackets += depthChange(t.kind)
		case t.kind == hclsyntax.TokenComma && isLayout(d.kindAt(i+1)):
			text[t.start] = ' '
		default:
			brackets += depthChange(t.kind)
			if !isLayout(before) && before != hclsyntax.TokenOBrace {
				continue
			}
			written := text[t.start:d.legacyNameEnd(i)]
			name := strings.Trim(string(written), `"`)
			if name == "" || strings.Contains(name, `\`) {
				continue
			}
			mask, isMasked := masks[name]
			if hclsyntax.ValidIdentifier(name) {
				mask = name
			} else if !isMasked {
				mask = "_-" + strconv.FormatInt(int64(len(masks)), 36)
			}
			if len(mask) <= len(written) {
				masks[name], names[int(t.start)] = mask, name
				copy(written, mask+strings.Repeat(" ", len(written)))
			}
		}
	}
	return names
}

func depthChange(kind hclsyntax.TokenType) int {
	switch {
	case opens(kind):
		return 1
	case closes(kind):
		return -1
	}
	return 0
}

func (d *document) kindAt(i int) hclsyntax.TokenType {
	if i < 0 || i >= len(d.tokens) {
		return hclsyntax.TokenEOF
	}
	return d.tokens[i].kind
}

// legacyNameEnd returns where a quoted or dotted name that starts at a token ends.
// If no such name is given a value there, that is where the token starts.
func (d *document) legacyNameEnd(first int) int32 {
	last := first
	switch d.kindAt(first) {
	case hclsyntax.TokenOQuote:
		if d.kindAt(first+1) == hclsyntax.TokenQuotedLit && d.kindAt(first+2) == hclsyntax.TokenCQuote {
			last += 2
		}
	case hclsyntax.TokenIdent:
		for d.kindAt(last+1) == hclsyntax.TokenDot && d.kindAt(last+2) == hclsyntax.TokenIdent {
			last += 2
		}
	}
	if last == first || d.kindAt(last+1) != hclsyntax.TokenEqual {
		return d.tokens[first].start
	}
	return d.tokens[last].end
}

// unmask gives the attributes of a body's blocks their names back.
func unmask(body *hclsyntax.Body, names map[int]string) {
	for _, block := range body.Blocks {
		attributes := hclsyntax.Attributes{}
		for _, a := range block.Body.Attributes {
			if name, ok := names[a.NameRange.Start.Byte]; ok {
				a.Name = name
			}
			attributes[a.Name] = a
		}
		block.Body.Attributes = attributes
		unmask(block.Body, names)
	}
}
