package cli

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stackc/stackc/runtime/state"
)

const hiddenValue = "not-for-any-file"

// adopter is a user who adopts into dir.
type adopter struct {
	*testing.T
	settings map[string]string
	dir      string
}

func newAdopter(t *testing.T, settings map[string]string) *adopter {
	return &adopter{T: t, settings: settings, dir: filepath.Join(t.TempDir(), "new", "out")}
}

func (a *adopter) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *adopter) try(args ...string) (int, string) {
	var output syncedBuffer
	status := Run(Process{
		Args: args, Stdout: &output, Stderr: &output, CatchInterrupts: func() <-chan os.Signal { return nil },
		Getenv: func(name string) (string, bool) { return a.settings[name], a.settings[name] != "" },
	})
	return status, output.text.String()
}

type syncedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *syncedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

// stackc returns all the output of a run that must end with a status.
func (a *adopter) stackc(want int, args ...string) string {
	a.Helper()
	status, output := a.try(args...)
	if status != want || strings.Contains(output, hiddenValue) {
		a.Fatalf("stackc %s: status %d, want %d and no secret:\n%s", args[0], status, want, output)
	}
	return output
}

func (a *adopter) fails(words string, args ...string) {
	a.Helper()
	if output := a.stackc(1, args...); !strings.Contains(output, words) {
		a.Errorf("want %q in:\n%s", words, output)
	}
}

// refused is fails for a run that must leave nothing behind.
func (a *adopter) refused(words string, args ...string) {
	a.Helper()
	a.fails(words, args...)
	if _, err := os.Stat(filepath.Dir(a.dir)); err == nil {
		a.Errorf("the refusal left %q", a.written())
	}
}

// written lists the files in dir.
func (a *adopter) written() (paths []string) {
	a.must(fs.WalkDir(os.DirFS(a.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func (a *adopter) text(path string) string {
	data, err := os.ReadFile(filepath.Join(a.dir, path))
	a.must(err)
	return string(data)
}

func (a *adopter) checkNowhere(secret string) {
	a.Helper()
	for _, path := range a.written() {
		if strings.Contains(a.text(path), secret) {
			a.Errorf("%s holds %s", path, secret)
		}
	}
}

func (a *adopter) edit(path, old, replacement string) {
	a.Helper()
	text := a.text(path)
	if !strings.Contains(text, old) {
		a.Fatalf("no %q in:\n%s", old, text)
	}
	a.must(os.WriteFile(filepath.Join(a.dir, path), []byte(strings.ReplaceAll(text, old, replacement)), 0o644))
}

func (a *adopter) stateOf(name string) *state.Stack {
	stack, err := state.Read(a.Context(), state.Folder(filepath.Join(a.dir, state.DefaultFolder)), name, "")
	a.must(err)
	return stack
}
