package diag

import (
	_ "embed" // for the catalogue
	"slices"
	"strings"
	"sync"
)

// Entry explains a code, in three whole sentences or more.
type Entry struct {
	Code                 Code
	Meaning, Why, Remedy string
}

// catalogueText has a paragraph for each code, with a line for each field of an Entry.
//
//go:embed catalogue.txt
var catalogueText string

// Catalogue returns an entry for every code, the runtime's included.
func Catalogue() []Entry { return catalogue() }

var catalogue = sync.OnceValue(func() []Entry {
	var entries []Entry
	text := strings.TrimSpace(strings.ReplaceAll(catalogueText, "\r", ""))
	for lines := range slices.Chunk(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), 4) {
		entries = append(entries, Entry{Code(lines[0]), lines[1], lines[2], lines[3]})
	}
	return entries
})

// Explain returns the entry for a code, if there is such a code.
func Explain(code Code) (Entry, bool) {
	i := slices.IndexFunc(Catalogue(), func(e Entry) bool { return e.Code == code })
	if i < 0 {
		return Entry{}, false
	}
	return Catalogue()[i], true
}

// Codes returns every code.
func Codes() []string {
	codes := make([]string, len(Catalogue()))
	for i, entry := range Catalogue() {
		codes[i] = string(entry.Code)
	}
	return codes
}
