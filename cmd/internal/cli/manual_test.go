package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/spec/shared"
)

var (
	fencedBlock    = regexp.MustCompile("(?ms)^```(\\w*)(?: file=(\\S+))?\n(.*?)^```$")
	makesSomething = regexp.MustCompile(`(?m)^(resource|group) `)
	inlineCommand  = regexp.MustCompile("`(stackc [a-z][^`|<>;\\\\]*)")
)

// TestTheManual follows each page as a reader would. What it does with a block goes by its label:
//
//	kdsl       is validated, and deployed with --sim if it makes anything
//	sh         is run, and must succeed
//	console    is run, and each command must print what is shown under it
//	file=NAME  after any label, is saved for the commands that follow
//
// The tutorial runs from top to bottom in an empty folder. On other pages each block
// starts afresh from testdata/manual.txtar, and from the files that the page has saved.
func TestTheManual(t *testing.T) {
	checkout := os.DirFS(shared.Checkout(t))
	pages, err := fs.Glob(checkout, "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md", "CHANGELOG.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := fs.ReadFile(checkout, page)
			if err != nil {
				t.Fatal(err)
			}
			follow(t, string(text), page == "docs/tutorial.md")
		})
	}
}

func follow(t *testing.T, page string, inOneFolder bool) {
	r, saved := newReader(t), map[string]string{}
	for _, inline := range inlineCommand.FindAllStringSubmatch(page, -1) {
		r.mustRun(inline[1] + " --help")
	}
	blocks := fencedBlock.FindAllStringSubmatch(page, -1)
	if fences := strings.Count(page, "```"); fences != 2*len(blocks) {
		t.Errorf("%d fences, but %d blocks that this test can read", fences, len(blocks))
	}
	for _, block := range blocks {
		label, name, text := block[1], block[2], block[3]
		if name != "" {
			saved[name] = text
		}
		switch label {
		case "", "yaml", "json", "go", "hcl":
			continue
		}
		if !inOneFolder {
			r = newReader(t)
			r.furnish(text)
		}
		for name, text := range saved {
			r.save(name, text)
		}
		if inOneFolder {
			clear(saved) // or the reader's edits would be undone
		}
		switch label {
		case "kdsl":
			r.save("block.kdsl", text)
			r.mustRun("cat rest.kdsl >>block.kdsl; stackc validate block.kdsl")
			if makesSomething.MatchString(text) {
				r.mustRun("stackc deploy block.kdsl --sim")
			}
		case "sh":
			r.mustRun(text)
		case "console":
			r.replay(text)
		default:
			t.Errorf("no test knows what to do with a block of %s", label)
		}
	}
}

func (r *reader) replay(session string) {
	for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(session, -1)[1:] {
		command, shown, _ := strings.Cut(step, "\n")
		printed, _ := r.run(command) // a failure shows in what it prints
		if diff := cmp.Diff(comparableLines(shown), comparableLines(printed)); diff != "" {
			r.Errorf("%s: -shown +printed\n%s", command, diff)
		}
	}
}

var (
	// varying matches ids, times, and the part of an address that goes by who asked first.
	varying = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|\b(\d+\.\d|\d+m\d+)s\b|\.\d+"`)
	// passing matches the lines that a terminal does not keep.
	passing     = regexp.MustCompile(`(?m)^(\S+: \w+ing|\d+ done, .*)\n`)
	memberEnded = regexp.MustCompile(`(?m)(^\w+\[\d+\]: .*\n)+`)
)

func comparableLines(output string) []string {
	output = varying.ReplaceAllString(passing.ReplaceAllString(output, ""), "…")
	return strings.Split(memberEnded.ReplaceAllStringFunc(output, func(lines string) string {
		return strings.Join(slices.Sorted(strings.Lines(lines)), "")
	}), "\n")
}
