//go:build oracle

package release

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/stackc/stackc/spec/shared"
)

// Checking types from source takes seconds, where a cold build takes minutes.
func TestOracleOtherSystemsCompile(t *testing.T) {
	for _, system := range []string{"windows", "darwin"} {
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax,
			Env:  append(os.Environ(), "GOOS="+system, "GOARCH=arm64", "CGO_ENABLED=0"),
		}, "../stackc")
		if err != nil || len(loaded) != 1 || packages.PrintErrors(loaded) > 0 {
			t.Errorf("stackc does not compile for %s: %v", system, err)
		}
	}
}

// It builds from a clone, so this tests what is committed.
func TestOracleThePackageWorksByItself(t *testing.T) {
	scratch := t.TempDir()
	run := func(script string) string {
		t.Helper()
		command := exec.Command("sh", "-ec", script, "sh", shared.Checkout(t), runtime.GOARCH)
		command.Dir = scratch
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	run(`git clone -q "$1" clone; git -C clone tag -f v1.999.0-rc.1; make -C clone dist TARGETS="linux/$2"`)
	run(`mv clone/bin/dist .; rm -rf clone; dpkg-deb -x dist/*.deb root; cd dist; sha256sum -c SHA256SUMS`)
	for script, want := range map[string]string{
		`dpkg-deb -f dist/*.deb Version`:       "1.999.0~rc.1",
		`dist/stackc_*_linux_* version`:        "stackc v1.999.0-rc.1 ",
		`cat root/usr/share/doc/*/copyright`:   "== go.etcd.io/bbolt@",
		`cat root/usr/share/bash-*/*/stackc`:   "complete -o default",
		`cat root/usr/share/zsh/*/_stackc`:     "#compdef stackc",
		`cat root/usr/share/fish/*/stackc.*`:   "complete -c stackc",
		`ls root/usr/share/doc/stackc/[ds]*/*`: "docs/commands.md",
		`root/usr/bin/stackc deploy root/usr/share/doc/stackc/examples/cluster/stack.kdsl --sim --state here`: "worker_ips",
	} {
		if got := run(script); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in:\n%s", script, want, got)
		}
	}
}
