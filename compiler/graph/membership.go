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
		var at Address
		for rest := "." + a.text; strings.Contains(rest, "["); {
			// An Address is always well formed, so neither parse can fail.
			if rest[0] != '[' {
				at, rest, _ = at.parseName(rest)
				continue
			}
			group := at
			at, rest, _ = at.parseKey(rest[1:])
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
