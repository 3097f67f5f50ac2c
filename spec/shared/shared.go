// Package shared finds the reference material that tests read in place: real
// templates, Heat's answers for them and the lab. It belongs to other authors,
// so it lies in a folder named shared beside the checkout, not in it.
package shared

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the absolute path of name in the shared folder. Where it is
// absent the test is skipped, except in CI, where the test fails.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(Checkout(t)), "shared", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "../shared/"+name)
	}
	return path
}

// Missing skips a test for want of what, or fails it in CI, which has everything.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is absent, and CI must not skip", what)
	}
	t.Skipf("%s is absent", what)
}

// workDir is taken at start-up because a test may change directory.
var workDir, _ = os.Getwd()

// Checkout returns the folder that holds go.mod.
func Checkout(t testing.TB) string {
	t.Helper()
	for dir := workDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above %s", workDir)
	return ""
}
