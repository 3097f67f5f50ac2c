package terraform

import (
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// tokenAt returns the position of the first token that starts at or after offset.
func (d *document) tokenAt(offset int) int {
	return sort.Search(len(d.tokens), func(i int) bool { return int(d.tokens[i].start) >= offset })
}

// reportRepeatedAttribute judges an attribute that the parser has passed over.
func (d *document) reportRepeatedAttribute(key string, name hcl.Range, problems *diag.List) {
	body := d.body
	for {
		i := sort.Search(len(body.Blocks), func(i int) bool { return body.Blocks[i].Range().End.Byte > name.Start.Byte })
		if i == len(body.Blocks) || body.Blocks[i].Range().Start.Byte > name.Start.Byte {
			break
		}
		body = body.Blocks[i].Body
	}
	first := body.Attributes[key]
	start := d.tokenAt(name.End.Byte)
	for d.tokens[start].kind != hclsyntax.TokenEqual {
		start++
	}
	end := start + 1
	for depth := 0; end < len(d.tokens)-1; end++ {
		switch token := d.tokens[end]; {
		case opens(token.kind):
			depth++
		case closes(token.kind):
			depth--
		}
		if token := d.tokens[end]; depth == 0 && isLayout(token.kind) && strings.HasSuffix(d.textOf(token), "\n") {
			break
		}
	}
	same := d.sameWords(d.tokensIn(hcl.Range{Start: first.EqualsRange.End, End: first.SrcRange.End}), d.tokens[start+1:end])
	reportRepeat(problems, first.Name, d.span(first.NameRange), d.span(name), same)
}

func (d *document) tokensIn(r hcl.Range) []token {
	return d.tokens[d.tokenAt(r.Start.Byte):d.tokenAt(r.End.Byte)]
}

// sameWords compares two values as they are written, layout and quotes aside.
func (d *document) sameWords(a, b []token) bool {
	next := func(tokens *[]token) (word string, ok bool) {
		for len(*tokens) > 0 {
			token := (*tokens)[0]
			*tokens = (*tokens)[1:]
			if t := token.kind; !isLayout(t) && t != hclsyntax.TokenOQuote && t != hclsyntax.TokenCQuote {
				return d.textOf(token), true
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
