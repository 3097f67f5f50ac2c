package diag_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/spec/shared"
)

func TestCatalogueHasEveryCodeOnce(t *testing.T) {
	declaration := regexp.MustCompile(`(?:\w\s+(?:diag\.)?Code\s*=\s*|diag\.Code\()"([^"]*)"`)
	var declared []string
	for _, folder := range []string{"compiler", "runtime", "stdlib", "cmd"} {
		err := filepath.WalkDir(filepath.Join(shared.Checkout(t), folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			text, err := os.ReadFile(path)
			for _, match := range declaration.FindAllSubmatch(text, -1) {
				declared = append(declared, string(match[1]))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(declared)
	listed := slices.Sorted(slices.Values(diag.Codes()))
	if diff := cmp.Diff(declared, listed); diff != "" {
		t.Errorf("catalogue.txt is out of step (-declared +listed):\n%s", diff)
	}
	if len(slices.Compact(listed)) != len(diag.Codes()) {
		t.Error("a code is used twice")
	}
	for _, entry := range diag.Catalogue() {
		if !strings.HasSuffix(entry.Meaning, ".") || !strings.HasSuffix(entry.Why, ".") || !strings.Contains(entry.Remedy, " ") {
			t.Errorf("%s needs three sentences, one to a line", entry.Code)
		}
	}
}

func TestNearestCountsASwapAsOneSlip(t *testing.T) {
	if got := diag.Nearest("anme", []string{"image", "name"}); got != "name" {
		t.Errorf("got %q", got)
	}
}
