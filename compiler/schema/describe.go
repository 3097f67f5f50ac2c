package schema

import "strings"

// Describe returns the summary of p for the reference, with its allowed values,
// its default and its old spellings, each between two of quote.
func (p *Property) Describe(quote string) string {
	text := p.Summary
	list := func(lead string, items ...string) {
		if len(items) > 0 {
			text += " " + lead + " " + quote + strings.Join(items, quote+", "+quote) + quote + "."
		}
	}
	for _, rule := range p.Constraints {
		var allowed []string
		for _, v := range rule.AllowedValues {
			allowed = append(allowed, string(v.JSON()))
		}
		list("One of", allowed...)
	}
	if !p.Default.IsNull() {
		list("Default:", string(p.Default.JSON()))
	}
	list("Also spelt", p.Was...)
	return text
}
