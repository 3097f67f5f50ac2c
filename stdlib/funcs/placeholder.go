package funcs

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// placeholder is a key of str_replace.
type placeholder struct {
	key string
	// length is in characters, and position is the key's place in its map.
	length, position int
}

// inHeatOrder returns the keys longest first, ties in alphabetical order.
func inHeatOrder(keys []string) []placeholder {
	ordered := make([]placeholder, len(keys))
	for i, key := range keys {
		ordered[i] = placeholder{key, utf8.RuneCountInString(key), i}
	}
	slices.SortFunc(ordered, func(a, b placeholder) int {
		return cmp.Or(b.length-a.length, strings.Compare(a.key, b.key))
	})
	return ordered
}

// match is a place where the placeholder of some rank stands.
type match struct{ start, rank int32 }

// findPlaceholders returns the matches from left to right. Each key in turn
// takes what the keys before it have left. No key may be empty.
//
// Keys of one length that start with one byte share a pass over the text, so
// that the time does not grow with the number of keys.
func findPlaceholders(text string, keys []placeholder) []match {
	var matches []match
	taken := make(bitset, len(text)/64+1)
	for from, to := 0, 0; from < len(keys); from = to {
		for to < len(keys) && keys[to].length == keys[from].length && keys[to].key[0] == keys[from].key[0] {
			to++
		}
		settled := len(matches)
		matches = appendCandidates(matches, text, keys[from:to], from)
		slices.SortFunc(matches[settled:], func(a, b match) int { return int(cmp.Or(a.rank-b.rank, a.start-b.start)) })
		kept := slices.DeleteFunc(matches[settled:], func(m match) bool {
			return !taken.claim(int(m.start), int(m.start)+len(keys[m.rank].key))
		})
		matches = matches[:settled+len(kept)]
	}
	slices.SortFunc(matches, func(a, b match) int { return int(a.start - b.start) })
	return matches
}

// appendCandidates adds every place where one of the keys stands, overlapping
// or not. The keys are sorted and none is the start of another.
func appendCandidates(matches []match, text string, keys []placeholder, firstRank int) []match {
	prefix := keys[0].key
	for !strings.HasPrefix(keys[len(keys)-1].key, prefix) {
		prefix = prefix[:len(prefix)-1]
	}
	for start := 0; ; start++ {
		skipped := strings.Index(text[start:], prefix)
		if skipped < 0 {
			return matches
		}
		start += skipped
		i, found := slices.BinarySearchFunc(keys, text[start:], func(p placeholder, rest string) int {
			return strings.Compare(p.key, rest[:min(len(p.key), len(rest))])
		})
		if found {
			matches = append(matches, match{int32(start), int32(firstRank + i)})
		}
	}
}

type bitset []uint64

func (s bitset) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }

// claim takes a stretch if it is free. No earlier claim is shorter, so only the
// two ends need a look.
func (s bitset) claim(start, end int) bool {
	if s.has(start) || s.has(end-1) {
		return false
	}
	for i := start; i < end; i++ {
		s[i/64] |= 1 << (i % 64)
	}
	return true
}
