package graph

import (
	"iter"
	"strconv"
	"strings"
)

// Memberships gives each group that a lies in, outermost first, with the key of
// the member that is or holds a.
func (a Address) Memberships() iter.Seq2[Address, string] {
	return func(yield func(Address, string) bool) {
		if !strings.Contains(a.text, "[") {
			return
		}
		var outer Address
		for at := range a.Enclosing() {
			group := outer
			if outer = at; at.IsRoot() || at.text[len(group.text)] != '[' {
				continue
			}
			key := at.text[len(group.text)+1 : len(at.text)-1]
			if unquoted, err := strconv.Unquote(key); err == nil {
				key = unquoted
			}
			if !yield(group, key) {
				return
			}
		}
	}
}
