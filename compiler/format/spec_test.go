package format_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/format"
)

func TestTheReferenceIsInTheLayout(t *testing.T) {
	page, err := os.ReadFile("../../spec/syntax.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := strings.Split(string(page), "```kdsl\n")[1:]
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		example, _, _ = strings.Cut(example, "```")
		if got := format.File(parse(t, example)); got != example {
			t.Errorf("an example formats as:\n%s", got)
		}
	}
}
