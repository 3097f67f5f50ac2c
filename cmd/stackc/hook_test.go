//go:build oracle

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackc/stackc/spec/shared"
)

// Real pre-commit builds the hooks from a clone, so this tests what is committed.
func TestOraclePreCommit(t *testing.T) {
	if _, err := exec.LookPath("pre-commit"); err != nil {
		shared.Missing(t, "pre-commit")
	}
	scratch := t.TempDir()
	clone, repo := filepath.Join(scratch, "stackc"), filepath.Join(scratch, "our templates")
	env := append(os.Environ(), "PRE_COMMIT_HOME="+filepath.Join(scratch, "cache"), "GIT_CONFIG_GLOBAL="+os.DevNull, "GOPROXY=off",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.org", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.org")
	run := func(dir string, succeeds bool, args ...string) string {
		t.Helper()
		command := exec.Command(args[0], args[1:]...)
		command.Dir, command.Env = dir, env
		output, err := command.CombinedOutput()
		if (err == nil) != succeeds {
			t.Fatalf("%s: %v\n%s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	// pre-commit sets a GOPATH of its own, which would come with an empty module cache.
	env = append(env, "GOMODCACHE="+run(".", true, "go", "env", "GOMODCACHE"))
	run(scratch, true, "git", "clone", "-q", shared.Checkout(t), clone)
	run(scratch, true, "git", "init", "-q", repo)

	// commit writes a file unless text is empty, and commits everything.
	commit := func(name, text string, succeeds bool, wantOutput string) {
		t.Helper()
		if text != "" {
			if err := os.WriteFile(filepath.Join(repo, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		run(repo, true, "git", "add", ".")
		if output := run(repo, succeeds, "git", "commit", "-m", "Change "+name); !strings.Contains(output, wantOutput) {
			t.Fatalf("want %q in:\n%s", wantOutput, output)
		}
	}
	run(repo, true, "pre-commit", "install")
	commit(".pre-commit-config.yaml", fmt.Sprintf("repos:\n- repo: %s\n  rev: %s\n  hooks: [{id: stackc-validate}, {id: stackc-fmt}]\n",
		clone, run(clone, true, "git", "rev-parse", "HEAD")), true, "Passed")

	const heat = "heat_template_version: wallaby\nresources:\n  net: {type: OS::Neutron::Net, properties: {%s: lan}}\n"
	commit("mon réseau.yaml", fmt.Sprintf(heat, "anme"), false, `mon réseau.yaml:3:46: error: OS::Neutron::Net has no property "anme"`)
	commit("mon réseau.yaml", fmt.Sprintf(heat, "name"), true, "Passed")
	commit("stack.kdsl", "resource   net:OS::Neutron::Net{}", false, "files were modified by this hook")
	commit("stack.kdsl", "", true, "Passed")
	if got := run(repo, true, "git", "show", "HEAD:stack.kdsl"); got != "resource net: OS::Neutron::Net {}" {
		t.Errorf("the commit holds %q", got)
	}
	if got := run(repo, true, "git", "rev-list", "--count", "HEAD") + run(repo, true, "git", "status", "--porcelain", "--ignored"); got != "3" {
		t.Errorf("want 3 commits and no stray file, got %s", got)
	}
}
