// Package editor holds the TextMate grammar of KDSL, and the test of its keywords.
package editor

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/value"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// groups returns the first group of each match.
func groups(t *testing.T, pattern, text string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return found
}

func set(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

// The grammar writes each list of keywords as a group of its own: (one|two).
func TestTheGrammarHasTheKeywordsOfTheLanguage(t *testing.T) {
	grammar, page := read(t, "kdsl.tmLanguage.json"), read(t, "../syntax.md")
	if _, err := value.ParseJSON([]byte(grammar)); err != nil {
		t.Fatal(err)
	}
	highlighted := strings.Split(strings.Join(groups(t, `\(([a-z|]+)\)`, grammar), "|"), "|")
	const quotedWord = `"([a-z]+)"`
	language := slices.Concat(
		groups(t, `(?:case|,|=) `+quotedWord, read(t, "../../compiler/syntax/token.go")),
		groups(t, quotedWord, groups(t, "(?s)```ebnf(.*?)```", page)[0]),
		groups(t, "`([a-z]+)`", groups(t, `(?s)are keywords\.(.*?)\.`, page)[0]), // the built-in names
	)
	if diff := cmp.Diff(set(language), set(highlighted)); diff != "" {
		t.Errorf("-language +grammar:\n%s", diff)
	}
}
