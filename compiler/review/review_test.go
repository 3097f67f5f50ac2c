package review

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
)

// bytesForEach reviews a folder of templates all at once, and returns the memory that one takes.
func bytesForEach(t *testing.T, count int) uint64 {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a", "b")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	files := make([]string, count)
	for i := range files {
		files[i] = filepath.Join(dir, fmt.Sprintf("t%d.kdsl", i))
		if err := os.WriteFile(files[i], []byte("param idle: string {}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	reviewer := New(compiler.Env{ReadFile: source.ReadFile, Types: &schema.Registry{}}, files)
	var workers sync.WaitGroup
	for _, file := range files {
		workers.Go(func() {
			if found := reviewer.Template(file, nil, nil); len(found) != 1 || found[0].Code != diag.UnusedParam {
				t.Errorf("%s: %v", file, found)
			}
		})
	}
	workers.Wait()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) / uint64(len(files))
}

func TestATemplateCostsNoMoreAmongMany(t *testing.T) {
	if few, many := bytesForEach(t, 50), bytesForEach(t, 800); many > 2*few {
		t.Errorf("a template takes %d bytes among 50, and %d among 800", few, many)
	}
}

func TestATemplateThatManyNestIsReadOnce(t *testing.T) {
	const version = "heat_template_version: rocky\n"
	reads := map[string]int{}
	reviewer := New(compiler.Env{Types: &schema.Registry{}, ReadFile: func(path string) ([]byte, error) {
		if reads[path]++; path == "part.yaml" {
			return []byte(version + "description: one\ndescription: two\n"), nil
		}
		return []byte(version + "resources: {part: {type: part.yaml}}\n"), nil
	}}, nil)
	for i := range 5 {
		found := reviewer.Template(fmt.Sprintf("t%d.yaml", i), nil, nil)
		if len(found) != 1 || found[0].Code != diag.Duplicate || found[0].Severity != diag.Warning {
			t.Fatalf("got %v", found)
		}
		found[0].Severity = diag.Error // which the next must not see
	}
	if reads["part.yaml"] != 1 {
		t.Errorf("it was read %d times", reads["part.yaml"])
	}
}
